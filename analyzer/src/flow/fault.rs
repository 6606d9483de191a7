//! What went wrong on one path.

use super::Engine;
use crate::base::bounds;
use crate::base::symbol::Sym;
use crate::domain::{At, End, Mark, Marks, ObjId, Origin, Recording, State};
use crate::index::AdtId;
use crate::syntax::rust::cfg::CfgFacts;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FaultKind {
    /// A finalised cell was written, and the value that it held was lost.
    Overwritten {
        by_c: bool,
        /// Whether the finaliser is handed an address inside that value instead.
        advanced: bool,
        /// The owner's type and field, unless the cell is a volatile's.
        field: Option<(AdtId, Sym)>,
    },
    /// A value that had ended so was released again.
    ReleasedAgain(End),
    /// An unknown C function got the address of a copy, and the finaliser ran on the original.
    /// That is suspect if the copy was a temporary, or if another path has a `WrittenBack`.
    CopyPassed {
        temporary: bool,
    },
    Unowned(Unowned),
    UsedAfterEnd,
    /// A pointer to a value that has ended is returned to an unseen caller.
    ReturnedAfterEnd,
    RepeatedFinaliser {
        same: bool,
    },
    /// Not a fault: what an unknown C function left in a copy replaced the original.
    WrittenBack,
    /// Not a fault: the finaliser of a volatile whose cell was written ran.
    FinaliserRan,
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

#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub(crate) kind: FaultKind,
    pub(crate) marks: Marks,
    /// Whether the value came from an unseen caller.
    pub(super) is_assumed: bool,
    pub(crate) cfg: CfgFacts,
    /// While filming: the path up to the fault, and the serial number of its value.
    pub(super) film: (Recording, u32),
}

impl Fault {
    /// The event that the user has to change.
    pub(crate) fn cause(&self) -> At {
        let marks = &self.marks;
        match self.kind {
            FaultKind::Overwritten { .. }
            | FaultKind::CopyPassed { .. }
            | FaultKind::WrittenBack
            | FaultKind::FinaliserRan => marks[Mark::Written],
            FaultKind::ReleasedAgain(End::Finalised) if marks[Mark::Held].is_set() => marks[Mark::Held],
            FaultKind::ReleasedAgain(End::Finalised) if marks[Mark::Used].is_set() => marks[Mark::Used],
            FaultKind::ReleasedAgain(End::Finalised) if marks[Mark::OwnedBefore].is_set() => marks[Mark::Owned],
            FaultKind::ReleasedAgain(End::Finalised) => marks[Mark::Finaliser],
            FaultKind::ReleasedAgain(_) | FaultKind::ReturnedAfterEnd => marks[Mark::Ended],
            FaultKind::Unowned(_) => marks[Mark::Owned].or(marks[Mark::Finaliser]),
            FaultKind::UsedAfterEnd => marks[Mark::Used],
            FaultKind::RepeatedFinaliser { .. } => marks[Mark::Owned],
        }
    }

    /// Whether it is only there to explain another.
    pub(crate) fn is_note(&self) -> bool {
        matches!(self.kind, FaultKind::WrittenBack | FaultKind::FinaliserRan)
    }
}

impl Engine<'_> {
    /// Records a fault that the marks of `obj` tell the story of.
    pub(super) fn fault(&mut self, state: &State, kind: FaultKind, obj: ObjId) {
        let object = &state[obj];
        let is_assumed = object.origin() == Origin::FromCaller;
        self.record(Fault {
            kind,
            marks: object.story(),
            is_assumed,
            cfg: state.cfg().clone(),
            film: (state.recording().clone(), object.serial()),
        });
    }

    pub(super) fn record(&mut self, mut fault: Fault) {
        let faults = &mut self.frame.faults;
        match faults.iter().rposition(|known| known.kind == fault.kind && known.cause() == fault.cause()) {
            Some(known) => {
                // The story to keep is one that needs no guess.
                if faults[known].cfg.crosses_unread_code() && !fault.cfg.crosses_unread_code() {
                    std::mem::swap(&mut faults[known], &mut fault);
                }
                faults[known].cfg.intersect(&fault.cfg);
            }
            None if faults.len() < bounds::FAULTS => faults.push(fault),
            None => self.refuse(crate::base::limits::Refusal::States),
        }
    }
}
