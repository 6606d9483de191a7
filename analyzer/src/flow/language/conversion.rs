//! Conversions of a value to a type that is known.

use super::{closure, generics};
use crate::base::symbol::{Sym, sym};
use crate::domain::{Ptr, State, Val};
use crate::flow::context::Context;
use crate::flow::interpreter::Interpreter;
use crate::flow::transfer::cells;
use crate::flow::transfer::duties;
use crate::flow::{Outcomes, one};
use crate::index::{AdtId, FnId, Ty, TyId};
use crate::ir::{AggKind, Conversion, PointerKind, Target};
use crate::syntax::rust::cfg::Does;

pub(crate) fn call_conversion(
    interp: &mut Interpreter<'_>,
    mut state: State,
    mut value: Val,
    to: TyId,
    how: Conversion,
) -> Outcomes {
    let has_into = |own| !interp.program.candidates(own, sym::INTO).is_empty();
    match (how, interp.program.adt_of(to)) {
        (Conversion::ToFnOnce, _) => {
            closure::make_once(&interp.cx, &mut state, &mut value);
            one(state, value)
        }
        (Conversion::Rebuilt, _) => {
            duties::rebuild(&interp.cx, &mut state, &value, to);
            one(state, value)
        }
        (Conversion::Erased, _) => {
            duties::rebuild_erased(&mut interp.cx, &mut state, &value);
            one(state, value)
        }
        (Conversion::Error, Some(adt)) => convert_error(interp, state, value, adt),
        (Conversion::Error, None) => one(state, value),
        (Conversion::Into, _) if interp.layout.adt_of(&state, &value).is_some_and(has_into) => {
            interp.call_target(state, Target::Dynamic(sym::INTO, None), vec![value])
        }
        (Conversion::From | Conversion::Into, Some(adt)) => {
            interp.call_target(state, Target::Member(adt, sym::FROM), vec![value])
        }
        (Conversion::From | Conversion::Into, None) if is_of_type(&interp.cx, &value, to) => one(state, value),
        (Conversion::Transmute, _) if let Some(same) = unwrapped_to(&interp.cx, &value, to) => one(state, same),
        _ => interp.call_unseen(state, vec![value]),
    }
}

/// `receiver.into()` or `receiver.try_into()`. The code around it may name the target, as in
/// `let kept: Kept = buf.into()`. An impl is looked for only if one of the two types has something to drop, since the
/// impl decides what is dropped or kept. Test: `language/into_makes_what_is_asked`.
pub(crate) fn call_into(
    interp: &mut Interpreter<'_>,
    mut state: State,
    receiver: Ptr,
    name: Sym,
    args: Vec<Val>,
) -> Outcomes {
    let (program, cell) = (interp.program, Ptr { kind: PointerKind::Place, ..receiver });
    let asked = generics::hints(&interp.cx, name).map_or(TyId::UNKNOWN, |hints| hints.result);
    let (from, to) = match program.ty(asked) {
        Ty::Adt(_, arguments) if name == sym::TRY_INTO => {
            (sym::TRY_FROM, arguments.first().copied().unwrap_or(TyId::UNKNOWN))
        }
        _ if name == sym::TRY_INTO => (sym::TRY_FROM, TyId::UNKNOWN),
        _ => (sym::FROM, asked),
    };
    let value = interp.layout.read(&state, cell);
    let (own, has_glue) = (interp.layout.adt_of(&state, &value), interp.layout.has_glue(&value));
    let target = match program.ty(to) {
        _ if !args.is_empty() || own.is_some_and(|own| !program.candidates(own, name).is_empty()) => None,
        Ty::Adt(target, _) if has_glue => Some(Target::Member(target, from)),
        Ty::Adt(target, _) if !program.is_model(target) && program.has_glue(to) => Some(Target::Member(target, from)),
        // The standard library turns no type of the package's into a pointer or a number, so the package's only
        // `From` for this type must be meant.
        Ty::Pointer { .. } | Ty::Number if has_glue && from == sym::FROM => own
            .filter(|&own| !program.is_model(own))
            .map(|own| program.conversion_from(own).map_or(Target::Unseen, Target::Function)),
        _ => None,
    };
    let Some(target) = target else { return interp.call_method(state, receiver, name, args) };
    let args = vec![cells::take(&mut interp.cx, &mut state, cell)];
    generics::call_for(interp, to, from, |interp| interp.call_target(state, target, args))
}

