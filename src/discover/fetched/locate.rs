//! Finds the folder in which cargo has put a locked package.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::Deserialize;
use walkdir::WalkDir;

use super::Found;
use super::lock::{Lock, Locked, LockedId};
use crate::discover::manifest::{self, Manifest};
use crate::discover::patches::{CargoConfig, Origin};
use crate::discover::{Discovery, Shortfall};
use crate::lint::Skipped;
use crate::paths;

/// How many folders deep a package may lie in a git checkout.
const CHECKOUT_DEPTH: usize = 6;

/// One `[source.NAME]` of cargo's configuration.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(in crate::discover) struct SourceTable {
    replace_with: Option<String>,
    directory: Option<PathBuf>,
    #[serde(alias = "git")]
    registry: Option<String>,
}

/// The sources that one build has.
pub(super) struct Locator {
    sources: BTreeMap<String, SourceTable>,
    cargo_home: Option<PathBuf>,
}

impl Locator {
    /// `configs` come strongest first, and cargo merges them key by key.
    pub(super) fn new(configs: &[Rc<CargoConfig>]) -> Locator {
        let mut sources = BTreeMap::<String, SourceTable>::new();
        for config in configs {
            for (name, table) in &config.source {
                let merged = sources.entry(name.clone()).or_default();
                let directory = || Some(paths::resolve(&config.base().join(table.directory.as_ref()?)));
                merged.directory = merged.directory.take().or_else(directory);
                merged.replace_with = merged.replace_with.take().or(table.replace_with.clone());
                merged.registry = merged.registry.take().or(table.registry.clone());
            }
        }
        Locator { sources, cargo_home: home::cargo_home().ok().map(|home| paths::resolve(&home)) }
    }

    pub(super) fn find(&self, discovery: &mut Discovery<'_>, lock: &Lock, id: LockedId) -> Result<Found, Shortfall> {
        let name = &lock[id].name;
        let manifest = self.manifest(discovery, &lock[id]).ok_or_else(|| Shortfall::NotFetched(name.clone()))?;
        let Some(broken) = &manifest.broken else { return Ok(Found { manifest, id }) };
        let cause = broken.reason.rsplit_once(';').map_or(&*broken.reason, |(cause, _)| cause);
        Err(Shortfall::Broken(Skipped { reason: format!("{cause}; `{name}` is not read"), ..broken.clone() }))
    }

    fn manifest(&self, discovery: &mut Discovery<'_>, package: &Locked) -> Option<Rc<Manifest>> {
        let source = package.source.as_ref()?;
        let origin = source.origin();
        let replacement = self.replacement(&origin);
        if let Some(directory) = replacement.and_then(|name| self.sources.get(name)?.directory.as_ref()) {
            return in_directory(discovery, directory, package);
        }
        let home = self.cargo_home.as_ref()?;
        match source.commit() {
            Some(commit) => in_checkouts(discovery, &home.join("git/checkouts"), commit, package),
            // A mirror has the same packages under a name of its own.
            None if replacement.is_some() => in_registries(discovery, home, &Origin::CratesIo, package),
            None => in_registries(discovery, home, &origin, package),
        }
    }

    /// The name at the end of the chain of `replace-with`, if the origin is replaced.
    fn replacement(&self, origin: &Origin) -> Option<&String> {
        let is_origin = |name: &str, table: &SourceTable| {
            let address = table.registry.as_deref().unwrap_or(name);
            Origin::new(address.trim_start_matches("sparse+")) == *origin
        };
        let first = self.sources.iter().find_map(|(name, it)| it.replace_with.as_ref().filter(|_| is_origin(name, it)));
        let chain = std::iter::successors(first, |&name| self.sources.get(name)?.replace_with.as_ref());
        chain.take(self.sources.len()).last()
    }
}

