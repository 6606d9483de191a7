//! What stands in for code that cannot be read: a broken statement, assembly, an unknown macro.
//!
//! Such code may do anything with the variables that it mentions. It may also leave the function, so
//! a path that crosses it is marked, and what is found on that path is no more than possible.

use rustc_hash::FxHashSet;

use super::Lowerer;
use super::frame::Frame;
use crate::ir::{Callee, Exit, Op, PointerKind, Reg, Target, Test};
use crate::syntax::rust::cfg::{Does, Unread};
use crate::syntax::token::{Token, Tokens};
use crate::syntax::tree::Node;

/// A statement that cannot be parsed.
pub(super) fn statement(lowerer: &mut Lowerer<'_>, node: Node<'_>) {
    escape_mentioned(lowerer, &node.tokens());
    cross(lowerer, Unread { name: None, span: lowerer.cx.span(node), does: Does::GoOn });
}

/// `asm!` may do anything with its operands, but it does not return from the function.
pub(super) fn assembly(lowerer: &mut Lowerer<'_>, arguments: &Tokens) -> Reg {
    let value = escape_mentioned(lowerer, arguments);
    if arguments.mentions(lowerer.cx.program.symbols.intern("noreturn")) {
        lowerer.frame.b.exit(Exit::Abort);
    }
    value
}

/// Marks every path through here as resting on a guess about unread code.
pub(super) fn cross(lowerer: &mut Lowerer<'_>, unread: Unread) {
    let never = lowerer.frame.b.label();
    lowerer.frame.b.require(Test::Cfg(lowerer.cx.program.cfgs.crossing(unread)), never);
}

/// The cells of the variables that the tokens mention, each once.
pub(super) fn mentioned(lowerer: &mut Lowerer<'_>, tokens: &Tokens) -> Vec<Reg> {
    let mut seen = FxHashSet::default();
    let mut cells = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        if token.is_word()
            && !is_member(tokens, at)
            && let Some(variable) = lowerer.find_variable(token)
            && seen.insert(variable)
        {
            cells.push(lowerer.frame.cell_of(variable));
        }
    }
    cells
}

/// Passes every variable that the tokens mention to unseen code, and gives that code's result.
pub(super) fn escape_mentioned(lowerer: &mut Lowerer<'_>, tokens: &Tokens) -> Reg {
    let cells = mentioned(lowerer, tokens);
    hand_over(&mut lowerer.frame, &cells)
}

/// Emits `unseen(&mut a, &mut b, …)`.
pub(super) fn hand_over(frame: &mut Frame<'_>, cells: &[Reg]) -> Reg {
    let borrow = |&cell| frame.b.emit(Op::Borrow(cell, PointerKind::Reference { mutable: true }));
    let args = cells.iter().map(borrow).collect();
    frame.b.emit(Op::Call { callee: Callee::Target(Target::Unseen), args })
}

/// Whether the word at `at` follows a dot, and so names a field or a method.
fn is_member(tokens: &[Token], at: usize) -> bool {
    matches!(&tokens[..at], [.., before, dot] if dot.is_punct(b'.') && !before.is_punct(b'.'))
}
