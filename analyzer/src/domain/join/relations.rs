//! Joins what two objects know of other objects.

use super::{Apart, Join};
use crate::base::id::Id;
use crate::domain::relations::{Copied, Question, Relations};
use crate::domain::value::{ObjId, Ptr, RAW, Val};
use crate::ir::PointerKind;

impl Join<'_> {
    /// The hints, which `Relations` lists last, are kept where both sides have them. Any other difference is `Apart`.
    pub(super) fn relations(&mut self, a: &Relations, b: &Relations) -> Result<Relations, Apart> {
        let outline = |of: &Relations| {
            let offsets: Vec<_> = of.elements.iter().map(|element| element.0).collect();
            let copied = of.copied.as_ref().map(|copied| copied.with.is_some());
            let slots: Vec<_> = of.slots.iter().map(|slot| slot.0.clone()).collect();
            let needs: Vec<_> = of.needs.iter().map(|need| need.given).collect();
            let in_c = (of.is_kept_by_c, slots, of.frees_slots, of.term.is_some(), needs);
            (of.inside.is_some(), offsets, of.keeps.is_some(), copied, of.succeeds.len(), in_c)
        };
        if outline(a) != outline(b) {
            return Err(Apart);
        }
        let mut joined = Relations {
            is_kept_by_c: a.is_kept_by_c,
            received_in: a.received_in,
            frees_slots: a.frees_slots,
            term: a.term,
            is_tested: a.is_tested && b.is_tested,
            is_relayed: a.is_relayed && b.is_relayed,
            is_of_getter: a.is_of_getter && b.is_of_getter,
            is_computed: a.is_computed && b.is_computed,
            is_nested: a.is_nested || b.is_nested,
            viewed_as: a.viewed_as.filter(|_| a.viewed_as == b.viewed_as),
            ..Relations::default()
        };
        if let Some((a, b)) = a.inside.zip(b.inside) {
            joined.inside = self.related(a, b, PointerKind::Place)?;
        }
        for (&(offset, a), &(_, b)) in a.elements.iter().zip(&b.elements) {
            joined.elements.extend(self.related(a, b, PointerKind::Place)?.map(|obj| (offset, obj)));
        }
        if let Some((a, b)) = a.keeps.zip(b.keeps) {
            joined.keeps = self.related(a, b, RAW)?;
        }
        if let Some((a, b)) = a.copied.as_ref().zip(b.copied.as_ref()) {
            let with = a.with.as_ref().zip(b.with.as_ref()).map(|(a, b)| self.values(a, b)).transpose()?;
            joined.copied = Some(Copied { with });
        }
        for (&a, &b) in a.succeeds.iter().zip(&b.succeeds) {
            joined.succeeds.extend(self.related(a, b, RAW)?);
        }
        for ((name, a), (_, b)) in a.slots.iter().zip(&b.slots) {
            joined.slots.push((name.clone(), self.values(a, b)?));
        }
        for (a, b) in a.needs.iter().zip(&b.needs) {
            self.pair(a.value, b.value)?;
            joined.needs.push(*a);
        }
        if let Some((a, b)) = a.term.zip(b.term) {
            self.pair(a, b)?;
        }
        // A term that only one side has is of a loan that only that side can still use.
        for &(until, term) in &a.terms {
            let other = b.terms.iter().find(|other| other.0 == until);
            if other.is_some_and(|other| self.pair(term, other.1).is_ok()) {
                joined.terms.push((until, term));
            }
        }

        let in_both = |a: &[ObjId], b: &[ObjId]| {
            a.iter().copied().filter(|a| self.partners[0][a.index()].is_some_and(|a| b.contains(&a))).collect()
        };
        (joined.decides, joined.derived_from) =
            (in_both(&a.decides, &b.decides), in_both(&a.derived_from, &b.derived_from));
        joined.carries = in_both(&a.carries, &b.carries);
        if let Some((a, b)) = a.masked.zip(b.masked).filter(|(a, b)| (a.kept, a.set) == (b.kept, b.set)) {
            joined.masked = self.related(a.source, b.source, PointerKind::Number)?.map(|_| a);
        }
        for (question, answer) in &a.answers {
            let Some((_, other)) = b.answers.iter().find(|other| self.is_same_question(question, &other.0)) else {
                continue;
            };
            match self.values(answer, other)? {
                Val::Lazy(_) => {}
                answer => joined.answers.push((question.clone(), answer)),
            }
        }
        Ok(joined)
    }

    /// The first side's object if the two can be paired, or none if both can be forgotten.
    fn related(&mut self, a: ObjId, b: ObjId, kind: PointerKind) -> Result<Option<ObjId>, Apart> {
        Ok(self.values(&Val::Ptr(Ptr::to(a, kind)), &Val::Ptr(Ptr::to(b, kind)))?.as_object())
    }

    fn is_same_question(&self, a: &Question, b: &Question) -> bool {
        match (a, b) {
            (Question::Operator(a, left), Question::Operator(b, right)) => a == b && self.correspond(left, right),
            _ => a == b,
        }
    }

    /// Whether the values are already known to be the same.
    fn correspond(&self, a: &Val, b: &Val) -> bool {
        match (a.as_ptr(), b.as_ptr()) {
            (Some(a), Some(b)) => self.partners[0][a.obj.index()] == Some(b.obj),
            _ => a == b && !a.any_object(&|_| true),
        }
    }
}
