//! The index of one crate: its modules, items and macros, with nothing resolved but the macros that
//! had to be expanded to find them.
//!
//! It is a function of a [`Recipe`] and of the [`Input`]s that it lists, so it says nothing of the package
//! that asked for it, and never changes once it is built. Functions, types, impls, traits, aliases and
//! `cfg`s are numbered from 0 in each crate; `link` gives them their ids in a package.

mod build;
mod collect;
mod demand;
mod invocation;
mod modules;

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::macros::{Expansions, MacroTable};
use super::{AdtId, AdtKind, AliasId, Container, FnId, FnKind, Gap, ImplId, Path, Trait, TraitId};
use crate::base::files::{FileId, Span};
use crate::base::id::{Table, ids};
use crate::base::symbol::Sym;
use crate::syntax::rust::cfg::{CfgId, FrozenCfgs};
use crate::syntax::rust::item::Visibility;
use crate::syntax::token::Tokens;
use crate::{Edition, Unreadable};

pub(super) use build::{Builder, Supplier, Tools};
pub(crate) use collect::local_item_tokens;

/// A crate, by its root file or its place among the models. It is the same in all packages that share
/// a cache, so `$crate` can hold it. Its number depends on which asked first, so it has no order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CrateId(pub(super) u32);

ids!(LocalModuleId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ModuleId {
    pub(super) krate: CrateId,
    local: LocalModuleId,
}

impl CrateId {
    pub(super) fn root(self) -> ModuleId {
        ModuleId { krate: self, local: LocalModuleId(0) }
    }
}

/// All that an index depends on, besides the text of files and the indexes of other crates.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Recipe {
    pub(super) id: CrateId,
    pub(super) root: PathBuf,
    pub(super) edition: Edition,
    pub(super) manifest_dir: Option<PathBuf>,
    /// Only for a crate from a registry or from git: the features that may be on.
    pub(super) features: Option<Vec<Sym>>,
    /// What its code calls other crates.
    pub(super) externs: Vec<(Sym, Extern)>,
    /// The dependencies whose macros it can expand among its items. That is all of them, unless one
    /// depends on this crate in turn, as a dev-dependency may.
    pub(super) available: Vec<CrateId>,
}

/// The crate behind a name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Extern {
    Read(CrateId),
    /// A model, or a crate that is not read.
    Named(Sym),
}

pub(super) type Text = Result<Arc<str>, Unreadable>;

/// Tells one built index from every other, even of the same crate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Serial(u32);

/// Something that was asked for while an index was built, with the answer.
pub(super) enum Input {
    File(PathBuf, Text),
    Crate(CrateId, Serial),
}

/// One version of a file, lexed. Crates that declare the same file share it.
pub(super) struct LexedFile {
    pub(super) id: FileId,
    /// A model has none.
    pub(super) path: Option<PathBuf>,
    pub(super) text: Arc<str>,
    pub(super) tokens: Tokens,
    /// The first bracket, string or comment that is not closed.
    pub(super) error: Option<Span>,
}

pub(super) struct CrateIndex {
    pub(super) id: CrateId,
    pub(super) serial: Serial,
    pub(super) edition: Edition,
    pub(super) is_model: bool,
    /// Those of the recipe, and the names that `extern crate a as b` adds.
    pub(super) externs: FxHashMap<Sym, Extern>,
    /// The dependencies that its code can lead into. The others need not be read for its sake.
    pub(super) named: Vec<CrateId>,
    modules: Table<LocalModuleId, Module>,
    /// The modules that bind each name, some of them more than once.
    binders: FxHashMap<Sym, SmallVec<[LocalModuleId; 4]>>,
    pub(super) items: Items,
    pub(super) macros: MacroTable,
    pub(super) expansions: Expansions,
    pub(super) cfgs: FrozenCfgs,
    /// In the order in which they were asked for.
    pub(super) inputs: Vec<Input>,
    pub(super) files: Vec<Arc<LexedFile>>,
    /// The files that it declares as modules or includes, whether or not they exist.
    pub(super) declared: FxHashSet<PathBuf>,
    /// The files that `include!` brings into function bodies, by the span of the file's name.
    pub(super) includes: Vec<(Span, Tokens)>,
    pub(super) gaps: Vec<Gap>,
}

impl CrateIndex {
    pub(super) fn module(&self, id: ModuleId) -> &Module {
        debug_assert_eq!(id.krate, self.id);
        &self.modules[id.local]
    }

    pub(super) fn modules_binding(&self, name: Sym) -> impl ExactSizeIterator<Item = ModuleId> {
        let binders = self.binders.get(&name).map_or(&[][..], |binders| binders);
        binders.iter().map(|&local| ModuleId { krate: self.id, local })
    }

    /// The module, and those around it for as long as it is a function's body.
    pub(super) fn sharing_names(&self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(module), |&inner| self.module(inner).parent.filter(|_| self.module(inner).is_block))
    }

    /// What the crate means by a name at the start of a path, if no item has that name.
    pub(super) fn extern_named(&self, name: Sym) -> Extern {
        self.externs.get(&name).copied().unwrap_or(Extern::Named(name))
    }
}

