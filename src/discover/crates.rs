//! Works out a package's crates and their dependencies as cargo would.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use finalint_analyzer::{Crate, Dependency, Edition, Fetched};

use super::fetched::{self, Features, Fetcher, Found, LockedId};
use super::manifest::{self, Manifest, PackageTable, Requirements, Table, Target};
use super::patches::Patch;
use super::{Discovery, Shortfall, Unit, notices};
use crate::lint::Skipped;
use crate::paths::{self, Language};

/// The analyzer has a model of this crate, which its source would only hide.
const RUNTIME: &str = "cvol";

type Names = BTreeMap<String, Dependency>;

/// A kind of dependency.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Normal,
    Dev,
    Build,
}

impl Kind {
    fn among(self, requirements: &Requirements) -> &Table {
        match self {
            Kind::Normal => &requirements.dependencies,
            Kind::Dev => &requirements.dev_dependencies,
            Kind::Build => &requirements.build_dependencies,
        }
    }
}

/// The crates of one unit, as they are gathered.
struct Graph<'a, 'b> {
    discovery: &'a mut Discovery<'b>,
    unit: &'a mut Unit,
    patches: Vec<Patch>,
    fetcher: Fetcher,
    features: Features,
    /// The dependencies that are yet to be added, the nearest first. A path dependency has no id.
    pending: VecDeque<(Rc<Manifest>, Option<LockedId>)>,
    /// Those of the crates that have been added.
    roots: HashSet<PathBuf>,
}

impl Discovery<'_> {
    /// Adds the targets of the unit's package, and the libraries, C and contracts of its dependencies.
    pub(super) fn add_crates(&mut self, unit: &mut Unit) {
        let Some(manifest) = self.manifest(unit.home.folder()) else {
            return;
        };
        let patches = self.patches(&manifest, &mut unit.skipped);
        let fetcher = Fetcher::new(self, &manifest);
        let (features, pending, roots) = Default::default();
        let mut graph = Graph { discovery: self, unit, patches, fetcher, features, pending, roots };
        graph.add_targets(&manifest);
        let mut seen = HashSet::from([manifest.folder.clone()]);
        while let Some((dependency, id)) = graph.pending.pop_front() {
            if seen.len() > notices::MAX_DEPENDENCIES && !seen.contains(&dependency.folder) {
                graph.unit.shortfalls.insert(Shortfall::too_many_dependencies(&manifest));
            } else if seen.insert(dependency.folder.clone()) {
                graph.add_dependency(&dependency, id);
            }
        }
        graph
            .unit
            .shortfalls
            .extend(graph.fetcher.flaw.into_iter().chain(graph.discovery.path_cycle(&manifest.folder)));
        let mut features = graph.features.settle();
        for krate in &mut unit.package.crates {
            if let (Some(fetched), Some(folder)) = (&mut krate.fetched, &krate.manifest_dir) {
                fetched.features.extend(features.remove(folder).unwrap_or_default());
            }
        }
        unit.skipped.sort();
        unit.skipped.dedup();
    }
}

impl Graph<'_, '_> {
    fn add_targets(&mut self, manifest: &Manifest) {
        self.unit.skipped.extend(manifest.broken.clone());
        self.add_outside_c(manifest);
        self.add_missing_roots(manifest);
        let edition = self.edition(manifest);
        // A library's unit tests see the development dependencies too.
        let mut names = self.names(manifest, None, &[Kind::Dev, Kind::Normal]);
        if let Some(root) = self.library(manifest) {
            let edition = own_edition(manifest.lib.as_ref()).unwrap_or(edition);
            self.add(manifest, root.clone(), edition, &names, true);
            names.insert(library_name(manifest), dependency_on(manifest, root));
        }
        let default = PackageTable::default();
        let package = manifest.package.as_ref().unwrap_or(&default);
        for (targets, automatic, folder) in [
            (&manifest.bin, package.autobins, "src/bin"),
            (&manifest.test, package.autotests, "tests"),
            (&manifest.example, package.autoexamples, "examples"),
            (&manifest.bench, package.autobenches, "benches"),
        ] {
            let mut found = self.roots_in(&manifest.path(folder));
            let main = manifest.path("src/main.rs");
            if folder == "src/bin" && self.exists(&main) {
                found.insert(package.name.clone(), main);
            }
            for target in targets {
                let by_name = target.name.as_ref().and_then(|name| found.remove(name));
                if let Some(root) = target.path.as_ref().map(|path| manifest.path(path)).or(by_name) {
                    let edition = own_edition(Some(target)).unwrap_or(edition);
                    self.add(manifest, root, edition, &names, true);
                }
            }
            if automatic.unwrap_or(edition > Edition::E2015 || targets.is_empty()) {
                for root in found.into_values() {
                    self.add(manifest, root, edition, &names, true);
                }
            }
        }
        let script = match &package.build {
            Some(toml::Value::Boolean(false)) => return,
            Some(toml::Value::String(path)) => manifest.path(path),
            _ => manifest.path("build.rs"),
        };
        if self.exists(&script) {
            let names = self.names(manifest, None, &[Kind::Build]);
            self.add(manifest, script, edition, &names, true);
        }
    }

