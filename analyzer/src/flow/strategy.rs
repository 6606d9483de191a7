//! How closely code is run, and to what end.

use crate::base::bounds;
use crate::index::{AdtId, TyId};

#[derive(Clone, Copy)]
pub(crate) struct Strategy {
    pub(crate) merge: Merge,
    pub(crate) drops: Drops,
    pub(crate) opening: Opening,
    /// The budget of the whole query.
    pub(crate) steps: u64,
}

/// When the unseen caller of an entry point goes on to drop the result, and what it lent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Drops {
    Always,
    /// Not if every value is live and has one owner, whose `Drop` is an entry point by itself.
    IfSuspect,
}

/// What an owner that nothing has looked at yet turns out to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Opening {
    /// One whose finaliser only a constructor can tell of is in a state that its type can reach. Any other is in any
    /// state. Those constructors are run with one less `depth`, and at 0 none is.
    Rough { depth: u8 },
    /// So is one that came out of code that is not followed, or that has a flag.
    Reachable,
}

impl Opening {
    pub(crate) const ROUGH: Opening = Opening::Rough { depth: bounds::CONSTRUCTOR_DEPTH };

    /// How the constructors are run that tell of a finaliser. `None` if they are not.
    pub(crate) fn inner(self) -> Option<Opening> {
        match self {
            Opening::Rough { depth } => Some(Opening::Rough { depth: depth.checked_sub(1)? }),
            Opening::Reachable => Opening::ROUGH.inner(),
        }
    }
}

/// What a body runs inside of. An attempt is a call on a budget of its own, which may be given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Within {
    Query,
    RustAttempt,
    CAttempt,
}

impl Strategy {
    pub(crate) const fn joining(steps: u64) -> Strategy {
        Strategy { merge: Merge::Join, drops: Drops::Always, opening: Opening::ROUGH, steps }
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

/// Why code is being run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    Ordinary,
    /// It is a finaliser, or is called by one.
    Finalising,
    /// It is a closure that a finaliser calls, such as a guard's. What it overwrites is not being dropped.
    Deferred,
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
    pub(super) opening: Opening,
    pub(super) within: Within,
    pub(super) generics: Generics,
}

/// What the types are that a generic body leaves open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Generics {
    /// What `Self` is, in a trait's default method.
    pub(super) this: Option<AdtId>,
    /// The type parameters, as a tuple, if the body has a use for them.
    pub(super) types: TyId,
}

impl Generics {
    pub(super) const fn of(this: Option<AdtId>) -> Generics {
        Generics { this, types: TyId::UNKNOWN }
    }
}
