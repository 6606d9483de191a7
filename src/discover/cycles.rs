//! Finds packages that depend on themselves, which cargo refuses to build.

use std::collections::HashSet;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use super::{Discovery, Shortfall, manifest};
use crate::lint::Skipped;
use crate::paths;

/// How many packages of a cycle are named.
const NAMES_SHOWN: usize = 6;

/// The first cycle that the `starts` lead to. The nodes that lead to none are added to `clear`, and not searched again.
pub(super) fn find<Node: Clone + Eq + Hash>(
    starts: impl IntoIterator<Item = Node>,
    clear: &mut HashSet<Node>,
    mut successors: impl FnMut(&Node) -> Vec<Node>,
) -> Option<Vec<Node>> {
    // The way from a start to the present node. `pending` has the starts, and then the successors of each step.
    let (mut way, mut on_way) = (Vec::new(), HashSet::new());
    let mut pending = vec![Vec::from_iter(starts).into_iter()];
    while let Some(rest) = pending.last_mut() {
        match rest.next() {
            Some(node) if clear.contains(&node) => {}
            Some(node) if on_way.contains(&node) => {
                return Some(way.into_iter().skip_while(|it| *it != node).collect());
            }
            Some(node) => {
                pending.push(successors(&node).into_iter());
                on_way.insert(node.clone());
                way.push(node);
            }
            None => {
                pending.pop();
                clear.extend(way.pop().and_then(|node| on_way.take(&node)));
            }
        }
    }
    None
}

/// The cause in a notice, from the names of the packages in the cycle.
pub(super) fn described<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
    if names.len() > NAMES_SHOWN {
        let more = names.split_off(NAMES_SHOWN).len();
        names.push(format!("{more} more"));
    }
    names.extend(names.first().cloned());
    format!("a cycle of dependencies: {}", names.join(" -> "))
}

impl Discovery<'_> {
    /// A cycle among the path dependencies of the package in `folder`. One through a development dependency is allowed.
    pub(super) fn path_cycle(&mut self, folder: &Path) -> Option<Shortfall> {
        let mut clear = std::mem::take(&mut self.acyclic);
        let cycle = find([folder.to_owned()], &mut clear, |folder| self.path_dependencies(folder));
        self.acyclic = clear;
        let mut cycle = cycle?;
        // Each package that leads to the cycle is to tell of it in the same words.
        let first = cycle.iter().enumerate().min_by_key(|(_, folder)| *folder)?.0;
        cycle.rotate_left(first);
        let manifests: Vec<_> = cycle.iter().filter_map(|folder| self.manifest(folder)).collect();
        let names = manifests.iter().map(|it| it.package.as_ref().map_or("?", |table| &table.name));
        let reason = format!("{}; names that go through it may not be found", described(names));
        Some(Shortfall::Broken(Skipped::file(&cycle[0].join(manifest::FILE_NAME), reason)))
    }

    fn path_dependencies(&mut self, folder: &Path) -> Vec<PathBuf> {
        let Some(manifest) = self.manifest(folder) else { return Vec::new() };
        let root = self.workspace_of(&manifest);
        let entries = manifest.platforms().flat_map(|platform| &platform.dependencies);
        let inherited = entries.map(|(key, written)| manifest.inherited(root.as_deref(), key, written));
        inherited.filter_map(|(owner, entry)| Some(paths::resolve(&owner.path_in(entry)?))).collect()
    }
}
