//! Operators on values that are partly known.

use super::escaping::escape;
use super::{branch, pointers, status};
use crate::base::bounds;
use crate::base::symbol::Sym;
use crate::domain::{Masked, ObjId, Origin, Ptr, Question, Range, Reason, State, Val};
use crate::flow::context::Context;
use crate::flow::{Outcomes, one};
use crate::index::AdtKind;
use crate::ir::{AggKind, Operator, PointerKind};
use crate::syntax::rust::cfg::{Does, Unread};

pub(crate) fn binary(cx: &mut Context<'_>, mut state: State, operator: Operator, left: Val, right: Val) -> Outcomes {
    let is_equality = matches!(operator, Operator::Eq | Operator::Ne);
    if is_equality && let (Some(left), Some(right)) = (cx.layout.as_number(&left), cx.layout.as_number(&right)) {
        return binary(cx, state, operator, left, right);
    }
    // A symbolic number with one possible value is replaced by that value. A C result that decides another value's
    // fate is replaced only if the other operand is a known number. In `rc == sys::OK` the link has to survive, so
    // that `lose_status` finds the values that this test no longer tells about.
    let is_exact = matches!(left, Val::Int(_)) || matches!(right, Val::Int(_));
    if is_exact && operator.is_comparison() {
        [&left, &right].into_iter().filter_map(Val::as_object).for_each(|obj| status::test(cx, &mut state, obj));
    }
    let known = |value: Val| match value.as_ptr().filter(|ptr| ptr.is_whole() && ptr.is_symbolic()) {
        Some(ptr) if state[ptr.obj].status().is_none() && (is_exact || !state[ptr.obj].relations().decides()) => {
            state[ptr.obj].range().only_value().map_or(value, Val::Int)
        }
        _ => value,
    };
    let is_address = |value: &Val| {
        *value == Val::Int(0)
            || value.as_ptr().is_some_and(|ptr| state.is_address(ptr))
            || cx.layout.as_address(value).is_some()
    };
    let plain = |value: &Val| {
        cx.layout.as_address(value).filter(|_| is_address(&left) && is_address(&right)).unwrap_or_else(|| value.clone())
    };
    let (left, right) = (known(plain(&left)), known(plain(&right)));
    if is_equality {
        doubt_unknown_code(cx, &mut state, &left, &right);
        doubt_unknown_code(cx, &mut state, &right, &left);
    }
    let truth = |equal: bool| Val::Int((equal == (operator == Operator::Eq)).into());
    let value = match (&left, &right) {
        (&Val::Int(left), &Val::Int(right)) => exact(cx, &mut state, operator, left, right),
        (_, _) if operator == Operator::Not => return binary(cx, state, Operator::Eq, left, right),
        (Val::Int(_) | Val::Named(_) | Val::Agg(_), Val::Ptr(_) | Val::Test(..))
            if let Some(mirrored) = operator.mirrored() =>
        {
            return binary(cx, state, mirrored, right, left);
        }
        (&Val::Test(obj, test, constant), Val::Int(0)) if is_equality => {
            Val::Test(obj, test.negated().filter(|_| operator == Operator::Eq).unwrap_or(test), constant)
        }
        (Val::Test(..), _) => {
            return each_side(cx, state, &left, |this, state, side| binary(this, state, operator, side, right.clone()));
        }
        (_, Val::Test(..)) => {
            return each_side(cx, state, &right, |this, state, side| binary(this, state, operator, left.clone(), side));
        }
        (Val::Named(left), Val::Named(right)) if is_equality && left == right => truth(true),
        (Val::Function(_), Val::Int(0)) if is_equality => truth(false),
        (Val::Agg(left), Val::Agg(right))
            if is_equality
                && left.adt().is_some()
                && left.adt() == right.adt()
                && (left.shape != right.shape || left.fields.is_empty()) =>
        {
            truth(left.shape == right.shape)
        }
        // `Code::Session(rc) == Code::Session(AGAIN)`. Test: `contracts/status_code_in_a_variant`.
        (Val::Agg(left), Val::Agg(right))
            if is_equality
                && left.shape == right.shape
                && let AggKind::Adt(adt, variant) = left.shape
                && cx.program.variants(adt)[usize::from(variant)].fields.len() == 1
                && let ([(_, left)], [(_, right)]) = (&left.fields[..], &right.fields[..])
                && matches!((left, right), (Val::Int(_), _) | (_, Val::Int(_))) =>
        {
            return binary(cx, state, operator, left.clone(), right.clone());
        }
        (&Val::Ptr(boxed), Val::Agg(unit))
            if is_equality
                && unit.fields.is_empty()
                && boxed.is_symbolic()
                && let AggKind::Adt(adt, variant) = unit.shape =>
        {
            let cell = state.temporary(left);
            return branch::split_variant(cx, state, cell, adt, variant)
                .into_iter()
                .map(|(state, equal)| (state, truth(equal)))
                .collect();
        }
        (&Val::Ptr(ptr), _) if !ptr.is_reference() => return on_symbol(cx, state, operator, ptr, right),
        (&Val::Ptr(text), &Val::Ptr(literal))
            if is_equality
                && text.is_whole()
                && text.is_read_only()
                && let Val::Named(literal) = *state[literal.obj].content() =>
        {
            let sides = branch::split_text(state, text.obj, literal);
            return sides.into_iter().map(|(state, equal)| (state, truth(equal))).collect();
        }
        _ => {
            let told = status::told_by(&state, &[left.clone(), right.clone()]);
            for side in [&left, &right] {
                side.objects(&mut |obj| status::pass_on(cx, &mut state, obj));
            }
            if !operator.is_comparison() {
                escape(cx, &mut state, &right, Reason::Arithmetic);
            }
            status::relay(&mut state, &told, Val::UNKNOWN)
        }
    };
    one(state, value)
}

