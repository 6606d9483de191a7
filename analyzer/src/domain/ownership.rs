//! Who has to free a value, and whether anyone has. Each fact carries the place where it came about.

use super::duty::Debt;
use super::history::At;
use super::loss::{Loss, Reason};
use super::object::{Object, Origin};
use super::sameness::Harm;
use crate::base::symbol::Sym;
use crate::foreign::CUse;
use crate::index::AdtId;

/// How a value stopped being its owner's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum End {
    Finalised,
    FreedByHand,
    /// C freed or replaced it through a copy, as in `renew(&mut copy)`, so its owner has a dangling pointer.
    Stale,
    /// C took ownership. It can still be used.
    Given,
}

/// Something that is a fault unless what follows makes up for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Suspicion {
    /// Its finalised cell was written. It leaks unless something else frees it.
    Displaced { by_c: bool, with_null: bool, field: Option<(AdtId, Sym)> },
    /// It was used after it had ended. If it is also freed again, that is reported and the use is not.
    Used,
    /// An unknown C function got the address of a copy of it. The copy is `temporary` in
    /// `unknown(&mut self.as_ptr())`, where nothing can store it back.
    Copied { temporary: bool },
    /// While a `Drop` is studied: the last unknown C function that got it, which is taken for its destructor. In
    /// `flush(p); dispose(p)` that is `dispose`. Test: `hidden_library/last_call_releases`.
    LastSeen(CUse),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Owner {
    pub(crate) kind: OwnerKind,
    pub(crate) at: At,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum OwnerKind {
    /// A `Box`, a `Vec` or a string, whose block C has no way to free.
    Std,
    /// Of a volatile's cell: a finaliser that gets its address, so that it may hold a struct and not a pointer.
    InPlace,
    /// A volatile's finaliser, or a `Drop` of the user's.
    Other,
}

impl Owner {
    pub(crate) fn at(at: At) -> Owner {
        Owner { kind: OwnerKind::Other, at }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Owners {
    #[default]
    None,
    One(Owner),
    /// Two or more. The first may have been forgotten or disarmed since.
    Two {
        earlier: At,
        latest: Owner,
    },
}

/// Why the value may have a further owner. All but the first also tell why nulling its cell need not lose it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Excuse {
    /// An unknown C function got the address of a field, which may be its reference count.
    MayBeCounted,
    /// An unknown C function got it, and may have kept it.
    LentToUnknown,
    /// `p = realloc(p, n)` failed, and nulled `p`. That leaks, but nearly every program aborts next.
    FailedReallocation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Ending {
    pub(super) how: End,
    pub(super) at: At,
    /// The C function that did it, if that is only a guess.
    pub(super) guessed: Option<Sym>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Ownership {
    /// On a volatile's cell, an owner is the finaliser that reads the cell.
    pub(super) owners: Owners,
    /// Since it got its owner it was also put in a collection or in C's memory, or its owner was copied.
    pub(super) also_held: Option<At>,
    pub(super) excuse: Option<(Excuse, At)>,
    pub(super) ending: Option<Ending>,
    pub(super) suspicion: Option<Suspicion>,
    /// References beyond the first, each of which allows one more release.
    pub(super) extra_refs: u8,
    /// Whether code that is not followed may know the value, and free it if its owner does not.
    pub(super) is_shared: bool,
    /// For a volatile's cell: whether its address has been taken.
    pub(super) is_addressed: bool,
    /// For a volatile's cell: whether it was written while it had a finaliser.
    pub(super) is_rewritten: bool,
}

impl Object {
    pub(crate) fn ended(&self) -> Option<End> {
        self.ownership.ending.map(|ending| ending.how)
    }

    pub(crate) fn ending_site(&self) -> Option<At> {
        self.ownership.ending.map(|ending| ending.at)
    }

    /// The C function that ended the value, if that it does so is a guess.
    pub(crate) fn guessed_end(&self) -> Option<Sym> {
        self.ownership.ending?.guessed
    }

    pub(crate) fn suspicion(&self) -> Option<Suspicion> {
        self.ownership.suspicion
    }

    pub(crate) fn extra_refs(&self) -> u8 {
        self.ownership.extra_refs
    }

    pub(crate) fn is_shared(&self) -> bool {
        self.ownership.is_shared
    }

    pub(crate) fn owner(&self) -> Option<Owner> {
        match self.ownership.owners {
            Owners::None => None,
            Owners::One(owner) | Owners::Two { latest: owner, .. } => Some(owner),
        }
    }

    /// Whether it has been given an owner. It stays so after `mem::forget`.
    pub(crate) fn is_owned(&self) -> bool {
        self.ownership.owners != Owners::None
    }

    pub(crate) fn has_two_owners(&self) -> bool {
        matches!(self.ownership.owners, Owners::Two { .. })
    }

    pub(crate) fn is_also_held(&self) -> bool {
        self.ownership.also_held.is_some()
    }

    /// Whether a second finaliser may find the value.
    pub(crate) fn has_second_holder(&self) -> bool {
        self.has_two_owners() || self.is_also_held()
    }

    pub(crate) fn is_excused(&self) -> bool {
        self.ownership.excuse.is_some()
    }

    /// Whether nulling its cell need not lose it.
    pub(crate) fn may_be_nulled(&self) -> bool {
        self.ownership.excuse.is_some_and(|excuse| excuse.0 != Excuse::MayBeCounted)
    }

    /// Whether it is a cell with a finaliser, which C can write through its address.
    pub(crate) fn is_exposed_cell(&self) -> bool {
        self.ownership.is_addressed && self.is_owned()
    }

    pub(crate) fn is_finalised_in_place(&self) -> bool {
        self.owner().is_some_and(|owner| owner.kind == OwnerKind::InPlace)
    }

    pub(crate) fn is_rewritten(&self) -> bool {
        self.ownership.is_rewritten
    }

    /// Whether something has yet to free it.
    pub(crate) fn is_live(&self) -> bool {
        self.origin.is_resource() && self.ended().is_none() && self.range.can_be_resource()
    }

    /// Whether it has ended or is under suspicion.
    pub(crate) fn is_harmed(&self) -> bool {
        self.harm() != Harm::default()
    }

    /// Whether dropping its owner can show nothing new: it is unharmed, has no second holder, and is something that
    /// can be freed. The `Drop` is an entry point itself, and is checked on such values there.
    pub(crate) fn is_in_order(&self) -> bool {
        let is_ownable = self.origin.is_resource()
            || (matches!(self.origin, Origin::Untracked | Origin::Global) && !self.is_owned());
        // The `Drop` may be of another family than a new value, or leave it alone.
        let is_plain = self.debt() <= Debt::Covered && !self.is_reclaimed() && !self.is_mistyped();
        is_ownable && is_plain && !self.is_harmed() && !self.has_second_holder() && self.relations().inside().is_none()
    }

    /// It gets one more owner. If it was displaced, as by `Owner(mem::replace(&mut self.raw, new))`, it no longer
    /// leaks.
    pub(crate) fn adopt(&mut self, latest: Owner) {
        self.forgive_displacement();
        self.history.forget_turn();
        let owners = self.owner().map_or(Owners::One(latest), |earlier| Owners::Two { earlier: earlier.at, latest });
        self.ownership = Ownership { owners, also_held: None, excuse: None, is_shared: false, ..self.ownership };
    }

    /// Makes this its only owner.
    pub(crate) fn set_owner(&mut self, owner: Option<Owner>) {
        self.ownership.owners = owner.map_or(Owners::None, Owners::One);
    }

    pub(crate) fn hold_also(&mut self, at: At) {
        self.ownership.also_held = Some(at);
    }

    pub(crate) fn excuse(&mut self, excuse: Excuse, at: At) {
        self.ownership.excuse = Some((excuse, at));
    }

    pub(crate) fn set_shared(&mut self, is_shared: bool) {
        self.ownership.is_shared = is_shared;
    }

    pub(crate) fn suspect(&mut self, suspicion: Suspicion) {
        if suspicion != Suspicion::Used {
            self.history.forget_turn();
        }
        self.ownership.suspicion = Some(suspicion);
    }

    pub(crate) fn clear_suspicion(&mut self) {
        self.ownership.suspicion = None;
    }

    pub(crate) fn forgive_displacement(&mut self) {
        self.ownership.suspicion.take_if(|suspicion| matches!(suspicion, Suspicion::Displaced { .. }));
    }

    pub(crate) fn take_address(&mut self, at: At) {
        (self.ownership.is_addressed, self.history.addressed) = (true, at);
    }

    pub(crate) fn rewrite(&mut self, at: At) {
        (self.ownership.is_rewritten, self.history.written) = (true, at);
    }

    pub(crate) fn set_extra_refs(&mut self, count: u8) {
        self.ownership.extra_refs = count;
    }

    pub(crate) fn end(&mut self, how: End, at: At, guessed: Option<Sym>) {
        if how != End::Finalised {
            self.history.forget_turn();
        }
        self.ownership.ending = Some(Ending { how, at, guessed });
    }

    /// Turns a free by hand into `End::Stale`. A C body only sees that it frees a value; its caller finds out
    /// afterwards that it passed a copy, and that the owner still has the old pointer.
    pub(crate) fn make_stale(&mut self) {
        if let Some(ending) = &mut self.ownership.ending
            && ending.how == End::FreedByHand
        {
            ending.how = End::Stale;
        }
    }

    /// Forgets that it has ended, once a use of it has been reported.
    pub(crate) fn revive(&mut self) {
        self.ownership.ending = None;
    }

    /// Gives up on a value that could be freed. A variable or a literal stays what it is.
    pub(crate) fn untrack(&mut self, reason: Reason, at: impl FnOnce() -> At) {
        if self.origin.is_resource() || self.origin == Origin::Lent || self.ended().is_some() {
            (self.origin, self.loss) = (Origin::Untracked, Some(Loss { reason, at: at() }));
            (self.ownership, self.history) = Default::default();
            self.waive_duty();
        }
    }
}
