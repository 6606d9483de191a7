//! Statics and thread-locals that are followed. A state holds each from its first use on.

use crate::domain::{Lazy, ObjId, Object, Origin, Ptr, Range, Reason, State, UNIQUE, Val};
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
    let changing: Vec<_> = state.statics().all().filter(|found| cx.program.is_program_state(found.0)).collect();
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

/// Runs a thread to its end, with thread-locals of its own.
pub(crate) fn run_thread(interp: &mut Interpreter<'_>, mut state: State, body: Ptr) -> Outcomes {
    let outer = take_locals(&interp.cx, &mut state);
    let outcomes = interp.call_value(state, body, Vec::new());
    interp.then(outcomes, |this, state, result| {
        let mut ended = end_thread(this, state);
        for (state, value) in &mut ended {
            outer.iter().for_each(|&(id, cell)| state.statics_mut().insert(id, cell));
            *value = result.clone();
        }
        ended
    })
}

fn take_locals(cx: &Context<'_>, state: &mut State) -> Vec<(FnId, ObjId)> {
    let program = cx.program;
    state.statics_mut().take(|id| program.adt_of(program.signature(id).result) == Some(program.library().local_key))
}

/// The thread ends, and drops its thread-locals. No other static is ever dropped.
pub(crate) fn end_thread(interp: &mut Interpreter<'_>, mut state: State) -> Outcomes {
    let locals = take_locals(&interp.cx, &mut state);
    locals.into_iter().fold(one(state, Val::Nothing), |outcomes, (_, cell)| {
        interp.then(outcomes, |this, state, _| this.drop_in_place(state, Ptr::place(cell)))
    })
}
