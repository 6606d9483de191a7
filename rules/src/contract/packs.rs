//! The built-in contracts. The build script sorts the lines of `contracts/*.toml` into tables of
//! `name value` lines, and only a line that is asked for is parsed.

use std::cmp::Ordering;
use std::sync::{LazyLock, OnceLock};

use serde::de::DeserializeOwned;
use toml::de::ValueDeserializer;

use super::format::Checked;
use super::{Contract, pattern};

const EXACT: &str = include_str!(concat!(env!("OUT_DIR"), "/exact"));
const PATTERNS: &str = include_str!(concat!(env!("OUT_DIR"), "/patterns"));
const CONSTANTS: &str = include_str!(concat!(env!("OUT_DIR"), "/constants"));

/// A line of [`EXACT`]. Nearly every package asks for `free`, so a line is parsed only once.
struct Exact {
    name: &'static str,
    value: &'static str,
    parsed: OnceLock<Box<Contract>>,
}

static SPLIT_EXACT: LazyLock<Vec<Exact>> = LazyLock::new(|| {
    let lines = EXACT.lines().filter_map(|line| line.split_once(' '));
    lines.map(|(name, value)| Exact { name, value, parsed: OnceLock::new() }).collect()
});

/// A line of [`PATTERNS`]. What is before its first `*` and after its last rules out most symbols at a glance.
struct Pattern {
    key: &'static str,
    prefix: &'static str,
    suffix: &'static str,
    value: &'static str,
}

static SPLIT_PATTERNS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    let split = |line: &'static str| {
        let (key, value) = line.split_once(' ')?;
        Some(Pattern { key, prefix: key.split_once('*')?.0, suffix: key.rsplit_once('*')?.1, value })
    };
    PATTERNS.lines().filter_map(split).collect()
});

/// The built-in contract for `symbol`.
pub fn built_in(symbol: &str) -> Option<Contract> {
    if let Ok(at) = SPLIT_EXACT.binary_search_by_key(&symbol, |it| it.name) {
        let Exact { value, parsed, .. } = &SPLIT_EXACT[at];
        return Some(Contract::clone(parsed.get_or_init(|| Box::new(parse::<Checked>(value).0))));
    }
    let matching = SPLIT_PATTERNS
        .iter()
        .filter(|it| symbol.starts_with(it.prefix) && symbol.ends_with(it.suffix) && pattern::matches(it.key, symbol))
        .map(|it| (it.key, parse::<Checked>(it.value).0));
    pattern::merge(matching.collect())
}

/// The value of a C constant that the built-in contracts know, such as `SQLITE_OK`.
pub fn constant(name: &str) -> Option<i64> {
    find(CONSTANTS, name).map(parse)
}

/// Bisects a table for the value of `name`.
fn find<'a>(mut table: &'a str, name: &str) -> Option<&'a str> {
    loop {
        let middle = table.floor_char_boundary(table.len() / 2);
        let start = table[..middle].rfind('\n').map_or(0, |newline| newline + 1);
        let (line, after) = table[start..].split_once('\n')?;
        let (key, value) = line.split_once(' ')?;
        table = match name.cmp(key) {
            Ordering::Less => &table[..start],
            Ordering::Equal => return Some(value),
            Ordering::Greater => after,
        };
    }
}

fn parse<T: DeserializeOwned>(value: &str) -> T {
    ValueDeserializer::parse(value).and_then(T::deserialize).expect("the tests parse every line of every pack")
}
