//! What a rule has to provide.

use finalint_rules::Rule;

use super::case::{Case, Cases, Root};
use super::story::Story;
use crate::domain::{Mark, Object};
use crate::flow::{Event, Fault, Interest};
use crate::index::AdtId;

/// One rule. Only `detect` and `tell` have to be written.
pub(crate) trait Check {
    /// Whether the event is one of this rule's faults, and which event of the value's story is its cause.
    fn detect(&self, event: Event, value: &Object) -> Option<Interest>;

    /// Adds the steps of the trace to `story`, and words the finding.
    fn tell(&self, story: &mut Story<'_>, case: &Case<'_>, all: &Cases<'_>) -> Wording;

    /// Whether a value in this condition may yet lead to a fault. Joins then keep it apart, and the
    /// unseen caller of an entry point goes on to drop it.
    fn watches(&self, _value: &Object) -> bool {
        false
    }

    /// False if the fault follows from another that is reported, or needs another to be one at all.
    fn is_reported(&self, _case: &Case<'_>, _all: &Cases<'_>) -> bool {
        true
    }

    /// A second event that could be blamed instead of the cause. Whichever has more frames in the user's code is
    /// chosen.
    fn other_cause(&self, _fault: &Fault) -> Option<Mark> {
        None
    }

    /// The mistake behind the cause, if the cause is only where it shows. The finding goes there, and keeps the
    /// place of the cause as an alias. So a new answer here moves a finding without breaking a baseline.
    fn root(&self, _case: &Case<'_>, _all: &Cases<'_>) -> Option<Root> {
        None
    }

    /// Whether this method of a `Drop` type is blamed itself, whoever calls it. A setter that overwrites its own
    /// finalised field is.
    fn blames_method(&self, _fault: &Fault, _method: Method) -> bool {
        false
    }

    /// Whether an `unsafe fn` that takes a raw pointer may leave it to its caller to prevent the fault.
    fn may_be_precondition(&self, _fault: &Fault) -> bool {
        false
    }

    /// Whether an `unsafe fn` may leave it to its caller to prevent the fault, by never dropping the owner.
    fn is_cured_by_forgetting(&self, _fault: &Fault) -> bool {
        false
    }

    /// Whether an `unsafe fn` may leave it to its caller to prevent the fault, by passing an empty cell.
    fn is_cured_by_emptying(&self, _fault: &Fault) -> bool {
        false
    }

    /// Whether it is reported beside another rule's finding at the same place, and not in its stead.
    fn is_independent(&self) -> bool {
        false
    }

    /// How a picture of the fault ends.
    fn ending(&self, _fault: &Fault) -> Ending {
        Ending { plot: Plot::Released, label: "faulty", outcome: "this is where it goes wrong with A" }
    }
}

/// What a rule says about one fault.
pub(crate) struct Wording {
    pub(crate) rule: Rule,
    pub(crate) message: String,
    pub(crate) help: String,
}

/// A method of a type with a `Drop`.
#[derive(Clone, Copy)]
pub(crate) struct Method {
    pub(crate) of: AdtId,
    pub(crate) is_drop: bool,
    pub(crate) is_derived_clone: bool,
}

/// The last scene of a picture, in which the fault's value is lettered `A`.
#[derive(Clone, Copy)]
pub(crate) struct Ending {
    pub(crate) plot: Plot,
    pub(crate) label: &'static str,
    pub(crate) outcome: &'static str,
}

/// Which moment the last scene shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Plot {
    /// The write that cuts the value off, or the finaliser that then gets another.
    Lost,
    /// The value is freed.
    Released,
    Used,
    Returned,
    /// A volatile's entry is changed.
    Registered,
    /// C gets the address of a variable that has died.
    Expired,
    /// The last pointer to the value goes.
    Leaked,
    /// The caller drops the value's owner, and keeps the result.
    Outlived,
}
