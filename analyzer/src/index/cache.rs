//! What packages share: the indexes of crates, lexed files, and the numbering that their tokens use.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use rustc_hash::FxHashMap;

use super::crates::CrateSet;
use super::krate::{Builder, CrateId, CrateIndex, LexedFile, Recipe, Tools};
use super::models::MODELS;
use crate::base::bounds::{CACHED_NAMES, CACHED_NUMBERS};
use crate::base::files::Files;
use crate::base::symbol::{SymbolTable, Symbols, sym};
use crate::base::sync::{Counter, lock};
use crate::syntax::lexer::lex;

/// Lets sessions share the work of reading the crates that they have in common. Give each a clone with
/// [`Session::sharing`](crate::Session::sharing); they may be on different threads.
///
/// It never changes a report. Each session still asks its own [`Sources`](crate::Sources) for every file,
/// and uses a cached crate only if all the texts are the same. The latest index of each crate that was read
/// as a dependency stays in memory until the last clone is dropped.
#[derive(Clone, Default)]
pub struct IndexCache(Arc<Mutex<Arc<Store>>>);

impl fmt::Debug for IndexCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IndexCache").finish_non_exhaustive()
    }
}

impl IndexCache {
    /// Names and numbers are never given back, so an editor that runs for months gets a new store at times.
    pub(super) fn store(&self) -> Arc<Store> {
        let mut store = lock(&self.0);
        let counters = [&store.file_ids, &store.hygienes, &store.serials];
        if store.symbols.len() > CACHED_NAMES || counters.iter().any(|counter| counter.peek() > CACHED_NUMBERS) {
            *store = Arc::default();
        }
        store.clone()
    }
}

#[derive(Default)]
pub(super) struct Store {
    pub(super) symbols: SymbolTable,
    pub(super) file_ids: Counter,
    hygienes: Counter,
    pub(super) serials: Counter,
    models: OnceLock<CrateSet>,
    roots: Mutex<FxHashMap<PathBuf, CrateId>>,
    versions: Mutex<FxHashMap<PathBuf, Arc<Versions>>>,
    slots: Mutex<FxHashMap<SlotKey, Arc<Slot>>>,
}

/// The lexed texts of one path, each for as long as some index holds it.
type Versions = Mutex<Vec<Weak<LexedFile>>>;

/// A recipe, and the number of the slot of each available dependency.
type SlotKey = (Recipe, Vec<usize>);

/// Holds the latest index that was built from one recipe.
///
/// It is locked while its index is checked or built, so that a second thread waits and does not repeat the
/// work. The holder goes on to lock only the slots of dependencies. Those are part of this one's key, so they
/// have lower numbers, and no cycle of waiting threads can form.
pub(super) struct Slot {
    number: usize,
    pub(super) index: Mutex<Option<Arc<CrateIndex>>>,
}

impl Store {
    pub(super) fn tools<'a>(&'a self, symbols: &'a Symbols, files: &'a Files) -> Tools<'a> {
        Tools { symbols, files, hygienes: &self.hygienes, serials: &self.serials }
    }

    /// Every package asks for these before it adds a file, so the first file is a model's.
    pub(super) fn models(&self, symbols: &Symbols, files: &Files) -> &CrateSet {
        self.models.get_or_init(|| {
            let mut models = CrateSet::default();
            for (number, (name, texts)) in MODELS.iter().enumerate() {
                let (id, name) = (CrateId(number as u32), symbols.intern(name));
                models.name_model(name, id);
                if name == sym::STD {
                    models.name_model(sym::CORE, id);
                    models.name_model(sym::ALLOC, id);
                }
                let lexed = texts.iter().map(|&text| lex_file(None, &text.into(), symbols, files)).collect();
                let index = Builder::build_model(id, lexed, &models, self.tools(symbols, files));
                models.push(Arc::new(index));
            }
            models
        })
    }

    pub(super) fn crate_id(&self, root: &Path) -> CrateId {
        let mut roots = lock(&self.roots);
        let next = CrateId((MODELS.len() + roots.len()) as u32);
        *roots.entry(root.to_owned()).or_insert(next)
    }

    pub(super) fn slot<'s>(&self, recipe: &Recipe, dependencies: impl Iterator<Item = &'s Slot>) -> Arc<Slot> {
        let key = (recipe.clone(), dependencies.map(|slot| slot.number).collect());
        let mut slots = lock(&self.slots);
        let number = slots.len();
        slots.entry(key).or_insert_with(|| Arc::new(Slot { number, index: Mutex::default() })).clone()
    }

    /// The same path and text give the same file while any index holds it. So a file that two crates of a
    /// package declare has one id there, whoever built them. Test: `crates_that_declare_one_file_share_it`.
    pub(super) fn lexed(&self, path: &Path, text: &Arc<str>, symbols: &Symbols, files: &Files) -> Arc<LexedFile> {
        let versions = lock(&self.versions).entry(path.to_owned()).or_default().clone();
        let mut versions = lock(&versions);
        if let Some(known) = versions.iter().filter_map(Weak::upgrade).find(|known| known.text == *text) {
            return known;
        }
        let file = lex_file(Some(path), text, symbols, files);
        versions.retain(|version| version.strong_count() > 0);
        versions.push(Arc::downgrade(&file));
        file
    }
}

fn lex_file(path: Option<&Path>, text: &Arc<str>, symbols: &Symbols, files: &Files) -> Arc<LexedFile> {
    let id = files.add(path, text.clone());
    let lexed = lex(text, 0..text.len(), id, symbols);
    let path = path.map(Path::to_owned);
    Arc::new(LexedFile { id, path, text: text.clone(), tokens: lexed.tokens, error: lexed.error })
}
