//! Lowers a C function. This file has its parameters and variables.

mod cleanup;
mod declarator;
mod expression;
mod scope;
mod statement;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::builder::Builder;
use crate::base::files::Span;
use crate::base::id::Id;
use crate::base::symbol::{Sym, Symbols};
use crate::ir::{BlockId, Body, Const, Exit, Op, Reg, Source};
use crate::syntax::c::{Static, split};
use crate::syntax::token::{Token, Tokens};
use crate::syntax::tree::{Fragment, Kind, Node, Tree};
use cleanup::Unclaimed;
use declarator::declared_name;
use scope::{Scopes, Storage};

/// `None` if any of the function is not understood: a contract from half a body would be a guess.
pub(crate) fn lower(
    symbol: Sym,
    span: Span,
    params: &Tokens,
    statements: &Tokens,
    statics: Vec<(Sym, Static)>,
    enumerator: &dyn Fn(Sym) -> Option<i64>,
    symbols: &Symbols,
) -> Option<Body> {
    let (statements, cleanups) = cleanup::strip_attributes(statements, symbols);
    let tree = Tree::parse(&statements, Fragment::C, symbols).ok().filter(|tree| tree.error.is_none())?;
    let params = split(params);
    if params.iter().any(|param| param.first().is_some_and(|dot| dot.is_punct(b'.'))) {
        return None;
    }
    let b = Builder::new(Source::C(symbol), params.len(), span);
    let is_free =
        |call: &&[Token]| call[1].opens(b'(') && call[1].width() == 3 && symbols.text(call[0].sym).ends_with("free");
    let freed = statements.windows(3).filter(is_free).map(|call| call[2].sym).collect();
    let mut lowerer = Lowerer {
        symbols,
        b,
        statics,
        freed,
        enumerator,
        scopes: Scopes::default(),
        cleanups,
        labels: FxHashMap::default(),
        label_positions: label_positions(tree.root()),
        next: None,
        end: None,
    };
    for (index, param) in params.iter().enumerate() {
        if let Some(name) = declared_name(param) {
            lowerer.declare(name, Reg::new(index), Storage::Cell);
        }
    }
    lowerer.statement(tree.root())?;
    if !lowerer.cleanups.is_empty() {
        return None;
    }
    let nothing = lowerer.b.constant(Const::Nothing);
    lowerer.b.exit(Exit::Return(nothing));
    Some(lowerer.b.finish())
}

struct Lowerer<'a> {
    symbols: &'a Symbols,
    b: Builder,
    scopes: Scopes,
    cleanups: Unclaimed,
    statics: Vec<(Sym, Static)>,
    /// The variables that the function frees. A field of one that it counts down counts references.
    freed: Vec<Sym>,
    enumerator: &'a dyn Fn(Sym) -> Option<i64>,
    labels: FxHashMap<Sym, BlockId>,
    label_positions: FxHashMap<Sym, usize>,
    /// Where `continue` and `break` go.
    next: Option<Destination>,
    end: Option<Destination>,
}

/// Where a jump goes.
#[derive(Clone, Copy)]
struct Destination {
    label: BlockId,
    /// A token that has the same variables in scope.
    position: usize,
}

/// Where the node is among the function's tokens.
fn positions(node: Node<'_>) -> Range<usize> {
    let start = node.surroundings().0.len();
    start..start + node.token_list().len()
}

fn label_positions(root: Node<'_>) -> FxHashMap<Sym, usize> {
    let (mut found, mut pending) = (FxHashMap::default(), vec![root]);
    while let Some(node) = pending.pop() {
        if node.kind() == Kind::Labeled {
            found.insert(node.first_token().sym, positions(node).start);
        }
        pending.extend(node.children());
    }
    found
}

impl Lowerer<'_> {
    fn declare(&mut self, name: Sym, value: Reg, storage: Storage) -> Reg {
        let cell = self.b.emit(Op::Declare { value, is_temporary: false });
        self.scopes.declare(name, cell, storage);
        cell
    }

    fn variable(&self, node: Node<'_>) -> Option<(Reg, Storage)> {
        if node.kind() == Kind::Path { self.scopes.find(node.first_token().sym) } else { None }
    }

    fn is_static(&self, node: Node<'_>, kind: Static) -> bool {
        node.kind() == Kind::Path
            && self.variable(node).is_none()
            && self.statics.contains(&(node.first_token().sym, kind))
    }
}
