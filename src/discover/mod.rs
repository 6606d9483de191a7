//! From the paths that the user names to the packages that are analysed. None of their source files is opened.

mod crates;
mod cycles;
mod fetched;
mod git;
mod ignores;
mod manifest;
mod notices;
mod packages;
mod patches;
mod project;
mod reader;
mod selection;
mod settings;
mod surroundings;
#[cfg(test)]
mod tests;
mod walk;
mod workspace;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use finalint_analyzer::{Crate, Edition, Package};
use finalint_rules::contract::Contracts;

use crate::config::{self, Excludes, RuleChoice};
use crate::files::{Overlay, Version};
use crate::lint::{Baseline, Skipped};
use crate::paths::{self, Language};
use ignores::IgnoreRules;
use reader::Reader;
use surroundings::Surroundings;

pub(crate) use notices::{Shortfall, notices};
pub(crate) use packages::{PackageChoice, Which};
pub(crate) use project::{BadFile, Layer, Project};
pub(crate) use selection::Selection;

/// What the command line puts in place of each project's own choices.
#[derive(Default)]
pub(crate) struct Overrides {
    pub(crate) config: Option<PathBuf>,
    pub(crate) baseline: Option<Arc<Baseline>>,
    /// Leave the dependencies from a registry or from git unread.
    pub(crate) no_deps: bool,
    pub(crate) rules: RuleChoice,
    pub(crate) excludes: Excludes,
}

impl Overrides {
    /// Whether the run may report less than the project's own settings would. What it does not find is then not gone.
    pub(crate) fn may_hide_findings(&self) -> bool {
        self.rules.may_hide_findings() || !self.excludes.is_empty()
    }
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
    pub(crate) surroundings: Surroundings,
    /// The manifests and folders that could not be used.
    pub(crate) skipped: Vec<Skipped>,
    /// The files and folders in it that git ignores. A crate may declare some of them all the same.
    pub(crate) ignored: Vec<PathBuf>,
    /// The contracts that its dependencies ship, by package.
    pub(crate) shipped: Vec<(String, Contracts)>,
    pub(crate) shortfalls: BTreeSet<Shortfall>,
    crate_folders: selection::CrateFolders,
}

/// Each home, with the files that must be in it even if a walk of its folder leaves them out.
pub(crate) type Homes = BTreeMap<Home, Vec<PathBuf>>;

/// One look at the file system, which remembers what it has seen.
pub(crate) struct Discovery<'a> {
    reader: Reader<'a>,
    overrides: &'a Overrides,
    manifests: HashMap<PathBuf, Option<Rc<manifest::Manifest>>>,
    cargo_configs: HashMap<PathBuf, Option<Rc<patches::CargoConfig>>>,
    fetched: fetched::Cache,
    /// The folders of the packages whose path dependencies have no cycle.
    acyclic: HashSet<PathBuf>,
    /// The members of each workspace, by its folder.
    members: HashMap<PathBuf, Rc<BTreeSet<PathBuf>>>,
    /// The members that the named folders select.
    selected_members: Vec<PathBuf>,
    /// The files in no package's folder that were given to a package which has a crate root there.
    adopted: HashSet<PathBuf>,
    settings: settings::Cache,
    trees: HashMap<PathBuf, Rc<walk::Tree>>,
    ignores: IgnoreRules,
}

