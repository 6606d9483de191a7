//! The meanings that one name has under different `#[cfg]`s.
//!
//! With `#[cfg(unix)] mod imp;` and `#[cfg(windows)] mod imp;`, `imp::open` has two sides. They are
//! kept in the order of precedence, and a configuration has the first whose needs it meets.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Res;
use crate::base::id::{Table, ids};
use crate::base::limits::SIDES;
use crate::syntax::rust::cfg::{CfgFacts, CfgId, Cfgs};

/// The `cfg` of each item and import on the way to a meaning. It is a set, so that a long chain of
/// imports does not repeat them.
pub(super) type Needs = SmallVec<[CfgId; 2]>;

pub(super) fn union(needs: &[CfgId], more: &[CfgId]) -> Needs {
    let mut all = Needs::from_slice(needs);
    for id in more.iter().filter(|id| !needs.contains(id)) {
        all.push(*id);
    }
    all
}

#[derive(Clone)]
pub(super) struct Side {
    pub(super) needs: Needs,
    pub(super) res: Res,
    /// Nothing of the name was read, but an open module or an unread glob may have it.
    pub(super) is_guess: bool,
}

impl Side {
    pub(super) fn always(res: Res) -> Side {
        Side { needs: Needs::new(), res, is_guess: false }
    }

    pub(super) fn needing(&self, more: &[CfgId]) -> Side {
        Side { needs: union(&self.needs, more), ..*self }
    }
}

pub(super) type SideList = SmallVec<[Side; 1]>;

ids!(RemainderId);

/// The configurations in which the asking code exists and that have no side yet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Remainder {
    /// All of those under this `cfg`.
    Whole(Option<CfgId>),
    Part(RemainderId),
}

/// How the needs of a side bear on a remainder.
#[derive(Clone, Copy)]
enum Overlap {
    None,
    /// They hold in some of it, and this is left.
    Some(Remainder),
    All,
}

/// Remembers what the solver has said. All the functions of a module ask it about the same few `cfg`s.
#[derive(Default)]
pub(super) struct Remainders {
    facts: RefCell<Table<RemainderId, CfgFacts>>,
    overlaps: RefCell<FxHashMap<(Remainder, CfgId), Overlap>>,
}

impl Remainders {
    fn overlap(&self, cfgs: &Cfgs, remainder: Remainder, needs: CfgId) -> Overlap {
        *self.overlaps.borrow_mut().entry((remainder, needs)).or_insert_with(|| {
            let mut facts = match remainder {
                Remainder::Whole(around) => {
                    let mut assumed = CfgFacts::default();
                    let is_possible = around.is_none_or(|id| cfgs.assume(&mut assumed, id, true));
                    if is_possible { assumed } else { CfgFacts::default() }
                }
                Remainder::Part(id) => self.facts.borrow()[id].clone(),
            };
            if !cfgs.assume(&mut facts.clone(), needs, true) {
                Overlap::None
            } else if cfgs.assume(&mut facts, needs, false) {
                Overlap::Some(Remainder::Part(self.facts.borrow_mut().push(facts)))
            } else {
                Overlap::All
            }
        })
    }
}

/// Collects sides, until every configuration in which the asking code exists has one.
pub(super) struct Sides<'a> {
    cfgs: &'a Cfgs,
    remainders: &'a Remainders,
    remainder: Remainder,
    list: SideList,
    /// The first side that contradicts the asking code, as a `#[cfg(windows)]` function does a `#[cfg(unix)]` caller.
    /// It is used if there is no other, since the solver may be wrong that two `cfg`s exclude each other.
    spare: Option<Side>,
    pub(super) is_complete: bool,
}

