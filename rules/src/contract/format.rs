//! Contracts as they are written in TOML. The doc comments here become the JSON schema's text.
//!
//! Where a value has several shapes, a visitor picks one by its type. An untagged enum would lose
//! both the reason for an error and its place.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, Error, IntoDeserializer as _, MapAccess, SeqAccess, Unexpected, Visitor};

use super::{Clause, Constant, Contract, Contracts, Effect, Param, Success, Test, Value, When};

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
    /// The effects on parameters, by position from 1 or `last`. The others are only read.
    #[serde(default)]
    #[schemars(schema_with = "params_schema")]
    params: BTreeMap<Position, Clauses>,
    /// What the result is, when it is a pointer or a handle.
    returns: Option<ValueText>,
    /// Which results mean success. Required when an effect depends on success or failure.
    success: Option<Success>,
    /// The manual page or header that this was checked against.
    source: Option<String>,
}

impl TryFrom<ContractTable> for Checked {
    type Error = &'static str;

    fn try_from(table: ContractTable) -> Result<Self, Self::Error> {
        let mut params = Vec::new();
        for (Position(param), Clauses(clauses)) in table.params {
            for clause in clauses {
                params.push(clause.into_clause(param));
            }
        }
        if table.success.is_none() && params.iter().any(|clause| clause.when.needs_success()) {
            return Err("missing field `success`: an effect depends on success or failure");
        }
        Ok(Self(Contract {
            params,
            returns: table.returns.map(Value::from),
            success: table.success,
            source: table.source,
            partial: false,
        }))
    }
}

fn params_schema(generator: &mut SchemaGenerator) -> Schema {
    let clause = generator.subschema_for::<WordOrTable<Effect, ClauseTable>>();
    json_schema!({
        "type": "object",
        "patternProperties": {
            "^([1-9][0-9]*|last)$": {
                "anyOf": [clause, { "type": "array", "items": clause, "minItems": 1 }],
            },
        },
        "additionalProperties": false,
    })
}

/// One effect on a parameter.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Clause")]
struct ClauseTable {
    /// What happens to the parameter.
    effect: Effect,
    /// When that happens. The default is `always`.
    when: Option<WordOrTable<WhenWord, Condition>>,
    /// What `overwrites` stores. The default is `new`.
    with: Option<ValueText>,
    /// For an effect that releases a struct, the pointer fields that are freed with it.
    #[serde(default)]
    fields: Vec<String>,
    /// Limits the clause to a parameter whose type, under its pointers, has this name.
    #[serde(rename = "type")]
    type_name: Option<String>,
}

impl ClauseTable {
    fn into_clause(self, param: Param) -> Clause {
        Clause {
            param,
            effect: self.effect,
            when: match self.when {
                None | Some(WordOrTable::Word(WhenWord::Always)) => When::Always,
                Some(WordOrTable::Word(WhenWord::Sometimes)) => When::Sometimes,
                Some(WordOrTable::Word(WhenWord::Success)) => When::Success,
                Some(WordOrTable::Word(WhenWord::Failure)) => When::Failure,
                Some(WordOrTable::Table(Condition(when))) => when,
            },
            with: self.with.map_or(Value::New, Value::from),
            fields: self.fields,
            type_name: self.type_name,
        }
    }
}

/// A clause that has no key which its effect would ignore.
#[derive(Deserialize)]
#[serde(try_from = "WordOrTable<Effect, ClauseTable>")]
struct CheckedClause(ClauseTable);

impl TryFrom<WordOrTable<Effect, ClauseTable>> for CheckedClause {
    type Error = &'static str;

    fn try_from(text: WordOrTable<Effect, ClauseTable>) -> Result<Self, Self::Error> {
        use Effect::{Clears, Destroys, Frees, Overwrites, Replaces};

        let clause = match text {
            WordOrTable::Table(clause) => clause,
            WordOrTable::Word(effect) => {
                ClauseTable { effect, when: None, with: None, fields: Vec::new(), type_name: None }
            }
        };
        if clause.with.is_some() && clause.effect != Overwrites {
            return Err("`with` goes only with the effect `overwrites`");
        }
        let releases = matches!(clause.effect, Frees | Clears | Destroys | Replaces);
        if !clause.fields.is_empty() && !releases {
            return Err("`fields` goes only with `frees`, `clears`, `destroys` or `replaces`");
        }
        Ok(Self(clause))
    }
}

/// One clause, or an array of them.
struct Clauses(Vec<ClauseTable>);

impl<'de> Deserialize<'de> for Clauses {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrMany;

        impl<'de> Visitor<'de> for OneOrMany {
            type Value = Vec<CheckedClause>;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("an effect, a table with an `effect`, or an array of them")
            }

            fn visit_str<E: Error>(self, word: &str) -> Result<Self::Value, E> {
                Ok(vec![CheckedClause::deserialize(word.into_deserializer())?])
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                Ok(vec![CheckedClause::deserialize(MapAccessDeserializer::new(map))?])
            }

            fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<Self::Value, A::Error> {
                let clauses = Vec::deserialize(SeqAccessDeserializer::new(seq))?;
                if clauses.is_empty() {
                    return Err(Error::invalid_length(0, &"at least one effect"));
                }
                Ok(clauses)
            }
        }

        let clauses = deserializer.deserialize_any(OneOrMany)?;
        Ok(Self(clauses.into_iter().map(|clause| clause.0).collect()))
    }
}

/// When an effect happens.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "When")]
enum WhenWord {
    /// On every call.
    Always,
    /// On some calls, and the result does not tell which.
    Sometimes,
    /// When the result means success.
    Success,
    /// When the result means failure.
    Failure,
}

#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "ConditionTable")]
#[schemars(with = "ConditionTable", inline)]
struct Condition(When);

/// One test on another argument, which is a constant. A null pointer equals 0.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "ArgumentTest")]
struct ConditionTable {
    /// The argument to test.
    param: Position,
    /// It has one of these bits.
    has: Option<NumberOrName>,
    /// It has none of these bits.
    lacks: Option<NumberOrName>,
    /// It is this value.
    equals: Option<NumberOrName>,
    /// It is any other value.
    differs: Option<NumberOrName>,
}

impl TryFrom<ConditionTable> for Condition {
    type Error = &'static str;

    fn try_from(table: ConditionTable) -> Result<Self, Self::Error> {
        let test = match (table.has, table.lacks, table.equals, table.differs) {
            (Some(bits), None, None, None) => Test::Has(bits.0),
            (None, Some(bits), None, None) => Test::Lacks(bits.0),
            (None, None, Some(value), None) => Test::Equals(value.0),
            (None, None, None, Some(value)) => Test::Differs(value.0),
            _ => return Err("expected exactly one of `has`, `lacks`, `equals`, `differs`"),
        };
        let param = table.param.0;
        Ok(Self(When::Argument { param, test }))
    }
}

/// A value that C returns or stores.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Value")]
enum ValueText {
    /// The caller's to release: a new allocation, handle or reference.
    New,
    /// Not the caller's to release.
    Lent,
    /// Null.
    Null,
    /// Something whose ownership depends on more than a contract can say.
    Unknown,
    /// The same pointer as this argument.
    Argument(Position),
    /// A pointer into the block that this argument points at.
    Into(Position),
}

impl From<ValueText> for Value {
    fn from(text: ValueText) -> Self {
        match text {
            ValueText::New => Self::New,
            ValueText::Lent => Self::Lent,
            ValueText::Null => Self::Null,
            ValueText::Unknown => Self::Unknown,
            ValueText::Argument(position) => Self::Argument(position.0),
            ValueText::Into(position) => Self::Into(position.0),
        }
    }
}

/// A parameter's position from 1, or `last`.
#[derive(Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "NumberOrName")]
#[schemars(!try_from, schema_with = "position_schema")]
struct Position(Param);

fn position_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "anyOf": [{ "type": "integer", "minimum": 1 }, { "const": "last" }] })
}

impl TryFrom<NumberOrName> for Position {
    type Error = String;

    fn try_from(position: NumberOrName) -> Result<Self, String> {
        let text = position.0.to_string();
        match text.parse::<u8>() {
            // A second spelling such as `01` would let two keys name one parameter.
            Ok(number @ 1..) if number.to_string() == text => Ok(Self(Param::Index(usize::from(number) - 1))),
            _ if text == "last" => Ok(Self(Param::Last)),
            _ => Err(format!("invalid position `{text}`, expected a number from 1 to 255 or `last`")),
        }
    }
}

/// A number, or the name of a C constant.
#[derive(JsonSchema)]
#[schemars(rename = "Constant", schema_with = "constant_schema")]
struct NumberOrName(Constant);

fn constant_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": ["integer", "string"] })
}

impl<'de> Deserialize<'de> for NumberOrName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;

        impl Visitor<'_> for Either {
            type Value = Constant;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("an integer or a name")
            }

            fn visit_i64<E: Error>(self, number: i64) -> Result<Constant, E> {
                Ok(Constant::Number(number))
            }

            fn visit_u64<E: Error>(self, number: u64) -> Result<Constant, E> {
                i64::try_from(number)
                    .map(Constant::Number)
                    .map_err(|_| E::invalid_value(Unexpected::Unsigned(number), &"an i64"))
            }

            fn visit_str<E: Error>(self, name: &str) -> Result<Constant, E> {
                Ok(Constant::Name(name.to_owned()))
            }
        }

        deserializer.deserialize_any(Either).map(Self)
    }
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
enum WordOrTable<W, T> {
    Word(W),
    Table(T),
}

impl<'de, W: Deserialize<'de>, T: Deserialize<'de>> Deserialize<'de> for WordOrTable<W, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<W, T>(PhantomData<(W, T)>);

        impl<'de, W: Deserialize<'de>, T: Deserialize<'de>> Visitor<'de> for Either<W, T> {
            type Value = WordOrTable<W, T>;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a string or a table")
            }

            fn visit_str<E: Error>(self, word: &str) -> Result<Self::Value, E> {
                W::deserialize(word.into_deserializer()).map(WordOrTable::Word)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map)).map(WordOrTable::Table)
            }
        }

        deserializer.deserialize_any(Either(PhantomData))
    }
}