/// A `cfg` by its number in one crate's [`FrozenCfgs`]. `None` holds everywhere.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct LocalCfg(pub(super) Option<CfgId>);

#[derive(Default)]
pub(super) struct Module {
    pub(super) parent: Option<ModuleId>,
    /// The items of a function body form a module that sees the names around it.
    pub(super) is_block: bool,
    /// Whether some of its items were not read, so that it may have any name.
    pub(super) is_open: bool,
    pub(super) cfg: LocalCfg,
    names: FxHashMap<Sym, SmallVec<[(Binding, Gate); 1]>>,
    /// The imports among `names`, in the order in which they are written.
    pub(super) imports: Vec<(Arc<Path>, Gate)>,
    pub(super) globs: Vec<(Path, Gate)>,
}

impl Module {
    /// In no order.
    pub(super) fn public_names(&self) -> impl Iterator<Item = Sym> {
        let is_public = |binding: &(Binding, Gate)| binding.1.visibility == Visibility::Public;
        self.names.iter().filter(move |(_, bindings)| bindings.iter().any(is_public)).map(|(&name, _)| name)
    }

    pub(super) fn bindings(&self, name: Sym) -> &[(Binding, Gate)] {
        self.names.get(&name).map_or(&[], |bindings| bindings)
    }
}

/// From where a binding can be seen, and in which configurations it exists.
#[derive(Clone, Copy)]
pub(super) struct Gate {
    pub(super) visibility: Visibility,
    pub(super) cfg: LocalCfg,
}

pub(super) enum Binding {
    Item(LocalItem),
    Import(Arc<Path>),
}

/// An item of a module, by its number in its own crate.
#[derive(Clone, Copy)]
pub(super) enum LocalItem {
    Module(ModuleId),
    /// `extern crate`
    Crate(Extern),
    Adt(AdtId),
    Alias(AliasId),
    Trait(TraitId),
    Function(FnId),
}

/// A crate's items. Every id in here counts within the crate, so only `link` reads them.
#[derive(Default)]
pub(super) struct Items {
    pub(super) functions: Table<FnId, LocalFunction>,
    pub(super) adts: Table<AdtId, LocalAdt>,
    pub(super) impls: Table<ImplId, LocalImpl>,
    pub(super) traits: Table<TraitId, Trait>,
    pub(super) aliases: Table<AliasId, (Arc<AliasDeclaration>, LocalCfg)>,
}

pub(super) struct LocalFunction {
    pub(super) declaration: Arc<FnDeclaration>,
    pub(super) body: Option<Tokens>,
    /// Whether a model's macro names it, as `foreign_type!` does `drop`. It is then part of the model.
    pub(super) is_of_model: bool,
    pub(super) container: Container,
    pub(super) cfg: LocalCfg,
    pub(super) twin: Option<FnId>,
}

pub(super) struct LocalAdt {
    pub(super) declaration: Arc<AdtDeclaration>,
    pub(super) cfg: LocalCfg,
}

pub(super) struct LocalImpl {
    pub(super) declaration: Arc<ImplDeclaration>,
    pub(super) cfg: LocalCfg,
    pub(super) functions: Vec<FnId>,
}

/// What is written of a function before its body.
pub(crate) struct FnDeclaration {
    pub(crate) name: Sym,
    pub(crate) span: Span,
    pub(crate) kind: FnKind,
    /// Where the names in its body resolve.
    pub(crate) module: ModuleId,
    pub(crate) visibility: Visibility,
    pub(crate) is_unsafe: bool,
    pub(crate) is_async: bool,
    pub(super) generics: Tokens,
    pub(crate) params: Tokens,
    pub(crate) result: Tokens,
    /// The `where` clause, without its keyword.
    pub(super) bounds: Tokens,
}

/// What is written of a struct, an enum or a union.
#[derive(Clone)]
pub(crate) struct AdtDeclaration {
    pub(crate) name: Sym,
    pub(crate) span: Span,
    pub(crate) kind: AdtKind,
    pub(super) module: ModuleId,
    pub(super) generics: Tokens,
    pub(crate) repr_c: bool,
    pub(crate) derive_clone: Option<Span>,
    pub(super) derive_copy: bool,
    pub(crate) derive_default: bool,
    pub(super) is_tuple: bool,
    /// The fields or variants of each definition: `#[cfg]` can give a type several.
    pub(super) definitions: Vec<Tokens>,
}

/// What is written of an impl before its items.
#[derive(Clone)]
pub(crate) struct ImplDeclaration {
    pub(super) module: ModuleId,
    pub(super) generics: Tokens,
    pub(super) trait_tokens: Option<Tokens>,
    pub(super) self_tokens: Tokens,
    /// The `where` clause.
    pub(super) bounds: Tokens,
    /// The associated types.
    pub(super) types: Vec<(Sym, Tokens)>,
}

pub(super) struct AliasDeclaration {
    pub(super) module: ModuleId,
    pub(super) generics: Tokens,
    pub(super) tokens: Tokens,
}
