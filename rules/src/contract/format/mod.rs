//! Contracts as they are written in TOML. The doc comments here become the JSON schema's text.
//!
//! Where a value has several shapes, a visitor picks one by its type. An untagged enum would lose
//! both the reason for an error and its place.

mod clause;
mod condition;
mod shapes;
mod value;

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};

use self::clause::CheckedClause;
use self::shapes::OneOrMany;
use self::value::{Position, Returns};
use super::{Contract, Contracts, Success, When};

impl<'de> Deserialize<'de> for Contracts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entries = BTreeMap::<Key, Checked>::deserialize(deserializer)?;
        let entries = entries.into_iter().map(|(Key(key), Checked(contract))| {
            let partial = key.contains('*');
            (key, Contract { partial, ..contract })
        });
        Ok(Self(entries.collect()))
    }
}

impl JsonSchema for Contracts {
    fn schema_name() -> Cow<'static, str> {
        "Contracts".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "What C functions do, by symbol or by a pattern with `*`.",
            "type": "object",
            "additionalProperties": generator.subschema_for::<ContractTable>(),
        })
    }
}

/// A symbol or a pattern.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
struct Key(String);

impl TryFrom<String> for Key {
    type Error = String;

    fn try_from(key: String) -> Result<Self, String> {
        if key.is_empty() || key.contains(|c: char| c.is_whitespace() || "():".contains(c)) {
            return Err(format!("invalid key {key:?}, expected a bare C symbol or a pattern with `*`"));
        }
        Ok(Self(key))
    }
}

/// A contract whose parts agree with each other.
#[derive(Deserialize)]
#[serde(try_from = "ContractTable")]
pub(super) struct Checked(pub(super) Contract);

/// What one C function does. An empty table means that it only reads.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a contract's table")]
#[schemars(rename = "Contract")]
struct ContractTable {
    /// The effects on parameters, by position from 1, by name, or `last`. The others are only read.
    #[serde(default)]
    #[schemars(schema_with = "params_schema")]
    params: BTreeMap<Position, OneOrMany<CheckedClause>>,
    /// What the result is, when it is a pointer or a handle: a value, or an array of cases.
    returns: Option<Returns>,
    /// Whether the result may be null in place of an argument that it would otherwise be.
    #[serde(default)]
    nullable: bool,
    /// The argument that gives the size of the new block which is returned.
    size: Option<Position>,
    /// The family of allocator that makes the function's new values, and that made those which it releases.
    family: Option<String>,
    /// Whether something else releases the function's new values in the end, so that to lose one is no leak.
    #[serde(default)]
    optional_release: bool,
    /// Which results mean success. Required when an effect depends on success or failure.
    success: Option<Success>,
    /// The manual page or header that this was checked against.
    source: Option<String>,
}

impl TryFrom<ContractTable> for Checked {
    type Error = &'static str;

    fn try_from(table: ContractTable) -> Result<Self, Self::Error> {
        let mut params = Vec::new();
        for (Position(param), OneOrMany(clauses)) in table.params {
            params.extend(clauses.into_iter().map(|clause| clause.into_clause(param)));
        }
        let Returns { cases, otherwise } = table.returns.unwrap_or_default();
        if table.success.is_none() && params.iter().any(|clause| clause.when.needs_success()) {
            return Err("missing field `success`: an effect depends on success or failure");
        }
        let is_on_argument = |part: &When| matches!(part, When::Argument { .. } | When::Assumed { .. });
        if !cases.iter().flat_map(|case| case.0.parts()).all(is_on_argument) {
            return Err("a case of `returns` can depend only on tests of arguments");
        }
        Ok(Self(Contract {
            params,
            returns: otherwise,
            returns_when: cases,
            nullable: table.nullable,
            size: table.size.map(|size| size.0),
            family: table.family,
            is_release_optional: table.optional_release,
            success: table.success,
            source: table.source,
            partial: false,
        }))
    }
}

fn params_schema(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "type": "object",
        "patternProperties": {
            "^([1-9][0-9]*|[A-Za-z_][A-Za-z0-9_]*)$": generator.subschema_for::<OneOrMany<CheckedClause>>(),
        },
        "additionalProperties": false,
    })
}
