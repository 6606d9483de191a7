//! Carries out a written contract: which clauses apply, in which outcomes, and with what result.

use finalint_rules::contract::{Param, Success, Value, When};

use super::call::CCall;
use super::condition::{self, Results};
use super::{clause, custody, effect, keeping, unknown, value};
use crate::base::symbol::Sym;
use crate::domain::{Debt, Excuse, Family, Lazy, ObjId, Origin, Question, Range, Reason, State, Val};
use crate::flow::context::Context;
use crate::flow::interpreter::Interpreter;
use crate::flow::transfer::escaping::escape;
use crate::flow::transfer::store::Writer;
use crate::flow::transfer::{status, store};
use crate::flow::{Basis, Outcomes};
use crate::foreign::{Clause, Contract, Effect, Provenance};
use crate::index::Ty;
use crate::ir::Operator;

/// What is left of a contract once its tests of the arguments have been made, before anything is changed.
#[derive(Clone, Default)]
struct Case<'c> {
    /// Each with the position of its argument.
    clauses: Vec<(usize, &'c Clause)>,
    returns: Option<Value>,
    /// Whether the contract is silent on what it does not name.
    is_partial: bool,
}

pub(crate) fn apply_contract(
    interp: &mut Interpreter<'_>,
    mut state: State,
    call: &CCall,
    contract: &Contract,
) -> Outcomes {
    let position = |param| call.position(interp.program, param);
    let mut clauses: Vec<_> =
        contract.clauses.iter().filter_map(|clause| Some((position(clause.param)?, clause))).collect();
    clauses
        .retain(|&(index, clause)| clause.type_name.is_none_or(|name| has_type(&interp.cx, &state, call, index, name)));
    // With no declaration to find a name in, the clause may be about any argument.
    let is_lost = |clause: &Clause| matches!(clause.param, Param::Named(_)) && position(clause.param).is_none();
    let is_partial = contract.written.partial || contract.clauses.iter().any(is_lost);
    if is_partial && clauses.is_empty() && contract.written.returns.is_none() {
        return unknown::call_unknown(interp, state, call);
    }
    let is_guess = contract.provenance == Provenance::Guess;
    interp
        .cx
        .note_call(call.function.symbol, if is_guess { Basis::Guess } else { Basis::Contract(contract.provenance) });
    for index in 0..call.args.len() {
        let mut own = clauses.iter().filter(|clause| clause.0 == index).peekable();
        if is_partial && own.peek().is_none() {
            unknown::guess_argument(interp, &mut state, call, index);
            continue;
        }
        if own.clone().all(|clause| !clause.1.effect.is_on_cell() && clause.1.effect != Effect::Unknown) {
            custody::leave_with_caller(&mut interp.cx, &mut state, call, index, is_guess);
        }
        if own.all(|clause| clause.1.effect.also_reads()) {
            effect::only_read(&mut interp.cx, &mut state, call, index);
        }
    }
    if contract.written.returns == Some(Value::Parent) && interp.cx.is_learning() {
        interp.cx.learned.note_parent_fetched();
    } else if interp.env.owners.destructors.is_parent_fetched() && contract.makes_value() && !call.args.is_empty() {
        // The new value's `Drop` may ask for what it was made from, and free that.
        // Test: `system_libraries/sqlite_parent_closed_in_drop`.
        custody::pass_to_c(&mut interp.cx, &mut state, call, 0);
    }
    let mut outcomes = Outcomes::new();
    for (state, case) in cases(&mut interp.cx, state, call, contract, &clauses) {
        apply_case(interp, state, call, contract, &Case { is_partial, ..case }, &mut outcomes);
    }
    outcomes
}

