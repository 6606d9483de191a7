//! What happens to a value, as the rules get to hear of it.

use crate::base::id::ids;
use crate::base::symbol::Sym;
use crate::domain::{At, End, Mark, Marks, Object, Recording, Serial, Sites, Suspicion, Turn};
use crate::foreign::CUse;
use crate::index::AdtId;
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
    /// `Mark::Made` never counts: `Owner(unknown())` says that the result has to be freed, whatever `unknown` is.
    pub(crate) fn guess(&self, sites: &Sites) -> Option<CUse> {
        let grounds: &[Mark] = match self.event {
            Event::Released { .. } | Event::FinalisedInside(_) => &[Mark::Owned, Mark::Written, Mark::Finaliser],
            Event::ReleasedAgain { .. } => &[Mark::OwnedBefore, Mark::Owned, Mark::Ended, Mark::Finaliser, Mark::Used],
            Event::FinalisedUnowned(_) => &[Mark::Owned, Mark::Ended, Mark::Finaliser],
            Event::UsedAfterEnd | Event::Returned => &[Mark::Owned, Mark::Ended, Mark::Used],
            Event::Unreachable(_) => &[Mark::Owned, Mark::Written, Mark::Finaliser, Mark::Seen],
            Event::PassedToUnknown | Event::WrittenBack | Event::FinaliserSetAgain { .. } | Event::FinaliserRuns => &[],
        };
        let points = grounds.iter().flat_map(|&mark| sites.chain(self.marks[mark]));
        points.filter_map(|point| point.c).find(|c| c.guess.is_some())
    }
}
