//! The packages that are measured one at a time.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::corpus;
use crate::corpus::published::Release;

/// Packages that are costly in ways that the corpus is not: by their size, their macros or their lock-free code.
const LARGE: [(&str, &str); 5] = [
    ("tokio", "1.55.0"),
    ("mlua", "0.12.3"),
    ("crossbeam-channel", "0.5.17"),
    ("windows", "0.62.2"),
    ("ash", "0.38.0+1.3.281"),
];

pub(super) enum Package {
    Large(Release),
    FirstList(String),
    SecondList(Release),
}

pub(super) fn all() -> Result<Vec<Package>> {
    let large = LARGE.map(|(name, version)| Package::Large(Release { name: name.into(), version: version.into() }));
    let first = corpus::crates()?.into_iter().map(Package::FirstList);
    let second = corpus::second_list()?.into_iter().map(Package::SecondList);
    Ok(large.into_iter().chain(first).chain(second).collect())
}

/// A mistyped name would measure nothing, and so miss no target.
pub(super) fn ensure_known(names: &[String]) -> Result<()> {
    let all = all()?;
    for name in names {
        ensure!(all.iter().any(|package| package.name() == name), "the benchmark has no package `{name}`");
    }
    Ok(())
}

impl Package {
    pub(super) fn name(&self) -> &str {
        match self {
            Package::Large(release) | Package::SecondList(release) => &release.name,
            Package::FirstList(name) => name,
        }
    }

    pub(super) fn is_large(&self) -> bool {
        matches!(self, Package::Large(_))
    }

    /// Fetches the package without its dependencies, and gives its folder. The first list is in `vendor`.
    pub(super) fn fetch(&self, vendor: &Path) -> Result<PathBuf> {
        let folder = match self {
            Package::Large(release) | Package::SecondList(release) => release.fetch_alone()?,
            Package::FirstList(name) => vendor.join(name),
        };
        folder.canonicalize().with_context(|| format!("cannot find {}", folder.display()))
    }
}

impl fmt::Display for Package {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Package::Large(release) | Package::SecondList(release) => write!(f, "{} {}", release.name, release.version),
            Package::FirstList(name) => f.write_str(name),
        }
    }
}
