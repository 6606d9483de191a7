//! The intrinsics that `models/cvol.rs` is written in.

use crate::base::symbol::sym;
use crate::domain::{End, Owner, OwnerKind, Ptr, RAW, State, Val};
use crate::flow::c::effect;
use crate::flow::context::Context;
use crate::flow::event::Event;
use crate::flow::interpreter::Interpreter;
use crate::flow::transfer::{cells, ownership};
use crate::flow::{Basis, Outcomes, one};
use crate::foreign::{CUse, Guess, Knowledge, Parts};
use crate::index::{FnId, FnKind, Ty, TyId};
use crate::ir::{AggKind, Target};

/// After `p = v.address()`, the cell of `p` keeps `v` alive. This gives the hidden `Option<Vol>` in which `cell`
/// stores that `v`, and makes it as `None` on first use. Test: `volatile_shapes/address_keeps_alive`.
pub(crate) fn kept(cx: &mut Context<'_>, state: &mut State, cell: Ptr) -> Val {
    let kept = state[cell.obj].relations().keeps().unwrap_or_else(|| {
        let kept = state.temporary(Val::agg(AggKind::Adt(cx.program.library().option, 1), Vec::new())).obj;
        state[cell.obj].relations_mut().set_keeps(kept);
        kept
    });
    Val::Ptr(Ptr::to(kept, RAW))
}

pub(crate) fn drop_kept(interp: &mut Interpreter<'_>, state: State, block: Ptr) -> Outcomes {
    let cells = state[block.obj].relations().elements().chain([block.obj]);
    let kept: Vec<_> = cells.filter_map(|cell| Some(Ptr::to(state[cell].relations().keeps()?, RAW))).collect();
    kept.into_iter().fold(one(state, Val::Nothing), |outcomes, cell| {
        interp.then(outcomes, |this, state, _| this.drop_in_place(state, cell))
    })
}

pub(crate) fn has_changed(cx: &Context<'_>, state: &State, cell: Ptr) -> bool {
    let (object, value) = (&state[cell.obj], cx.layout.read(state, cell));
    let is_same = |old: &Val| *old == value || old.as_object().is_some_and(|old| value.as_object() == Some(old));
    !matches!(value, Val::Lazy(_))
        && object.relations().copied().is_some_and(|copied| !copied.with.as_ref().is_some_and(is_same))
}

/// `set_final` is called on the entry for `cell`, which holds `old` as its finaliser.
pub(crate) fn register(cx: &mut Context<'_>, state: &mut State, cell: Ptr, old: &Val, new: &Val) {
    let site = cx.here(None);
    let [old, new] = [old, new].map(|place| place.as_ptr().map(|place| cx.layout.read(state, place)));

    match old {
        Some(Val::Agg(ref old)) if let [(_, old)] = &old.fields[..] => {
            state[cell.obj].adopt(Owner::at(site));
            // Two closures of one body may have captured different things.
            let is_same = Some(old) == new.as_ref() && !matches!(old, Val::Agg(_));
            cx.emit(state, Event::FinaliserSetAgain { is_same }, cell.obj);
            state[cell.obj].set_owner(Some(Owner::at(site)));
        }
        _ => {
            state[cell.obj].set_owner(Some(Owner::at(site)));
            let value = cells::copy_of(cx, state, cell);
            ownership::adopt(cx, state, &value, None);
        }
    }
}

pub(crate) fn finalise_in_place(state: &mut State, cell: Ptr) {
    let owner = state[cell.obj].owner().map(|owner| Owner { kind: OwnerKind::InPlace, ..owner });
    state[cell.obj].set_owner(owner);
}

/// Calls a volatile's finaliser. If nothing is known about `f` in `set_final(f)`, it is guessed to free the value,
/// since that is what finalisers are for. Given a cell, it is guessed to free what the cell holds.
pub(crate) fn finalise(
    interp: &mut Interpreter<'_>,
    mut state: State,
    finaliser: Val,
    argument: Val,
    in_place: bool,
) -> Outcomes {
    let (symbol, declaration) = match finaliser {
        Val::Named(symbol) | Val::Function(Target::Symbol(symbol)) => (Some(symbol), None),
        Val::Function(Target::Function(id)) if let FnKind::Foreign(symbol) = interp.program.functions[id].kind => {
            (Some(symbol), Some(id))
        }
        _ => (None, None),
    };
    let is_known = match symbol {
        Some(symbol) => !matches!(interp.cx.c_function(symbol).knowledge, Knowledge::Nothing),
        None => matches!(finaliser, Val::Function(_)),
    };
    if is_known {
        let finaliser = state.temporary(finaliser);
        return interp.call_value(state, finaliser, vec![argument]);
    }
    if let Some(symbol) = symbol {
        interp.cx.note_call(symbol, Basis::Guess);
    }
    if let Some(argument) = argument.as_ptr() {
        let c = |guess| symbol.map(|symbol| CUse { symbol, param: Some(0), guess: Some(guess) });
        if in_place || is_destructors_cell(&interp.cx, &state, argument, declaration) {
            effect::free_content(&mut interp.cx, &mut state, argument, &Parts::GUESSED, c(Guess::Clears));
        } else {
            effect::free(&mut interp.cx, &mut state, argument, End::Finalised, &Parts::GUESSED, c(Guess::Frees));
        }
    }
    one(state, Val::UNKNOWN)
}

/// `parser.address().set_final(parser_delete)` hands C a struct to destroy, and not a block to free. One that takes
/// bytes or `void *` is an allocator's, though. Tests: `volatile_bindings/address_of_*`.
fn is_destructors_cell(cx: &Context<'_>, state: &State, argument: Ptr, declaration: Option<FnId>) -> bool {
    let takes_bytes = |&(_, ty): &(_, TyId)| match cx.program.ty(ty) {
        // `std`'s `c_void` has no model, and `libc`'s is not read.
        Ty::Pointer { to, .. } => matches!(cx.program.ty(to), Ty::Number | Ty::Unknown | Ty::External(sym::C_VOID)),
        _ => false,
    };
    state[argument.obj].is_finalised_in_place()
        && state[argument.obj].is_exposed_cell()
        && !declaration.is_some_and(|id| cx.program.signature(id).params.first().is_some_and(takes_bytes))
}
