//! Declared types.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::generics::parameter_names;
use super::path::Root;
use super::sides::{Choice, choices};
use super::{
    AdtId, AdtKind, Alias, AliasId, Container, Field, FnId, ModuleId, Namespace, Path, Program, Res, Signature,
    Variant, variants,
};
use crate::base::bounds::{TYPE_DEPTH, TYPE_PARTS};
use crate::base::id::{Id, Interner, Table, ids};
use crate::base::symbol::{Sym, sym};
use crate::syntax::lexer::{Language, literal_value};
use crate::syntax::rust::cfg::CfgId;
use crate::syntax::token::{TokenKind, Tokens};

ids!(TyId);

impl TyId {
    pub(crate) const UNKNOWN: TyId = TyId(0);
    pub(crate) const NUMBER: TyId = TyId(1);
    /// [`Program::ty`] gives [`Ty::Number`] for this too. Compare ids to tell a `bool` from an integer.
    pub(crate) const BOOL: TyId = TyId(2);
    /// A function pointer or a `dyn` type. [`Program::ty`] gives [`Ty::Unknown`] for it.
    pub(crate) const CODE: TyId = TyId(3);
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Ty {
    Unknown,
    /// An integer or a `bool`.
    Number,
    /// The type parameter at this position of a type or an alias.
    Param(usize),
    Pointer {
        mutable: bool,
        to: TyId,
    },
    Reference {
        mutable: bool,
        to: TyId,
    },
    Adt(AdtId, Rc<[TyId]>),
    Tuple(Rc<[TyId]>),
    /// An array or a slice.
    List(TyId),
    /// A type of a crate that was not read: a handle, a number or a C struct.
    External(Sym),
}

/// What an id stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Stored {
    Plain(Ty),
    Bool,
    Code,
    /// `[T; N]`, where `N` is a const parameter or the `Count` that it stands for.
    Array(TyId, TyId),
    Count(i64),
    /// `T::Name`, until it is known what `T` is.
    Associated(TyId, Sym),
    /// A type that differs from one configuration to another.
    Either(Rc<[Choice<TyId>]>),
    /// As the last argument of a type, the configuration in which its fields' types are read.
    Under(CfgId),
}

pub(super) struct Cache {
    interner: RefCell<Interner<TyId, Stored>>,
    /// For each type that filling in parameters leaves as it is, how many parts it has.
    fixed_parts: RefCell<Table<TyId, Option<u8>>>,
    aliases: RefCell<FxHashMap<AliasId, TyId>>,
    pub(super) depth: Cell<usize>,
}

impl Default for Cache {
    fn default() -> Cache {
        let (interner, fixed_parts, aliases, depth) = Default::default();
        let cache = Cache { interner, fixed_parts, aliases, depth };
        for stored in [Stored::Plain(Ty::Unknown), Stored::Plain(Ty::Number), Stored::Bool, Stored::Code] {
            cache.store(stored);
        }
        cache
    }
}

impl Cache {
    fn store(&self, stored: Stored) -> TyId {
        let (mut interner, mut fixed_parts) = (self.interner.borrow_mut(), self.fixed_parts.borrow_mut());
        let id = interner.intern(stored);
        if id.index() == fixed_parts.len() {
            let around = |inner: &[TyId]| inner.iter().try_fold(1u8, |sum, &ty| sum.checked_add(fixed_parts[ty]?));
            let parts = match &interner[id] {
                Stored::Plain(Ty::Param(_)) | Stored::Array(..) | Stored::Associated(..) | Stored::Either(_) => None,
                Stored::Plain(Ty::Pointer { to, .. } | Ty::Reference { to, .. } | Ty::List(to)) => around(&[*to]),
                Stored::Plain(Ty::Adt(_, all) | Ty::Tuple(all)) => around(all),
                _ => Some(1),
            };
            fixed_parts.push(parts);
        }
        id
    }
}

/// Where names are looked up.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'p> {
    pub(crate) module: ModuleId,
    pub(crate) self_ty: Option<TyId>,
    /// What holds wherever the code is compiled.
    pub(super) cfg: Option<CfgId>,
    /// The parameters of a type or an alias, which its uses fill in.
    pub(super) params: Option<&'p Tokens>,
    /// The parameters of a function and of its impl, which stay unknown unless the scope is opened.
    pub(super) unknown: [Option<&'p Tokens>; 2],
    /// In an opened scope, the position of the function's first parameter.
    pub(super) inherited: Option<usize>,
}

