//! The settings that govern a package: its configuration, those that it extends, and the command line's.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use finalint_rules::contract::Contracts;

use super::Overrides;
use crate::config::{Config, Excludes, Levels, Mistake, Table};
use crate::files::{Source, Span};
use crate::lint::Baseline;
use crate::paths;

/// The settings in one file.
pub(crate) struct Layer {
    pub(crate) file: Arc<Source>,
    pub(crate) table: Table,
    pub(crate) config: Config,
}

impl Layer {
    pub(crate) fn folder(&self) -> &Path {
        paths::folder_of(&self.file.path)
    }
}

#[derive(Default)]
pub(crate) struct Project {
    /// The nearest configuration, if there is one, and then each that it extends.
    pub(crate) layers: Vec<Arc<Layer>>,
    pub(crate) levels: Levels,
    pub(crate) contracts: Contracts,
    pub(crate) baseline: Option<Arc<Baseline>>,
    /// Settings in a `Cargo.toml` that do nothing, because a `finalint.toml` stands beside it.
    pub(crate) outranked: Vec<Span>,
    /// Those of the command line, which start from the working folder.
    excludes: Excludes,
}

impl Project {
    pub(super) fn new(layers: Vec<Arc<Layer>>, baseline: Option<Arc<Baseline>>, overrides: &Overrides) -> Project {
        let levels = layers.iter().rev().fold(Levels::default(), |levels, layer| levels.with_config(&layer.config));
        let mut contracts = Contracts::default();
        layers.iter().for_each(|layer| contracts.inherit(&layer.config.contracts));
        let (levels, excludes) = (levels.with_choice(&overrides.rules), overrides.excludes.clone());
        Project { layers, levels, contracts, baseline, outranked: Vec::new(), excludes }
    }

    /// The nearest configuration that has a contract for `symbol`. One that names it outranks any pattern.
    pub(crate) fn layer_with_contract(&self, symbol: &str) -> Option<&Arc<Layer>> {
        let named = self.layers.iter().find(|layer| layer.config.contracts.names(symbol));
        named.or_else(|| self.layers.iter().find(|layer| layer.config.contracts.get(symbol).is_some()))
    }

    pub(crate) fn excludes(&self, file: &Path) -> bool {
        self.matches(file, false)
    }

    pub(crate) fn excludes_folder(&self, folder: &Path) -> bool {
        self.matches(folder, true)
    }

    /// The command line decides if it speaks of the path, and otherwise the nearest file that does.
    fn matches(&self, path: &Path, is_folder: bool) -> bool {
        let typed = match self.excludes.is_empty() {
            true => None,
            false => self.excludes.verdict(Path::new(&paths::relative(&paths::CURRENT, path)), is_folder),
        };
        let of = |layer: &Arc<Layer>| layer.config.excludes.verdict(path.strip_prefix(layer.folder()).ok()?, is_folder);
        typed.or_else(|| self.layers.iter().find_map(of)) == Some(true)
    }
}

/// A configuration or a baseline that cannot be used.
#[derive(Clone)]
pub(crate) struct BadFile {
    pub(crate) span: Span,
    pub(crate) message: String,
}

impl BadFile {
    pub(super) fn new(source: Arc<Source>, mistake: Mistake) -> BadFile {
        BadFile { span: Span::new(source, mistake.range), message: mistake.message }
    }

    pub(super) fn whole(path: &Path, message: String) -> BadFile {
        BadFile { span: Span::new(Source::new(path, "".into()), 0..0), message }
    }
}

impl fmt::Display for BadFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.span.source.text.is_empty() {
            write!(f, "{}: {}", paths::shown(self.span.path()), self.message)
        } else {
            write!(f, "{}: {}", self.span.shown(), self.message)
        }
    }
}
