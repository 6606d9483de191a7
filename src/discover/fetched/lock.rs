//! `Cargo.lock`: which version of each dependency is built, and where it comes from.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Index;

use semver::Version;
use serde::Deserialize;

use crate::discover::cycles;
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

    /// As a reference has it.
    fn without_commit(&self) -> &str {
        self.0.split_once('#').map_or(&self.0, |(rest, _)| rest)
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

/// What a reference says of a package: its name, and perhaps its version, and then perhaps its source.
type Key<'a> = (&'a str, Option<Version>, Option<&'a str>);

/// What each reference to a package stands for.
struct References<'a>(HashMap<Key<'a>, LockedId>);

impl<'a> References<'a> {
    fn to(packages: &'a [Locked]) -> References<'a> {
        let mut ids = HashMap::new();
        // A reference with no source is to the package that has none, if there is such a one.
        let (local, fetched): (Vec<_>, Vec<_>) = packages.iter().enumerate().partition(|(_, it)| it.source.is_none());
        for (position, Locked { name, version, source, .. }) in local.into_iter().chain(fetched) {
            let source = source.as_ref().map(Source::without_commit);
            for (version, source) in [(None, None), (Some(version), None), (Some(version), source)] {
                ids.entry((&**name, version.cloned(), source)).or_insert(LockedId(position));
            }
        }
        References(ids)
    }

    fn get(&self, reference: &'a str) -> Option<LockedId> {
        let mut parts = reference.split(' ');
        let (name, version, source) = (parts.next()?, parts.next(), parts.next());
        let version = version.map(Version::parse).transpose().ok()?;
        let source = source.and_then(|source| source.trim_matches(['(', ')']).split('#').next());
        self.0.get(&(name, version.clone(), source)).or_else(|| self.0.get(&(name, version, None))).copied()
    }
}

/// A package's references, resolved.
struct Links {
    /// By their names.
    dependencies: BTreeMap<String, Vec<LockedId>>,
    replacement: Option<LockedId>,
}

#[derive(Default, Deserialize)]
#[serde(from = "Document")]
pub(super) struct Lock {
    packages: Vec<Locked>,
    /// One for each package.
    links: Vec<Links>,
    by_name: HashMap<String, Vec<LockedId>>,
    /// The first sign that cargo did not write the file as it is. The rest of it is still used.
    pub(super) flaw: Option<String>,
}

impl From<Document> for Lock {
    fn from(Document { package: mut packages, root }: Document) -> Lock {
        packages.extend(root);
        let mut flaw = packages.is_empty().then(|| "it lists no package".to_owned());
        let mut seen = HashSet::new();
        packages.retain(|Locked { name, version, source, .. }| {
            let is_new = seen.insert((name.clone(), version.clone(), source.as_ref().map(|it| it.0.clone())));
            if !is_new {
                flaw.get_or_insert_with(|| format!("it lists `{name} {version}` twice"));
            }
            is_new
        });
        let references = References::to(&packages);
        let (mut links, mut by_name) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for (position, package) in packages.iter().enumerate() {
            by_name.entry(package.name.clone()).or_default().push(LockedId(position));
            let mut dependencies = BTreeMap::<_, Vec<_>>::new();
            for reference in &package.dependencies {
                if let Some(id) = references.get(reference) {
                    dependencies.entry(packages[id.0].name.clone()).or_default().push(id);
                } else {
                    let name = &package.name;
                    flaw.get_or_insert_with(|| format!("`{name}` depends on `{reference}`, which it does not list"));
                }
            }
            links.push(Links { dependencies, replacement: package.replace.as_ref().and_then(|it| references.get(it)) });
        }
        let lock = Lock { packages, links, by_name, flaw: None };
        Lock { flaw: flaw.or_else(|| lock.cycle()), ..lock }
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
        self.links[id.0].dependencies.values().flatten().copied()
    }

    /// The fetched package that the `entry` of `user` stands for.
    pub(super) fn dependency_of(&self, user: LockedId, package: &str, entry: &toml::Value) -> Option<LockedId> {
        self.best(self.links[user.0].dependencies.get(package)?.iter().copied(), entry)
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

    /// A workspace's members are listed with their development dependencies, and so may be in a cycle. No others may.
    fn cycle(&self) -> Option<String> {
        let is_fetched = |id: &LockedId| self[*id].source.is_some();
        let all = (0..self.packages.len()).map(LockedId).filter(is_fetched);
        let cycle = cycles::find(all, &mut HashSet::new(), |&id| self.dependencies(id).filter(is_fetched).collect())?;
        Some(cycles::described(cycle.iter().map(|&id| &*self[id].name)))
    }

    /// Of the versions that fit, the highest. One from another source than the entry's is there by a `[patch]`.
    fn best(&self, candidates: impl Iterator<Item = LockedId>, entry: &toml::Value) -> Option<LockedId> {
        let (requirement, origin) = (manifest::requirement(entry), Origin::of(entry));
        let fits = |&id: &LockedId| requirement.as_ref().is_none_or(|it| it.matches(&self[id].version));
        let rank = |id: LockedId| Some((origin.may_be(&self[id].source.as_ref()?.origin()), &self[id].version));
        let best = candidates.filter(fits).filter(|&id| rank(id).is_some()).max_by_key(|&id| rank(id))?;
        Some(self.links[best.0].replacement.unwrap_or(best))
    }
}
