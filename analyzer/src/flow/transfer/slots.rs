//! The pointers that a C object keeps for its user, as a key does for `pthread_setspecific`.
//! Tests: `tests/cases/contracts/slot_*`.

use super::escaping::escape;
use super::{duties, ownership};
use crate::domain::{ObjId, Owner, Ptr, Reason, SlotName, State, Suspicion, Val};
use crate::flow::context::Context;
use crate::foreign::CUse;

pub(crate) fn load(state: &State, holder: ObjId, slot: &SlotName) -> Option<Val> {
    state[holder].relations().slots().iter().find(|known| known.0 == *slot).map(|known| known.1.clone())
}

pub(crate) fn store(cx: &mut Context<'_>, state: &mut State, holder: ObjId, slot: SlotName, new: Val, c: Option<CUse>) {
    let old = load(state, holder, &slot).and_then(|old| old.as_object()).filter(|&old| new.as_object() != Some(old));
    let is_finalised = state[holder].relations().frees_slots();
    if let Some(old) = old.filter(|&old| is_finalised && state[old].is_live() && cx.minds_overwrites()) {
        state[old].suspect(Suspicion::Displaced { by_c: true, with_null: new == Val::Int(0), field: None });
        state[old].history_mut().written = cx.here(c);
    }
    if let Some(new) = new.as_object().filter(|&new| state[new].is_live()) {
        if is_finalised && !state[new].is_owned() {
            let owner = Owner::at(state[holder].history().made);
            state[new].adopt(owner);
        } else if !is_finalised {
            // Whoever has the holder may fetch the value and free it.
            ownership::note_holder(cx, state, &Val::Ptr(Ptr::place(new)));
            state[new].set_shared(true);
        }
        duties::pass(cx, state, new, c);
        duties::pass_all(cx, state, &Val::Ptr(Ptr::place(new)));
    }
    let slots = state[holder].relations_mut().slots_mut();
    match slots.iter_mut().find(|known| known.0 == slot) {
        Some(known) => known.1 = new,
        None => slots.push((slot, new)),
    }
}

/// Something that is not followed may read or change the holder's slots.
pub(crate) fn forget(cx: &mut Context<'_>, state: &mut State, holder: ObjId, reason: Reason) {
    for value in take_all(state, holder) {
        escape(cx, state, &value, reason);
    }
}

pub(crate) fn take_all(state: &mut State, holder: ObjId) -> Vec<Val> {
    if state[holder].relations().slots().is_empty() {
        return Vec::new();
    }
    state[holder].relations_mut().slots_mut().drain(..).map(|slot| slot.1).collect()
}
