//! What is known about an object in terms of others.
//!
//! A *strong* entry keeps the object that it names reachable: while there is a pointer into a block, `inside` keeps
//! the block from counting as lost. A *weak* entry, such as `decides`, does not, and is removed when that object
//! dies.

use super::object::Object;
use super::value::{ObjId, Val};
use crate::base::symbol::Sym;
use crate::index::AdtId;
use crate::ir::Operator;

/// A question about a value whose answer is remembered, so that asking twice gives one answer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Question {
    /// `value & 4`, or `value == other`. The operand is weak.
    Operator(Operator, Val),
    /// `value.len()`, or another method that changes nothing.
    Method(Sym),
    /// The size that C was asked for when it made this block.
    Size,
}

/// Which of a C object's slots. `key` is a constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SlotName {
    pub(crate) name: Sym,
    pub(crate) key: Val,
}

/// A value that a C object goes on pointing at, and the function and parameter by which it was `given`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Need {
    pub(crate) given: (Sym, usize),
    pub(crate) value: ObjId,
}

/// How long a loan lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Until {
    Freed,
    Changed,
}

/// The number is `source & kept | set`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Masked {
    pub(crate) source: ObjId,
    pub(crate) kept: i64,
    pub(crate) set: i64,
}

/// A cell that `Vol::copy` made.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Copied {
    /// What it held then, for as long as that is alive.
    pub(crate) with: Option<Val>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Relations {
    /// The block that this is an address inside.
    pub(super) inside: Option<ObjId>,
    /// The objects that lie so many elements further on in this block.
    pub(super) elements: Vec<(i64, ObjId)>,
    /// After `p = v.address()`, the cell of `p` keeps `v` alive. This is where that `v` is stored.
    pub(super) keeps: Option<ObjId>,
    pub(super) copied: Option<Copied>,
    /// A C function returned this, and went on holding it.
    pub(super) is_kept_by_c: bool,
    /// Weak: the values that this replaced. After `unknown(&mut copy)`, the new content of `copy` succeeds the old.
    pub(super) succeeds: Vec<ObjId>,
    /// It is only assumed to be there, as part of a value of this type that came out of code that is not followed.
    pub(super) received_in: Option<AdtId>,
    /// What this C object keeps for its user.
    pub(super) slots: Vec<(SlotName, Val)>,
    /// C will free what is left in those slots.
    pub(super) frees_slots: bool,
    /// This is a loan, and that object stands for its term: it ends when the loan does.
    pub(super) term: Option<ObjId>,
    /// What must stay valid for as long as this C object is used.
    pub(super) needs: Vec<Need>,

    // The rest are hints, which a join drops if the two sides differ.
    /// Weak: the values whose fate this C result tells, as `rc` does for `p` if `rc = send(p)` takes `p` on success.
    pub(super) decides: Vec<ObjId>,
    /// Weak: the terms of the loans that this has made.
    pub(super) terms: Vec<(Until, ObjId)>,
    /// Weak: what C can reach through this block, which it has been given with a callback.
    pub(super) carries: Vec<ObjId>,
    /// The program has compared that result with a number.
    pub(super) is_tested: bool,
    /// It is no C result itself, but what code that is not followed made of a tested one, as `describe(rc)` is.
    pub(super) is_relayed: bool,
    /// It is the result of a call that only asks C for a number, as `lib_get_size(handle, &mut size)` does.
    pub(super) is_of_getter: bool,
    /// Weak: the arguments of the C call that returned this. In `new = unknown(old)`, the call may have consumed `old`.
    pub(super) derived_from: Vec<ObjId>,
    /// The `ForeignTypeRef` type that a pointer to this C object was cast to. Its methods are looked up there.
    pub(super) viewed_as: Option<AdtId>,
    pub(super) answers: Vec<(Question, Val)>,
    pub(super) masked: Option<Masked>,
    /// It is the remembered result of an operator, such as `x >> 1`. Chains of those are cut short.
    pub(super) is_computed: bool,
    /// It was read out of a value of unknown type, which may be a C struct or a pointer to one.
    pub(super) is_nested: bool,
}

impl Relations {
    pub(super) const NONE: &Relations = &Relations {
        inside: None,
        elements: Vec::new(),
        keeps: None,
        copied: None,
        is_kept_by_c: false,
        succeeds: Vec::new(),
        received_in: None,
        slots: Vec::new(),
        frees_slots: false,
        term: None,
        needs: Vec::new(),
        carries: Vec::new(),
        terms: Vec::new(),
        decides: Vec::new(),
        is_tested: false,
        is_relayed: false,
        is_of_getter: false,
        derived_from: Vec::new(),
        viewed_as: None,
        answers: Vec::new(),
        masked: None,
        is_computed: false,
        is_nested: false,
    };

