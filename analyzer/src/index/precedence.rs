//! When `value.name()` calls a trait's method although the type has one of its own.
//!
//! rustc tries `self`, `&self` and `&mut self` in turn, and prefers the type's own method only within one
//! turn. So a trait's `close(self)` comes before an inherent `close(&self)`, if the trait is in scope.

use super::sides::{SideList, all};
use super::{AdtId, Choice, Choices, Container, FnId, ImplId, Namespace, Path, Program, Receiver, Res, Scope, Ty};
use crate::base::symbol::Sym;
use crate::syntax::rust::cfg::CfgId;
use crate::syntax::token::TokenKind;

/// Traits that are in scope everywhere, and have methods that take `self` or `&self`.
const PRELUDE_TRAITS: [&str; 7] = ["AsRef", "Clone", "Into", "IntoIterator", "Iterator", "ToOwned", "ToString"];

impl Program {
    /// The traits' methods that come before the `own` ones in `caller`, for a value that is not behind a
    /// reference. The first whose `cfg` holds is called.
    pub(crate) fn preceding(&self, adt: AdtId, own: &[FnId], caller: FnId) -> Choices<FnId> {
        let inherent = own.iter().filter(|&&id| !self.is_model(adt) && self.trait_name(id).is_none());
        let Some((to_beat, name)) = inherent.filter_map(|&id| Some((self.turn(id)?, self.functions[id].name))).next()
        else {
            return Choices::new();
        };
        let mut found = Choices::new();
        for &block in &self.adts[adt].impls {
            let is_earlier = |&method: &FnId| self.turn(method).is_some_and(|turn| turn < to_beat);
            let Some(method) = self.method_of(block, name).filter(is_earlier) else { continue };
            // `impl Close for Pool<u8>` may or may not apply, since a value does not record its type's arguments. So
            // both methods are tried.
            let toss = (!self.is_for_all_arguments(block)).then(|| self.cfgs.toss(self.functions[method].span));
            let applies = self.cfgs.and(self.cfgs.and(self.impls[block].cfg, self.functions[method].cfg), toss);
            for in_scope in self.sights_of_trait(caller, block) {
                let (cfg, given) = (self.cfgs.and(in_scope, applies), self.functions[caller].cfg);
                if self.cfgs.compatible(given, cfg) {
                    // Nothing is left to ask if the caller is compiled only where this holds.
                    let cfg = cfg.filter(|&cfg| self.cfgs.compatible(given, Some(self.cfgs.not(cfg))));
                    found.push(Choice { cfg, meaning: method });
                }
            }
        }
        found.sort_by_key(|choice| self.turn(choice.meaning));
        found
    }

    fn turn(&self, method: FnId) -> Option<u8> {
        match self.signature(method).receiver? {
            Receiver::Value => Some(0),
            Receiver::Reference { mutable } => Some(1 + u8::from(mutable)),
            Receiver::Wrapped => None,
        }
    }

    /// The impl's own function, or else its trait's default.
    fn method_of(&self, block: ImplId, name: Sym) -> Option<FnId> {
        let defaults = self.impls[block].of_trait.iter().flat_map(|&id| &self.traits[id].functions);
        self.impls[block].functions.iter().chain(defaults).copied().find(|&id| self.functions[id].name == name)
    }

    /// True of `impl<T> Close for Pool<T>`, but not with `T: Copy`, nor for `Pool<u8>`.
    fn is_for_all_arguments(&self, block: ImplId) -> bool {
        let block = &self.impls[block];
        let Ty::Adt(_, arguments) = self.ty(block.self_ty) else { return false };
        let mut params = block.generics.split_types();
        params.retain(|param| param.first().is_some_and(|first| first.kind != TokenKind::Lifetime));
        block.bounds.is_empty()
            && params.len() == arguments.len()
            && params.iter().all(|param| param.len() == 1)
            && arguments.iter().all(|&argument| matches!(self.ty(argument), Ty::Unknown))
    }

    fn implemented(&self, block: ImplId) -> Option<Res> {
        let block = &self.impls[block];
        let path = Path::parse(block.trait_tokens.as_ref()?);
        self.resolve(&Scope::of(block.module).under(block.cfg), &path, Namespace::Type)
    }

    /// The `cfg` of each way in which the trait of `block` is in scope in `function`.
    fn sights_of_trait(&self, function: FnId, block: ImplId) -> Vec<Option<CfgId>> {
        let (Some(name), wanted) = (self.impls[block].trait_name, self.implemented(block)) else { return Vec::new() };
        let enclosing = match self.functions[function].container {
            Container::Impl(id) => self.implemented(id),
            Container::Trait(id) => Some(Res::Trait(id)),
            Container::Module => None,
        };
        let is_users = self.impls[block].of_trait.is_some();
        if (wanted.is_some() && enclosing == wanted)
            || (!is_users && PRELUDE_TRAITS.contains(&&*self.symbols.text(name)))
        {
            return vec![None];
        }
        let scope = self.scope(function);
        // For a trait that was not read, the bare name always resolves, as an unread crate. So only imports count.
        let mut seen = if is_users { self.sides(&scope, &Path::of(&[name]), Namespace::Type) } else { SideList::new() };
        // `use Close as _` and `use Close as Shut` do not bind the trait's name.
        let krate = self.crate_of(scope.module);
        for module in krate.index.sharing_names(scope.module) {
            for (path, gate) in &self.module(module).imports {
                let cfg = krate.cfg(gate.cfg);
                let sides = self.import(module, path, cfg, Namespace::Type);
                seen.extend(sides.iter().map(|side| side.needing(cfg.as_slice())));
            }
        }
        seen.iter().filter(|side| Some(side.res) == wanted).map(|side| all(&self.cfgs, &side.needs)).collect()
    }
}
