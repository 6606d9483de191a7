//! Macro invocations in a body.

use super::{Lowerer, ScopeKind};
use crate::index::{ModuleId, Namespace, Path, Res};
use crate::ir::{Callee, Const, Op, PointerKind, Reg, Target, Test};
use crate::limits::{MACRO_DEPTH, MACRO_TOKENS, Refusal, with_stack};
use crate::syntax::item::cfg_branches;
use crate::syntax::symbol::{Sym, sym};
use crate::syntax::token::{TokenKind, Tokens};
use crate::syntax::tree::{Fragment, Node, Tree};

/// The macro's name and its arguments.
fn parts(node: Node<'_>) -> Option<(Sym, Tokens)> {
    let tokens = node.tokens();
    let close = tokens.len().checked_sub(1)?;
    let open = close.checked_sub(tokens[close].extent as usize)?;
    Some((Path::parse(&tokens).last(), tokens.slice(open + 1..close)))
}

impl Lowerer<'_> {
    /// Where the invoked macro is looked for. `None` if its path leads into a crate that was not read.
    fn home_of_macro(&self, node: Node<'_>) -> Option<ModuleId> {
        let mut path = Path::parse(&node.tokens());
        path.segments.pop();
        match self.program.resolve(&self.scope, &path, Namespace::Type) {
            Some(Res::External(_)) => None,
            Some(Res::Module(module)) => Some(module),
            _ => Some(self.scope.module),
        }
    }

    /// Parses what the invocation expands to, and hands it to `lower`. `None` if that is not known.
    fn expanding<T>(&mut self, node: Node<'_>, lower: impl FnOnce(&mut Self, Node<'_>) -> T) -> Option<T> {
        let (name, arguments) = parts(node)?;
        let span = self.span(node);
        if self.macro_depth == 0 {
            self.macro_budget = MACRO_TOKENS;
        }
        (self.macro_budget > 0).then_some(())?;
        let included = arguments.first().filter(|file| name == sym::INCLUDE && file.kind == TokenKind::Text);
        let expanded = match included.and_then(|file| self.program.includes.get(&file.span)) {
            _ if self.macro_depth == MACRO_DEPTH => Err(Refusal::Macro),
            Some(tokens) => Ok(Some(tokens.clone())),
            None => {
                let id = self.program.find_macro(self.home_of_macro(node)?, name)?;
                let expansion = self.program.expand(id, &arguments, span, &mut self.macro_budget);
                expansion.map(|found| {
                    found.map(|(tokens, hygiene)| {
                        self.invocations.insert(hygiene, span);
                        tokens
                    })
                })
            }
        };
        let tokens = expanded.unwrap_or_else(|refusal| {
            self.macro_budget = 0;
            self.b.refuse(span, refusal);
            None
        })?;
        self.macro_depth += 1;
        // Parsing costs far more than writing a token did.
        self.macro_budget = self.macro_budget.saturating_sub(tokens.len() * 4 + 32);
        if self.macro_budget == 0 {
            self.b.refuse(span, Refusal::Macro);
        }
        let lowered =
            self.parse(&tokens, Fragment::Statements, span).map(|tree| with_stack(|| lower(self, tree.root())));
        self.macro_depth -= 1;
        lowered
    }

    /// A statement that cannot be parsed.
    pub(super) fn unread_statement(&mut self, node: Node<'_>) {
        self.escape_mentioned(&node.tokens());
    }

    /// The variables that a macro declares outlive it.
    pub(super) fn macro_statement(&mut self, node: Node<'_>) {
        let inline = |this: &mut Self, block: Node<'_>| {
            for tail in this.statements(block) {
                this.configured(tail, |this| this.statement(tail));
            }
        };
        let is_cfg_if = parts(node).is_some_and(|(name, _)| name == sym::CFG_IF);
        if is_cfg_if || self.expanding(node, inline).is_none() {
            self.with_temporaries(|this| {
                if let Some(value) = this.unexpanded(node) {
                    this.declare(value, ScopeKind::Temporaries, this.span(node), true);
                }
            });
        }
    }

    #[allow(dead_code)]
    pub(super) fn macro_value(&mut self, node: Node<'_>) -> Option<Reg> {
        self.macro_operand(node, false)
    }

    /// `extend` keeps the temporaries that the expansion borrows, as `let` does.
    pub(super) fn macro_operand(&mut self, node: Node<'_>, extend: bool) -> Option<Reg> {
        let span = self.span(node);
        let lower = |this: &mut Self, block: Node<'_>| match block.children().collect::<Vec<_>>()[..] {
            // A lone expression is not a block: its temporaries are those of the code around it.
            [only] if !only.token_list().last().is_some_and(|last| last.is_punct(b';')) => {
                this.operand(super::unwrap_statement(only), extend)
            }
            _ => this.block(block, span, extend),
        };
        let is_cfg_if = parts(node)?.0 == sym::CFG_IF;
        (!is_cfg_if).then(|| self.expanding(node, lower)).flatten().or_else(|| self.unexpanded(node))
    }

    fn unexpanded(&mut self, node: Node<'_>) -> Option<Reg> {
        let (name, arguments) = parts(node)?;
        match name {
            sym::CFG_IF => Some(self.cfg_if(&arguments, node)),
            sym::CFG => {
                let (result, end) = (self.b.constant(Const::Int(0)), self.b.label());
                self.b.require(Test::Cfg(self.program.cfgs.parse(&arguments)), end);
                self.b.emit_into(result, Op::Const(Const::Int(1)));
                self.b.place(end);
                Some(result)
            }
            _ => Some(self.unknown_macro(&arguments, node)),
        }
    }

    fn cfg_if(&mut self, arguments: &Tokens, node: Node<'_>) -> Reg {
        let (result, end) = (self.b.constant(Const::Nothing), self.b.label());
        let names = self.frame.names.len();
        let mut declared = Vec::new();
        for (predicate, statements) in cfg_branches(arguments) {
            let next = self.b.label();
            if let Some(predicate) = predicate {
                self.b.require(Test::Cfg(self.program.cfgs.parse(&predicate)), next);
            }
            let tree = self.parse(&statements, Fragment::Statements, self.span(node));
            for tail in tree.iter().flat_map(|tree| self.statements(tree.root())).collect::<Vec<_>>() {
                let value = self.value(super::unwrap_statement(tail));
                self.b.emit_into(result, Op::Copy(value));
            }
            // Each branch declares the same variables for the code that follows.
            for (name, cell) in self.frame.names.since(names) {
                let known = declared.iter().position(|(other, _)| name.same_text(other)).unwrap_or_else(|| {
                    declared.push((name, self.b.reg()));
                    declared.len() - 1
                });
                self.b.emit_into(declared[known].1, Op::Copy(cell));
            }
            self.frame.names.truncate(names);
            self.b.goto(end);
            self.b.place(next);
        }
        self.b.place(end);
        for (name, cell) in declared {
            self.frame.names.declare(&name, cell);
        }
        result
    }

    /// Another crate's macro is taken to evaluate its arguments, and to do anything with them.
    fn unknown_macro(&mut self, arguments: &Tokens, node: Node<'_>) -> Reg {
        let has_call = arguments.iter().any(|token| token.opens(b'('));
        let parse = |argument: &Tokens| {
            Tree::parse(argument, Fragment::Statements, &self.program.symbols).ok().filter(|tree| tree.error.is_none())
        };
        let trees = (has_call && self.macro_depth < MACRO_DEPTH)
            .then(|| arguments.split_expressions().iter().map(parse).collect::<Option<Vec<_>>>());
        let Some(trees) = trees.flatten() else { return self.escape_mentioned(arguments) };
        self.macro_depth += 1;
        let mut args = smallvec::SmallVec::new();
        for argument in trees.iter().filter_map(|tree| tree.root().children().next()) {
            let cell = self.place(super::unwrap_statement(argument));
            args.push(self.b.emit(Op::Borrow(cell, PointerKind::Reference { mutable: true })));
        }
        self.macro_depth -= 1;
        self.at(node, None);
        self.b.emit(Op::Call { callee: Callee::Target(Target::Unseen), args })
    }
}