impl<'a> Discovery<'a> {
    pub(crate) fn new(overlay: &'a Overlay, overrides: &'a Overrides) -> Discovery<'a> {
        Discovery {
            reader: Reader::new(overlay),
            overrides,
            manifests: HashMap::new(),
            cargo_configs: HashMap::new(),
            fetched: fetched::Cache::default(),
            acyclic: HashSet::new(),
            members: HashMap::new(),
            selected_members: Vec::new(),
            adopted: HashSet::new(),
            settings: settings::Cache::default(),
            trees: HashMap::new(),
            ignores: IgnoreRules::default(),
        }
    }

    /// The homes of everything at or under the resolved paths `named`.
    pub(crate) fn homes(&mut self, named: &[PathBuf]) -> Homes {
        let mut homes = Homes::new();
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
            let project = self.governing(&folder).unwrap_or_default();
            let wanted = |nested: &&PathBuf| !project.excludes_folder(nested);
            for nested in tree.nested.iter().filter(wanted) {
                // `finalint check vendor` asks for what `finalint check .` does not.
                if paths::folder_of(nested) == folder || !fetched::is_vendored(self, nested) {
                    folders.push(nested.clone());
                }
            }
            let members: Vec<_> = self.members_selected_by(&folder, named).iter().filter(wanted).cloned().collect();
            self.selected_members.extend(members.iter().cloned());
            folders.extend(members);
        }
        self.adopt_loose_files(&mut homes);
        homes
    }

    /// A walk can miss a member: the usual line `target` in `.gitignore` matches `crates/target`, and
    /// `../tool` is not under the root at all.
    fn members_selected_by(&mut self, folder: &Path, named: &[PathBuf]) -> Vec<PathBuf> {
        let Some(root) = self.workspace_around(folder) else {
            return Vec::new();
        };
        let is_root = root.folder == folder;
        if !is_root && !named.iter().any(|path| path == folder) {
            return Vec::new();
        }
        self.members(&root).iter().filter(|member| is_root || member.starts_with(folder)).cloned().collect()
    }

    /// Gives `src/a.rs`, which is in no package's folder, to the package in `rust/` that has
    /// `lib.path = "../src/lib.rs"`. By itself it would lack that edition and those dependencies.
    ///
    /// Nothing leads from the file to the package, so we ask the packages that are at hand: those being
    /// checked, the one that we were started in, and the members of a workspace above the file.
    fn adopt_loose_files(&mut self, homes: &mut Homes) {
        let (packages, loose): (Vec<_>, Vec<_>) = homes.keys().cloned().partition(|it| matches!(it, Home::Package(_)));
        if loose.is_empty() {
            return;
        }
        let mut candidates: BTreeSet<_> = packages.iter().map(|home| home.folder().to_owned()).collect();
        candidates.extend(self.package_around(&paths::CURRENT));
        let mut files = BTreeSet::new();
        for home in &loose {
            if let Some(root) = self.workspace_around(home.folder()) {
                candidates.extend(self.members(&root).iter().cloned());
            }
            files.extend(homes[home].iter().cloned());
            if let Home::Folder(folder) = home {
                files.extend(self.tree(folder).files.iter().cloned());
            }
        }
        files.retain(|file| Language::of(file) == Some(Language::Rust));
        for package in candidates {
            for folder in self.manifest(&package).iter().flat_map(|manifest| manifest.outside_folders()) {
                // `path = "../lib.rs"` is no claim on all else that is under `..`.
                let is_above = package.starts_with(&folder);
                let is_claimed = |file: &&PathBuf| {
                    if is_above { paths::folder_of(file) == folder } else { file.starts_with(&folder) }
                };
                for file in files.iter().filter(is_claimed) {
                    homes.entry(Home::Package(package.clone())).or_default().push(file.clone());
                    self.adopted.insert(file.clone());
                }
            }
        }
    }

    fn home_of(&mut self, file: &Path) -> Home {
        let folder = paths::folder_of(file);
        match self.package_around(folder) {
            Some(root) => Home::Package(root),
            None => Home::Files(folder.to_owned()),
        }
    }

    /// The files of `home`, with `named` among them.
    pub(crate) fn unit(&mut self, home: Home, named: &[PathBuf]) -> Result<Unit, BadFile> {
        let project = self.governing(home.folder())?;
        let (package, skipped, ignored, shipped, shortfalls, crate_folders) = Default::default();
        let surroundings = self.surroundings(&home);
        let mut unit =
            Unit { home, package, project, surroundings, skipped, ignored, shipped, shortfalls, crate_folders };
        let mut files = Vec::new();
        if let Home::Package(folder) | Home::Folder(folder) = &unit.home {
            let tree = self.tree(folder);
            files.clone_from(&tree.files);
            unit.skipped.clone_from(&tree.skipped);
            unit.ignored.clone_from(&tree.ignored);
        }
        let unlisted = |file: &&PathBuf| files.binary_search(file).is_err();
        let unlisted: Vec<_> = named.iter().filter(unlisted).cloned().collect();
        let folders: HashSet<_> = unlisted.iter().map(|file| paths::folder_of(file)).collect();
        for folder in folders {
            files.extend(self.c_files_in(folder));
        }
        files.extend(unlisted);
        if !matches!(unit.home, Home::Package(_)) {
            files.retain(|file| !self.adopted.contains(file));
        }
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
        unit.crate_folders = selection::CrateFolders::of(&unit.package.crates);
        Ok(unit)
    }

    /// What `named` selects, given what the walks so far have passed over.
    pub(crate) fn selection(&self, named: &[PathBuf]) -> Selection {
        let left_out = self.trees.values().flat_map(|tree| tree.ignored.iter().chain(&tree.generated));
        let named = named.iter().chain(&self.selected_members);
        Selection { named: named.cloned().collect(), left_out: left_out.cloned().collect(), ..Selection::default() }
    }

    /// The answers hold as long as each of these is current.
    pub(crate) fn into_consulted(self) -> HashMap<PathBuf, Version> {
        self.reader.into_consulted()
    }

    /// The nearest manifest decides. Under one that is only a workspace, files are in no package.
    fn package_around(&mut self, folder: &Path) -> Option<PathBuf> {
        let mut ancestors = folder.ancestors();
        let manifest = ancestors.find_map(|folder| self.manifest(folder))?;
        manifest.is_package().then(|| manifest.folder.clone())
    }
}

/// Whether `path` is a file that speaks for its whole folder.
pub(crate) fn is_settings_file(path: &Path) -> bool {
    path.ends_with(manifest::FILE_NAME) || path.ends_with(config::FILE_NAME)
}

/// Whether `path` is a manifest or a part of cargo's configuration.
pub(crate) fn is_cargo_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "toml") || path.ends_with("config")
}
