//! Lowers a Rust function. This file has its blocks and statements.

mod assign;
mod call;
mod closure;
mod control;
mod conversion;
mod expected;
mod expression;
mod macros;
mod names;
mod operands;
mod pattern;
mod scope;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Bodies;
use super::builder::Builder;
use crate::Edition;
use crate::base::files::Span;
use crate::base::id::Id;
use crate::base::limits::Refusal;
use crate::base::symbol::sym;
use crate::index::{FnId, FnKind, Program, Scope};
use crate::ir::{BlockId, BodyId, Callee, Const, Depth, Exit, Op, PointerKind, Reg, Source, Target, Test, Written};
use crate::syntax::rust::item::{Attributes, values_declared_in};
use crate::syntax::token::{Hygiene, Token, Tokens};
use crate::syntax::tree::{Fragment, Kind, Node, Role, Tree, span_of};
use names::{Declared, Names};
use scope::{DropScope, ScopeKind};

/// Lowers a function and the closures in it.
pub(crate) fn lower(program: &Program, id: FnId, bodies: &mut Bodies) -> BodyId {
    let function = &program.functions[id];
    let signature = program.signature(id);
    let tokens = function.body.clone().unwrap_or_default();
    let mut lowerer = Lowerer {
        program,
        bodies,
        function: id,
        scope: program.scope(id),
        edition: program.crates[program.modules[function.module].krate].edition,
        is_unsafe: function.is_unsafe,
        invocations: FxHashMap::default(),
        macro_depth: 0,
        macro_budget: 0,
        b: Builder::new(Source::Function(id), signature.params.len(), function.span),
        frame: Frame::default(),
    };
    lowerer.enter(ScopeKind::Variables);
    for (index, (pattern, _)) in signature.params.iter().enumerate() {
        lowerer.parameter(pattern, Reg::new(index));
    }
    lowerer.enter(ScopeKind::Temporaries);
    let statements =
        if function.kind == FnKind::Const { tokens.clone() } else { tokens.slice(1..tokens.len().saturating_sub(1)) };
    let end = tokens.last().map_or(function.span, |brace| brace.span);
    let value = match lowerer.parse(&statements, Fragment::Statements, function.span) {
        Some(tree) => lowerer.block(tree.root(), end, false),
        None => lowerer.escape_mentioned(&statements),
    };
    lowerer.b.written = Written::at(end);
    lowerer.leave_function(value);
    let body = lowerer.b.finish();
    bodies.push(Rc::new(body))
}

struct Lowerer<'a> {
    program: &'a Program,
    bodies: &'a mut Bodies,
    function: FnId,
    scope: Scope<'a>,
    edition: Edition,
    is_unsafe: bool,
    /// Where each macro that was expanded in this function was invoked.
    invocations: FxHashMap<Hygiene, Span>,
    macro_depth: usize,
    macro_budget: usize,
    b: Builder,
    frame: Frame,
}

/// What belongs to one body: that of the function, or of the closure being lowered.
#[derive(Default)]
struct Frame {
    names: Names,
    /// How many of the names were declared outside the closure.
    outer_names: usize,
    /// Those of them that the closure has mentioned, each with its position among the captures.
    captured: FxHashMap<Declared, usize>,
    scopes: Vec<DropScope>,
    loops: Vec<Breakable>,
    /// The scope of the variables that the innermost `let` declares, and how many cells it had before.
    extension: (usize, usize),
}

/// A loop or a labelled block.
struct Breakable {
    label: Option<Token>,
    /// Where `continue` goes. A block has none.
    next: Option<BlockId>,
    end: BlockId,
    /// The register for the value of `break`.
    result: Reg,
    /// The outermost scope that a jump leaves.
    depth: Depth,
}

