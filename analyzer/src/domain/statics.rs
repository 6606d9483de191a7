//! The statics that a path has used.

use super::value::ObjId;
use crate::index::FnId;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Statics {
    /// Each one's initialiser and its cell, in order of the former.
    pub(super) cells: Vec<(FnId, ObjId)>,
    /// Whether the path began at `main`, so that the others still have their initial values.
    pub(crate) are_initial: bool,
}

impl Statics {
    pub(crate) fn cell(&self, id: FnId) -> Option<ObjId> {
        self.cells.iter().find(|known| known.0 == id).map(|known| known.1)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (FnId, ObjId)> {
        self.cells.iter().copied()
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = ObjId> {
        self.cells.iter().map(|known| known.1)
    }

    pub(crate) fn insert(&mut self, id: FnId, cell: ObjId) {
        self.cells.retain(|known| known.0 != id);
        self.cells.insert(self.cells.partition_point(|known| known.0 < id), (id, cell));
    }

    pub(crate) fn take(&mut self, is_wanted: impl Fn(FnId) -> bool) -> Vec<(FnId, ObjId)> {
        self.cells.extract_if(.., |known| is_wanted(known.0)).collect()
    }

    pub(super) fn renamed(&self, new: &impl Fn(ObjId) -> ObjId) -> Statics {
        Statics { cells: self.cells.iter().map(|&(id, cell)| (id, new(cell))).collect(), ..*self }
    }
}
