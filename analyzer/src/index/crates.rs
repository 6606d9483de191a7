//! The crates that some code can see.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::krate::{CrateId, CrateIndex};
use crate::base::symbol::Sym;

/// Finished indexes, in the order in which they were added.
#[derive(Clone, Default)]
pub(super) struct CrateSet {
    list: Vec<Arc<CrateIndex>>,
    positions: FxHashMap<CrateId, usize>,
    /// The crates that are known by a model, by name.
    models: FxHashMap<Sym, CrateId>,
}

impl CrateSet {
    pub(super) fn push(&mut self, index: Arc<CrateIndex>) {
        self.positions.insert(index.id, self.list.len());
        self.list.push(index);
    }

    pub(super) fn name_model(&mut self, name: Sym, id: CrateId) {
        self.models.insert(name, id);
    }

    pub(super) fn get(&self, id: CrateId) -> Option<&Arc<CrateIndex>> {
        Some(&self.list[*self.positions.get(&id)?])
    }

    pub(super) fn model(&self, name: Sym) -> Option<CrateId> {
        self.models.get(&name).copied()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Arc<CrateIndex>> {
        self.list.iter()
    }
}
