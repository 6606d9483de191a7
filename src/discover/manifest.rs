//! The parts of `Cargo.toml` that say which crates there are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use finalint_analyzer::Unreadable;
use semver::VersionReq;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{BadFile, Discovery};
use crate::files::{Source, disk};
use crate::lint::Skipped;
use crate::paths;

pub(super) const FILE_NAME: &str = "Cargo.toml";

/// What a walk does about a manifest that it cannot use.
pub(super) const FALLBACK: &str = "cargo's default layout is assumed";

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
    pub(super) features: BTreeMap<String, Vec<String>>,
    pub(super) patch: PatchTables,
    pub(super) replace: Table,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct PackageTable {
    pub(super) name: String,
    /// A year, or `{ workspace = true }`.
    pub(super) edition: Option<toml::Value>,
    /// A path, or whether to look for `build.rs`.
    pub(super) build: Option<toml::Value>,
    /// A number, or `{ workspace = true }`.
    pub(super) version: Option<toml::Value>,
    pub(super) workspace: Option<PathBuf>,
    /// The C library that it links.
    pub(super) links: Option<String>,
    metadata: Option<toml::Value>,
    pub(super) autolib: Option<bool>,
    pub(super) autobins: Option<bool>,
    pub(super) autotests: Option<bool>,
    pub(super) autoexamples: Option<bool>,
    pub(super) autobenches: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct WorkspaceTable {
    pub(super) members: Vec<String>,
    #[serde(rename = "default-members")]
    pub(super) default_members: Option<Vec<String>>,
    pub(super) exclude: Vec<String>,
    pub(super) package: PackageTable,
    pub(super) dependencies: Table,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Target {
    pub(super) name: Option<String>,
    pub(super) path: Option<PathBuf>,
    pub(super) edition: Option<String>,
    #[serde(rename = "proc-macro", alias = "proc_macro")]
    pub(super) proc_macro: bool,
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

/// The tables of `[patch]`, by the registry or repository that each is for.
pub(super) type PatchTables = BTreeMap<String, Table>;

impl Manifest {
    pub(super) fn is_package(&self) -> bool {
        self.package.is_some() || self.workspace.is_none()
    }

    /// Whether it has `[package.metadata.finalint]`.
    pub(super) fn has_settings(&self) -> bool {
        self.package.as_ref().and_then(|package| package.metadata.as_ref()?.get("finalint")).is_some()
    }

    pub(super) fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        paths::normalise(&self.folder.join(relative))
    }

    /// Where the library's root is, if there is such a file.
    pub(super) fn library_root(&self) -> Option<PathBuf> {
        match &self.lib {
            Some(Target { path: Some(path), .. }) => Some(self.path(path)),
            None if self.package.as_ref().and_then(|table| table.autolib) == Some(false) => None,
            _ => Some(self.path("src/lib.rs")),
        }
    }

    /// The `path` of one of this manifest's dependencies.
    pub(super) fn path_in(&self, entry: &toml::Value) -> Option<PathBuf> {
        Some(self.path(entry.get("path")?.as_str()?))
    }

    /// The dependencies for each platform, and then those for all.
    pub(super) fn platforms(&self) -> impl Iterator<Item = &Requirements> {
        self.target.values().chain([&self.requirements])
    }

    pub(super) fn all_dependencies(&self) -> impl Iterator<Item = (&String, &toml::Value)> {
        self.platforms().flat_map(|it| [&it.dependencies, &it.dev_dependencies, &it.build_dependencies]).flatten()
    }

    /// A dependency's real entry, with the manifest that has it: `root` for `key.workspace = true`.
    pub(super) fn inherited<'a>(
        &'a self,
        root: Option<&'a Manifest>,
        key: &str,
        entry: &'a toml::Value,
    ) -> (&'a Manifest, &'a toml::Value) {
        let inherited = entry.get("workspace").and_then(|_| {
            let entry = root?.workspace.as_ref()?.dependencies.get(key)?;
            Some((root?, entry))
        });
        inherited.unwrap_or((self, entry))
    }

    /// The folders of the crate roots that lie outside the package, as in `lib.path = "../src/lib.rs"`.
    pub(super) fn outside_folders(&self) -> Vec<PathBuf> {
        let targets = [self.lib.as_slice(), &self.bin, &self.test, &self.example, &self.bench].into_iter().flatten();
        let script = self.package.as_ref().and_then(|package| package.build.as_ref()?.as_str());
        let roots = targets.filter_map(|target| target.path.as_deref()).chain(script.map(Path::new));
        let folders = roots.map(|root| paths::folder_of(&self.path(root)).to_owned());
        folders.filter(|folder| !folder.starts_with(&self.folder)).collect()
    }
}

/// The package that a dependency or a patch is about, which `package = "…"` sets apart from its key.
pub(super) fn package_name<'a>(key: &'a str, entry: &'a toml::Value) -> &'a str {
    entry.get("package").and_then(toml::Value::as_str).unwrap_or(key)
}

/// The versions that a dependency allows, if it says.
pub(super) fn requirement(entry: &toml::Value) -> Option<VersionReq> {
    VersionReq::parse(entry.get("version").unwrap_or(entry).as_str()?).ok()
}

/// Parses one of cargo's files. The skip for one that cannot be used ends with `consequence`.
pub(super) fn parse<T: DeserializeOwned>(
    path: &Path,
    text: Result<Arc<str>, Unreadable>,
    consequence: &str,
) -> Result<T, Skipped> {
    let skip = |line, cause: &str| Skipped { path: path.to_owned(), line, reason: format!("{cause}; {consequence}") };
    let text = text.map_err(|unreadable| skip(None, disk::reason(&unreadable)))?;
    toml::from_str(&text).map_err(|error| {
        let bad = BadFile::new(Source::new(path, text.clone()), error.into());
        skip(Some(bad.span.start().line), &bad.message)
    })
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
        let text = self.reader.read(&path);
        if text == Err(Unreadable::Missing) {
            return None;
        }
        let parsed = parse(&path, text, FALLBACK);
        let manifest = parsed.unwrap_or_else(|skip| Manifest { broken: Some(skip), ..Manifest::default() });
        Some(Manifest { folder: folder.to_owned(), ..manifest })
    }
}
