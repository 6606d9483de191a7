//! When an effect happens.

use schemars::JsonSchema;
use serde::Deserialize;

use super::shapes::{Expected, NumberOrName, OneOrMany, WordOrTable};
use super::value::Position;
use crate::contract::{Test, When};

#[derive(Deserialize, JsonSchema)]
#[serde(from = "WordOrTable<WhenWord, CheckedTest>")]
#[schemars(with = "WordOrTable<WhenWord, CheckedTest>", inline)]
pub(super) struct Condition(When);

impl Expected for Condition {
    const EXPECTED: &str = "a condition, or an array of them";
}

pub(super) fn all_of(OneOrMany(conditions): OneOrMany<Condition>) -> When {
    match <[Condition; 1]>::try_from(conditions) {
        Ok([only]) => only.0,
        Err(conditions) => When::All(conditions.into_iter().map(|condition| condition.0).collect()),
    }
}

impl From<WordOrTable<WhenWord, CheckedTest>> for Condition {
    fn from(text: WordOrTable<WhenWord, CheckedTest>) -> Self {
        Self(match text {
            WordOrTable::Word(WhenWord::Always) => When::Always,
            WordOrTable::Word(WhenWord::Sometimes) => When::Sometimes,
            WordOrTable::Word(WhenWord::Success) => When::Success,
            WordOrTable::Word(WhenWord::Failure) => When::Failure,
            WordOrTable::Word(WhenWord::Empty) => When::Empty,
            WordOrTable::Word(WhenWord::Filled) => When::Filled,
            WordOrTable::Table(CheckedTest(when)) => when,
        })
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
    /// When the cell at this address holds null before the call.
    Empty,
    /// When the cell at this address holds a value before the call.
    Filled,
}

#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "TestTable")]
#[schemars(with = "TestTable", inline)]
struct CheckedTest(When);

/// One test on another argument or on the result. A null pointer equals 0.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Test")]
struct TestTable {
    /// The argument to test.
    param: Option<Position>,
    /// It has one of these bits.
    has: Option<NumberOrName>,
    /// It has none of these bits.
    lacks: Option<NumberOrName>,
    /// It is this value.
    equals: Option<NumberOrName>,
    /// It is any other value.
    differs: Option<NumberOrName>,
    /// Whether an argument that is not known is taken to pass. Without this, both cases are followed.
    assume: Option<bool>,
    /// The result is this status code.
    result: Option<NumberOrName>,
    /// The result is any other.
    result_not: Option<NumberOrName>,
}

impl TryFrom<TestTable> for CheckedTest {
    type Error = &'static str;

    fn try_from(table: TestTable) -> Result<Self, Self::Error> {
        let tests = [
            table.has.map(|bits| Test::Has(bits.0)),
            table.lacks.map(|bits| Test::Lacks(bits.0)),
            table.equals.map(|value| Test::Equals(value.0)),
            table.differs.map(|value| Test::Differs(value.0)),
        ];
        let mut tests: Vec<_> = tests.into_iter().flatten().collect();
        let is_bare = tests.is_empty() && table.assume.is_none();
        Ok(Self(match (table.param, table.result, table.result_not) {
            (Some(Position(param)), None, None) => match (tests.pop().filter(|_| tests.is_empty()), table.assume) {
                (Some(test), Some(otherwise)) => When::Assumed { param, test, otherwise },
                (Some(test), None) => When::Argument { param, test },
                (None, _) => return Err("expected exactly one of `has`, `lacks`, `equals`, `differs`"),
            },
            (None, Some(code), None) if is_bare => When::Result(code.0),
            (None, None, Some(code)) if is_bare => When::ResultNot(code.0),
            _ => return Err("expected `param` with a test, or else `result` or `result_not` alone"),
        }))
    }
}
