//! Whether a value has to be released, by which family, and whether something else may have taken that on.
//!
//! `ownership` says who will free a value. This says what it means if nobody does: a leak needs evidence twice, that
//! there is a [`Debt`], and that the value is still in the code's own [`Custody`].

use super::history::{At, Mark};
use super::object::{Object, Origin};
use crate::base::symbol::Sym;

/// The allocator that made a value, or that a release belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    /// That of a `Box`, a `Vec` or a string.
    Rust,
    /// With the name that a contract gives it, if any does.
    C(Option<Sym>),
}

/// Why a value would be missed. A join keeps the later of two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Debt {
    /// Nothing shows that it has to be released.
    #[default]
    None,
    /// It has had an owner from the start, as a `Box` or an argument does.
    Covered,
    /// That owner has been forgotten. This is often meant, unless C was expected to take the value.
    Forgotten,
    /// C makes it if the call succeeds, and nothing has shown yet that it did.
    Unconfirmed,
    /// A reference to it has been added.
    Retained,
    /// Its owner has been exchanged for the bare pointer, as by `into_raw`.
    Unwrapped,
    /// C made it for the caller.
    New,
}

/// What the calls that got a value have done with it. A join keeps the earlier of two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Custody {
    /// C got it, and did not take it.
    Shown,
    /// The same by weaker evidence than a contract, such as a `*const` parameter.
    PresumedShown,
    #[default]
    Untouched,
    /// Something may have taken it, or it is meant to stay.
    Passed,
}

/// For how long C may call back with a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Registration {
    /// Until some C object is freed, or for a time that is not known.
    Bounded,
    /// Until the caller takes it away again.
    Global,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Duty {
    pub(super) family: Option<Family>,
    pub(super) debt: Debt,
    pub(super) custody: Custody,
    /// C has had it where one might expect C to take it, as `item` is in `list_add(list, item)`.
    pub(super) was_offered: bool,
    /// The path has passed a test that is likely never to pass, so an early exit on it counts for nothing.
    pub(super) is_on_unlikely_path: bool,
    pub(super) registration: Option<Registration>,
    /// A callback that C has been given frees it.
    pub(super) is_reclaimed: bool,
    /// It has been rebuilt as a `Box` of another type than it has.
    pub(super) is_mistyped: bool,
    /// It is a variable or a temporary whose scope has ended.
    pub(super) is_expired: bool,
}

/// The places of those facts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct DutySites {
    owed: At,
    handed_up: At,
    shown: At,
    kept: At,
    rebuilt: At,
    left: At,
}

impl DutySites {
    pub(super) fn each(&mut self, visit: &mut impl FnMut(Mark, Option<&mut At>)) {
        visit(Mark::Owed, Some(&mut self.owed));
        visit(Mark::HandedUp, Some(&mut self.handed_up));
        visit(Mark::Shown, Some(&mut self.shown));
        visit(Mark::Kept, Some(&mut self.kept));
        visit(Mark::Rebuilt, Some(&mut self.rebuilt));
        visit(Mark::Left, Some(&mut self.left));
    }
}

impl Object {
    pub(crate) fn family(&self) -> Option<Family> {
        self.duty.family
    }

    pub(crate) fn debt(&self) -> Debt {
        self.duty.debt
    }

    pub(crate) fn registration(&self) -> Option<Registration> {
        self.duty.registration
    }

    pub(crate) fn is_passed(&self) -> bool {
        self.duty.custody == Custody::Passed
    }

    pub(crate) fn is_on_unlikely_path(&self) -> bool {
        self.duty.is_on_unlikely_path
    }

    pub(crate) fn take_unlikely_path(&mut self) {
        self.duty.is_on_unlikely_path = true;
    }

    pub(crate) fn is_reclaimed(&self) -> bool {
        self.duty.is_reclaimed
    }

    pub(crate) fn is_mistyped(&self) -> bool {
        self.duty.is_mistyped
    }

    pub(crate) fn is_expired(&self) -> bool {
        self.duty.is_expired
    }

    /// Whether it would leak if it were lost now, unless something has taken it.
    pub(crate) fn is_unpaid(&self) -> bool {
        let is_owed = match self.duty.debt {
            Debt::None | Debt::Covered => false,
            Debt::Unconfirmed => self.range.excludes_zero(),
            Debt::Forgotten => self.duty.was_offered,
            // `fn add_ref(&self)` means to leave the reference behind.
            Debt::Retained if self.origin == Origin::FromCaller => self.duty.was_offered,
            Debt::Retained if self.origin == Origin::Lent => self.extra_refs() > 0,
            Debt::Retained | Debt::Unwrapped | Debt::New => true,
        };
        is_owed && !self.is_harmed() && self.range.can_be_resource()
    }

    /// Whether it would leak if it were lost now.
    pub(crate) fn is_due(&self) -> bool {
        self.duty.custody != Custody::Passed && self.is_unpaid()
    }

    /// Whether it may become due, and has no owner to see to that.
    pub(crate) fn is_loose(&self) -> bool {
        let has_owner = match self.duty.debt {
            Debt::None | Debt::Covered => true,
            Debt::Forgotten | Debt::Unwrapped => false,
            Debt::Retained => self.extra_refs() == 0,
            Debt::Unconfirmed | Debt::New => self.is_owned(),
        };
        !has_owner && self.duty.custody != Custody::Passed && self.ended().is_none() && self.range.can_be_resource()
    }