    pub(crate) fn inside(&self) -> Option<ObjId> {
        self.inside
    }

    pub(crate) fn set_inside(&mut self, block: ObjId) {
        self.inside = Some(block);
    }

    pub(crate) fn elements(&self) -> impl Iterator<Item = ObjId> {
        self.elements.iter().map(|element| element.1)
    }

    pub(crate) fn element(&self, offset: i64) -> Option<ObjId> {
        self.elements.iter().find(|element| element.0 == offset).map(|element| element.1)
    }

    pub(crate) fn offset_of(&self, obj: ObjId) -> Option<i64> {
        self.elements.iter().find(|element| element.1 == obj).map(|element| element.0)
    }

    pub(crate) fn add_element(&mut self, offset: i64, obj: ObjId) {
        self.elements.push((offset, obj));
    }

    pub(crate) fn received_in(&self) -> Option<AdtId> {
        self.received_in
    }

    pub(crate) fn set_received_in(&mut self, adt: AdtId) {
        self.received_in = Some(adt);
    }

    pub(crate) fn keeps(&self) -> Option<ObjId> {
        self.keeps
    }

    pub(crate) fn set_keeps(&mut self, cell: ObjId) {
        self.keeps = Some(cell);
    }

    pub(crate) fn copied(&self) -> Option<&Copied> {
        self.copied.as_ref()
    }

    pub(crate) fn set_copied(&mut self, with: Val) {
        self.copied = Some(Copied { with: Some(with) });
    }

    pub(crate) fn is_kept_by_c(&self) -> bool {
        self.is_kept_by_c
    }

    pub(crate) fn set_kept_by_c(&mut self) {
        self.is_kept_by_c = true;
    }

    pub(crate) fn succeeds(&self, old: ObjId) -> bool {
        self.succeeds.contains(&old)
    }

    pub(crate) fn add_predecessor(&mut self, old: ObjId) {
        self.succeeds.push(old);
    }

    pub(crate) fn slots(&self) -> &[(SlotName, Val)] {
        &self.slots
    }

    pub(crate) fn slots_mut(&mut self) -> &mut Vec<(SlotName, Val)> {
        &mut self.slots
    }

    pub(crate) fn frees_slots(&self) -> bool {
        self.frees_slots
    }

    pub(crate) fn set_frees_slots(&mut self) {
        self.frees_slots = true;
    }

    pub(crate) fn term(&self) -> Option<ObjId> {
        self.term
    }

    pub(crate) fn set_term(&mut self, term: Option<ObjId>) {
        self.term = term;
    }

    pub(crate) fn terms(&self) -> &[(Until, ObjId)] {
        &self.terms
    }

    pub(crate) fn terms_mut(&mut self) -> &mut Vec<(Until, ObjId)> {
        &mut self.terms
    }

    pub(crate) fn needs(&self) -> &[Need] {
        &self.needs
    }

    pub(crate) fn needs_mut(&mut self) -> &mut Vec<Need> {
        &mut self.needs
    }

    pub(crate) fn carries(&self) -> &[ObjId] {
        &self.carries
    }

    pub(crate) fn set_carries(&mut self, carried: Vec<ObjId>) {
        self.carries = carried;
    }

    /// Whether it is the result of a C function, and tells what that did.
    pub(crate) fn decides(&self) -> bool {
        !self.decides.is_empty()
    }

    pub(crate) fn decided(&self) -> &[ObjId] {
        &self.decides
    }

    pub(crate) fn add_decided(&mut self, obj: ObjId) {
        self.decides.push(obj);
    }

    pub(crate) fn take_decided(&mut self) -> Vec<ObjId> {
        std::mem::take(&mut self.decides)
    }

    pub(crate) fn is_tested(&self) -> bool {
        self.is_tested
    }

    pub(crate) fn set_tested(&mut self) {
        self.is_tested = true;
    }

    pub(crate) fn is_of_getter(&self) -> bool {
        self.is_of_getter
    }

    pub(crate) fn set_of_getter(&mut self) {
        self.is_of_getter = true;
    }

    pub(crate) fn is_relayed(&self) -> bool {
        self.is_relayed
    }

    pub(crate) fn set_relayed(&mut self) {
        (self.is_tested, self.is_relayed) = (true, true);
    }

    pub(crate) fn is_derived_from(&self, obj: ObjId) -> bool {
        self.derived_from.contains(&obj)
    }

    pub(crate) fn sources(&self) -> &[ObjId] {
        &self.derived_from
    }

    pub(crate) fn add_source(&mut self, obj: ObjId) {
        self.derived_from.push(obj);
    }

    pub(crate) fn viewed_as(&self) -> Option<AdtId> {
        self.viewed_as
    }

    pub(crate) fn set_viewed_as(&mut self, view: AdtId) {
        self.viewed_as = Some(view);
    }

