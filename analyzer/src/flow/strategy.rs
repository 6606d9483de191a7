//! How closely code is run, and to what end.

use crate::index::AdtId;

#[derive(Clone, Copy)]
pub(crate) struct Strategy {
    pub(crate) merge: Merge,
    pub(crate) calls: Calls,
    pub(crate) steps: u64,
}

impl Strategy {
    pub(crate) const fn joining(steps: u64) -> Strategy {
        Strategy { merge: Merge::Join, calls: Calls::Concerned, steps }
    }
}

/// What happens where paths meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Merge {
    /// States that agree on ownership are joined. That adds paths, so a fault is only a suspicion.
    Join,
    /// States are kept apart, so a fault lies on one path.
    Separate,
    /// Only the first few are followed.
    FirstFew,
}

/// Which calls are entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Calls {
    Few,
    Concerned,
}

/// Why code is being run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    Ordinary,
    /// It is a finaliser, or is called by one.
    Finalising,
    /// It is a finaliser that is run on a copy of the state, to see what it would free.
    Probing,
    /// It is the finaliser of this type, run to find out which unknown C functions are destructors.
    Learning(AdtId),
}

/// What a body's behaviour depends on, besides its arguments and the stack of calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Mode {
    pub(super) purpose: Purpose,
    pub(super) merge: Merge,
    pub(super) calls: Calls,
    /// What `Self` is, in a trait's default method.
    pub(super) this: Option<AdtId>,
}
