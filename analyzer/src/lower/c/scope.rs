//! The variables in scope in a C function, and the cleanups that leaving a scope runs.

use std::ops::Range;

use super::cleanup::Cleanup;
use crate::base::bounds::CLEANUP_CALLS;
use crate::base::files::Span;
use crate::base::symbol::Sym;
use crate::ir::{Access, Callee, Op, PointerKind, Reg, Target, Written};
use crate::lower::builder::Builder;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Storage {
    Cell,
    /// Its name stands for its address.
    Array,
}

/// A cleanup that is due when control leaves the tokens at `scope`.
struct Pending {
    cell: Reg,
    cleanup: Cleanup,
    scope: Range<usize>,
}

/// What was in scope when a block was entered.
#[derive(Clone, Copy)]
pub(super) struct Outer {
    variables: usize,
    end: usize,
}

/// Scopes are ranges of positions among the function's tokens. So one rule serves `return`, `break`,
/// `continue` and `goto`: a jump runs the cleanups whose scopes do not contain its destination.
#[derive(Default)]
pub(super) struct Scopes {
    variables: Vec<(Sym, Reg, Storage)>,
    pending: Vec<Pending>,
    /// The position after the innermost block.
    end: usize,
    /// How many calls of cleanups have been emitted.
    calls: usize,
}

impl Scopes {
    pub(super) fn declare(&mut self, name: Sym, cell: Reg, storage: Storage) {
        self.variables.push((name, cell, storage));
    }

    pub(super) fn find(&self, name: Sym) -> Option<(Reg, Storage)> {
        self.variables.iter().rfind(|variable| variable.0 == name).map(|found| (found.1, found.2))
    }

    /// Has the cleanup run for a cell that is in scope from `start` to the end of the innermost block.
    pub(super) fn defer(&mut self, cell: Reg, cleanup: Cleanup, start: usize) {
        self.pending.push(Pending { cell, cleanup, scope: start..self.end });
    }

    pub(super) fn enter(&mut self, end: usize) -> Outer {
        Outer { variables: self.variables.len(), end: std::mem::replace(&mut self.end, end) }
    }

    /// Control runs off the end of the innermost block, at `span`.
    pub(super) fn leave(&mut self, outer: Outer, b: &mut Builder, span: Span) -> Option<()> {
        let own = |pending: &Pending| self.variables[outer.variables..].iter().any(|it| it.1 == pending.cell);
        let ended =
            self.pending.split_off(self.pending.len() - self.pending.iter().rev().take_while(|it| own(it)).count());
        self.variables.truncate(outer.variables);
        self.end = outer.end;
        run(ended.iter(), &mut self.calls, b, span)
    }

    /// Control jumps from `span` to the token at `destination`, or out of the function.
    pub(super) fn jump(&mut self, destination: Option<usize>, b: &mut Builder, span: Span) -> Option<()> {
        let left = self.pending.iter().filter(|pending| destination.is_none_or(|at| !pending.scope.contains(&at)));
        run(left, &mut self.calls, b, span)
    }
}

/// Emits the cleanups, last declared first. `None` if the function has had too many.
fn run<'p>(
    due: impl DoubleEndedIterator<Item = &'p Pending>,
    calls: &mut usize,
    b: &mut Builder,
    span: Span,
) -> Option<()> {
    for &Pending { cell, cleanup, .. } in due.rev() {
        *calls += 1;
        if *calls > CLEANUP_CALLS {
            return None;
        }
        b.written = Written::at(span);
        let address = Op::Borrow(cell, PointerKind::Raw { mutable: true });
        let (target, argument) = match cleanup {
            Cleanup::OnAddress(function) => (Target::Symbol(function), address),
            Cleanup::OnValue(function) => (Target::Symbol(function), Op::Load(cell, Access::Peek)),
            Cleanup::Unknown => (Target::Unseen, address),
        };
        let args = [b.emit(argument)].into_iter().collect();
        b.emit(Op::Call { callee: Callee::Target(target), args });
    }
    Some(())
}
