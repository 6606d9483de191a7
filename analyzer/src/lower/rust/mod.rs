//! Lowers a Rust function. This file has its scopes, statements and closures.

mod call;
mod control;
mod expression;
mod macros;
mod names;
mod pattern;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Bodies;
use super::builder::Builder;
use crate::Edition;
use crate::id::Id;
use crate::index::{FnId, FnKind, Program, Scope};
use crate::ir::{
    Access, BlockId, BodyId, Callee, Const, Exit, Op, PointerKind, Projection, Reg, Shape, Source, Target, Test,
    Written,
};
use crate::limits::Refusal;
use crate::syntax::files::Span;
use crate::syntax::item::Attributes;
use crate::syntax::symbol::{Sym, sym};
use crate::syntax::token::{Hygiene, Token, TokenKind, Tokens};
use crate::syntax::tree::{Fragment, Kind, Node, Role, Tree, span_of};
use names::Names;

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

/// What a closure does not share with the function around it.
#[derive(Default)]
struct Frame {
    names: Names,
    scopes: Vec<DropScope>,
    loops: Vec<Breakable>,
    /// The scope of the variables that the innermost `let` declares.
    extension: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ScopeKind {
    Variables,
    Temporaries,
    /// Not a scope of its own, but that of the `let` whose initialiser is being lowered.
    Extended,
}

struct DropScope {
    kind: ScopeKind,
    cells: Vec<(Reg, Span)>,
    /// How many names were declared when the scope began.
    names: usize,
}

/// A loop or a labelled block.
struct Breakable {
    label: Option<Sym>,
    /// Where `continue` goes. A block has none.
    next: Option<BlockId>,
    end: BlockId,
    /// The register for the value of `break`, which also marks the first cell to drop.
    result: Reg,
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

    fn enter(&mut self, kind: ScopeKind) {
        self.frame.scopes.push(DropScope { kind, cells: Vec::new(), names: self.frame.names.len() });
    }

    /// Drops the scope's cells: at `end` if it has a closing brace, or else where each was made.
    fn leave(&mut self, end: Option<Span>) {
        let Some(scope) = self.frame.scopes.pop() else { return };
        for &(cell, subject) in scope.cells.iter().rev() {
            self.b.written = Written { subject, ..Written::at(end.unwrap_or(subject)) };
            self.b.emit(Op::Drop(cell));
        }
        if scope.kind == ScopeKind::Variables {
            self.frame.names.truncate(scope.names);
        }
    }

    fn with_temporaries<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.enter(ScopeKind::Temporaries);
        let result = lower(self);
        self.leave(None);
        result
    }

    fn leave_function(&mut self, value: Reg) {
        self.b.emit(Op::DropFrom(Reg::new(0)));
        self.b.exit(Exit::Return(value));
    }

    /// Puts a value in a new cell, which lives to the end of the innermost scope of that kind.
    fn declare(&mut self, value: Reg, kind: ScopeKind, name: Span, is_temporary: bool) -> Reg {
        self.b.written = Written::at(name);
        let cell = self.b.emit(Op::Declare { value, is_temporary });
        self.b.own(cell, name);
        let scope = match kind {
            ScopeKind::Extended => self.frame.scopes.get_mut(self.frame.extension),
            _ => self.frame.scopes.iter_mut().rfind(|scope| scope.kind == kind),
        };
        if let Some(scope) = scope {
            scope.cells.push((cell, name));
        }
        cell
    }

