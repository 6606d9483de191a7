//! The conditions of a contract: those on its arguments, and those on its result.

use finalint_rules::contract::{Constant, Param, Success, Test, When, constant};

use super::call::CCall;
use super::value;
use crate::domain::{Range, State, Status, Val};
use crate::flow::context::Context;
use crate::flow::transfer::{arithmetic, branch};
use crate::foreign::Contract;
use crate::ir::Operator;

/// Whether the arguments meet the condition, in each state where that can be told. `on` is the parameter whose cell
/// is `"empty"` or `"filled"`.
pub(super) fn on_arguments(
    cx: &mut Context<'_>,
    state: State,
    call: &CCall,
    when: &When,
    on: Param,
) -> Vec<(State, Option<bool>)> {
    let mut sides = vec![(state, Some(true))];
    for part in when.parts() {
        let narrow = |(state, so_far): (State, Option<bool>)| match so_far {
            Some(false) => vec![(state, so_far)],
            _ => {
                let both = |passes: Option<bool>| if passes == Some(true) { so_far } else { passes };
                test_part(cx, state, call, part, on).into_iter().map(|(state, passes)| (state, both(passes))).collect()
            }
        };
        sides = sides.into_iter().flat_map(narrow).collect();
    }
    sides
}

fn test_part(
    cx: &mut Context<'_>,
    mut state: State,
    call: &CCall,
    part: &When,
    on: Param,
) -> Vec<(State, Option<bool>)> {
    match part {
        When::Argument { param, test } => test_argument(cx, state, call.argument(cx.program, *param), test),
        When::Assumed { param, test, otherwise } => {
            let passes = match test_argument(cx, state.clone(), call.argument(cx.program, *param), test)[..] {
                [(_, Some(passes))] => passes,
                _ => *otherwise,
            };
            vec![(state, Some(passes))]
        }
        When::Empty | When::Filled => match value::held_at(cx, &mut state, call, on) {
            Some(held) => {
                let sides = branch::split(cx, state, &held).into_iter();
                sides.map(|(state, is_filled)| (state, Some(is_filled == (*part == When::Filled)))).collect()
            }
            None => vec![(state, None)],
        },
        _ => vec![(state, Some(true))],
    }
}

/// Whether the argument passes, in each state where that can be told.
fn test_argument(cx: &mut Context<'_>, state: State, argument: Val, test: &Test) -> Vec<(State, Option<bool>)> {
    let (operator, wanted, is_nonzero) = match test {
        Test::Has(bits) => (Operator::And, bits, true),
        Test::Lacks(bits) => (Operator::And, bits, false),
        Test::Equals(value) => (Operator::Eq, value, true),
        Test::Differs(value) => (Operator::Eq, value, false),
        _ => unreachable!(),
    };
    let wanted = match wanted {
        Constant::Number(number) => Val::Int(*number),
        Constant::Name(name) => constant(name).map_or_else(|| Val::Named(cx.program.symbols.intern(name)), Val::Int),
        _ => unreachable!(),
    };
    // Constants of an unread crate have no known value, so they are compared by name: an argument `sys::APPEND` is
    // taken to have the flag `APPEND`, and no other.
    if matches!(argument, Val::Named(_))
        && matches!(test, Test::Has(Constant::Name(_)) | Test::Lacks(Constant::Name(_)))
        || argument == wanted && operator == Operator::Eq
    {
        return vec![(state, Some((argument == wanted) == is_nonzero))];
    }
    let mut sides = Vec::new();
    for (state, result) in arithmetic::binary(cx, state, operator, argument, wanted) {
        match result {
            Val::Int(result) => sides.push((state, Some((result != 0) == is_nonzero))),
            Val::Test(..) => sides.extend(
                branch::split(cx, state, &result).into_iter().map(|(state, side)| (state, Some(side == is_nonzero))),
            ),
            _ => sides.push((state, None)),
        }
    }
    sides
}

/// A set of results that a contract treats alike.
#[derive(Clone, Copy)]
pub(super) struct Results {
    pub(super) range: Range,
    pub(super) status: Option<Status>,
}

impl Results {
    /// All the sets that the conditions tell apart: success from failure, and each code that is named from the rest.
    pub(super) fn all<'w>(contract: &Contract, conditions: impl Iterator<Item = &'w When>) -> Vec<Results> {
        let parts: Vec<_> = conditions.flat_map(When::parts).collect();
        let mut sets = vec![Results { range: Range::ANY, status: None }];
        if !parts.iter().any(|part| matches!(part, When::Success | When::Failure) || code(part).is_some()) {
            return sets;
        }
        if let Some(success) = contract.written.success {
            let set =
                |succeeded| Results { range: results(success, succeeded), status: Some(Status { success, succeeded }) };
            sets = vec![set(true), set(false)];
        }
        for code in parts.into_iter().filter_map(code) {
            let split = |set: Results| {
                let ranges =
                    [Operator::Eq, Operator::Ne].into_iter().filter_map(move |test| set.range.refine(test, code));
                ranges.map(move |range| Results { range, ..set })
            };
            sets = sets.into_iter().flat_map(split).collect();
        }
        sets
    }

    pub(super) fn is_failure(self) -> bool {
        self.status.is_some_and(|status| !status.succeeded)
    }

    /// Whether these results meet the condition. `None` if it names a code whose value is not known.
    pub(super) fn meet(self, when: &When) -> Option<bool> {
        let meets = |part: &When| match part {
            When::Success => Some(!self.is_failure()),
            When::Failure => Some(self.is_failure()),
            When::Result(_) => Some(self.range.only_value() == Some(code(part)?)),
            When::ResultNot(_) => Some(self.range.only_value() != Some(code(part)?)),
            _ => Some(true),
        };
        let answers: Vec<_> = when.parts().iter().map(meets).collect();
        if answers.contains(&Some(false)) {
            Some(false)
        } else {
            answers.into_iter().all(|it| it.is_some()).then_some(true)
        }
    }
}

fn code(part: &When) -> Option<i64> {
    match part {
        When::Result(Constant::Number(code)) | When::ResultNot(Constant::Number(code)) => Some(*code),
        When::Result(Constant::Name(name)) | When::ResultNot(Constant::Name(name)) => constant(name),
        _ => None,
    }
}

fn results(success: Success, succeeded: bool) -> Range {
    let test = match success {
        Success::Zero => Operator::Eq,
        Success::Nonnegative => Operator::Ge,
        Success::Positive => Operator::Gt,
        Success::Nonzero => Operator::Ne,
        _ => unreachable!(),
    };
    Range::ANY.refine(if succeeded { test } else { test.negated().unwrap_or(test) }, 0).unwrap_or(Range::ANY)
}
