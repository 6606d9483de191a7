//! Decides which crates make up a program, and reads their files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::collect::Context;
use super::invocation::Deferred;
use super::models::MODELS;
use super::{CrateData, CrateId, CrateRole, Extern, Gap, Program};
use crate::base::files::FileId;
use crate::base::id::Id;
use crate::base::limits::Refusal;
use crate::base::symbol::sym;
use crate::syntax::lexer::lex;
use crate::syntax::token::Tokens;
use crate::{Dependency, Edition, Package, Sources, Unreadable};

/// A file as it was when it was asked for.
#[derive(Clone)]
pub(crate) struct Loaded {
    pub(crate) text: Result<Arc<str>, Unreadable>,
    pub(crate) lexed: Option<(FileId, Tokens)>,
}

pub(crate) struct Loader<'a> {
    pub(super) program: Program,
    sources: &'a dyn Sources,
    loaded: FxHashMap<PathBuf, Loaded>,
    pub(super) gaps: Vec<Gap>,
    /// How often each crate has declared each file.
    pub(super) declared: FxHashMap<PathBuf, (CrateId, usize)>,
    /// The files with a bracket, a string or a comment that is not closed.
    pub(super) broken_files: FxHashSet<PathBuf>,
    pub(super) open_files: Vec<PathBuf>,
    pub(super) deferred: Vec<Deferred>,
    pub(super) macro_budget: usize,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(sources: &'a dyn Sources) -> Loader<'a> {
        Loader {
            program: Program::default(),
            sources,
            loaded: FxHashMap::default(),
            gaps: Vec::new(),
            declared: FxHashMap::default(),
            broken_files: FxHashSet::default(),
            open_files: Vec::new(),
            deferred: Vec::new(),
            macro_budget: 0,
        }
    }

    pub(super) fn text(&mut self, path: &Path) -> Option<Arc<str>> {
        if !self.loaded.contains_key(path) {
            let text = self.sources.read(path);
            if let Err(Unreadable::Refused(reason)) = &text {
                self.gaps.push(Gap::Unreadable(path.to_owned(), reason.clone()));
            }
            self.loaded.insert(path.to_owned(), Loaded { text, lexed: None });
        }
        self.loaded[path].text.clone().ok()
    }

    pub(super) fn tokens(&mut self, path: &Path) -> Option<Tokens> {
        let text = self.text(path)?;
        let loaded = self.loaded.get_mut(path)?;
        if loaded.lexed.is_none() {
            let file = self.program.files.add(Some(path), text.clone());
            let lexed = lex(&text, 0..text.len(), file, &self.program.symbols);
            if let Some(span) = lexed.error {
                self.gaps.push(Gap::Refused(span, Refusal::Syntax));
                self.broken_files.insert(path.to_owned());
            }
            loaded.lexed = Some((file, lexed.tokens));
        }
        loaded.lexed.as_ref().map(|lexed| lexed.1.clone())
    }

    fn add_crate(&mut self, edition: Edition, role: CrateRole) -> CrateId {
        let root = self.program.add_module(CrateId::new(self.program.crates.len()), None, false);
        let (externs, macros) = Default::default();
        self.program.crates.push(CrateData { root, edition, role, manifest_dir: None, externs, macros })
    }

    fn collect_crate(&mut self, id: CrateId, root: &Path) {
        let context = Context::root(self.program.crates[id].root, root);
        self.file(root, root.parent().unwrap_or(Path::new("")), &context);
        self.retry_deferred();
    }

    fn add_models(&mut self) {
        for (name, texts) in MODELS {
            let id = self.add_crate(Edition::E2024, CrateRole::Model);
            self.program.models.insert(self.program.symbols.intern(name), id);
            for text in *texts {
                let file = self.program.files.add(None, Arc::from(*text));
                let tokens = lex(text, 0..text.len(), file, &self.program.symbols).tokens;
                self.items(&tokens, &Context::root(self.program.crates[id].root, Path::new("")));
            }
        }
        let std = self.program.models[&sym::STD];
        self.program.models.extend([(sym::CORE, std), (sym::ALLOC, std)]);
        self.program.library = Some(super::Library::find(&self.program));
    }

    fn add_targets(&mut self, package: &Package) {
        let first = self.program.crates.len();
        let id_of =
            |root: &Path| package.crates.iter().position(|krate| krate.root == root).map(|n| CrateId::new(first + n));
        for krate in &package.crates {
            let id =
                self.add_crate(krate.edition, if krate.checked { CrateRole::Checked } else { CrateRole::Dependency });
            self.program.crates[id].manifest_dir = krate.manifest_dir.clone();
            for (name, dependency) in &krate.dependencies {
                let name = self.program.symbols.intern(name);
                let target = match dependency {
                    Dependency::Read(_) if self.program.models.contains_key(&name) => Extern::Named(name),
                    Dependency::Read(root) => id_of(root).map_or(Extern::Named(name), Extern::Read),
                    Dependency::Unread(real) => Extern::Named(self.program.symbols.intern(real)),
                };
                self.program.crates[id].externs.insert(name, target);
            }
        }
        // A crate's macros must be known before the crates that use them are read.
        let mut pending: Vec<_> = package.crates.iter().collect();
        while !pending.is_empty() {
            let waits = |krate: &crate::Crate| {
                pending.iter().any(|other| {
                    krate.dependencies.iter().any(|d| matches!(&d.1, Dependency::Read(root) if *root == other.root))
                })
            };
            let krate = pending.remove(pending.iter().position(|krate| !waits(krate)).unwrap_or(0));
            if let Some(id) = id_of(&krate.root) {
                self.collect_crate(id, &krate.root);
            }
        }
    }

    /// Makes a crate of each file that none declares, starting with those that look like roots.
    fn add_strays(&mut self, package: &Package) {
        let mut strays: Vec<_> = package.rust_files.iter().filter(|path| !self.declared.contains_key(*path)).collect();
        let mut module_names = FxHashSet::default();
        for path in &strays {
            let tokens = self.tokens(path).unwrap_or_default();
            let declarations = tokens.windows(3).filter(|three| three[0].is(sym::MOD) && three[2].is_punct(b';'));
            module_names.extend(declarations.map(|three| self.program.symbols.text(three[1].sym)));
        }
        strays.sort_by_cached_key(|path| {
            let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or("");
            let is_module = stem == "mod" || module_names.contains(stem);
            (!matches!(stem, "lib" | "main"), is_module, path.components().count(), *path)
        });
        let like = self.program.crates.iter().find(|(_, krate)| krate.role == CrateRole::Checked);
        let (edition, manifest_dir, externs) = like
            .map_or((Edition::E2024, None, FxHashMap::default()), |(_, krate)| {
                (krate.edition, krate.manifest_dir.clone(), krate.externs.clone())
            });
        for path in strays {
            if !self.declared.contains_key(path) {
                let id = self.add_crate(edition, CrateRole::Checked);
                self.program.crates[id].manifest_dir = manifest_dir.clone();
                self.program.crates[id].externs = externs.clone();
                self.collect_crate(id, path);
            }
        }
    }

    /// Indexes the models and the package.
    pub(crate) fn finish(mut self, package: &Package) -> (Program, FxHashMap<PathBuf, Loaded>, Vec<Gap>) {
        self.add_models();
        self.add_targets(package);
        self.add_strays(package);
        self.program.link_members();
        (self.program, self.loaded, self.gaps)
    }
}
