//! Finds the methods of types.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{AdtId, Container, CrateRole, FnId, FnKind, Program, Receiver, Ty, TyId};
use crate::base::symbol::{Sym, sym};
use crate::syntax::rust::item::Visibility;

/// The functions of every impl in a package, from all of its crates.
#[derive(Default)]
pub(super) struct Members {
    /// The methods and associated items of each type.
    of_types: FxHashMap<(AdtId, Sym), SmallVec<[FnId; 1]>>,
    /// Trait methods implemented for pointers, numbers, references and type parameters.
    pub(super) loose: FxHashMap<Sym, Vec<(FnId, TyId)>>,
    /// The names of those for which `needs_hints` holds.
    pub(super) hinted: FxHashSet<Sym>,
    /// The functions that implement one of the package's own traits, by name.
    pub(super) implementations: FxHashMap<Sym, Vec<FnId>>,
    /// The first declaration of each C function.
    foreign: OnceCell<FxHashMap<Sym, FnId>>,
}

impl Members {
    pub(super) fn add(&mut self, adt: AdtId, name: Sym, function: FnId) {
        self.of_types.entry((adt, name)).or_default().push(function);
    }

    pub(super) fn of(&self, adt: AdtId, name: Sym) -> &[FnId] {
        self.of_types.get(&(adt, name)).map_or(&[], |found| found)
    }
}

impl Program {
    /// Whether code outside the function's crate can call it.
    pub(crate) fn is_exported(&self, id: FnId) -> bool {
        super::exports::is_exported(self, id)
    }

    /// The function, and its definitions for other configurations.
    pub(crate) fn twins(&self, first: FnId) -> impl Iterator<Item = FnId> {
        std::iter::successors(Some(first), |&id| self.functions[id].twin)
    }

    pub(crate) fn trait_name(&self, function: FnId) -> Option<Sym> {
        match self.functions[function].container {
            Container::Impl(id) => self.impls[id].trait_name,
            Container::Trait(id) => Some(self.traits[id].name),
            Container::Module => None,
        }
    }

    /// Whether the function belongs to a trait that was read.
    pub(crate) fn is_of_own_trait(&self, function: FnId) -> bool {
        match self.functions[function].container {
            Container::Impl(id) => self.impls[id].of_trait.is_some(),
            container => container != Container::Module,
        }
    }

    pub(crate) fn is_drop(&self, function: FnId) -> bool {
        self.functions[function].name == sym::DROP && self.trait_name(function) == Some(sym::DROP_TRAIT)
    }

    pub(crate) fn implements(&self, adt: AdtId, trait_name: Sym) -> bool {
        self.adts[adt].impls.iter().any(|&id| self.impls[id].trait_name == Some(trait_name))
    }

    /// Whether code that the analysis cannot see may call the function.
    pub(crate) fn is_public(&self, id: FnId) -> bool {
        let function = &self.functions[id];
        let of_trait = match function.container {
            Container::Impl(block) if self.impls[block].trait_name.is_some() => self.impls[block].of_trait,
            Container::Trait(id) => Some(id),
            _ => return function.visibility == Visibility::Public,
        };
        of_trait.is_none_or(|id| self.traits[id].visibility == Visibility::Public)
    }

    /// What `Type::name` may be: one of its impls' functions, or else a default from a trait.
    pub(crate) fn candidates(&self, adt: AdtId, name: Sym) -> SmallVec<[FnId; 2]> {
        let own = self.members.of(adt, name);
        if !own.is_empty() {
            let inherent = |id: &FnId| self.trait_name(*id).is_none();
            let any_inherent = own.iter().any(inherent);
            return own.iter().copied().filter(|id| !any_inherent || inherent(id)).collect();
        }
        let traits = self.adts[adt].impls.iter().filter_map(|&id| self.impls[id].of_trait);
        let mut defaults = traits.flat_map(|id| &self.traits[id].functions).copied();
        defaults.find(|&id| self.functions[id].name == name && self.functions[id].body.is_some()).into_iter().collect()
    }

    /// The type's `Deref::deref`. The models leave out the `impl Deref` around it, but a volatile's
    /// `deref` is an ordinary method.
    pub(crate) fn deref_of(&self, adt: AdtId) -> Option<FnId> {
        let is_deref = |&id: &FnId| {
            self.trait_name(id) == Some(sym::DEREF_TRAIT) || (self.is_model(adt) && adt != self.library().vol)
        };
        self.members.of(adt, sym::DEREF).iter().copied().find(is_deref)
    }

