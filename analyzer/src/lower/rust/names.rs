//! The variables in scope.

use rustc_hash::FxHashMap;

use crate::ir::Reg;
use crate::syntax::symbol::Sym;
use crate::syntax::token::Token;

#[derive(Default)]
pub(super) struct Names {
    /// Each declaration, and the one of the same spelling before it.
    declared: Vec<(Token, Reg, Option<usize>)>,
    latest: FxHashMap<Sym, usize>,
}

impl Names {
    pub(super) fn len(&self) -> usize {
        self.declared.len()
    }

    pub(super) fn declare(&mut self, name: &Token, cell: Reg) {
        let before = self.latest.insert(name.sym, self.declared.len());
        self.declared.push((*name, cell, before));
    }

    pub(super) fn truncate(&mut self, length: usize) {
        for (name, _, before) in self.declared.drain(length..).rev() {
            match before {
                Some(index) => self.latest.insert(name.sym, index),
                None => self.latest.remove(&name.sym),
            };
        }
    }

    /// A macro's own variables are hidden from its arguments. It sees the variables around it,
    /// since it may have been defined among them.
    pub(super) fn find(&self, name: &Token) -> Option<Reg> {
        let spelt_alike = || {
            let latest = self.latest.get(&name.sym).map(|&index| &self.declared[index]);
            std::iter::successors(latest, |found| found.2.map(|index| &self.declared[index]))
        };
        let own = spelt_alike().find(|found| found.0.hygiene == name.hygiene);
        own.or_else(|| spelt_alike().find(|found| found.0.hygiene.0 < name.hygiene.0)).map(|found| found.1)
    }

    /// The names declared since there were `length`.
    pub(super) fn since(&self, length: usize) -> Vec<(Token, Reg)> {
        self.declared[length..].iter().map(|&(name, cell, _)| (name, cell)).collect()
    }

    /// The names declared since there were `length`, that hide another: each with both cells.
    pub(super) fn shadowing_since(&self, length: usize) -> Vec<(Token, Reg, Reg)> {
        let shadowing = self.declared[length..]
            .iter()
            .filter_map(|&(name, cell, before)| Some((name, cell, self.declared[before?].1)));
        shadowing.collect()
    }
}
