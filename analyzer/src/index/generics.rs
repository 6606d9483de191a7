//! Type parameters: what they stand for in one call, and the associated types that follow from that.
//!
//! A function's ordinary signature has unknown types in their place. Here each is a [`Ty::Param`]: first those of
//! the impl, or `Self` in a trait, and then the function's own.

use super::types::Stored;
use super::{AdtId, Container, CrateRole, FnId, Parameter, Program, Scope, Signature, Ty, TyId};
use crate::base::bounds::TYPE_DEPTH;
use crate::base::symbol::{Sym, sym};
use crate::syntax::token::{Token, TokenKind, Tokens};

/// A signature in terms of the function's type parameters.
pub(crate) struct GenericSignature {
    /// How many of the parameters come before the function's own.
    pub(crate) inherited: usize,
    pub(crate) count: usize,
    pub(crate) self_ty: TyId,
    pub(crate) signature: Signature,
}

/// The names that `<'a, T: Clone, const N: usize>` gives a position to: `T` and `N`.
pub(super) fn parameter_names(generics: &Tokens) -> impl Iterator<Item = Sym> {
    let mut cursor = generics.cursor();
    let params = std::iter::from_fn(move || {
        let start = cursor.peek().map(|_| cursor.at)?;
        cursor.skip_type(|cursor| cursor.at_punct(b','));
        let param = cursor.passed(start);
        cursor.bump();
        Some(param)
    });
    let names = params.filter_map(|param| param.iter().find(|it| !it.is(sym::CONST)));
    names.filter(|name| name.kind != TokenKind::Lifetime).map(|name| name.sym)
}

