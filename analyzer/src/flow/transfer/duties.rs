//! Values that nothing may be going to release, and releases by the wrong family. Tests: `tests/cases/lifecycle`.

use crate::base::symbol::{Sym, sym};
use crate::domain::{
    Agg, Debt, Family, Lazy, Mark, ObjId, Object, Origin, Point, Ptr, Reach, Reason, Sites, State, Val,
};
use crate::flow::Outcomes;
use crate::flow::context::Context;
use crate::flow::event::{Event, Fault, Mismatch};
use crate::flow::notes::Note;
use crate::flow::strategy::Opening;
use crate::foreign::CUse;
use crate::index::{AdtId, Ty, TyId};
use crate::ir::{AggKind, PointerKind};

/// Something that is not followed may release the value from here on.
pub(crate) fn pass(cx: &Context<'_>, state: &mut State, obj: ObjId, c: Option<CUse>) {
    let block = state.block(obj);
    state[block].pass(|| cx.here(c));
}

/// The same for the pointers in a value that no owner in it holds.
pub(crate) fn pass_bare(cx: &Context<'_>, state: &mut State, value: &Val) {
    for ptr in cx.layout.bare_values(value) {
        pass(cx, state, ptr.obj, None);
    }
}

/// The same for all that the value reaches.
pub(crate) fn pass_all(cx: &Context<'_>, state: &mut State, value: &Val) {
    for obj in Reach::from(state, [value]).objects().to_vec() {
        pass(cx, state, obj, None);
    }
}

/// The owners in the value are never going to be dropped.
pub(crate) fn forget_owners(cx: &mut Context<'_>, state: &mut State, value: &Val) {
    match value {
        // Test: `lifecycle/generic_owner_unwrapped`.
        Val::Ptr(part) if state[part.obj].is_inline_value() && state[part.obj].is_owned() => {
            let is_unseen = state[part.obj].content() == &Lazy::of(TyId::UNKNOWN, true);
            if is_unseen && cx.opening() != Opening::Reachable {
                cx.emit(state, Event::ForgottenUnseen, part.obj);
            }
        }
        Val::Agg(agg) => agg.fields.iter().for_each(|field| forget_owners(cx, state, &field.1)),
        Val::Ptr(ptr) if ptr.is_whole() && !ptr.is_reference() => state[ptr.obj].forget_owner(|| cx.here(None)),
        _ => {}
    }
}

/// A function returns the value. If it is a bare pointer whose owner that function forgot, it is an `into_raw`.
pub(crate) fn returning(cx: &Context<'_>, state: &mut State, value: &Val) {
    // The compiler lets no reference to a local out, so `&text.as_bytes()` has been coerced back to the bytes.
    if let Some(reference) = value.as_ptr().filter(|ptr| ptr.is_reference() && state[ptr.obj].is_expired()) {
        state[reference.obj].unexpire();
    }
    if let Some(obj) = value.as_ptr().filter(|ptr| ptr.is_whole() && !ptr.is_reference()).map(|ptr| ptr.obj)
        && matches!(state[obj].debt(), Debt::Forgotten | Debt::Unwrapped)
        && is_own(cx, &state[obj], Mark::Owed)
    {
        state[obj].hand_up(cx.here(None));
    }
}

/// Whether the marked event is in the running body, or in one that it has called.
fn is_own(cx: &Context<'_>, object: &Object, mark: Mark) -> bool {
    cx.env.sites.is_on_path(object.story()[mark])
}

/// Whether a callee has lost, or wrongly released, a value that it made itself.
pub(crate) fn is_inner_fault(sites: &Sites, fault: &Fault) -> bool {
    matches!(fault.event, Event::Leaked | Event::Mismatched(_)) && sites.is_on_path(fault.marks[Mark::Made])
}

/// A `Drop` or a C function has had these outcomes. Where one releases a value and another does not, that is its own
/// choice, as with a count of references or `if lib_is_running() { free(self.0) }`, and no leak.
/// Test: `lifecycle/drop_frees_while_library_runs`.
pub(crate) fn respect_choice(cx: &Context<'_>, before: &State, outcomes: &mut Outcomes) {
    let owed = before.objects().filter(|(_, object)| object.debt() != Debt::None && !object.is_passed());
    for (obj, old) in owed.filter(|_| outcomes.len() > 1).collect::<Vec<_>>() {
        let is_dealt_with = |new: &Object| {
            new.ended() != old.ended() || new.is_passed() || new.loss().is_some() || new.extra_refs() < old.extra_refs()
        };
        if outcomes.iter().any(|outcome| is_dealt_with(&outcome.0[obj])) {
            let others = outcomes.iter_mut().filter(|outcome| !is_dealt_with(&outcome.0[obj]));
            others.for_each(|outcome| pass(cx, &mut outcome.0, obj, None));
        }
    }
}