/// `receiver.into()` with no target in sight, as in `sizes.push(buf.into())`. It is taken to call `from`, but may
/// as well make a `Box` or an `Option`, so later findings on this path are only `possible`.
/// Test: `language/into_of_unknown_target`.
pub(crate) fn guess_into(interp: &mut Interpreter<'_>, mut state: State, cell: Ptr, from: FnId) -> Outcomes {
    interp.cx.guess(&mut state, Does::Convert);
    let value = cells::take(&mut interp.cx, &mut state, cell);
    interp.call_function(state, from, vec![value], None)
}

/// Whether the value is known to be an aggregate of the type, whatever its type arguments.
fn is_of_type(cx: &Context<'_>, value: &Val, ty: TyId) -> bool {
    let Val::Agg(agg) = value else { return false };
    match (agg.shape, cx.program.ty(ty)) {
        (AggKind::Adt(own, _), Ty::Adt(adt, _)) => own == adt,
        (AggKind::Tuple, Ty::Tuple(all)) => {
            all.len() == agg.fields.len() && agg.fields.iter().all(|field| field.0.as_position().is_some())
        }
        (AggKind::List, Ty::List(_)) => true,
        _ => false,
    }
}

/// The result of a `transmute` that is understood: the value itself from `View<'a>` to `View<'static>`, or the
/// field from `struct Wrapper(Inner)` to `Inner`.
fn unwrapped_to(cx: &Context<'_>, value: &Val, to: TyId) -> Option<Val> {
    let inside = |outer: &Val| match outer {
        Val::Agg(agg) if agg.adt().is_some_and(|adt| !cx.program.is_model(adt)) && !cx.layout.is_owner(agg) => {
            if let [(_, only)] = &agg.fields[..] { Some(only.clone()) } else { None }
        }
        _ => None,
    };
    std::iter::successors(Some(value.clone()), inside).find(|inner| is_of_type(cx, inner, to))
}

/// The `From` that `?` applies to an error. It is run only if the error has something to drop, such as a C error
/// object, which the impl may keep or free. Any other error is passed on unconverted.
fn convert_error(interp: &mut Interpreter<'_>, state: State, result: Val, to: AdtId) -> Outcomes {
    let Val::Agg(failure) = &result else { return one(state, result) };
    let [(_, error)] = &failure.fields[..] else { return one(state, result) };
    let Some(from) = interp.layout.adt_of(&state, error).filter(|&from| from != to && interp.layout.has_glue(error))
    else {
        return one(state, result);
    };
    let Some(conversion) = conversion_between(&interp.cx, from, to) else { return one(state, result) };
    let converted = interp.call_function(state, conversion, vec![error.clone()], Some(to));
    converted.into_iter().map(|(state, error)| (state, Val::positional(failure.shape, [error]))).collect()
}

/// The `from` of `impl From<A> for B`, if there is just one.
fn conversion_between(cx: &Context<'_>, from: AdtId, to: AdtId) -> Option<FnId> {
    let mut all = conversions(cx, from, to);
    all.next().filter(|_| all.next().is_none())
}

pub(crate) fn conversions(cx: &Context<'_>, from: AdtId, to: AdtId) -> impl Iterator<Item = FnId> {
    let takes_it = move |&id: &FnId| matches!(cx.program.signature(id).params[..], [(_, ty)] if cx.program.adt_of(ty) == Some(from));
    cx.program.candidates(to, sym::FROM).into_iter().filter(takes_it)
}
