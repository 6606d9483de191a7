//! Contracts: what a C function does with its parameters, and what it returns.

mod describe;
mod format;
mod model;
mod packs;
mod pattern;
mod print;

use std::collections::BTreeMap;

pub use model::*;
pub use packs::{built_in, constant};

/// A `[contracts]` table: contracts by C symbol, or by a pattern with `*`.
///
/// ```
/// use finalint_rules::contract::{Contracts, Effect, Keeper, Param};
///
/// let contracts: Contracts = toml::from_str("dup_string.params.1 = 'overwrites'")?;
/// let clause = &contracts.get("dup_string").unwrap().params[0];
/// assert_eq!((clause.param, clause.effect), (Param::Index(0), Effect::Overwrites));
/// # Ok::<(), toml::de::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contracts(BTreeMap<String, Contract>);

impl Contracts {
    /// The contract for `symbol`: its own, or else the merge of the patterns that match it.
    pub fn get(&self, symbol: &str) -> Option<Contract> {
        if let Some(contract) = self.0.get(symbol) {
            return Some(contract.clone());
        }
        let matching = self
            .0
            .iter()
            .filter(|(key, _)| pattern::matches(key, symbol))
            .map(|(key, contract)| (key.as_str(), contract.clone()));
        pattern::merge(matching.collect())
    }

    /// Each symbol or pattern with its contract, in the order of the keys.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Contract)> {
        self.0.iter().map(|(key, contract)| (key.as_str(), contract))
    }

    /// Adds each symbol or pattern of `base` that is not a key here.
    pub fn inherit(&mut self, base: &Contracts) {
        for (key, contract) in &base.0 {
            self.0.entry(key.clone()).or_insert_with(|| contract.clone());
        }
    }

    /// Whether `key` is `symbol`, or a pattern that matches it.
    pub fn key_matches(key: &str, symbol: &str) -> bool {
        key == symbol || pattern::matches(key, symbol)
    }

    /// Whether there is a contract for this very name, and not only a pattern that matches it.
    pub fn names(&self, symbol: &str) -> bool {
        self.0.contains_key(symbol)
    }
}