/// Whether a test of the pointer for null is likely never to pass, while some value could be lost if it did. No call has
/// returned it: it was read from memory that C has filled. Test: `lifecycle/defensive_null_check`.
pub(crate) fn is_defensive(state: &State, obj: ObjId) -> bool {
    let is_holder = |holder: &Object| {
        holder.origin().is_resource()
            && matches!(holder.content(), Val::Agg(_))
            && holder.content().any_object(&|part| part == obj)
    };
    let is_unmade = state[obj].origin() == Origin::Untracked && !state[obj].history().made.is_set();
    state.objects().any(|(_, object)| object.is_loose())
        && state[obj].debt() == Debt::None
        && state[obj].range().can_be_resource()
        && state[obj].status().is_none()
        && state[obj].origin() != Origin::FromCaller
        && ((is_unmade && !state.is_input(obj)) || state.objects().any(|(_, holder)| is_holder(holder)))
}

/// Such a test has passed. That also ends every walk to a null, so only an early exit is forgiven.
pub(crate) fn take_unlikely_path(state: &mut State) {
    for obj in state.ids().filter(|&obj| state[obj].is_loose()).collect::<Vec<_>>() {
        state[obj].take_unlikely_path();
    }
}

/// The value is put in a field of the package's own, so the code takes it to be there.
pub(crate) fn note_field(cx: &Context<'_>, state: &mut State, value: &Val, field: (AdtId, Sym)) {
    for ptr in cx.layout.bare_values(value) {
        if state[ptr.obj].debt() > Debt::Covered {
            state[ptr.obj].confirm();
            state[ptr.obj].history_mut().holder = Some(field);
        }
    }
}

/// Whether the variable has to be kept to the end of its scope, so that a leak is placed there.
pub(crate) fn holds_loose(state: &State, cell: ObjId) -> bool {
    state[cell].content().any_object(&|obj| state[state.block(obj)].is_loose())
}

/// A variable or a temporary is about to be dropped.
pub(crate) fn leave(cx: &Context<'_>, state: &mut State, cell: ObjId) {
    let mut loose = Vec::new();
    state[cell].content().objects(&mut |obj| loose.extend(Some(state.block(obj)).filter(|&obj| state[obj].is_loose())));
    // A helper that was handed the only pointer loses it too if it leaves early. A forgotten value was lost before.
    // Test: `lifecycle/helper_leaves_with_the_only_pointer`.
    let is_early =
        |value: &Object| value.debt() != Debt::Forgotten && cx.is_in_users_rust() && is_jump(cx, cx.point(None));
    for obj in loose {
        if is_own(cx, &state[obj], Mark::Made) || is_own(cx, &state[obj], Mark::Owed) || is_early(&state[obj]) {
            state[obj].leave(cx.here(None));
        }
    }
}

fn is_jump(cx: &Context<'_>, exit: Point) -> bool {
    exit.body.is_some_and(|body| cx.env.bodies.get(body).jumps_at(exit.written.span))
}

/// Nothing can reach the object any more, but the `survivors`.
pub(crate) fn on_lost(cx: &mut Context<'_>, state: &State, survivors: &dyn Fn(ObjId) -> bool, obj: ObjId) {
    let object = &state[obj];
    if !object.is_unpaid() || cx.semantics().is_evidence || is_held(state, obj) || is_taken_apart(state, survivors, obj)
    {
        return;
    }
    if object.is_on_unlikely_path() && cx.env.sites.chain(object.story()[Mark::Left]).any(|exit| is_jump(cx, exit)) {
        return;
    }
    if object.is_due() {
        return cx.emit(state, Event::Leaked, obj);
    }
    if cx.env.sites.chain(object.story()[Mark::Shown]).any(|point| point.c.is_some()) {
        cx.emit(state, Event::LeftToC, obj);
    }
    let passed = cx.env.sites.chain(object.story()[Mark::Shown]).next();
    if let Some(point) = passed.filter(|point| point.body.is_some() && point.body == cx.frame.body && point.c.is_some())
    {
        cx.frame.calls.notes.insert((point.written, Note::Lost(Reason::MayBeTaken)));
    }
}

/// Whether it is in a block that has not been freed. That is either lost itself, or out of sight, as what is behind
/// an `Rc` of the caller's is.
fn is_held(state: &State, obj: ObjId) -> bool {
    let is_block = |holder: &Object| !matches!(holder.origin(), Origin::Variable | Origin::Temporary);
    state.objects().any(|(other, holder)| {
        other != obj
            && is_block(holder)
            && holder.ended().is_none()
            && holder.content().any_object(&|held| state.block(held) == obj)
    })
}

/// Whether it is a C struct whose pointers have been dealt with one by one, as by `free(buffer.data)`.
fn is_taken_apart(state: &State, survivors: &dyn Fn(ObjId) -> bool, obj: ObjId) -> bool {
    let is_gone = |ptr: Ptr| {
        let part = &state[ptr.obj];
        ptr.kind != PointerKind::Number
            && (!part.is_live() || part.is_owned() || part.is_excused() || survivors(ptr.obj))
    };
    let parts = || Reach::from(state, [state[obj].content()]);
    let has_gone = |content: &Val| match content {
        Val::Agg(agg) => agg.fields.iter().any(|field| field.1 == Val::Int(0) || field.1.as_ptr().is_some_and(is_gone)),
        _ => false,
    };
    state[obj].is_inline_value()
        && (has_gone(state[obj].content()) || parts().objects().iter().any(|&part| has_gone(state[part].content())))
}

