//! The built-in contracts. The build script sorts the lines of `contracts/*.toml` into tables of
//! `name value` lines, and only a line that is asked for is parsed.

use std::cmp::Ordering;

use serde::de::DeserializeOwned;
use toml::de::ValueDeserializer;

use super::format::Checked;
use super::{Contract, pattern};

const EXACT: &str = include_str!(concat!(env!("OUT_DIR"), "/exact"));
const PATTERNS: &str = include_str!(concat!(env!("OUT_DIR"), "/patterns"));
const CONSTANTS: &str = include_str!(concat!(env!("OUT_DIR"), "/constants"));

/// The built-in contract for `symbol`.
pub fn built_in(symbol: &str) -> Option<Contract> {
    if let Some(value) = find(EXACT, symbol) {
        return Some(parse::<Checked>(value).0);
    }
    let matching = PATTERNS
        .lines()
        .filter_map(|line| line.split_once(' '))
        .filter(|(key, _)| pattern::matches(key, symbol))
        .map(|(key, value)| (key, parse::<Checked>(value).0));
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
