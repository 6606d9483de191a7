//! The built-in packs, read whole, against the lookup that reads one line.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use finalint_rules::contract::{Constant, Contracts, Test, When, built_in, constant};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Pack<C> {
    #[serde(default)]
    constants: BTreeMap<String, i64>,
    contracts: C,
}

type Keys = BTreeMap<String, IgnoredAny>;

fn texts() -> impl Iterator<Item = String> {
    fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/contracts"))
        .unwrap()
        .map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap())
}

fn parse<C: DeserializeOwned>(text: &str) -> Pack<C> {
    toml::from_str(text).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn lookup_equals_a_whole_parse() {
    for text in texts() {
        let whole = parse::<Contracts>(&text);
        for key in parse::<Keys>(&text).contracts.keys() {
            let symbol = key.replace('*', "Anything");
            assert_eq!(built_in(&symbol), whole.contracts.get(&symbol), "{key}");
        }
        for (name, value) in whole.constants {
            assert_eq!(constant(&name), Some(value), "{name}");
        }
    }
}

#[test]
fn no_name_is_in_two_packs() {
    let mut seen = BTreeSet::new();
    for pack in texts().map(|text| parse::<Keys>(&text)) {
        for name in pack.contracts.into_keys().chain(pack.constants.into_keys()) {
            assert!(seen.insert(name.clone()), "{name}");
        }
    }
}

#[test]
fn each_contract_has_a_source_and_known_constants() {
    for key in texts().flat_map(|text| parse::<Keys>(&text).contracts.into_keys()) {
        let contract = built_in(&key.replace('*', "Anything")).unwrap();
        assert!(contract.source.is_some_and(|s| !s.is_empty()), "{key}");
        let conditions = contract.params.iter().map(|clause| &clause.when);
        for part in conditions.chain(contract.returns_when.iter().map(|case| &case.0)).flat_map(When::parts) {
            let tested = match part {
                When::Argument { test, .. } | When::Assumed { test, .. } => match test {
                    Test::Has(c) | Test::Lacks(c) | Test::Equals(c) | Test::Differs(c) => c,
                    _ => continue,
                },
                When::Result(c) | When::ResultNot(c) => c,
                _ => continue,
            };
            if let Constant::Name(name) = tested {
                assert!(constant(name).is_some(), "{key} tests {name}");
            }
        }
    }
}

#[test]
fn near_misses_are_unknown() {
    for name in ["", " ", "\n", "0", "~", "é", "fre", "free ", "freee", "FREE"] {
        assert_eq!(built_in(name), None, "{name:?}");
        assert_eq!(constant(name), None, "{name:?}");
    }
}
