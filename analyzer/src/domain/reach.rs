//! The part of a heap that some values lead to.

use smallvec::SmallVec;

use super::state::State;
use super::value::{ObjId, Val};
use crate::base::id::Id;

/// Up to this many objects are searched, and more are indexed. No result depends on it.
const SEARCHED: usize = 12;

/// The objects that some roots reach, in the order in which they were met.
pub(crate) struct Reach {
    pub(super) order: SmallVec<[ObjId; 32]>,
    /// By object: one more than its position, or 0. Empty while `order` is short enough to search,
    /// so that reaching a few objects of a large heap costs little.
    positions: Vec<u32>,
    size: usize,
}

impl Reach {
    pub(super) fn new(state: &State) -> Reach {
        Reach { order: SmallVec::new(), positions: Vec::new(), size: state.object_count() }
    }

    pub(super) fn visit(&mut self, obj: ObjId) {
        if self.contains(obj) {
            return;
        }
        self.order.push(obj);
        if self.order.len() > SEARCHED {
            let known = if self.positions.is_empty() { 0 } else { self.order.len() - 1 };
            self.positions.resize(self.size, 0);
            (known..self.order.len()).for_each(|at| self.positions[self.order[at].index()] = at as u32 + 1);
        }
    }

    fn find(&self, obj: ObjId) -> Option<usize> {
        match self.positions.is_empty() {
            true => self.order.iter().position(|&other| other == obj),
            false => (*self.positions.get(obj.index())? as usize).checked_sub(1),
        }
    }

    /// Adds all that the visited objects keep alive.
    pub(super) fn close(&mut self, state: &State) {
        let mut next = 0;
        while let Some(&obj) = self.order.get(next) {
            next += 1;
            let mut visit = |obj| self.visit(obj);
            if let Some(relations) = &state[obj].relations {
                relations.strong(&mut visit);
            }
            state[obj].content.objects(&mut visit);
        }
    }

    pub(crate) fn from<'v>(state: &State, roots: impl IntoIterator<Item = &'v Val>) -> Reach {
        let mut reach = Reach::new(state);
        roots.into_iter().for_each(|root| root.objects(&mut |obj| reach.visit(obj)));
        reach.close(state);
        reach
    }

    pub(crate) fn objects(&self) -> &[ObjId] {
        &self.order
    }

    pub(crate) fn contains(&self, obj: ObjId) -> bool {
        self.find(obj).is_some()
    }

    pub(super) fn position(&self, obj: ObjId) -> ObjId {
        ObjId::new(self.index_of(obj))
    }

    pub(super) fn index_of(&self, obj: ObjId) -> usize {
        self.find(obj).expect("only what was reached is asked for")
    }
}