impl Program {
    /// The function's scope, in which its type parameters have positions.
    pub(crate) fn generic_scope(&self, id: FnId) -> Scope<'_> {
        let (scope, function) = (self.scope(id), &self.functions[id]);
        match function.container {
            Container::Module => scope.opened(0),
            Container::Trait(_) => Scope { self_ty: Some(self.intern_ty(Ty::Param(0))), ..scope.opened(1) },
            Container::Impl(block) => {
                let block = &self.impls[block];
                match parameter_names(&block.generics).count() {
                    0 => scope.opened(0),
                    inherited => {
                        let scope = scope.opened(inherited);
                        Scope { self_ty: Some(self.parse_ty(&scope, &block.self_tokens)), ..scope }
                    }
                }
            }
        }
    }

    pub(crate) fn generic_signature(&self, id: FnId) -> &GenericSignature {
        let function = &self.functions[id];
        function.generic_signature.get_or_init(|| {
            let scope = self.generic_scope(id);
            let inherited = scope.inherited.unwrap_or(0);
            Box::new(GenericSignature {
                inherited,
                count: inherited + parameter_names(&function.generics).count(),
                self_ty: scope.self_ty.unwrap_or(TyId::UNKNOWN),
                signature: Signature::read(self, id, &scope),
            })
        })
    }

    /// Whether what the function does may depend on a type that its arguments do not show, as with
    /// `fn build<T: Make>() -> T`. Only the code around a call can then name that type.
    pub(crate) fn needs_hints(&self, id: FnId) -> bool {
        let function = &self.functions[id];
        let owner = if let Container::Impl(block) = function.container { Some(&self.impls[block]) } else { None };
        let inherited = owner.into_iter().flat_map(|block| parameter_names(&block.generics));
        let mut names = parameter_names(&function.generics).chain(inherited);
        if function.role != CrateRole::Model {
            return names.next().is_some();
        }
        let names: Vec<_> = names.collect();
        // `Vec::new` is generic and does not care. `collect` calls `B::from_iter`, and `from_fn` counts `(0..N)`.
        let is_path = |pair: &[Token]| {
            names.contains(&pair[0].sym) && (pair[1].is_punct(b':') || matches!(pair[1].kind, TokenKind::Close(_)))
        };
        function.body.as_ref().is_some_and(|body| body.windows(2).any(is_path))
    }

    /// What the function's type parameters are in a call on the type `owner`, with the tuple of explicit `arguments`,
    /// that has to give `result`. Any of these may be unknown.
    pub(crate) fn bind(&self, id: FnId, owner: TyId, arguments: TyId, result: TyId) -> Vec<TyId> {
        let generic = self.generic_signature(id);
        let mut bound = vec![TyId::UNKNOWN; generic.count];
        if let Ty::Tuple(explicit) = self.ty(arguments) {
            bound[generic.inherited..].iter_mut().zip(&*explicit).for_each(|(slot, &ty)| *slot = ty);
        }
        self.unify(generic.self_ty, self.referent(owner), &mut bound);
        self.unify(generic.signature.result, result, &mut bound);
        bound
    }

    /// The `R` of a parameter that is declared as `impl Fn() -> R` or the like.
    pub(crate) fn result_of_callable(&self, id: FnId, index: usize) -> Option<TyId> {
        let bound = [sym::FN_TRAIT, sym::FN_MUT, sym::FN_ONCE]
            .into_iter()
            .find_map(|name| Parameter::of(self, id, index).bounds(name).pop())?;
        let mut cursor = bound.cursor();
        cursor.group(b'(')?;
        cursor.eat_operator(b"->").then(|| self.parse_ty(&self.generic_scope(id), &cursor.rest()))
    }

    /// `[of; count]`
    pub(crate) fn array(&self, of: TyId, count: usize) -> TyId {
        self.store(Stored::Array(of, self.store(Stored::Count(count as i64))))
    }

    /// The number that a const parameter has been bound to.
    pub(crate) fn count_of(&self, ty: TyId) -> Option<i64> {
        if let Stored::Count(count) = self.stored(ty) { Some(count) } else { None }
    }

    /// The type's own parameters, as its arguments.
    pub(crate) fn parameters(&self, adt: AdtId) -> Vec<TyId> {
        let count = parameter_names(&self.adts[adt].generics).count();
        (0..count).map(|position| self.intern_ty(Ty::Param(position))).collect()
    }

    /// The type under any references.
    pub(crate) fn referent(&self, ty: TyId) -> TyId {
        if let Ty::Reference { to, .. } = self.ty(ty) { self.referent(to) } else { ty }
    }

    /// Whether the type mentions a parameter.
    pub(crate) fn is_generic(&self, ty: TyId) -> bool {
        if self.is_fixed(ty) {
            return false;
        }
        matches!(self.stored(ty), Stored::Associated(..))
            || matches!(self.stored(ty), Stored::Array(_, length) if self.is_generic(length))
            || match self.ty(ty) {
                Ty::Param(_) => true,
                Ty::Pointer { to, .. } | Ty::Reference { to, .. } | Ty::List(to) => self.is_generic(to),
                Ty::Adt(_, all) | Ty::Tuple(all) => all.iter().any(|&ty| self.is_generic(ty)),
                Ty::Unknown | Ty::Number | Ty::External(_) => false,
            }
    }

    /// Fills in the parameters that are still unknown, so that `pattern` becomes `actual`. False if it cannot, as
    /// with `Box<T>` and `Vec<u8>`.
    pub(crate) fn unify(&self, pattern: TyId, actual: TyId, bound: &mut [TyId]) -> bool {
        let library = self.library();
        // `?` and `unwrap` ask for either of these.
        let is_fallible = |adt| adt == library.option || adt == library.result;
        let mut each =
            |a: &[TyId], b: &[TyId]| a.iter().zip(b).filter(|(a, b)| !self.unify(**a, **b, bound)).count() == 0;
        if let (Stored::Array(a, left), Stored::Array(b, right)) = (self.stored(pattern), self.stored(actual)) {
            return each(&[a, left], &[b, right]);
        }
        match (self.ty(pattern), self.ty(actual)) {
            (Ty::Unknown, _) | (_, Ty::Unknown) => true,
            (Ty::Param(position), _) => {
                if let Some(slot) = bound.get_mut(position).filter(|slot| **slot == TyId::UNKNOWN) {
                    *slot = actual;
                }
                true
            }
            (
                Ty::Pointer { to: a, .. } | Ty::Reference { to: a, .. },
                Ty::Pointer { to: b, .. } | Ty::Reference { to: b, .. },
            )
            | (Ty::List(a), Ty::List(b)) => each(&[a], &[b]),
            (Ty::Adt(a, left), Ty::Adt(b, right)) if a == b || (is_fallible(a) && is_fallible(b)) => {
                each(&left, &right)
            }
            (Ty::Tuple(left), Ty::Tuple(right)) => left.len() == right.len() && each(&left, &right),
            (Ty::External(a), Ty::External(b)) => a == b,
            (Ty::Number, Ty::Number) | (Ty::External(_), _) | (_, Ty::External(_) | Ty::Param(_)) => true,
            _ => false,
        }
    }

    /// `base::name`. It is unknown if the type's impls disagree, as `Add<A>` and `Mul<B>` may on `Output`.
    pub(super) fn associated(&self, base: TyId, name: Sym) -> TyId {
        let Some(adt) = self.adt_of(base) else {
            return if self.is_generic(base) { self.store(Stored::Associated(base, name)) } else { TyId::UNKNOWN };
        };
        let depth = &self.types.depth;
        if depth.get() > TYPE_DEPTH {
            return TyId::UNKNOWN;
        }
        // In a type that does not compile, `type A = Self::A` leads back here.
        depth.set(depth.get() + TYPE_DEPTH / 4);
        let mut all = self.adts[adt].impls.iter().map(|&id| &self.impls[id]).filter_map(|block| {
            let tokens = &block.types.iter().find(|found| found.0 == name)?.1;
            let count = parameter_names(&block.generics).count();
            let scope = Scope::of_impl(block.module, &block.generics).under(block.cfg).opened(count);
            let (self_ty, mut bound) = (self.parse_ty(&scope, &block.self_tokens), vec![TyId::UNKNOWN; count]);
            let declared = self.parse_ty(&Scope { self_ty: Some(self_ty), ..scope }, tokens);
            self.unify(self_ty, base, &mut bound).then(|| self.instantiate(declared, &bound))
        });
        let only = all.next().filter(|&first| all.all(|other| other == first));
        depth.set(depth.get() - TYPE_DEPTH / 4);
        only.unwrap_or(TyId::UNKNOWN)
    }
}
