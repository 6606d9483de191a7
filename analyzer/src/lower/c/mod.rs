//! Lowers a C function. This file has its parameters and variables.
//!
//! `CLowerer` translates one function as it is written. `counts` then marks the changes of reference
//! counts in it, for which it looks at other functions too.

mod cleanup;
mod counts;
mod declarator;
mod expression;
mod scope;
mod statement;
mod survey;
mod surveys;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::builder::Builder;
use crate::base::files::Files;
use crate::base::id::Id;
use crate::base::symbol::{Sym, Symbols};
use crate::ir::{BlockId, Body, Const, Exit, Op, Reg, Source};
use crate::syntax::c::{CSources, Definition, Static, split};
use crate::syntax::token::Token;
use crate::syntax::tree::{Fragment, Kind, Node, Tree};
use cleanup::Unclaimed;
use declarator::declared_name;
use scope::{Scopes, Storage};
use surveys::{Fate, Surveys};

pub(crate) use surveys::CCache;

/// The package's C, with what is needed to read it.
#[derive(Clone, Copy)]
pub(crate) struct CCode<'a> {
    pub(crate) sources: &'a CSources,
    pub(crate) files: &'a Files,
    pub(crate) symbols: &'a Symbols,
}

/// `None` if any of the function is not understood: a contract from half a body would be a guess.
pub(crate) fn lower(code: CCode<'_>, cache: &CCache, symbol: Sym, definition: &Definition) -> Option<Body> {
    let (surveys, file) = (Surveys::new(code, cache), definition.name.file);
    // An unknown function that gets the address of a variable is not taken to free what that holds, though a
    // cleanup most likely does. Test: `c_cleanup/unread_function`.
    let is_understood = |cleanup| matches!(surveys.fate(cleanup, 0, file), Fate::Survives | Fate::Freed);
    let (mut body, types) = lower_alone(code, symbol, definition, &is_understood)?;
    counts::mark(&surveys, &mut body, &types, file);
    Some(body)
}

/// Whether all that the function may do to its arguments is in sight.
pub(crate) fn is_wholly_understood(code: CCode<'_>, cache: &CCache, symbol: Sym, definition: &Definition) -> bool {
    Surveys::new(code, cache).is_wholly_understood(symbol, definition)
}

/// The function as it is written, with no count marked. `is_understood` is asked about each cleanup function.
fn lower_alone(
    code: CCode<'_>,
    symbol: Sym,
    definition: &Definition,
    is_understood: &dyn Fn(Sym) -> bool,
) -> Option<(Body, Types)> {
    let CCode { sources, files, symbols } = code;
    let (params, statements) = sources.function(definition, files, symbols)?;
    let (statements, cleanups) = cleanup::strip_attributes(&statements, is_understood, symbols);
    let tree = Tree::parse(&statements, Fragment::C, symbols).ok().filter(|tree| tree.error.is_none())?;
    let params = split(&params);
    if params.iter().any(|param| param.first().is_some_and(|dot| dot.is_punct(b'.'))) {
        return None;
    }
    let b = Builder::new(Source::C(symbol), params.len(), definition.name);
    let mut lowerer = CLowerer {
        code,
        b,
        statics: sources.statics(definition.name.file),
        types: Types::default(),
        scopes: Scopes::default(),
        cleanups,
        labels: FxHashMap::default(),
        label_positions: label_positions(tree.root()),
        next: None,
        end: None,
    };
    for (index, param) in params.iter().enumerate() {
        if let Some(name) = declared_name(param) {
            let cell = lowerer.declare(name, Reg::new(index), Storage::Cell);
            lowerer.note_type(cell, param);
        }
    }
    lowerer.statement(tree.root())?;
    if !lowerer.cleanups.is_empty() {
        return None;
    }
    let nothing = lowerer.b.constant(Const::Nothing);
    lowerer.b.exit(Exit::Return(nothing));
    Some((lowerer.b.finish(), lowerer.types))
}

/// For each variable's cell and each cast's result, the name of its type under any pointers.
type Types = FxHashMap<Reg, Option<Sym>>;

struct CLowerer<'a> {
    code: CCode<'a>,
    b: Builder,
    scopes: Scopes,
    cleanups: Unclaimed,
    statics: Vec<(Sym, Static)>,
    types: Types,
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

impl CLowerer<'_> {
    fn declare(&mut self, name: Sym, value: Reg, storage: Storage) -> Reg {
        let cell = self.b.emit(Op::Declare { value, is_temporary: false });
        self.scopes.declare(name, cell, storage);
        cell
    }

    /// Notes the type that `tokens` start with as that of a variable or a cast's result.
    fn note_type(&mut self, reg: Reg, tokens: &[Token]) {
        self.types.insert(reg, declarator::type_name(tokens, self.code.symbols));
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
