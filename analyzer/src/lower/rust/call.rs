//! Paths and calls.

use smallvec::SmallVec;

use super::Lowerer;
use crate::base::limits::Refusal;
use crate::base::symbol::{Sym, sym};
use crate::index::{AdtId, Choice, Choices, FnKind, Namespace, Path, Res, Ty, TyId};
use crate::ir::{AggKind, Callee, Const, Exit, Op, Reg, Target, Test};
use crate::syntax::tree::{Kind, Node, Role};

impl Lowerer<'_> {
    /// What the path means in the first of its configurations.
    pub(super) fn resolve(&self, node: Node<'_>, namespace: Namespace) -> Option<Res> {
        self.resolve_all(node, namespace)[0].meaning
    }

    /// What the path means in each configuration. There is always one.
    fn resolve_all(&self, node: Node<'_>, namespace: Namespace) -> Choices<Option<Res>> {
        let program = self.program;
        let mut choices = Choices::new();
        for Choice { cfg, meaning } in program.resolve_all(&self.scope, &Path::parse(&node.tokens()), namespace) {
            match meaning {
                Res::Alias(alias) => choices.extend(program.aliased(alias).into_iter().map(|inner| Choice {
                    cfg: program.cfgs.and(cfg, inner.cfg),
                    meaning: inner.meaning.map(Res::Adt),
                })),
                Res::Member(adt, name)
                    if let [only] = program.candidates(adt, name)[..]
                        && program.self_adt(only).is_some() =>
                {
                    choices.push(Choice { cfg, meaning: Some(Res::Function(only)) })
                }
                res => choices.push(Choice { cfg, meaning: Some(res) }),
            }
        }
        if choices.is_empty() {
            choices.push(Choice { cfg: None, meaning: None });
        }
        choices
    }

    /// Lowers something once for each meaning of the path, on a branch that assumes its configuration.
    /// With two `mod imp`, `imp::open()` is `if cfg!(unix) { unix::open() } else { windows::open() }`.
    pub(super) fn on_each_side(
        &mut self,
        path: Node<'_>,
        namespace: Namespace,
        lower: impl FnMut(&mut Self, Option<Res>) -> Reg,
    ) -> Reg {
        self.fork(&self.resolve_all(path, namespace), lower)
    }

    fn fork(&mut self, choices: &[Choice<Option<Res>>], mut lower: impl FnMut(&mut Self, Option<Res>) -> Reg) -> Reg {
        if let [only] = choices {
            return lower(self, only.meaning);
        }
        let (result, end) = (self.b.reg(), self.b.label());
        for choice in choices {
            if choice.meaning == Some(Res::PastLimit) {
                self.b.refuse(self.b.written.span, Refusal::Sides);
                continue;
            }
            let next = self.b.label();
            if let Some(cfg) = choice.cfg {
                self.b.require(Test::Cfg(cfg), next);
            }
            let value = lower(self, choice.meaning);
            self.b.emit_into(result, Op::Copy(value));
            self.b.goto(end);
            self.b.place(next);
        }
        // A configuration in which the path means nothing does not compile.
        self.b.exit(Exit::Abort);
        self.b.place(end);
        result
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
            Ty::Adt(adt, _) if !self.program.is_model(adt) => {
                let is_trait = |&id: &_| self.program.trait_name(id).is_some();
                (name != sym::FROM && self.program.candidates(adt, name).iter().any(is_trait)).then_some(adt)
            }
            Ty::Adt(_, arguments) => self.expected(name, *arguments.first()?),
            Ty::Reference { to, .. } => self.expected(name, to),
            _ => None,
        }
    }

    pub(super) fn path_value(&mut self, node: Node<'_>) -> Reg {
        self.on_each_side(node, Namespace::Value, |this, res| this.item_value(node, res))
    }

    fn item_value(&mut self, node: Node<'_>, res: Option<Res>) -> Reg {
        let target = self.target(node, res);
        let constant = match (res, target) {
            (Some(Res::External(name)), _) => Const::Named(name),
            (_, Target::Function(id)) if self.program.functions[id].kind == FnKind::Const => {
                return self.b.emit(Op::Call { callee: Callee::Target(target), args: SmallVec::new() });
            }
            (_, Target::Constructor(adt, variant))
                if self.program.variants(adt).get(usize::from(variant)).is_some_and(|v| v.fields.is_empty()) =>
            {
                return self.positional(AggKind::Adt(adt, variant), []);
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
        let is_value = |choice: &Choice<Option<Res>>| match choice.meaning {
            Some(Res::Function(id)) => self.program.functions[id].kind == FnKind::Const,
            res => res == Some(Res::Static),
        };
        if matches!(function.kind(), Kind::Path | Kind::Generic)
            && self.local(function).is_none()
            && let choices = self.resolve_all(function, Namespace::Value)
            && !choices.iter().any(is_value)
        {
            let args = self.arguments(arguments);
            self.at(node, arguments.children().next());
            return Some(self.fork(&choices, |this, res| {
                this.b.emit(Op::Call { callee: Callee::Target(this.target(function, res)), args: args.clone() })
            }));
        }
        let mut args = SmallVec::new();
        let mut subject = None;
        let callee = if function.kind() == Kind::Field {
            subject = function.child(Role::Value);
            args.push(self.place(subject?));
            let name = function.child(Role::Field)?.first_token().sym;
            Callee::Method(name, if name == sym::INTO { self.target_of_into(node, subject?) } else { TyId::UNKNOWN })
        } else {
            Callee::Value(self.place(function))
        };
        args.extend(self.arguments(arguments));
        self.at(node, subject.or_else(|| arguments.children().next()));
        Some(self.b.emit(Op::Call { callee, args }))
    }
}
