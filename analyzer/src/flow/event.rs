//! What happens to a value, as the rules get to hear of it.

use crate::base::id::ids;
use crate::base::symbol::Sym;
use crate::domain::{At, Debt, End, Family, Mark, Marks, Object, Recording, Serial, Sites, Suspicion, Turn};
use crate::foreign::{CUse, Guess};
use crate::index::{AdtId, FnId};
use crate::ir::BodyId;
use crate::syntax::rust::cfg::CfgFacts;

/// Each is emitted with the value as it is at that moment. Its story has the place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Event {
    /// A live value is about to be freed or given away.
    Released { how: End },
    /// A value that had ended is released again, and a finaliser does one of the two. With `is_lent`,
    /// C returned it and went on holding it.
    ReleasedAgain { first: End, second: End, is_lent: bool },
    /// A finaliser frees something that cannot be freed.
    FinalisedUnowned(Unowned),
    /// A finaliser frees an address inside the value, which this write put in its place.
    FinalisedInside(Displacement),
    /// A value that has ended is read or written through.
    UsedAfterEnd,
    /// C gets a struct or an array that points at a string, a `Box` or a `Vec` which has been dropped.
    ReachedAfterEnd,
    /// A C function that nothing is known about gets the value.
    PassedToUnknown,
    /// A pointer to the value is returned to an unseen caller.
    Returned,
    /// The last pointer to a resource or to a displaced value is gone. It has the write that displaced the value from
    /// a finalised cell, if there was one. A value that was used after its end gives `UsedAfterEnd` instead.
    Unreachable(Option<Displacement>),
    /// The last step of `let mut copy = self.raw; unknown(&mut copy); self.raw = copy;`. It shows that the author
    /// expects `unknown` to replace the value.
    WrittenBack,
    /// For a volatile's cell: it has a finaliser, and is given the same or another.
    FinaliserSetAgain { is_same: bool },
    /// For a volatile's cell: its finaliser is about to run.
    FinaliserRuns,
    /// The last pointer to a value is gone, though it had to be released and nothing may have taken it.
    Leaked,
    /// The same, but for a C call that may have taken it.
    LeftToC,
    /// An owner is forgotten, and only its type's constructors could tell what it holds.
    ForgottenUnseen,
    /// A value is about to be released by another family than made it, or as another type.
    Mismatched(Mismatch),
    /// C gets the address of a variable or a temporary whose scope has ended.
    UsedAfterScope,
    /// The caller of a safe function can go on using something after this value has gone.
    Outlives(Escape),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Mismatch {
    Family {
        made: Family,
        by: Family,
    },
    /// A `CString` frees what an unknown C function returned.
    Presumed,
    /// It was rebuilt as a `Box` of another type.
    Type,
}

/// A way for the caller of `function` to use a value that has gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Escape {
    pub(crate) function: FnId,
    /// The parameter that the caller drops. With none, the value has gone when the function returns.
    pub(crate) lender: Option<usize>,
    pub(crate) survivor: Survivor,
    /// The outermost of the package's own types in the survivor that has the pointer.
    pub(crate) holder: Option<AdtId>,
    pub(crate) dependence: Dependence,
    pub(crate) usage: Usage,
}

/// What the caller still has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Survivor {
    Result,
    Argument(usize),
}

/// Why that needs the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Dependence {
    /// It has a pointer to it, or into it.
    Copied,
    /// It has a pointer that the value has lent.
    Lent,
    /// The same, by the name of the C function alone.
    PresumedLent,
    /// It has a C object that keeps the value.
    Kept,
    /// C calls back with the value, which may borrow.
    Callback,
    /// The same until the result is dropped, which the caller need never do.
    GuardedCallback,
}

/// How safe code uses the survivor's pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Usage {
    /// It is a reference.
    Itself,
    /// It has one in this public field.
    Field(Sym),
    Method(FnId),
    /// Through a part of it.
    Inner,
}

/// A write to a finalised cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Displacement {
    pub(crate) by_c: bool,
    /// The owner's type and field, unless the cell is a volatile's.
    pub(crate) field: Option<(AdtId, Sym)>,
}

/// Why a value is not a finaliser's to free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unowned {
    Runtime,
    Literal,
    Variable,
    Lent,
    Interior,
}

