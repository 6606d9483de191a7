//! Branches, loops and jumps.

use super::{Breakable, Lowerer, ScopeKind};
use crate::Edition;
use crate::base::limits::with_stack;
use crate::base::symbol::{Sym, sym};
use crate::index::{Ty, TyId};
use crate::ir::{Access, BlockId, Callee, Const, Conversion, Depth, Exit, Op, Projection, Reg, Source, Test};
use crate::syntax::token::{Token, TokenKind};
use crate::syntax::tree::{Kind, Node, Role};

fn label_of(node: Node<'_>) -> Option<Token> {
    node.child_of_kind(Kind::Label).map(Node::first_token)
}

impl Lowerer<'_> {
    pub(super) fn control(&mut self, node: Node<'_>, extend: bool) -> Option<Reg> {
        match node.kind() {
            Kind::Block => {
                let end = self.locate(std::slice::from_ref(node.token_list().last()?)).span;
                match label_of(node) {
                    Some(label) => self.breakable(Some(label), None, |this| Some(this.block(node, end, extend))),
                    None => Some(self.block(node, end, extend)),
                }
            }
            Kind::If => self.if_expression(node, extend),
            Kind::Match => self.match_expression(node, extend),
            Kind::Loop | Kind::While => self.repeat(node, |this, end| {
                node.child(Role::Condition).map_or(Some(()), |condition| this.condition(condition, end))
            }),
            Kind::For => self.for_loop(node),
            Kind::Break | Kind::Continue => self.jump(node),
            // The printer spells `break value` as `return value`, since the grammar misreads `break &x`.
            Kind::Return if node.first_token().is(sym::BREAK) => self.jump(node),
            Kind::Return => {
                let value = self.optional(node.children().next());
                self.at(node, None);
                self.leave_function(value);
                Some(value)
            }
            Kind::Try => self.try_expression(node),
            _ => None,
        }
    }

    fn optional(&mut self, node: Option<Node<'_>>) -> Reg {
        match node {
            Some(node) => self.value(node),
            None => self.b.constant(Const::Nothing),
        }
    }

    /// Goes on only if the condition holds. What it binds goes in the present scope.
    pub(super) fn condition(&mut self, node: Node<'_>, otherwise: BlockId) -> Option<()> {
        let operator = node.child(Role::Left).filter(|_| node.kind() == Kind::Binary).map(Node::operator_after);
        with_stack(|| {
            match (node.kind(), operator.as_deref()) {
                (Kind::Parens, _) => self.condition(node.children().next()?, otherwise)?,
                (Kind::LetChain, _) | (_, Some(b"&&")) => {
                    node.children().try_for_each(|part| self.condition(part, otherwise))?
                }
                (_, Some(b"||")) => {
                    let (second, holds) = (self.b.label(), self.b.label());
                    self.condition(node.child(Role::Left)?, second)?;
                    self.b.goto(holds);
                    self.b.place(second);
                    self.condition(node.child(Role::Right)?, otherwise)?;
                    self.b.place(holds);
                }
                (Kind::LetCondition, _) => {
                    let cell = self.place(node.child(Role::Value)?);
                    let bindings = self.pattern(node.child(Role::Pattern)?, cell, otherwise);
                    self.bind(&bindings);
                }
                (Kind::Binary, Some(operator)) if crate::ir::Operator::from_text(operator).is_none() => return None,
                _ => {
                    let value = self.with_temporaries(|this| this.value(node));
                    self.b.require(Test::NonZero(value), otherwise);
                }
            }
            Some(())
        })
    }

    /// The value of `&&` or `||`.
    pub(super) fn truth(&mut self, node: Node<'_>) -> Option<Reg> {
        let (result, end) = (self.b.constant(Const::Int(0)), self.b.label());
        let lowered = self.condition(node, end);
        self.b.emit_into(result, Op::Const(Const::Int(1)));
        self.b.place(end);
        lowered.map(|()| result)
    }

    /// Lowers a branch of `if` or `match`, whose temporaries end with it.
    fn arm(&mut self, node: Node<'_>, result: Reg, extend: bool) {
        let value = self.with_temporaries(|this| this.operand(node, extend));
        self.b.emit_into(result, Op::Copy(value));
    }

    fn if_expression(&mut self, node: Node<'_>, extend: bool) -> Option<Reg> {
        let (condition, consequence) = (node.child(Role::Condition)?, node.child(Role::Consequence)?);
        let (otherwise, end) = (self.b.label(), self.b.label());
        let result = self.b.constant(Const::Nothing);
        // Before 2024, the temporaries of `if let` last as long as those of a `match` do.
        let is_rescoped = self.edition_at(node) >= Edition::E2024;
        let depth = self.depth();
        self.enter(if is_rescoped { ScopeKind::Condition } else { ScopeKind::Variables });
        self.condition(condition, otherwise);
        self.arm(consequence, result, extend);
        self.leave(None);
        self.b.goto(end);
        self.b.place(otherwise);
        self.abandon_condition(condition, depth);
        if let Some(alternative) = node.child(Role::Alternative).and_then(|clause| clause.children().next()) {
            self.arm(alternative, result, extend);
        }
        self.b.place(end);
        Some(result)
    }

    /// Drops what a condition had made and bound by the time that it failed.
    fn abandon_condition(&mut self, condition: Node<'_>, depth: Depth) {
        if matches!(condition.kind(), Kind::LetCondition | Kind::LetChain) {
            self.at(condition, None);
            self.b.emit(Op::DropFrom(depth));
        }
    }

    fn match_expression(&mut self, node: Node<'_>, extend: bool) -> Option<Reg> {
        let cell = self.place(node.child(Role::Value)?);
        let (result, end) = (self.b.reg(), self.b.label());
        for arm in node.child(Role::Body)?.children() {
            let (Some(head), Some(body)) = (arm.child(Role::Pattern), arm.child(Role::Value)) else { continue };
            let next = self.b.label();
            if let Some(cfg) = self.cfg(arm) {
                self.b.require(Test::Cfg(cfg), next);
            }
            let (depth, guard) = (self.depth(), head.child(Role::Condition));
            self.enter(ScopeKind::Condition);
            let bindings = head.children().next().map(|pattern| self.pattern(pattern, cell, next)).unwrap_or_default();
            if let Some(guard) = guard {
                self.bind_for_guard(&bindings);
                self.condition(guard, next);
            }
            self.bind(&bindings);
            self.arm(body, result, extend);
            self.leave(None);
            self.b.goto(end);
            self.b.place(next);
            if let Some(guard) = guard {
                self.abandon_condition(guard, depth);
            }
        }
        self.b.exit(Exit::Abort);
        self.b.place(end);
        Some(result)
    }

    fn breakable(
        &mut self,
        label: Option<Token>,
        next: Option<BlockId>,
        inside: impl FnOnce(&mut Self) -> Option<Reg>,
    ) -> Option<Reg> {
        let (result, end) = (self.b.constant(Const::Nothing), self.b.label());
        self.frame.loops.push(Breakable { label, next, end, result, depth: self.depth() });
        let value = inside(self);
        self.frame.loops.pop();
        self.b.emit_into(result, Op::Copy(value.unwrap_or(result)));
        self.b.place(end);
        value.and(Some(result))
    }

    /// Lowers a loop. `test` starts each round, and jumps to the label that it is given to stop.
    fn repeat(&mut self, node: Node<'_>, test: impl FnOnce(&mut Self, BlockId) -> Option<()>) -> Option<Reg> {
        let body = node.child(Role::Body)?;
        let (head, stop) = (self.b.label(), self.b.label());
        self.breakable(label_of(node), Some(head), |this| {
            let depth = this.depth();
            this.b.place(head);
            this.enter(ScopeKind::Condition);
            let tested = test(this, stop);
            this.with_temporaries(|this| this.value(body));
            this.leave(None);
            this.b.goto(head);
            this.b.place(stop);
            this.at(node, None);
            tested.and(Some(this.b.emit(Op::DropFrom(depth))))
        })
    }

    fn for_loop(&mut self, node: Node<'_>) -> Option<Reg> {
        let (source, pattern) = (node.child(Role::Value)?, node.child(Role::Pattern)?);
        let span = self.span(source);
        let method = |this: &mut Self, name, receiver| {
            this.at(source, None);
            let value = this
                .b
                .emit(Op::Call { callee: Callee::Method(name, TyId::UNKNOWN), args: [receiver].into_iter().collect() });
            this.declare(value, ScopeKind::Temporaries, span, true)
        };
        self.with_temporaries(|this| {
            let source = this.value(source);
            let source = this.declare(source, ScopeKind::Temporaries, span, true);
            let iterator = method(this, sym::INTO_ITER, source);
            this.repeat(node, |this, stop| {
                let next = method(this, sym::NEXT, iterator);
                this.b.require(Test::Variant(next, this.program.library().option, 0), stop);
                let item = this.b.emit(Op::Project(next, Projection::Field(Sym::position(0))));
                this.irrefutable(pattern, item);
                Some(())
            })
        })
    }

    /// A macro's own labels are hidden from its arguments, as its variables are.
    fn target_of_jump(&self, label: Option<Token>) -> Option<&Breakable> {
        let around = || self.frame.loops.iter().rev();
        let Some(label) = label else { return around().find(|outer| outer.next.is_some()) };
        let spelt_alike = || around().filter(|outer| outer.label.is_some_and(|own| own.sym == label.sym));
        let is_own = |outer: &&Breakable| outer.label.is_some_and(|own| own.hygiene == label.hygiene);
        spelt_alike().find(is_own).or_else(|| spelt_alike().next())
    }

    fn jump(&mut self, node: Node<'_>) -> Option<Reg> {
        let label = node.token_list().get(1).filter(|label| label.kind == TokenKind::Lifetime).copied();
        let value = self.optional(node.children().find(|child| child.kind() != Kind::Label));
        let &Breakable { next, end, result, depth, .. } = self.target_of_jump(label)?;
        self.at(node, None);
        self.b.emit(Op::DropFrom(depth));
        self.b.emit_into(result, Op::Copy(value));
        self.b.goto(if node.kind() == Kind::Continue { next? } else { end });
        Some(value)
    }

    /// The `E` of the `Result<T, E>` that the function returns, if the package has a `From` for it.
    fn own_error_type(&self) -> Option<TyId> {
        let Source::Function(id) = self.b.source() else { return None };
        let Ty::Adt(result, arguments) = self.program.ty(self.program.signature(id).result) else { return None };
        let error = *arguments.get(1).filter(|_| result == self.program.library().result)?;
        let has_from = |adt| !self.program.is_model(adt) && !self.program.candidates(adt, sym::FROM).is_empty();
        self.program.adt_of(error).is_some_and(has_from).then_some(error)
    }

    /// `Some` and `Ok` are both the first variant, so one test serves both.
    fn try_expression(&mut self, node: Node<'_>) -> Option<Reg> {
        let value = self.value(node.children().next()?);
        let cell = self.declare(value, ScopeKind::Temporaries, self.span(node), true);
        let (failed, passed) = (self.b.label(), self.b.label());
        self.b.exit(Exit::Branch {
            test: Test::Variant(cell, self.program.library().result, 0),
            then: passed,
            otherwise: failed,
        });
        self.b.place(failed);
        self.at(node, None);
        if let Some(mark) = node.token_list().last().filter(|last| last.kind == TokenKind::Punct(b'?')) {
            self.b.written = self.locate(&[*mark]);
        }
        let mut error = self.b.emit(Op::Load(cell, Access::Take));
        if let Some(to) = self.own_error_type() {
            error = self.b.emit(Op::Convert { value: error, to, how: Conversion::Error });
        }
        self.leave_function(error);
        self.b.place(passed);
        let payload = self.b.emit(Op::Project(cell, Projection::Field(Sym::position(0))));
        Some(self.b.emit(Op::Load(payload, Access::Take)))
    }
}
