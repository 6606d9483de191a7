//! Values that can be written in more than one shape.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, Error, IntoDeserializer as _, MapAccess, SeqAccess, Unexpected, Visitor};

use crate::contract::Constant;

/// How an error names a thing that is written as a word or a table.
pub(super) trait Expected {
    const EXPECTED: &str;
}

/// A word or a table as it stands, or an array of one or more of something.
pub(super) enum OneOrArray<O, T> {
    One(O),
    Array(Vec<T>),
}

impl<'de, O: Deserialize<'de> + Expected, T: Deserialize<'de>> Deserialize<'de> for OneOrArray<O, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<O, T>(PhantomData<(O, T)>);

        impl<'de, O: Deserialize<'de> + Expected, T: Deserialize<'de>> Visitor<'de> for Either<O, T> {
            type Value = OneOrArray<O, T>;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(O::EXPECTED)
            }

            fn visit_str<E: Error>(self, word: &str) -> Result<Self::Value, E> {
                O::deserialize(word.into_deserializer()).map(OneOrArray::One)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                O::deserialize(MapAccessDeserializer::new(map)).map(OneOrArray::One)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<Self::Value, A::Error> {
                let items = Vec::deserialize(SeqAccessDeserializer::new(seq))?;
                if items.is_empty() {
                    return Err(Error::invalid_length(0, &"at least one item"));
                }
                Ok(OneOrArray::Array(items))
            }
        }

        deserializer.deserialize_any(Either(PhantomData))
    }
}

impl<O: JsonSchema, T: JsonSchema> JsonSchema for OneOrArray<O, T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("{}OrArrayOf{}", O::schema_name(), T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let (one, item) = (generator.subschema_for::<O>(), generator.subschema_for::<T>());
        json_schema!({ "anyOf": [one, { "type": "array", "items": item, "minItems": 1 }] })
    }
}

/// One item, or an array of them.
#[derive(Deserialize, JsonSchema)]
#[serde(from = "OneOrArray<T, T>", bound(deserialize = "T: Deserialize<'de> + Expected"))]
#[schemars(with = "OneOrArray<T, T>", inline, description = "", bound = "T: JsonSchema")]
pub(super) struct OneOrMany<T>(pub(super) Vec<T>);

impl<T> From<OneOrArray<T, T>> for OneOrMany<T> {
    fn from(text: OneOrArray<T, T>) -> Self {
        Self(match text {
            OneOrArray::One(item) => vec![item],
            OneOrArray::Array(items) => items,
        })
    }
}

/// A number, or the name of a C constant.
#[derive(JsonSchema)]
#[schemars(rename = "Constant", schema_with = "constant_schema")]
pub(super) struct NumberOrName(pub(super) Constant);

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
pub(super) enum WordOrTable<W, T> {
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