/// A deallocator of this family is about to get the value.
pub(crate) fn check_family(cx: &mut Context<'_>, state: &mut State, value: Ptr, by: Family, c: Option<CUse>) {
    let object = &state[value.obj];
    if !value.is_whole() || object.ended().is_some() || !object.range().can_be_resource() {
        return;
    }
    let mismatch = match (object.family(), by) {
        (_, Family::Rust) if object.is_mistyped() => Mismatch::Type,
        (Some(Family::C(Some(made))), Family::C(Some(by))) if made == by => return,
        (Some(made @ Family::C(Some(_))), Family::C(Some(_)))
        | (Some(made @ Family::C(_)), Family::Rust)
        | (Some(made @ Family::Rust), Family::C(_)) => Mismatch::Family { made, by },
        _ => return,
    };
    report_mismatch(cx, state, value.obj, mismatch, c);
}

/// A `CString` is about to free the value. What an unknown C function returns is taken for C's own: a `Box` may come
/// back that way, as a callback's data does, but a string seldom does.
pub(crate) fn check_string(cx: &mut Context<'_>, state: &mut State, value: Ptr) {
    let object = &state[value.obj];
    match object.origin() == Origin::Foreign && object.is_live() && value.is_whole() {
        true => report_mismatch(cx, state, value.obj, Mismatch::Presumed, None),
        false => check_family(cx, state, value, Family::Rust, None),
    }
}

/// Code that is not followed gets one of the standard library's owners, and will drop it sooner or later.
pub(crate) fn check_escaping(cx: &mut Context<'_>, state: &mut State, owner: &Agg) {
    let block = owner.field(sym::BLOCK).and_then(Val::as_ptr).filter(|block| !block.is_reference());
    match owner.adt().filter(|&adt| cx.program.is_model(adt) && adt != cx.program.library().vol).zip(block) {
        Some((adt, block)) if adt == cx.program.library().c_string => check_string(cx, state, block),
        Some((_, block)) => check_family(cx, state, block, Family::Rust, None),
        None => {}
    }
}

fn report_mismatch(cx: &mut Context<'_>, state: &mut State, obj: ObjId, mismatch: Mismatch, c: Option<CUse>) {
    let earlier = std::mem::replace(&mut state[obj].history_mut().finaliser, cx.here(c));
    cx.emit(state, Event::Mismatched(mismatch), obj);
    state[obj].history_mut().finaliser = earlier;
}

/// `Box::from_raw` has made `boxed`, as a box of `ty`.
pub(crate) fn rebuild(cx: &Context<'_>, state: &mut State, boxed: &Val, ty: TyId) {
    let Val::Agg(agg) = boxed else { return };
    let Some(block) = agg.field(sym::BLOCK).and_then(Val::as_object) else { return };
    let is_wrong = cx.program.ty(ty) == Ty::External(sym::C_VOID)
        || (state[block].family() == Some(Family::Rust) && differs(cx, state, state[block].content(), ty));
    if is_wrong {
        state[block].mistype(cx.here(None));
    }
}

/// `Rc::from_raw` or the like is about to get a pointer to `c_void`, which is not what it counts.
pub(crate) fn rebuild_erased(cx: &mut Context<'_>, state: &mut State, pointer: &Val) {
    if let Some(block) = pointer.as_object() {
        state[block].mistype(cx.here(None));
        report_mismatch(cx, state, block, Mismatch::Type, None);
        cx.untrack(state, block, Reason::AlreadyReported);
    }
}

/// Whether the content is surely not of the type, nor of one with the same layout and `Drop`.
fn differs(cx: &Context<'_>, state: &State, content: &Val, ty: TyId) -> bool {
    let (program, library) = (cx.program, cx.program.library());
    let is_allocated = |adt: AdtId| program.is_model(adt) && program.adts[adt].drop.is_some();
    // A struct of one field may be transparent, and so are most of the standard library's.
    let is_distinct = |adt: AdtId| match program.variants(adt) {
        _ if program.is_model(adt) => is_allocated(adt) || adt == library.list,
        [only] => only.fields.len() > 1,
        _ => true,
    };
    let is_closure = matches!(content, Val::Agg(agg) if matches!(agg.shape, AggKind::Closure(_) | AggKind::Once(_)));
    match (cx.layout.adt_of(state, content), program.ty(ty)) {
        (None, Ty::Adt(rebuilt, _)) => is_closure && is_allocated(rebuilt),
        (Some(made), Ty::Number) => is_distinct(made) && program.variants(made).len() == 1,
        (Some(made), Ty::Adt(rebuilt, _)) => {
            program.adts[made].name != program.adts[rebuilt].name && is_distinct(made) && is_distinct(rebuilt)
        }
        _ => false,
    }
}
