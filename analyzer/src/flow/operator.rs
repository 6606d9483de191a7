//! Operators that a type defines for itself.

use super::{Engine, Outcomes, one};
use crate::domain::{Ptr, Range, SHARED, State, Val};
use crate::index::{AdtId, FnId, Ty, TyId};
use crate::ir::Operator;

impl Engine<'_> {
    /// `a + b` on owners is `Add::add(a, b)`, which takes both. On anything else it is arithmetic.
    pub(super) fn operate(&mut self, mut state: State, operator: Operator, left: Val, right: Val) -> Outcomes {
        if matches!(operator, Operator::Eq | Operator::Ne)
            && let Some(eq) = self.own_eq(&mut state, &left, &right)
        {
            return self.call_eq(state, eq, [left, right], operator);
        }
        let is_taken = self.is_owning(&state, &left) || self.is_owning(&state, &right);
        let lent = self.lent_owner(&state, &left);
        if operator.is_comparison() || !self.semantics().has_ownership || !(is_taken || lent.is_some()) {
            let (left, right) = self.referents(&mut state, operator, left, right);
            return match operator {
                Operator::Neg => self.binary(state, Operator::Sub, right, left),
                Operator::And | Operator::Or | Operator::Xor => {
                    let (left, right) = (as_test(&state, left), as_test(&state, right));
                    self.binary(state, operator, left, right)
                }
                _ => self.binary(state, operator, left, right),
            };
        }
        let name = self.program.symbols.intern(operator.method());
        let is_unary = matches!(operator, Operator::Not | Operator::Neg);
        let args = if is_unary { vec![left] } else { vec![left, right] };
        let adt = self.layout.adt_of(&state, &args[0]);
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

    /// The hand-written `PartialEq::eq` of the type that both sides have, or refer to.
    fn own_eq(&mut self, state: &mut State, left: &Val, right: &Val) -> Option<FnId> {
        let mut type_of = |side: &Val| match side.as_ptr().filter(|ptr| ptr.is_reference()) {
            Some(reference) => {
                let cell = self.peel(state, reference);
                self.layout.adt_of(state, &self.layout.read(state, cell))
            }
            None => self.layout.adt_of(state, side),
        };
        let adt = type_of(left).filter(|&adt| type_of(right) == Some(adt))?;
        let program = self.program;
        let is_own = |ty| matches!(program.ty(ty), Ty::Reference { to, .. } if program.adt_of(to) == Some(adt));
        let is_eq = |&id: &FnId| {
            program.trait_name(id).is_some()
                && matches!(program.signature(id).params[..], [_, (_, other)] if is_own(other))
        };
        program.candidates(adt, program.symbols.intern(Operator::Eq.method())).into_iter().find(is_eq)
    }

    fn call_eq(&mut self, mut state: State, eq: FnId, sides: [Val; 2], operator: Operator) -> Outcomes {
        let borrow = |side: Val| match side.as_ptr().is_some_and(Ptr::is_reference) {
            true => side,
            false => state.temporary(side).with(SHARED),
        };
        let args = sides.map(borrow).into();
        let results = self.call_function(state, eq, args, None);
        self.then(results, |this, state, is_equal| match operator {
            Operator::Eq => one(state, is_equal),
            _ => this.binary(state, Operator::Not, is_equal, Val::Int(0)),
        })
    }

    /// Whether the value has something to drop, or is of a type of the package's that can have.
    fn is_owning(&self, state: &State, value: &Val) -> bool {
        let can_own = |adt| !self.program.is_model(adt) && self.program.adt_has_glue(adt);
        self.layout.has_glue(value) || self.layout.adt_of(state, value).is_some_and(can_own)
    }

    /// An operator on references to numbers or plain enums, as in `kind == &Kind::Lent`, is one on those.
    fn referents(&mut self, state: &mut State, operator: Operator, left: Val, right: Val) -> (Val, Val) {
        let [from_left, from_right] = [&left, &right].map(|side| {
            let cell = self.peel(state, side.as_ptr().filter(|ptr| ptr.is_reference())?);
            let is_plain = match self.layout.read(state, cell) {
                Val::Int(_) | Val::Test(..) => true,
                Val::Ptr(value) => value.is_symbolic(),
                Val::Agg(variant) => variant.fields.is_empty() && variant.adt().is_some(),
                Val::Lazy(lazy) => matches!(lazy.ty, TyId::NUMBER | TyId::BOOL),
                _ => false,
            };
            is_plain.then(|| self.copy_of(state, cell))
        });
        match (from_left, from_right) {
            (Some(left), Some(right)) => (left, right),
            // A reference that is compared with something else stands for a raw pointer.
            _ if operator.is_comparison() => (left, right),
            (from_left, from_right) => (from_left.unwrap_or(left), from_right.unwrap_or(right)),
        }
    }

    /// The type of the owner that the value is a reference to.
    fn lent_owner(&self, state: &State, value: &Val) -> Option<AdtId> {
        let target = self.layout.read(state, value.as_ptr().filter(|ptr| ptr.is_reference())?);
        self.layout.adt_of(state, &target).filter(|&adt| !self.program.is_model(adt) && self.is_owning(state, &target))
    }

    /// `+=` and its like.
    pub(super) fn update(&mut self, mut state: State, operator: Operator, cell: Ptr, value: Val) -> Outcomes {
        if self.is_owning(&state, &self.layout.read(&state, cell)) || self.is_owning(&state, &value) {
            let method = operator.assigning_method();
            return self.call_method(state, cell, self.program.symbols.intern(&method), vec![value]);
        }
        let old = self.copy_of(&mut state, cell);
        let results = self.binary(state, operator, old, value);
        self.then(results, |this, state, new| this.assign(state, cell, new))
    }
}

/// A `bool` as a test of itself, so that `a & b` is worked out for each value of `a` and of `b`.
fn as_test(state: &State, value: Val) -> Val {
    let flag = value.as_object().filter(|&obj| state[obj].range() == Range::BOOL);
    flag.map_or(value, |obj| Val::Test(obj, Operator::Ne, 0))
}
