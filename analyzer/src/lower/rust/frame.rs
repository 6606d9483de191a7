//! One body under construction: its blocks, its variables, and which cells are dropped where.
//!
//! A function has one frame, and each closure in it has another. Nothing here sees a syntax node.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::names::{Declared, Names};
use crate::base::files::Span;
use crate::base::id::Id;
use crate::base::symbol::{Sym, Symbols};
use crate::ir::{AggKind, BlockId, Body, Depth, Exit, Op, Projection, Reg, Written};
use crate::lower::builder::Builder;
use crate::syntax::token::Token;

/// Room for the scopes that are open at once in most bodies.
const USUAL_DEPTH: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScopeKind {
    Variables,
    Temporaries,
    /// Both, in the order in which they were made, as in `if let A(a) = f() && let B(b) = g()`.
    Condition,
    /// Values that wait to be used, such as `a` in `f(a, b?)`.
    Operands,
    /// Not a scope of its own, but that of the `let` whose initialiser is being lowered.
    Extended,
}

impl ScopeKind {
    fn holds(self, kind: ScopeKind) -> bool {
        self == kind || (self == ScopeKind::Condition && kind != ScopeKind::Operands)
    }
}

struct DropScope {
    kind: ScopeKind,
    cells: SmallVec<[(Reg, Span); 4]>,
    /// How many names were declared when the scope began.
    names: usize,
}

/// A loop or a labelled block.
pub(super) struct Breakable {
    pub(super) label: Option<Token>,
    /// Where `continue` goes. A block has none.
    pub(super) next: Option<BlockId>,
    pub(super) end: BlockId,
    /// The register for the value of `break`.
    pub(super) result: Reg,
    /// The outermost scope that a jump leaves.
    pub(super) depth: Depth,
}

/// Where the temporaries go that a `let` keeps alive, such as `make()` in `let r = &make();`.
#[derive(Clone, Copy, Default)]
pub(super) struct Extension {
    /// The scope of the variables that the `let` declares.
    scope: usize,
    /// How many cells that scope had before the `let`.
    declared: usize,
}

pub(super) struct Frame<'a> {
    symbols: &'a Symbols,
    pub(super) b: Builder,
    pub(super) names: Names,
    /// How many of the names were declared outside the closure.
    outer_names: usize,
    /// Those of them that the closure has mentioned, each with its position among the captures.
    captured: FxHashMap<Declared, usize>,
    scopes: Vec<DropScope>,
    pub(super) loops: Vec<Breakable>,
    /// That of the innermost `let`.
    extension: Extension,
}

impl<'a> Frame<'a> {
    pub(super) fn new(b: Builder, symbols: &'a Symbols) -> Frame<'a> {
        let (names, captured, loops, extension) = Default::default();
        let scopes = Vec::with_capacity(USUAL_DEPTH);
        Frame { symbols, b, names, outer_names: 0, captured, scopes, loops, extension }
    }

    /// Becomes the frame of a closure, which sees the variables in scope. Returns the frame around it.
    pub(super) fn enter_closure(&mut self, b: Builder) -> Frame<'a> {
        let names = std::mem::take(&mut self.names);
        let inner = Frame { outer_names: names.len(), names, ..Frame::new(b, self.symbols) };
        std::mem::replace(self, inner)
    }

    /// Becomes `outer` again. Returns the closure's body, and the variables that it captures, in order.
    pub(super) fn leave_closure(&mut self, outer: Frame<'a>) -> (Body, Vec<Declared>) {
        let inner = std::mem::replace(self, outer);
        self.names = inner.names;
        self.names.truncate(inner.outer_names);
        let mut body = inner.b.finish();
        for (span, refusal) in body.refusals.drain(..) {
            self.b.refuse(span, refusal);
        }
        if body.is_generic {
            self.b.note_generic();
        }
        let mut captured: Vec<_> = inner.captured.into_iter().collect();
        captured.sort_by_key(|&(_, position)| position);
        (body, captured.into_iter().map(|(variable, _)| variable).collect())
    }

    /// The address of a variable, which is captured if it was declared outside the present closure.
    pub(super) fn cell_of(&mut self, variable: Declared) -> Reg {
        if !self.names.is_outside(variable, self.outer_names) {
            return self.names.cell(variable);
        }
        let next = self.captured.len();
        let position = *self.captured.entry(variable).or_insert(next);
        self.b.emit(Op::Project(Reg::new(0), Projection::Capture(self.capture_name(position))))
    }

