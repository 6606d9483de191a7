//! Carries out a written contract: which clauses apply, in which outcomes, and with what result.

use finalint_rules::contract::{Constant, Param, Success, Test, Value, When, constant};

use super::call::CCall;
use super::{clause, effect, unknown};
use crate::base::symbol::Sym;
use crate::domain::{Excuse, Lazy, ObjId, Origin, Range, Reason, State, Status, Val};
use crate::flow::context::Context;
use crate::flow::interpreter::Interpreter;
use crate::flow::transfer::escaping::escape;
use crate::flow::transfer::store::Writer;
use crate::flow::transfer::{arithmetic, branch, status, store};
use crate::flow::{Basis, Outcomes};
use crate::foreign::{Clause, Contract, Effect};
use crate::index::Ty;
use crate::ir::Operator;

pub(crate) fn position(param: Param, call: &CCall) -> Option<usize> {
    match param {
        Param::Index(index) => (index < call.args.len()).then_some(index),
        Param::Last => call.args.len().checked_sub(1),
        _ => unreachable!(),
    }
}

fn results(success: Success, succeeded: bool) -> Range {
    let test = match success {
        Success::Zero => Operator::Eq,
        Success::Nonnegative => Operator::Ge,
        Success::Positive => Operator::Gt,
        Success::Nonzero => Operator::Ne,
        _ => unreachable!(),
    };
    Range::ANY.refine(if succeeded { test } else { test.negated().unwrap_or(test) }, 0).unwrap_or(Range::ANY)
}

pub(crate) fn apply_contract(
    interp: &mut Interpreter<'_>,
    mut state: State,
    call: &CCall,
    contract: &Contract,
) -> Outcomes {
    let mut clauses: Vec<_> =
        contract.clauses.iter().filter_map(|clause| Some((position(clause.param, call)?, clause))).collect();
    clauses
        .retain(|&(index, clause)| clause.type_name.is_none_or(|name| has_type(&interp.cx, &state, call, index, name)));
    let is_spoken_for =
        |index: usize| clauses.iter().any(|clause| clause.0 == index && clause.1.effect != Effect::Reads);
    if contract.written.partial && clauses.is_empty() && contract.written.returns.is_none() {
        return unknown::call_unknown(interp, state, call);
    }
    interp.cx.note_call(call.function.symbol, Basis::Contract(contract.provenance));
    for index in (0..call.args.len()).filter(|&index| !is_spoken_for(index)) {
        match contract.written.partial {
            true => unknown::guess_argument(interp, &mut state, call, index),
            false => effect::only_read(&mut interp.cx, &mut state, call, index),
        }
    }

    let depends = clauses.iter().any(|clause| clause.1.depends_on_success());
    // Inside a C body, `malloc` and its like never fail. Otherwise `if (!(p = malloc(n))) return;` would give the
    // function an outcome in which it does nothing, and its callers would be blamed for that path.
    let cannot_fail = interp.cx.semantics().is_evidence
        && contract.written.returns == Some(Value::New)
        && contract.written.success == Some(Success::Nonzero);
    let verdicts: &[Option<bool>] = match (depends, cannot_fail) {
        (false, _) => &[None],
        (true, true) => &[Some(true)],
        (true, false) => &[Some(true), Some(false)],
    };
    let mut outcomes = Outcomes::new();
    for (&succeeded, mut state) in verdicts.iter().zip(std::iter::repeat_n(state, verdicts.len())) {
        let before = affected(&mut interp.cx, &mut state, call, &clauses);
        let mut states = vec![state];
        for &(index, clause) in &clauses {
            states = states
                .into_iter()
                .flat_map(|state| apply_clause(interp, state, call, index, clause, succeeded))
                .collect();
        }
        for mut state in states {
            let after = affected(&mut interp.cx, &mut state, call, &clauses);
            let result = contract_result(&mut interp.cx, &mut state, call, contract, &clauses, succeeded);
            if let (Some(result), Some(_)) = (result.as_object(), succeeded) {
                before.iter().chain(&after).for_each(|&obj| state[result].relations_mut().add_decided(obj));
            }
            outcomes.push((state, result));
        }
    }
    outcomes
}

/// Whether the argument is the address of a pointer to the named type.
fn has_type(cx: &Context<'_>, state: &State, call: &CCall, index: usize, name: Sym) -> bool {
    let cell = call
        .declared_pointee(cx.program, index)
        .map(|pointee| pointee.1)
        .or_else(|| cx.layout.declared_ty(state, call.args[index].as_ptr()?));
    let pointer = cell.filter(|&ty| matches!(cx.program.ty(ty), Ty::Pointer { .. }));
    pointer.and_then(|ty| cx.program.base_name(ty)) == Some(name)
}

