//! C's statements and declarations. Each method gives `None` for code that is not understood.

use super::{Lowerer, Storage, declared_name};
use crate::base::limits::with_stack;
use crate::base::symbol::sym;
use crate::ir::{BlockId, Const, Exit, Op, Operator, Reg, Test};
use crate::syntax::c::Static;
use crate::syntax::tree::{Kind, Node, Role};

impl Lowerer<'_> {
    fn label(&mut self, node: Node<'_>) -> Option<BlockId> {
        Some(*self.labels.entry(node.children().next()?.first_token().sym).or_insert_with(|| self.b.label()))
    }

    pub(super) fn statement(&mut self, node: Node<'_>) -> Option<()> {
        with_stack(|| self.any_statement(node))?;
        self.b.sequence_point();
        Some(())
    }

    fn any_statement(&mut self, node: Node<'_>) -> Option<()> {
        match node.kind() {
            Kind::Block => {
                let outer = self.variables.len();
                node.children().try_for_each(|child| self.statement(child))?;
                self.variables.truncate(outer);
            }
            Kind::Statement => node.children().try_for_each(|child| self.value(child).map(drop))?,
            Kind::Declaration => self.declaration(node)?,
            Kind::Else => self.statement(node.children().next()?)?,
            Kind::If => drop(self.branch(node, |this, part| this.statement(part).map(|()| this.b.reg()))?),
            Kind::While | Kind::For | Kind::Do => self.repeat(node)?,
            Kind::Switch => self.switch(node)?,
            Kind::Break => self.b.goto(self.end?),
            Kind::Continue => self.b.goto(self.next?),
            Kind::Goto => {
                let label = self.label(node)?;
                self.b.goto(label);
            }
            Kind::Labeled => {
                let label = self.label(node)?;
                self.b.place(label);
                self.statement(node.children().nth(1)?)?;
            }
            Kind::Return => {
                let value = match node.children().next() {
                    Some(value) => self.value(value)?,
                    None => self.b.constant(Const::Nothing),
                };
                self.b.exit(Exit::Return(value));
            }
            _ => drop(self.value(node)?),
        }
        Some(())
    }

    fn declaration(&mut self, node: Node<'_>) -> Option<()> {
        // Such a variable is a global. Of `static char text[8];` it is noted that `text` must not be freed.
        if matches!(node.first_token().sym, sym::STATIC | sym::EXTERN) {
            let tokens = node.token_list();
            if let Some([before @ .., name]) = tokens.iter().position(|token| token.opens(b'[')).map(|at| &tokens[..at])
            {
                let words = before.iter().map(|token| {
                    if token.is_punct(b'*') { "*".into() } else { self.symbols.text(token.sym).to_string() }
                });
                if let Some(kind) = Static::after(&words.collect::<Vec<_>>().join(" ")) {
                    self.statics.push((name.sym, kind));
                }
            }
            return Some(());
        }
        for declarator in node.children().filter(|child| child.role() == Role::Declarator) {
            let initialised = declarator.kind() == Kind::InitDeclarator;
            let tokens = if initialised { declarator.child(Role::Declarator)? } else { declarator }.token_list();
            let value = match declarator.child(Role::Value) {
                Some(value) => self.value(value)?,
                None => self.b.constant(Const::Unknown),
            };
            let is_array = tokens.iter().any(|token| token.opens(b'['));
            self.declare(declared_name(tokens)?, value, if is_array { Storage::Array } else { Storage::Cell });
        }
        Some(())
    }

    fn require(&mut self, condition: Node<'_>, otherwise: BlockId) -> Option<()> {
        let value = self.value(condition)?;
        self.b.require(Test::NonZero(value), otherwise);
        Some(())
    }

    pub(super) fn branch(&mut self, node: Node<'_>, lower: fn(&mut Self, Node<'_>) -> Option<Reg>) -> Option<Reg> {
        let (result, otherwise, end) = (self.b.reg(), self.b.label(), self.b.label());
        self.require(node.child(Role::Condition)?, otherwise)?;
        let value = lower(self, node.child(Role::Consequence)?)?;
        self.b.emit_into(result, Op::Copy(value));
        self.b.goto(end);
        self.b.place(otherwise);
        if let Some(alternative) = node.child(Role::Alternative) {
            let value = lower(self, alternative)?;
            self.b.emit_into(result, Op::Copy(value));
        }
        self.b.place(end);
        Some(result)
    }

    fn repeat(&mut self, node: Node<'_>) -> Option<()> {
        let (head, next, end) = (self.b.label(), self.b.label(), self.b.label());
        let outer = (self.next.replace(next), self.end.replace(end), self.variables.len());
        let condition = node.child(Role::Condition);
        if let Some(first) = node.child(Role::Initializer) {
            self.statement(first)?;
        }
        self.b.place(head);
        if node.kind() != Kind::Do
            && let Some(condition) = condition
        {
            self.require(condition, end)?;
        }
        self.statement(node.child(Role::Body)?)?;
        self.b.place(next);
        if let Some(update) = node.child(Role::Update) {
            self.statement(update)?;
        }
        if node.kind() == Kind::Do
            && let Some(condition) = condition
        {
            self.require(condition, end)?;
        }
        self.b.goto(head);
        self.b.place(end);
        (self.next, self.end) = (outer.0, outer.1);
        self.variables.truncate(outer.2);
        Some(())
    }

    fn switch(&mut self, node: Node<'_>) -> Option<()> {
        let value = self.value(node.child(Role::Condition)?)?;
        let end = self.b.label();
        let cases: Vec<_> = node.child(Role::Body)?.children().map(|case| (case, self.b.label())).collect();
        let mut default = end;
        for &(case, label) in &cases {
            if case.kind() != Kind::Case {
                return None;
            }
            match case.child(Role::Value) {
                Some(constant) => {
                    let constant = self.value(constant)?;
                    let differs = self.b.emit(Op::Binary(Operator::Ne, value, constant));
                    self.b.require(Test::NonZero(differs), label);
                }
                None => default = label,
            }
        }
        self.b.goto(default);
        let outer = self.end.replace(end);
        for (case, label) in cases {
            self.b.place(label);
            case.children().filter(|child| child.role() != Role::Value).try_for_each(|child| self.statement(child))?;
        }
        self.end = outer;
        self.b.place(end);
        Some(())
    }
}