    /// The trait methods of this name that are implemented for types other than the package's own,
    /// each with that type.
    pub(crate) fn loose_methods(&self, name: Sym) -> impl Iterator<Item = (FnId, TyId)> {
        self.members.loose.get(&name).into_iter().flatten().copied()
    }

    /// Whether some method or associated function of this name [needs hints](Self::needs_hints).
    pub(crate) fn member_needs_hints(&self, name: Sym) -> bool {
        self.members.hinted.contains(&name)
    }

    /// Whether an impl of a trait that was read has a constant of this name that is a function pointer.
    pub(crate) fn names_code_in_trait(&self, name: Sym) -> bool {
        self.implementations(name).iter().any(|&id| self.signature(id).result == TyId::CODE)
    }

    /// Whether the name is that of a method like `fn as_raw(&self) -> *mut T`, in a trait that was read.
    pub(crate) fn is_pointer_getter(&self, name: Sym) -> bool {
        let is_getter = |&id: &FnId| {
            let signature = self.signature(id);
            signature.receiver == Some(Receiver::Reference { mutable: false })
                && signature.params.len() == 1
                && matches!(self.ty(signature.result), Ty::Pointer { .. })
        };
        !self.implementations(name).is_empty() && self.implementations(name).iter().all(is_getter)
    }

    pub(crate) fn implementations(&self, name: Sym) -> &[FnId] {
        self.members.implementations.get(&name).map_or(&[], |found| found)
    }

    /// The package's `From::from` that takes the type, if it has exactly one.
    pub(crate) fn conversion_from(&self, adt: AdtId) -> Option<FnId> {
        let name = self.adts[adt].name;
        let impls = self.impls.iter().filter(|(_, block)| {
            !self.is_model(adt) && block.trait_tokens.as_ref().is_some_and(|tokens| tokens.mentions(name))
        });
        let mut all = impls.flat_map(|(_, block)| &block.functions).copied().filter(|&id| {
            self.functions[id].name == sym::FROM
                && matches!(self.signature(id).params[..], [(_, ty)] if self.adt_of(ty) == Some(adt))
        });
        all.next().filter(|_| all.next().is_none())
    }

    /// Whether the function has an empty body, or its trait has an empty default for it.
    pub(crate) fn may_be_empty(&self, id: FnId) -> bool {
        let function = &self.functions[id];
        let of_trait = if let Container::Impl(block) = function.container { self.impls[block].of_trait } else { None };
        let defaults = of_trait.iter().flat_map(|&id| &self.traits[id].functions).map(|&id| &self.functions[id]);
        let mut versions = defaults.filter(|default| default.name == function.name).chain([function]);
        versions.any(|version| version.body.as_ref().is_some_and(|body| body.len() == 2))
    }

    /// Whether the type's module has items that were not read, which may give it a `Drop`.
    pub(crate) fn may_have_unread_impls(&self, adt: AdtId) -> bool {
        self.module(self.adts[adt].module).is_open
    }

    /// The first function in an `extern` block that has this symbol.
    pub(crate) fn foreign_declaration(&self, symbol: Sym) -> Option<FnId> {
        let gather = || {
            let mut all = FxHashMap::default();
            for (id, function) in self.functions.iter() {
                if let FnKind::Foreign(symbol) = function.kind {
                    all.entry(symbol).or_insert(id);
                }
            }
            all
        };
        self.members.foreign.get_or_init(gather).get(&symbol).copied()
    }

    /// Whether the C function is declared to take a `*const T` there, with some `T` other than `c_void`.
    pub(crate) fn declares_const(&self, symbol: Sym, param: usize) -> bool {
        let declaration = self.foreign_declaration(symbol);
        let declared = declaration.and_then(|id| self.signature(id).params.get(param)).map(|param| self.ty(param.1));
        matches!(declared, Some(Ty::Pointer { mutable: false, to }) if !self.is_opaque(to))
    }

    /// Whether a pointer to the type says nothing of what it points at, as with `c_void`.
    pub(crate) fn is_opaque(&self, ty: TyId) -> bool {
        ty == TyId::UNKNOWN || self.base_name(ty) == Some(sym::C_VOID) && !matches!(self.ty(ty), Ty::Pointer { .. })
    }

    /// Whether the type is one of `models/`, whose declaration users never see.
    pub(crate) fn is_model(&self, adt: AdtId) -> bool {
        self.adts[adt].role == CrateRole::Model
    }
}
