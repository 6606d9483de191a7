//! Carries out a contract.

use finalint_rules::contract::{Clause, Constant, Contract, Effect, Param, Success, Test, Value, When, constant};

use super::evidence::CCall;
use super::overwrite::Writer;
use super::{Engine, Outcomes};
use crate::base::symbol::Sym;
use crate::domain::{End, Excuse, Lazy, ObjId, Object, Origin, Ptr, Range, Reason, State, Status, Val};
use crate::foreign::CUse;
use crate::index::Ty;
use crate::ir::{Operator, PointerKind};

fn position(param: Param, call: &CCall) -> Option<usize> {
    match param {
        Param::Index(index) => (index < call.args.len()).then_some(index),
        _ => call.args.len().checked_sub(1),
    }
}

fn results(success: Success, succeeded: bool) -> Range {
    let test = match success {
        Success::Zero => Operator::Eq,
        Success::Nonnegative => Operator::Ge,
        Success::Positive => Operator::Gt,
        _ => Operator::Ne,
    };
    Range::ANY.refine(if succeeded { test } else { test.negated().unwrap_or(test) }, 0).unwrap_or(Range::ANY)
}

impl Engine<'_> {
    pub(super) fn apply_contract(&mut self, mut state: State, call: &CCall, contract: &Contract) -> Outcomes {
        let mut clauses: Vec<_> =
            contract.params.iter().filter_map(|clause| Some((position(clause.param, call)?, clause))).collect();
        clauses.retain(|&(index, clause)| {
            clause.type_name.as_ref().is_none_or(|name| self.has_type(&state, call, index, name))
        });
        let is_spoken_for =
            |index: usize| clauses.iter().any(|clause| clause.0 == index && clause.1.effect != Effect::Reads);
        if contract.partial && clauses.is_empty() && contract.returns.is_none() {
            return self.call_unknown(state, call);
        }
        for index in (0..call.args.len()).filter(|&index| !is_spoken_for(index)) {
            match contract.partial {
                true => self.assume_argument(&mut state, call, index),
                false => self.only_read(&mut state, call, index),
            }
        }

        let depends = clauses.iter().any(|clause| matches!(clause.1.when, When::Success | When::Failure));
        // A C body that checks its allocations would otherwise seem to do nothing, sometimes.
        let cannot_fail = self.semantics().is_evidence
            && contract.returns == Some(Value::New)
            && contract.success == Some(Success::Nonzero);
        let verdicts: &[Option<bool>] = match (depends, cannot_fail) {
            (false, _) => &[None],
            (true, true) => &[Some(true)],
            (true, false) => &[Some(true), Some(false)],
        };
        let mut outcomes = Outcomes::new();
        for (&succeeded, mut state) in verdicts.iter().zip(std::iter::repeat_n(state, verdicts.len())) {
            let before = self.affected(&mut state, call, &clauses);
            let mut states = vec![state];
            for &(index, clause) in &clauses {
                states = states
                    .into_iter()
                    .flat_map(|state| self.apply_clause(state, call, index, clause, succeeded))
                    .collect();
            }
            for mut state in states {
                let after = self.affected(&mut state, call, &clauses);
                let result = self.contract_result(&mut state, call, contract, &clauses, succeeded);
                if let (Some(result), Some(_)) = (result.as_object(), succeeded) {
                    before.iter().chain(&after).for_each(|&obj| state[result].relations_mut().add_decided(obj));
                }
                outcomes.push((state, result));
            }
        }
        outcomes
    }

    /// Whether the argument is the address of a pointer to the named type.
    fn has_type(&self, state: &State, call: &CCall, index: usize, name: &str) -> bool {
        let cell = self
            .declared_pointee(call, index)
            .map(|pointee| pointee.1)
            .or_else(|| self.layout.declared_ty(state, call.args[index].as_ptr()?));
        let pointer = cell.filter(|&ty| matches!(self.program.ty(ty), Ty::Pointer { .. }));
        pointer.and_then(|ty| self.program.base_name(ty)).is_some_and(|base| *self.program.symbols.text(base) == *name)
    }

    /// The values whose fate depends on whether the call succeeds.
    fn affected(&mut self, state: &mut State, call: &CCall, clauses: &[(usize, &Clause)]) -> Vec<ObjId> {
        let mut found = Vec::new();
        for &(index, clause) in clauses.iter().filter(|clause| matches!(clause.1.when, When::Success | When::Failure)) {
            match call.args[index].as_ptr() {
                Some(cell) if works_on_cell(clause.effect) => self.held(state, cell, Writer::Raw, &mut found),
                Some(value) => found.push((value, value)),
                None => {}
            }
        }
        found.into_iter().map(|held| held.1.obj).collect()
    }

    fn apply_clause(
        &mut self,
        mut state: State,
        call: &CCall,
        index: usize,
        clause: &Clause,
        succeeded: Option<bool>,
    ) -> Vec<State> {
        let happens = match &clause.when {
            When::Always => Some(true),
            When::Success => succeeded,
            When::Failure => succeeded.map(|succeeded| !succeeded),
            When::Argument { param, test } => {
                let argument = position(*param, call).map_or(Val::UNKNOWN, |index| call.args[index].clone());
                let sides = self.test_argument(state, argument, test);
                let apply = |(mut state, passes): (State, Option<bool>)| {
                    match passes {
                        Some(true) => self.effect(&mut state, call, index, clause),
                        Some(false) => {}
                        None => self.escape(&mut state, &call.args[index], Reason::UnknownCondition),
                    }
                    state
                };
                return sides.into_iter().map(apply).collect();
            }
            _ => None,
        };
        let mut states = Vec::new();
        if happens != Some(true) {
            states.push(state.clone());
        }
        if happens != Some(false) {
            self.effect(&mut state, call, index, clause);
            states.push(state);
        }
        states
    }

    /// Whether the argument passes, in each state where that can be told.
    fn test_argument(&mut self, state: State, argument: Val, test: &Test) -> Vec<(State, Option<bool>)> {
        let (operator, wanted, is_nonzero) = match test {
            Test::Has(bits) => (Operator::And, bits, true),
            Test::Lacks(bits) => (Operator::And, bits, false),
            Test::Equals(value) => (Operator::Eq, value, true),
            Test::Differs(value) => (Operator::Eq, value, false),
            _ => return vec![(state, None)],
        };
        let wanted = match wanted {
            Constant::Number(number) => Val::Int(*number),
            Constant::Name(name) => {
                constant(name).map_or_else(|| Val::Named(self.program.symbols.intern(name)), Val::Int)
            }
            _ => Val::UNKNOWN,
        };
        // Flags and options with different names are different.
        if matches!(argument, Val::Named(_))
            && matches!(test, Test::Has(Constant::Name(_)) | Test::Lacks(Constant::Name(_)))
            || argument == wanted && operator == Operator::Eq
        {
            return vec![(state, Some((argument == wanted) == is_nonzero))];
        }
        let mut sides = Vec::new();
        for (state, result) in self.binary(state, operator, argument, wanted) {
            match result {
                Val::Int(result) => sides.push((state, Some((result != 0) == is_nonzero))),
                Val::Test(..) => sides.extend(
                    self.split(state, &result).into_iter().map(|(state, side)| (state, Some(side == is_nonzero))),
                ),
                _ => sides.push((state, None)),
            }
        }
        sides
    }

    fn effect(&mut self, state: &mut State, call: &CCall, index: usize, clause: &Clause) {
        let Some(argument) = call.args[index].as_ptr() else { return };
        let c = call.using(index, None);
        let fields: Vec<Sym> = clause.fields.iter().map(|field| self.program.symbols.intern(field)).collect();
        if works_on_cell(clause.effect) {
            self.touch(state, argument.obj, c);
        }
        let cell = if works_on_cell(clause.effect) { self.innermost_cell(state, argument) } else { argument };
        let is_pointer =
            self.declared_pointee(call, index).is_some_and(|(_, to)| matches!(self.program.ty(to), Ty::Pointer { .. }));
        match clause.effect {
            Effect::Frees => self.free(state, argument, End::FreedByHand, &fields, c),
            Effect::Reallocates => self.free(state, argument, End::Stale, &fields, c),
            Effect::Takes => {
                self.touch(state, argument.obj, c);
                self.release(state, &call.args[index], End::Given, c);
            }
            Effect::Retains => {
                self.touch(state, argument.obj, c);
                self.retain(state, argument.obj);
            }
            Effect::Overwrites => {
                let new = self.made(state, call, clause.with, c);
                self.fill(state, cell, new, is_pointer, c);
            }
            Effect::Advances => {
                let old = self.copy_of(state, cell);
                if let Some(old) = self.layout.as_address(&old).unwrap_or(old).as_ptr() {
                    self.touch(state, old.obj, c);
                    let new = self.offset(state, old, &Val::Int(i64::MAX));
                    self.fill(state, cell, new, true, c);
                }
            }
            Effect::Replaces | Effect::Clears | Effect::Destroys => {
                self.free_content(state, cell, &fields, c);
                let new = match clause.effect {
                    Effect::Replaces => self.made(state, call, Value::New, c),
                    Effect::Clears => Val::Int(0),
                    _ => return,
                };
                let new = self.fit(state, cell, new, is_pointer);
                self.store(state, cell, new, c);
            }
            _ => {}
        }
    }

    /// A value that C hands out. Its kind is settled by where it goes.
    pub(super) fn made_as(&mut self, state: &mut State, origin: Origin, c: Option<CUse>) -> Val {
        let mut object = Object::new(origin, Val::UNKNOWN);
        if origin != Origin::Untracked {
            object.history_mut().made = self.here(c);
        }
        if origin == Origin::Fresh && self.semantics().is_evidence {
            object.set_range(Range::NONZERO);
        }
        Ptr::place(state.push(object)).with(PointerKind::Opaque)
    }

    fn made(&mut self, state: &mut State, call: &CCall, value: Value, c: Option<CUse>) -> Val {
        let argument = |param| position(param, call).map_or(Val::UNKNOWN, |index| call.args[index].clone());
        match value {
            Value::New => self.made_as(state, Origin::Fresh, c),
            Value::Lent => self.made_as(state, Origin::Lent, c),
            Value::Null => Val::Int(0),
            // Given no buffer, such a function makes its own.
            Value::Argument(param) if argument(param) != Val::Int(0) => argument(param),
            Value::Into(param) if let Some(block) = argument(param).as_ptr().filter(|ptr| ptr.is_whole()) => {
                let inside = self.offset(state, block, &Val::Int(i64::MAX));
                if let Some(obj) = inside.as_object() {
                    // The search may find nothing.
                    state[obj].set_range(Range::ANY);
                    state[obj].history_mut().made = self.here(c);
                }
                inside
            }
            _ => self.made_as(state, Origin::Untracked, c),
        }
    }

    fn contract_result(
        &mut self,
        state: &mut State,
        call: &CCall,
        contract: &Contract,
        clauses: &[(usize, &Clause)],
        succeeded: Option<bool>,
    ) -> Val {
        let c = call.using(usize::MAX, None);
        let result = match (contract.returns, succeeded) {
            (None, None) if contract.partial => return self.unknown_result(state, call),
            (None, None) => return Lazy::of(self.declared_result(call), false),
            (Some(value), Some(true) | None) => self.made(state, call, value, c),
            _ => self.made_as(state, Origin::Untracked, c),
        };
        if let Some(obj) = result
            .as_object()
            .filter(|_| !matches!(contract.returns, Some(Value::Argument(_))) || succeeded == Some(false))
        {
            if let (Some(success), Some(succeeded)) = (contract.success, succeeded) {
                state[obj].set_range(results(success, succeeded));
                state[obj].set_status(Status { success, succeeded });
            }
            for &(index, _) in clauses.iter().filter(|clause| clause.1.effect == Effect::Reallocates) {
                let Some(old) = call.args[index].as_object() else { continue };
                state[obj].relations_mut().add_source(old);
                if succeeded == Some(false) {
                    state[old].excuse(Excuse::FailedReallocation, self.here(c));
                }
            }
        }
        self.as_declared(state, result, self.declared_result(call))
    }
}

/// Whether the effect is on what the argument points at, and not on the argument itself.
fn works_on_cell(effect: Effect) -> bool {
    matches!(effect, Effect::Overwrites | Effect::Advances | Effect::Replaces | Effect::Clears | Effect::Destroys)
}
