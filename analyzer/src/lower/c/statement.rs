//! C's statements and declarations. Each method gives `None` for code that is not understood.

use super::cleanup::Cleanup;
use super::declarator::{declarator_has_macro, declared_name, specifiers_have_macro};
use super::{CLowerer, Destination, Storage, positions};
use crate::base::limits::with_stack;
use crate::base::symbol::sym;
use crate::ir::{BlockId, Const, Exit, Op, Operator, Reg, Test};
use crate::syntax::c::Static;
use crate::syntax::tree::{Kind, Node, Role};

impl CLowerer<'_> {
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
            Kind::Block => self.scoped(node, |this| node.children().try_for_each(|child| this.statement(child)))?,
            Kind::Statement => node.children().try_for_each(|child| self.value(child).map(drop))?,
            Kind::Declaration => self.declaration(node)?,
            Kind::Else => self.statement(node.children().next()?)?,
            Kind::If => drop(self.branch(node, |this, part| this.statement(part).map(|()| this.b.reg()))?),
            Kind::While | Kind::For | Kind::Do => self.scoped(node, |this| this.repeat(node))?,
            Kind::Switch => self.switch(node)?,
            Kind::Break => self.jump(node, self.end?)?,
            Kind::Continue => self.jump(node, self.next?)?,
            Kind::Goto => {
                let label = self.label(node)?;
                let position = *self.label_positions.get(&node.children().next()?.first_token().sym)?;
                self.jump(node, Destination { label, position })?;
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
                self.scopes.jump(None, &mut self.b, node.span())?;
                self.b.exit(Exit::Return(value));
            }
            _ => drop(self.value(node)?),
        }
        Some(())
    }

    /// Lowers a node whose declarations end with it.
    fn scoped(&mut self, node: Node<'_>, lower: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let outer = self.scopes.enter(positions(node).end);
        lower(self)?;
        let last = node.token_list().last().map_or(self.b.written.span, |token| token.span);
        self.scopes.leave(outer, &mut self.b, last)
    }

    fn jump(&mut self, node: Node<'_>, to: Destination) -> Option<()> {
        self.scopes.jump(Some(to.position), &mut self.b, node.span())?;
        self.b.goto(to.label);
        Some(())
    }

    fn declaration(&mut self, node: Node<'_>) -> Option<()> {
        // Such a variable is a global. Of `static char text[8];` it is noted that `text` must not be freed.
        if matches!(node.first_token().sym, sym::STATIC | sym::EXTERN) {
            let tokens = node.token_list();
            if let Some([before @ .., name]) = tokens.iter().position(|token| token.opens(b'[')).map(|at| &tokens[..at])
            {
                let words = before.iter().map(|token| {
                    if token.is_punct(b'*') { "*".into() } else { self.code.symbols.text(token.sym).to_string() }
                });
                if let Some(kind) = Static::after(&words.collect::<Vec<_>>().join(" ")) {
                    self.statics.push((name.sym, kind));
                }
            }
            return Some(());
        }
        let declarators = node.children().filter(|child| child.role() == Role::Declarator);
        // What is written before the first declarator applies to all of them.
        let (start, first) = (positions(node).start, positions(declarators.clone().next()?).start);
        let mut common = self.cleanups.claim(start..=first);
        let specifiers = &node.token_list()[..first - start];
        if specifiers_have_macro(specifiers, self.code.symbols) {
            common.push(Cleanup::Unknown);
        }
        for declarator in declarators {
            let initialised = declarator.kind() == Kind::InitDeclarator;
            let tokens = if initialised { declarator.child(Role::Declarator)? } else { declarator }.token_list();
            if declarator_has_macro(tokens, self.code.symbols) {
                return None;
            }
            let value = match declarator.child(Role::Value) {
                Some(value) => self.value(value)?,
                None => self.b.constant(Const::Unknown),
            };
            let is_array = tokens.iter().any(|token| token.opens(b'['));
            let cell =
                self.declare(declared_name(tokens)?, value, if is_array { Storage::Array } else { Storage::Cell });
            self.note_type(cell, specifiers);
            let own = positions(declarator);
            match [&common[..], &self.cleanups.claim(own.start..=own.end)].concat()[..] {
                [] => {}
                [only] => self.scopes.defer(cell, only, own.end),
                // Compilers differ on which of several they run.
                _ => self.scopes.defer(cell, Cleanup::Unknown, own.end),
            }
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
        // Both `continue` and `break` stay in the scope of what a `for` declares, which ends after `end`.
        let body = node.child(Role::Body)?;
        let to = |label| Destination { label, position: positions(body).start };
        let outer = (self.next.replace(to(next)), self.end.replace(to(end)));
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
        self.statement(body)?;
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
        (self.next, self.end) = outer;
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
        let outer = self.end.replace(Destination { label: end, position: positions(node).start });
        self.scoped(node, |this| {
            for (case, label) in cases {
                this.b.place(label);
                case.children()
                    .filter(|child| child.role() != Role::Value)
                    .try_for_each(|child| this.statement(child))?;
            }
            Some(())
        })?;
        self.end = outer;
        self.b.place(end);
        Some(())
    }
}
