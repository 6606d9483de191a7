//! Fetches published versions of crates, each as a package on its own.
//!
//! One manifest could not pin them all: cargo refuses `git2` 0.20.0 beside 0.20.1, and any two crates
//! that link the same C library.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{fmt, fs};

use anyhow::{Context, ensure};
use rayon::prelude::*;

use super::{copy_tree, read, write};

/// A fetch mostly waits for the registry, so more of them run at once than there are cores.
const FETCHES_AT_ONCE: usize = 8;

/// One version of one crate.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Release {
    pub(crate) name: String,
    pub(crate) version: String,
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.name, self.version)
    }
}

/// Puts each release in its [`Release::folder`], and its dependencies in cargo's registry folder.
pub(crate) fn fetch(releases: &[Release]) -> anyhow::Result<()> {
    let root = root();
    fs::create_dir_all(&root).with_context(|| format!("cannot create {}", root.display()))?;
    let missing = releases.iter().filter(|release| !release.folder().exists()).count();
    if missing > 0 {
        eprintln!("fetching {missing} crates into {}", root.display());
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(FETCHES_AT_ONCE).build()?;
    pool.install(|| {
        releases.par_iter().try_for_each(|release| release.fetch().with_context(|| format!("cannot fetch {release}")))
    })
}

pub(super) fn root() -> PathBuf {
    super::folder().join("published")
}

impl Release {
    pub(crate) fn folder(&self) -> PathBuf {
        root().join(self.to_string())
    }

    /// Fetches the release without its dependencies, and gives its folder.
    pub(crate) fn fetch_alone(&self) -> anyhow::Result<PathBuf> {
        if !self.folder().exists() {
            fs::create_dir_all(root()).with_context(|| format!("cannot create {}", root().display()))?;
            self.copy_from_registry()?;
        }
        Ok(self.folder())
    }

    fn fetch(&self) -> anyhow::Result<()> {
        self.fetch_alone()?;
        // Asked on every run, as cargo may have cleaned its folder since. A failure is no error: an old
        // release may need a version that was yanked, and is then linted without its dependencies.
        let manifest = self.folder().join("Cargo.toml");
        let output = cargo(Command::new(env!("CARGO")).args(["fetch", "--quiet", "--manifest-path"]).arg(manifest))?;
        if !output.status.success() {
            let error = String::from_utf8_lossy(&output.stderr);
            eprintln!("note: {self} has no dependencies on disk: {}", error.lines().next().unwrap_or_default());
        }
        Ok(())
    }

    fn copy_from_registry(&self) -> anyhow::Result<()> {
        // `cargo info` downloads and unpacks one crate without resolving its dependencies.
        let spec = format!("{}@{}", self.name, self.version);
        let output = cargo(Command::new(env!("CARGO")).args(["info", "--quiet", &spec]))?;
        ensure!(output.status.success(), "`cargo info {spec}`: {}", String::from_utf8_lossy(&output.stderr).trim());

        // Renamed last, so that an interrupted fetch is repeated.
        let staging = tempfile::tempdir_in(root())?;
        let copy = staging.path().join("copy");
        copy_tree(&self.unpacked()?, &copy)?;
        make_own_workspace(&copy.join("Cargo.toml"))?;
        fs::rename(copy, self.folder()).with_context(|| format!("cannot create {}", self.folder().display()))
    }

    /// Where cargo has unpacked the release.
    fn unpacked(&self) -> anyhow::Result<PathBuf> {
        let sources = home::cargo_home().context("cannot find cargo's folder")?.join("registry/src");
        let registries = fs::read_dir(&sources).with_context(|| format!("cannot read {}", sources.display()))?;
        let mut folders = registries.flatten().map(|registry| registry.path().join(self.to_string()));
        folders.find(|folder| folder.is_dir()).with_context(|| format!("it is not under {}", sources.display()))
    }
}

/// Runs cargo in an empty folder, where neither our workspace nor a crate's `.cargo/config.toml` applies.
fn cargo(command: &mut Command) -> anyhow::Result<Output> {
    let empty = tempfile::tempdir()?;
    command.current_dir(empty.path()).output().context("cannot run cargo")
}

/// The copy lies inside our workspace without being a member, which cargo refuses unless it is a root itself.
fn make_own_workspace(manifest: &Path) -> anyhow::Result<()> {
    let text = read(manifest)?;
    if text.lines().any(|line| line.trim() == "[workspace]") {
        return Ok(());
    }
    write(manifest, &format!("{text}\n[workspace]\n"))
}
