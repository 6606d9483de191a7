//! Which packages belong to a Cargo workspace.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Discovery;
use super::manifest::{FILE_NAME, Manifest};
use crate::paths;

impl Manifest {
    /// Whether `workspace.exclude` holds for the package in `folder`. Cargo compares prefixes and
    /// expands no glob: `exclude = ["x"]` beats `members = ["x/*"]`, but not `members = ["x/a"]`.
    fn excludes(&self, folder: &Path) -> bool {
        let lists = |entries: &[String]| entries.iter().any(|entry| folder.starts_with(self.path(entry)));
        self.workspace.as_ref().is_some_and(|workspace| lists(&workspace.exclude) && !lists(&workspace.members))
    }
}

impl Discovery<'_> {
    /// The manifest that `member` inherits from.
    pub(super) fn workspace_of(&mut self, member: &Manifest) -> Option<Rc<Manifest>> {
        match member.package.as_ref().and_then(|package| package.workspace.as_ref()) {
            Some(root) => self.manifest(&member.path(root)),
            None => self.workspace_around(&member.folder),
        }
    }

    /// The nearest workspace at or above `folder` that does not exclude it. A manifest that does not
    /// parse may be one.
    pub(super) fn workspace_around(&mut self, folder: &Path) -> Option<Rc<Manifest>> {
        let mut manifests = folder.ancestors().filter_map(|up| self.manifest(up));
        manifests.find(|manifest| match manifest.workspace {
            Some(_) => manifest.folder == folder || !manifest.excludes(folder),
            None => manifest.broken.is_some(),
        })
    }

    /// The folders of the packages that `cargo build --workspace` builds: those that `members`
    /// lists, and their path dependencies under the root.
    pub(super) fn members(&mut self, root: &Manifest) -> Rc<BTreeSet<PathBuf>> {
        if let Some(members) = self.members.get(&root.folder) {
            return members.clone();
        }
        let mut members = BTreeSet::new();
        let mut pending = Vec::new();
        if let Some(workspace) = &root.workspace {
            pending = self.matching(root, &workspace.members);
            pending.push(root.folder.clone());
        }
        while let Some(folder) = pending.pop() {
            if members.contains(&folder) || root.excludes(&folder) {
                continue;
            }
            let Some(member) = self.manifest(&folder).filter(|manifest| manifest.is_package()) else {
                continue;
            };
            for (key, entry) in member.all_dependencies() {
                let (owner, entry) = member.inherited(Some(root), key, entry);
                let dependency = owner.path_in(entry).map(|path| paths::resolve(&path));
                pending.extend(dependency.filter(|path| path.starts_with(&root.folder)));
            }
            members.insert(folder);
        }
        self.members.entry(root.folder.clone()).or_insert(Rc::new(members)).clone()
    }

    /// The folders with a manifest that a list such as `workspace.members` matches.
    pub(super) fn matching(&mut self, root: &Manifest, entries: &[String]) -> Vec<PathBuf> {
        // The folder may be called `[old]`, which must not be taken for a pattern.
        let base = PathBuf::from(glob::Pattern::escape(&root.folder.to_string_lossy()));
        let mut folders = Vec::new();
        for entry in entries {
            // `glob` would follow loops of links without end for a `**`, which our own walk does not.
            if entry.contains("**") {
                let pattern = glob::Pattern::new(&paths::normalise(&base.join(entry)).to_string_lossy());
                let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
                let is_match =
                    |folder: &PathBuf| pattern.as_ref().is_ok_and(|it| it.matches_path_with(folder, options));
                folders.extend(self.nested_under(&root.folder).into_iter().filter(is_match));
            } else {
                let matches = glob::glob(&base.join(entry).to_string_lossy()).into_iter().flatten().flatten();
                folders.extend(matches.map(|folder| paths::resolve(&folder)));
            }
        }
        folders.retain(|folder| folder.join(FILE_NAME).exists());
        folders
    }

    /// The packages and projects under `root` at any depth, but for those that git ignores.
    fn nested_under(&mut self, root: &Path) -> BTreeSet<PathBuf> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![root.to_owned()]);
        while let Some(folder) = pending.pop() {
            pending.extend(self.tree(&folder).nested.iter().filter(|it| found.insert((*it).clone())).cloned());
        }
        found
    }
}
