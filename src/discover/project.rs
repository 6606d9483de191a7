//! Finds and loads the `finalint.toml` that governs a folder.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use finalint_analyzer::Unreadable;

use super::Overrides;
use super::reader::Reader;
use crate::config::{self, Config, Mistake};
use crate::files::{Source, Span, disk};
use crate::lint::Baseline;
use crate::paths;

/// A configuration, with the files that it refers to.
#[derive(Default)]
pub(crate) struct Project {
    /// The configuration's file, if there is one.
    pub(crate) file: Option<Arc<Source>>,
    pub(crate) config: Config,
    pub(crate) baseline: Option<Arc<Baseline>>,
}

impl Project {
    pub(crate) fn excludes(&self, file: &Path) -> bool {
        self.matches(file, false)
    }

    pub(crate) fn excludes_folder(&self, folder: &Path) -> bool {
        self.matches(folder, true)
    }

    fn matches(&self, path: &Path, is_folder: bool) -> bool {
        let (Some(file), Some(excludes)) = (&self.file, &self.config.excludes) else {
            return false;
        };
        path.strip_prefix(paths::folder_of(&file.path))
            .is_ok_and(|path| excludes.matched_path_or_any_parents(path, is_folder).is_ignore())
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

    fn whole(path: &Path, message: String) -> BadFile {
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

/// The configurations that have been loaded, by their files.
pub(super) struct Projects<'a> {
    overrides: &'a Overrides,
    loaded: HashMap<PathBuf, Result<Arc<Project>, BadFile>>,
}

impl<'a> Projects<'a> {
    pub(super) fn new(overrides: &'a Overrides) -> Projects<'a> {
        Projects { overrides, loaded: HashMap::new() }
    }

    /// The nearest configuration at or above `folder`, unless the command line names one.
    pub(super) fn governing(&mut self, reader: &mut Reader<'_>, folder: &Path) -> Result<Arc<Project>, BadFile> {
        let path = self.overrides.config.clone().or_else(|| {
            let mut candidates = folder.ancestors().map(|up| up.join(config::FILE_NAME));
            candidates.find(|path| self.loaded.contains_key(path) || reader.read(path) != Err(Unreadable::Missing))
        });
        let Some(path) = path else {
            return Ok(Arc::new(Project { baseline: self.overrides.baseline.clone(), ..Project::default() }));
        };
        if !self.loaded.contains_key(&path) {
            let project = self.load(reader, &path).map(Arc::new);
            self.loaded.insert(path.clone(), project);
        }
        self.loaded[&path].clone()
    }

    fn load(&self, reader: &mut Reader<'_>, path: &Path) -> Result<Project, BadFile> {
        let file = Source::new(path, read_needed(reader, path)?);
        let config = Config::parse(&file.text).map_err(|mistake| BadFile::new(file.clone(), mistake))?;
        let baseline = match (&self.overrides.baseline, &config.baseline) {
            (None, Some(name)) => {
                let path = paths::resolve(&paths::folder_of(path).join(name));
                Some(load_baseline(reader, path)?)
            }
            (baseline, _) => baseline.clone(),
        };
        Ok(Project { file: Some(file), config, baseline })
    }
}

fn load_baseline(reader: &mut Reader<'_>, path: PathBuf) -> Result<Arc<Baseline>, BadFile> {
    let baseline = Baseline::parse(&path, &read_needed(reader, &path)?);
    let baseline = baseline.map_err(|message| BadFile::whole(&path, message))?;
    Ok(Arc::new(baseline))
}

fn read_needed(reader: &mut Reader<'_>, path: &Path) -> Result<Arc<str>, BadFile> {
    reader.read(path).map_err(|unreadable| BadFile::whole(path, disk::reason(&unreadable).to_owned()))
}
