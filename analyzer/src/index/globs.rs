//! What a module's globs import from.
//!
//! A root with a `pub use part::*` for each of a thousand modules would cost a thousand steps for every name. But a
//! module that passes on no glob of its own can add only the names that it binds, so a search goes straight to those.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Res;
use super::krate::{CrateIndex, ModuleId};
use super::sides::Side;
use crate::base::symbol::Sym;
use crate::syntax::rust::item::Visibility;

type Positions = SmallVec<[usize; 4]>;

/// The targets of one module's globs, each with how visible the glob is.
#[derive(Clone, Default)]
pub(super) struct Globs {
    targets: Vec<(Side, Visibility)>,
    /// The positions of the modules of the same crate that were read in full, and have only private globs.
    leaves: FxHashMap<ModuleId, Positions>,
    others: Vec<usize>,
}

impl Globs {
    /// `krate` is that of the module which has the glob.
    pub(super) fn add(&mut self, krate: &CrateIndex, target: Side, visibility: Visibility) {
        let is_leaf = |id| {
            let module = krate.module(id);
            !module.is_open && module.globs.iter().all(|glob| glob.1.visibility == Visibility::Private)
        };
        match target.res {
            Res::Module(id) if id.krate == krate.id && is_leaf(id) => {
                self.leaves.entry(id).or_default().push(self.targets.len());
            }
            _ => self.others.push(self.targets.len()),
        }
        self.targets.push((target, visibility));
    }

    /// The targets that may lead to the name, in order. `around` are the modules whose private globs can be seen.
    pub(super) fn leading_to(
        &self,
        name: Sym,
        krate: &CrateIndex,
        around: impl Iterator<Item = ModuleId>,
    ) -> impl Iterator<Item = &(Side, Visibility)> {
        let binders = krate.modules_binding(name);
        let mut positions = Positions::new();
        if binders.len() < self.leaves.len() {
            positions.extend_from_slice(&self.others);
            positions.extend(binders.chain(around).filter_map(|id| self.leaves.get(&id)).flatten().copied());
            positions.sort_unstable();
            positions.dedup();
        } else {
            positions.extend(0..self.targets.len());
        }
        positions.into_iter().map(|position| &self.targets[position])
    }
}
