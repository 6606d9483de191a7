//! Operators that a type defines for itself.

use super::overload;
use crate::domain::{Ptr, Range, SHARED, State, Val};
use crate::flow::context::Context;
use crate::flow::interpreter::Interpreter;
use crate::flow::transfer::{arithmetic, cells, status};
use crate::flow::{Outcomes, one};
use crate::index::{AdtId, FnId, Ty, TyId};
use crate::ir::Operator;

/// `a + b` on owners is `Add::add(a, b)`, which takes both. On anything else it is arithmetic.
pub(crate) fn operate(
    interp: &mut Interpreter<'_>,
    mut state: State,
    operator: Operator,
    left: Val,
    right: Val,
) -> Outcomes {
    if matches!(operator, Operator::Eq | Operator::Ne)
        && let Some(eq) = own_eq(&mut interp.cx, &mut state, &left, &right)
    {
        return call_eq(interp, state, eq, [left, right], operator);
    }
    let is_taken = is_owning(&interp.cx, &state, &left) || is_owning(&interp.cx, &state, &right);
    let lent = lent_owner(&interp.cx, &state, &left);
    if operator.is_comparison() || !interp.cx.semantics().has_ownership || !(is_taken || lent.is_some()) {
        let (left, right) = referents(&mut interp.cx, &mut state, operator, left, right);
        return match operator {
            Operator::Neg if let Some(negated) = status::negated(&mut state, &left) => one(state, negated),
            Operator::Neg => arithmetic::binary(&mut interp.cx, state, Operator::Sub, right, left),
            Operator::And | Operator::Or | Operator::Xor => {
                let (left, right) = (as_test(&state, left), as_test(&state, right));
                arithmetic::binary(&mut interp.cx, state, operator, left, right)
            }
            _ => arithmetic::binary(&mut interp.cx, state, operator, left, right),
        };
    }
    let name = interp.program.symbols.intern(operator.method());
    let is_unary = matches!(operator, Operator::Not | Operator::Neg);
    let args = if is_unary { vec![left] } else { vec![left, right] };
    let adt = interp.layout.adt_of(&state, &args[0]);
    let method = match adt {
        Some(adt) => overload::choose(&interp.cx, &state, &interp.program.candidates(adt, name), &args[1..], 1),
        None if let Some(lent) = lent => overload::reference_method(&interp.cx, &state, lent, name, &args[1..]),
        None => overload::loose_method(&interp.cx, &args[0], name, false),
    };
    match method {
        Some(method) => interp.call_function(state, method, args, adt),
        None => {
            interp.cx.note_unresolved(name);
            interp.call_unseen(state, args)
        }
    }
}

/// The hand-written `PartialEq::eq` of the type that both sides have, or refer to.
fn own_eq(cx: &mut Context<'_>, state: &mut State, left: &Val, right: &Val) -> Option<FnId> {
    let mut type_of = |side: &Val| match side.as_ptr().filter(|ptr| ptr.is_reference()) {
        Some(reference) => {
            let cell = cells::peel(cx, state, reference);
            cx.layout.adt_of(state, &cx.layout.read(state, cell))
        }
        None => cx.layout.adt_of(state, side),
    };
    let adt = type_of(left).filter(|&adt| type_of(right) == Some(adt))?;
    let program = cx.program;
    let is_own = |ty| matches!(program.ty(ty), Ty::Reference { to, .. } if program.adt_of(to) == Some(adt));
    let is_eq = |&id: &FnId| {
        program.trait_name(id).is_some() && matches!(program.signature(id).params[..], [_, (_, other)] if is_own(other))
    };
    program.candidates(adt, program.symbols.intern(Operator::Eq.method())).into_iter().find(is_eq)
}

fn call_eq(interp: &mut Interpreter<'_>, mut state: State, eq: FnId, sides: [Val; 2], operator: Operator) -> Outcomes {
    let borrow = |side: Val| match side.as_ptr().is_some_and(Ptr::is_reference) {
        true => side,
        false => state.temporary(side).with(SHARED),
    };
    let args = sides.map(borrow).into();
    let results = interp.call_function(state, eq, args, None);
    interp.then(results, |this, state, is_equal| match operator {
        Operator::Eq => one(state, is_equal),
        _ => arithmetic::binary(&mut this.cx, state, Operator::Not, is_equal, Val::Int(0)),
    })
}

/// Whether the value has something to drop, or is of a type of the package's that can have. The `Not` of
/// `N(Option<Owner>)` must run for `!N(None)` too. Test: `language/operator_on_empty_owner`.
fn is_owning(cx: &Context<'_>, state: &State, value: &Val) -> bool {
    let can_own = |adt| !cx.program.is_model(adt) && cx.program.adt_has_glue(adt);
    cx.layout.has_glue(value) || cx.layout.adt_of(state, value).is_some_and(can_own)
}

/// Replaces references to numbers or to unit variants by what they refer to, since `kind == &Kind::Lent` compares
/// the variants and not their addresses. Test: `language/compare_references`.
fn referents(cx: &mut Context<'_>, state: &mut State, operator: Operator, left: Val, right: Val) -> (Val, Val) {
    let [from_left, from_right] = [&left, &right].map(|side| {
        let cell = cells::peel(cx, state, side.as_ptr().filter(|ptr| ptr.is_reference())?);
        let is_plain = match cx.layout.read(state, cell) {
            Val::Int(_) | Val::Test(..) => true,
            Val::Ptr(value) => value.is_symbolic(),
            Val::Agg(variant) => variant.fields.is_empty() && variant.adt().is_some(),
            Val::Lazy(lazy) => matches!(lazy.ty, TyId::NUMBER | TyId::BOOL),
            _ => false,
        };
        is_plain.then(|| cells::copy_of(cx, state, cell))
    });
    match (from_left, from_right) {
        (Some(left), Some(right)) => (left, right),
        // In `raw == &x` the reference coerces to a raw pointer, so it is the address that is compared.
        _ if operator.is_comparison() => (left, right),
        (from_left, from_right) => (from_left.unwrap_or(left), from_right.unwrap_or(right)),
    }
}

/// The type of the owner that the value is a reference to.
fn lent_owner(cx: &Context<'_>, state: &State, value: &Val) -> Option<AdtId> {
    let target = cx.layout.read(state, value.as_ptr().filter(|ptr| ptr.is_reference())?);
    cx.layout.adt_of(state, &target).filter(|&adt| !cx.program.is_model(adt) && is_owning(cx, state, &target))
}

/// `+=` and its like.
pub(crate) fn update(
    interp: &mut Interpreter<'_>,
    mut state: State,
    operator: Operator,
    cell: Ptr,
    value: Val,
) -> Outcomes {
    if is_owning(&interp.cx, &state, &interp.layout.read(&state, cell)) || is_owning(&interp.cx, &state, &value) {
        let method = operator.assigning_method();
        return interp.call_method(state, cell, interp.program.symbols.intern(&method), vec![value]);
    }
    let old = cells::copy_of(&mut interp.cx, &mut state, cell);
    let results = arithmetic::binary(&mut interp.cx, state, operator, old, value);
    interp.then(results, |this, state, new| this.assign(state, cell, new))
}

/// A `bool` as a test of itself, so that `a & b` is worked out for each value of `a` and of `b`.
fn as_test(state: &State, value: Val) -> Val {
    let flag = value.as_object().filter(|&obj| state[obj].range() == Range::BOOL);
    flag.map_or(value, |obj| Val::Test(obj, Operator::Ne, 0))
}
