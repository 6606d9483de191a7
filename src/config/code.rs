//! The names that findings are reported and configured by.

use std::borrow::Cow;
use std::fmt;

use finalint_rules::Rule;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};

/// A rule of the analyzer, or one of the two about suppression comments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Code {
    Fault(Rule),
    UnusedSuppression,
    InvalidSuppression,
}

impl Code {
    pub(crate) fn all() -> impl Iterator<Item = Code> {
        let faults = Rule::ALL.iter().copied().map(Code::Fault);
        faults.chain([Code::UnusedSuppression, Code::InvalidSuppression])
    }

    pub(crate) fn from_name(name: &str) -> Option<Code> {
        Code::all().find(|code| code.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Code::Fault(rule) => rule.name(),
            Code::UnusedSuppression => "unused-suppression",
            Code::InvalidSuppression => "invalid-suppression",
        }
    }

    pub(crate) fn summary(self) -> &'static str {
        match self {
            Code::Fault(rule) => rule.summary(),
            Code::UnusedSuppression => "A suppression comment silences nothing.",
            Code::InvalidSuppression => "A suppression comment is malformed or names no rule.",
        }
    }

    /// The rule's page, in Markdown.
    pub(crate) fn page(self) -> &'static str {
        match self {
            Code::Fault(rule) => rule.page(),
            Code::UnusedSuppression => include_str!("unused-suppression.md"),
            Code::InvalidSuppression => include_str!("invalid-suppression.md"),
        }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl<'de> Deserialize<'de> for Code {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Code, D::Error> {
        let name = String::deserialize(deserializer)?;
        Code::from_name(&name).ok_or_else(|| {
            let nearest = super::nearest(&name, Code::all().map(Code::name)).unwrap_or_default();
            de::Error::custom(format!("unknown rule `{name}`; did you mean `{nearest}`?"))
        })
    }
}

impl JsonSchema for Code {
    fn schema_name() -> Cow<'static, str> {
        "Rule".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let names: Vec<_> = Code::all().map(Code::name).collect();
        json_schema!({"type": "string", "enum": names})
    }
}