/// In `error.code() == Code::Session(AGAIN)`, an error out of a call that was skipped may wrap a C function's result,
/// which would decide the test. Both sides are followed, so each is a guess. Test: `a_skipped_call_may_wrap_a_code`.
fn doubt_unknown_code(cx: &Context<'_>, state: &mut State, unknown: &Val, code: &Val) {
    let is_unknown = match *unknown {
        Val::Lazy(lazy) => !lazy.live,
        _ => unknown.as_object().is_some_and(|obj| state[obj].origin() == Origin::Untracked),
    };
    if let Val::Agg(code) = code
        && let (Some(adt), [(_, Val::Int(_))]) = (code.adt(), &code.fields[..])
        && is_unknown
        && !cx.program.is_model(adt)
        && cx.program.adts[adt].kind == AdtKind::Enum
    {
        let (cfgs, name) = (&cx.program.cfgs, Some(cx.program.adts[adt].name));
        let guess = Unread { name, span: cx.frame.written.span, does: Does::GiveAnything };
        cfgs.assume(state.cfg_mut(), cfgs.crossing(guess), true);
    }
}

fn each_side(
    cx: &mut Context<'_>,
    state: State,
    test: &Val,
    mut next: impl FnMut(&mut Context<'_>, State, Val) -> Outcomes,
) -> Outcomes {
    branch::split(cx, state, test)
        .into_iter()
        .flat_map(|(state, side)| next(cx, state, Val::Int(side.into())))
        .collect()
}

fn exact(cx: &mut Context<'_>, state: &mut State, operator: Operator, left: i64, right: i64) -> Val {
    let shrinks =
        operator == Operator::Sub && (0..=bounds::SEPARATE_COUNT).contains(&left) && (0..=left).contains(&right);
    let counts =
        matches!(operator, Operator::Add | Operator::Sub | Operator::Mul) && left != 0 && right != 0 && !shrinks;
    match operator.apply(left, right) {
        Some(result) if counts && result > cx.counts_to() && operator != Operator::Sub => {
            state.number(Range::at_least(cx.counts_to() + 1))
        }
        Some(result) if !counts || result.unsigned_abs() <= cx.counts_to().unsigned_abs() => Val::Int(result),
        _ => Val::UNKNOWN,
    }
}

fn on_symbol(cx: &mut Context<'_>, mut state: State, operator: Operator, ptr: Ptr, right: Val) -> Outcomes {
    let is_address = !ptr.is_symbolic()
        || (ptr.kind == PointerKind::Opaque
            && !cx.semantics().is_typed
            && state[ptr.obj].origin() != Origin::Untracked);
    let value = match (operator, &right) {
        (_, &Val::Int(constant)) if operator.is_comparison() && ptr.is_whole() => {
            branch::decide(&state[ptr.obj], operator, constant)
                .map_or(Val::Test(ptr.obj, operator, constant), |holds| Val::Int(holds.into()))
        }
        (Operator::Eq | Operator::Ne, Val::Int(0)) => Val::Int((operator == Operator::Ne).into()),
        (Operator::Eq | Operator::Ne, Val::Ptr(_) | Val::Named(_)) => {
            let sides = branch::split_equal(cx, state, ptr, &right);
            return sides
                .into_iter()
                .map(|(state, equal)| (state, Val::Int((equal == (operator == Operator::Eq)).into())))
                .collect();
        }
        (Operator::Add, _) if is_address => pointers::offset(cx, &mut state, ptr, &right),
        (Operator::Sub, Val::Ptr(other)) if !other.is_symbolic() => Val::UNKNOWN,
        _ => {
            let told = status::told_by(&state, &[Val::Ptr(ptr)]);
            let result = compute(cx, &mut state, operator, ptr.obj, right);
            status::relay(&mut state, &told, result)
        }
    };
    one(state, value)
}

/// The unknown result of a method such as `list.len()`. It is remembered on the object, so that two tests of it
/// agree until the object changes.
pub(crate) fn answer(state: &mut State, obj: ObjId, name: Sym) -> Val {
    state[obj].relations().answer(&Question::Method(name)).cloned().unwrap_or_else(|| {
        let answer = Ptr::place(state.add(Origin::Untracked, Val::UNKNOWN)).with(PointerKind::Opaque);
        state[obj].relations_mut().add_answer(Question::Method(name), answer.clone());
        answer
    })
}

/// `obj <operator> right` for an unknown number. The result is remembered on `obj`, so that two tests of
/// `n % 2 == 0` go the same way, and no path is made up on which they differ.
fn compute(cx: &mut Context<'_>, state: &mut State, operator: Operator, obj: ObjId, right: Val) -> Val {
    status::pass_on(cx, state, obj);
    if let (Operator::And | Operator::Or, &Val::Int(mask)) = (operator, &right) {
        return masked(cx, state, obj, operator, mask);
    }
    let is_derived = state[obj].relations().is_computed();
    // After `(p as usize ^ key) as *mut T` the block may be freed through a pointer that is not known to be `p`.
    if !operator.is_comparison() && state[obj].origin() != Origin::Lent {
        cx.untrack(state, obj, Reason::Arithmetic);
    }
    let object = &state[obj];
    let (operator, is_negated) = match operator {
        Operator::Ge | Operator::Le => (operator.negated().unwrap_or(operator), true),
        _ => (operator, false),
    };
    let low = object.range().low();
    let result = match (operator, &right) {
        (Operator::Add, Val::Int(1..)) if low >= 0 => {
            return state.number(Range::at_least(low.saturating_add((low < 2).into()).min(cx.counts_to() + 1)));
        }
        (Operator::Add | Operator::Sub | Operator::Mul, _) | (_, Val::Lazy(_) | Val::Agg(_)) => {
            return Val::UNKNOWN;
        }
        // A result that is computed from another result is unknown. Otherwise `x >>= 1` in a loop would make a
        // longer chain of objects in each round, and never reach a fixpoint.
        _ if is_derived && !operator.is_comparison() && operator != Operator::And => return Val::UNKNOWN,
        _ => object.relations().answer(&Question::Operator(operator, right.clone())).cloned(),
    };
    let result = result.unwrap_or_else(|| {
        let result = state.number(Range::ANY);
        if let Some(new) = result.as_object() {
            state[new].relations_mut().set_computed();
        }
        if !is_derived || operator.is_comparison() || state[obj].relations().answers().is_empty() {
            state[obj].relations_mut().add_answer(Question::Operator(operator, right), result.clone());
        }
        result
    });
    match result.as_object() {
        Some(obj) if is_negated => Val::Test(obj, Operator::Eq, 0),
        _ => result,
    }
}

/// `obj & mask` or `obj | mask`. A chain of these is kept as one `Masked` of the original number, so that after
/// `flags |= A`, `flags & A` is known and `flags & B` is what it was. Test: `key_value_library/bit_flag_cleared`.
fn masked(cx: &mut Context<'_>, state: &mut State, obj: ObjId, operator: Operator, mask: i64) -> Val {
    let Masked { source, kept, set } =
        state[obj].relations().masked().unwrap_or(Masked { source: obj, kept: -1, set: 0 });
    let (kept, set) = if operator == Operator::And { (kept & mask, set & mask) } else { (kept & !mask, set | mask) };
    // After `(p as usize & !7) as *mut T` the block may be freed through a pointer that is not known to be `p`.
    if state[source].origin() != Origin::Lent {
        cx.untrack(state, source, Reason::Arithmetic);
    }
    let test = Question::Operator(Operator::And, Val::Int(kept));
    if kept == 0 {
        return Val::Int(set);
    } else if let Some(known) = state[source].relations().answer(&test).filter(|_| set == 0) {
        return known.clone();
    }
    let result = state.number(if set == 0 { Range::ANY } else { Range::NONZERO });
    if set == 0 && state[source].relations().answers().len() < bounds::COMPARISONS {
        state[source].relations_mut().add_answer(test, result.clone());
    }
    if let Some(new) = result.as_object() {
        state[new].relations_mut().set_masked(Masked { source, kept, set });
    }
    result
}