/// Whoever looks for faults.
pub(crate) trait Observer {
    /// Calls `keep` for each interest that it has in the event.
    fn observe(&self, event: Event, value: &Object, keep: &mut dyn FnMut(WatcherId, Interest));

    /// Whether the value may yet lead to a fault, so that no join may forget it.
    fn watches(&self, value: &Object) -> bool;
}

ids! {
    /// Which part of the observer is interested. It means nothing here.
    WatcherId
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Interest {
    /// It is a fault. The mark is the event to blame, such as `Mark::Written` for a leak by overwriting.
    Fault(Mark),
    /// It only helps to explain a fault with that cause.
    Note(Mark),
}

/// An event that the observer has kept, on its way up through the summaries.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub(crate) event: Event,
    pub(crate) watcher: WatcherId,
    pub(super) interest: Interest,
    pub(crate) marks: Marks,
    /// Which way the path went at `Mark::Turned`.
    pub(crate) turn: Option<Turn>,
    /// What the value was suspected of at the time.
    pub(crate) suspicion: Option<Suspicion>,
    /// The field of the package's own that it was last put in.
    pub(crate) holder: Option<(AdtId, Sym)>,
    pub(crate) debt: Debt,
    /// The body that was running at the event, unless the unseen caller was.
    pub(crate) body: Option<BodyId>,
    /// Whether the value came from an unseen caller.
    pub(crate) is_from_caller: bool,
    /// Whether that caller could have passed null in its place, on every path that meets the fault.
    pub(crate) may_be_null: bool,
    /// Whether it happens only when that caller goes on to drop what it lent or was given.
    pub(crate) is_after_return: bool,
    pub(crate) cfg: CfgFacts,
    /// The path up to the event, and the value's number in it, if states are being recorded.
    pub(crate) recording: Recording,
    pub(crate) serial: Serial,
}

impl Fault {
    /// The place that the user has to change.
    pub(crate) fn cause(&self) -> At {
        let (Interest::Fault(mark) | Interest::Note(mark)) = self.interest;
        self.marks[mark]
    }

    pub(crate) fn is_note(&self) -> bool {
        matches!(self.interest, Interest::Note(_))
    }

    /// Whether the two are one fault, perhaps met on different paths.
    pub(crate) fn is_same(&self, other: &Fault) -> bool {
        (self.event, self.watcher, self.cause()) == (other.event, other.watcher, other.cause())
    }

    /// The first guess about a C function that the fault depends on, which makes its finding only `possible`.
    /// `Mark::Made` seldom counts: `Owner(unknown())` says that the result has to be freed, whatever `unknown` is.
    pub(crate) fn guess(&self, sites: &Sites) -> Option<CUse> {
        let maker =
            |guess| sites.chain(self.marks[Mark::Made]).find_map(|it| Some(CUse { guess: Some(guess), ..it.c? }));
        let grounds: &[Mark] = match self.event {
            Event::Mismatched(Mismatch::Presumed) => return maker(Guess::Makes),
            Event::Outlives(Escape { dependence: Dependence::PresumedLent, .. }) => return maker(Guess::Lends),
            Event::Outlives(_) => &[Mark::Kept, Mark::Ended],
            Event::Leaked => &[Mark::Made, Mark::Shown],
            Event::Mismatched(_) => &[Mark::Finaliser],
            Event::UsedAfterScope | Event::ForgottenUnseen | Event::LeftToC => &[],
            Event::Released { .. } | Event::FinalisedInside(_) => {
                &[Mark::Owned, Mark::Written, Mark::Finaliser, Mark::Kept]
            }
            Event::ReleasedAgain { .. } => &[Mark::OwnedBefore, Mark::Owned, Mark::Ended, Mark::Finaliser, Mark::Used],
            Event::FinalisedUnowned(_) => &[Mark::Owned, Mark::Ended, Mark::Finaliser],
            Event::UsedAfterEnd | Event::ReachedAfterEnd | Event::Returned => &[Mark::Owned, Mark::Ended, Mark::Used],
            Event::Unreachable(_) => &[Mark::Owned, Mark::Written, Mark::Finaliser, Mark::Seen],
            Event::PassedToUnknown | Event::WrittenBack | Event::FinaliserSetAgain { .. } | Event::FinaliserRuns => &[],
        };
        let points = grounds.iter().flat_map(|&mark| sites.chain(self.marks[mark]));
        points.filter_map(|point| point.c).find(|c| c.guess.is_some())
    }
}