    pub(crate) fn answers(&self) -> &[(Question, Val)] {
        &self.answers
    }

    pub(crate) fn answer(&self, question: &Question) -> Option<&Val> {
        self.answers.iter().find(|known| known.0 == *question).map(|known| &known.1)
    }

    pub(crate) fn add_answer(&mut self, question: Question, answer: Val) {
        self.answers.push((question, answer));
    }

    pub(crate) fn masked(&self) -> Option<Masked> {
        self.masked
    }

    pub(crate) fn set_masked(&mut self, masked: Masked) {
        self.masked = Some(masked);
    }

    pub(crate) fn is_nested(&self) -> bool {
        self.is_nested
    }

    pub(crate) fn set_nested(&mut self) {
        self.is_nested = true;
    }

    pub(crate) fn is_computed(&self) -> bool {
        self.is_computed
    }

    pub(crate) fn set_computed(&mut self) {
        self.is_computed = true;
    }

    /// The objects that the strong entries name.
    pub(super) fn strong(&self, each: &mut impl FnMut(ObjId)) {
        let masked = self.masked.map(|masked| masked.source);
        self.inside
            .into_iter()
            .chain(self.elements())
            .chain(self.keeps)
            .chain(masked)
            .chain(self.term)
            .chain(self.needs.iter().map(|need| need.value))
            .for_each(&mut *each);
        self.slots.iter().for_each(|(_, value)| value.objects(each));
        self.answers.iter().for_each(|(_, answer)| answer.objects(each));
    }

    pub(super) fn weak(&self, each: &mut impl FnMut(ObjId)) {
        self.succeeds
            .iter()
            .chain(&self.decides)
            .chain(&self.derived_from)
            .chain(&self.carries)
            .copied()
            .for_each(&mut *each);
        self.terms.iter().for_each(|term| each(term.1));
        if let Some(Copied { with: Some(with) }) = &self.copied {
            with.objects(each);
        }
        for (question, _) in &self.answers {
            if let Question::Operator(_, operand) = question {
                operand.objects(each);
            }
        }
    }

    /// Whether any entry, strong or weak, names such an object.
    pub(super) fn names_any(&self, test: &impl Fn(ObjId) -> bool) -> bool {
        let mut found = false;
        let mut visit = |obj| found |= test(obj);
        self.strong(&mut visit);
        self.weak(&mut visit);
        found
    }

    /// Drops the weak entries that name a dead object.
    pub(super) fn drop_dead(&mut self, is_dead: &impl Fn(ObjId) -> bool) {
        for list in [&mut self.succeeds, &mut self.decides, &mut self.derived_from, &mut self.carries] {
            list.retain(|&obj| !is_dead(obj));
        }
        self.terms.retain(|term| !is_dead(term.1));
        if let Some(copied) = &mut self.copied {
            copied.with.take_if(|with| with.any_object(is_dead));
        }
        self.answers
            .retain(|(question, _)| !matches!(question, Question::Operator(_, operand) if operand.any_object(is_dead)));
    }

    pub(super) fn rename(&mut self, new: &impl Fn(ObjId) -> ObjId) {
        // Every field is named, so that a new one cannot be left out by accident.
        let Relations {
            inside,
            elements,
            keeps,
            copied,
            is_kept_by_c: _,
            succeeds,
            received_in: _,
            slots,
            frees_slots: _,
            term,
            needs,
            carries,
            terms,
            decides,
            is_tested: _,
            is_relayed: _,
            is_of_getter: _,
            derived_from,
            viewed_as: _,
            answers,
            masked,
            is_computed: _,
            is_nested: _,
        } = self;
        let single = [inside.as_mut(), keeps.as_mut(), term.as_mut(), masked.as_mut().map(|masked| &mut masked.source)];
        let listed = elements
            .iter_mut()
            .map(|element| &mut element.1)
            .chain(succeeds)
            .chain(decides)
            .chain(derived_from)
            .chain(carries);
        single.into_iter().flatten().chain(listed).for_each(|obj| *obj = new(*obj));
        needs.iter_mut().for_each(|need| need.value = new(need.value));
        terms.iter_mut().for_each(|term| term.1 = new(term.1));
        slots.iter_mut().for_each(|slot| slot.1.rename(new));
        if let Some(Copied { with: Some(with) }) = copied {
            with.rename(new);
        }
        for (question, answer) in answers {
            if let Question::Operator(_, operand) = question {
                operand.rename(new);
            }
            answer.rename(new);
        }
    }
}

impl Object {
    /// The object may have changed, so its methods may answer differently.
    pub(crate) fn forget_method_answers(&mut self) {
        if !self.relations().answers.is_empty() {
            self.relations_mut().answers.retain(|known| !matches!(known.0, Question::Method(_)));
        }
    }
}
