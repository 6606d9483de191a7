//! The result of a C function, where it tells what the function did.
//!
//! Such a result is linked to the values whose fate it decides. While the code that tests it is
//! understood, each branch gets the right fate. Once it is not, those values are no longer tracked.

use super::{Engine, Outcomes};
use crate::domain::{ObjId, Origin, Range, Reach, Reason, State, Val};
use crate::index::{AdtKind, TyId};
use crate::ir::{AggKind, Operator};

impl Engine<'_> {
    /// Links the results of a C body to what its outcomes disagree on.
    pub(super) fn tie_results(&mut self, before: &State, args: &[Val], outcomes: &mut Outcomes) {
        let Some(((first, result), others)) = outcomes.split_first() else { return };
        let is_telling = others.iter().any(|other| other.1 != *result) || matches!(result, Val::Ptr(_));
        if others.is_empty() || !is_telling {
            return;
        }
        let fate = |state: &State, obj: ObjId| state[obj].harm();
        let is_doubtful = |obj: ObjId| {
            let mut possible = outcomes.iter().filter(|outcome| outcome.0[obj].range().can_be_resource());
            possible.any(|outcome| fate(&outcome.0, obj) != fate(first, obj))
        };
        let mut decided = Reach::from(before, args).objects().to_vec();
        decided.retain(|&obj| before[obj].is_live() && is_doubtful(obj));
        for (state, result) in outcomes.iter_mut().filter(|_| !decided.is_empty()) {
            let range = match *result {
                Val::Int(value) => Range::ANY.refine(Operator::Eq, value),
                Val::Named(_) | Val::Lazy(_) => None,
                _ => continue,
            };
            let number = self.made_as(state, Origin::Untracked, None);
            let Some(obj) = number.as_object() else { continue };
            for &value in &decided {
                state[obj].relations_mut().add_decided(value);
            }
            match range {
                Some(range) => {
                    state[obj].set_range(range);
                    *result = number;
                }
                None => self.lose_status(state, obj),
            }
        }
    }

    /// A result in the form of its declared type, which may be an enum or a wrapper of a number.
    pub(super) fn as_declared(&mut self, state: &mut State, result: Val, ty: TyId) -> Val {
        let program = self.program;
        let Some(adt) = program.adt_of(ty).filter(|&adt| !program.is_model(adt) && !program.has_glue(ty)) else {
            return self.coerce(state, result, ty);
        };
        let obj = result.as_object().filter(|&obj| state[obj].origin() == Origin::Untracked);
        let value = if let Val::Int(value) = result {
            Some(value)
        } else {
            obj.and_then(|obj| state[obj].range().only_value())
        };
        let variants = program.variants(adt);
        let variant = variants.iter().position(|variant| value.is_some() && variant.discriminant == value);
        match (variant.map(|variant| Val::agg(AggKind::Adt(adt, variant as u16), Vec::new())), obj) {
            (Some(variant), Some(obj)) => {
                state[obj].set_content(variant);
                result
            }
            (Some(variant), None) => variant,
            _ if program.adts[adt].kind == AdtKind::Struct
                && (value.is_some() || obj.is_some_and(|obj| state[obj].status().is_some()))
                && let [field] = &variants[0].fields[..]
                && matches!(program.field_ty(adt, field, &[]), TyId::NUMBER | TyId::BOOL) =>
            {
                let number = self.coerce(state, result, TyId::NUMBER);
                Val::agg(AggKind::Adt(adt, 0), vec![(field.name, number)])
            }
            _ => self.coerce(state, result, ty),
        }
    }

    /// A C function's result is used in a way that is not understood, so the branches that follow
    /// no longer tell what the function did.
    pub(super) fn lose_status(&mut self, state: &mut State, result: ObjId) {
        if !state[result].relations().decides() {
            return;
        }
        for obj in state[result].relations_mut().take_decided() {
            self.untrack(state, obj, Reason::StatusNotFollowed);
        }
    }
}
