//! `Cargo.lock`: which version of each dependency is built, and where it comes from.

use std::collections::HashMap;
use std::ops::Index;

use semver::Version;
use serde::Deserialize;

use crate::discover::manifest::{self, Manifest};
use crate::discover::patches::Origin;

pub(super) const FILE_NAME: &str = "Cargo.lock";

/// A package's position in its lock file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::discover) struct LockedId(usize);

#[derive(Deserialize)]
pub(super) struct Locked {
    pub(super) name: String,
    pub(super) version: Version,
    /// A package that is found by its path has none.
    pub(super) source: Option<Source>,
    /// Each is `NAME`, and as much of `VERSION (SOURCE)` as tells it from the others.
    #[serde(default)]
    dependencies: Vec<String>,
    /// The package that `[replace]` puts in its place, in the same form.
    replace: Option<String>,
}

/// `registry+ADDRESS`, `sparse+ADDRESS`, or `git+ADDRESS?branch=NAME#COMMIT`.
#[derive(Deserialize)]
pub(super) struct Source(String);

impl Source {
    pub(super) fn origin(&self) -> Origin {
        let address = self.0.split_once('+').map_or(&*self.0, |(_, address)| address);
        Origin::new(address.split(['?', '#']).next().unwrap_or(address))
    }

    /// `None` for a registry.
    pub(super) fn commit(&self) -> Option<&str> {
        Some(self.0.strip_prefix("git+")?.rsplit_once('#')?.1)
    }
}

#[derive(Deserialize)]
struct Document {
    #[serde(default)]
    package: Vec<Locked>,
    /// The oldest files have the workspace's own package here.
    root: Option<Locked>,
}

#[derive(Default, Deserialize)]
#[serde(from = "Document")]
pub(super) struct Lock {
    packages: Vec<Locked>,
    by_name: HashMap<String, Vec<LockedId>>,
}

impl From<Document> for Lock {
    fn from(Document { package: mut packages, root }: Document) -> Lock {
        packages.extend(root);
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (position, package) in packages.iter().enumerate() {
            by_name.entry(package.name.clone()).or_default().push(LockedId(position));
        }
        Lock { packages, by_name }
    }
}

impl Index<LockedId> for Lock {
    type Output = Locked;

    fn index(&self, id: LockedId) -> &Locked {
        &self.packages[id.0]
    }
}

impl Lock {
    pub(super) fn dependencies(&self, id: LockedId) -> impl Iterator<Item = LockedId> {
        self[id].dependencies.iter().filter_map(|reference| self.referred_to(reference))
    }

    /// The fetched package that the `entry` of `user` stands for.
    pub(super) fn dependency_of(&self, user: LockedId, package: &str, entry: &toml::Value) -> Option<LockedId> {
        self.best(self.dependencies(user).filter(|&id| self[id].name == package), entry)
    }

    /// The same for a package that is found by its path. If the lock file does not list it with that dependency, as
    /// just after the manifest is edited, cargo would keep to a version that is locked already.
    pub(super) fn dependency_of_local(&self, user: &Manifest, package: &str, entry: &toml::Value) -> Option<LockedId> {
        let mut own =
            self.named(user.package.as_ref().map_or("", |it| &it.name)).filter(|&id| self[id].source.is_none());
        own.find_map(|id| self.dependency_of(id, package, entry)).or_else(|| self.best(self.named(package), entry))
    }

    fn named(&self, name: &str) -> impl Iterator<Item = LockedId> {
        self.by_name.get(name).into_iter().flatten().copied()
    }

    fn referred_to(&self, reference: &str) -> Option<LockedId> {
        let mut parts = reference.split(' ');
        let (name, version, source) = (parts.next()?, parts.next(), parts.next());
        let version = version.map(Version::parse).transpose().ok()?;
        let fitting = self.named(name).filter(|&id| version.as_ref().is_none_or(|it| *it == self[id].version));
        // A reference leaves out the commit.
        let source = source.and_then(|source| source.trim_matches(['(', ')']).split('#').next());
        fitting.min_by_key(|&id| self[id].source.as_ref().and_then(|it| it.0.split('#').next()) != source)
    }

    /// Of the versions that fit, the highest. One from another source than the entry's is there by a `[patch]`.
    fn best(&self, candidates: impl Iterator<Item = LockedId>, entry: &toml::Value) -> Option<LockedId> {
        let (requirement, origin) = (manifest::requirement(entry), Origin::of(entry));
        let fits = |&id: &LockedId| requirement.as_ref().is_none_or(|it| it.matches(&self[id].version));
        let rank = |id: LockedId| Some((origin.may_be(&self[id].source.as_ref()?.origin()), &self[id].version));
        let best = candidates.filter(fits).filter(|&id| rank(id).is_some()).max_by_key(|&id| rank(id))?;
        Some(self[best].replace.as_ref().and_then(|reference| self.referred_to(reference)).unwrap_or(best))
    }
}
