//! Type parameters while code runs: what they are in a call, and which impl that chooses.

use super::list;
use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::domain::{State, Val};
use crate::flow::Outcomes;
use crate::flow::context::Context;
use crate::flow::interpreter::Interpreter;
use crate::flow::strategy::Generics;
use crate::index::{AdtId, FnId, Ty, TyId};
use crate::ir::{AggKind, BodyId, Hints, PointerKind};

/// What the text says of the running call, if that is a call of `callee`, with the type parameters filled in.
pub(crate) fn hints(cx: &Context<'_>, callee: Sym) -> Option<Hints> {
    let hints = cx.frame.hints.filter(|hints| hints.callee == callee)?;
    let bound = if let Ty::Tuple(all) = cx.program.ty(cx.frame.mode.generics.types) { all } else { Default::default() };
    let [owner, arguments, result] = hints.types().map(|ty| cx.program.instantiate(ty, &bound));
    Some(Hints { callee, owner, arguments, result })
}

/// The type that `T::name` or `Trait::name` is a function of, if the hints tell. `Default::default()` belongs to
/// the type that is asked of it.
pub(crate) fn named_type(cx: &Context<'_>, name: Sym) -> Option<TyId> {
    let (program, hints) = (cx.program, hints(cx, name)?);
    let makes_itself = |&adt: &AdtId| {
        let is_maker = |&id: &FnId| program.signature(id).receiver.is_none() && program.trait_name(id).is_some();
        name == sym::DEFAULT || program.candidates(adt, name).iter().any(is_maker)
    };
    let made = || program.adt_of(hints.result).filter(makes_itself).map(|_| hints.result);
    program.adt_of(hints.owner).map(|_| hints.owner).or_else(made)
}

/// Whether the function can be the one that is meant. Of two `impl Make for Vol<…>`, only one is for the hinted type.
pub(crate) fn fits_hints(cx: &Context<'_>, id: FnId) -> bool {
    let Some(hints) = hints(cx, cx.program.functions[id].name) else { return true };
    let generic = cx.program.generic_signature(id);
    cx.program.unify(generic.self_ty, cx.program.referent(hints.owner), &mut [])
        && cx.program.unify(generic.signature.result, hints.result, &mut [])
}

/// What the type parameters are in a call of `id`. They are left unknown where the body makes no use of them, so
/// that all such calls share a summary.
pub(crate) fn of_call(
    cx: &Context<'_>,
    state: &State,
    (id, body): (FnId, BodyId),
    args: &[Val],
    this: Option<AdtId>,
) -> Generics {
    let program = cx.program;
    if !cx.env.bodies.get(body).is_generic {
        return Generics::of(this);
    }
    let mut bound = match hints(cx, program.functions[id].name) {
        Some(hints) => program.bind(id, hints.owner, hints.arguments, hints.result),
        None => program.bind(id, TyId::UNKNOWN, TyId::UNKNOWN, TyId::UNKNOWN),
    };
    let generic = program.generic_signature(id);
    if let Some(adt) = this {
        program.unify(generic.self_ty, program.intern_ty(Ty::Adt(adt, Default::default())), &mut bound);
    }
    for (arg, &(_, declared)) in args.iter().zip(&generic.signature.params) {
        if program.is_generic(declared) {
            program.unify(declared, type_of(cx, state, arg, bounds::SHOWN_TYPE_DEPTH), &mut bound);
        }
    }
    Generics { this, types: program.intern_ty(Ty::Tuple(bound.into())) }
}

/// The type of a value, as far as it shows. A struct's type arguments show in its fields.
pub(crate) fn type_of(cx: &Context<'_>, state: &State, value: &Val, depth: usize) -> TyId {
    let program = cx.program;
    let inner = |value: &Val| depth.checked_sub(1).map_or(TyId::UNKNOWN, |depth| type_of(cx, state, value, depth));
    program.intern_ty(match value {
        Val::Lazy(lazy) => return lazy.ty,
        Val::Ptr(ptr) => match ptr.kind {
            PointerKind::Reference { mutable } => Ty::Reference { mutable, to: inner(&cx.layout.read(state, *ptr)) },
            PointerKind::Raw { mutable } => Ty::Pointer { mutable, to: inner(&cx.layout.read(state, *ptr)) },
            PointerKind::Opaque => return inner(&cx.layout.read(state, *ptr)),
            PointerKind::Place | PointerKind::Number => Ty::Unknown,
        },
        Val::Agg(agg) => match agg.shape {
            AggKind::Adt(adt, variant) => {
                let params = program.parameters(adt);
                let mut bound = vec![TyId::UNKNOWN; params.len()];
                let declared = program.variants(adt).get(usize::from(variant)).filter(|_| !params.is_empty());
                for field in declared.into_iter().flat_map(|variant| &variant.fields) {
                    let ty = program.field_ty(adt, field, &params);
                    if let Some(value) = agg.field(field.name).filter(|_| program.is_generic(ty)) {
                        program.unify(ty, inner(value), &mut bound);
                    }
                }
                Ty::Adt(adt, bound.into())
            }
            AggKind::List => {
                let of = agg.fields.first().map_or(TyId::UNKNOWN, |first| inner(&first.1));
                return list::length(agg)
                    .map_or_else(|| program.intern_ty(Ty::List(of)), |count| program.array(of, count));
            }
            AggKind::Many | AggKind::Placed => return agg.fields.first().map_or(TyId::UNKNOWN, |only| inner(&only.1)),
            AggKind::Tuple if agg.fields.iter().all(|field| field.0.as_position().is_some()) => {
                Ty::Tuple(agg.fields.iter().map(|field| inner(&field.1)).collect())
            }
            _ => Ty::Unknown,
        },
        _ => Ty::Unknown,
    })
}

/// Makes a call of `owner::callee` that the text does not spell out, such as the `from` behind an `into`.
pub(crate) fn call_for(
    interp: &mut Interpreter<'_>,
    owner: TyId,
    callee: Sym,
    call: impl FnOnce(&mut Interpreter<'_>) -> Outcomes,
) -> Outcomes {
    let hints = Hints { callee, owner, arguments: TyId::UNKNOWN, result: TyId::UNKNOWN };
    let written = interp.cx.frame.hints.replace(hints);
    let outcomes = call(interp);
    interp.cx.frame.hints = written;
    outcomes
}

/// The value of the const parameter that the running operation names.
pub(crate) fn constant(cx: &Context<'_>) -> Option<i64> {
    cx.program.count_of(hints(cx, sym::CONST)?.owner)
}
