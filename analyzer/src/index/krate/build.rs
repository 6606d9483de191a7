//! Builds the index of one crate, and notes all that it asks for on the way.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::collect::Context;
use super::invocation::Deferred;
use super::{CrateId, CrateIndex, Input, LexedFile, Recipe, Serial, Text};
use crate::base::files::Files;
use crate::base::limits::Refusal;
use crate::base::symbol::Symbols;
use crate::base::sync::Counter;
use crate::index::Gap;
use crate::index::crates::CrateSet;
use crate::index::macros::{Expander, Macros};
use crate::syntax::rust::cfg::Cfgs;
use crate::{Edition, Unreadable};

/// All that a builder can ask of the package that it works for.
pub(in crate::index) trait Supplier {
    fn text(&mut self, path: &Path) -> Text;
    fn lexed(&mut self, path: &Path, text: &Arc<str>) -> Arc<LexedFile>;
    /// The index of an [available](Recipe::available) dependency, or of one that such an index has used.
    fn dependency(&mut self, id: CrateId) -> Option<Arc<CrateIndex>>;
}

/// What gives things their numbers. Which numbers those are makes no difference to an index.
#[derive(Clone, Copy)]
pub(in crate::index) struct Tools<'a> {
    pub(in crate::index) symbols: &'a Symbols,
    pub(in crate::index) files: &'a Files,
    pub(in crate::index) hygienes: &'a Counter,
    pub(in crate::index) serials: &'a Counter,
}

pub(in crate::index) struct Builder<'a> {
    pub(super) index: CrateIndex,
    pub(super) recipe: &'a Recipe,
    pub(super) symbols: &'a Symbols,
    pub(super) files: &'a Files,
    pub(super) cfgs: Cfgs,
    expander: Expander,
    /// A model has none: it reads no file, and depends only on other models.
    pub(super) supplier: Option<&'a mut dyn Supplier>,
    /// The models, and the crates that the code so far can lead into.
    pub(super) visible: CrateSet,
    texts: FxHashMap<PathBuf, Text>,
    lexed: FxHashMap<PathBuf, Arc<LexedFile>>,
    /// How often each file has been declared.
    pub(super) declarations: FxHashMap<PathBuf, usize>,
    pub(super) open_files: Vec<PathBuf>,
    pub(super) deferred: Vec<Deferred>,
    pub(super) macro_budget: usize,
}

impl<'a> Builder<'a> {
    /// Indexes the crate. The `presumed` dependencies count as named, whatever its code says.
    pub(in crate::index) fn build(
        recipe: &'a Recipe,
        presumed: &[CrateId],
        models: &CrateSet,
        tools: Tools<'a>,
        supplier: &'a mut dyn Supplier,
    ) -> CrateIndex {
        let mut builder = Builder::new(recipe, models, tools, Some(supplier));
        for &id in presumed {
            builder.demand(id);
        }
        let context = Context::root(recipe.id.root(), &recipe.root);
        builder.file(&recipe.root, recipe.root.parent().unwrap_or(Path::new("")), &context);
        builder.finish()
    }

    /// Indexes a model, all of whose files are its root module. It sees the `earlier` ones.
    pub(in crate::index) fn build_model(
        id: CrateId,
        files: Vec<Arc<LexedFile>>,
        earlier: &CrateSet,
        tools: Tools<'_>,
    ) -> CrateIndex {
        let (root, externs, available) = Default::default();
        let recipe =
            Recipe { id, root, edition: Edition::E2024, manifest_dir: None, features: None, externs, available };
        let mut builder = Builder::new(&recipe, earlier, tools, None);
        for file in &files {
            builder.items(&file.tokens, &Context::root(id.root(), &recipe.root));
        }
        CrateIndex { files, ..builder.finish() }
    }

    fn new(
        recipe: &'a Recipe,
        models: &CrateSet,
        tools: Tools<'a>,
        supplier: Option<&'a mut dyn Supplier>,
    ) -> Builder<'a> {
        let index = CrateIndex {
            id: recipe.id,
            serial: Serial(tools.serials.take()),
            edition: recipe.edition,
            is_model: supplier.is_none(),
            externs: recipe.externs.iter().copied().collect(),
            named: Vec::new(),
            modules: Default::default(),
            binders: FxHashMap::default(),
            items: Default::default(),
            macros: Default::default(),
            expansions: Default::default(),
            cfgs: Default::default(),
            inputs: Vec::new(),
            files: Vec::new(),
            declared: FxHashSet::default(),
            includes: Vec::new(),
            gaps: Vec::new(),
        };
        let mut builder = Builder {
            index,
            recipe,
            symbols: tools.symbols,
            files: tools.files,
            cfgs: Cfgs::default(),
            expander: Expander::for_items(tools.hygienes),
            supplier,
            visible: models.clone(),
            texts: FxHashMap::default(),
            lexed: FxHashMap::default(),
            declarations: FxHashMap::default(),
            open_files: Vec::new(),
            deferred: Vec::new(),
            macro_budget: 0,
        };
        builder.add_module(None, false, None);
        builder
    }

    fn finish(mut self) -> CrateIndex {
        self.retry_deferred();
        CrateIndex {
            cfgs: self.cfgs.freeze(),
            expansions: self.expander.finish(),
            declared: self.declarations.into_keys().collect(),
            ..self.index
        }
    }

    /// The macros that are known so far.
    pub(super) fn macros(&self) -> Macros<'_> {
        Macros {
            finished: &self.visible,
            growing: Some(&self.index),
            symbols: self.symbols,
            files: self.files,
            cfgs: &self.cfgs,
            expander: &self.expander,
        }
    }

    pub(super) fn text(&mut self, path: &Path) -> Option<Arc<str>> {
        if !self.texts.contains_key(path) {
            let text = self.supplier.as_mut()?.text(path);
            if let Err(Unreadable::Refused(reason)) = &text {
                self.index.gaps.push(Gap::Unreadable(path.to_owned(), reason.clone()));
            }
            self.index.inputs.push(Input::File(path.to_owned(), text.clone()));
            self.texts.insert(path.to_owned(), text);
        }
        self.texts[path].clone().ok()
    }

    pub(super) fn lexed(&mut self, path: &Path) -> Option<Arc<LexedFile>> {
        if let Some(file) = self.lexed.get(path) {
            return Some(file.clone());
        }
        let text = self.text(path)?;
        let file = self.supplier.as_mut()?.lexed(path, &text);
        if let Some(span) = file.error {
            self.refuse(span, Refusal::Syntax);
        }
        self.index.files.push(file.clone());
        self.lexed.insert(path.to_owned(), file.clone());
        self.demand_named_in(&file.tokens);
        Some(file)
    }
}
