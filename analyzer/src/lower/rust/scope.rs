//! Drop scopes: which cells end where.

use super::Lowerer;
use crate::base::files::Span;
use crate::ir::{Depth, Exit, Op, Reg, Written};
use crate::syntax::token::Token;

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

pub(super) struct DropScope {
    kind: ScopeKind,
    cells: Vec<(Reg, Span)>,
    /// How many names were declared when the scope began.
    names: usize,
}

impl Lowerer<'_> {
    /// The depth of the next scope to be entered.
    pub(super) fn depth(&self) -> Depth {
        Depth(self.frame.scopes.len() as u32)
    }

    pub(super) fn enter(&mut self, kind: ScopeKind) {
        self.frame.scopes.push(DropScope { kind, cells: Vec::new(), names: self.frame.names.len() });
    }

    /// Drops the scope's cells: at `end` if it has a closing brace, or else where each was made.
    pub(super) fn leave(&mut self, end: Option<Span>) {
        let Some(scope) = self.frame.scopes.pop() else { return };
        // Operands have all been moved on by now. Only a jump drops them.
        if scope.kind != ScopeKind::Operands {
            self.drop_cells(&scope.cells, end);
        }
        if scope.kind.holds(ScopeKind::Variables) {
            self.frame.names.truncate(scope.names);
        }
    }

    fn drop_cells(&mut self, cells: &[(Reg, Span)], end: Option<Span>) {
        for &(cell, subject) in cells.iter().rev() {
            self.b.written = Written { subject, ..Written::at(end.unwrap_or(subject)) };
            self.b.emit(Op::Drop(cell));
        }
    }

    pub(super) fn with_temporaries<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.enter(ScopeKind::Temporaries);
        let result = lower(self);
        self.leave(None);
        result
    }

    /// Lowers a `let`, whose extended temporaries go with the variables of the block that it is in.
    pub(super) fn in_let(&mut self, lower: impl FnOnce(&mut Self)) {
        let scope = self.innermost(ScopeKind::Variables).unwrap_or(0);
        let declared = self.frame.scopes.get(scope).map_or(0, |scope| scope.cells.len());
        let outer = std::mem::replace(&mut self.frame.extension, (scope, declared));
        self.with_temporaries(lower);
        self.frame.extension = outer;
    }

    /// Drops all the temporaries of the innermost `let`, as its `else` does before it runs.
    pub(super) fn abandon_let(&mut self) {
        let (scope, declared) = self.frame.extension;
        let extended = self.frame.scopes.get(scope).map_or(&[][..], |scope| &scope.cells[declared..]);
        let ordinary = self.frame.scopes.last().map_or(&[][..], |scope| &scope.cells);
        self.drop_cells(&[extended, ordinary].concat(), None);
    }

    pub(super) fn leave_function(&mut self, value: Reg) {
        self.b.emit(Op::DropFrom(Depth(0)));
        self.b.exit(Exit::Return(value));
    }

    fn innermost(&self, kind: ScopeKind) -> Option<usize> {
        self.frame.scopes.iter().rposition(|scope| scope.kind.holds(kind))
    }

    /// Puts a value in a new cell, which lives to the end of the innermost scope of that kind.
    pub(super) fn declare(&mut self, value: Reg, kind: ScopeKind, name: Span, is_temporary: bool) -> Reg {
        self.b.written = Written::at(name);
        let cell = self.b.emit(Op::Declare { value, is_temporary });
        let depth =
            if kind == ScopeKind::Extended { self.frame.extension.0 } else { self.innermost(kind).unwrap_or(0) };
        self.b.own(cell, name, Depth(depth as u32));
        if let Some(scope) = self.frame.scopes.get_mut(depth) {
            scope.cells.push((cell, name));
        }
        cell
    }

    pub(super) fn variable(&mut self, name: Token, value: Reg) {
        let cell = self.declare(value, ScopeKind::Variables, self.locate(&[name]).span, false);
        self.frame.names.declare(&name, cell);
    }
}
