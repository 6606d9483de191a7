//! Gathers the indexes of the crates that make up one package, from the cache or by having them built.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cache::{IndexCache, Store};
use super::crates::CrateSet;
use super::krate::{Builder, CrateId, CrateIndex, Extern, Input, LexedFile, Recipe, Supplier, Text};
use super::plan::{Plan, Planned};
use super::{Bundle, CrateRole, Gap, Program, link};
use crate::base::cancel;
use crate::base::files::{FileId, Files};
use crate::base::limits::{Refusal, with_stack};
use crate::base::symbol::{Symbols, sym};
use crate::base::sync::lock;
use crate::syntax::token::Tokens;
use crate::{Edition, Package, Sources, Unreadable};

/// A file as it was when it was asked for.
#[derive(Clone)]
pub(crate) struct Loaded {
    pub(crate) text: Result<Arc<str>, Unreadable>,
    pub(crate) lexed: Option<(FileId, Tokens)>,
}

pub(crate) struct Loader<'a> {
    sources: &'a dyn Sources,
    cache: Option<&'a IndexCache>,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(sources: &'a dyn Sources) -> Loader<'a> {
        Loader { sources, cache: None }
    }

    pub(crate) fn sharing(self, cache: &'a IndexCache) -> Loader<'a> {
        Loader { cache: Some(cache), ..self }
    }

    /// Indexes the models, the package, and the dependencies that it can lead into. Also gives every file that
    /// was asked for, and what could not be taken in.
    pub(crate) fn finish(self, package: &Package) -> (Program, FxHashMap<PathBuf, Loaded>, Vec<Gap>) {
        let store = self.cache.map(IndexCache::store).unwrap_or_default();
        let (symbols, files) = (Symbols::of(&store.symbols), Files::numbered_by(&store.file_ids));
        let models = store.models(&symbols, &files);
        let plan = Plan::of(package, &store, models, &symbols);
        let (loaded, indexes, declared) = Default::default();
        let mut gatherer = Gatherer {
            sources: self.sources,
            store: &store,
            symbols: &symbols,
            files: &files,
            models,
            plan: &plan,
            loaded,
            indexes,
            declared,
        };
        for model in models.iter() {
            gatherer.adopt(model);
        }
        gatherer.load_targets(package);
        let strays = gatherer.load_strays(package);

        let Gatherer { loaded, indexes, .. } = gatherer;
        let planned = plan.crates.iter().filter_map(|it| Some((indexes.get(&it.recipe.id)?.clone(), it.role)));
        let crates: Vec<_> = planned.chain(strays.into_iter().map(|index| (index, CrateRole::Checked))).collect();
        let fetched: Vec<_> =
            plan.crates.iter().filter_map(|it| Some((indexes.get(&it.recipe.id)?, it.c_folders.as_ref()?))).collect();
        let is_fetched = |index: &CrateIndex| plan.get(index.id).is_some_and(|it| it.c_folders.is_some());
        let gaps = crates.iter().flat_map(|(index, role)| gaps_of(index, *role, is_fetched(index))).collect();
        let mut program = link::link(symbols, files, models, crates);
        program.bundles = fetched.into_iter().map(|(index, c_folders)| Bundle::new(index, c_folders)).collect();
        (program, loaded, gaps)
    }
}

/// Faults are not looked for in a dependency, so nothing is lost with the `unsafe` code in its macros' arguments.
/// Of a fetched one, which the user cannot change, it matters only that a file is broken.
fn gaps_of(index: &CrateIndex, role: CrateRole, is_fetched: bool) -> impl Iterator<Item = Gap> {
    let matters = move |gap: &&Gap| match gap {
        Gap::Unreadable(..) | Gap::Refused(_, Refusal::Syntax) => true,
        Gap::Refused(_, Refusal::UnreadMacro) | Gap::Macro(..) | Gap::Missing(..) => role == CrateRole::Checked,
        Gap::Refused(..) | Gap::Include(_) => !is_fetched,
    };
    index.gaps.iter().filter(matters).cloned()
}

/// The state of one load.
struct Gatherer<'a> {
    sources: &'a dyn Sources,
    store: &'a Store,
    symbols: &'a Symbols,
    files: &'a Files,
    models: &'a CrateSet,
    plan: &'a Plan,
    loaded: FxHashMap<PathBuf, Loaded>,
    /// Those of the plan's crates that have been needed so far.
    indexes: FxHashMap<CrateId, Arc<CrateIndex>>,
    /// The files that some crate declares.
    declared: FxHashSet<PathBuf>,
}

impl Supplier for Gatherer<'_> {
    fn text(&mut self, path: &Path) -> Text {
        let read = || Loaded { text: self.sources.read(path), lexed: None };
        self.loaded.entry(path.to_owned()).or_insert_with(read).text.clone()
    }

    fn lexed(&mut self, path: &Path, text: &Arc<str>) -> Arc<LexedFile> {
        cancel::point();
        let file = self.store.lexed(path, text, self.symbols, self.files);
        self.adopt_file(&file);
        file
    }

    fn dependency(&mut self, id: CrateId) -> Option<Arc<CrateIndex>> {
        if !self.indexes.contains_key(&id) {
            let planned = self.plan.get(id)?;
            let index = with_stack(|| self.cached_or_built(planned));
            self.adopt(&index);
            self.indexes.insert(id, index);
        }
        self.indexes.get(&id).cloned()
    }
}