impl<'p> Scope<'p> {
    pub(crate) fn of(module: ModuleId) -> Scope<'p> {
        Scope { module, self_ty: None, cfg: None, params: None, unknown: [None; 2], inherited: None }
    }

    pub(super) fn under(self, cfg: Option<CfgId>) -> Scope<'p> {
        Scope { cfg, ..self }
    }

    pub(super) fn of_impl(module: ModuleId, generics: &'p Tokens) -> Scope<'p> {
        Scope { unknown: [None, Some(generics)], ..Scope::of(module) }
    }

    pub(super) fn opened(self, inherited: usize) -> Scope<'p> {
        Scope { inherited: Some(inherited), ..self }
    }

    pub(crate) fn generic(&self, name: Sym) -> Option<Ty> {
        let position = |generics: Option<&Tokens>| {
            parameter_names(generics.filter(|generics| generics.mentions(name))?).position(|found| found == name)
        };
        let [own, of_impl] = self.unknown;
        let in_function = position(own).map(|at| at + self.inherited.unwrap_or(0)).or_else(|| position(of_impl));
        let opened = |at| if self.inherited.is_some() { Ty::Param(at) } else { Ty::Unknown };
        position(self.params).map(Ty::Param).or(in_function.map(opened))
    }
}

impl Program {
    pub(crate) fn ty(&self, id: TyId) -> Ty {
        match &self.types.interner.borrow()[id] {
            Stored::Plain(ty) => ty.clone(),
            Stored::Bool => Ty::Number,
            Stored::Array(of, _) => Ty::List(*of),
            Stored::Count(_) => Ty::External(sym::CONST),
            Stored::Either(choices) => self.stand_in(choices),
            Stored::Under(_) | Stored::Code | Stored::Associated(..) => Ty::Unknown,
        }
    }

    /// Whether the type is known to have no parameter in it.
    pub(super) fn is_fixed(&self, id: TyId) -> bool {
        self.types.fixed_parts.borrow()[id].is_some()
    }

    pub(super) fn stored(&self, id: TyId) -> Stored {
        self.types.interner.borrow()[id].clone()
    }

    pub(super) fn store(&self, stored: Stored) -> TyId {
        self.types.store(stored)
    }

    pub(crate) fn intern_ty(&self, ty: Ty) -> TyId {
        self.store(Stored::Plain(ty))
    }

    pub(crate) fn adt_of(&self, ty: TyId) -> Option<AdtId> {
        match &self.types.interner.borrow()[ty] {
            Stored::Plain(Ty::Adt(adt, _)) => Some(*adt),
            Stored::Either(choices) if let Ty::Adt(adt, _) = self.stand_in(choices) => Some(adt),
            _ => None,
        }
    }

    pub(crate) fn self_adt(&self, function: FnId) -> Option<AdtId> {
        self.adt_of(self.scope(function).self_ty?)
    }

