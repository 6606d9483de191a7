//! A piece of memory, and at once the symbolic value that is its address.

use std::rc::Rc;

use finalint_rules::contract::Success;

use super::duty::{Duty, DutySites};
use super::history::{At, History, Mark, Marks};
use super::loss::Loss;
use super::ownership::{Owners, Ownership};
use super::range::Range;
use super::relations::Relations;
use super::value::{ObjId, Val};

/// Where an object came from, which decides what may be done with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    Variable,
    Temporary,
    /// Storage of a volatile.
    Runtime,
    Literal,
    /// Memory that others can reach. What is stored there escapes.
    Global,
    Untracked,
    /// A known allocation.
    Fresh,
    /// From a C function that nothing is known about.
    Foreign,
    /// From an unseen caller.
    FromCaller,
    Lent,
}

impl Origin {
    /// Whether such a value has to be freed exactly once.
    pub(crate) fn is_resource(self) -> bool {
        matches!(self, Origin::Fresh | Origin::Foreign | Origin::FromCaller)
    }

    /// Whether such an object is a cell that Rust code names, and not a block from elsewhere.
    pub(crate) fn is_cell(self) -> bool {
        matches!(self, Origin::Variable | Origin::Temporary | Origin::Runtime)
    }
}

/// Names an object across the states of a recording. It is 0 when none is being made.
pub(crate) type Serial = u32;

/// For the result of a C function: which numbers mean success, and whether it is one of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Status {
    pub(crate) success: Success,
    pub(crate) succeeded: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Object {
    pub(super) content: Val,
    pub(super) origin: Origin,
    pub(super) range: Range,
    pub(super) status: Option<Status>,
    /// Whether it stands for a value that has no address, such as a C struct held by value. Its
    /// content is then that value's fields.
    pub(super) is_inline_value: bool,
    pub(super) ownership: Ownership,
    pub(super) duty: Duty,
    pub(super) duty_sites: DutySites,
    /// Few objects have any, and states share them until they change.
    pub(super) relations: Option<Rc<Relations>>,
    pub(super) history: History,
    pub(super) loss: Option<Loss>,
    pub(super) serial: Serial,
}

impl Object {
    pub(crate) fn new(origin: Origin, content: Val) -> Object {
        Object {
            content,
            origin,
            range: if origin.is_cell() || origin == Origin::Literal { Range::NONZERO } else { Range::ANY },
            status: None,
            is_inline_value: false,
            ownership: Ownership::default(),
            duty: Duty::default(),
            duty_sites: DutySites::default(),
            relations: None,
            history: History::default(),
            loss: None,
            serial: 0,
        }
    }

    pub(crate) fn in_range(self, range: Range) -> Object {
        Object { range, ..self }
    }

    pub(crate) fn content(&self) -> &Val {
        &self.content
    }

    pub(crate) fn set_content(&mut self, content: Val) -> Val {
        std::mem::replace(&mut self.content, content)
    }

    pub(crate) fn origin(&self) -> Origin {
        self.origin
    }

    pub(crate) fn range(&self) -> Range {
        self.range
    }

    pub(crate) fn set_range(&mut self, range: Range) {
        self.range = range;
    }

    pub(crate) fn status(&self) -> Option<Status> {
        self.status
    }

    pub(crate) fn set_status(&mut self, status: Status) {
        self.status = Some(status);
    }

    pub(crate) fn is_inline_value(&self) -> bool {
        self.is_inline_value
    }

    pub(crate) fn set_inline_value(&mut self, is_inline_value: bool) {
        self.is_inline_value = is_inline_value;
    }

    pub(crate) fn relations(&self) -> &Relations {
        self.relations.as_deref().unwrap_or(Relations::NONE)
    }

    pub(crate) fn relations_mut(&mut self) -> &mut Relations {
        Rc::make_mut(self.relations.get_or_insert_default())
    }

    pub(crate) fn history(&self) -> History {
        self.history
    }

    pub(crate) fn history_mut(&mut self) -> &mut History {
        &mut self.history
    }

    pub(crate) fn loss(&self) -> Option<Loss> {
        self.loss
    }

    pub(crate) fn serial(&self) -> Serial {
        self.serial
    }

    /// Every site that the object holds, by the event that it is the place of.
    pub(super) fn each_site(&mut self, mut visit: impl FnMut(Mark, &mut At)) {
        Object::sites((&mut self.history, &mut self.ownership, &mut self.duty_sites, &mut self.loss), &mut visit);
    }

    fn sites(
        (history, ownership, duty, loss): (&mut History, &mut Ownership, &mut DutySites, &mut Option<Loss>),
        visit: &mut impl FnMut(Mark, &mut At),
    ) {
        let mut visit = |mark, at: Option<&mut At>| {
            if let Some(at) = at.filter(|at| at.is_set()) {
                visit(mark, at);
            }
        };
        let (earlier, latest) = match &mut ownership.owners {
            Owners::None => (None, None),
            Owners::One(owner) => (None, Some(&mut owner.at)),
            Owners::Two { earlier, latest } => (Some(earlier), Some(&mut latest.at)),
        };
        visit(Mark::Made, Some(&mut history.made));
        visit(Mark::OwnedBefore, earlier);
        visit(Mark::Owned, latest);
        visit(Mark::Held, ownership.also_held.as_mut());
        visit(Mark::Addressed, Some(&mut history.addressed));
        visit(Mark::Seen, ownership.excuse.as_mut().map(|excuse| &mut excuse.1));
        visit(Mark::Written, Some(&mut history.written));
        visit(Mark::Ended, ownership.ending.as_mut().map(|ending| &mut ending.at));
        visit(Mark::Returned, Some(&mut history.returned));
        visit(Mark::Turned, Some(&mut history.turned));
        visit(Mark::Used, Some(&mut history.used));
        visit(Mark::Finaliser, Some(&mut history.finaliser));
        visit(Mark::Lost, loss.as_mut().map(|loss| &mut loss.at));
        duty.each(&mut visit);
    }

    /// Where each thing happened to it, for a trace.
    pub(crate) fn story(&self) -> Marks {
        let mut marks = Marks::default();
        let (mut history, mut ownership, mut duty, mut loss) =
            (self.history, self.ownership, self.duty_sites, self.loss);
        Object::sites((&mut history, &mut ownership, &mut duty, &mut loss), &mut |mark, at| marks[mark] = *at);
        marks
    }

    /// Whether its content or its relations name such an object.
    pub(super) fn names_any(&self, test: &impl Fn(ObjId) -> bool) -> bool {
        self.content.any_object(test) || self.relations.as_ref().is_some_and(|relations| relations.names_any(test))
    }

    pub(super) fn rename(&mut self, new: &impl Fn(ObjId) -> ObjId) {
        self.content.rename(new);
        if let Some(relations) = self.relations.as_mut().filter(|it| it.names_any(&|obj| new(obj) != obj)) {
            Rc::make_mut(relations).rename(new);
        }
    }
}
