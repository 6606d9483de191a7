//! Branches, loops and jumps.

use super::frame::Breakable;
use super::{Lowerer, ScopeKind, pattern};
use crate::Edition;
use crate::base::limits::with_stack;
use crate::base::symbol::{Sym, sym};
use crate::ir::{Access, BlockId, Callee, Const, Conversion, Depth, Exit, Op, Operator, Projection, Reg, Test};
use crate::syntax::token::{Token, TokenKind};
use crate::syntax::tree::{Kind, Node, Role};

fn label_of(node: Node<'_>) -> Option<Token> {
    node.child_of_kind(Kind::Label).map(Node::first_token)
}

impl Lowerer<'_> {
    pub(super) fn control(&mut self, node: Node<'_>, extend: bool) -> Option<Reg> {
        match node.kind() {
            Kind::Block => {
                let end = self.cx.locate(std::slice::from_ref(node.token_list().last()?)).span;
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
            // tree-sitter misreads `break &x`, so `syntax::print` shows it `return &x`. The tokens are unchanged.
            Kind::Return if node.first_token().is(sym::BREAK) => self.jump(node),
            Kind::Return => {
                let value = self.optional(node.children().next());
                self.at(node, None);
                self.frame.b.note_jump();
                self.frame.leave_function(value);
                Some(value)
            }
            Kind::Try => self.try_expression(node),
            _ => None,
        }
    }

    fn optional(&mut self, node: Option<Node<'_>>) -> Reg {
        match node {
            Some(node) => self.value(node),
            None => self.frame.b.constant(Const::Nothing),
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
                    let (second, holds) = (self.frame.b.label(), self.frame.b.label());
                    self.condition(node.child(Role::Left)?, second)?;
                    self.frame.b.goto(holds);
                    self.frame.b.place(second);
                    self.condition(node.child(Role::Right)?, otherwise)?;
                    self.frame.b.place(holds);
                }
                (Kind::LetCondition, _) => {
                    let cell = self.place(node.child(Role::Value)?);
                    let pattern = node.child(Role::Pattern)?;
                    let bindings = self.turning_on(pattern, |this| pattern::test(this, pattern, cell, otherwise));
                    pattern::bind(self, &bindings);
                }
                (Kind::Binary, Some(operator)) if Operator::from_text(operator).is_none() => return None,
                _ => {
                    let value = self.with_temporaries(|this| this.value(node));
                    self.turning_on(node, |this| this.frame.b.require(Test::NonZero(value), otherwise));
                }
            }
            Some(())
        })
    }

    /// Lowers the branches on a condition or a pattern, so that a trace can point at it. It cannot point into a macro.
    fn turning_on<T>(&mut self, node: Node<'_>, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.frame.b.turn = (self.macro_depth == 0).then(|| self.cx.span(node));
        let result = lower(self);
        self.frame.b.turn = None;
        result
    }

    /// The value of `&&` or `||`.
    pub(super) fn truth(&mut self, node: Node<'_>) -> Option<Reg> {
        let (result, end) = (self.frame.b.constant(Const::Int(0)), self.frame.b.label());
        let lowered = self.condition(node, end);
        self.frame.b.emit_into(result, Op::Const(Const::Int(1)));
        self.frame.b.place(end);
        lowered.map(|()| result)
    }

    /// Lowers a branch of `if` or `match`, whose temporaries end with it.
    fn arm(&mut self, node: Node<'_>, result: Reg, extend: bool) {
        let value = self.with_temporaries(|this| this.operand(node, extend));
        self.frame.b.emit_into(result, Op::Copy(value));
    }

    fn if_expression(&mut self, node: Node<'_>, extend: bool) -> Option<Reg> {
        let (condition, consequence) = (node.child(Role::Condition)?, node.child(Role::Consequence)?);
        let (otherwise, end) = (self.frame.b.label(), self.frame.b.label());
        let result = self.frame.b.constant(Const::Nothing);
        // From 2024, `if let P = make().get() {} else { … }` drops `make()` before the `else`. Earlier
        // editions keep it to the end of the statement.
        let is_rescoped = self.cx.edition_at(node) >= Edition::E2024;
        let depth = self.frame.depth();
        self.frame.enter(if is_rescoped { ScopeKind::Condition } else { ScopeKind::Variables });
        self.condition(condition, otherwise);
        self.arm(consequence, result, extend);
        self.frame.leave(None);
        self.frame.b.goto(end);
        self.frame.b.place(otherwise);
        self.abandon_condition(condition, depth);
        if let Some(alternative) = node.child(Role::Alternative).and_then(|clause| clause.children().next()) {
            self.arm(alternative, result, extend);
        }
        self.frame.b.place(end);
        Some(result)
    }

    /// When `let A(a) = f() && g()` fails at `g()`, this drops `a` and the result of `f()`.
    fn abandon_condition(&mut self, condition: Node<'_>, depth: Depth) {
        if matches!(condition.kind(), Kind::LetCondition | Kind::LetChain) {
            self.at(condition, None);
            self.frame.b.emit(Op::DropFrom(depth));
        }
    }

    fn match_expression(&mut self, node: Node<'_>, extend: bool) -> Option<Reg> {
        let cell = self.place(node.child(Role::Value)?);
        let (result, end) = (self.frame.b.reg(), self.frame.b.label());
        for arm in node.child(Role::Body)?.children() {
            let (Some(head), Some(body)) = (arm.child(Role::Pattern), arm.child(Role::Value)) else { continue };
            let next = self.frame.b.label();
            if let Some(cfg) = self.cx.cfg(arm) {
                self.frame.b.require(Test::Cfg(cfg), next);
            }
            let (depth, guard) = (self.frame.depth(), head.child(Role::Condition));
            self.frame.enter(ScopeKind::Condition);
            let bindings = head
                .children()
                .next()
                .map(|pattern| self.turning_on(pattern, |this| pattern::test(this, pattern, cell, next)))
                .unwrap_or_default();
            if let Some(guard) = guard {
                pattern::bind_for_guard(self, &bindings);
                self.condition(guard, next);
            }
            pattern::bind(self, &bindings);
            self.arm(body, result, extend);
            self.frame.leave(None);
            self.frame.b.goto(end);
            self.frame.b.place(next);
            if let Some(guard) = guard {
                self.abandon_condition(guard, depth);
            }
        }
        self.frame.b.exit(Exit::Abort);
        self.frame.b.place(end);
        Some(result)
    }

    fn breakable(
        &mut self,
        label: Option<Token>,
        next: Option<BlockId>,
        inside: impl FnOnce(&mut Self) -> Option<Reg>,
    ) -> Option<Reg> {
        let (result, end) = (self.frame.b.constant(Const::Nothing), self.frame.b.label());
        self.frame.loops.push(Breakable { label, next, end, result, depth: self.frame.depth() });
        let value = inside(self);
        self.frame.loops.pop();
        self.frame.b.emit_into(result, Op::Copy(value.unwrap_or(result)));
        self.frame.b.place(end);
        value.and(Some(result))
    }

    /// Lowers a loop. `test` starts each round, and jumps to the label that it is given to stop.
    fn repeat(&mut self, node: Node<'_>, test: impl FnOnce(&mut Self, BlockId) -> Option<()>) -> Option<Reg> {
        let body = node.child(Role::Body)?;
        let (head, stop) = (self.frame.b.label(), self.frame.b.label());
        self.breakable(label_of(node), Some(head), |this| {
            let depth = this.frame.depth();
            this.frame.b.place(head);
            this.frame.enter(ScopeKind::Condition);
            let tested = test(this, stop);
            this.with_temporaries(|this| this.value(body));
            this.frame.leave(None);
            this.frame.b.goto(head);
            this.frame.b.place(stop);
            this.at(node, None);
            tested.and(Some(this.frame.b.emit(Op::DropFrom(depth))))
        })
    }

    fn for_loop(&mut self, node: Node<'_>) -> Option<Reg> {
        let (source, pattern) = (node.child(Role::Value)?, node.child(Role::Pattern)?);
        let span = self.cx.span(source);
        let method = |this: &mut Self, name, receiver| {
            this.at(source, None);
            let value =
                this.frame.b.emit(Op::Call { callee: Callee::Method(name), args: [receiver].into_iter().collect() });
            this.frame.declare(value, ScopeKind::Temporaries, span, true)
        };
        self.with_temporaries(|this| {
            let source = this.value(source);
            let source = this.frame.declare(source, ScopeKind::Temporaries, span, true);
            let iterator = method(this, sym::INTO_ITER, source);
            this.repeat(node, |this, stop| {
                let next = method(this, sym::NEXT, iterator);
                this.frame.b.require(Test::Variant(next, this.cx.program.library().option, 0), stop);
                let item = this.frame.b.emit(Op::Project(next, Projection::Field(Sym::position(0))));
                pattern::irrefutable(this, pattern, item);
                Some(())
            })
        })
    }

    fn jump(&mut self, node: Node<'_>) -> Option<Reg> {
        let label = node.token_list().get(1).filter(|label| label.kind == TokenKind::Lifetime).copied();
        let value = self.optional(node.children().find(|child| child.kind() != Kind::Label));
        let &Breakable { next, end, result, depth, .. } = self.frame.target_of_jump(label)?;
        self.at(node, None);
        self.frame.b.emit(Op::DropFrom(depth));
        self.frame.b.emit_into(result, Op::Copy(value));
        self.frame.b.note_jump();
        self.frame.b.goto(if node.kind() == Kind::Continue { next? } else { end });
        Some(value)
    }

    /// `value?`. The models declare `Some` and `Ok` as variant 0, so one test serves `Option` and `Result`.
    fn try_expression(&mut self, node: Node<'_>) -> Option<Reg> {
        let value = self.value(node.children().next()?);
        let cell = self.temporary(value, node);
        let (failed, passed) = (self.frame.b.label(), self.frame.b.label());
        self.frame.b.exit(Exit::Branch {
            test: Test::Variant(cell, self.cx.program.library().result, 0),
            then: passed,
            otherwise: failed,
        });
        self.frame.b.place(failed);
        self.at(node, None);
        if let Some(mark) = node.token_list().last().filter(|last| last.kind == TokenKind::Punct(b'?')) {
            self.frame.b.written = self.cx.locate(&[*mark]);
        }
        let mut error = self.frame.b.emit(Op::Load(cell, Access::Take));
        if let Some(to) = self.inference().of_error() {
            error = self.frame.b.emit(Op::Convert { value: error, to, how: Conversion::Error });
        }
        self.frame.b.note_jump();
        self.frame.leave_function(error);
        self.frame.b.place(passed);
        let payload = self.frame.b.emit(Op::Project(cell, Projection::Field(Sym::position(0))));
        Some(self.frame.b.emit(Op::Load(payload, Access::Take)))
    }
}
