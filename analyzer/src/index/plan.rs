//! Turns a package's description into a recipe for each crate, without reading anything.

use std::collections::{BTreeMap, BTreeSet};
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
        let waits: Vec<_> = pending.iter().map(|(krate, _)| dependencies(krate, &ids)).collect();
        let mut plan = Plan::default();
        for position in build_order(pending.iter().map(|it| it.1), &waits) {
            let (krate, id) = pending[position];
            let available = waits[position].iter().copied().filter(|&id| plan.get(id).is_some()).collect();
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

/// The positions of the crates, each after those that it waits for, and otherwise as they are listed.
///
/// In a cycle, which a dev-dependency can make, the crate that is listed first goes first.
/// Test: `a_dev_dependency_may_depend_on_the_package`.
fn build_order(ids: impl Iterator<Item = CrateId>, waits: &[Vec<CrateId>]) -> Vec<usize> {
    let positions: FxHashMap<CrateId, usize> = ids.zip(0..).collect();
    let mut users = vec![Vec::new(); waits.len()];
    for (user, dependencies) in waits.iter().enumerate() {
        for id in dependencies {
            users[positions[id]].push(user);
        }
    }
    // For each crate that has no place yet, how many of its dependencies have none either.
    let mut left: BTreeMap<usize, usize> = waits.iter().map(Vec::len).enumerate().collect();
    let mut ready: BTreeSet<usize> = left.keys().copied().filter(|&it| waits[it].is_empty()).collect();
    let mut order = Vec::new();
    while let Some(next) = ready.pop_first().or_else(|| left.keys().next().copied()) {
        left.remove(&next);
        order.push(next);
        for user in &users[next] {
            if let Some(count) = left.get_mut(user) {
                *count -= 1;
                if *count == 0 {
                    ready.insert(*user);
                }
            }
        }
    }
    order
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
