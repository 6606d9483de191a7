//! Lowers a Rust function. This file has its blocks and statements.
//!
//! `Lowerer` is the recursive walk over statements and expressions. It asks `Context` what the text
//! means, and emits into a `Frame`, which keeps the variables and the drop scopes.

mod assign;
mod call;
mod captures;
mod closure;
mod context;
mod control;
mod conversion;
mod erasure;
mod expression;
mod extremes;
mod frame;
mod infer;
mod macros;
mod names;
mod operands;
mod pattern;
#[cfg(test)]
mod tests;
mod unread;

use std::rc::Rc;

use smallvec::SmallVec;

use super::Bodies;
use super::builder::Builder;
use crate::Edition;
use crate::base::files::Span;
use crate::base::id::Id;
use crate::base::limits::Refusal;
use crate::base::symbol::sym;
use crate::index::{FnId, FnKind, Program, TyId};
use crate::ir::{BodyId, Const, Conversion, Exit, Op, Reg, Source, Test, Written};
use crate::syntax::rust::item::values_declared_in;
use crate::syntax::token::{Token, Tokens};
use crate::syntax::tree::{Fragment, Kind, Node, Role, Tree, span_of};
use context::Context;
use frame::{Frame, ScopeKind};
use names::Declared;

/// Lowers a function and the closures in it.
pub(crate) fn lower(program: &Program, id: FnId, bodies: &mut Bodies) -> BodyId {
    let function = &program.functions[id];
    let signature = program.signature(id);
    let tokens = function.body.clone().unwrap_or_default();
    let b = Builder::new(Source::Function(id), signature.params.len(), function.span);
    let mut lowerer = Lowerer {
        cx: Context::new(program, id),
        frame: Frame::new(b, &program.symbols),
        bodies,
        is_unsafe: function.is_unsafe,
        macro_depth: 0,
        macro_budget: 0,
        asked_of_macro: TyId::UNKNOWN,
    };
    lowerer.frame.enter(ScopeKind::Variables);
    for (index, (pattern, _)) in signature.params.iter().enumerate() {
        lowerer.parameter(pattern, Reg::new(index));
    }
    lowerer.frame.enter(ScopeKind::Temporaries);
    let statements =
        if function.kind == FnKind::Rust { tokens.slice(1..tokens.len().saturating_sub(1)) } else { tokens.clone() };
    let end = tokens.last().map_or(function.span, |brace| brace.span);
    let value = match lowerer.parse(&statements, Fragment::Statements, function.span) {
        Some(tree) => lowerer.block(tree.root(), end, false),
        None => unread::escape_mentioned(&mut lowerer, &statements),
    };
    lowerer.frame.b.written = Written::at(end);
    lowerer.frame.leave_function(value);
    let body = lowerer.frame.b.finish();
    bodies.push(Rc::new(body))
}

struct Lowerer<'a> {
    cx: Context<'a>,
    frame: Frame<'a>,
    /// Where the bodies of closures go.
    bodies: &'a mut Bodies,
    /// Inside `unsafe`, a call of a function from a crate that was not read is taken to be a call of C.
    is_unsafe: bool,
    /// How many expansions are around the code being lowered.
    macro_depth: usize,
    /// The tokens that the outermost invocation may still expand to.
    macro_budget: usize,
    /// The type that the innermost one has to give.
    asked_of_macro: TyId,
}

