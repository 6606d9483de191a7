//! The names that findings are reported and configured by.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use finalint_rules::Rule;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};

use super::Level;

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

    pub(crate) fn default_level(self) -> Level {
        match self {
            Code::Fault(rule) if rule.warns_by_default() => Level::Warn,
            _ => Level::Deny,
        }
    }

    /// The rule's page, in Markdown.
    pub(crate) fn page(self) -> String {
        let page = match self {
            Code::Fault(rule) => rule.page(),
            Code::UnusedSuppression => include_str!("unused-suppression.md"),
            Code::InvalidSuppression => include_str!("invalid-suppression.md"),
        };
        page.lines().map(|line| self.without_marker(line) + "\n").collect()
    }

    /// For the tests, an example marks its finding with `//~ RULE`, and a step of the trace with `//~| RULE`.
    fn without_marker(self, line: &str) -> String {
        match line.split_once(" //~") {
            None => line.to_owned(),
            Some((code, marker)) => match marker.strip_prefix(' ').and_then(|rest| rest.split(' ').next()) {
                None => code.to_owned(),
                Some(rule) if rule == self.name() => format!("{code} // flagged here"),
                Some(rule) => format!("{code} // flagged as {rule}"),
            },
        }
    }
}

impl FromStr for Code {
    type Err = String;

    fn from_str(name: &str) -> Result<Code, String> {
        Code::from_name(name).ok_or_else(|| {
            let nearest = super::nearest(name, Code::all().map(Code::name)).unwrap_or_default();
            format!("unknown rule `{name}`; did you mean `{nearest}`?")
        })
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl<'de> Deserialize<'de> for Code {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Code, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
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
