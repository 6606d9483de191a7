//! Operators that a type defines for itself.

use super::state::State;
use super::value::{Ptr, Val};
use super::{Engine, Outcomes};
use crate::index::AdtId;
use crate::ir::Operator;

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
