//! The life of a value: it gets owners, is used, and ends.

use finalint_rules::conventions;

use super::{duties, loans};
use crate::base::bounds;
use crate::domain::{At, End, History, ObjId, Object, Origin, Owner, OwnerKind, Ptr, Reason, State, Suspicion, Val};
use crate::flow::context::Context;
use crate::flow::event::{Displacement, Event, Unowned};
use crate::foreign::CUse;
use crate::index::AdtId;
use crate::ir::Source;

/// The value is put where a finaliser will find it.
pub(crate) fn adopt(cx: &mut Context<'_>, state: &mut State, value: &Val, c: Option<CUse>) {
    for ptr in cx.layout.bare_values(value) {
        let (object, is_interior) = (&state[ptr.obj], state.block(ptr.obj) != ptr.obj);
        // An `Entry` stores the address of its cell, but does not own the cell by that. Only `set_final` does.
        let is_cell =
            object.origin().is_cell() && (object.is_owned() || running_type(cx) == Some(cx.program.library().entry));
        // A `Drop` may free with `drop(Box::from_raw(self.0))`. If the value is already freed, the earlier free
        // is to blame, and not this `Box`.
        let is_late = object.ended().is_some() && object.is_owned() && cx.is_finalising();
        if is_cell || is_late || (object.origin() == Origin::Untracked && !is_interior) {
            continue;
        }
        // In `unknown(p); Owner(p)`, the unknown function may have taken a reference for the new owner.
        if object.is_excused() && (object.is_owned() || object.origin() == Origin::Lent) && object.ended().is_none() {
            cx.untrack(state, ptr.obj, Reason::UnknownFunction);
        } else {
            let kind = if object.origin() == Origin::Runtime { OwnerKind::InPlace } else { owner_kind(cx) };
            state[ptr.obj].adopt(Owner { kind, at: cx.here(c) });
        }
    }
}

/// What kind of owner the running code makes.
fn owner_kind(cx: &Context<'_>) -> OwnerKind {
    let (program, library) = (cx.program, cx.program.library());
    let is_std =
        |adt| program.is_model(adt) && adt != library.vol && adt != library.entry && program.adts[adt].drop.is_some();
    if running_type(cx).is_some_and(is_std) { OwnerKind::Std } else { OwnerKind::Other }
}

/// The owners in the value have been copied, so that what they own has two.
pub(crate) fn adopt_again(cx: &mut Context<'_>, state: &mut State, value: &Val) {
    let Val::Agg(agg) = value else { return };
    for (_, field) in &agg.fields {
        if cx.layout.is_owner(agg) {
            note_holder(cx, state, field);
        }
        adopt_again(cx, state, field);
    }
}

/// An owned value is also stored elsewhere, as by `self.0.push(doc.0)`. If it is then freed twice, this place
/// is blamed. Test: `drop_shapes/collection_given_owned_pointer`.
pub(crate) fn note_holder(cx: &mut Context<'_>, state: &mut State, value: &Val) {
    let values = cx.layout.bare_values(value);
    for ptr in values {
        if state[ptr.obj].is_live() && state[ptr.obj].is_owned() {
            state[ptr.obj].hold_also(cx.here(None));
        }
    }
}

/// The type that the running function belongs to.
fn running_type(cx: &Context<'_>) -> Option<AdtId> {
    let Source::Function(id) = cx.env.bodies.source(cx.frame.body?) else { return None };
    cx.program.self_adt(id)
}

/// The value is read or written through.
pub(crate) fn touch(cx: &mut Context<'_>, state: &mut State, obj: ObjId, c: Option<CUse>) {
    touch_as(cx, state, obj, c, Event::UsedAfterEnd);
}

/// The same, with the event that it is if the value has been finalised.
pub(crate) fn touch_as(cx: &mut Context<'_>, state: &mut State, obj: ObjId, c: Option<CUse>, too_late: Event) {
    let obj = state.block(obj);
    state[obj].confirm();
    if loans::settle(state, obj) {
        state[obj].history_mut().used = cx.here(c);
        cx.emit(state, Event::UsedAfterEnd, obj);
        return cx.untrack(state, obj, Reason::AlreadyReported);
    }
    let object = &state[obj];
    let Some(end) = object.ended().filter(|&end| end != End::Given && object.suspicion().is_none()) else { return };
    // In `stop(p); dispose(p)` either may be the destructor, so the second is no use after a free.
    if object.guessed_end().is_some() && cx.is_finalising() {
        return;
    }
    state[obj].history_mut().used = cx.here(c);
    // If a second release follows, that is the deeper fault. It may when there is a second owner,
    // and when this is a destructor that looks at the value before it frees it.
    let may_be_released = state[obj].has_two_owners() || cx.is_finalising() || cx.semantics().is_evidence;
    if end == End::Finalised && !may_be_released {
        cx.emit(state, too_late, obj);
        state[obj].revive();
        cx.untrack(state, obj, Reason::AlreadyReported);
    } else if end == End::Finalised || state[obj].is_owned() || was_last_reference(cx, &state[obj]) {
        state[obj].suspect(Suspicion::Used);
    }
}

