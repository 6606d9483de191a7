//! Conversions of a value to a type that is known.

use super::closure;
use crate::base::symbol::sym;
use crate::domain::{Ptr, State, Val};
use crate::flow::context::Context;
use crate::flow::interpreter::Interpreter;
use crate::flow::transfer::cells;
use crate::flow::{Outcomes, one};
use crate::index::{AdtId, FnId, Ty, TyId};
use crate::ir::{AggKind, Conversion, PointerKind, Target};
use crate::syntax::rust::cfg::{Does, Unread};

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

/// `receiver.into()`, where the code around it names the target `to`, as in `let kept: Kept = buf.into()`. A `From`
/// impl is looked for only if the receiver has something to drop, since the impl decides whether that is dropped or
/// kept. Test: `language/into_makes_what_is_asked`.
pub(crate) fn call_into(
    interp: &mut Interpreter<'_>,
    mut state: State,
    receiver: Ptr,
    to: TyId,
    args: Vec<Val>,
) -> Outcomes {
    let (program, cell) = (interp.program, Ptr { kind: PointerKind::Place, ..receiver });
    let value = interp.layout.read(&state, cell);
    let is_converted = |&own: &AdtId| !program.is_model(own) && program.candidates(own, sym::INTO).is_empty();
    let Some(own) =
        interp.layout.adt_of(&state, &value).filter(is_converted).filter(|_| interp.layout.has_glue(&value))
    else {
        return interp.call_method(state, receiver, sym::INTO, args);
    };
    let (from, this) = match program.ty(to) {
        Ty::Adt(target, _) => (conversion_between(&interp.cx, own, target), Some(target)),
        // The standard library turns no type of the package's into a pointer or a number, so the package's only
        // `From` for this type must be meant.
        Ty::Pointer { .. } | Ty::Number => (program.conversion_from(own), None),
        _ => return interp.call_method(state, receiver, sym::INTO, args),
    };
    let args = vec![cells::take(&mut interp.cx, &mut state, cell)];
    match (from, this) {
        (Some(from), _) => interp.call_function(state, from, args, this),
        // The standard library's `From<T>`, for `T` itself, `Box<T>` or `Option<T>`.
        (None, Some(target)) if target == own || program.is_model(target) => {
            interp.call_target(state, Target::Member(target, sym::FROM), args)
        }
        (None, _) => interp.call_unseen(state, args),
    }
}

/// `receiver.into()` with no target in sight, as in `sizes.push(buf.into())`. It is taken to call `from`, but may
/// as well make a `Box` or an `Option`, so later findings on this path are only `possible`.
/// Test: `language/into_of_unknown_target`.
pub(crate) fn guess_into(interp: &mut Interpreter<'_>, mut state: State, cell: Ptr, from: FnId) -> Outcomes {
    let guess = Unread { name: None, span: interp.cx.frame.written.span, does: Does::Convert };
    interp.program.cfgs.assume(state.cfg_mut(), interp.program.cfgs.crossing(guess), true);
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