    pub(crate) fn scope(&self, id: FnId) -> Scope<'_> {
        let function = &self.functions[id];
        let owner = match function.container {
            Container::Impl(owner) => Some(&self.impls[owner]),
            _ => None,
        };
        let unknown = [Some(&function.generics), owner.map(|owner| &owner.generics)];
        Scope {
            module: function.module,
            self_ty: owner.map(|owner| owner.self_ty),
            cfg: function.cfg,
            params: None,
            unknown,
            inherited: None,
        }
    }

    pub(super) fn is_number_type(&self, name: Sym) -> bool {
        if self.symbols.is_capitalised(name) {
            return name == sym::RAW_FD;
        }
        let name = self.symbols.text(name);
        let sized = name.strip_prefix(['i', 'u']).is_some_and(|bits| bits == "size" || bits.parse::<u8>().is_ok());
        sized
            || (name.starts_with("c_") && &*name != "c_void")
            || matches!(&*name, "bool" | "char" | "size_t" | "ssize_t")
    }

    pub(crate) fn parse_ty(&self, scope: &Scope<'_>, tokens: &Tokens) -> TyId {
        let depth = &self.types.depth;
        if depth.get() > TYPE_DEPTH {
            return TyId::UNKNOWN;
        }
        depth.set(depth.get() + 1);
        let ty = self.read_ty(scope, tokens);
        depth.set(depth.get() - 1);
        ty
    }

    pub(crate) fn parse_tys(&self, scope: &Scope<'_>, list: &Tokens) -> Rc<[TyId]> {
        let types = list
            .split_types()
            .into_iter()
            .filter(|ty| ty.first().is_some_and(|first| first.kind != TokenKind::Lifetime));
        types.map(|ty| self.parse_ty(scope, &ty)).collect()
    }

    fn read_ty(&self, scope: &Scope<'_>, tokens: &Tokens) -> TyId {
        let mut cursor = tokens.cursor();
        let ty = if cursor.eat_operator(b"*") {
            let mutable = cursor.bump().is_some_and(|word| word.is(sym::MUT));
            Ty::Pointer { mutable, to: self.parse_ty(scope, &cursor.rest()) }
        } else if cursor.eat_operator(b"&") {
            cursor.eat_kind(TokenKind::Lifetime);
            Ty::Reference { mutable: cursor.eat(sym::MUT), to: self.parse_ty(scope, &cursor.rest()) }
        } else if let Some(inside) = cursor.group(b'[') {
            let of = self.parse_ty(scope, &inside);
            if let [.., semicolon, length] = inside[..]
                && semicolon.is_punct(b';')
                && (matches!(scope.generic(length.sym), Some(Ty::Param(_)))
                    || (scope.inherited.is_some() && length.kind == TokenKind::Number))
            {
                return self
                    .store(Stored::Array(of, self.parse_ty(scope, &inside.slice(inside.len() - 1..inside.len()))));
            }
            Ty::List(of)
        } else if let [number] = &tokens[..]
            && number.kind == TokenKind::Number
            && let Some(count) = literal_value(number, Language::Rust, &self.symbols)
        {
            return self.store(Stored::Count(count));
        } else if let Some(inside) = cursor.group(b'(') {
            match self.parse_tys(scope, &inside) {
                one if one.len() == 1 && !inside.last().is_some_and(|last| last.is_punct(b',')) => return one[0],
                all => Ty::Tuple(all),
            }
        } else if [sym::FN, sym::UNSAFE, sym::EXTERN, sym::DYN, sym::FOR].iter().any(|&word| cursor.at_word(word)) {
            return TyId::CODE;
        } else if cursor.at_word(sym::IMPL) || cursor.at_word(sym::UNDERSCORE) {
            Ty::Unknown
        } else {
            return self.path_ty(scope, &Path::parse(tokens));
        };
        self.intern_ty(ty)
    }

    pub(crate) fn path_ty(&self, scope: &Scope<'_>, path: &Path) -> TyId {
        let start = match (&path.root, &path.segments[..]) {
            (Root::Type(tokens), rest) => Some((self.parse_ty(scope, tokens), rest)),
            (Root::Relative, [sym::SELF_TYPE, rest @ ..]) => Some((scope.self_ty.unwrap_or(TyId::UNKNOWN), rest)),
            (Root::Relative, [name, rest @ ..]) => scope.generic(*name).map(|ty| (self.intern_ty(ty), rest)),
            _ => None,
        };
        if let Some((base, rest)) = start {
            return rest.iter().fold(base, |base, &name| self.associated(base, name));
        }
        let parsed = OnceCell::new();
        let arguments = || {
            parsed.get_or_init(|| path.arguments.as_ref().map(|list| self.parse_tys(scope, list)).unwrap_or_default())
        };
        self.either(&choices(&self.cfgs, &self.sides(scope, path, Namespace::Type), |res| match res {
            Res::Adt(adt) => self.intern_ty(Ty::Adt(adt, Rc::clone(arguments()))),
            Res::Alias(alias) => self.alias_ty(alias, arguments()),
            Res::External(sym::BOOL) | Res::Unmodelled(sym::BOOL) => TyId::BOOL,
            Res::External(name) | Res::Unmodelled(name) if self.is_number_type(name) => TyId::NUMBER,
            Res::External(name) | Res::Unmodelled(name @ sym::C_VOID) => self.intern_ty(Ty::External(name)),
            _ => TyId::UNKNOWN,
        }))
    }

    pub(super) fn alias_ty(&self, id: AliasId, arguments: &[TyId]) -> TyId {
        let known = self.types.aliases.borrow().get(&id).copied();
        let ty = known.unwrap_or_else(|| {
            // With `type A = Vec<A>`, reading the alias comes back here, and finds it unknown.
            self.types.aliases.borrow_mut().insert(id, TyId::UNKNOWN);
            let Alias { declaration: alias, cfg } = &self.aliases[id];
            let ty = self.parse_ty(
                &Scope { params: Some(&alias.generics), ..Scope::of(alias.module).under(*cfg) },
                &alias.tokens,
            );
            self.types.aliases.borrow_mut().insert(id, ty);
            ty
        });
        self.instantiate(ty, arguments)
    }

    /// Fills in type parameters. Those without an argument become unknown.
    pub(crate) fn instantiate(&self, ty: TyId, arguments: &[TyId]) -> TyId {
        self.substitute(ty, arguments, &mut { TYPE_PARTS })
    }

    /// The same, where a type with more than `budget` parts is cut short.
    fn substitute(&self, ty: TyId, arguments: &[TyId], budget: &mut usize) -> TyId {
        let fixed_parts = self.types.fixed_parts.borrow()[ty];
        if let Some(left) = fixed_parts.and_then(|parts| budget.checked_sub(parts.into())) {
            *budget = left;
            return ty;
        }
        let Some(left) = budget.checked_sub(1) else { return TyId::UNKNOWN };
        *budget = left;
        let mut fill = |ty: TyId| self.substitute(ty, arguments, budget);
        self.intern_ty(match self.stored(ty) {
            Stored::Either(choices) => {
                let filled = choices.iter().map(|&Choice { cfg, meaning }| Choice { cfg, meaning: fill(meaning) });
                return self.either(&filled.collect::<Vec<_>>());
            }
            Stored::Associated(base, name) => return self.associated(fill(base), name),
            Stored::Array(of, length) => match (fill(of), fill(length)) {
                (of, TyId::UNKNOWN) => Ty::List(of),
                (of, length) => return self.store(Stored::Array(of, length)),
            },
            Stored::Plain(Ty::Param(index)) => return arguments.get(index).copied().unwrap_or(TyId::UNKNOWN),
            Stored::Plain(Ty::Pointer { mutable, to }) => Ty::Pointer { mutable, to: fill(to) },
            Stored::Plain(Ty::Reference { mutable, to }) => Ty::Reference { mutable, to: fill(to) },
            Stored::Plain(Ty::List(of)) => Ty::List(fill(of)),
            Stored::Plain(Ty::Adt(adt, all)) => Ty::Adt(adt, all.iter().copied().map(fill).collect()),
            Stored::Plain(Ty::Tuple(all)) => Ty::Tuple(all.iter().copied().map(fill).collect()),
            _ => return ty,
        })
    }

    pub(crate) fn signature(&self, id: FnId) -> &Signature {
        self.functions[id].signature.get_or_init(|| Signature::read(self, id, &self.scope(id)))
    }

    pub(crate) fn type_parameters(&self, id: AdtId) -> usize {
        super::generics::parameter_names(&self.adts[id].generics).count()
    }

    /// Whether the type has a parameter of any kind, even if that is only a lifetime.
    pub(crate) fn has_generics(&self, id: AdtId) -> bool {
        !self.adts[id].generics.is_empty()
    }

    /// A struct has one variant.
    pub(crate) fn variants(&self, id: AdtId) -> &[Variant] {
        let adt = &self.adts[id];
        adt.variants.get_or_init(|| variants::read(adt, &self.symbols))
    }

    pub(crate) fn field_ty(&self, id: AdtId, field: &Field, arguments: &[TyId]) -> TyId {
        let adt = &self.adts[id];
        let declared = *field.ty.get_or_init(|| {
            let self_ty = Some(self.intern_ty(Ty::Adt(id, Rc::default())));
            self.parse_ty(
                &Scope { params: Some(&adt.generics), self_ty, ..Scope::of(adt.module).under(adt.cfg) },
                &field.tokens,
            )
        });
        match arguments.split_last() {
            Some((&last, own)) if let Stored::Under(cfg) = self.stored(last) => {
                self.ty_under(self.instantiate(declared, own), cfg)
            }
            _ => self.instantiate(declared, arguments),
        }
    }

    /// Whether dropping a value of the type can run code. Only for such a value does a move differ from a copy.
    pub(crate) fn has_glue(&self, ty: TyId) -> bool {
        let ty = match self.stored(ty) {
            Stored::Either(choices) => return choices.iter().any(|choice| self.has_glue(choice.meaning)),
            Stored::Array(of, _) => Ty::List(of),
            Stored::Plain(ty) => ty,
            _ => return false,
        };
        match ty {
            Ty::Adt(id, _) if id == self.library().manually_drop || id == self.library().maybe_uninit => false,
            Ty::Adt(id, arguments) => self.adt_has_glue(id) || arguments.iter().any(|&ty| self.has_glue(ty)),
            Ty::Tuple(all) => all.iter().any(|&ty| self.has_glue(ty)),
            Ty::List(of) => self.has_glue(of),
            _ => false,
        }
    }

    pub(crate) fn adt_has_glue(&self, id: AdtId) -> bool {
        let adt = &self.adts[id];
        if let Some(known) = adt.has_glue.get() {
            return known;
        }
        adt.has_glue.set(Some(adt.drop.is_some()));
        let mut fields = self.variants(id).iter().flat_map(|variant| &variant.fields);
        let has_glue = adt.drop.is_some()
            || adt.kind != AdtKind::Union
                && crate::base::limits::with_stack(|| fields.any(|field| self.has_glue(self.field_ty(id, field, &[]))));
        adt.has_glue.set(Some(has_glue));
        has_glue
    }

    /// The name of the type under any pointers and references.
    pub(crate) fn base_name(&self, ty: TyId) -> Option<Sym> {
        match self.ty(ty) {
            Ty::Pointer { to, .. } | Ty::Reference { to, .. } => self.base_name(to),
            Ty::Adt(adt, _) => Some(self.adts[adt].name),
            Ty::External(name) => Some(name),
            _ => None,
        }
    }
}