    fn add_dependency(&mut self, manifest: &Manifest, id: Option<LockedId>) {
        if let Some(root) = self.library(manifest) {
            let edition = own_edition(manifest.lib.as_ref());
            let edition = edition.unwrap_or_else(|| self.edition(manifest));
            let names = self.names(manifest, id, &[Kind::Normal]);
            let fetched = id.map(|id| {
                let mut fetched = Fetched::default();
                fetched.c_folders = self.fetcher.c_folders(self.discovery, manifest, id, &mut self.unit.shortfalls);
                fetched
            });
            if let Some(new) = self.add(manifest, root, edition, &names, false) {
                new.fetched = fetched;
            }
        }
        match fetched::shipped_contracts(self.discovery, manifest) {
            Ok(shipped) => self.unit.shipped.extend(shipped),
            Err(broken) => drop(self.unit.shortfalls.insert(Shortfall::Broken(broken))),
        }
        if id.is_none() {
            self.unit.skipped.extend(manifest.broken.clone());
            self.add_c_under(&manifest.folder);
            self.add_outside_c(manifest);
        }
    }

    /// C often stands beside a crate root, and so outside the package if the root is.
    fn add_outside_c(&mut self, manifest: &Manifest) {
        for folder in manifest.outside_folders() {
            if folder.is_dir() {
                self.add_c_under(&folder);
            }
        }
    }

    /// Tests, examples and benchmarks may be missing, since published packages often leave them out.
    fn add_missing_roots(&mut self, manifest: &Manifest) {
        for path in manifest.lib.iter().chain(&manifest.bin).filter_map(|target| target.path.as_ref()) {
            let root = manifest.path(path);
            if !self.exists(&root) {
                let reason = format!("the crate root {} is not there", paths::shown(&root));
                self.unit.skipped.push(Skipped::file(&manifest.path(manifest::FILE_NAME), reason));
            }
        }
    }

    fn add_c_under(&mut self, folder: &Path) {
        let tree = self.discovery.tree(folder);
        let is_c = |file: &&PathBuf| Language::of(file) == Some(Language::C);
        let c_files = tree.files.iter().filter(is_c).cloned();
        self.unit.package.c_files.extend(c_files);
    }

    /// `None` if there is no such crate, or it has been added.
    fn add(
        &mut self,
        manifest: &Manifest,
        root: PathBuf,
        edition: Edition,
        names: &Names,
        checked: bool,
    ) -> Option<&mut Crate> {
        if !self.exists(&root) || !self.roots.insert(root.clone()) {
            return None;
        }
        let mut new = Crate::new(root, edition);
        new.dependencies = names.clone().into_iter().collect();
        new.checked = checked;
        new.manifest_dir = Some(manifest.folder.clone());
        self.unit.package.crates.push(new);
        self.unit.package.crates.last_mut()
    }

    fn exists(&mut self, path: &Path) -> bool {
        self.discovery.reader.exists(path)
    }

    fn library(&mut self, manifest: &Manifest) -> Option<PathBuf> {
        manifest.library_root().filter(|root| self.exists(root))
    }

    /// `NAME.rs` and `NAME/main.rs` in `folder`, by name. Cargo builds those that git ignores too,
    /// and many a `.gitignore` has the line `bin`.
    fn roots_in(&mut self, folder: &Path) -> BTreeMap<String, PathBuf> {
        self.discovery.reader.consult(folder);
        let on_disk = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let overlay = self.discovery.reader.overlay;
        let unsaved = overlay.keys().filter_map(|file| file.strip_prefix(folder).ok()?.iter().next());
        let mut roots = BTreeMap::new();
        for entry in on_disk.chain(unsaved.map(ToOwned::to_owned)) {
            let Some(entry) = entry.to_str().filter(|name| !name.starts_with('.')) else {
                continue;
            };
            let (name, root) = match entry.strip_suffix(".rs") {
                Some(name) => (name, folder.join(entry)),
                None => (entry, folder.join(entry).join("main.rs")),
            };
            if self.exists(&root) {
                roots.insert(name.to_owned(), root);
            }
        }
        roots
    }

