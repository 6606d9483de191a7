//! The result of a C function, where it tells what the function did.
//!
//! Such a result is linked to the values whose fate it decides. While the code that tests it is
//! understood, each branch gets the right fate. Once it is not, those values are no longer tracked.

use super::range::Range;
use super::state::{Origin, Reach, Relation, State};
use super::value::{ObjId, Ptr, Val};
use super::{Engine, Outcomes};
use crate::index::{AdtKind, TyId};
use crate::ir::{AggKind, Operator, PointerKind};

impl Engine<'_> {
    /// Links the results of a C body to what its outcomes disagree on.
    pub(super) fn tie_results(&mut self, before: &State, args: &[Val], outcomes: &mut Outcomes) {
        let Some(((first, result), others)) = outcomes.split_first() else { return };
        let is_telling = others.iter().any(|other| other.1 != *result) || matches!(result, Val::Ptr(_));
        if others.is_empty() || !is_telling {
            return;
        }
        let fate = |state: &State, obj: ObjId| (state.heap[obj].ended, state.heap[obj].suspicion);
        let is_doubtful = |obj: ObjId| {
            let mut possible = outcomes.iter().filter(|outcome| outcome.0.heap[obj].range.can_be_resource());
            possible.any(|outcome| fate(&outcome.0, obj) != fate(first, obj))
        };
        let mut decided = Reach::from(before, args, false).order;
        decided.retain(|&obj| before.heap[obj].is_live() && is_doubtful(obj));
        for (state, result) in outcomes.iter_mut().filter(|_| !decided.is_empty()) {
            let range = match *result {
                Val::Int(value) => Range::ANY.refine(Operator::Eq, value),
                Val::Named(_) | Val::Lazy(_) => None,
                _ => continue,
            };
            let number = self.made_as(state, Origin::Untracked, None);
            let Some(obj) = number.as_object() else { continue };
            for &value in &decided {
                state.heap[obj].link(Relation::Decides, Val::Ptr(Ptr::place(value)), Val::Nothing);
            }
            match range {
                Some(range) => (state.heap[obj].range, *result) = (range, number),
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
        let obj = result.as_object().filter(|&obj| state.heap[obj].origin == Origin::Untracked);
        let value = if let Val::Int(value) = result {
            Some(value)
        } else {
            obj.and_then(|obj| state.heap[obj].range.only_value())
        };
        let variants = program.variants(adt);
        let variant = variants.iter().position(|variant| value.is_some() && variant.discriminant == value);
        match (variant.map(|variant| Val::agg(AggKind::Adt(adt, variant as u16), Vec::new())), obj) {
            (Some(variant), Some(obj)) => {
                state.heap[obj].content = variant;
                result
            }
            (Some(variant), None) => variant,
            _ if program.adts[adt].kind == AdtKind::Struct
                && (value.is_some() || obj.is_some_and(|obj| state.heap[obj].status.is_some()))
                && let [field] = &variants[0].fields[..]
                && matches!(program.field_ty(adt, field, &[]), TyId::NUMBER | TyId::BOOL) =>
            {
                let number = self.coerce(state, result, TyId::NUMBER);
                Val::agg(AggKind::Adt(adt, 0), vec![(field.name, number)])
            }
            _ => self.coerce(state, result, ty),
        }
    }

    /// The number that a unit variant or a wrapper stands for.
    pub(super) fn as_number(&self, value: &Val) -> Option<Val> {
        let Val::Agg(agg) = value else { return None };
        let AggKind::Adt(adt, variant) = agg.shape else { return None };
        match &agg.fields[..] {
            _ if self.program.is_model(adt) => None,
            [] => self.program.variants(adt).get(usize::from(variant))?.discriminant.map(Val::Int),
            [(_, number @ (Val::Int(_) | Val::Ptr(Ptr { kind: PointerKind::Number, .. })))] => {
                Some(number.clone()).filter(|_| self.program.adts[adt].kind == AdtKind::Struct && !self.is_owner(agg))
            }
            _ => None,
        }
    }

    /// A C function's result is used in a way that is not understood, so the branches that follow
    /// no longer tell what the function did.
    pub(super) fn lose_status(&mut self, state: &mut State, result: ObjId) {
        let decided = state.heap[result].links.extract_if(.., |link| link.relation == Relation::Decides);
        for obj in decided.filter_map(|link| link.with.as_object()).collect::<Vec<_>>() {
            state.heap[obj].untrack();
        }
    }
}
