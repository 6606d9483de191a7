//! Where things happened to a value, with the calls that led there.

use std::ops::{Index, IndexMut};

use finalint_rules::contract::Effect;

use super::Engine;
use crate::base::id::{Id, Interner, ids};
use crate::base::symbol::Sym;
use crate::ir::{BodyId, Written};

ids!(SiteId);

/// One operation of one body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Point {
    pub(crate) body: Option<BodyId>,
    pub(crate) written: Written,
    pub(crate) c: Option<CUse>,
}

/// A call of a C function, as it concerns one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CUse {
    pub(crate) symbol: Sym,
    pub(crate) param: usize,
    /// What it is taken to do there, if nothing says.
    pub(crate) assumed: Option<Effect>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Site {
    /// In the present body.
    At(Point),
    /// In a function that this point calls.
    Via(Point, SiteId),
    /// Not on the present path, such as a line of a `Drop` that has yet to run.
    Aside(Point),
    /// Whatever the caller has under this mark, for the input with this number.
    Input(u32, Mark),
}

/// The events that a value remembers, to tell its story.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Mark {
    Made,
    /// It got the owner before its present one.
    OwnedBefore,
    /// It got an owner. On a cell: it got a finaliser.
    Owned,
    /// Since then it was also put in a collection or in C's memory, or its owner was copied.
    Held,
    /// Its cell's address was taken.
    Addressed,
    /// It was lent to a C function that nothing is known about.
    Seen,
    /// Its cell was written.
    Written,
    /// It was freed or given away.
    Ended,
    /// It was used, or freed by hand, after it had ended.
    Used,
    /// A finaliser ran on it after it had ended, or will run on its cell.
    Finaliser,
}

impl Mark {
    pub(crate) const ALL: [Mark; 10] = [
        Mark::Made,
        Mark::OwnedBefore,
        Mark::Owned,
        Mark::Held,
        Mark::Addressed,
        Mark::Seen,
        Mark::Written,
        Mark::Ended,
        Mark::Used,
        Mark::Finaliser,
    ];
}

/// A site or none, in four bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct At(u32);

impl At {
    pub(crate) const NOWHERE: At = At(0);

    pub(crate) fn is_set(self) -> bool {
        self != At::NOWHERE
    }

    pub(super) fn or(self, other: At) -> At {
        if self.is_set() { self } else { other }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Marks([At; Mark::ALL.len()]);

impl Index<Mark> for Marks {
    type Output = At;

    fn index(&self, mark: Mark) -> &At {
        &self.0[mark as usize]
    }
}

impl IndexMut<Mark> for Marks {
    fn index_mut(&mut self, mark: Mark) -> &mut At {
        &mut self.0[mark as usize]
    }
}

impl Marks {
    pub(super) fn update(&mut self, mut new: impl FnMut(Mark, At) -> At) {
        for (mark, at) in Mark::ALL.into_iter().zip(&mut self.0).filter(|(_, at)| at.is_set()) {
            *at = new(mark, *at);
        }
    }
}

#[derive(Default)]
pub(crate) struct Sites(Interner<SiteId, Site>);

/// Inputs are numbered apart from interned sites, since every call makes and reads many.
const INPUT: u32 = 1 << 31;

impl Sites {
    pub(super) fn intern(&mut self, site: Site) -> At {
        match site {
            Site::Input(input, mark) => At(INPUT | input << 4 | mark as u32),
            _ => At(self.0.intern(site).index() as u32 + 1),
        }
    }

    pub(super) fn get(&self, at: At) -> Option<Site> {
        if at.0 & INPUT != 0 {
            return Some(Site::Input((at.0 & !INPUT) >> 4, Mark::ALL[at.0 as usize & 15]));
        }
        Some(self.0[SiteId::new(at.0.checked_sub(1)? as usize)])
    }

    pub(super) fn via(&mut self, call: Point, inner: At) -> At {
        self.intern(Site::Via(call, SiteId::new(inner.0 as usize - 1)))
    }

    /// The calls that lead to the site, outermost first, and then its own point.
    pub(crate) fn chain(&self, at: At) -> impl Iterator<Item = Point> {
        let inner = |site: &Site| if let Site::Via(_, inner) = site { Some(self.0[*inner]) } else { None };
        std::iter::successors(self.get(at), inner).filter_map(|site| match site {
            Site::At(point) | Site::Via(point, _) | Site::Aside(point) => Some(point),
            Site::Input(..) => None,
        })
    }
}

impl Engine<'_> {
    pub(super) fn point(&self, c: Option<CUse>) -> Point {
        Point { body: self.frame.body, written: self.frame.written, c }
    }

    /// The operation being run.
    pub(super) fn here(&mut self, c: Option<CUse>) -> At {
        self.memory.sites.intern(Site::At(self.point(c)))
    }
}
