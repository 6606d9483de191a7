//! The result of a C function, where it tells what the function did.
//!
//! Such a result is linked to the values whose fate it decides. While the code that tests it is
//! understood, each branch gets the right fate. Once it is not, those values are no longer tracked.

use super::typing;
use crate::domain::{ObjId, Origin, Reason, State, Val};
use crate::flow::context::Context;
use crate::index::{AdtKind, TyId};
use crate::ir::AggKind;

/// A result in the form of its declared type, which may be an enum or a wrapper of a number.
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
