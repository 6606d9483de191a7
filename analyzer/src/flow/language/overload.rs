//! Chooses among the functions of one name, by the values that a call has.

use crate::base::symbol::{Sym, sym};
use crate::domain::{Agg, Origin, Ptr, State, Val};
use crate::flow::context::Context;
use crate::flow::strategy::Purpose;
use crate::index::{AdtId, FnId, Receiver, Ty, TyId};
use crate::ir::{AggKind, PointerKind};

/// Whether the method's impl is for what the `Box`, `Option` or `Vec` holds. Methods are indexed by the outer type
/// alone, so without this `impl End for Box<Other>` would apply to a `Box<Buf>` too.
/// Test: `language/impl_for_another_content`.
pub(crate) fn fits_content(cx: &Context<'_>, state: &State, value: &Val, method: FnId) -> bool {
    let program = cx.program;
    let Some(Ty::Adt(adt, arguments)) = program.scope(method).self_ty.map(|ty| program.ty(ty)) else { return true };
    let wanted = arguments.first().and_then(|&ty| program.adt_of(ty)).filter(|_| program.is_model(adt));
    let (Some(wanted), Val::Agg(agg)) = (wanted, value) else { return true };
    let first = |agg: &Agg| agg.fields.first().map(|field| field.1.clone());
    let content = match agg.field(sym::BLOCK).and_then(Val::as_ptr).map(|block| cx.layout.read(state, block)) {
        boxed if adt == program.library().boxed => boxed,
        Some(Val::Agg(list)) if list.shape == AggKind::List => first(&list),
        None if cx.layout.is_option_or_result(adt) && agg.shape == AggKind::Adt(adt, 0) => first(agg),
        _ => None,
    };
    let Some(Val::Agg(content)) = content else { return true };
    content.adt().is_some_and(|held| program.adts[held].name == program.adts[wanted].name)
}

/// The only one of the functions that the arguments fit. `skip` is 1 if `args` leave out the receiver, and else 0.
pub(crate) fn choose(cx: &Context<'_>, state: &State, candidates: &[FnId], args: &[Val], skip: usize) -> Option<FnId> {
    let fits = |&&id: &&FnId| {
        let signature = cx.program.signature(id);
        signature.params.len() == args.len() + skip
            && (skip == 0 || signature.receiver.is_some())
            && (candidates.len() == 1
                || signature.params[skip..].iter().zip(args).all(|(param, arg)| may_have_type(cx, state, arg, param.1)))
    };
    same_code(cx, candidates.iter().filter(fits).copied())
}

/// A method of `impl Trait for &Type` that takes `self`.
pub(crate) fn reference_method(cx: &Context<'_>, state: &State, adt: AdtId, name: Sym, args: &[Val]) -> Option<FnId> {
    let is_for_reference = |&(id, ty): &(FnId, TyId)| {
        matches!(cx.program.ty(ty), Ty::Reference { to, .. } if cx.program.adt_of(to) == Some(adt))
            && cx.program.signature(id).receiver == Some(Receiver::Value)
    };
    let all: Vec<_> = cx.program.loose_methods(name).filter(is_for_reference).map(|found| found.0).collect();
    choose(cx, state, &all, args, 1)
}

/// The same for `value.name()`, where `value` is a `Type` and has to be borrowed first. Also says whether the impl
/// is for `&mut Type`.
pub(crate) fn autoref_method(
    cx: &Context<'_>,
    state: &State,
    adt: AdtId,
    name: Sym,
    args: &[Val],
) -> Option<(FnId, bool)> {
    let method = reference_method(cx, state, adt, name, args)?;
    let receiver = cx.program.ty(cx.program.signature(method).params.first()?.1);
    Some((method, matches!(receiver, Ty::Reference { mutable: true, .. })))
}

/// The first function, if all have the same span. A macro that writes one impl for each of `u8`, `u16` and `u32`
/// makes functions that differ only in their types, so any will do.
fn same_code(cx: &Context<'_>, mut functions: impl Iterator<Item = FnId>) -> Option<FnId> {
    let first = functions.next()?;
    functions.all(|other| cx.program.functions[other].span == cx.program.functions[first].span).then_some(first)
}

fn may_have_type(cx: &Context<'_>, state: &State, value: &Val, ty: TyId) -> bool {
    match (cx.program.ty(ty), value) {
        (Ty::Unknown | Ty::External(_), _) => true,
        (Ty::Adt(adt, _), _) if let Some(own) = cx.layout.adt_of(state, value) => own == adt,
        (_, Val::Lazy(_) | Val::Named(_) | Val::Ptr(Ptr { kind: PointerKind::Opaque, .. })) => true,
        (ty, _) => is_primitive_of(value, &ty),
    }
}

