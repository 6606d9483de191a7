//! Joins impls to their types, and finds methods.

use std::cell::OnceCell;

use super::{
    AdtId, AdtKind, Choice, Container, CrateRole, FnId, FnKind, Function, ImplId, Namespace, Path, Program, Res, Scope,
    Ty, TyId,
};
use crate::base::files::Span;
use crate::base::symbol::{Sym, sym};
use crate::syntax::lexer::lex;
use crate::syntax::rust::item::Visibility;
use crate::syntax::token::{Token, Tokens};

impl Program {
    pub(super) fn add_twin(&mut self, first: FnId, twin: FnId) {
        self.functions[twin].twin = self.functions[first].twin.replace(twin);
    }

    /// The function, and its definitions for other configurations.
    pub(crate) fn twins(&self, first: FnId) -> impl Iterator<Item = FnId> {
        std::iter::successors(Some(first), |&id| self.functions[id].twin)
    }

    pub(super) fn link_members(&mut self) {
        for id in self.impls.ids() {
            let block = &self.impls[id];
            let scope = Scope::of_impl(block.module, &block.generics).under(block.cfg);
            let self_ty = self.parse_ty(&scope, &block.self_tokens);
            let path = block.trait_tokens.as_ref().map(Path::parse);
            let of_trait = match path.as_ref().and_then(|path| self.resolve(&scope, path, Namespace::Type)) {
                Some(Res::Trait(id)) => Some(id),
                _ => None,
            };
            let block = &mut self.impls[id];
            (block.self_ty, block.trait_name, block.of_trait) = (self_ty, path.map(|path| path.last()), of_trait);
            // `impl Drop for imp::Text` is that of each platform's type.
            let mut types: Vec<_> = Vec::new();
            for Choice { meaning, .. } in self.ty_choices(self_ty) {
                if types.iter().all(|&known| self.adt_of(known) != self.adt_of(meaning)) {
                    self.link_impl(id, meaning, types.is_empty());
                    types.push(meaning);
                }
            }
        }
        for id in self.adts.ids() {
            let adt = &self.adts[id];
            if let (Some(derive), Some(drop), AdtKind::Struct) = (adt.derive_clone, adt.drop, adt.kind) {
                self.derive_clone(id, derive, drop);
            }
        }
    }

    /// A function can join only one list of twins, so it does so for the first of its types.
    fn link_impl(&mut self, id: ImplId, self_ty: TyId, is_first: bool) {
        let trait_name = self.impls[id].trait_name;
        let adt = match self.ty(self_ty) {
            Ty::Adt(adt, _) => Some(adt),
            Ty::List(_) => Some(self.library().list),
            _ => None,
        };
        if let Some(adt) = adt {
            self.adts[adt].impls.push(id);
            self.adts[adt].is_copy |= trait_name == Some(sym::COPY_TRAIT);
        }
        for function in self.impls[id].functions.clone() {
            let Function { name, cfg, .. } = self.functions[function];
            if is_first && self.impls[id].of_trait.is_some() && self.functions[function].role != CrateRole::Model {
                self.implementations.entry(name).or_default().push(function);
            }
            let Some(adt) = adt else {
                self.loose_methods.entry(name).or_default().push(function);
                continue;
            };
            let is_drop = trait_name == Some(sym::DROP_TRAIT);
            let rivals = if is_drop { self.adts[adt].drop.as_slice() } else { self.members(adt, name) };
            let twin = rivals.iter().copied().find(|&other| {
                let other_cfg = self.functions[other].cfg;
                let same_trait = self.trait_name(other) == trait_name;
                same_trait
                    && other_cfg != cfg
                    && (is_drop || trait_name.is_none() || !self.cfgs.compatible(other_cfg, cfg))
            });
            match twin {
                Some(first) if is_first => self.add_twin(first, function),
                Some(_) => {}
                None if is_drop => self.adts[adt].drop = Some(function),
                None => self.members.entry((adt, name)).or_default().push(function),
            }
        }
    }

    /// Writes out the `Clone` that a type with a `Drop` derives, since it can be a fault.
    fn derive_clone(&mut self, adt: AdtId, span: Span, drop: FnId) {
        let names = self.variants(adt)[0].fields.iter().map(|field| self.symbols.text(field.name));
        let fields: String = names.map(|name| format!("{name}: self.{name}.clone(),")).collect();
        let tokens = |text: &str| {
            let lexed = lex(text, 0..text.len(), span.file, &self.symbols).tokens;
            Tokens::new(lexed.iter().map(|&token| Token { span, ..token }).collect())
        };
        let like = &self.functions[drop];
        let function = Function {
            name: sym::CLONE,
            span,
            kind: FnKind::Rust,
            role: self.adts[adt].role,
            visibility: Visibility::Public,
            is_unsafe: false,
            twin: None,
            generics: Tokens::default(),
            params: tokens("&self"),
            result: tokens("Self"),
            bounds: Tokens::default(),
            body: Some(tokens(&format!("{{ Self {{ {fields} }} }}"))),
            signature: OnceCell::new(),
            ..*like
        };
        let id = self.functions.push(function);
        self.members.entry((adt, sym::CLONE)).or_default().push(id);
    }

    pub(crate) fn trait_name(&self, function: FnId) -> Option<Sym> {
        match self.functions[function].container {
            Container::Impl(id) => self.impls[id].trait_name,
            Container::Trait(id) => Some(self.traits[id].name),
            Container::Module => None,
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

    fn members(&self, adt: AdtId, name: Sym) -> &[FnId] {
        self.members.get(&(adt, name)).map_or(&[], |found| found)
    }

    /// What `Type::name` may be: one of its impls' functions, or else a default from a trait.
    pub(crate) fn candidates(&self, adt: AdtId, name: Sym) -> smallvec::SmallVec<[FnId; 2]> {
        let own = self.members(adt, name);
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
        self.members(adt, sym::DEREF).iter().copied().find(is_deref)
    }

    /// The trait methods of this name that are implemented for types other than the package's own,
    /// each with that type.
    pub(crate) fn loose_methods(&self, name: Sym) -> impl Iterator<Item = (FnId, TyId)> {
        let all = self.loose_methods.get(&name).into_iter().flatten();
        all.filter_map(|&id| Some((id, self.scope(id).self_ty?)))
    }

    pub(crate) fn implementations(&self, name: Sym) -> &[FnId] {
        self.implementations.get(&name).map_or(&[], |found| found)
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

    /// Whether the type is one of `models/`, whose declaration users never see.
    pub(crate) fn is_model(&self, adt: AdtId) -> bool {
        self.adts[adt].role == CrateRole::Model
    }
}