impl Gatherer<'_> {
    fn load_targets(&mut self, package: &Package) {
        let plan = self.plan;
        let checked = plan.crates.iter().filter(|it| it.role == CrateRole::Checked);
        self.load_with_named(checked.map(|it| it.recipe.id).collect());
        // A file that a dependency declares is no stray, and only reading the dependency tells.
        // Test: `a_file_of_an_unnamed_dependency_is_no_stray`.
        let undeclared: Vec<_> = package.rust_files.iter().filter(|path| !self.declared.contains(*path)).collect();
        let may_declare = |it: &&Planned| {
            it.recipe.root.parent().is_some_and(|folder| undeclared.iter().any(|path| path.starts_with(folder)))
        };
        self.load_with_named(plan.crates.iter().filter(may_declare).map(|it| it.recipe.id).collect());
    }

    /// Loads the crates, and all that they lead into. Most of those are loaded while the crate that names them
    /// is indexed, but not one that closes a cycle.
    fn load_with_named(&mut self, mut queue: Vec<CrateId>) {
        let mut seen: FxHashSet<_> = queue.iter().copied().collect();
        let mut next = 0;
        while let Some(&id) = queue.get(next) {
            next += 1;
            let Some(index) = self.dependency(id) else { continue };
            queue.extend(index.named.iter().filter(|&&named| seen.insert(named)));
        }
    }

    /// Only a dependency is kept for others. If checked crates were too, a run over many packages would
    /// hold all of their tokens to the end.
    fn cached_or_built(&mut self, planned: &Planned) -> Arc<CrateIndex> {
        let mut slot = lock(&planned.slot.index);
        if let Some(index) = slot.as_ref().filter(|index| self.is_current(index)) {
            return index.clone();
        }
        if planned.role == CrateRole::Checked {
            drop(slot);
            return self.build(&planned.recipe, &[]);
        }
        slot.insert(self.build(&planned.recipe, &[])).clone()
    }

    /// Asks again for what the builder asked for, in its order, up to the first answer that differs. So the
    /// sources see no request that building anew would not make. Test: `a_stale_index_asks_for_no_extra_file`.
    fn is_current(&mut self, index: &CrateIndex) -> bool {
        index.inputs.iter().all(|input| match input {
            Input::File(path, text) => self.text(path) == *text,
            Input::Crate(id, serial) => self.dependency(*id).is_some_and(|other| other.serial == *serial),
        })
    }

    fn build(&mut self, recipe: &Recipe, presumed: &[CrateId]) -> Arc<CrateIndex> {
        let tools = self.store.tools(self.symbols, self.files);
        Arc::new(Builder::build(recipe, presumed, self.models, tools, self))
    }

    fn adopt(&mut self, index: &CrateIndex) {
        for file in &index.files {
            self.adopt_file(file);
        }
        self.declared.extend(index.declared.iter().cloned());
    }

    fn adopt_file(&mut self, file: &LexedFile) {
        self.files.adopt(file.id, file.path.as_deref(), &file.text);
        if let Some(loaded) = file.path.as_ref().and_then(|path| self.loaded.get_mut(path)) {
            loaded.lexed = Some((file.id, file.tokens.clone()));
        }
    }

    /// Makes a crate of each file that none declares, starting with those that look like roots.
    fn load_strays(&mut self, package: &Package) -> Vec<Arc<CrateIndex>> {
        let mut paths: Vec<_> = package.rust_files.iter().filter(|path| !self.declared.contains(*path)).collect();
        // These are held to the end, so that no file is lexed twice.
        let mut lexed = Vec::new();
        for path in &paths {
            if let Ok(text) = self.text(path) {
                lexed.push(self.lexed(path, &text));
            }
        }
        let declarations = lexed.iter().flat_map(|file| file.tokens.windows(3));
        let module_names: FxHashSet<_> = declarations
            .filter(|three| three[0].is(sym::MOD) && three[2].is_punct(b';'))
            .map(|three| self.symbols.text(three[1].sym))
            .collect();
        paths.sort_by_cached_key(|path| {
            let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or("");
            let is_module = stem == "mod" || module_names.contains(stem);
            (!matches!(stem, "lib" | "main"), is_module, path.components().count(), *path)
        });
        let mut strays = Vec::new();
        for path in paths {
            if !self.declared.contains(path) {
                let (recipe, presumed) = self.stray_recipe(package, path);
                let index = self.build(&recipe, &presumed);
                self.adopt(&index);
                self.load_with_named(index.named.clone());
                strays.push(index);
            }
        }
        strays
    }

    /// A stray is taken for a future module of the first checked crate. It is given that crate's dependencies,
    /// and those that the crate names count as named, since `#[macro_use] extern crate` is written in the root.
    fn stray_recipe(&self, package: &Package, root: &Path) -> (Recipe, Vec<CrateId>) {
        let (id, root) = (self.store.crate_id(root), root.to_owned());
        let first = package.crates.iter().find(|krate| krate.checked);
        let Some((first, index)) = first.and_then(|it| Some((it, self.indexes.get(&self.store.crate_id(&it.root))?)))
        else {
            let (externs, available) = Default::default();
            let (edition, manifest_dir) = (Edition::E2024, None);
            return (Recipe { id, root, edition, manifest_dir, features: None, externs, available }, Vec::new());
        };
        let mut externs: Vec<_> = index.externs.iter().map(|(&name, &target)| (name, target)).collect();
        externs.sort_by_cached_key(|&(name, _)| self.symbols.text(name));
        let mut available = Vec::new();
        for (_, target) in &externs {
            if let Extern::Read(id) = target {
                available.push(*id);
            }
        }
        let manifest_dir = first.manifest_dir.clone();
        (
            Recipe { id, root, edition: first.edition, manifest_dir, features: None, externs, available },
            index.named.clone(),
        )
    }
}
