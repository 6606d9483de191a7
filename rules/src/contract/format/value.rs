//! The values that C returns or stores, and the parameters that they refer to.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use super::condition::{Condition, all_of};
use super::shapes::{Expected, NumberOrName, OneOrArray, OneOrMany};
use crate::contract::{Name, Param, Slot, Value, When};

/// A value that C returns or stores.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Value")]
pub(super) enum ValueText {
    /// The caller's to release: a new allocation, handle or reference.
    New,
    /// Not the caller's to release.
    Lent,
    /// The object that an argument was made from. It is lent, except to a finaliser, which may be its owner's.
    Parent,
    /// Null.
    Null,
    /// Something whose ownership depends on more than a contract can say.
    Unknown,
    /// The same pointer as this argument.
    Argument(Position),
    /// A pointer into the block that this argument points at.
    Into(Position),
    /// What the cell at this argument holds after the call. It is new if the argument is null.
    Stored(Position),
    /// Not the caller's to release, and valid until this argument is freed.
    LentBy(Position),
    /// Not the caller's to release, and valid until this argument is freed or a call `changes` it.
    LentUntilChanged(Position),
    /// What was last stored in this slot.
    Slot(SlotTable),
}

impl Expected for ValueText {
    const EXPECTED: &str = "a value, or an array of cases";
}

impl From<ValueText> for Value {
    fn from(text: ValueText) -> Self {
        match text {
            ValueText::New => Self::New,
            ValueText::Lent => Self::Lent,
            ValueText::Parent => Self::Parent,
            ValueText::Null => Self::Null,
            ValueText::Unknown => Self::Unknown,
            ValueText::Argument(position) => Self::Argument(position.0),
            ValueText::Into(position) => Self::Into(position.0),
            ValueText::Stored(position) => Self::Stored(position.0),
            ValueText::LentBy(position) => Self::LentBy(position.0),
            ValueText::LentUntilChanged(position) => Self::LentUntilChanged(position.0),
            ValueText::Slot(slot) => Self::InSlot(slot.into()),
        }
    }
}

/// The result under one condition. The first case that holds decides.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Case {
    /// The result.
    value: ValueText,
    /// Tests of arguments. The last case may leave them out.
    when: Option<OneOrMany<Condition>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(try_from = "OneOrArray<ValueText, Case>")]
#[schemars(with = "OneOrArray<ValueText, Case>", inline)]
pub(super) struct Returns {
    pub(super) cases: Vec<(When, Value)>,
    pub(super) otherwise: Option<Value>,
}

impl TryFrom<OneOrArray<ValueText, Case>> for Returns {
    type Error = &'static str;

    fn try_from(text: OneOrArray<ValueText, Case>) -> Result<Self, Self::Error> {
        let mut all = match text {
            OneOrArray::One(value) => vec![Case { value, when: None }],
            OneOrArray::Array(cases) => cases,
        };
        let otherwise = all.pop_if(|last| last.when.is_none()).map_or(Value::Unknown, |last| last.value.into());
        let cases = all.into_iter().map(|case| Some((all_of(case.when?), case.value.into())));
        let cases = cases.collect::<Option<_>>().ok_or("only the last case may have no `when`")?;
        Ok(Self { cases, otherwise: Some(otherwise) })
    }
}

/// A place in which a C object keeps one pointer for its user.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Slot")]
pub(super) struct SlotTable {
    /// The argument that has the slot.
    of: Position,
    /// What the setter and the getter both call it.
    name: SlotName,
    /// The argument that chooses among several slots of this name.
    key: Option<Position>,
}

impl From<SlotTable> for Slot {
    fn from(table: SlotTable) -> Self {
        Self { of: table.of.0, name: table.name.0, key: table.key.map(|key| key.0) }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", inline)]
struct SlotName(Name);

impl TryFrom<String> for SlotName {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Name::new(&text).map(Self).ok_or_else(|| format!("invalid name `{text}`, expected a short identifier"))
    }
}

/// A parameter's position from 1, its name in the declaration, or `last`.
#[derive(Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "NumberOrName")]
#[schemars(!try_from, schema_with = "position_schema")]
pub(super) struct Position(pub(super) Param);

fn position_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "anyOf": [{ "type": "integer", "minimum": 1 }, { "type": "string" }] })
}

impl TryFrom<NumberOrName> for Position {
    type Error = String;

    fn try_from(position: NumberOrName) -> Result<Self, String> {
        let text = position.0.to_string();
        match text.parse::<u8>() {
            // A second spelling such as `01` would let two keys name one parameter.
            Ok(number @ 1..) if number.to_string() == text => Ok(Self(Param::Index(usize::from(number) - 1))),
            _ if text == "last" => Ok(Self(Param::Last)),
            _ => Name::new(&text).map(|name| Self(Param::Named(name))).ok_or_else(|| {
                format!("invalid position `{text}`, expected a number from 1 to 255, a parameter's name or `last`")
            }),
        }
    }
}
