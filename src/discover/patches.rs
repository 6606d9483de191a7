//! The folders that stand in for dependencies from a registry or from git.
//!
//! Only the workspace that is built has a say. The `[patch]` of a path dependency that lies in
//! another workspace does nothing, and ours applies to that dependency too.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use finalint_analyzer::Unreadable;
use semver::Version;
use serde::Deserialize;

use super::Discovery;
use super::fetched::SourceTable;
use super::manifest::{self, Manifest, PatchTables};
use crate::lint::Skipped;
use crate::paths;

/// Where a dependency comes from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    CratesIo,
    /// Another registry, by the name that cargo's configuration gives it.
    Registry(String),
    /// A git repository, or a registry's index.
    Address(String),
}

impl Origin {
    /// Cargo takes `https://host/a.git` and `https://host/a/` for the same.
    pub(super) fn new(name: &str) -> Origin {
        let name = name.trim_end_matches('/').trim_end_matches(".git").to_lowercase();
        match &*name {
            "crates-io" | "https://github.com/rust-lang/crates.io-index" => Origin::CratesIo,
            _ if name.contains(':') => Origin::Address(name),
            _ => Origin::Registry(name),
        }
    }

    pub(super) fn of(entry: &toml::Value) -> Origin {
        let named = ["git", "registry"].iter().find_map(|key| entry.get(key)?.as_str());
        named.map_or(Origin::CratesIo, Origin::new)
    }

    /// Registries' addresses are not looked up, so any address may be that of a named registry.
    pub(super) fn may_be(&self, patched: &Origin) -> bool {
        self == patched || matches!((self, patched), (Origin::Registry(_), Origin::Address(_)))
    }
}

/// A folder that is used in place of a package.
pub(super) struct Patch {
    /// None for any origin.
    origin: Option<Origin>,
    package: String,
    folder: PathBuf,
}

/// The parts of one `.cargo/config.toml` that replace packages and their sources.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct CargoConfig {
    #[serde(skip)]
    file: PathBuf,
    #[serde(skip)]
    broken: Option<Skipped>,
    /// Further files, each a path or `{ path = … }`.
    include: Vec<toml::Value>,
    patch: PatchTables,
    paths: Vec<PathBuf>,
    pub(super) source: BTreeMap<String, SourceTable>,
}

impl CargoConfig {
    /// Paths start at the folder that holds `.cargo`.
    pub(super) fn base(&self) -> &Path {
        paths::folder_of(paths::folder_of(&self.file))
    }
}

impl Discovery<'_> {
    /// The patches of a build of `package`, strongest first.
    pub(super) fn patches(&mut self, package: &Manifest, skipped: &mut Vec<Skipped>) -> Vec<Patch> {
        let workspace = self.workspace_of(package);
        let root = workspace.as_deref().unwrap_or(package);
        let configs = self.cargo_configs(&package.folder);
        let mut patches = Vec::new();
        for config in &configs {
            skipped.extend(config.broken.clone());
            for path in &config.paths {
                let folder = paths::resolve(&config.base().join(path));
                if let Some(package) = self.manifest(&folder).as_ref().and_then(|it| it.package.as_ref()) {
                    patches.push(Patch { origin: None, package: package.name.clone(), folder });
                }
            }
        }
        let tables = configs.iter().map(|config| (config.base(), &config.patch));
        let mut seen = HashSet::new();
        for (base, tables) in tables.chain([(&*root.folder, &root.patch)]) {
            for (origin, table) in tables {
                let origin = Origin::new(origin);
                for (key, entry) in table {
                    // An entry that points at git has no folder, but it hides the weaker ones.
                    let is_first = seen.insert((origin.clone(), key));
                    if is_first && let Some(path) = entry.get("path").and_then(toml::Value::as_str) {
                        let package = manifest::package_name(key, entry).to_owned();
                        let folder = paths::normalise(&base.join(path));
                        patches.push(Patch { origin: Some(origin.clone()), package, folder });
                    }
                }
            }
        }
        // The older form: `[replace]`, with keys such as `"libz-sys:1.1.0"`.
        for (key, entry) in &root.replace {
            if let (Some(package), Some(folder)) = (key.split([':', '@']).next(), root.path_in(entry)) {
                patches.push(Patch { origin: None, package: package.to_owned(), folder });
            }
        }
        patches
    }

    /// The folder that stands in for the dependency `entry` on `package`.
    pub(super) fn patched(&mut self, patches: &[Patch], package: &str, entry: &toml::Value) -> Option<PathBuf> {
        let origin = Origin::of(entry);
        let requirement = manifest::requirement(entry);
        let mut candidates =
            patches.iter().filter(|it| it.package == package && it.origin.as_ref().is_none_or(|it| origin.may_be(it)));
        // Two keys may patch two versions of one package. A patch of another version is not used.
        let fitting = candidates.find(|patch| match (&requirement, self.version_in(&patch.folder)) {
            (Some(requirement), Some(version)) => requirement.matches(&version),
            _ => true,
        });
        Some(fitting?.folder.clone())
    }

    fn version_in(&mut self, folder: &Path) -> Option<Version> {
        let manifest = self.manifest(&paths::resolve(folder))?;
        let version = match manifest.package.as_ref()?.version.clone()? {
            toml::Value::Table(_) => self.workspace_of(&manifest)?.workspace.as_ref()?.package.version.clone()?,
            version => version,
        };
        Version::parse(version.as_str()?).ok()
    }

    /// The files that cargo reads when it is run in `folder`, strongest first.
    pub(super) fn cargo_configs(&mut self, folder: &Path) -> Vec<Rc<CargoConfig>> {
        let mut pending = Vec::new();
        for dot_cargo in folder.ancestors().map(|up| up.join(".cargo")).chain(home::cargo_home().ok()) {
            // Where both exist, cargo takes the older name.
            let mut names = ["config", "config.toml"].into_iter();
            pending.extend(names.find_map(|name| self.cargo_config(&dot_cargo.join(name))));
        }
        pending.reverse();
        let mut configs = Vec::<Rc<CargoConfig>>::new();
        while let Some(config) = pending.pop() {
            if configs.iter().any(|earlier| earlier.file == config.file) {
                continue;
            }
            // A file is stronger than those that it includes, and a later one than an earlier.
            for path in config.include.iter().filter_map(|entry| entry.get("path").unwrap_or(entry).as_str()) {
                pending.extend(self.cargo_config(&paths::resolve(&paths::folder_of(&config.file).join(path))));
            }
            configs.push(config);
        }
        configs
    }

    fn cargo_config(&mut self, file: &Path) -> Option<Rc<CargoConfig>> {
        if !self.cargo_configs.contains_key(file) {
            let text = self.reader.read(file);
            let config = if text == Err(Unreadable::Missing) {
                None
            } else {
                let parsed = manifest::parse(file, text, "its patches are not followed");
                let config = parsed.unwrap_or_else(|skip| CargoConfig { broken: Some(skip), ..CargoConfig::default() });
                Some(Rc::new(CargoConfig { file: file.to_owned(), ..config }))
            };
            self.cargo_configs.insert(file.to_owned(), config);
        }
        self.cargo_configs[file].clone()
    }
}