/// Whether the package in `folder` is another's dependency, which `cargo vendor` has copied there.
pub(in crate::discover) fn is_vendored(discovery: &mut Discovery<'_>, folder: &Path) -> bool {
    let directory = paths::folder_of(folder);
    folder.join(".cargo-checksum.json").exists() && {
        let locator = Locator::new(&discovery.cargo_configs(directory));
        locator.sources.values().any(|source| source.directory.as_deref() == Some(directory))
    }
}

/// A folder there may have any name, though `cargo vendor` uses one of two.
fn in_directory(discovery: &mut Discovery<'_>, directory: &Path, package: &Locked) -> Option<Rc<Manifest>> {
    let usual = [format!("{}-{}", package.name, package.version), package.name.clone()].map(|it| directory.join(it));
    let all = listing(discovery, directory);
    let is_package = |manifest: &Rc<Manifest>| match &manifest.package {
        Some(table) => {
            let version = table.version.as_ref().and_then(toml::Value::as_str);
            table.name == package.name && version.is_none_or(|it| it == package.version.to_string())
        }
        None => manifest.broken.is_some() && usual.contains(&manifest.folder),
    };
    usual.iter().chain(&*all).filter_map(|folder| discovery.manifest(folder)).find(is_package)
}

/// Each registry has a folder `HOST-HASH`. The hash differs between releases of cargo, so only the host is matched.
fn in_registries(
    discovery: &mut Discovery<'_>,
    cargo_home: &Path,
    origin: &Origin,
    package: &Locked,
) -> Option<Rc<Manifest>> {
    let mut registries = listing(discovery, &cargo_home.join("registry/src")).to_vec();
    let name = |folder: &PathBuf| folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    match origin {
        Origin::Address(address) => {
            let authority = address.split('/').nth(2).unwrap_or_default();
            let host = authority.rsplit('@').next().and_then(|it| it.split(':').next()).unwrap_or_default();
            registries.retain(|folder| name(folder).rsplit_once('-').is_some_and(|(own, _)| own == host));
        }
        _ => registries.sort_by_key(|folder| !name(folder).contains("crates.io")),
    }
    let release = format!("{}-{}", package.name, package.version);
    registries.iter().find_map(|registry| discovery.manifest(&registry.join(&release)))
}

/// Each repository has a folder, and in that each commit has one, named by its first digits.
fn in_checkouts(
    discovery: &mut Discovery<'_>,
    checkouts: &Path,
    commit: &str,
    package: &Locked,
) -> Option<Rc<Manifest>> {
    let is_commit = |folder: &&PathBuf| folder.file_name().is_some_and(|it| commit.starts_with(&*it.to_string_lossy()));
    let mut broken = None;
    for repository in listing(discovery, checkouts).iter() {
        for checkout in listing(discovery, repository).iter().filter(is_commit) {
            let walk = WalkDir::new(checkout).max_depth(CHECKOUT_DEPTH + 1).sort_by_file_name().into_iter();
            let entries = walk.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
            let mut files: Vec<_> = entries.flatten().filter(|it| it.file_name() == manifest::FILE_NAME).collect();
            // A fixture or a template further down may have the same name.
            files.sort_by_key(walkdir::DirEntry::depth);
            for manifest in files.iter().filter_map(|file| discovery.manifest(paths::folder_of(file.path()))) {
                if manifest.package.as_ref().is_some_and(|table| table.name == package.name) {
                    return Some(manifest);
                } else if manifest.broken.is_some() {
                    broken.get_or_insert(manifest);
                }
            }
        }
    }
    broken
}

/// The folders in `folder`, in order.
fn listing(discovery: &mut Discovery<'_>, folder: &Path) -> Rc<[PathBuf]> {
    discovery.reader.consult(folder);
    let list = || {
        let mut all: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
        all.retain(|path| path.is_dir());
        all.sort();
        all.into()
    };
    discovery.fetched.listings.entry(folder.to_owned()).or_insert_with(list).clone()
}
