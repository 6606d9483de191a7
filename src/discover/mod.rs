//! From the paths that the user names to the packages that are analysed. No source file is opened.

mod crates;
mod ignores;
mod manifest;
mod project;
#[cfg(test)]
mod tests;
mod walk;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use finalint_analyzer::{Crate, Edition, Package, Unreadable};

use crate::config;
use crate::files::{Overlay, Version};
use crate::lint::{Baseline, Skipped};
use crate::paths::{self, Language};
pub(crate) use project::{BadFile, Project};

/// What the command line puts in place of each project's own choices.
#[derive(Default)]
pub(crate) struct Overrides {
    pub(crate) config: Option<PathBuf>,
    pub(crate) baseline: Option<Arc<Baseline>>,
}

/// What a file is analysed as a part of.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Home {
    /// The Cargo package in this folder.
    Package(PathBuf),
    /// This folder, which is in no package, and the folders under it.
    Folder(PathBuf),
    /// The files that are named in this folder, which is in no package.
    Files(PathBuf),
}

impl Home {
    pub(crate) fn folder(&self) -> &Path {
        let (Home::Package(folder) | Home::Folder(folder) | Home::Files(folder)) = self;
        folder
    }
}

/// Files that are analysed together.
pub(crate) struct Unit {
    pub(crate) home: Home,
    pub(crate) package: Package,
    pub(crate) project: Arc<Project>,
    /// The manifests and folders that could not be used.
    pub(crate) skipped: Vec<Skipped>,
}

/// The files that are reported on.
#[derive(Default)]
pub(crate) struct Selection {
    named: HashSet<PathBuf>,
    ignored: HashSet<PathBuf>,
}

impl Selection {
    pub(crate) fn names(&self, path: &Path) -> bool {
        self.named.contains(path)
    }

    /// Whether `path` is named, or under a named folder with nothing ignored in between.
    pub(crate) fn contains(&self, path: &Path) -> bool {
        let decides = |path: &&Path| self.named.contains(*path) || self.ignored.contains(*path);
        let nearest = path.ancestors().find(decides);
        nearest.is_some_and(|path| self.named.contains(path))
    }
}

/// One look at the file system, which remembers what it has seen.
pub(crate) struct Discovery<'a> {
    overlay: &'a Overlay,
    overrides: &'a Overrides,
    /// The files and folders that the answers so far depend on.
    consulted: HashMap<PathBuf, Version>,
    manifests: HashMap<PathBuf, Option<Rc<manifest::Manifest>>>,
    projects: HashMap<PathBuf, Result<Arc<Project>, BadFile>>,
    trees: HashMap<PathBuf, Rc<walk::Tree>>,
    ignores: HashMap<PathBuf, ignores::Ignores>,
}

impl<'a> Discovery<'a> {
    pub(crate) fn new(overlay: &'a Overlay, overrides: &'a Overrides) -> Discovery<'a> {
        Discovery {
            overlay,
            overrides,
            consulted: HashMap::new(),
            manifests: HashMap::new(),
            projects: HashMap::new(),
            trees: HashMap::new(),
            ignores: HashMap::new(),
        }
    }

    /// The homes of everything at or under the resolved paths `named`, each with the files that
    /// must be in it even if git ignores them.
    pub(crate) fn homes(&mut self, named: &[PathBuf]) -> BTreeMap<Home, Vec<PathBuf>> {
        let mut homes = BTreeMap::<Home, Vec<PathBuf>>::new();
        let (mut folders, files): (Vec<_>, Vec<_>) = named.iter().cloned().partition(|path| path.is_dir());
        for file in files {
            homes.entry(self.home_of(&file)).or_default().push(file);
        }
        let mut seen = HashSet::new();
        while let Some(folder) = folders.pop() {
            if !seen.insert(folder.clone()) {
                continue;
            }
            let tree = self.tree(&folder);
            let home = match self.package_around(&folder) {
                Some(root) => Home::Package(root),
                None => Home::Folder(folder.clone()),
            };
            let inside = home.folder() != folder;
            let files = homes.entry(home).or_default();
            if inside {
                files.extend(tree.files.iter().cloned());
            }
            let project = self.project(&folder).unwrap_or_default();
            let wanted = |nested: &&PathBuf| !project.excludes_folder(nested);
            folders.extend(tree.nested.iter().filter(wanted).cloned());
        }
        homes
    }

    pub(crate) fn home_of(&mut self, file: &Path) -> Home {
        let folder = paths::folder_of(file);
        match self.package_around(folder) {
            Some(root) => Home::Package(root),
            None => Home::Files(folder.to_owned()),
        }
    }

    /// The files of `home`, with `named` among them.
    pub(crate) fn unit(&mut self, home: Home, named: &[PathBuf]) -> Result<Unit, BadFile> {
        let mut unit =
            Unit { project: self.project(home.folder())?, package: Package::default(), skipped: Vec::new(), home };
        let mut files = Vec::new();
        if let Home::Package(folder) | Home::Folder(folder) = &unit.home {
            let tree = self.tree(folder);
            files.clone_from(&tree.files);
            unit.skipped.clone_from(&tree.skipped);
        }
        let unlisted = |file: &&PathBuf| files.binary_search(file).is_err();
        let unlisted: Vec<_> = named.iter().filter(unlisted).cloned().collect();
        let folders: HashSet<_> = unlisted.iter().map(|file| paths::folder_of(file)).collect();
        for folder in folders {
            files.extend(self.c_files_in(folder));
        }
        files.extend(unlisted);
        for file in files {
            match Language::of(&file) {
                Some(Language::Rust) => unit.package.rust_files.push(file),
                Some(Language::C) => unit.package.c_files.push(file),
                None => {}
            }
        }
        match (&unit.home, &unit.package.rust_files[..]) {
            (Home::Package(_), _) => self.add_crates(&mut unit),
            (Home::Files(_), [root]) => {
                unit.package.crates = vec![Crate::new(root.clone(), Edition::E2024)];
            }
            _ => {}
        }
        for files in [&mut unit.package.rust_files, &mut unit.package.c_files] {
            files.sort();
            files.dedup();
        }
        Ok(unit)
    }

    /// What `named` selects, given what the walks so far have passed over.
    pub(crate) fn selection(&self, named: &[PathBuf]) -> Selection {
        let ignored = self.trees.values().flat_map(|tree| &tree.ignored);
        Selection { named: named.iter().cloned().collect(), ignored: ignored.cloned().collect() }
    }

    /// The answers hold as long as each of these is current.
    pub(crate) fn into_consulted(self) -> HashMap<PathBuf, Version> {
        self.consulted
    }

    /// The nearest manifest decides. Under one that is only a workspace, files are in no package.
    fn package_around(&mut self, folder: &Path) -> Option<PathBuf> {
        let mut ancestors = folder.ancestors();
        let manifest = ancestors.find_map(|folder| self.manifest(folder))?;
        manifest.is_package().then(|| manifest.folder.clone())
    }

    fn consult(&mut self, path: &Path) -> &Version {
        let entry = self.consulted.entry(path.to_owned());
        entry.or_insert_with(|| Version::of(path, self.overlay))
    }

    fn read(&mut self, path: &Path) -> Result<Arc<str>, Unreadable> {
        self.consult(path).read(path)
    }
}

/// Whether `path` is a file that speaks for its whole folder.
pub(crate) fn is_settings_file(path: &Path) -> bool {
    path.ends_with(manifest::FILE_NAME) || path.ends_with(config::FILE_NAME)
}
