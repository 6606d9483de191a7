//! What lies around a unit, and may share its configuration.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Discovery, Home, Project};

#[derive(Default)]
pub(crate) struct Surroundings {
    /// The root folder of its workspace.
    pub(crate) workspace: Option<PathBuf>,
    /// The configurations of that workspace which its own hides, nearest first.
    pub(crate) hidden: Vec<Arc<Project>>,
    /// Whether its folder has other packages in it.
    pub(crate) has_nested: bool,
}

impl Discovery<'_> {
    pub(super) fn surroundings(&mut self, home: &Home) -> Surroundings {
        let Home::Package(folder) = home else { return Surroundings::default() };
        let root = self.manifest(folder).and_then(|manifest| self.workspace_of(&manifest));
        let workspace = root.map(|root| root.folder.clone());
        let mut hidden = Vec::new();
        if let (Some(root), None) = (&workspace, &self.overrides.config) {
            for [nearer, farther] in self.places_for(folder).array_windows() {
                let is_in_member = nearer.file.parent().is_some_and(|it| it.starts_with(root) && it != root);
                if is_in_member || farther.file.starts_with(root) {
                    hidden.extend(self.project_at(farther));
                }
            }
        }
        Surroundings { workspace, hidden, has_nested: !self.tree(folder).nested.is_empty() }
    }
}
