//! The libraries of `corpus/libraries.toml`: where each one's source is, and how to read it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Context;
use finalint_rules::contract::Contracts;
use serde::Deserialize;

use crate::corpus::published::Release;
use crate::corpus::{self, read};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Library {
    /// The crate that bundles it.
    #[serde(rename = "crate")]
    krate: String,
    /// None for a crate that the first list depends on.
    version: Option<String>,
    /// Its folder in the crate. The other paths start here.
    root: PathBuf,
    #[serde(default)]
    pub(super) language: Language,
    /// Files, and folders with all that is under them.
    pub(super) sources: Vec<PathBuf>,
    /// What to leave out of those: tests, and code for other systems.
    #[serde(default)]
    pub(super) except: Vec<PathBuf>,
    /// The folders in which headers are looked for.
    #[serde(default)]
    pub(super) include: Vec<PathBuf>,
    /// C that is read first. It defines what the build would.
    #[serde(default)]
    pub(super) prelude: String,
    /// Taken on trust: its allocators, which are function pointers that the user can replace.
    #[serde(default)]
    pub(super) assume: Contracts,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub(super) enum Language {
    #[default]
    C,
    #[serde(rename = "C++")]
    Cpp,
}

impl Library {
    /// Fetches the source if it is missing.
    pub(super) fn folder(&self) -> anyhow::Result<PathBuf> {
        let krate = match self.version.clone() {
            Some(version) => Release { name: self.krate.clone(), version }.fetch_alone()?,
            None => corpus::fetch()?.join(&self.krate),
        };
        Ok(krate.join(&self.root))
    }
}

/// By the name of the pack.
pub(super) fn all() -> anyhow::Result<BTreeMap<String, Library>> {
    let path = corpus::folder().join("libraries.toml");
    toml::from_str(&read(&path)?).with_context(|| path.display().to_string())
}
