//! Paths and calls.

use smallvec::SmallVec;

use super::Lowerer;
use crate::index::{AdtId, FnKind, Namespace, Path, Res, Ty, TyId};
use crate::ir::{Callee, Const, Op, Reg, Shape, Target};
use crate::syntax::symbol::{Sym, sym};
use crate::syntax::tree::{Kind, Node, Role};

impl Lowerer<'_> {
    pub(super) fn resolve(&self, node: Node<'_>, namespace: Namespace) -> Option<Res> {
        match self.program.resolve(&self.scope, &Path::parse(&node.tokens()), namespace)? {
            Res::Alias(_) => self.program.adt_of(self.program.parse_ty(&self.scope, &node.tokens())).map(Res::Adt),
            Res::Member(adt, name) => match self.program.candidates(adt, name)[..] {
                [only] if self.program.self_adt(only).is_some() => Some(Res::Function(only)),
                _ => Some(Res::Member(adt, name)),
            },
            res => Some(res),
        }
    }

    fn target(&self, path: Node<'_>, res: Option<Res>) -> Target {
        match res {
            Some(Res::Dynamic(name)) if path.first_token().is(sym::SELF_TYPE) => Target::OwnMember(name),
            Some(Res::Function(id)) => Target::Function(id),
            Some(Res::Adt(adt)) => Target::Constructor(adt, 0),
            Some(Res::Variant(adt, variant)) => Target::Constructor(adt, variant),
            Some(Res::Member(adt, name)) => Target::Member(adt, name),
            Some(Res::Dynamic(name)) => {
                Target::Dynamic(name, self.expected(name, self.program.signature(self.function).result))
            }
            Some(Res::External(name)) if self.is_unsafe => Target::Symbol(name),
            _ => Target::Unseen,
        }
    }

    /// Nothing is inferred, so the type that `Trait::name(…)` makes is guessed: it is the one that
    /// the function returns, if that has such a function.
    fn expected(&self, name: Sym, result: TyId) -> Option<AdtId> {
        match self.program.ty(result) {
            Ty::Adt(adt, _) if self.program.is_users(adt) => {
                let is_trait = |&id: &_| self.program.trait_name(id).is_some();
                (name != sym::FROM && self.program.candidates(adt, name).iter().any(is_trait)).then_some(adt)
            }
            Ty::Adt(_, arguments) => self.expected(name, *arguments.first()?),
            Ty::Reference { to, .. } => self.expected(name, to),
            _ => None,
        }
    }

    pub(super) fn path_value(&mut self, node: Node<'_>) -> Reg {
        let res = self.resolve(node, Namespace::Value);
        let target = self.target(node, res);
        let constant = match (res, target) {
            (Some(Res::External(name)), _) => Const::Named(name),
            (_, Target::Function(id)) if self.program.functions[id].kind == FnKind::Const => {
                return self.b.emit(Op::Call { callee: Callee::Target(target), args: SmallVec::new() });
            }
            (_, Target::Constructor(adt, variant))
                if self.program.variants(adt).get(usize::from(variant)).is_some_and(|v| v.fields.is_empty()) =>
            {
                return self.positional(Shape::Adt(adt, variant), []);
            }
            (Some(Res::Dynamic(name) | Res::Member(_, name) | Res::Unmodelled(name)), _)
                if self.program.symbols.is_capitalised(name) =>
            {
                Const::Named(name)
            }
            (None, _) => Const::Unknown,
            _ => Const::Function(target),
        };
        self.b.constant(constant)
    }

    pub(super) fn call(&mut self, node: Node<'_>) -> Option<Reg> {
        let (mut function, arguments) = (node.child(Role::Function)?, node.child(Role::Arguments)?);
        if function.kind() == Kind::Generic {
            function = function.child(Role::Function).filter(|inner| inner.kind() == Kind::Field).unwrap_or(function);
        }
        let mut args = SmallVec::new();
        let mut subject = None;
        let is_constant =
            |res| matches!(res, Some(Res::Function(id)) if self.program.functions[id].kind == FnKind::Const);
        let res = (matches!(function.kind(), Kind::Path | Kind::Generic) && self.local(function).is_none())
            .then(|| self.resolve(function, Namespace::Value));
        let callee = match res {
            Some(res) if !is_constant(res) && res != Some(Res::Static) => Callee::Target(self.target(function, res)),
            _ if function.kind() == Kind::Field => {
                subject = function.child(Role::Value);
                args.push(self.place(subject?));
                Callee::Method(function.child(Role::Field)?.first_token().sym)
            }
            _ => Callee::Value(self.place(function)),
        };
        args.extend(self.arguments(arguments));
        self.at(node, subject.or_else(|| arguments.children().next()));
        Some(self.b.emit(Op::Call { callee, args }))
    }
}
