//! The arguments that say what to analyse.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::discover::{Overrides, PackageChoice, Which};
use crate::lint::Request;
use crate::paths;

// Every command that analyses has these.
#[derive(Args, Clone, Copy)]
pub(crate) struct DependencyArgs {
    /// Do not read dependencies from a registry or from git
    #[arg(long, help_heading = "What to analyse")]
    pub(super) no_deps: bool,
}

impl DependencyArgs {
    pub(crate) fn overrides(self) -> Overrides {
        Overrides { no_deps: self.no_deps, ..Overrides::default() }
    }

    /// The request to analyse `paths` as they are on disk.
    pub(crate) fn request(self, paths: Vec<PathBuf>) -> Request {
        Request { paths, overrides: self.overrides(), ..Request::default() }
    }
}

// What `check`, `confirm`, `coverage` and `infer` look at.
#[derive(Args)]
pub(crate) struct AnalysedArgs {
    /// What to report on; the whole Cargo package around each is read [default: .]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    #[arg(conflicts_with_all = ["package", "workspace", "manifest_path"])]
    paths: Vec<PathBuf>,
    /// Only this member of the workspace; it may be repeated, or be a glob
    #[arg(short, long, value_name = "NAME", conflicts_with = "workspace", help_heading = "What to analyse")]
    package: Vec<String>,
    /// Every member of the workspace
    #[arg(long, help_heading = "What to analyse")]
    workspace: bool,
    /// Choose packages from this Cargo.toml, in place of the nearest
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "What to analyse")]
    manifest_path: Option<PathBuf>,
    /// Use this file in place of the nearest finalint.toml
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "What to analyse")]
    config: Option<PathBuf>,
    #[command(flatten)]
    dependencies: DependencyArgs,
    /// Whether to choose as cargo does even when no flag asks for that.
    #[arg(skip)]
    defaults_to_packages: bool,
}

impl AnalysedArgs {
    pub(super) fn default_to_packages(&mut self) {
        self.defaults_to_packages = self.paths.is_empty();
    }

    pub(crate) fn request(&self) -> Request {
        let mut request = self.dependencies.request(self.paths.clone());
        request.overrides.config = self.config.as_deref().map(paths::resolve);
        request.packages = self.which().map(|which| PackageChoice { manifest: self.manifest_path.clone(), which });
        request
    }

    fn which(&self) -> Option<Which> {
        if self.workspace {
            Some(Which::AllBut(Vec::new()))
        } else if !self.package.is_empty() {
            Some(Which::Named(self.package.clone()))
        } else {
            (self.manifest_path.is_some() || self.defaults_to_packages).then_some(Which::Default)
        }
    }

    /// The flags that `explain` needs in order to see what this run saw.
    pub(crate) fn flags_for_explain(&self) -> Vec<String> {
        let mut flags = Vec::new();
        if let Some(config) = &self.config {
            flags.extend(["--config".to_owned(), config.display().to_string()]);
        }
        if self.dependencies.no_deps {
            flags.push("--no-deps".to_owned());
        }
        flags
    }
}
