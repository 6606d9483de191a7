//! Finds and loads the configuration that governs a folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use finalint_analyzer::Unreadable;

use super::project::{BadFile, Layer, Project};
use super::{Discovery, manifest};
use crate::config::{self, Config, Mistake, Table};
use crate::files::{Source, Span, disk};
use crate::lint::Baseline;
use crate::paths;

/// Where settings are written.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub(super) file: PathBuf,
    table: Table,
}

impl Place {
    fn is_of(&self, layer: &Layer) -> bool {
        self.file == layer.file.path && self.table == layer.table
    }
}

#[derive(Default)]
pub(super) struct Cache {
    /// By folder, strongest first.
    places: HashMap<PathBuf, Vec<Place>>,
    projects: HashMap<Place, Result<Arc<Project>, BadFile>>,
}

impl Discovery<'_> {
    /// The nearest configuration at or above `folder`, unless the command line names one.
    pub(super) fn governing(&mut self, folder: &Path) -> Result<Arc<Project>, BadFile> {
        let place = match &self.overrides.config {
            Some(file) => Some(self.place_named(file)),
            None => self.places_for(folder).into_iter().next(),
        };
        match place {
            Some(place) => self.project_at(&place),
            None => Ok(Arc::new(Project::new(Vec::new(), self.overrides.baseline.clone(), self.overrides))),
        }
    }

    /// All the settings that could govern `folder`, nearest first. A package's table is for that package alone.
    pub(super) fn places_for(&mut self, folder: &Path) -> Vec<Place> {
        let package = self.package_around(folder);
        let mut places: Vec<_> = folder.ancestors().flat_map(|up| self.places_in(up)).collect();
        places.retain(|place| place.table != Table::Package || place.file.parent() == package.as_deref());
        // A member such as `../tool` is not under its workspace's root.
        if let Some(member) = package.and_then(|package| self.manifest(&package))
            && let Some(root) = self.workspace_of(&member).filter(|root| !folder.starts_with(&root.folder))
        {
            places.extend(self.places_in(&root.folder).into_iter().filter(|place| place.table == Table::Workspace));
        }
        places
    }

    fn places_in(&mut self, folder: &Path) -> Vec<Place> {
        if let Some(known) = self.settings.places.get(folder) {
            return known.clone();
        }
        let (own, manifest) = (folder.join(config::FILE_NAME), folder.join(manifest::FILE_NAME));
        let mut places = Vec::new();
        if self.reader.read(&own) != Err(Unreadable::Missing) {
            places.push(Place { file: own, table: Table::Whole });
        }
        let text = self.reader.read(&manifest).unwrap_or_default();
        let tables = [Table::Package, Table::Workspace].into_iter().filter(|table| table.place_in(&text).is_some());
        places.extend(tables.map(|table| Place { file: manifest.clone(), table }));
        self.settings.places.insert(folder.to_owned(), places.clone());
        places
    }

    /// The settings that `--config` or `extend` means by a file. Of a manifest, they are the workspace's if it has any.
    fn place_named(&mut self, file: &Path) -> Place {
        let table = if !file.ends_with(manifest::FILE_NAME) {
            Table::Whole
        } else if Table::Workspace.place_in(&self.reader.read(file).unwrap_or_default()).is_some() {
            Table::Workspace
        } else {
            Table::Package
        };
        Place { file: file.to_owned(), table }
    }

    pub(super) fn project_at(&mut self, place: &Place) -> Result<Arc<Project>, BadFile> {
        if !self.settings.projects.contains_key(place) {
            let project = self.load_project(place).map(Arc::new);
            self.settings.projects.insert(place.clone(), project);
        }
        self.settings.projects[place].clone()
    }

    fn load_project(&mut self, place: &Place) -> Result<Project, BadFile> {
        let mut layers = vec![self.load_layer(place)?];
        while let Some(base) = self.base_of(&layers)? {
            layers.push(self.load_layer(&base)?);
        }
        let listed = layers.iter().find_map(|layer| Some(layer.folder().join(layer.config.baseline.as_ref()?)));
        let baseline = match (&self.overrides.baseline, listed) {
            (None, Some(path)) => Some(self.load_baseline(&paths::resolve(&path))?),
            (baseline, _) => baseline.clone(),
        };
        let mut project = Project::new(layers, baseline, self.overrides);
        if place.table == Table::Whole && self.overrides.config.is_none() {
            for rival in self.places_in(paths::folder_of(&place.file)) {
                if !project.layers.iter().any(|layer| rival.is_of(layer)) {
                    let source = self.read_needed(&rival.file)?;
                    project
                        .outranked
                        .extend(rival.table.place_in(&source.text).map(|at| Span::new(source.clone(), at)));
                }
            }
        }
        Ok(project)
    }

    /// What the last of `layers` extends.
    fn base_of(&mut self, layers: &[Arc<Layer>]) -> Result<Option<Place>, BadFile> {
        let Some((layer, name)) = layers.last().and_then(|it| Some((it, it.config.extend.as_ref()?))) else {
            return Ok(None);
        };
        let base = self.place_named(&paths::resolve(&layer.folder().join(name.get_ref())));
        let cause = match self.reader.read(&base.file) {
            Err(unreadable) => disk::reason(&unreadable).to_owned(),
            Ok(_) if layers.iter().any(|layer| base.is_of(layer)) => "that leads back here".to_owned(),
            Ok(_) => return Ok(Some(base)),
        };
        let message = format!("cannot extend {}: {cause}", paths::shown(&base.file));
        Err(BadFile::new(layer.file.clone(), Mistake { range: name.span(), message }))
    }

    fn load_layer(&mut self, &Place { ref file, table }: &Place) -> Result<Arc<Layer>, BadFile> {
        let file = self.read_needed(file)?;
        let config = Config::parse(&file.text, table).map_err(|mistake| BadFile::new(file.clone(), mistake))?;
        Ok(Arc::new(Layer { file, table, config }))
    }

    fn load_baseline(&mut self, path: &Path) -> Result<Arc<Baseline>, BadFile> {
        let baseline = Baseline::parse(path, &self.read_needed(path)?.saved);
        Ok(Arc::new(baseline.map_err(|message| BadFile::whole(path, message))?))
    }

    fn read_needed(&mut self, path: &Path) -> Result<Arc<Source>, BadFile> {
        match self.reader.read(path) {
            Ok(text) => Ok(Source::new(path, text)),
            Err(unreadable) => Err(BadFile::whole(path, disk::reason(&unreadable).to_owned())),
        }
    }
}