    /// The part of its duty that tells paths apart. Who has seen a value matters only while it has no owner.
    pub(super) fn open_duty(&self) -> Duty {
        match self.is_loose() {
            true => self.duty,
            false => Duty {
                debt: Debt::None,
                custody: Custody::Untouched,
                was_offered: false,
                is_on_unlikely_path: false,
                ..self.duty
            },
        }
    }

    /// It has just been made, or has come from a caller.
    pub(crate) fn incur(&mut self, debt: Debt, family: Option<Family>) {
        (self.duty.debt, self.duty.family) = (debt, family);
    }

    /// It is used, so the call that may have made it did.
    pub(crate) fn confirm(&mut self) {
        if self.duty.debt == Debt::Unconfirmed {
            self.duty.debt = Debt::New;
        }
    }

    /// Its owner is never going to be dropped. If it has two, as in `ManuallyDrop::new(Text(self.raw))`, the other is.
    pub(crate) fn forget_owner(&mut self, at: impl FnOnce() -> At) {
        match self.duty.debt {
            _ if self.has_two_owners() || self.is_inline_value => {}
            Debt::Covered => (self.duty.debt, self.duty_sites.owed) = (Debt::Forgotten, at()),
            // An owner that is made in order to be forgotten keeps its value for the rest of the run.
            Debt::New if self.is_owned() => (self.duty.debt, self.duty_sites.owed) = (Debt::Forgotten, at()),
            _ => {}
        }
    }

    /// The function that forgot its owner, or a caller of that, returns the bare pointer.
    pub(crate) fn hand_up(&mut self, at: At) {
        if self.duty.debt == Debt::Forgotten {
            (self.duty.debt, self.history.holder) = (Debt::Unwrapped, None);
        }
        self.duty_sites.handed_up = at;
    }

    /// A reference has been added. Of several that are outstanding, the first is blamed, since a `Clone` adds the rest.
    pub(crate) fn owe_reference(&mut self, at: At) {
        if self.extra_refs() == 1 && (self.duty.debt != Debt::None || self.origin == Origin::Lent) {
            (self.duty.debt, self.duty_sites.owed) = (Debt::Retained, at);
            self.duty.was_offered = false;
        }
    }

    /// C has had it, and has not taken it. The first call that is only presumed not to is kept, since a finding has to
    /// name it.
    pub(crate) fn show(&mut self, is_offered: bool, is_presumed: bool, at: impl FnOnce() -> At) {
        if self.duty.debt == Debt::None || !(is_offered || is_presumed) {
            return;
        }
        self.duty.was_offered |= is_offered;
        if matches!(self.duty.custody, Custody::Untouched | Custody::Shown) {
            self.duty.custody = if is_presumed { Custody::PresumedShown } else { Custody::Shown };
            self.duty_sites.shown = at();
        }
    }

    /// Something else may release it from now on.
    pub(crate) fn pass(&mut self, at: impl FnOnce() -> At) {
        if self.duty.debt != Debt::None && self.duty.custody != Custody::Passed {
            (self.duty.custody, self.duty_sites.shown) = (Custody::Passed, at());
        }
    }

    /// A variable that held it goes out of scope.
    pub(crate) fn leave(&mut self, at: At) {
        self.duty_sites.left = at;
    }

    /// C goes on pointing at it.
    pub(crate) fn keep_in_c(&mut self, registration: Option<Registration>, at: At) {
        (self.duty.registration, self.duty_sites.kept) = (registration.or(self.duty.registration), at);
    }

    pub(crate) fn unregister(&mut self) {
        self.duty.registration = None;
    }

    /// C has it at `kept`, with a callback that frees it at `rebuilt`.
    pub(crate) fn reclaim_later(&mut self, kept: At, rebuilt: At) {
        (self.duty.is_reclaimed, self.duty_sites.kept, self.duty_sites.rebuilt) = (true, kept, rebuilt);
    }

    pub(crate) fn mistype(&mut self, at: At) {
        (self.duty.is_mistyped, self.duty_sites.rebuilt) = (true, at);
    }

    pub(crate) fn expire(&mut self, at: At) {
        (self.duty.is_expired, self.duty_sites.left) = (true, at);
    }

    /// Forgets that its scope has ended, once a use of it has been reported.
    pub(crate) fn unexpire(&mut self) {
        self.duty.is_expired = false;
    }

    /// Nothing is owed for it any more. C may still call back with it.
    pub(super) fn waive_duty(&mut self) {
        self.duty = Duty { registration: self.duty.registration, ..Duty::default() };
        self.duty_sites = DutySites { kept: self.duty_sites.kept, ..DutySites::default() };
    }

    /// Takes on whatever of `other` is the likelier to be a fault.
    pub(super) fn join_duty(&mut self, other: &Object) {
        let (own, sites, (theirs, their_sites)) =
            (&mut self.duty, &mut self.duty_sites, (other.duty, other.duty_sites));
        if theirs.debt > own.debt {
            (own.debt, sites.owed, sites.handed_up) = (theirs.debt, their_sites.owed, their_sites.handed_up);
        }
        if theirs.custody < own.custody {
            (own.custody, sites.shown) = (theirs.custody, their_sites.shown);
        }
        (own.family, own.registration) = (own.family.or(theirs.family), own.registration.or(theirs.registration));
        own.was_offered |= theirs.was_offered;
        own.is_on_unlikely_path &= theirs.is_on_unlikely_path;
        own.is_reclaimed |= theirs.is_reclaimed;
        own.is_mistyped |= theirs.is_mistyped;
        (sites.kept, sites.rebuilt) = (sites.kept.or(their_sites.kept), sites.rebuilt.or(their_sites.rebuilt));
    }
}