impl Lowerer<'_> {
    fn parse(&mut self, tokens: &Tokens, fragment: Fragment, at: Span) -> Option<Tree> {
        let parsed = Tree::parse(tokens, fragment, &self.cx.program.symbols);
        match &parsed {
            // A syntax error in what a macro expands to is not reported: the user cannot see that code.
            Ok(Tree { error: Some(span), .. }) if self.macro_depth == 0 && self.cx.is_written_out() => {
                self.frame.b.refuse(*span, Refusal::Syntax)
            }
            Err(refusal) => self.frame.b.refuse(at, *refusal),
            Ok(_) => {}
        }
        parsed.ok()
    }

    /// Has the next operations point at `node`, and act on `subject`.
    fn at(&mut self, node: Node<'_>, subject: Option<Node<'_>>) {
        self.frame.b.written = self.cx.locate(node.token_list());
        if let Some(subject) = subject {
            self.frame.b.written.subject = self.cx.span(subject);
        }
    }

    fn find_variable(&self, name: &Token) -> Option<Declared> {
        self.frame.names.find(name, self.cx.program)
    }

    /// The variable, if the node is nothing but its name.
    fn local(&self, node: Node<'_>) -> Option<Declared> {
        self.frame.names.named_by(node, self.cx.program)
    }

    /// The cell of a variable that the code names. A build that has no such variable does not compile, so no path goes
    /// on there. Test: `lifecycle/variable_of_some_builds`.
    fn named_cell(&mut self, variable: Declared) -> Reg {
        if let Some(cfg) = self.frame.names.only_under(variable) {
            let never = self.frame.b.label();
            self.frame.b.require(Test::Cfg(cfg), never);
        }
        self.frame.cell_of(variable)
    }

    fn variable(&mut self, name: Token, value: Reg) {
        let cell = self.frame.declare(value, ScopeKind::Variables, self.cx.locate(&[name]).span, false);
        self.frame.names.declare(&name, cell);
    }

    /// Puts the value of `node` in a cell that is dropped at the end of the statement.
    fn temporary(&mut self, value: Reg, node: Node<'_>) -> Reg {
        self.frame.declare(value, ScopeKind::Temporaries, self.cx.span(node), true)
    }

    fn with_temporaries<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.frame.enter(ScopeKind::Temporaries);
        let result = lower(self);
        self.frame.leave(None);
        result
    }

    fn parameter(&mut self, pattern: &Tokens, value: Reg) {
        match &pattern[..] {
            [name] => self.variable(*name, value),
            [mutable, name] if mutable.is(sym::MUT) => self.variable(*name, value),
            _ => {
                let cell = self.frame.declare(value, ScopeKind::Variables, span_of(pattern), false);
                if let Some(tree) = self.parse(pattern, Fragment::Pattern, span_of(pattern)) {
                    pattern::irrefutable(self, tree.root(), cell);
                }
            }
        }
    }

    /// `extend` is set in a `let`'s initialiser: in `let r = { &make() };`, `make()` lives as long as `r`.
    fn block(&mut self, node: Node<'_>, end: Span, extend: bool) -> Reg {
        self.frame.enter(ScopeKind::Variables);
        // In `let f = …; { f(); fn f() {} }`, the call is of the function.
        values_declared_in(&node.inside()).into_iter().for_each(|name| self.frame.names.hide(name));
        let tails = self.statements(node);
        let (result, done) = (self.frame.b.constant(Const::Nothing), self.frame.b.label());
        for &tail in &tails {
            self.configured(tail, |this| {
                let tail = unwrap_statement(tail);
                let value = match this.cx.edition_at(node) >= Edition::E2024 {
                    true => this.with_temporaries(|this| this.operand(tail, extend)),
                    false => this.operand(tail, extend),
                };
                this.frame.b.emit_into(result, Op::Copy(value));
                if this.cx.cfg(tail).is_some() {
                    this.frame.b.goto(done);
                }
            });
        }
        if tails.iter().any(|&tail| self.cx.cfg(tail).is_some()) {
            // `{ #[cfg(unix)] { a } #[cfg(windows)] { b } }` does not compile for any third platform, so no
            // path goes on there. With one tail, as in `{ #[cfg(unix)] { log() } }`, the block is `()` elsewhere.
            if tails.len() > 1 {
                self.frame.b.exit(Exit::Abort);
            }
            self.frame.b.place(done);
        }
        self.frame.leave(Some(end));
        result
    }

    /// Lowers a block's statements in the present scope, and returns its final expression. There
    /// are several when each is for another configuration.
    fn statements<'t>(&mut self, block: Node<'t>) -> SmallVec<[Node<'t>; 1]> {
        let mut all: Vec<_> =
            block.children().filter(|child| !matches!(child.kind(), Kind::Label | Kind::Empty)).collect();
        let is_open = |node: Node<'_>| {
            !node.token_list().last().is_some_and(|last| last.is_punct(b';')) && &node.operator_after()[..] != b";"
        };
        let mut tails: SmallVec<[Node<'t>; 1]> =
            all.pop_if(|last| is_open(*last) && last.kind() != Kind::Let).into_iter().collect();
        while let Some(after) = tails.last().and_then(|&tail| self.cx.cfg(tail))
            && let Some(rival) = all.pop_if(|node| {
                is_open(*node)
                    && self.cx.cfg(*node).is_some_and(|cfg| !self.cx.program.cfgs.compatible(Some(cfg), Some(after)))
            })
        {
            tails.push(rival);
        }
        for node in all {
            self.configured(node, |this| this.statement(node));
            self.frame.b.sequence_point();
        }
        tails
    }

    /// Lowers something that its `#[cfg]` attributes may remove.
    fn configured(&mut self, node: Node<'_>, lower: impl FnOnce(&mut Self)) {
        let Some(cfg) = self.cx.cfg(node) else { return lower(self) };
        let (skip, names) = (self.frame.b.label(), self.frame.names.len());
        self.frame.b.require(Test::Cfg(cfg), skip);
        lower(self);
        self.frame.names.restrict_since(names, cfg);
        // After `let p = a; #[cfg(unix)] let p = b;`, `p` is the new cell on Unix and the old one
        // elsewhere. So the name gets a register that each side sets to its own cell.
        let mut shadowed = Vec::new();
        for (name, new, old) in self.frame.names.shadowing_since(names) {
            let either = self.frame.b.emit(Op::Copy(new));
            let (cfgs, declared) = (&self.cx.program.cfgs, self.frame.names.len());
            self.frame.names.declare(&name, either);
            if let Some(other) = self.frame.names.only_under(old)
                && let Some(neither) = cfgs.and(Some(cfgs.not(cfg)), Some(cfgs.not(other)))
            {
                self.frame.names.restrict_since(declared, cfgs.not(neither));
            }
            shadowed.push((either, old));
        }
        let end = self.frame.b.label();
        self.frame.b.goto(end);
        self.frame.b.place(skip);
        for (either, old) in shadowed {
            let old = self.frame.cell_of(old);
            self.frame.b.emit_into(either, Op::Copy(old));
        }
        self.frame.b.place(end);
    }

    fn statement(&mut self, node: Node<'_>) {
        let inner = unwrap_statement(node);
        if node.is_broken()
            && !matches!(inner.kind(), Kind::Unsafe | Kind::Block | Kind::If | Kind::For | Kind::While | Kind::Loop)
        {
            unread::statement(self, node);
            return;
        }
        match inner.kind() {
            Kind::Let => {
                let outer = self.frame.enter_let();
                self.let_statement(inner);
                self.frame.leave_let(outer);
            }
            Kind::Macro => self.macro_statement(inner),
            _ => self.with_temporaries(|this| this.discard(inner)),
        }
    }

    fn discard(&mut self, node: Node<'_>) {
        let value = self.value(node);
        if !matches!(node.kind(), Kind::Assign | Kind::CompoundAssign | Kind::For | Kind::While | Kind::Return) {
            self.temporary(value, node);
        }
    }

    fn let_statement(&mut self, node: Node<'_>) {
        let Some(pattern) = node.child(Role::Pattern) else { return };
        let Some(initialiser) = node.child(Role::Value) else { return pattern::declare_empty(self, pattern) };
        let ascribe = |this: &mut Self, value| node.child(Role::Type).map_or(value, |ty| this.ascribe(value, ty));
        if let Some(name) = self.cx.binding_name(pattern) {
            let value = self.extended(initialiser);
            let value = ascribe(self, value);
            return self.variable(name, value);
        }
        let cell = match pattern::is_extending(pattern) {
            true => self.extended_place(initialiser, true),
            false => self.existing_place(initialiser).unwrap_or_else(|| {
                let value = self.extended(initialiser);
                let value = ascribe(self, value);
                self.temporary(value, initialiser)
            }),
        };
        let Some(alternative) = node.child(Role::Alternative) else { return pattern::irrefutable(self, pattern, cell) };
        let (refuted, matched) = (self.frame.b.label(), self.frame.b.label());
        let bindings = pattern::test(self, pattern, cell, refuted);
        self.frame.b.goto(matched);
        self.frame.b.place(refuted);
        self.frame.abandon_let();
        self.with_temporaries(|this| this.value(alternative));
        self.frame.b.exit(Exit::Abort);
        self.frame.b.place(matched);
        pattern::bind(self, &bindings);
    }

    /// Gives a value the type that its `let` declares.
    fn ascribe(&mut self, mut value: Reg, ty: Node<'_>) -> Reg {
        let to = self.cx.ty(&ty.tokens());
        if ty.tokens().mentions(sym::FN_ONCE) {
            value = self.frame.b.emit(Op::Convert { value, to, how: Conversion::ToFnOnce });
        }
        self.frame.b.emit(Op::Cast { value, to, is_explicit: false })
    }
}

fn unwrap_statement(node: Node<'_>) -> Node<'_> {
    node.children().next().filter(|_| node.kind() == Kind::Statement).unwrap_or(node)
}
