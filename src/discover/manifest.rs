//! The parts of `Cargo.toml` that say which crates there are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use finalint_analyzer::Unreadable;
use serde::Deserialize;

use super::{BadFile, Discovery};
use crate::files::{Source, disk};
use crate::lint::Skipped;
use crate::paths;

pub(super) const FILE_NAME: &str = "Cargo.toml";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Manifest {
    #[serde(skip)]
    pub(super) folder: PathBuf,
    /// Why the file could not be used. The package then has cargo's default layout.
    #[serde(skip)]
    pub(super) broken: Option<Skipped>,
    #[serde(alias = "project")]
    pub(super) package: Option<PackageTable>,
    pub(super) workspace: Option<WorkspaceTable>,
    pub(super) lib: Option<Target>,
    pub(super) bin: Vec<Target>,
    pub(super) test: Vec<Target>,
    pub(super) example: Vec<Target>,
    pub(super) bench: Vec<Target>,
    #[serde(flatten)]
    pub(super) requirements: Requirements,
    pub(super) target: BTreeMap<String, Requirements>,
    pub(super) patch: BTreeMap<String, Table>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct PackageTable {
    pub(super) name: String,
    /// A year, or `{ workspace = true }`.
    pub(super) edition: Option<toml::Value>,
    /// A path, or whether to look for `build.rs`.
    pub(super) build: Option<toml::Value>,
    workspace: Option<PathBuf>,
    pub(super) autolib: Option<bool>,
    pub(super) autobins: Option<bool>,
    pub(super) autotests: Option<bool>,
    pub(super) autoexamples: Option<bool>,
    pub(super) autobenches: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct WorkspaceTable {
    pub(super) package: PackageTable,
    pub(super) dependencies: Table,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Target {
    pub(super) name: Option<String>,
    pub(super) path: Option<PathBuf>,
    pub(super) edition: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct Requirements {
    pub(super) dependencies: Table,
    #[serde(alias = "dev_dependencies")]
    pub(super) dev_dependencies: Table,
    #[serde(alias = "build_dependencies")]
    pub(super) build_dependencies: Table,
}

/// Dependencies by name. Each is a version or a table.
pub(super) type Table = BTreeMap<String, toml::Value>;

impl Manifest {
    pub(super) fn is_package(&self) -> bool {
        self.package.is_some() || self.workspace.is_none()
    }

    pub(super) fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        paths::normalise(&self.folder.join(relative))
    }
}

impl Discovery<'_> {
    pub(super) fn manifest(&mut self, folder: &Path) -> Option<Rc<Manifest>> {
        if !self.manifests.contains_key(folder) {
            let manifest = self.load_manifest(folder).map(Rc::new);
            self.manifests.insert(folder.to_owned(), manifest);
        }
        self.manifests[folder].clone()
    }

    fn load_manifest(&mut self, folder: &Path) -> Option<Manifest> {
        let path = folder.join(FILE_NAME);
        let broken = |line, cause: &str| Manifest {
            broken: Some(Skipped {
                path: path.clone(),
                line,
                reason: format!("{cause}; cargo's default layout is assumed"),
            }),
            ..Manifest::default()
        };
        let mut manifest = match self.read(&path) {
            Err(Unreadable::Missing) => return None,
            Err(unreadable) => broken(None, disk::reason(&unreadable)),
            Ok(text) => toml::from_str(&text).unwrap_or_else(|error| {
                let bad = BadFile::new(Source::new(&path, text.clone()), error.into());
                broken(Some(bad.span.start().line), &bad.message)
            }),
        };
        manifest.folder = folder.to_owned();
        Some(manifest)
    }

    /// The manifest that `member` inherits from.
    pub(super) fn workspace_of(&mut self, member: &Manifest) -> Option<Rc<Manifest>> {
        let package = member.package.as_ref();
        if let Some(root) = package.and_then(|package| package.workspace.as_ref()) {
            return self.manifest(&member.path(root));
        }
        let mut manifests = member.folder.ancestors().filter_map(|up| self.manifest(up));
        manifests.find(|manifest| manifest.workspace.is_some() || manifest.broken.is_some())
    }
}
