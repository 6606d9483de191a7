//! Decides whether a contract's condition holds on a path.

use finalint_analyzer::trial::{Numbers, Path};
use finalint_rules::contract::{Constant, Success, Test, When, constant};

use super::fit::position;
use super::types::Signature;

/// In the order in which `min` is "and".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Holds {
    No,
    Maybe,
    Yes,
}

impl Holds {
    fn negated(self) -> Holds {
        match self {
            Holds::No => Holds::Yes,
            Holds::Maybe => Holds::Maybe,
            Holds::Yes => Holds::No,
        }
    }
}

/// One path, with what is needed to read a condition.
#[derive(Clone, Copy)]
pub(super) struct Case<'a> {
    pub(super) path: &'a Path,
    pub(super) signature: &'a Signature,
    pub(super) success: Option<Success>,
}

impl Case<'_> {
    /// `cell` is the parameter of the clause that has the condition.
    pub(super) fn holds(self, when: &When, cell: Option<usize>) -> Holds {
        let is_empty = || cell.map_or(Holds::Maybe, |index| is_zero(self.path.params[index].old.numbers));
        match when {
            When::Always => Holds::Yes,
            When::Success => self.succeeds(),
            When::Failure => self.succeeds().negated(),
            When::Empty => is_empty(),
            When::Filled => is_empty().negated(),
            When::Result(code) => equals(self.path.status, code),
            When::ResultNot(code) => equals(self.path.status, code).negated(),
            When::Argument { param, test } | When::Assumed { param, test, .. } => {
                match (position(*param, self.signature).and_then(|index| self.path.params.get(index)), test) {
                    (Some(param), Test::Equals(value)) => equals(param.argument.numbers, value),
                    (Some(param), Test::Differs(value)) => equals(param.argument.numbers, value).negated(),
                    _ => Holds::Maybe,
                }
            }
            When::All(parts) => parts.iter().map(|part| self.holds(part, cell)).min().unwrap_or(Holds::Yes),
            _ => Holds::Maybe,
        }
    }

    pub(super) fn succeeds(self) -> Holds {
        let status = self.path.status;
        match self.success {
            Some(Success::Zero) => is_zero(status),
            Some(Success::Nonzero) => is_zero(status).negated(),
            Some(Success::Nonnegative) => is_within(status, 0, i64::MAX),
            Some(Success::Positive) => is_within(status, 1, i64::MAX),
            _ => Holds::Maybe,
        }
    }
}

pub(super) fn is_zero(numbers: Numbers) -> Holds {
    is_within(numbers, 0, 0)
}

fn equals(numbers: Numbers, value: &Constant) -> Holds {
    let value = match value {
        Constant::Number(number) => Some(*number),
        Constant::Name(name) => constant(name),
        _ => None,
    };
    value.map_or(Holds::Maybe, |value| is_within(numbers, value, value))
}

fn is_within(numbers: Numbers, low: i64, high: i64) -> Holds {
    let may_be_below = low.checked_sub(1).is_some_and(|below| numbers.meets(i64::MIN..=below));
    let may_be_above = high.checked_add(1).is_some_and(|above| numbers.meets(above..=i64::MAX));
    match (numbers.meets(low..=high), may_be_below || may_be_above) {
        (false, _) => Holds::No,
        (true, true) => Holds::Maybe,
        (true, false) => Holds::Yes,
    }
}
