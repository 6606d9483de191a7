//! What a package declares: its modules, types, functions and macros, and what names refer to.
//!
//! The index is built once from the outline. Names, signatures and field types are resolved when
//! they are first asked for.

mod collect;
mod configured;
mod facts;
mod fallback;
mod invocation;
mod library;
mod load;
mod macros;
mod members;
mod models;
mod modules;
mod path;
mod precedence;
mod resolve;
mod sides;
mod types;

use std::cell::{Cell, OnceCell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Edition;
use crate::base::files::{FileId, Files, Span};
use crate::base::id::{Table, ids};
use crate::base::limits::Refusal;
use crate::base::symbol::{Sym, Symbols};
use crate::syntax::rust::cfg::{CfgId, Cfgs};
use crate::syntax::rust::item::Visibility;
use crate::syntax::token::Tokens;
use macros::Macros;

pub(crate) use collect::local_item_tokens;
pub(crate) use facts::Outline;
pub(crate) use fallback::Fallback;
pub(crate) use library::Library;
pub(crate) use load::{Loaded, Loader};
pub(crate) use path::Path;
pub(crate) use resolve::{Namespace, Res};
pub(crate) use sides::{Choice, Choices};
pub(crate) use types::{Receiver, Scope, Signature, Ty, TyId};

ids!(CrateId, ModuleId, FnId, AdtId, ImplId, TraitId, AliasId, MacroId);

#[derive(Default)]
pub(crate) struct Program {
    pub(crate) symbols: Symbols,
    pub(crate) files: Files,
    pub(crate) cfgs: Cfgs,
    pub(crate) crates: Table<CrateId, CrateData>,
    pub(crate) modules: Table<ModuleId, Module>,
    pub(crate) functions: Table<FnId, Function>,
    pub(crate) adts: Table<AdtId, Adt>,
    pub(crate) impls: Table<ImplId, Impl>,
    pub(crate) traits: Table<TraitId, Trait>,
    aliases: Table<AliasId, Alias>,
    macros: Macros,
    /// The crates that are known by a model, by name.
    models: FxHashMap<Sym, CrateId>,
    library: Option<Library>,
    /// The methods and associated items of each type.
    members: FxHashMap<(AdtId, Sym), SmallVec<[FnId; 1]>>,
    /// Trait methods implemented for pointers, numbers, references and type parameters.
    loose_methods: FxHashMap<Sym, Vec<FnId>>,
    /// The functions that implement one of the package's own traits, by name.
    implementations: FxHashMap<Sym, Vec<FnId>>,
    /// The files that `include!` brings into function bodies, by the span of the file's name.
    pub(crate) includes: FxHashMap<Span, Tokens>,
    resolver: resolve::Cache,
    types: types::Cache,
    configured: configured::Cache,
}

/// Why a crate is in the index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CrateRole {
    Checked,
    Dependency,
    /// It stands for a library, and users never see it.
    Model,
}

pub(crate) struct CrateData {
    root: ModuleId,
    pub(crate) edition: Edition,
    role: CrateRole,
    manifest_dir: Option<PathBuf>,
    externs: FxHashMap<Sym, Extern>,
    macros: FxHashMap<Sym, Vec<MacroId>>,
}

#[derive(Clone, Copy)]
enum Extern {
    Read(CrateId),
    Named(Sym),
}

pub(crate) struct Module {
    pub(crate) krate: CrateId,
    parent: Option<ModuleId>,
    /// The items of a function body form a module that sees the names around it.
    is_block: bool,
    /// Whether some of its items were not read, so that it may have any name.
    is_open: bool,
    cfg: Option<CfgId>,
    names: FxHashMap<Sym, SmallVec<[(Binding, Gate); 1]>>,
    globs: Vec<(Path, Gate)>,
    glob_targets: RefCell<Option<GlobTargets>>,
}

type GlobTargets = Rc<[(sides::Side, Visibility)]>;

/// From where a binding can be seen, and in which configurations it exists.
#[derive(Clone, Copy)]
struct Gate {
    visibility: Visibility,
    cfg: Option<CfgId>,
}

