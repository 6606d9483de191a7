//! What crates declare: their modules, types, functions and macros, and what names refer to.
//!
//! | Step | Where | Shared between packages |
//! |---|---|---|
//! | Choose the crates, and check those that are cached | `plan`, `load` | no |
//! | Lex a crate, outline its items and expand the macros among them | `krate`, `macros` | yes, by `cache` |
//! | Number the items of all crates, and join impls to types | `link` | no |
//! | Resolve a name, a signature or a field's type when it is first asked for | [`Program`] | no |

mod borrows;
mod cache;
mod configured;
mod crates;
mod exports;
mod facts;
mod fallback;
mod fetched;
mod generics;
mod globs;
mod krate;
mod library;
mod link;
mod load;
mod macros;
mod members;
mod models;
mod path;
mod plan;
mod precedence;
mod resolve;
mod sides;
mod signature;
mod spelling;
mod statics;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod types;
mod variants;

use std::cell::{Cell, OnceCell};
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Edition;
use crate::base::files::{FileId, Files, Span};
use crate::base::id::{Table, ids};
use crate::base::limits::Refusal;
use crate::base::symbol::{Sym, Symbols};
use crate::syntax::rust::cfg::{CfgId, Cfgs};
use crate::syntax::rust::item::Visibility;
use crate::syntax::rust::macros::Expanded;
use crate::syntax::token::{Hygiene, Token, Tokens};
use crates::CrateSet;
use krate::{AdtDeclaration, AliasDeclaration, CrateId, FnDeclaration, ImplDeclaration, Module};
use link::Linked;
use macros::{Expander, MacroSite, Macros};

pub(crate) use borrows::Borrows;
pub use cache::IndexCache;
pub(crate) use facts::Outline;
pub(crate) use fallback::Fallback;
pub(crate) use fetched::Bundle;
pub(crate) use generics::GenericSignature;
pub(crate) use krate::{ModuleId, local_item_tokens};
pub(crate) use library::Library;
pub(crate) use load::{Loaded, Loader};
pub(crate) use macros::MacroId;
pub(crate) use models::is_modelled;
pub(crate) use path::Path;
pub(crate) use resolve::{Namespace, Res};
pub(crate) use sides::{Choice, Choices};
pub(crate) use signature::{Parameter, Receiver, Signature};
pub(crate) use spelling::{Spelling, SpeltParameter};
pub(crate) use types::{Scope, Ty, TyId};

ids!(FnId, AdtId, ImplId, TraitId, AliasId);

/// One package's view of its crates' indexes, and what it has resolved in them so far.
pub(crate) struct Program {
    pub(crate) symbols: Symbols,
    pub(crate) files: Files,
    pub(crate) cfgs: Cfgs,
    crates: CrateSet,
    linked: FxHashMap<CrateId, Linked>,
    pub(crate) functions: Table<FnId, Function>,
    pub(crate) adts: Table<AdtId, Adt>,
    pub(crate) impls: Table<ImplId, Impl>,
    pub(crate) traits: Table<TraitId, Trait>,
    aliases: Table<AliasId, Alias>,
    library: Option<Library>,
    members: members::Members,
    /// The files that `include!` brings into function bodies, by the span of the file's name.
    pub(crate) includes: FxHashMap<Span, Tokens>,
    /// One for each crate from a registry or from git that is read.
    pub(crate) bundles: Vec<Bundle>,
    expander: Expander,
    resolver: resolve::Cache,
    types: types::Cache,
    configured: configured::Cache,
    /// How many statics of each file can be given an owner or a pointer.
    stateful_statics: OnceCell<FxHashMap<FileId, usize>>,
    /// What other crates can name in the checked ones.
    exports: OnceCell<FxHashSet<Res>>,
}

/// Why a crate is in the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CrateRole {
    Checked,
    Dependency,
    /// It stands for a library, and users never see it.
    Model,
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
    /// The initialiser of a static. One in an `extern` block has no body.
    Static {
        mutable: bool,
    },
    /// Declared in an `extern` block, with this symbol.
    Foreign(Sym),
}

/// A function in one package. The rest of its fields are those of its shared declaration.
pub(crate) struct Function {
    declaration: Arc<FnDeclaration>,
    pub(crate) role: CrateRole,
    pub(crate) container: Container,
    pub(crate) cfg: Option<CfgId>,
    /// The next definition of the same name, for another configuration.
    pub(crate) twin: Option<FnId>,
    /// With its braces, unless this is a constant. An edit replaces it here, and leaves the crate's index alone.
    pub(crate) body: Option<Tokens>,
    signature: OnceCell<Signature>,
    generic_signature: OnceCell<Box<GenericSignature>>,
}

impl Deref for Function {
    type Target = FnDeclaration;

