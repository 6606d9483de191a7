//! What the analyzer is given: a package's layout, settings, and a way to ask for text.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use finalint_rules::contract::Contracts;

/// Hands the analyzer the text of files, as it needs them.
pub trait Sources {
    /// The text at `path`, which has no `.` or `..` component. Every offset in a report counts
    /// bytes of this text. A byte-order mark, a shebang and CRLF may be left in.
    fn read(&self, path: &Path) -> Result<Arc<str>, Unreadable>;

    /// The C sources and headers under one of [`Fetched::c_folders`], in a fixed order.
    fn c_files(&self, _folder: &Path) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// Why a file has no text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unreadable {
    /// There is no such file.
    Missing,
    /// The file exists and cannot be used, for this reason. It is listed as skipped.
    Refused(String),
}

/// The files that are analysed together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Package {
    /// The package's targets, and the libraries of its dependencies.
    pub crates: Vec<Crate>,
    /// The package's own Rust files. One that no crate declares is analysed by itself.
    pub rust_files: Vec<PathBuf>,
    /// The C sources and headers in which to look for function bodies.
    pub c_files: Vec<PathBuf>,
}

/// One tree of modules.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Crate {
    /// The root file.
    pub root: PathBuf,
    /// The edition, which decides how paths resolve and when temporaries die.
    pub edition: Edition,
    /// What its code calls other crates.
    pub dependencies: Vec<(String, Dependency)>,
    /// Whether faults are looked for in it. A dependency is only read.
    pub checked: bool,
    /// The value of `CARGO_MANIFEST_DIR`, which code uses as in
    /// `include!(concat!(env!("CARGO_MANIFEST_DIR"), "/bindings.rs"))`. None outside a package.
    pub manifest_dir: Option<PathBuf>,
    /// Set if it is from a registry or from git. The user cannot change such code, so no finding lies in it.
    pub fetched: Option<Fetched>,
}

/// What is known of a dependency from a registry or from git.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fetched {
    /// The features that a build may turn on. A module that needs another is not read.
    pub features: Vec<String>,
    /// The folders of the C that it bundles. They are listed only when a function is looked for.
    pub c_folders: Vec<PathBuf>,
}

impl Crate {
    /// A checked crate with no dependencies.
    pub fn new(root: PathBuf, edition: Edition) -> Crate {
        Crate { root, edition, dependencies: Vec::new(), checked: true, manifest_dir: None, fetched: None }
    }
}

/// The crate behind a name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dependency {
    /// The crate of [`Package::crates`] that has this root file.
    Read(PathBuf),
    /// A crate that is not read, by its own name, with `_` for `-`.
    Unread(String),
}

impl Dependency {
    /// Whether the analyzer knows the crate of this name, with `_` for `-`, as well without its source as with it.
    pub fn is_modelled(name: &str) -> bool {
        crate::index::is_modelled(name)
    }
}

/// A Rust edition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Edition {
    /// Rust 2015.
    E2015,
    /// Rust 2018.
    E2018,
    /// Rust 2021.
    E2021,
    /// Rust 2024.
    E2024,
}

/// What the user has told the analysis.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The project's own contracts.
    pub contracts: Contracts,
    /// The contracts that dependencies ship, each with its package's name. The first that knows a function counts.
    pub shipped: Vec<(String, Contracts)>,
    /// Analyse every function, even one that cannot matter. The findings are the same.
    pub exhaustive: bool,
    /// Use no built-in contract. It is for measuring how well contracts are inferred.
    pub without_packs: bool,
}