/// The values whose fate depends on whether the call succeeds.
fn affected(cx: &mut Context<'_>, state: &mut State, call: &CCall, clauses: &[(usize, &Clause)]) -> Vec<ObjId> {
    let mut found = Vec::new();
    for &(index, clause) in clauses.iter().filter(|clause| clause.1.depends_on_success()) {
        match call.args[index].as_ptr() {
            Some(cell) if clause.effect.is_on_cell() => store::held(cx, state, cell, Writer::Raw, &mut found),
            Some(value) => found.push((value, value)),
            None => {}
        }
    }
    found.into_iter().map(|held| held.1.obj).collect()
}

fn apply_clause(
    interp: &mut Interpreter<'_>,
    mut state: State,
    call: &CCall,
    index: usize,
    clause: &Clause,
    succeeded: Option<bool>,
) -> Vec<State> {
    let is_owned = |value: &Val| value.as_object().is_some_and(|obj| state[obj].is_owned());
    let happens = match &clause.when {
        When::Always => Some(true),
        When::Success => succeeded,
        When::Failure => succeeded.map(|succeeded| !succeeded),
        When::Argument { param, test } => {
            let argument = position(*param, call).map_or(Val::UNKNOWN, |index| call.args[index].clone());
            let sides = test_argument(&mut interp.cx, state, argument, test);
            let apply = |(mut state, passes): (State, Option<bool>)| {
                match passes {
                    Some(true) => clause::carry_out(interp, &mut state, call, index, clause),
                    Some(false) => {}
                    None => escape(&mut interp.cx, &mut state, &call.args[index], Reason::UnknownCondition),
                }
                state
            };
            return sides.into_iter().map(apply).collect();
        }
        // `g_object_ref_sink` adds no reference if it can take a floating one, but a value with an owner has none.
        When::Sometimes if clause.effect == Effect::Retains && is_owned(&call.args[index]) => Some(true),
        When::Sometimes => None,
        _ => unreachable!(),
    };
    let mut states = Vec::new();
    if happens != Some(true) {
        states.push(state.clone());
    }
    if happens != Some(false) {
        clause::carry_out(interp, &mut state, call, index, clause);
        states.push(state);
    }
    states
}

/// Whether the argument passes, in each state where that can be told.
fn test_argument(cx: &mut Context<'_>, state: State, argument: Val, test: &Test) -> Vec<(State, Option<bool>)> {
    let (operator, wanted, is_nonzero) = match test {
        Test::Has(bits) => (Operator::And, bits, true),
        Test::Lacks(bits) => (Operator::And, bits, false),
        Test::Equals(value) => (Operator::Eq, value, true),
        Test::Differs(value) => (Operator::Eq, value, false),
        _ => unreachable!(),
    };
    let wanted = match wanted {
        Constant::Number(number) => Val::Int(*number),
        Constant::Name(name) => constant(name).map_or_else(|| Val::Named(cx.program.symbols.intern(name)), Val::Int),
        _ => unreachable!(),
    };
    // Constants of an unread crate have no known value, so they are compared by name: an argument `sys::APPEND` is
    // taken to have the flag `APPEND`, and no other.
    if matches!(argument, Val::Named(_))
        && matches!(test, Test::Has(Constant::Name(_)) | Test::Lacks(Constant::Name(_)))
        || argument == wanted && operator == Operator::Eq
    {
        return vec![(state, Some((argument == wanted) == is_nonzero))];
    }
    let mut sides = Vec::new();
    for (state, result) in arithmetic::binary(cx, state, operator, argument, wanted) {
        match result {
            Val::Int(result) => sides.push((state, Some((result != 0) == is_nonzero))),
            Val::Test(..) => sides.extend(
                branch::split(cx, state, &result).into_iter().map(|(state, side)| (state, Some(side == is_nonzero))),
            ),
            _ => sides.push((state, None)),
        }
    }
    sides
}

fn contract_result(
    cx: &mut Context<'_>,
    state: &mut State,
    call: &CCall,
    contract: &Contract,
    clauses: &[(usize, &Clause)],
    succeeded: Option<bool>,
) -> Val {
    let c = call.returning();
    let result = match (contract.written.returns, succeeded) {
        (None, None) if contract.written.partial => return unknown::unknown_result(cx, state, call),
        (None, None) => return Lazy::of(call.declared_result(cx.program), false),
        (Some(value), Some(true) | None) => clause::made(cx, state, call, value, c),
        _ => clause::made_as(cx, state, Origin::Untracked, c),
    };
    if let Some(obj) = result
        .as_object()
        .filter(|_| !matches!(contract.written.returns, Some(Value::Argument(_))) || succeeded == Some(false))
    {
        if let (Some(success), Some(succeeded)) = (contract.written.success, succeeded) {
            state[obj].set_range(results(success, succeeded));
            state[obj].set_status(Status { success, succeeded });
        }
        for &(index, _) in clauses.iter().filter(|clause| clause.1.effect == Effect::Reallocates) {
            let Some(old) = call.args[index].as_object() else { continue };
            state[obj].relations_mut().add_source(old);
            if succeeded == Some(false) {
                state[old].excuse(Excuse::FailedReallocation, cx.here(c));
            }
        }
    }
    status::as_declared(cx, state, result, call.declared_result(cx.program))
}
