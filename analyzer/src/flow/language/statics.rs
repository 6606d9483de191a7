//! Statics and thread-locals that are followed. A state holds each from its first use on.

use crate::domain::{Lazy, Object, Origin, Ptr, Range, Reason, State, UNIQUE, Val};
use crate::flow::context::Context;
use crate::flow::interpreter::Interpreter;
use crate::flow::transfer::escaping::escape;
use crate::flow::{Outcomes, one};
use crate::index::{FnId, FnKind};
use crate::ir::Target;

/// The static's address. At its first use it has its initial value, or, unless the path began at `main`, whatever
/// earlier calls have left in it.
pub(crate) fn address(interp: &mut Interpreter<'_>, state: State, id: FnId) -> Outcomes {
    if let Some(cell) = state.statics().cell(id) {
        return one(state, Val::Ptr(Ptr::place(cell)));
    }
    let may_have_changed = interp.program.can_change(id) && !state.statics().are_initial;
    let changed = may_have_changed.then(|| (state.clone(), Lazy::of(interp.program.signature(id).result, false)));
    let values = interp.call_function(state, id, Vec::new(), None).into_iter().chain(changed);
    let placed = values.map(|(mut state, value)| {
        let cell = state.push(Object::new(Origin::Untracked, value).in_range(Range::NONZERO));
        state.statics_mut().insert(id, cell);
        (state, Val::Ptr(Ptr::place(cell)))
    });
    placed.collect()
}

/// Code that is not followed runs, and may put other values in them. Tables of functions are taken to stay as they are.
pub(crate) fn forget(cx: &mut Context<'_>, state: &mut State) {
    state.statics_mut().are_initial = false;
    let changing: Vec<_> = state.statics().all().filter(|found| cx.program.can_be_given_value(found.0)).collect();
    for (_, cell) in changing {
        escape(cx, state, &Ptr::place(cell).with(UNIQUE), Reason::StoredInGlobal);
    }
}

/// The value is handed to code that cannot be seen. If it is a callback, that may use any static.
pub(crate) fn hand_over(cx: &mut Context<'_>, state: &mut State, value: &Val) {
    fn is_callback(cx: &Context<'_>, value: &Val) -> bool {
        match value {
            Val::Function(Target::Function(id)) => cx.program.functions[*id].kind == FnKind::Rust,
            Val::Agg(agg) => agg.shape.is_code() || agg.fields.iter().any(|field| is_callback(cx, &field.1)),
            _ => false,
        }
    }
    if is_callback(cx, value) {
        forget(cx, state);
    }
}

/// The thread ends, and drops its thread-locals. No other static is ever dropped.
pub(crate) fn end_thread(interp: &mut Interpreter<'_>, state: State) -> Outcomes {
    let local_key = Some(interp.program.library().local_key);
    let is_local = |&cell: &_| interp.layout.adt_of(&state, state[cell].content()) == local_key;
    let locals: Vec<_> = state.statics().cells().filter(is_local).collect();
    locals.into_iter().fold(one(state, Val::Nothing), |outcomes, cell| {
        interp.then(outcomes, |this, state, _| this.drop_in_place(state, Ptr::place(cell)))
    })
}
