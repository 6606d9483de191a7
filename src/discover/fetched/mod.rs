//! Follows `Cargo.lock` to the dependencies that cargo has fetched from a registry or from git.

mod features;
mod locate;
mod lock;
mod survey;
mod worth;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use finalint_analyzer::{Dependency, Unreadable};
use finalint_rules::contract::Contracts;

use super::crates::identifier;
use super::manifest::{self, Manifest};
use super::reader::Reader;
use super::{BadFile, Discovery, Shortfall};
use crate::config;
use crate::files::{Source, disk};
use crate::lint::Skipped;
use locate::Locator;
use lock::Lock;
use survey::Survey;
use worth::Worth;

pub(super) use features::Features;
pub(super) use locate::{SourceTable, is_vendored};
pub(super) use lock::LockedId;

/// What all the packages of one discovery share.
#[derive(Default)]
pub(super) struct Cache {
    locks: HashMap<PathBuf, Result<Rc<Lock>, Skipped>>,
    /// By the library's root.
    surveys: HashMap<PathBuf, Rc<Survey>>,
    /// The roots of libraries that are known to have text.
    readable: HashSet<PathBuf>,
    /// The folders in each folder.
    listings: HashMap<PathBuf, Rc<[PathBuf]>>,
    /// By the package's folder.
    shipped: HashMap<PathBuf, Shipped>,
}

type Shipped = Result<Option<(String, Contracts)>, Skipped>;

/// A package of the lock file, on disk.
pub(super) struct Found {
    pub(super) manifest: Rc<Manifest>,
    pub(super) id: LockedId,
}

/// Finds the dependencies of one package's build.
pub(super) struct Fetcher {
    /// The folders that may have the lock file, the likeliest first.
    folders: Vec<PathBuf>,
    locator: Locator,
    /// Whether each package that has been judged concerns C.
    verdicts: HashMap<LockedId, bool>,
    /// What is wrong with a lock file that is used all the same.
    pub(super) flaw: Option<Shortfall>,
}

impl Fetcher {
    pub(super) fn new(discovery: &mut Discovery<'_>, package: &Manifest) -> Fetcher {
        let workspace = discovery.workspace_of(package).map(|root| root.folder.clone());
        Fetcher {
            folders: workspace.into_iter().chain([package.folder.clone()]).collect(),
            locator: Locator::new(&discovery.cargo_configs(&package.folder)),
            verdicts: HashMap::new(),
            flaw: None,
        }
    }

    /// The package behind the `entry` of `user`, which has an `id` if it was fetched itself. `None` if nothing is
    /// lost by leaving it unread.
    pub(super) fn dependency(
        &mut self,
        discovery: &mut Discovery<'_>,
        user: &Manifest,
        id: Option<LockedId>,
        package: &str,
        entry: &toml::Value,
    ) -> Result<Option<Found>, Shortfall> {
        if Dependency::is_modelled(&identifier(package)) || worth::is_never_read(package) {
            return Ok(None);
        } else if discovery.overrides.no_deps {
            return Err(Shortfall::TurnedOff);
        }
        let lock = self.lock(discovery).map_err(Shortfall::Broken)?;
        let mut worth =
            Worth { discovery, locator: &self.locator, lock: &lock, verdicts: &mut self.verdicts, depth: 0 };
        let Some(id) = id else {
            let locked = lock.dependency_of_local(user, package, entry);
            return worth.if_it_concerns_c(locked.ok_or(Shortfall::NotFetched(package.to_owned()))?);
        };
        // An optional dependency that nothing turns on is not in the lock file.
        lock.dependency_of(id, package, entry).map_or(Ok(None), |locked| worth.if_needed_by(user, id, locked))
    }

    /// Where a package's C is: in its own folder, and in that of a crate such as `jq-src`, which its build script
    /// uses to compile the library.
    pub(super) fn c_folders(
        &mut self,
        discovery: &mut Discovery<'_>,
        package: &Manifest,
        id: LockedId,
        shortfalls: &mut BTreeSet<Shortfall>,
    ) -> Vec<PathBuf> {
        let mut folders = vec![package.folder.clone()];
        let Ok(lock) = self.lock(discovery) else { return folders };
        for carrier in lock.dependencies(id).filter(|&it| lock[it].name.replace('_', "-").ends_with("-src")) {
            match self.locator.find(discovery, &lock, carrier) {
                Ok(found) => folders.push(found.manifest.folder.clone()),
                Err(shortfall) => drop(shortfalls.insert(shortfall)),
            }
        }
        folders
    }

    /// With no lock file, it is empty.
    fn lock(&mut self, discovery: &mut Discovery<'_>) -> Result<Rc<Lock>, Skipped> {
        for folder in &self.folders {
            let path = folder.join(lock::FILE_NAME);
            if !discovery.fetched.locks.contains_key(&path) {
                let text = discovery.reader.read(&path);
                if text == Err(Unreadable::Missing) {
                    continue;
                }
                let lock = manifest::parse(&path, text, "dependencies from a registry or from git are not read");
                discovery.fetched.locks.insert(path.clone(), lock.map(Rc::new));
            }
            let lock = discovery.fetched.locks[&path].clone()?;
            if let Some(flaw) = &lock.flaw {
                let reason = format!("{flaw}; the rest of the file is used");
                self.flaw = Some(Shortfall::Broken(Skipped::file(&path, reason)));
            }
            return Ok(lock);
        }
        Ok(Rc::default())
    }
}

/// The contracts in the `finalint.toml` beside a dependency's manifest, or else in the manifest, with the package's name.
pub(super) fn shipped_contracts(discovery: &mut Discovery<'_>, dependency: &Manifest) -> Shipped {
    let known = discovery.fetched.shipped.entry(dependency.folder.clone());
    known.or_insert_with(|| read_shipped(&mut discovery.reader, dependency)).clone()
}

fn read_shipped(reader: &mut Reader<'_>, dependency: &Manifest) -> Shipped {
    let Some(package) = &dependency.package else { return Ok(None) };
    let (mut path, mut table) = (dependency.path(config::FILE_NAME), config::Table::Whole);
    if dependency.has_settings() && !reader.exists(&path) {
        (path, table) = (dependency.path(manifest::FILE_NAME), config::Table::Package);
    }
    let broken = |path: &Path, line, cause: &str| Skipped {
        line,
        ..Skipped::file(path, format!("{cause}; the contracts that `{}` ships are not used", package.name))
    };
    match reader.read(&path) {
        Ok(text) => match config::shipped_contracts(&text, table) {
            Ok(contracts) => Ok(Some((package.name.clone(), contracts))),
            Err(mistake) => {
                let bad = BadFile::new(Source::new(&path, text), mistake);
                Err(broken(&path, Some(bad.span.start().line), &bad.message))
            }
        },
        Err(Unreadable::Missing) => Ok(None),
        Err(unreadable) => Err(broken(&path, None, disk::reason(&unreadable))),
    }
}
