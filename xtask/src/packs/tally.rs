//! Checks each contract of one pack, and counts the verdicts.

use std::collections::{BTreeMap, BTreeSet};

use finalint_rules::contract::{Contract, Contracts};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::disagreement::Disagreement;
use super::library::Library;
use super::outline::Outline;
use super::settled::Key;
use super::types::Types;
use super::{bodies, compare, fit};

#[derive(Default)]
pub(super) struct Tally {
    pub(super) contracts: usize,
    /// Those whose function is defined, and whose types were compared.
    pub(super) found: usize,
    /// Those whose body the analyzer follows to its end.
    pub(super) understood: usize,
    /// Those whose body shows what the contract says, and nothing else.
    pub(super) agree: usize,
    pub(super) disagreements: BTreeSet<Key>,
}

impl Tally {
    /// `source` is the preprocessed library.
    pub(super) fn of(pack: &str, source: &str, library: &Library) -> anyhow::Result<Tally> {
        let outline = Outline::of(source);
        let (types, contracts) = (Types::of(&outline), contracts(pack, &outline)?);
        let mut tally = Tally { contracts: contracts.len(), ..Tally::default() };
        let mut defined = Vec::new();
        for (symbol, contract) in &contracts {
            match outline.exported(symbol) {
                Some(function) => defined.push(((symbol.as_str(), contract), types.signature(function))),
                None => tally.add(symbol, &[Disagreement::NotDefined]),
            }
        }
        let (defined, signatures): (Vec<_>, Vec<_>) = defined.into_iter().unzip();
        let bodies = bodies::follow(&outline, &defined, library);
        for (((symbol, contract), signature), paths) in defined.into_iter().zip(signatures).zip(bodies) {
            tally.found += 1;
            let mut disagreements = fit::check(contract, &signature);
            if let Some(paths) = paths.filter(|paths| !paths.is_empty()) {
                let comparison = compare::check(contract, &signature, &paths);
                disagreements.extend(comparison.disagreements);
                tally.understood += 1;
                tally.agree += usize::from(comparison.is_confirmed && disagreements.is_empty());
            }
            tally.add(symbol, &disagreements);
        }
        Ok(tally)
    }

    fn add(&mut self, symbol: &str, disagreements: &[Disagreement]) {
        self.disagreements.extend(disagreements.iter().map(|found| (symbol.to_owned(), found.to_string())));
    }

    /// The functions that have a disagreement.
    pub(super) fn disagree(&self) -> usize {
        self.disagreements.iter().map(|key| &key.0).collect::<BTreeSet<_>>().len()
    }
}

#[derive(Deserialize)]
struct Pack<C> {
    contracts: C,
}

/// The pack's exact contracts, and one for each function of the library that its patterns match.
fn contracts(pack: &str, outline: &Outline<'_>) -> anyhow::Result<BTreeMap<String, Contract>> {
    let keys = toml::from_str::<Pack<BTreeMap<String, IgnoredAny>>>(pack)?.contracts;
    let contracts = toml::from_str::<Pack<Contracts>>(pack)?.contracts;
    let exact = keys.keys().map(String::as_str).filter(|key| !key.contains('*'));
    let exported = outline.functions.keys().copied().filter(|symbol| outline.exported(symbol).is_some());
    Ok(exact.chain(exported).filter_map(|symbol| Some((symbol.to_owned(), contracts.get(symbol)?))).collect())
}