    fn deref(&self) -> &FnDeclaration {
        &self.declaration
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AdtKind {
    Struct,
    Enum,
    Union,
}

/// A struct, an enum or a union in one package. The rest of its fields are those of its shared declaration.
pub(crate) struct Adt {
    declaration: Arc<AdtDeclaration>,
    pub(crate) role: CrateRole,
    cfg: Option<CfgId>,
    /// Whether it derives or implements `Copy`.
    pub(crate) is_copy: bool,
    variants: OnceCell<Vec<Variant>>,
    pub(crate) drop: Option<FnId>,
    pub(crate) impls: Vec<ImplId>,
    has_glue: Cell<Option<bool>>,
}

impl Deref for Adt {
    type Target = AdtDeclaration;

    fn deref(&self) -> &AdtDeclaration {
        &self.declaration
    }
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

impl Field {
    /// The last segment of its type's path, as the `PhantomData` of `marker::PhantomData<T>`.
    pub(crate) fn type_name(&self) -> Sym {
        Path::parse(&self.tokens).last()
    }
}

/// An impl in one package. The rest of its fields are those of its shared declaration.
pub(crate) struct Impl {
    declaration: Arc<ImplDeclaration>,
    cfg: Option<CfgId>,
    pub(crate) self_ty: TyId,
    pub(crate) trait_name: Option<Sym>,
    of_trait: Option<TraitId>,
    pub(crate) functions: Vec<FnId>,
}

impl Deref for Impl {
    type Target = ImplDeclaration;

    fn deref(&self) -> &ImplDeclaration {
        &self.declaration
    }
}

pub(crate) struct Trait {
    pub(crate) name: Sym,
    visibility: Visibility,
    /// Its parameters and supertraits.
    header: Tokens,
    functions: Vec<FnId>,
}

struct Alias {
    declaration: Arc<AliasDeclaration>,
    cfg: Option<CfgId>,
}

/// Something that the index could not take in.
#[derive(Clone)]
pub(crate) enum Gap {
    Refused(Span, Refusal),
    Unreadable(PathBuf, String),
    /// This and the rest are no skips, since a build may be needed to read them. It is a macro among items, with its
    /// name.
    Macro(Span, Sym),
    /// An `include!` whose file is not known.
    Include(Span),
    /// The first file declares or includes the second, which is not there.
    Missing(PathBuf, PathBuf),
}

impl Program {
    pub(crate) fn library(&self) -> &Library {
        self.library.as_ref().expect("the models are indexed before anything else")
    }

    pub(crate) fn is_model_file(&self, file: FileId) -> bool {
        self.files.is_model(file)
    }

    /// Whether the Rust file is of a crate from a registry or from git.
    pub(crate) fn is_fetched_file(&self, file: FileId) -> bool {
        self.bundles.iter().any(|bundle| bundle.rust_files.contains(&file))
    }

    fn crate_of(&self, module: ModuleId) -> &Linked {
        &self.linked[&module.krate]
    }

    fn module(&self, id: ModuleId) -> &Module {
        self.crate_of(id).index.module(id)
    }

    pub(crate) fn edition(&self, module: ModuleId) -> Edition {
        self.crate_of(module).index.edition
    }

    /// Whether the same crates would be read if the function had this body. If not, an edit cannot be taken in.
    pub(crate) fn needs_same_crates(&self, id: FnId, body: &Tokens) -> bool {
        let function = &self.functions[id];
        self.crate_of(function.module).index.needs_same_crates(function.body.as_deref().unwrap_or_default(), body)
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

/// Macros in bodies. Those among items were expanded when their crate was indexed.
impl Program {
    fn macros(&self) -> Macros<'_> {
        let Program { crates, symbols, files, cfgs, expander, .. } = self;
        Macros { finished: crates, growing: None, symbols, files, cfgs, expander }
    }

    /// The macro that `path` names at a place in a function.
    pub(crate) fn find_macro_in(&self, id: FnId, at: Span, path: &Tokens) -> macros::Choices {
        let (module, cfg) = (self.functions[id].module, self.functions[id].cfg);
        let position = self.crate_of(module).functions.position(id);
        self.macros().find(MacroSite { module, cfg, within: Some((position, at)) }, path)
    }

    pub(crate) fn expand(
        &self,
        id: MacroId,
        arguments: &Tokens,
        invocation: Span,
        budget: &mut usize,
    ) -> Result<Expanded, Refusal> {
        self.macros().expand(id, arguments, invocation, budget)
    }

    /// Where the macro that wrote a token was invoked.
    pub(crate) fn invocation(&self, hygiene: Hygiene) -> Option<Span> {
        self.macros().invocation(hygiene)
    }

    /// The edition of the crate that defines the macro that wrote a token. A model has none.
    pub(crate) fn edition_of(&self, hygiene: Hygiene) -> Option<Edition> {
        self.macros().edition_of(hygiene)
    }

    /// The first token of the rules of the macro that wrote a token.
    pub(crate) fn macro_definition_site(&self, hygiene: Hygiene) -> Option<Token> {
        self.macros().definition_site(hygiene)
    }
}