#[derive(Clone)]
enum Binding {
    Item(Res),
    Import(Rc<Path>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Container {
    Module,
    Impl(ImplId),
    Trait(TraitId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FnKind {
    Rust,
    /// A constant is a function of no parameters that is called where it is named.
    Const,
    /// Declared in an `extern` block, with this symbol.
    Foreign(Sym),
}

pub(crate) struct Function {
    pub(crate) name: Sym,
    pub(crate) span: Span,
    pub(crate) kind: FnKind,
    pub(crate) role: CrateRole,
    /// Where the names in its body resolve.
    pub(crate) module: ModuleId,
    pub(crate) container: Container,
    pub(crate) visibility: Visibility,
    pub(crate) is_unsafe: bool,
    pub(crate) is_async: bool,
    pub(crate) cfg: Option<CfgId>,
    /// The next definition of the same name, for another configuration.
    pub(crate) twin: Option<FnId>,
    generics: Tokens,
    pub(crate) params: Tokens,
    pub(crate) result: Tokens,
    /// The `where` clause, without its keyword.
    bounds: Tokens,
    /// With its braces, unless this is a constant.
    pub(crate) body: Option<Tokens>,
    signature: OnceCell<Signature>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AdtKind {
    Struct,
    Enum,
    Union,
}

pub(crate) struct Adt {
    pub(crate) name: Sym,
    pub(crate) span: Span,
    pub(crate) kind: AdtKind,
    pub(crate) role: CrateRole,
    module: ModuleId,
    cfg: Option<CfgId>,
    generics: Tokens,
    pub(crate) repr_c: bool,
    pub(crate) derive_clone: Option<Span>,
    pub(crate) derive_default: bool,
    /// Whether it derives or implements `Copy`.
    pub(crate) is_copy: bool,
    is_tuple: bool,
    /// The fields or variants of each definition: `#[cfg]` can give a type several.
    definitions: Vec<Tokens>,
    variants: OnceCell<Vec<Variant>>,
    pub(crate) drop: Option<FnId>,
    pub(crate) impls: Vec<ImplId>,
    has_glue: Cell<Option<bool>>,
}

pub(crate) struct Variant {
    pub(crate) name: Sym,
    pub(crate) fields: Vec<Field>,
    pub(crate) discriminant: Option<i64>,
}

pub(crate) struct Field {
    pub(crate) name: Sym,
    pub(crate) visibility: Visibility,
    tokens: Tokens,
    ty: OnceCell<TyId>,
}

pub(crate) struct Impl {
    module: ModuleId,
    cfg: Option<CfgId>,
    generics: Tokens,
    trait_tokens: Option<Tokens>,
    self_tokens: Tokens,
    /// The `where` clause.
    bounds: Tokens,
    pub(crate) self_ty: TyId,
    pub(crate) trait_name: Option<Sym>,
    of_trait: Option<TraitId>,
    pub(crate) functions: Vec<FnId>,
}

pub(crate) struct Trait {
    pub(crate) name: Sym,
    visibility: Visibility,
    functions: Vec<FnId>,
}

struct Alias {
    module: ModuleId,
    cfg: Option<CfgId>,
    generics: Tokens,
    tokens: Tokens,
}

/// Something that the index could not take in.
pub(crate) enum Gap {
    Refused(Span, Refusal),
    Unreadable(PathBuf, String),
}

impl Program {
    pub(crate) fn library(&self) -> &Library {
        self.library.as_ref().expect("the models are indexed before anything else")
    }

    pub(crate) fn is_model_file(&self, file: FileId) -> bool {
        self.files.path(file).is_none()
    }

    /// `Type::name`, or just `name`.
    pub(crate) fn function_name(&self, id: FnId) -> String {
        let function = &self.functions[id];
        let name = self.symbols.text(function.name);
        let owner = match function.container {
            Container::Impl(_) => self.self_adt(id).map(|adt| self.adts[adt].name),
            Container::Trait(id) => Some(self.traits[id].name),
            Container::Module => None,
        };
        owner.map_or_else(|| name.to_string(), |owner| format!("{}::{name}", self.symbols.text(owner)))
    }
}
