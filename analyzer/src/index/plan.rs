//! Turns a package's description into a recipe for each crate, without reading anything.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::CrateRole;
use super::cache::{Slot, Store};
use super::crates::CrateSet;
use super::krate::{CrateId, Extern, Recipe};
use crate::base::symbol::{Sym, Symbols};
use crate::{Crate, Dependency, Package};

pub(super) struct Planned {
    pub(super) recipe: Recipe,
    pub(super) role: CrateRole,
    pub(super) slot: Arc<Slot>,
    /// Only for a crate from a registry or from git.
    pub(super) c_folders: Option<Vec<PathBuf>>,
}

/// A package's crates, each after those whose macros it can use.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) crates: Vec<Planned>,
    positions: FxHashMap<CrateId, usize>,
}

impl Plan {
    pub(super) fn of(package: &Package, store: &Store, models: &CrateSet, symbols: &Symbols) -> Plan {
        let mut ids: FxHashMap<&Path, CrateId> = FxHashMap::default();
        let mut pending = Vec::new();
        for krate in &package.crates {
            let id = store.crate_id(&krate.root);
            if ids.insert(&krate.root, id).is_none() {
                pending.push((krate, id));
            }
        }
        let with_waits = |(krate, id): (_, CrateId)| (krate, id, dependencies(krate, &ids));
        let mut pending: Vec<_> = pending.into_iter().map(with_waits).collect();
        let mut plan = Plan::default();
        while !pending.is_empty() {
            // In a cycle, which a dev-dependency can make, the crate that is listed first goes first.
            // Test: `a_dev_dependency_may_depend_on_the_package`.
            let is_ready = |waits: &[CrateId]| waits.iter().all(|&id| plan.get(id).is_some());
            let (krate, id, mut available) = pending.remove(pending.iter().position(|it| is_ready(&it.2)).unwrap_or(0));
            available.retain(|&id| plan.get(id).is_some());
            let fetched = krate.fetched.as_ref();
            let recipe = Recipe {
                id,
                root: krate.root.clone(),
                edition: krate.edition,
                manifest_dir: krate.manifest_dir.clone(),
                features: fetched.map(|it| it.features.iter().map(|name| symbols.intern(name)).collect()),
                externs: krate.dependencies.iter().map(|it| extern_of(it, &ids, models, symbols)).collect(),
                available,
            };
            let slot = store.slot(&recipe, recipe.available.iter().filter_map(|&id| Some(&*plan.get(id)?.slot)));
            let role = if krate.checked { CrateRole::Checked } else { CrateRole::Dependency };
            plan.positions.insert(id, plan.crates.len());
            plan.crates.push(Planned { recipe, role, slot, c_folders: fetched.map(|it| it.c_folders.clone()) });
        }
        plan
    }

    pub(super) fn get(&self, id: CrateId) -> Option<&Planned> {
        Some(&self.crates[*self.positions.get(&id)?])
    }
}

/// The crates of the package that `krate` depends on, each once.
fn dependencies(krate: &Crate, ids: &FxHashMap<&Path, CrateId>) -> Vec<CrateId> {
    let read = krate.dependencies.iter().filter_map(|(_, dependency)| match dependency {
        Dependency::Read(root) => ids.get(root.as_path()).copied(),
        Dependency::Unread(_) => None,
    });
    let mut seen = FxHashSet::default();
    read.filter(|&id| seen.insert(id)).collect()
}

fn extern_of(
    (name, dependency): &(String, Dependency),
    ids: &FxHashMap<&Path, CrateId>,
    models: &CrateSet,
    symbols: &Symbols,
) -> (Sym, Extern) {
    let name = symbols.intern(name);
    let target = match dependency {
        Dependency::Read(_) if models.model(name).is_some() => Extern::Named(name),
        Dependency::Read(root) => ids.get(root.as_path()).map_or(Extern::Named(name), |&id| Extern::Read(id)),
        Dependency::Unread(real) => Extern::Named(symbols.intern(real)),
    };
    (name, target)
}
