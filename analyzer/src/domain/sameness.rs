//! When two objects, or two states, count as the same. Each view of an object includes the one before.
//!
//! | View | Adds | Used to |
//! |---|---|---|
//! | [`Harm`] | Its end and its suspicion | Tell the outcomes of a C function apart |
//! | [`Fate`] | Its origin and its owners | Pair objects in a join |
//! | [`Cause`] | The places that could be blamed | Tell whether a state is new |
//! | [`Identity`] | Content, numbers, relations; with [`Detail::Story`], all sites | Merge states, key summaries |

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHasher};

use super::duty::{Duty, DutySites};
use super::history::{At, History};
use super::object::{Object, Origin, Status};
use super::ownership::{End, Owners, Ownership, Suspicion};
use super::range::Range;
use super::relations::Relations;
use super::shared::Shared;
use super::state::{Contents, State};
use super::value::Val;
use crate::base::symbol::Sym;

/// Which sites make two states different.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// All of them.
    Story,
    /// Those that could be blamed for a fault.
    Causes,
    /// The same, but for where a value was freed.
    Fates,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Harm {
    end: Option<End>,
    suspicion: Option<Suspicion>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Fate {
    harm: Harm,
    origin: Origin,
    guessed_end: Option<Sym>,
    extra_refs: u8,
    is_inline_value: bool,
    is_expired: bool,
    owners: std::mem::Discriminant<Owners>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Cause {
    fate: Fate,
    duty: Duty,
    is_shared: bool,
    is_excused: bool,
    may_be_nulled: bool,
    owned: Option<At>,
    written: At,
    used: At,
    freed: Option<At>,
}

#[derive(PartialEq, Eq, Hash)]
struct Identity<'o> {
    cause: Cause,
    content: &'o Val,
    range: Range,
    status: Option<Status>,
    relations: Option<&'o Relations>,
    story: Option<(&'o Ownership, &'o Duty, &'o DutySites, &'o History)>,
}

impl Object {
    pub(crate) fn harm(&self) -> Harm {
        Harm { end: self.ended(), suspicion: self.suspicion() }
    }

    pub(super) fn fate(&self) -> Fate {
        Fate {
            harm: self.harm(),
            origin: self.origin,
            guessed_end: self.guessed_end(),
            extra_refs: self.extra_refs(),
            is_inline_value: self.is_inline_value,
            is_expired: self.is_expired(),
            owners: std::mem::discriminant(&self.ownership.owners),
        }
    }

    pub(super) fn cause(&self, detail: Detail) -> Cause {
        // A resource needs one owner, so no finding blames the place where it got its only one, nor the finaliser
        // that freed it. States that differ only in those places count as the same.
        let is_owner_blameless = self.origin.is_resource() && !self.has_two_owners();
        let freed = self.ownership.ending.filter(|ending| ending.how != End::Finalised && detail != Detail::Fates);
        Cause {
            fate: self.fate(),
            duty: self.open_duty(),
            is_shared: self.is_shared(),
            is_excused: self.is_excused(),
            may_be_nulled: self.may_be_nulled(),
            owned: self.owner().filter(|_| !is_owner_blameless).map(|owner| owner.at),
            written: self.history.written,
            used: self.history.used,
            freed: freed.map(|ending| ending.at),
        }
    }

    /// A hash of its identity with [`Detail::Causes`].
    pub(super) fn digest(&self) -> u64 {
        FxBuildHasher.hash_one(self.identity(Detail::Causes))
    }

    /// A hash of the condition that it is in, whatever it holds.
    pub(super) fn condition(&self) -> u64 {
        FxBuildHasher.hash_one((self.cause(Detail::Fates), self.range))
    }

    fn identity(&self, detail: Detail) -> Identity<'_> {
        // Every field is named, so that a new one cannot be left out by accident.
        let Object {
            content,
            origin: _,
            range,
            status,
            is_inline_value: _,
            ownership,
            duty,
            duty_sites,
            relations,
            history,
            loss: _,
            serial: _,
        } = self;
        Identity {
            cause: self.cause(detail),
            content,
            range: *range,
            status: *status,
            relations: relations.as_deref().filter(|&relations| relations != Relations::NONE),
            story: (detail == Detail::Story).then_some((ownership, duty, duty_sites, history)),
        }
    }
}

impl State {
    /// All that tells collected states apart. What they assume of the `cfg`s is merged separately.
    fn identity(&self) -> (impl Hash + PartialEq, impl Iterator<Item = &Shared>) {
        let Contents { regs, heap, inputs, latent, statics, cfg: _, has_guessed, collect_at: _, recording: _ } =
            &*self.0;
        ((regs, inputs, latent, statics, has_guessed, heap.len()), heap.iter().map(|(_, object)| object))
    }

    pub(crate) fn fingerprint(&self, detail: Detail) -> u64 {
        let (mut hasher, (own, objects)) = (FxHasher::default(), self.identity());
        own.hash(&mut hasher);
        for object in objects {
            // Few objects have been freed, and the rest are the same in both details.
            let is_as_for_causes = detail == Detail::Causes || (detail == Detail::Fates && object.ended().is_none());
            if is_as_for_causes { object.digest().hash(&mut hasher) } else { object.identity(detail).hash(&mut hasher) }
        }
        hasher.finish()
    }

    pub(crate) fn is_same(&self, other: &State, detail: Detail) -> bool {
        let (a, b) = (self.identity(), other.identity());
        a.0 == b.0 && a.1.zip(b.1).all(|(a, b)| a.is(b) || a.identity(detail) == b.identity(detail))
    }
}
