//! The disagreements of `corpus/settled.toml`, in which the pack is right.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::ensure;
use serde::Deserialize;

/// A function, and the words of one of its disagreements.
pub(super) type Key = (String, String);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    functions: Vec<String>,
    disagreement: String,
    reason: String,
}

/// By pack.
pub(super) struct Settled(BTreeMap<String, Vec<Entry>>);

impl Settled {
    pub(super) fn parse(text: &str) -> anyhow::Result<Settled> {
        let packs: BTreeMap<String, Vec<Entry>> = toml::from_str(text)?;
        for entry in packs.values().flatten() {
            ensure!(!entry.reason.trim().is_empty(), "the entry for {} has no reason", entry.functions.join(", "));
        }
        Ok(Settled(packs))
    }

    pub(super) fn packs(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    /// One line for each disagreement that has no entry, and for each entry that has no disagreement.
    pub(super) fn problems(&self, pack: &str, found: &BTreeSet<Key>) -> Vec<String> {
        let mut settled = BTreeSet::new();
        for entry in self.0.get(pack).into_iter().flatten() {
            settled.extend(entry.functions.iter().map(|function| (function.clone(), entry.disagreement.clone())));
        }
        let line = |state: &str, (function, words): &Key| format!("{state}: {pack}: {function} {words}");
        let unsettled = found.difference(&settled).map(|key| line("unsettled", key));
        unsettled.chain(settled.difference(found).map(|key| line("stale", key))).collect()
    }
}
