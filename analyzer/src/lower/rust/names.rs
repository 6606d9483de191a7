//! The variables in scope.

use rustc_hash::FxHashMap;

use crate::base::symbol::Sym;
use crate::index::Program;
use crate::ir::Reg;
use crate::syntax::rust::cfg::CfgId;
use crate::syntax::token::Token;
use crate::syntax::tree::Node;

/// One declaration of a variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Declared(usize);

#[derive(Default)]
pub(super) struct Names {
    /// Each declaration, and the one of the same spelling before it.
    declared: Vec<(Token, Reg, Option<usize>)>,
    latest: FxHashMap<Sym, usize>,
    /// The declarations that only some builds have.
    only_under: FxHashMap<usize, CfgId>,
}

impl Names {
    pub(super) fn len(&self) -> usize {
        self.declared.len()
    }

    pub(super) fn declare(&mut self, name: &Token, cell: Reg) {
        let before = self.latest.insert(name.sym, self.declared.len());
        self.declared.push((*name, cell, before));
    }

    /// Puts the variables of that name out of sight, until the present scope is left.
    pub(super) fn hide(&mut self, name: Sym) {
        if let Some(hidden) = self.latest.remove(&name) {
            let (token, cell, _) = self.declared[hidden];
            self.declared.push((token, cell, Some(hidden)));
        }
    }

    /// The names declared since there were `length` are there only under the `cfg`.
    pub(super) fn restrict_since(&mut self, length: usize, cfg: CfgId) {
        self.only_under.extend((length..self.declared.len()).map(|index| (index, cfg)));
    }

    pub(super) fn only_under(&self, variable: Declared) -> Option<CfgId> {
        self.only_under.get(&variable.0).copied()
    }

    pub(super) fn truncate(&mut self, length: usize) {
        if length == self.declared.len() {
            return;
        }
        self.only_under.retain(|&index, _| index < length);
        for (name, _, before) in self.declared.drain(length..).rev() {
            match before {
                Some(index) => self.latest.insert(name.sym, index),
                None => self.latest.remove(&name.sym),
            };
        }
    }

    /// The variable, if the node is nothing but its name.
    pub(super) fn named_by(&self, node: Node<'_>, program: &Program) -> Option<Declared> {
        if let [name] = node.token_list() { self.find(name, program) } else { None }
    }

    /// Follows macro hygiene. A `let x` in a macro does not hide the `x` in that macro's arguments. And in
    /// `let x = 1; macro_rules! m { () => { x } } let x = 2; m!()`, the macro means the first `x`.
    pub(super) fn find(&self, name: &Token, program: &Program) -> Option<Declared> {
        let latest = *self.latest.get(&name.sym)?;
        let spelt_alike = || std::iter::successors(Some(latest), |&at| self.declared[at].2);
        let site = || program.macro_definition_site(name.hygiene);
        let is_around = |variable: &Token| {
            let is_earlier =
                |site: Token| site.span.file == variable.span.file && variable.span.start < site.span.start;
            variable.hygiene.0 < name.hygiene.0
                && site().filter(|site| site.hygiene == variable.hygiene).is_none_or(is_earlier)
        };
        let own = spelt_alike().find(|&at| self.declared[at].0.hygiene == name.hygiene);
        own.or_else(|| spelt_alike().find(|&at| is_around(&self.declared[at].0))).map(Declared)
    }

    pub(super) fn cell(&self, variable: Declared) -> Reg {
        self.declared[variable.0].1
    }

    /// Whether the variable is one of the first `length`.
    pub(super) fn is_outside(&self, variable: Declared, length: usize) -> bool {
        variable.0 < length
    }

    /// The names declared since there were `length`.
    pub(super) fn since(&self, length: usize) -> Vec<(Token, Reg)> {
        self.declared[length..].iter().map(|&(name, cell, _)| (name, cell)).collect()
    }

    /// The names declared since there were `length`, that hide another: each with its cell and the other.
    pub(super) fn shadowing_since(&self, length: usize) -> Vec<(Token, Reg, Declared)> {
        let shadowing =
            self.declared[length..].iter().filter_map(|&(name, cell, before)| Some((name, cell, Declared(before?))));
        shadowing.collect()
    }
}