    fn variable(&mut self, name: Token, value: Reg) {
        let cell = self.declare(value, ScopeKind::Variables, self.locate(&[name]).span, false);
        self.frame.names.declare(&name, cell);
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
        let tails = self.statements(node);
        let (result, done) = (self.b.constant(Const::Nothing), self.b.label());
        for &tail in &tails {
            self.configured(tail, |this| {
                let tail = unwrap_statement(tail);
                let value = match this.edition >= Edition::E2024 {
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

    fn cfg(&self, node: Node<'_>) -> Option<crate::syntax::cfg::CfgId> {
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
            self.b.emit_into(either, Op::Copy(old));
        }
        self.b.place(end);
    }

    fn statement(&mut self, node: Node<'_>) {
        let inner = unwrap_statement(node);
        if node.is_broken()
            && !matches!(inner.kind(), Kind::Unsafe | Kind::Block | Kind::If | Kind::For | Kind::While | Kind::Loop)
        {
            self.escape_mentioned(&node.tokens());
            return;
        }
        match inner.kind() {
            Kind::Let => {
                let scope = self.frame.scopes.iter().rposition(|scope| scope.kind == ScopeKind::Variables);
                let outer = std::mem::replace(&mut self.frame.extension, scope.unwrap_or(0));
                self.with_temporaries(|this| this.let_statement(inner));
                self.frame.extension = outer;
            }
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
        let ty = node.child(Role::Type).map(|ty| self.program.parse_ty(&self.scope, &ty.tokens()));
        let ascribe =
            |this: &mut Self, value| ty.map_or(value, |to| this.b.emit(Op::Cast { value, to, is_explicit: false }));
        if let Some(name) = self.binding_name(pattern) {
            let value = self.extended(initialiser);
            let value = ascribe(self, value);
            return self.variable(name, value);
        }
        let cell = self.existing_place(initialiser).unwrap_or_else(|| {
            let value = self.extended(initialiser);
            let value = ascribe(self, value);
            let kind = if pattern.tokens().mentions(sym::REF) { ScopeKind::Variables } else { ScopeKind::Temporaries };
            self.declare(value, kind, self.span(initialiser), true)
        });
        let Some(alternative) = node.child(Role::Alternative) else { return self.irrefutable(pattern, cell) };
        let (refuted, matched) = (self.b.label(), self.b.label());
        let bindings = self.pattern(pattern, cell, refuted);
        self.b.goto(matched);
        self.b.place(refuted);
        self.with_temporaries(|this| this.value(alternative));
        self.b.exit(Exit::Abort);
        self.b.place(matched);
        self.bind(&bindings);
    }

    /// The variables that the tokens mention, each once.
    fn mentioned(&self, tokens: &Tokens) -> Vec<(Token, Reg)> {
        let mut seen = FxHashSet::default();
        let words = tokens.iter().enumerate().filter(|&(at, token)| token.is_word() && !is_member(tokens, at));
        let variables = words.filter_map(|(_, token)| Some((*token, self.frame.names.find(token)?)));
        variables.filter(|&(_, cell)| seen.insert(cell)).collect()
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

    /// A closure is an aggregate of its captures, and a body that takes that aggregate's address.
    fn closure(&mut self, node: Node<'_>, params: &[Node<'_>], body: Node<'_>) -> Reg {
        let tokens = body.tokens();
        let is_move = node.token_list().iter().take(2).any(|token| token.is(sym::MOVE));
        let is_param = |name: &Token| {
            params.iter().any(|param| {
                param
                    .token_list()
                    .iter()
                    .take_while(|t| !t.is_punct(b':'))
                    .any(|t| t.same_text(name) && t.hygiene == name.hygiene)
            })
        };
        let captures: Vec<_> =
            self.mentioned(&tokens).into_iter().filter(|(name, _)| !is_param(name)).take(60).collect();
        let by_value = |name: &Token| is_move && !only_fields_of(name, &tokens);

        let builder = Builder::new(Source::Closure(self.function), params.len() + 1, self.span(node));
        let outer = (std::mem::replace(&mut self.b, builder), std::mem::take(&mut self.frame));
        self.enter(ScopeKind::Variables);
        for (position, (name, _)) in captures.iter().enumerate() {
            let mut cell = self.b.emit(Op::Project(Reg::new(0), Projection::Field(Sym::position(position))));
            if !by_value(name) {
                cell = self.b.emit(Op::Project(cell, Projection::Deref));
            }
            self.frame.names.declare(name, cell);
        }
        for (index, &param) in params.iter().enumerate() {
            let mut value = Reg::new(index + 1);
            if let Some(ty) = param.child(Role::Type).filter(|_| param.kind() == Kind::Parameter) {
                let to = self.program.parse_ty(&self.scope, &ty.tokens());
                value = self.b.emit(Op::Cast { value, to, is_explicit: false });
            }
            let pattern = param.child(Role::Pattern).filter(|_| param.kind() == Kind::Parameter).unwrap_or(param);
            let cell = self.declare(value, ScopeKind::Variables, self.span(pattern), false);
            match self.binding_name(pattern) {
                Some(name) => self.frame.names.declare(&name, cell),
                None => self.irrefutable(pattern, cell),
            }
        }
        let value = self.with_temporaries(|this| this.value(body));
        self.b.written = self.locate(&tokens[tokens.len().saturating_sub(1)..]);
        self.leave_function(value);
        let inner = std::mem::replace(&mut self.b, outer.0);
        self.frame = outer.1;
        let mut lowered = inner.finish();
        for (span, refusal) in lowered.refusals.drain(..) {
            self.b.refuse(span, refusal);
        }
        let shape = Shape::Closure(self.bodies.push(Rc::new(lowered)));

        self.at(node, None);
        let fields = captures.iter().enumerate().map(|(position, (name, cell))| {
            let capture = if by_value(name) {
                Op::Load(*cell, Access::Take)
            } else {
                Op::Borrow(*cell, PointerKind::Reference { mutable: true })
            };
            (Sym::position(position), self.b.emit(capture))
        });
        let fields = fields.collect();
        self.b.emit(Op::Build { shape, fields, rest: None })
    }
}

/// Whether the word at `at` follows a dot, and so names a field or a method.
fn is_member(tokens: &[Token], at: usize) -> bool {
    matches!(&tokens[..at], [.., before, dot] if dot.is_punct(b'.') && !before.is_punct(b'.'))
}

/// Whether a closure uses only fields of the variable, so that `move` does not take all of it.
fn only_fields_of(name: &Token, body: &[Token]) -> bool {
    let uses = body.iter().enumerate().filter(|&(at, token)| token.same_text(name) && !is_member(body, at));
    uses.map(|(at, _)| &body[at + 1..]).all(|rest| match rest {
        [dot, _, after @ ..] if dot.is_punct(b'.') => {
            !after.first().is_some_and(|next| next.kind == TokenKind::Open(b'(') || next.is_punct(b':'))
        }
        _ => false,
    })
}

fn unwrap_statement(node: Node<'_>) -> Node<'_> {
    node.children().next().filter(|_| node.kind() == Kind::Statement).unwrap_or(node)
}