impl Lowerer<'_> {
    fn parse(&mut self, tokens: &Tokens, fragment: Fragment, at: Span) -> Option<Tree> {
        let parsed = Tree::parse(tokens, fragment, &self.program.symbols);
        match &parsed {
            // What a macro expands to is not the user's syntax.
            Ok(Tree { error: Some(span), .. }) if self.macro_depth == 0 && self.is_written_out() => {
                self.b.refuse(*span, Refusal::Syntax)
            }
            Err(refusal) => self.b.refuse(at, *refusal),
            Ok(_) => {}
        }
        parsed.ok()
    }

    fn is_written_out(&self) -> bool {
        let body = self.program.functions[self.function].body.as_ref();
        body.and_then(|body| body.first()).is_some_and(|open| open.hygiene == Hygiene::default())
    }

    /// Where a user would say that the tokens are. For a macro in the body that is its invocation.
    fn locate(&self, tokens: &[Token]) -> Written {
        let span = span_of(tokens);
        let hygiene = tokens.first().map(|token| token.hygiene).unwrap_or_default();
        match (self.invocations.get(&hygiene), self.program.invocation(hygiene)) {
            (Some(&invocation), _) => Written { aside: Some(span), ..Written::at(invocation) },
            (None, aside) => Written { aside, ..Written::at(span) },
        }
    }

    fn span(&self, node: Node<'_>) -> Span {
        self.locate(node.token_list()).span
    }

    /// Has the next operations point at `node`, and act on `subject`.
    fn at(&mut self, node: Node<'_>, subject: Option<Node<'_>>) {
        self.b.written = self.locate(node.token_list());
        if let Some(subject) = subject {
            self.b.written.subject = self.span(subject);
        }
    }

    /// The edition whose rules apply to the node. For code from a macro, it is that of the macro's crate.
    fn edition_at(&self, node: Node<'_>) -> Edition {
        self.program.edition_of(node.first_token().hygiene).unwrap_or(self.edition)
    }

    fn find_variable(&self, name: &Token) -> Option<Declared> {
        self.frame.names.find(name, self.program.macro_definition_site(name.hygiene))
    }

    fn parameter(&mut self, pattern: &Tokens, value: Reg) {
        match &pattern[..] {
            [name] => self.variable(*name, value),
            [mutable, name] if mutable.is(sym::MUT) => self.variable(*name, value),
            _ => {
                let cell = self.declare(value, ScopeKind::Variables, span_of(pattern), false);
                if let Some(tree) = self.parse(pattern, Fragment::Pattern, span_of(pattern)) {
                    self.irrefutable(tree.root(), cell);
                }
            }
        }
    }

    /// `extend` keeps the temporaries that the final expression borrows, as `let` does.
    fn block(&mut self, node: Node<'_>, end: Span, extend: bool) -> Reg {
        self.enter(ScopeKind::Variables);
        // In `let f = …; { f(); fn f() {} }`, the call is of the function.
        values_declared_in(&node.inside()).into_iter().for_each(|name| self.frame.names.hide(name));
        let tails = self.statements(node);
        let (result, done) = (self.b.constant(Const::Nothing), self.b.label());
        for &tail in &tails {
            self.configured(tail, |this| {
                let tail = unwrap_statement(tail);
                let value = match this.edition_at(node) >= Edition::E2024 {
                    true => this.with_temporaries(|this| this.operand(tail, extend)),
                    false => this.operand(tail, extend),
                };
                this.b.emit_into(result, Op::Copy(value));
                if this.cfg(tail).is_some() {
                    this.b.goto(done);
                }
            });
        }
        if tails.iter().any(|&tail| self.cfg(tail).is_some()) {
            // With several to choose from, a configuration that has none does not compile.
            if tails.len() > 1 {
                self.b.exit(Exit::Abort);
            }
            self.b.place(done);
        }
        self.leave(Some(end));
        result
    }

    /// Lowers a block's statements in the present scope, and returns its final expression. There
    /// are several when each is for another configuration.
    fn statements<'t>(&mut self, block: Node<'t>) -> Vec<Node<'t>> {
        let mut all: Vec<_> =
            block.children().filter(|child| !matches!(child.kind(), Kind::Label | Kind::Empty)).collect();
        let is_open = |node: Node<'_>| {
            !node.token_list().last().is_some_and(|last| last.is_punct(b';')) && &node.operator_after()[..] != b";"
        };
        let mut tails: Vec<Node<'t>> =
            all.pop_if(|last| is_open(*last) && last.kind() != Kind::Let).into_iter().collect();
        while let Some(after) = tails.last().and_then(|&tail| self.cfg(tail))
            && let Some(rival) = all.pop_if(|node| {
                is_open(*node)
                    && self.cfg(*node).is_some_and(|cfg| !self.program.cfgs.compatible(Some(cfg), Some(after)))
            })
        {
            tails.push(rival);
        }
        for node in all {
            self.configured(node, |this| this.statement(node));
            self.b.sequence_point();
        }
        tails
    }

    fn cfg(&self, node: Node<'_>) -> Option<crate::syntax::rust::cfg::CfgId> {
        let cfgs = &self.program.cfgs;
        let attributes = node.attributes();
        Attributes::parse(&mut attributes.cursor())
            .cfgs
            .iter()
            .fold(None, |all, tokens| cfgs.and(all, Some(cfgs.parse(tokens))))
    }

    /// Lowers something that its `#[cfg]` attributes may remove.
    fn configured(&mut self, node: Node<'_>, lower: impl FnOnce(&mut Self)) {
        let Some(cfg) = self.cfg(node) else { return lower(self) };
        let (skip, names) = (self.b.label(), self.frame.names.len());
        self.b.require(Test::Cfg(cfg), skip);
        lower(self);
        // A name that the statement shadows keeps its old meaning in the other configurations.
        let mut shadowed = Vec::new();
        for (name, new, old) in self.frame.names.shadowing_since(names) {
            let either = self.b.emit(Op::Copy(new));
            self.frame.names.declare(&name, either);
            shadowed.push((either, old));
        }
        let end = self.b.label();
        self.b.goto(end);
        self.b.place(skip);
        for (either, old) in shadowed {
            let old = self.cell_of(old);
            self.b.emit_into(either, Op::Copy(old));
        }
        self.b.place(end);
    }

    fn statement(&mut self, node: Node<'_>) {
        let inner = unwrap_statement(node);
        if node.is_broken()
            && !matches!(inner.kind(), Kind::Unsafe | Kind::Block | Kind::If | Kind::For | Kind::While | Kind::Loop)
        {
            self.unread_statement(node);
            return;
        }
        match inner.kind() {
            Kind::Let => self.in_let(|this| this.let_statement(inner)),
            Kind::Macro => self.macro_statement(inner),
            _ => self.with_temporaries(|this| this.discard(inner)),
        }
    }

    fn discard(&mut self, node: Node<'_>) {
        let value = self.value(node);
        if !matches!(node.kind(), Kind::Assign | Kind::CompoundAssign | Kind::For | Kind::While | Kind::Return) {
            self.declare(value, ScopeKind::Temporaries, self.span(node), true);
        }
    }

    fn let_statement(&mut self, node: Node<'_>) {
        let Some(pattern) = node.child(Role::Pattern) else { return };
        let Some(initialiser) = node.child(Role::Value) else { return self.declare_empty(pattern) };
        let ascribe = |this: &mut Self, value| node.child(Role::Type).map_or(value, |ty| this.ascribe(value, ty));
        if let Some(name) = self.binding_name(pattern) {
            let value = self.extended(initialiser);
            let value = ascribe(self, value);
            return self.variable(name, value);
        }
        let cell = match pattern::is_extending(pattern) {
            true => self.extended_place(initialiser, true),
            false => self.existing_place(initialiser).unwrap_or_else(|| {
                let value = self.extended(initialiser);
                let value = ascribe(self, value);
                self.declare(value, ScopeKind::Temporaries, self.span(initialiser), true)
            }),
        };
        let Some(alternative) = node.child(Role::Alternative) else { return self.irrefutable(pattern, cell) };
        let (refuted, matched) = (self.b.label(), self.b.label());
        let bindings = self.pattern(pattern, cell, refuted);
        self.b.goto(matched);
        self.b.place(refuted);
        self.abandon_let();
        self.with_temporaries(|this| this.value(alternative));
        self.b.exit(Exit::Abort);
        self.b.place(matched);
        self.bind(&bindings);
    }

    /// The variables that the tokens mention, each once.
    fn mentioned(&mut self, tokens: &Tokens) -> Vec<(Token, Reg)> {
        let mut seen = FxHashSet::default();
        let words = tokens.iter().enumerate().filter(|&(at, token)| token.is_word() && !is_member(tokens, at));
        let variables = words.filter_map(|(_, token)| Some((*token, self.find_variable(token)?)));
        let variables: Vec<_> = variables.filter(|&(_, variable)| seen.insert(variable)).collect();
        variables.into_iter().map(|(name, variable)| (name, self.cell_of(variable))).collect()
    }

    /// Stands in for code that cannot be read: it may have done anything to what it mentions.
    fn escape_mentioned(&mut self, tokens: &Tokens) -> Reg {
        let cells = self.mentioned(tokens);
        let args = cells
            .iter()
            .map(|&(_, cell)| self.b.emit(Op::Borrow(cell, PointerKind::Reference { mutable: true })))
            .collect();
        self.b.emit(Op::Call { callee: Callee::Target(Target::Unseen), args })
    }
}

/// Whether the word at `at` follows a dot, and so names a field or a method.
fn is_member(tokens: &[Token], at: usize) -> bool {
    matches!(&tokens[..at], [.., before, dot] if dot.is_punct(b'.') && !before.is_punct(b'.'))
}

fn unwrap_statement(node: Node<'_>) -> Node<'_> {
    node.children().next().filter(|_| node.kind() == Kind::Statement).unwrap_or(node)
}
