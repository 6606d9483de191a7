//! The result of a C function, where it tells what the function did.
//!
//! In `let rc = send(p); if rc != 0 { free(p) }`, `send` takes `p` only when it returns 0. So `rc` is linked to
//! `p`, and each side of the `if` sees the right fate. If `rc` goes where it cannot be followed, as in
//! `if !unseen(rc)`, the branch no longer tells, and `p` stops being tracked.

use super::typing;
use crate::domain::{ObjId, Origin, Reason, State, Val};
use crate::flow::context::Context;
use crate::index::{AdtKind, TyId};
use crate::ir::AggKind;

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

/// A C function's result is used in a way that is not understood, so the branches that follow
/// no longer tell what the function did.
pub(crate) fn lose_status(cx: &mut Context<'_>, state: &mut State, result: ObjId) {
    if !state[result].relations().decides() {
        return;
    }
    for obj in state[result].relations_mut().take_decided() {
        cx.untrack(state, obj, Reason::StatusNotFollowed);
    }
}
