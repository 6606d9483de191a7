//! What is known about a symbolic number: an interval with a few holes.

use std::fmt;

use crate::ir::Operator;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Range {
    low: i64,
    high: i64,
    /// The excluded values among the 32 from `FIRST_HOLE` on, one bit each.
    holes: u32,
    /// The last excluded value outside those, or 0.
    far_hole: i32,
}

const FIRST_HOLE: i64 = -8;

impl Operator {
    pub(crate) fn is_comparison(self) -> bool {
        self.negated().is_some()
    }

    pub(crate) fn negated(self) -> Option<Operator> {
        Some(match self {
            Operator::Eq => Operator::Ne,
            Operator::Ne => Operator::Eq,
            Operator::Lt => Operator::Ge,
            Operator::Ge => Operator::Lt,
            Operator::Gt => Operator::Le,
            Operator::Le => Operator::Gt,
            _ => return None,
        })
    }

    /// The operator that gives the same result when the operands change places.
    pub(crate) fn mirrored(self) -> Option<Operator> {
        Some(match self {
            Operator::Lt => Operator::Gt,
            Operator::Gt => Operator::Lt,
            Operator::Le => Operator::Ge,
            Operator::Ge => Operator::Le,
            Operator::Sub
            | Operator::Div
            | Operator::Rem
            | Operator::Shl
            | Operator::Shr
            | Operator::Not
            | Operator::Neg => {
                return None;
            }
            _ => self,
        })
    }

    pub(crate) fn apply(self, left: i64, right: i64) -> Option<i64> {
        Some(match self {
            Operator::Eq => (left == right).into(),
            Operator::Ne => (left != right).into(),
            Operator::Lt => (left < right).into(),
            Operator::Le => (left <= right).into(),
            Operator::Gt => (left > right).into(),
            Operator::Ge => (left >= right).into(),
            Operator::Add => left.checked_add(right)?,
            Operator::Sub => left.checked_sub(right)?,
            Operator::Mul => left.checked_mul(right)?,
            Operator::Div => left.checked_div(right)?,
            Operator::Rem => left.checked_rem(right)?,
            Operator::And => left & right,
            Operator::Or => left | right,
            Operator::Xor => left ^ right,
            Operator::Shl => left.checked_shl(right.try_into().ok()?)?,
            Operator::Shr => left.checked_shr(right.try_into().ok()?)?,
            Operator::Not if left == 0 || left == 1 => 1 - left,
            Operator::Not => !left,
            Operator::Neg => left.checked_neg()?,
        })
    }
}

impl Range {
    pub(crate) const ANY: Range = Range { low: i64::MIN, high: i64::MAX, holes: 0, far_hole: 0 };
    pub(crate) const NONZERO: Range = Range { holes: 1 << -FIRST_HOLE, ..Range::ANY };
    pub(crate) const BOOL: Range = Range { low: 0, high: 1, ..Range::ANY };

    pub(crate) fn at_least(low: i64) -> Range {
        Range { low, ..Range::ANY }
    }

    pub(crate) fn low(self) -> i64 {
        self.low
    }

    /// The range of `-number`. Of the holes, it keeps only that at zero.
    pub(crate) fn negated(self) -> Range {
        let flip = |bound: i64| if bound == i64::MAX { i64::MIN } else { bound.saturating_neg() };
        let flipped = Range { low: flip(self.high), high: flip(self.low), ..Range::ANY };
        if self.excludes_zero() { flipped.refine(Operator::Ne, 0).unwrap_or(flipped) } else { flipped }
    }

    pub(crate) fn only_value(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub(crate) fn excludes_zero(self) -> bool {
        self.decide(Operator::Ne, 0) == Some(true)
    }

    /// Whether the number can be a live pointer or handle: not null, a sentinel or an error code.
    pub(crate) fn can_be_resource(self) -> bool {
        self.high > 0 && self.low != self.high
    }

    fn bit(value: i64) -> Option<u32> {
        1u32.checked_shl(value.checked_sub(FIRST_HOLE)?.try_into().ok()?)
    }

    fn is_hole(self, value: i64) -> bool {
        Range::bit(value).map_or(value == i64::from(self.far_hole), |bit| self.holes & bit != 0)
    }

    /// The part of the range that compares so with `constant`, unless there is none.
    pub(crate) fn refine(mut self, operator: Operator, constant: i64) -> Option<Range> {
        match operator {
            Operator::Eq => (self.low, self.high) = (self.low.max(constant), self.high.min(constant)),
            Operator::Lt => self.high = self.high.min(constant.checked_sub(1)?),
            Operator::Le => self.high = self.high.min(constant),
            Operator::Gt => self.low = self.low.max(constant.checked_add(1)?),
            Operator::Ge => self.low = self.low.max(constant),
            _ if constant < self.low || constant > self.high => {}
            _ if self.low == self.high => return None,
            _ => match Range::bit(constant) {
                Some(bit) => self.holes |= bit,
                None => self.far_hole = constant.try_into().unwrap_or(self.far_hole),
            },
        }
        while self.low <= self.high && self.is_hole(self.low) {
            self.low += 1;
        }
        while self.low <= self.high && self.is_hole(self.high) {
            self.high -= 1;
        }
        // Equal sets must be equal ranges, or states that are the same would not merge.
        let inside = |value: i64| self.low < value && value < self.high;
        self.holes &=
            (0..32).filter(|&bit| self.holes != 0 && inside(FIRST_HOLE + bit)).map(|bit| 1 << bit).sum::<u32>();
        self.far_hole *= i32::from(inside(self.far_hole.into()));
        (self.low <= self.high).then_some(self)
    }

    /// The result of the comparison, if it is the same throughout.
    pub(crate) fn decide(self, operator: Operator, constant: i64) -> Option<bool> {
        let can = |operator| self.refine(operator, constant).is_some();
        let (holds, fails) = (can(operator), can(operator.negated()?));
        (holds != fails).then_some(holds)
    }
}

/// As in `1..`, `..=-1`, or `.. but 0`.
impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.low > i64::MIN {
            write!(f, "{}", self.low)?;
        }
        f.write_str("..")?;
        if self.high < i64::MAX {
            write!(f, "={}", self.high)?;
        }
        let near = (FIRST_HOLE..FIRST_HOLE + 32).filter(|&value| self.is_hole(value));
        near.chain((self.far_hole != 0).then_some(self.far_hole.into())).try_for_each(|hole| write!(f, " but {hole}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_refinements_keep_exactly_the_numbers_that_pass_both() {
        let operators = [Operator::Eq, Operator::Ne, Operator::Lt, Operator::Le, Operator::Gt, Operator::Ge];
        let tests = || operators.into_iter().flat_map(|operator| (-2..=2).map(move |constant| (operator, constant)));
        for (first, second) in tests().flat_map(|first| tests().map(move |second| (first, second))) {
            let range = Range::ANY.refine(first.0, first.1).and_then(|range| range.refine(second.0, second.1));
            for number in -4..=4 {
                let passes = [first, second].iter().all(|test| test.0.apply(number, test.1) == Some(1));
                let kept = range.and_then(|range| range.refine(Operator::Eq, number)).is_some();
                assert_eq!(kept, passes, "{number} after {first:?} and {second:?}");
            }
        }
    }
}
