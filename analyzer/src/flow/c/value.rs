//! The values that a contract says C returns or stores.

use finalint_rules::contract::{Param, Value};

use super::call::CCall;
use super::clause::made_as;
use super::{effect, keeping};
use crate::domain::{Origin, Range, State, Until, Val};
use crate::flow::context::Context;
use crate::flow::transfer::{cells, loans, pointers};
use crate::foreign::CUse;

/// The offset by which `strsep` advances a pointer, or at which `strchr` finds something. It is positive and
/// otherwise unknown, so it is larger than that of any element that is tracked by itself.
pub(super) const SOME_WAY_ON: Val = Val::Int(i64::MAX);

pub(super) fn made(cx: &mut Context<'_>, state: &mut State, call: &CCall, value: Value, c: Option<CUse>) -> Val {
    let program = cx.program;
    let argument = |param| call.argument(program, param);
    match value {
        Value::New => made_as(cx, state, Origin::Fresh, c),
        Value::Lent => made_as(cx, state, Origin::Lent, c),
        // A statement's `Drop` may ask for its connection in order to close that too.
        // Test: `system_libraries/sqlite_parent_closed_in_drop`.
        Value::Parent if !cx.is_finalising() => made_as(cx, state, Origin::Lent, c),
        Value::LentBy(lender) => loan(cx, state, &argument(lender), Until::Freed, c),
        Value::LentUntilChanged(lender) => loan(cx, state, &argument(lender), Until::Changed, c),
        Value::Null => Val::Int(0),
        // Given no buffer, such a function may allocate one. Unless the contract says so, the result falls through to
        // the untracked case. Test: `drop_shapes/result_is_the_argument`.
        Value::Argument(param) if argument(param) != Val::Int(0) => argument(param),
        Value::Into(param) if let Some(block) = argument(param).as_ptr().filter(|ptr| ptr.is_whole()) => {
            let inside = pointers::offset(cx, state, block, &SOME_WAY_ON);
            if let Some(obj) = inside.as_object() {
                // It may be null, as when `strchr` finds nothing.
                state[obj].set_range(Range::ANY);
                state[obj].history_mut().made = cx.here(c);
            }
            inside
        }
        Value::Stored(param) if argument(param) == Val::Int(0) => made_as(cx, state, Origin::Fresh, c),
        Value::Stored(param) if let Some(held) = held_at(cx, state, call, param) => held,
        Value::InSlot(slot) if let Some(held) = keeping::load(cx, state, call, slot) => held,
        _ => made_as(cx, state, Origin::Untracked, c),
    }
}

/// The pointer in the cell whose address is the argument.
pub(super) fn held_at(cx: &mut Context<'_>, state: &mut State, call: &CCall, param: Param) -> Option<Val> {
    let cell = effect::innermost_cell(cx, state, call.argument(cx.program, param).as_ptr()?);
    let held = cells::copy_of(cx, state, cell);
    Some(cx.layout.as_address(&held).unwrap_or(held)).filter(|held| matches!(held, Val::Ptr(_) | Val::Int(_)))
}

fn loan(cx: &mut Context<'_>, state: &mut State, lender: &Val, until: Until, c: Option<CUse>) -> Val {
    let loan = made_as(cx, state, Origin::Lent, c);
    if let Some((lender, loan)) = lender.as_object().zip(loan.as_object()) {
        loans::lend(state, lender, loan, until);
    }
    loan
}
