//! Where things happened to a value, with the calls that led there.
//!
//! A site only ever explains. What is true of a value is in its ownership, and no code asks whether
//! a site is set in order to decide what happens next.

use std::cell::RefCell;
use std::ops::{Index, IndexMut};

use crate::base::id::{Id, Interner, ids};
use crate::base::symbol::Sym;
use crate::foreign::CUse;
use crate::index::AdtId;
use crate::ir::{BodyId, Written};

ids!(SiteId, PointId);

/// One operation of one body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Point {
    pub(crate) body: Option<BodyId>,
    pub(crate) written: Written,
    pub(crate) c: Option<CUse>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Site {
    /// In the present body.
    At(Point),
    /// In a function that this point calls.
    Via(Point, SiteId),
    /// Not on the present path, such as a line of a `Drop` that has yet to run.
    Aside(Point),
    /// Whatever the caller has under this mark, for the input with this number.
    Input(u32, Mark),
}

/// The events of a value's story.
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
    /// The function in which it was finalised returned a pointer to it.
    Returned,
    /// While something could still have made up for its condition, the path took this branch or jump.
    Turned,
    /// It was used, or freed by hand, after it had ended.
    Used,
    /// A finaliser ran on it after it had ended, or will run on its cell.
    Finaliser,
    /// It stopped being tracked.
    Lost,
    /// Its owner was given up, or a reference to it was added.
    Owed,
    /// The last function to return the bare pointer since then did so.
    HandedUp,
    /// C got it and did not take it, or something got it that may have.
    Shown,
    /// C was given it to keep.
    Kept,
    /// It was rebuilt as a `Box`.
    Rebuilt,
    /// A variable that held it went out of scope. On a cell: its own scope ended.
    Left,
}

impl Mark {
    pub(crate) const ALL: [Mark; 19] = [
        Mark::Made,
        Mark::OwnedBefore,
        Mark::Owned,
        Mark::Held,
        Mark::Addressed,
        Mark::Seen,
        Mark::Written,
        Mark::Ended,
        Mark::Returned,
        Mark::Turned,
        Mark::Used,
        Mark::Finaliser,
        Mark::Lost,
        Mark::Owed,
        Mark::HandedUp,
        Mark::Shown,
        Mark::Kept,
        Mark::Rebuilt,
        Mark::Left,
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

    /// The two parts of a [`Site::Input`].
    pub(super) fn as_input(self) -> Option<(u32, Mark)> {
        (self.0 & INPUT != 0).then(|| ((self.0 & !INPUT) >> 5, Mark::ALL[self.0 as usize & 31]))
    }

    pub(crate) fn or(self, other: At) -> At {
        if self.is_set() { self } else { other }
    }
}

/// The sites of events that do not change a value's ownership. The others, such as where it was freed, are stored
/// in `Ownership` beside the fact that they explain.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct History {
    pub(crate) made: At,
    pub(crate) addressed: At,
    pub(crate) written: At,
    pub(crate) used: At,
    pub(crate) finaliser: At,
    pub(crate) returned: At,
    pub(crate) turned: At,
    /// Which way the path went at `turned`.
    pub(crate) turn: Option<Turn>,
    /// The field of the package's own that it was last put in while it had no owner.
    pub(crate) holder: Option<(AdtId, Sym)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Turn {
    /// A condition held or a pattern matched, or it did not.
    Branch { passed: bool },
    /// A `?`, `return`, `break` or `continue`.
    Jump,
}

impl History {
    pub(crate) fn forget_turn(&mut self) {
        (self.turned, self.turn) = (At::NOWHERE, None);
    }
}

/// Where each event of a value's story happened, as `Object::story` gathers it.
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
    pub(crate) fn update(&mut self, mut new: impl FnMut(Mark, At) -> At) {
        for (mark, at) in Mark::ALL.into_iter().zip(&mut self.0).filter(|(_, at)| at.is_set()) {
            *at = new(mark, *at);
        }
    }
}

/// A point is large, and each chain of calls that leads to it is a site of its own. So a site has only its number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stored {
    At(PointId),
    Via(PointId, SiteId),
    Aside(PointId),
}

#[derive(Default)]
pub(crate) struct Sites {
    points: RefCell<Interner<PointId, Point>>,
    sites: RefCell<Interner<SiteId, Stored>>,
}

/// Inputs are numbered apart from interned sites, since every call makes and reads many.
const INPUT: u32 = 1 << 31;

impl Sites {
    pub(crate) fn intern(&self, site: Site) -> At {
        match site {
            Site::Input(input, mark) => At(INPUT | input << 5 | mark as u32),
            Site::At(point) => self.store(Stored::At(self.number(point))),
            Site::Via(point, inner) => self.store(Stored::Via(self.number(point), inner)),
            Site::Aside(point) => self.store(Stored::Aside(self.number(point))),
        }
    }

    pub(super) fn number(&self, point: Point) -> PointId {
        self.points.borrow_mut().intern(point)
    }

    fn store(&self, site: Stored) -> At {
        At(self.sites.borrow_mut().intern(site).index() as u32 + 1)
    }

    fn stored(&self, at: At) -> Option<Stored> {
        let index = at.0.checked_sub(1).filter(|_| at.as_input().is_none())?;
        Some(self.sites.borrow()[SiteId::new(index as usize)])
    }

    pub(crate) fn get(&self, at: At) -> Option<Site> {
        let input = at.as_input().map(|(number, mark)| Site::Input(number, mark));
        input.or_else(|| self.stored(at).map(|site| self.expand(site)))
    }

    pub(crate) fn len(&self) -> usize {
        self.sites.borrow().len()
    }

    fn expand(&self, site: Stored) -> Site {
        let points = self.points.borrow();
        match site {
            Stored::At(point) => Site::At(points[point]),
            Stored::Via(point, inner) => Site::Via(points[point], inner),
            Stored::Aside(point) => Site::Aside(points[point]),
        }
    }

    /// Whether the site is in the present body, or in one that it has called.
    pub(crate) fn is_on_path(&self, at: At) -> bool {
        matches!(self.stored(at), Some(Stored::At(_) | Stored::Via(..)))
    }

    pub(super) fn via(&self, call: PointId, inner: At) -> At {
        self.store(Stored::Via(call, SiteId::new(inner.0 as usize - 1)))
    }

    /// The calls that lead to the site, outermost first, and then its own point.
    pub(crate) fn chain(&self, at: At) -> impl Iterator<Item = Point> {
        let inner =
            |site: &Stored| if let Stored::Via(_, inner) = site { Some(self.sites.borrow()[*inner]) } else { None };
        std::iter::successors(self.stored(at), inner)
            .map(|(Stored::At(point) | Stored::Via(point, _) | Stored::Aside(point))| self.points.borrow()[point])
    }
}
