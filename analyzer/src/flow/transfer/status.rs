//! The result of a C function, where it tells what the function did.
//!
//! In `let rc = send(p); if rc != 0 { free(p) }`, `send` takes `p` only when it returns 0. So `rc` is linked to
//! `p`, and each side of the `if` sees the right fate. If `rc` goes where it cannot be followed, as in
//! `if !unseen(rc)`, the branch no longer tells, and `p` stops being tracked.
//!
//! Once `rc` has been tested, passing it on costs nothing: `Err(Error::from(rc))` and `log(rc)` decide nothing
//! more. What is made of it is *relayed*, and only a branch on that stops `p` being tracked.

use finalint_rules::contract::Success;

use super::typing;
use crate::domain::{ObjId, Origin, Ptr, Reach, Reason, State, Val};
use crate::flow::context::Context;
use crate::index::{AdtKind, TyId};
use crate::ir::{AggKind, PointerKind};

/// Converts a C result to its declared type: 0 to the enum variant with that discriminant, or to `Code(0)` for a
/// `struct Code(c_int)`. Tests: `drop_shapes/status_enum`, `drop_shapes/status_newtype`.
pub(crate) fn as_declared(cx: &mut Context<'_>, state: &mut State, result: Val, ty: TyId) -> Val {
    let program = cx.program;
    let Some(adt) = program.adt_of(ty).filter(|&adt| !program.is_model(adt) && !program.has_glue(ty)) else {
        return typing::coerce(cx, state, result, ty);
    };
    let obj = result.as_object().filter(|&obj| state[obj].origin() == Origin::Untracked);
    let value =
        if let Val::Int(value) = result { Some(value) } else { obj.and_then(|obj| state[obj].range().only_value()) };
    let variants = program.variants(adt);
    let variant = variants.iter().position(|variant| value.is_some() && variant.discriminant == value);
    match (variant.map(|variant| Val::agg(AggKind::Adt(adt, variant as u16), Vec::new())), obj) {
        (Some(variant), Some(obj)) => {
            state[obj].set_content(variant);
            result
        }
        (Some(variant), None) => variant,
        _ if program.adts[adt].kind == AdtKind::Struct
            && (value.is_some() || obj.is_some_and(|obj| state[obj].status().is_some()))
            && let [field] = &variants[0].fields[..]
            && matches!(program.field_ty(adt, field, &[]), TyId::NUMBER | TyId::BOOL) =>
        {
            let number = typing::coerce(cx, state, result, TyId::NUMBER);
            Val::agg(AggKind::Adt(adt, 0), vec![(field.name, number)])
        }
        _ => typing::coerce(cx, state, result, ty),
    }
}

/// A branch depends on a C function's result in a way that is not understood, so it no longer tells what the
/// function did.
pub(crate) fn lose_status(cx: &mut Context<'_>, state: &mut State, result: ObjId) {
    if !state[result].relations().decides() {
        return;
    }
    for obj in state[result].relations_mut().take_decided() {
        cx.untrack(state, obj, Reason::StatusNotFollowed);
    }
}

/// The result goes into a call or a computation that is not followed. Unless it has been tested, that may be its
/// test, as in `expect_ok(rc)`. Test: `reach/status_used_after_its_test`.
pub(crate) fn pass_on(cx: &mut Context<'_>, state: &mut State, result: ObjId) {
    if !state[result].relations().is_tested() {
        lose_status(cx, state, result);
    }
}

/// The number is compared with a constant, or with a variant of its own enum.
pub(crate) fn test(cx: &mut Context<'_>, state: &mut State, number: ObjId) {
    let relations = state[number].relations();
    if relations.is_relayed() {
        lose_status(cx, state, number);
    } else if relations.decides() {
        state[number].relations_mut().set_tested();
    }
}

/// The values whose fate is told by the tested results among `operands`, or behind their references.
pub(crate) fn told_by(state: &State, operands: &[Val]) -> Vec<ObjId> {
    let reach = Reach::from(state, operands);
    let objects = reach.objects().iter().map(|&obj| &state[obj]);
    let results = objects.filter(|object| object.origin() == Origin::Untracked && object.relations().is_tested());
    results.flat_map(|object| object.relations().decided()).copied().collect()
}

/// Links `value`, which was made from tested results, to what they `told`. So in
/// `if rc != 0 { log() } check(rc)?; forget(p)`, the `?` still stops `p` being tracked.
/// Test: `reach/status_tested_again_unseen`.
pub(crate) fn relay(state: &mut State, told: &[ObjId], value: Val) -> Val {
    let (obj, value) = match value {
        _ if told.is_empty() => return value,
        Val::Ptr(Ptr { obj, .. }) | Val::Test(obj, ..) => (obj, value),
        Val::Lazy(_) => {
            let obj = state.add(Origin::Untracked, Val::UNKNOWN);
            (obj, Ptr::place(obj).with(PointerKind::Opaque))
        }
        _ => return value,
    };
    let relations = state[obj].relations_mut();
    relations.set_relayed();
    for &decided in told {
        if !relations.decided().contains(&decided) {
            relations.add_decided(decided);
        }
    }
    value
}

/// `-rc`, which tells all that `rc` does. `None` if the value is no such result.
/// Test: `reach/status_negated_before_its_test`.
pub(crate) fn negated(state: &mut State, value: &Val) -> Option<Val> {
    let result = state[value.as_object().filter(|&obj| state[obj].relations().decides())?].clone();
    let negated = state.number(result.range().negated());
    let object = &mut state[negated.as_object()?];
    if let Some(status) = result.status().filter(|status| status.success == Success::Zero) {
        object.set_status(status);
    }
    let (from, to) = (result.relations(), object.relations_mut());
    from.decided().iter().for_each(|&obj| to.add_decided(obj));
    if from.is_relayed() {
        to.set_relayed();
    } else if from.is_tested() {
        to.set_tested();
    }
    Some(negated)
}