    fn edition(&mut self, manifest: &Manifest) -> Edition {
        let year = |package: &PackageTable| Some(edition(package.edition.as_ref()?.as_str()?));
        match &manifest.package {
            Some(package) if package.edition.is_none() => Some(Edition::E2015),
            Some(package) => year(package).or_else(|| {
                let root = self.workspace_of(manifest)?;
                year(&root.workspace.as_ref()?.package)
            }),
            None => None,
        }
        .unwrap_or(Edition::E2024)
    }

    fn workspace_of(&mut self, manifest: &Manifest) -> Option<Rc<Manifest>> {
        let root = self.discovery.workspace_of(manifest)?;
        self.unit.skipped.extend(root.broken.clone());
        Some(root)
    }

    /// The dependencies of these kinds, for every platform, by the names that code uses. `id` is that of
    /// `manifest`, if it was fetched.
    fn names(&mut self, manifest: &Manifest, id: Option<LockedId>, kinds: &[Kind]) -> Names {
        let root = if id.is_some() { self.discovery.workspace_of(manifest) } else { self.workspace_of(manifest) };
        let mut names = Names::new();
        for &kind in kinds {
            for (key, written) in manifest.platforms().flat_map(|platform| kind.among(platform)) {
                let (owner, entry) = manifest.inherited(root.as_deref(), key, written);
                let package = manifest::package_name(key, entry);
                let target = match owner.path_in(entry).filter(|_| id.is_none()) {
                    _ if package == RUNTIME => None,
                    Some(folder) => self.by_path(owner, key, &folder),
                    None => match self.discovery.patched(&self.patches, package, entry) {
                        Some(folder) => self.by_path(owner, key, &folder),
                        // A build script drives tools such as `bindgen`, which are large and hand it no C values.
                        None if kind == Kind::Build => None,
                        None => self.by_lock(manifest, id, package, entry),
                    },
                };
                let Some((target, library)) = target.and_then(|it| Some((it.clone(), self.library(&it)?))) else {
                    // One name may stand for a package on each platform, of which only some are there.
                    names.entry(identifier(key)).or_insert(Dependency::Unread(identifier(package)));
                    continue;
                };
                self.features.add_edge(manifest, id.is_some(), key, [written, entry], &target);
                let name = match entry.get("package") {
                    None if target.package.is_some() => library_name(&target),
                    _ => identifier(key),
                };
                names.insert(name, Dependency::Read(library));
            }
        }
        names
    }

    fn by_path(&mut self, owner: &Manifest, key: &str, folder: &Path) -> Option<Rc<Manifest>> {
        let real = self.discovery.reader.resolve(folder);
        let target = self.discovery.manifest(&real);
        match &target {
            Some(target) => self.pending.push_back((target.clone(), None)),
            None => {
                let reason = format!("the path dependency `{key}` is not at {}", paths::shown(folder));
                self.unit.skipped.push(Skipped::file(&owner.path(manifest::FILE_NAME), reason));
            }
        }
        target
    }

    fn by_lock(
        &mut self,
        user: &Manifest,
        id: Option<LockedId>,
        package: &str,
        entry: &toml::Value,
    ) -> Option<Rc<Manifest>> {
        match self.fetcher.dependency(self.discovery, user, id, package, entry) {
            Ok(found) => {
                let Found { manifest, id } = found?;
                self.pending.push_back((manifest.clone(), Some(id)));
                Some(manifest)
            }
            Err(shortfall) => {
                self.unit.shortfalls.insert(shortfall);
                None
            }
        }
    }
}

fn dependency_on(manifest: &Manifest, library: PathBuf) -> Dependency {
    match library_name(manifest) {
        name if name == RUNTIME => Dependency::Unread(name),
        _ => Dependency::Read(library),
    }
}

fn library_name(manifest: &Manifest) -> String {
    let name = manifest.lib.as_ref().and_then(|lib| lib.name.as_deref());
    let name = name.or_else(|| Some(&manifest.package.as_ref()?.name));
    let name = name.or_else(|| manifest.folder.file_name()?.to_str());
    identifier(name.unwrap_or_default())
}

pub(super) fn identifier(name: &str) -> String {
    name.replace('-', "_")
}

fn own_edition(target: Option<&Target>) -> Option<Edition> {
    target?.edition.as_deref().map(edition)
}

/// An edition from the future is most like the latest.
fn edition(year: &str) -> Edition {
    match year {
        "2015" => Edition::E2015,
        "2018" => Edition::E2018,
        "2021" => Edition::E2021,
        _ => Edition::E2024,
    }
}