/// Whether a value with no owner is surely gone after its release. After `list_add(list, item); item_unref(item)` the
/// list may well have a reference. Test: `lifecycle/used_after_unref`.
fn was_last_reference(cx: &Context<'_>, value: &Object) -> bool {
    let releaser = value.ending_site().and_then(|at| cx.env.sites.chain(at).find_map(|point| point.c));
    let lowers_count = |c: CUse| conventions::lowers_count(&cx.program.symbols.text(c.symbol));
    !cx.semantics().is_evidence && value.guessed_end().is_none() && !releaser.is_some_and(lowers_count)
}

pub(crate) fn retain(cx: &mut Context<'_>, state: &mut State, obj: ObjId) {
    match state[obj].extra_refs() {
        count @ 0..bounds::EXTRA_REFS => state[obj].set_extra_refs(count + 1),
        _ => cx.untrack(state, obj, Reason::CountNotFollowed),
    }
}

/// Before C lowers an unknown count, sets it to 1 plus the references that this path has added, so that
/// `--refs == 0` frees on the last of them.
pub(crate) fn resolve_count(cx: &mut Context<'_>, state: &mut State, obj: ObjId, count: Ptr) {
    match cx.layout.read(state, count) {
        _ if !state[obj].is_live() => {}
        Val::Int(_) => {}
        _ => {
            cx.layout.write(state, count, Val::Int(1 + i64::from(state[obj].extra_refs())));
            state[obj].set_extra_refs(0);
        }
    }
}

/// The value is freed or given away. In a finaliser, that is what finalises it.
pub(crate) fn release(cx: &mut Context<'_>, state: &mut State, value: &Val, end: End, c: Option<CUse>) {
    let Some(ptr) = value.as_ptr() else { return };
    let end = if cx.is_finalising() && end != End::Given { End::Finalised } else { end };
    let (obj, block) = (ptr.obj, state.block(ptr.obj));
    loans::forget_if_detached(state, obj);
    if end != End::Given {
        for carried in state[obj].relations().carries().to_vec() {
            state[carried].unregister();
        }
    }
    let object = &mut state[obj];

    if !object.range().can_be_resource() {
        return;
    } else if let Some(left) = object.extra_refs().checked_sub(1) {
        // Of a lent value, the owner has only the reference that was taken for it. If something else uses that up,
        // the owner is not to blame. Test: `reach/one_finding_for_a_stolen_value`.
        if left == 0 && end != End::Finalised && object.origin() == Origin::Lent && object.is_owned() {
            object.end(End::Given, cx.here(c), c.filter(|c| c.guess.is_some()).map(|c| c.symbol));
        }
        return object.set_extra_refs(left);
    }
    let unowned = match object.origin() {
        Origin::Runtime if object.ended().is_none() => Some(Unowned::Runtime),
        Origin::Literal => Some(Unowned::Literal),
        Origin::Variable | Origin::Temporary => Some(Unowned::Variable),
        Origin::Lent => Some(Unowned::Lent),
        _ if block != obj => Some(Unowned::Interior),
        // `free(&mut (*p).first)` may free all of `p`. Offsets are not known, so tracking stops.
        _ if !ptr.is_whole() => return cx.untrack(state, obj, Reason::TakenApart),
        Origin::Global | Origin::Untracked => return,
        _ => None,
    };
    match (unowned, object.ended()) {
        (Some(why), _) if end == End::Finalised => finalise_unowned(cx, state, obj, why, c),
        (Some(_), _) => cx.untrack(state, block, Reason::FreedAsUnowned),
        (None, Some(first)) => release_again(cx, state, obj, first, end, c),
        (None, None) => {
            let site = cx.here(c);
            state[obj].history_mut().finaliser = site;
            cx.emit(state, Event::Released { how: end }, obj);
            let object = &mut state[obj];
            object.end(end, site, c.filter(|c| c.guess.is_some()).map(|c| c.symbol));
            object.clear_suspicion();
            *object.history_mut() = History { written: At::NOWHERE, finaliser: At::NOWHERE, ..object.history() };
            loans::end_all(state, obj);
            end_needs(cx, state, obj, end);
        }
    }
}

