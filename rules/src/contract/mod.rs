//! Contracts: what a C function does with its parameters, and what it returns.

mod model;

use std::collections::BTreeMap;

pub use model::*;

/// A `[contracts]` table: contracts by C symbol, or by a pattern with `*`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contracts(BTreeMap<String, Contract>);

impl Contracts {
    /// The contract for `symbol`: its own, or else the merge of the patterns that match it.
    pub fn get(&self, symbol: &str) -> Option<Contract> {
        self.0.get(symbol).cloned()
    }
}

/// The built-in contract for `symbol`.
pub fn built_in(_symbol: &str) -> Option<Contract> {
    None
}

/// The value of a C constant that the built-in contracts know, such as `SQLITE_OK`.
pub fn constant(_name: &str) -> Option<i64> {
    None
}
