//! Which of the values that an entry point leaves unreleased are its unseen caller's to release.
//!
//! A raw pointer that is returned is. One in a private field is not, since only the holder's own functions can get at
//! it. Tests: `lifecycle/raw_pointer_returned_to_caller`, `lifecycle/holder_without_drop`.

use super::exposure::{self, Exposed};
use crate::domain::{Family, Object, Ptr, State, Val};
use crate::flow::context::Context;
use crate::flow::transfer::duties;
use crate::index::FnId;

/// Passes on all that the caller can release, of the `results` and of what it has lent.
pub(super) fn hand_over(cx: &mut Context<'_>, state: &mut State, function: FnId, values: &[&Val]) {
    if !state.objects().any(|(_, object)| object.is_unpaid() || object.is_loose()) {
        return;
    }
    for cell in state.statics().cells().collect::<Vec<_>>() {
        duties::pass_all(cx, state, &Val::Ptr(Ptr::place(cell)));
    }
    for value in values {
        // The caller of a private function can see private fields.
        if !cx.program.is_public(function) {
            duties::pass_all(cx, state, value);
        }
        for exposed in exposure::pointers(cx.layout, state, value) {
            let object = &state[state.block(exposed.pointer.obj)];
            if (object.is_loose() || exposed.fields.is_empty()) && can_be_released(cx, object, &exposed) {
                match exposed.pointer.is_reference() {
                    true => duties::pass(cx, state, exposed.pointer.obj, None),
                    false => duties::pass_all(cx, state, &Val::Ptr(exposed.pointer)),
                }
            }
        }
    }
}

fn can_be_released(cx: &mut Context<'_>, object: &Object, exposed: &Exposed) -> bool {
    if !exposed.is_hidden {
        // Nothing frees a `&CStr`. A reference to Rust's own block is one that is meant to last.
        return !exposed.pointer.is_reference() || object.family() == Some(Family::Rust) || object.is_inline_value();
    }
    exposed.fields.iter().any(|&field| cx.env.instances.is_released_by_hand(cx.env, field))
}

/// The caller has dropped all that it had, so whatever is still due has leaked.
pub(super) fn settle(cx: &mut Context<'_>, state: &State) {
    let is_needed = |obj| {
        let mut keepers = state.objects().map(|(_, object)| object).filter(|keeper| keeper.ended().is_none());
        keepers.any(|keeper| keeper.is_passed() && keeper.relations().needs().iter().any(|need| need.value == obj))
    };
    for obj in state.ids().filter(|&obj| state[obj].is_due() && !is_needed(obj)) {
        duties::on_lost(cx, state, &|_| false, obj);
    }
}
