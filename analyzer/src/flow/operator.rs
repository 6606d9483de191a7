//! Operators that a type defines for itself.

use super::state::State;
use super::value::{Ptr, Val};
use super::{Engine, Outcomes, one};
use crate::index::{AdtId, FnId};
use crate::ir::Operator;
use crate::syntax::symbol::sym;

impl Engine<'_> {
    /// `a + b` on owners is `Add::add(a, b)`, which takes both. On anything else it is arithmetic.
    pub(super) fn operate(&mut self, state: State, operator: Operator, left: Val, right: Val) -> Outcomes {
        let (is_taken, lent) = (self.has_glue(&left) || self.has_glue(&right), self.lent_owner(&state, &left));
        if operator.is_comparison() || self.is_in_c() || !(is_taken || lent.is_some()) {
            return match operator {
                Operator::Neg => self.binary(state, Operator::Sub, right, left),
                _ => self.binary(state, operator, left, right),
            };
        }
        let name = self.program.symbols.intern(&operator.method());
        let is_unary = matches!(operator, Operator::Not | Operator::Neg);
        let args = if is_unary { vec![left] } else { vec![left, right] };
        let adt = self.adt_of(&state, &args[0]);
        let method = match adt {
            Some(adt) => self.choose(&state, &self.program.candidates(adt, name), &args[1..], 1),
            None if let Some(lent) = lent => self.reference_method(&state, lent, name, &args[1..]),
            None => self.loose_method(&args[0], name, false),
        };
        match method {
            Some(method) => self.call_function(state, method, args, adt),
            None => {
                self.note_unresolved(name);
                self.call_unseen(state, args)
            }
        }
    }

    /// The type of the owner that the value is a reference to.
    fn lent_owner(&self, state: &State, value: &Val) -> Option<AdtId> {
        let target = self.read(state, value.as_ptr().filter(|ptr| ptr.is_reference())?);
        self.adt_of(state, &target).filter(|&adt| self.program.is_users(adt) && self.has_glue(&target))
    }

    /// `?` hands an owner that is an error to the package's `From`. Any other error needs no following.
    pub(super) fn convert_error(&mut self, state: State, result: Val, to: AdtId) -> Outcomes {
        let Val::Agg(failure) = &result else { return one(state, result) };
        let [(_, error)] = &failure.fields[..] else { return one(state, result) };
        let from = self.adt_of(&state, error).filter(|&from| from != to && self.has_glue(error));
        let takes_error = |&id: &FnId| matches!(self.program.signature(id).params[..], [(_, ty)] if from.is_some() && self.program.adt_of(ty) == from);
        let conversions: Vec<_> = self.program.candidates(to, sym::FROM).into_iter().filter(takes_error).collect();
        let [conversion] = conversions[..] else { return one(state, result) };
        let converted = self.call_function(state, conversion, vec![error.clone()], Some(to));
        converted.into_iter().map(|(state, error)| (state, Val::positional(failure.shape, [error]))).collect()
    }

    /// `+=` and its like.
    pub(super) fn update(&mut self, mut state: State, operator: Operator, cell: Ptr, value: Val) -> Outcomes {
        if self.has_glue(&self.read(&state, cell)) || self.has_glue(&value) {
            let method = format!("{}_assign", operator.method());
            return self.call_method(state, cell, self.program.symbols.intern(&method), vec![value]);
        }
        let old = self.copy_of(&mut state, cell);
        let results = self.binary(state, operator, old, value);
        self.then(results, |this, state, new| this.assign(state, cell, new))
    }
}
