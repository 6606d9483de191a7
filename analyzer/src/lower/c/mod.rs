//! Lowers a C function. This file has its parameters and variables.

mod expression;
mod statement;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

use super::builder::Builder;
use crate::base::files::Span;
use crate::base::id::Id;
use crate::base::symbol::{Sym, Symbols};
use crate::ir::{BlockId, Body, Const, Exit, Op, Reg, Source};
use crate::syntax::c::{Static, split};
use crate::syntax::token::{Token, TokenKind, Tokens};
use crate::syntax::tree::{Fragment, Kind, Node, Tree};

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
    let tree = Tree::parse(statements, Fragment::C, symbols).ok().filter(|tree| tree.error.is_none())?;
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
        variables: Vec::new(),
        labels: FxHashMap::default(),
        next: None,
        end: None,
    };
    for (index, param) in params.iter().enumerate() {
        if let Some(name) = declared_name(param) {
            lowerer.declare(name, Reg::new(index), Storage::Cell);
        }
    }
    lowerer.statement(tree.root())?;
    let nothing = lowerer.b.constant(Const::Nothing);
    lowerer.b.exit(Exit::Return(nothing));
    Some(lowerer.b.finish())
}

/// The name in a declarator: the last word before any brackets, or the one in `(*name)`.
fn declared_name(tokens: &[Token]) -> Option<Sym> {
    let bracket = |at: usize| {
        matches!(tokens[at].kind, TokenKind::Open(_)) && !tokens.get(at + 1).is_some_and(|next| next.is_punct(b'*'))
    };
    let end = (0..tokens.len()).find(|&at| bracket(at)).unwrap_or(tokens.len());
    tokens[..end].iter().rfind(|token| token.kind == TokenKind::Ident).map(|token| token.sym)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Storage {
    Cell,
    /// Its name stands for its address.
    Array,
}

struct Lowerer<'a> {
    symbols: &'a Symbols,
    b: Builder,
    variables: Vec<(Sym, Reg, Storage)>,
    statics: Vec<(Sym, Static)>,
    /// The variables that the function frees. A field of one that it counts down counts references.
    freed: Vec<Sym>,
    enumerator: &'a dyn Fn(Sym) -> Option<i64>,
    labels: FxHashMap<Sym, BlockId>,
    /// Where `continue` and `break` go.
    next: Option<BlockId>,
    end: Option<BlockId>,
}

impl Lowerer<'_> {
    fn declare(&mut self, name: Sym, value: Reg, storage: Storage) {
        let cell = self.b.emit(Op::Declare { value, is_temporary: false });
        self.variables.push((name, cell, storage));
    }

    fn variable(&self, node: Node<'_>) -> Option<(Reg, Storage)> {
        let name = node.first_token().sym;
        self.variables
            .iter()
            .rfind(|variable| variable.0 == name && node.kind() == Kind::Path)
            .map(|found| (found.1, found.2))
    }

    fn is_static(&self, node: Node<'_>, kind: Static) -> bool {
        node.kind() == Kind::Path
            && self.variable(node).is_none()
            && self.statics.contains(&(node.first_token().sym, kind))
    }
}
