//! Paths and calls.

use smallvec::SmallVec;

use super::conversion::{self, Explicit};
use super::infer::{self, Inference};
use super::{Lowerer, extremes};
use crate::Edition;
use crate::base::limits::Refusal;
use crate::base::symbol::sym;
use crate::index::{Choice, FnKind, Namespace, Res, TyId};
use crate::ir::{AggKind, Callee, Const, Conversion, Exit, Hints, Op, Projection, Reg, Target, Test};
use crate::syntax::tree::{Kind, Node, Role};

impl Lowerer<'_> {
    /// Lowers something once for each meaning of the path, on a branch that assumes its configuration.
    /// With two `mod imp`, `imp::open()` is `if cfg!(unix) { unix::open() } else { windows::open() }`.
    pub(super) fn on_each_side(
        &mut self,
        path: Node<'_>,
        namespace: Namespace,
        lower: impl FnMut(&mut Self, Option<Res>) -> Reg,
    ) -> Reg {
        self.fork(&self.cx.resolve_all(path, namespace), lower)
    }

    fn fork(&mut self, choices: &[Choice<Option<Res>>], mut lower: impl FnMut(&mut Self, Option<Res>) -> Reg) -> Reg {
        if let [only] = choices {
            return lower(self, only.meaning);
        }
        let (result, end) = (self.frame.b.reg(), self.frame.b.label());
        for choice in choices {
            if choice.meaning == Some(Res::PastLimit) {
                self.frame.b.refuse(self.frame.b.written.span, Refusal::Sides);
                continue;
            }
            let next = self.frame.b.label();
            if let Some(cfg) = choice.cfg {
                self.frame.b.require(Test::Cfg(cfg), next);
            }
            let value = lower(self, choice.meaning);
            self.frame.b.emit_into(result, Op::Copy(value));
            self.frame.b.goto(end);
            self.frame.b.place(next);
        }
        // A configuration in which the path means nothing does not compile.
        self.frame.b.exit(Exit::Abort);
        self.frame.b.place(end);
        result
    }

    fn target(&self, path: Node<'_>, res: Option<Res>) -> Target {
        match res {
            Some(Res::Dynamic(name)) if path.first_token().is(sym::SELF_TYPE) => Target::OwnMember(name),
            Some(Res::Function(id)) => Target::Function(id),
            Some(Res::Adt(adt)) => Target::Constructor(adt, 0),
            Some(Res::Variant(adt, variant)) => Target::Constructor(adt, variant),
            Some(Res::Member(adt, name)) => Target::Member(adt, name),
            Some(Res::Dynamic(name)) => Target::Dynamic(name, infer::maker(self.cx.program, name, self.cx.result())),
            Some(Res::External(name)) if self.is_unsafe => Target::Symbol(name),
            _ => Target::Unseen,
        }
    }

    pub(super) fn path_value(&mut self, node: Node<'_>) -> Reg {
        if let Some(hints) = self.inference().of_const_parameter(node) {
            let value = self.frame.b.constant(Const::Unknown);
            return self.hinted(value, Some(hints));
        }
        if self.cx.program.symbols.is_capitalised(node.token_list().last().map_or(sym::EMPTY, |last| last.sym))
            && let Some(value) = extremes::value(&self.cx, node)
        {
            return self.frame.b.constant(Const::Int(value));
        }
        self.on_each_side(node, Namespace::Value, |this, res| this.item_value(node, res))
    }

    fn item_value(&mut self, node: Node<'_>, res: Option<Res>) -> Reg {
        let target = self.target(node, res);
        let constant = match (res, target) {
            (Some(Res::External(name)), _) => Const::External(name),
            (_, Target::Function(id)) if self.cx.program.functions[id].kind == FnKind::Const => {
                return self.frame.b.emit(Op::Call { callee: Callee::Target(target), args: SmallVec::new() });
            }
            (_, Target::Constructor(adt, variant))
                if self.cx.program.variants(adt).get(usize::from(variant)).is_some_and(|v| v.fields.is_empty()) =>
            {
                return self.frame.positional(AggKind::Adt(adt, variant), []);
            }
            (Some(Res::Dynamic(name) | Res::Member(_, name) | Res::Unmodelled(name)), _)
                if self.cx.program.symbols.is_capitalised(name) =>
            {
                let value = self.frame.b.constant(Const::Named(name));
                let is_generic = matches!(target, Target::Dynamic(..) | Target::OwnMember(_))
                    && self.cx.program.names_code_in_trait(name);
                return self
                    .hinted(value, if is_generic { self.inference().of_path(node, target, None) } else { None });
            }
            (None, _) => Const::Unknown,
            (_, Target::Dynamic(..) | Target::OwnMember(_)) => {
                let function = self.frame.b.constant(Const::Function(target));
                return self.hinted(function, self.inference().of_path(node, target, None));
            }
            _ => Const::Function(target),
        };
        self.frame.b.constant(constant)
    }

    pub(super) fn call(&mut self, node: Node<'_>) -> Option<Reg> {
        let value = self.conversion(node).or_else(|| self.old_into_iter(node)).or_else(|| self.plain_call(node))?;
        if let Some(to) = self.rebuilt_type(node) {
            return Some(self.frame.b.emit(Op::Convert { value, to, how: Conversion::Rebuilt }));
        }
        Some(match conversion::inert_cast(&self.cx, node) {
            Some(to) => self.frame.b.emit(Op::Cast { value, to, is_explicit: true }),
            None => value,
        })
    }

    fn conversion(&mut self, call: Node<'_>) -> Option<Reg> {
        let Explicit { argument, to, how } = conversion::explicit(&self.cx, call)?;
        let value = self.value(argument);
        self.at(call, Some(argument));
        Some(self.frame.b.emit(Op::Convert { value, to, how }))
    }

    /// Before 2021, `array.into_iter()` borrows the array.
    fn old_into_iter(&mut self, call: Node<'_>) -> Option<Reg> {
        let method = call.child(Role::Function).filter(|function| function.kind() == Kind::Field)?;
        let (receiver, name) = (method.child(Role::Value)?, method.child(Role::Field)?);
        let has_arguments = call.child(Role::Arguments)?.children().next().is_some();
        if !name.first_token().is(sym::INTO_ITER) || has_arguments || self.cx.edition_at(name) >= Edition::E2021 {
            return None;
        }
        let cell = self.place(receiver);
        self.at(call, Some(receiver));
        let cell = self.frame.b.emit(Op::Project(cell, Projection::BorrowedIfArray));
        Some(self.frame.b.emit(Op::Call { callee: Callee::Method(sym::INTO_ITER), args: [cell].into_iter().collect() }))
    }

    fn plain_call(&mut self, node: Node<'_>) -> Option<Reg> {
        let (mut function, arguments) = (node.child(Role::Function)?, node.child(Role::Arguments)?);
        if function.kind() == Kind::Path
            && let Some(value) = extremes::value(&self.cx, function)
        {
            return Some(self.frame.b.constant(Const::Int(value)));
        }
        if function.kind() == Kind::Generic {
            function = function.child(Role::Function).filter(|inner| inner.kind() == Kind::Field).unwrap_or(function);
        }
        let is_value = |choice: &Choice<Option<Res>>| match choice.meaning {
            Some(Res::Function(id)) => self.cx.program.functions[id].kind == FnKind::Const,
            res => matches!(res, Some(Res::Static(_))),
        };
        if matches!(function.kind(), Kind::Path | Kind::Generic)
            && self.local(function).is_none()
            && let choices = self.cx.resolve_all(function, Namespace::Value)
            && !choices.iter().any(is_value)
        {
            let args = self.arguments(arguments);
            self.at(node, arguments.children().next());
            return Some(self.fork(&choices, |this, res| {
                let target = this.target(function, res);
                if this.releases_erased_count(node, res) {
                    this.frame.b.emit(Op::Convert { value: args[0], to: TyId::UNKNOWN, how: Conversion::Erased });
                }
                let result = this.frame.b.emit(Op::Call { callee: Callee::Target(target), args: args.clone() });
                this.hinted(result, this.inference().of_path(function, target, Some(node)))
            }));
        }
        let mut args = SmallVec::new();
        let (mut subject, mut hints) = (None, None);
        let callee = if function.kind() == Kind::Field {
            subject = function.child(Role::Value);
            args.push(self.place(subject?));
            let name = function.child(Role::Field)?.first_token().sym;
            hints = self.inference().of_method(node, subject?, name);
            Callee::Method(name)
        } else {
            if self.is_unsafe {
                self.frame.b.note_unsafe_value_call();
            }
            Callee::Value(self.place(function))
        };
        args.extend(self.arguments(arguments));
        self.at(node, subject.or_else(|| arguments.children().next()));
        let result = self.frame.b.emit(Op::Call { callee, args });
        Some(self.hinted(result, hints))
    }

    fn hinted(&mut self, reg: Reg, hints: Option<Hints>) -> Reg {
        if let Some(hints) = hints {
            self.frame.b.hint(reg, hints);
            if hints.types().iter().any(|&ty| self.cx.program.is_generic(ty)) {
                self.frame.b.note_generic();
            }
        }
        reg
    }

    pub(super) fn inference(&self) -> Inference<'_> {
        Inference::new(&self.cx, &self.frame, (self.macro_depth > 0).then_some(self.asked_of_macro))
    }
}
