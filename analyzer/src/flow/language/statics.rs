//! Statics and thread-locals that are followed. A state holds each from its first use on.

use crate::base::bounds;
use crate::domain::{Lazy, Object, Origin, Ptr, Range, Reason, State, UNIQUE, Val};
use crate::flow::context::Context;
use crate::flow::interpreter::Interpreter;
use crate::flow::transfer::escaping::escape;
use crate::flow::{Outcomes, one};
use crate::index::{FnId, FnKind, Ty, TyId};

/// The static's address. At its first use it has its initial value, or, unless the path began at `main`, whatever
/// earlier calls have left in it.
pub(crate) fn address(interp: &mut Interpreter<'_>, state: State, id: FnId) -> Outcomes {
    if let Some(cell) = state.statics().cell(id) {
        return one(state, Val::Ptr(Ptr::place(cell)));
    }
    let (function, ty) = (&interp.program.functions[id], interp.program.signature(id).result);
    let can_change = function.kind == FnKind::Static { mutable: true } || has_cell(&interp.cx, ty);
    let changed = (can_change && !state.statics().are_initial).then(|| (state.clone(), Lazy::of(ty, false)));
    let values = interp.call_function(state, id, Vec::new(), None).into_iter().chain(changed);
    let placed = values.map(|(mut state, value)| {
        let cell = state.push(Object::new(Origin::Untracked, value).in_range(Range::NONZERO));
        state.statics_mut().insert(id, cell);
        (state, Val::Ptr(Ptr::place(cell)))
    });
    placed.collect()
}

fn has_cell(cx: &Context<'_>, ty: TyId) -> bool {
    let cell = cx.program.library().unsafe_cell;
    match cx.program.ty(ty) {
        Ty::Adt(adt, _) => adt == cell || cx.layout.has_part(adt, cell, bounds::STATIC_TYPE_DEPTH),
        Ty::List(of) | Ty::Reference { to: of, .. } => has_cell(cx, of),
        Ty::Tuple(all) => all.iter().any(|&ty| has_cell(cx, ty)),
        _ => false,
    }
}

/// Code that was not followed may have changed any of them.
pub(crate) fn forget(cx: &mut Context<'_>, state: &mut State) {
    for cell in state.statics().cells().collect::<Vec<_>>() {
        escape(cx, state, &Ptr::place(cell).with(UNIQUE), Reason::SkippedCall);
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