/// A C object that is freed needs nothing any more. One that C has taken goes on needing it, out of sight.
fn end_needs(cx: &Context<'_>, state: &mut State, keeper: ObjId, end: End) {
    if !state[keeper].relations().needs().is_empty() {
        for need in std::mem::take(state[keeper].relations_mut().needs_mut()).into_iter().filter(|_| end == End::Given)
        {
            duties::pass(cx, state, need.value, None);
        }
    }
}

fn finalise_unowned(cx: &mut Context<'_>, state: &mut State, obj: ObjId, why: Unowned, c: Option<CUse>) {
    let block = state.block(obj);
    let site = cx.here(c);
    if let Some(Suspicion::Displaced { by_c, field, .. }) = state[block].suspicion() {
        state[block].history_mut().finaliser = site;
        cx.emit(state, Event::FinalisedInside(Displacement { by_c, field }), block);
    } else if state[block].origin() != Origin::Untracked && state[block].origin() != Origin::Global {
        let made = state[block].history().made;
        let history = state[obj].history_mut();
        (history.made, history.finaliser) = (history.made.or(made), site);
        cx.emit(state, Event::FinalisedUnowned(why), obj);
    }
    cx.untrack(state, block, Reason::AlreadyReported);
}

fn release_again(cx: &mut Context<'_>, state: &mut State, obj: ObjId, first: End, second: End, c: Option<CUse>) {
    let object = &state[obj];
    // If `close(p)` and `destroy(p)` are both only guessed to free, perhaps just one does.
    let assumed = c.filter(|c| c.guess.is_some()).map(|c| c.symbol);
    // A `Drop` that calls the same one twice is taken to be trying again after a failure.
    let is_retry = first == End::Finalised && second == first && !object.has_second_holder();
    let is_doubtful = first != End::Given
        && object.guessed_end().is_some()
        && assumed.is_some()
        && (object.guessed_end() != assumed || is_retry);
    if !is_doubtful && (first == End::Finalised || second == End::Finalised) {
        let site = cx.here(c);
        let history = state[obj].history_mut();
        (history.finaliser, history.used) =
            if second == End::Finalised { (site, At::NOWHERE) } else { (At::NOWHERE, site) };
        let is_lent = first == second && state[obj].relations().is_kept_by_c();
        cx.emit(state, Event::ReleasedAgain { first, second, is_lent }, obj);
    } else if !is_doubtful {
        // A finaliser may yet run on it too, so it stays tracked.
        if object.guessed_end().is_none()
            && assumed.is_none()
            && (first == End::Given || was_last_reference(cx, object))
        {
            state[obj].history_mut().used = cx.here(c);
            cx.emit(state, Event::ReleasedAgain { first, second, is_lent: false }, obj);
            state[obj].clear_suspicion();
        }
        return;
    }
    cx.untrack(state, obj, if is_doubtful { Reason::AmbiguousDestructor } else { Reason::AlreadyReported });
}

/// Drops what nothing reaches.
pub(crate) fn collect(cx: &mut Context<'_>, state: &mut State) {
    cx.spend(state.size() / 2);
    state.collect(|state, _, obj| on_unreachable(cx, state, obj));
}

/// The same for a state that has all that is in use in its registers, and goes on, so that what it drops has leaked.
pub(crate) fn collect_leaks(cx: &mut Context<'_>, state: &mut State) {
    cx.spend(state.size() / 2);
    state.collect(|state, survivors, obj| {
        on_unreachable(cx, state, obj);
        duties::on_lost(cx, state, &|obj| survivors.contains(obj), obj);
    });
}

/// Nothing reaches the object any more, so nothing can make up for what it was suspected of.
pub(crate) fn on_unreachable(cx: &mut Context<'_>, state: &State, obj: ObjId) {
    // What a caller's collection has lent goes out of sight undropped, and may hold a value that was moved into it.
    let holds_it = |holder: &Object| {
        !matches!(holder.origin(), Origin::Variable | Origin::Temporary)
            && holder.ended().is_none()
            && holder.content().any_object(&|held| held == obj)
    };
    match state[obj].suspicion() {
        Some(Suspicion::Displaced { .. }) if state.objects().any(|(_, holder)| holds_it(holder)) => {}
        Some(Suspicion::Displaced { by_c, field, .. }) => {
            cx.emit(state, Event::Unreachable(Some(Displacement { by_c, field })), obj)
        }
        Some(Suspicion::Used) => cx.emit(state, Event::UsedAfterEnd, obj),
        Some(Suspicion::LastSeen(call)) => cx.learned.add(call),
        // Nor is an owner given up that a field of an argument only borrows. Test: `inference/owner_is_only_borrowed`.
        None if state[obj].is_owned() && state[obj].is_excused() && state.objects().any(|it| holds_it(it.1)) => {}
        Some(Suspicion::Copied { .. }) | None => cx.emit(state, Event::Unreachable(None), obj),
    }
}