impl<'a> Sides<'a> {
    pub(super) fn new(cfgs: &'a Cfgs, remainders: &'a Remainders, around: Option<CfgId>) -> Sides<'a> {
        let remainder = Remainder::Whole(around);
        Sides { cfgs, remainders, remainder, list: SideList::new(), spare: None, is_complete: false }
    }

    pub(super) fn add(&mut self, side: Side) {
        let is_known = |known: &Side| known.is_guess && known.needs.iter().all(|id| side.needs.contains(id));
        let guesses = self.list.iter().filter(|known| known.is_guess).count();
        if self.is_complete || (side.is_guess && (guesses == SIDES || self.list.iter().any(is_known))) {
            return;
        } else if !side.is_guess && self.list.len() - guesses == SIDES {
            // The list is full. A second import of an item that is in it loses nothing, but a new meaning does.
            // Test: `sides_past_the_limit_are_a_skip`.
            self.is_complete = self.list.iter().all(|known| known.res != side.res);
            if self.is_complete {
                self.list.push(Side::always(Res::PastLimit));
            }
            return;
        }
        let cfgs = self.cfgs;
        let Some(needs) = all(cfgs, &side.needs) else {
            self.is_complete = !side.is_guess;
            return self.list.push(side);
        };
        match self.remainders.overlap(cfgs, self.remainder, needs) {
            Overlap::None => {
                self.spare.get_or_insert(side);
                return;
            }
            _ if side.is_guess => {}
            Overlap::Some(left) => self.remainder = left,
            Overlap::All => self.is_complete = true,
        }
        self.list.push(side);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.list.is_empty() && self.spare.is_none()
    }

    /// All that was added, guesses included. The cache keeps this, since each caller's `cfg` rules out other sides.
    pub(super) fn into_list(self) -> SideList {
        if self.list.is_empty() { self.spare.into_iter().collect() } else { self.list }
    }

    /// The sides, with a guess only where nothing that was read can apply. Beside
    /// `#[cfg(windows)] fn free`, `#[cfg(unix)] use libc::*` is a side, and a plain `use libc::*` is not.
    /// Test: `a_glob_of_an_unread_crate_is_a_side`.
    pub(super) fn settle(self) -> SideList {
        let cfgs = self.cfgs;
        let mut list = self.into_list();
        if let [only] = &mut list[..] {
            only.is_guess = false;
            return list;
        }
        let (guesses, mut sides): (SideList, SideList) = list.into_iter().partition(|side| side.is_guess);
        for guess in guesses {
            let needs = all(cfgs, &guess.needs);
            let is_rival = |side: &Side| side.res != guess.res && cfgs.compatible(all(cfgs, &side.needs), needs);
            if !sides.iter().any(is_rival) {
                sides.push(Side { is_guess: false, ..guess });
            }
        }
        sides
    }
}

pub(super) fn all(cfgs: &Cfgs, needs: &[CfgId]) -> Option<CfgId> {
    needs.iter().fold(None, |all, &id| cfgs.and(all, Some(id)))
}

/// What a path or a type is in the configurations where `cfg` holds. `None` stands for all of them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Choice<T> {
    pub(crate) cfg: Option<CfgId>,
    pub(crate) meaning: T,
}

pub(crate) type Choices<T> = SmallVec<[Choice<T>; 1]>;

/// Gives each side a `cfg` that excludes those before it. Sides that all agree become one.
pub(super) fn choices<T: Copy + Eq>(cfgs: &Cfgs, sides: &[Side], meaning: impl Fn(Res) -> T) -> Choices<T> {
    if let [only] = sides {
        return [Choice { cfg: None, meaning: meaning(only.res) }].into();
    }
    let mut choices: Choices<T> = sides.iter().map(|side| Choice { cfg: None, meaning: meaning(side.res) }).collect();
    if choices.iter().all(|choice| choice.meaning == choices[0].meaning) {
        choices.truncate(1);
        return choices;
    }
    let mut none_before = None;
    for (choice, side) in choices.iter_mut().zip(sides) {
        let needs = all(cfgs, &side.needs);
        choice.cfg = cfgs.and(none_before, needs);
        none_before = cfgs.and(none_before, needs.map(|id| cfgs.not(id)));
    }
    choices
}