    pub(super) fn capture_name(&self, position: usize) -> Sym {
        self.symbols.intern(&position.to_string())
    }

    /// The loop or block that `break 'label` leaves. Labels are hygienic: if a macro expands to
    /// `'a: loop { $body }`, a `break 'a` in `$body` means the caller's `'a`.
    pub(super) fn target_of_jump(&self, label: Option<Token>) -> Option<&Breakable> {
        let around = || self.loops.iter().rev();
        let Some(label) = label else { return around().find(|outer| outer.next.is_some()) };
        let spelt_alike = || around().filter(|outer| outer.label.is_some_and(|own| own.sym == label.sym));
        let is_own = |outer: &&Breakable| outer.label.is_some_and(|own| own.hygiene == label.hygiene);
        spelt_alike().find(is_own).or_else(|| spelt_alike().next())
    }

    /// Builds an aggregate whose fields are `0`, `1` and so on.
    pub(super) fn positional(&mut self, shape: AggKind, values: impl IntoIterator<Item = Reg>) -> Reg {
        let fields = values.into_iter().enumerate().map(|(position, value)| (Sym::position(position), value)).collect();
        self.b.emit(Op::Build { shape, fields, rest: None })
    }

    /// The depth of the next scope to be entered.
    pub(super) fn depth(&self) -> Depth {
        Depth(self.scopes.len() as u32)
    }

    pub(super) fn enter(&mut self, kind: ScopeKind) {
        self.scopes.push(DropScope { kind, cells: SmallVec::new(), names: self.names.len() });
    }

    /// Drops the scope's cells: at `end` if it has a closing brace, or else where each was made.
    pub(super) fn leave(&mut self, end: Option<Span>) {
        let Some(scope) = self.scopes.pop() else { return };
        // When `f(a, b?)` gets as far as the call, `a` has been moved into it. Only the `?` drops `a`.
        if scope.kind != ScopeKind::Operands {
            self.drop_cells(&scope.cells, end);
        }
        if scope.kind.holds(ScopeKind::Variables) {
            self.names.truncate(scope.names);
        }
    }

    fn drop_cells(&mut self, cells: &[(Reg, Span)], end: Option<Span>) {
        for &(cell, subject) in cells.iter().rev() {
            self.b.written = Written { subject, ..Written::at(end.unwrap_or(subject)) };
            self.b.emit(Op::Drop(cell));
        }
    }

    /// Starts a `let`, whose extended temporaries go with the variables of the block that it is in.
    /// Returns what `leave_let` needs to go back to the `let` around this one.
    pub(super) fn enter_let(&mut self) -> Extension {
        let scope = self.innermost(ScopeKind::Variables).unwrap_or(0);
        let declared = self.scopes.get(scope).map_or(0, |scope| scope.cells.len());
        self.enter(ScopeKind::Temporaries);
        std::mem::replace(&mut self.extension, Extension { scope, declared })
    }

    pub(super) fn leave_let(&mut self, outer: Extension) {
        self.leave(None);
        self.extension = outer;
    }

    /// Drops all the temporaries of the innermost `let`, as its `else` does before it runs.
    pub(super) fn abandon_let(&mut self) {
        let Extension { scope, declared } = self.extension;
        let extended = self.scopes.get(scope).map_or(&[][..], |scope| &scope.cells[declared..]);
        let ordinary = self.scopes.last().map_or(&[][..], |scope| &scope.cells[..]);
        self.drop_cells(&[extended, ordinary].concat(), None);
    }

    pub(super) fn leave_function(&mut self, value: Reg) {
        self.b.emit(Op::DropFrom(Depth(0)));
        self.b.exit(Exit::Return(value));
    }

    fn innermost(&self, kind: ScopeKind) -> Option<usize> {
        self.scopes.iter().rposition(|scope| scope.kind.holds(kind))
    }

    /// Puts a value in a new cell, which lives to the end of the innermost scope of that kind.
    pub(super) fn declare(&mut self, value: Reg, kind: ScopeKind, name: Span, is_temporary: bool) -> Reg {
        self.b.written = Written::at(name);
        let cell = self.b.emit(Op::Declare { value, is_temporary });
        let depth = if kind == ScopeKind::Extended { self.extension.scope } else { self.innermost(kind).unwrap_or(0) };
        self.b.own(cell, name, Depth(depth as u32));
        if let Some(scope) = self.scopes.get_mut(depth) {
            scope.cells.push((cell, name));
        }
        cell
    }
}