/// A trait method that is implemented for the value's primitive type, or else for every type.
pub(crate) fn loose_method(cx: &Context<'_>, value: &Val, name: Sym, or_any_type: bool) -> Option<FnId> {
    let all = || {
        cx.program
            .loose_methods(name)
            .filter(|found| cx.program.signature(found.0).receiver.is_some())
            .map(|(id, ty)| (id, cx.program.ty(ty)))
    };
    let for_any = same_code(cx, all().filter(|found| found.1 == Ty::Unknown && or_any_type).map(|found| found.0));
    let is_opaque = value.as_ptr().is_some_and(|ptr| ptr.kind == PointerKind::Opaque);
    let is_exact = |ty: &Ty| is_primitive_of(value, ty) || (is_opaque && matches!(ty, Ty::Number | Ty::Pointer { .. }));
    // `impl Count for sys::count_t` may be for a number, if no other impl is.
    let may_be_alias = is_primitive_of(value, &Ty::Number) && !all().any(|found| is_exact(&found.1));
    let is_alias = |id: FnId, ty: &Ty| may_be_alias && matches!(ty, Ty::External(_)) && cx.program.is_of_own_trait(id);
    let exact = || all().filter(|found| is_exact(&found.1) || is_alias(found.0, &found.1));
    match value {
        // A number does not record whether it is a `u8` or an `i32`, so `impl Trait for u8` may not apply to it. An
        // `impl<T> Trait for T` always does.
        Val::Int(_) | Val::Test(..) | Val::Ptr(Ptr { kind: PointerKind::Number | PointerKind::Opaque, .. })
            if for_any.is_some() =>
        {
            for_any
        }
        _ => same_code(cx, exact().map(|found| found.0)).or(for_any.filter(|_| exact().next().is_none())),
    }
}

/// The impl that `T::release(self.0)` calls in the `Drop` of an `Owned<T>`, for a trait of the package's. Values do
/// not record type arguments, so the impl is chosen by what the pointer points at. For a pointer from an unseen
/// caller `T` could be any type, so the first impl will do. Test: `drop_shapes/generic_owner`.
pub(crate) fn implementation(cx: &Context<'_>, state: &State, name: Sym, args: &[Val]) -> Option<FnId> {
    let program = cx.program;
    let pointer = args.first()?.as_ptr().filter(|ptr| !ptr.is_reference())?;
    let fits =
        |id: &FnId| program.signature(*id).receiver.is_none() && program.signature(*id).params.len() == args.len();
    let all: Vec<_> = program.implementations(name).iter().copied().filter(fits).collect();
    let pointee = match cx.layout.read(state, pointer) {
        Val::Lazy(lazy) => program.base_name(lazy.ty),
        other => cx.layout.adt_of(state, &other).map(|adt| program.adts[adt].name),
    };
    let takes_pointee =
        |id: &&FnId| pointee.is_some() && program.base_name(program.signature(**id).params[0].1) == pointee;
    let is_any = state[pointer.obj].origin() == Origin::FromCaller || cx.frame.mode.purpose == Purpose::Probing;
    // `Text<Owned>` frees in `M::release(self.0)`, and `Text<Lent>` has an empty `release`. The pointer does not
    // say which `M` is meant, so if any impl is empty, none is guessed. Test: `drop_shapes/owned_by_marker`.
    let can_guess =
        || cx.is_finalising() && (all.len() == 1 || is_any) && !all.iter().any(|&id| program.may_be_empty(id));
    all.iter()
        .find(takes_pointee)
        .filter(|_| all.iter().filter(takes_pointee).all(|&id| !program.may_be_empty(id)))
        .or(all.first().filter(|_| can_guess()))
        .copied()
}

fn is_primitive_of(value: &Val, ty: &Ty) -> bool {
    match (value, ty) {
        (Val::Ptr(ptr), &Ty::Pointer { mutable, .. }) => ptr.kind == PointerKind::Raw { mutable },
        (Val::Ptr(ptr), &Ty::Reference { mutable, .. }) => ptr.kind == PointerKind::Reference { mutable },
        (Val::Ptr(ptr), Ty::Number) => ptr.kind == PointerKind::Number,
        (Val::Int(_) | Val::Test(..), Ty::Number) | (Val::Int(0), Ty::Pointer { mutable: true, .. }) => true,
        (Val::Agg(agg), Ty::Tuple(all)) => agg.shape == AggKind::Tuple && agg.fields.len() == all.len(),
        _ => false,
    }
}