fn cases<'c>(
    cx: &mut Context<'_>,
    state: State,
    call: &CCall,
    contract: &Contract,
    clauses: &[(usize, &'c Clause)],
) -> Vec<(State, Case<'c>)> {
    let mut cases = vec![(state, Case::default())];
    for &(index, clause) in clauses {
        for (state, case) in std::mem::take(&mut cases) {
            for (mut state, passes) in condition::on_arguments(cx, state, call, &clause.when, clause.param) {
                let mut case = case.clone();
                match passes {
                    Some(true) => case.clauses.push((index, clause)),
                    Some(false) => {}
                    None => escape(cx, &mut state, &call.args[index], Reason::UnknownCondition),
                }
                cases.push((state, case));
            }
        }
    }
    for (when, value) in &contract.written.returns_when {
        for (state, case) in std::mem::take(&mut cases) {
            if case.returns.is_some() {
                cases.push((state, case));
                continue;
            }
            for (state, passes) in condition::on_arguments(cx, state, call, when, Param::Last) {
                let returns = passes.map_or(Some(Value::Unknown), |passes| passes.then_some(*value));
                cases.push((state, Case { returns, ..case.clone() }));
            }
        }
    }
    cases.iter_mut().for_each(|(_, case)| case.returns = case.returns.or(contract.written.returns));
    cases
}

fn apply_case(
    interp: &mut Interpreter<'_>,
    state: State,
    call: &CCall,
    contract: &Contract,
    case: &Case<'_>,
    outcomes: &mut Outcomes,
) {
    let mut sets = Results::all(contract, case.clauses.iter().map(|clause| &clause.1.when));
    let is_told = sets.len() > 1;
    // Inside a C body, `malloc` and its like never fail. Otherwise `if (!(p = malloc(n))) return;` would give the
    // function an outcome in which it does nothing, and its callers would be blamed for that path.
    if interp.cx.semantics().is_evidence
        && case.returns == Some(Value::New)
        && contract.written.success == Some(Success::Nonzero)
    {
        sets.retain(|set| !set.is_failure());
    }
    let count = sets.len();
    for (results, mut state) in sets.into_iter().zip(std::iter::repeat_n(state, count)) {
        let before = affected(&mut interp.cx, &mut state, call, &case.clauses);
        let mut states = vec![state];
        for &(index, clause) in &case.clauses {
            states = states
                .into_iter()
                .flat_map(|state| apply_clause(interp, state, call, index, clause, results))
                .collect();
        }
        for mut state in states {
            let after = affected(&mut interp.cx, &mut state, call, &case.clauses);
            if !is_told && contract.written.nullable && matches!(case.returns, Some(Value::Argument(_))) {
                let (mut state, null) = (state.clone(), Range::ANY.refine(Operator::Eq, 0).unwrap_or(Range::ANY));
                let result = no_result(&mut interp.cx, &mut state, call, case, Results { range: null, status: None });
                outcomes.push((state, result));
            }
            let result = match is_told {
                true => told_result(&mut interp.cx, &mut state, call, contract, case, results),
                false => result(&mut interp.cx, &mut state, call, contract, case, None),
            };
            let kept = case.clauses.iter().filter(|it| it.1.keeper.is_some() && results.meet(&it.1.when) == Some(true));
            for &(index, clause) in kept {
                keeping::attach(&mut interp.cx, &mut state, call, index, clause, &result);
            }
            if let Some(result) = result.as_object().filter(|_| is_told) {
                before.iter().chain(&after).for_each(|&obj| state[result].relations_mut().add_decided(obj));
            }
            outcomes.push((state, result));
        }
    }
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
    for &(index, clause) in clauses.iter().filter(|clause| clause.1.depends_on_result()) {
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
    results: Results,
) -> Vec<State> {
    match results.meet(&clause.when) {
        Some(true) => {}
        // Nothing more can be done about a value that its destructor has failed to free. A call whose result is thrown
        // away is most often one that cannot fail for these arguments, as `RSA_set0_key` cannot unless one is null.
        Some(false)
            if clause.effect.releases() || (interp.cx.frame.is_result_unused && !clause.effect.is_on_cell()) =>
        {
            custody::pass_to_c(&mut interp.cx, &mut state, call, index);
            return vec![state];
        }
        Some(false) => return vec![state],
        None => {
            escape(&mut interp.cx, &mut state, &call.args[index], Reason::UnknownCondition);
            return vec![state];
        }
    }
    // `g_object_ref_sink` adds no reference if it can take a floating one, but a value with an owner has none.
    // The owner of a lent value is its lender. Test: `contracts/lent_value_is_not_floating`.
    let has_owner = |obj| state[obj].is_owned() || state[obj].origin() == Origin::Lent;
    let must_retain = clause.effect == Effect::Retains && call.args[index].as_object().is_some_and(has_owner);
    let mut states = Vec::new();
    if clause.when.parts().contains(&When::Sometimes) && !must_retain {
        custody::pass_to_c(&mut interp.cx, &mut state, call, index);
        states.push(state.clone());
    }
    clause::carry_out(interp, &mut state, call, index, clause);
    if clause.when.parts().contains(&When::Sometimes) && !clause.effect.is_on_cell() {
        custody::pass_to_c(&mut interp.cx, &mut state, call, index);
    }
    states.push(state);
    states
}

fn told_result(
    cx: &mut Context<'_>,
    state: &mut State,
    call: &CCall,
    contract: &Contract,
    case: &Case<'_>,
    results: Results,
) -> Val {
    // A function that is only inferred to succeed unless it returns null may well return something to free.
    let may_be_pointer = contract.provenance == Provenance::Guess && results.range == Range::NONZERO;
    match (case.returns.is_none() && !may_be_pointer) || results.is_failure() || !results.range.can_be_resource() {
        true => no_result(cx, state, call, case, results),
        false => result(cx, state, call, contract, case, Some(results)),
    }
}

/// A result that is only a status, or null. `p = realloc(p, n)` and `list = append(list, item)` then lose the old
/// value, but nearly every program aborts next.
fn no_result(cx: &mut Context<'_>, state: &mut State, call: &CCall, case: &Case<'_>, results: Results) -> Val {
    let result = clause::made_as(cx, state, Origin::Untracked, None);
    if let Some(obj) = result.as_object() {
        set_results(state, obj, results);
        let returned = match case.returns {
            Some(Value::Argument(param)) => call.argument(cx.program, param).as_object(),
            _ => None,
        };
        for old in reallocated(call, case).chain(returned) {
            state[obj].relations_mut().add_source(old);
            if state[old].is_live() {
                state[old].excuse(Excuse::FailedReallocation, cx.here(call.returning()));
            }
        }
    }
    status::as_declared(cx, state, result, call.declared_result(cx.program))
}

fn result(
    cx: &mut Context<'_>,
    state: &mut State,
    call: &CCall,
    contract: &Contract,
    case: &Case<'_>,
    results: Option<Results>,
) -> Val {
    let returns = match case.returns {
        Some(returns) => returns,
        None if case.is_partial => {
            let result = unknown::unknown_result(cx, state, call);
            result.as_object().into_iter().zip(results).for_each(|(obj, results)| set_results(state, obj, results));
            return result;
        }
        None if is_status_in_finaliser(cx, state, call) => return unknown::unknown_result(cx, state, call),
        None => return Lazy::of(call.declared_result(cx.program), false),
    };
    let result = value::made(cx, state, call, returns, call.returning());
    if let Some(obj) = result.as_object().filter(|_| !matches!(returns, Value::Argument(_) | Value::InSlot(_))) {
        if let Some(results) = results {
            set_results(state, obj, results);
        }
        for old in reallocated(call, case) {
            state[obj].relations_mut().add_source(old);
        }
        if returns == Value::New {
            let debt = debt_of_result(cx, state, call, contract, results.is_some());
            state[obj].incur(debt, Some(Family::C(contract.family)));
        } else if let Some(lender) = call.args.first().and_then(Val::as_object).filter(|_| returns == Value::Lent) {
            state[obj].relations_mut().add_source(lender);
        } else if let Value::LentBy(param) = returns
            && let Some(lender) =
                call.argument(cx.program, param).as_object().filter(|_| state[obj].relations().term().is_none())
        {
            state[obj].relations_mut().add_source(lender);
        }
        let size = contract.written.size.filter(|_| returns == Value::New).map(|size| call.argument(cx.program, size));
        if let Some(size @ (Val::Int(_) | Val::Ptr(_))) = size {
            state[obj].relations_mut().add_answer(Question::Size, size);
        }
    }
    status::as_declared(cx, state, result, call.declared_result(cx.program))
}

/// `is_told` if the contract tells this result from a failure.
fn debt_of_result(cx: &Context<'_>, state: &State, call: &CCall, contract: &Contract, is_told: bool) -> Debt {
    // `list_append(list, item)` makes a list only of null, and an argument that merely may be null seldom is.
    let tested = contract.written.returns_when.iter().flat_map(|case| case.0.parts()).filter_map(|part| match *part {
        When::Argument { param, .. } | When::Assumed { param, .. } => Some(call.argument(cx.program, param)),
        _ => None,
    });
    // What a call detaches may be a loan that the caller has already, and goes on to free.
    let is_alias = contract.clauses.iter().any(|clause| clause.effect == Effect::Detaches);
    if contract.written.is_release_optional || tested.into_iter().any(|argument| !matches!(argument, Val::Int(_))) {
        Debt::None
    } else if is_alias || (!is_told && custody::has_out_parameter(state, call)) {
        Debt::Unconfirmed
    } else {
        Debt::New
    }
}

/// Whether a finaliser asks C to do something to a value, as in `close(self.raw)?; free(self.raw)`. That can go either
/// way, so a test of the result is no guess, as it is not for a function with no contract. The address of a cell may be
/// that of a count, whose value would decide the result. Test: `contracts/drop_closes_first`.
fn is_status_in_finaliser(cx: &Context<'_>, state: &State, call: &CCall) -> bool {
    let is_value = |arg: &Val| arg.as_object().is_some_and(|obj| state[obj].origin().is_resource());
    let is_address = |arg: &Val| arg.as_ptr().is_some_and(|ptr| !ptr.is_whole() || state[ptr.obj].origin().is_cell());
    cx.is_finalising()
        && !cx.semantics().is_evidence
        && call.args.iter().any(is_value)
        && !call.args.iter().any(is_address)
}

fn set_results(state: &mut State, result: ObjId, results: Results) {
    state[result].set_range(results.range);
    if let Some(status) = results.status {
        state[result].set_status(status);
    }
}

fn reallocated(call: &CCall, case: &Case<'_>) -> impl Iterator<Item = ObjId> {
    let clauses = case.clauses.iter().filter(|clause| clause.1.effect == Effect::Reallocates);
    clauses.filter_map(|clause| call.args[clause.0].as_object())
}
