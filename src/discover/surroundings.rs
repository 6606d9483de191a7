//! What lies around a unit, and may share its configuration.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Discovery, Home, Project};
use crate::paths;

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
    pub(super) fn surroundings(&mut self, home: &Home, own: &Arc<Project>) -> Surroundings {
        let Home::Package(folder) = home else { return Surroundings::default() };
        let root = self.manifest(folder).and_then(|manifest| self.workspace_of(&manifest));
        let workspace = root.map(|root| root.folder.clone());
        let (mut hidden, mut nearest) = (Vec::new(), own.clone());
        while self.overrides.config.is_none()
            && let (Some(root), Some(file)) = (&workspace, &nearest.file)
            && let Some(above) = paths::folder_of(&file.path).parent().filter(|above| above.starts_with(root))
            && let Ok(project) = self.projects.governing(&mut self.reader, above)
        {
            hidden.push(project.clone());
            nearest = project;
        }
        Surroundings { workspace, hidden, has_nested: !self.tree(folder).nested.is_empty() }
    }
}
