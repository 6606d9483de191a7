//! The intrinsics that `Vec`, slices and ranges are written in.

use crate::base::bounds;
use crate::base::symbol::Sym;
use crate::domain::{Agg, ObjId, Origin, Ptr, RAW, Range, Reason, State, Val};
use crate::flow::context::Context;
use crate::flow::transfer::escaping::{escape, escape_cell};
use crate::flow::transfer::{arithmetic, cells, ownership};
use crate::flow::{Outcomes, one};
use crate::ir::{AggKind, Intrinsic, Operator};

/// The next index of a range. In `for i in 0..n`, unless `n` is a small constant, `i` is 0, then 1, then any number
/// from 2 on, so that the loop reaches a fixpoint.
pub(crate) fn step_range(cx: &mut Context<'_>, mut state: State, index: Val, end: &Val) -> Outcomes {
    let is_short = matches!(*end, Val::Int(end) if end <= cx.counts_to());
    if !is_short && matches!(index, Val::Int(1..)) {
        let later = state.number(Range::at_least(2));
        return one(state, later);
    }
    arithmetic::binary(cx, state, Operator::Add, index, Val::Int(1))
}

pub(crate) fn on_list(cx: &mut Context<'_>, state: &mut State, name: Intrinsic, cell: Ptr, argument: Val) -> Val {
    let cell = cells::peel(cx, state, cell);
    let list = match cells::materialise(cx, state, cell) {
        Val::Agg(list)
            if list.shape == AggKind::List
                && list.fields.iter().enumerate().all(|(at, field)| field.0 == Sym::position(at)) =>
        {
            Some(list)
        }
        _ => None,
    };
    let is_tracked = |obj: ObjId| match state[obj].origin() {
        Origin::FromCaller => state[obj].is_owned(),
        Origin::Untracked | Origin::Global => cx.layout.has_glue(state[obj].content()),
        _ => true,
    };
    let is_worth_following =
        matches!(argument, Val::Int(0..=1)) || argument.any_object(&is_tracked) || cx.layout.has_glue(&argument);
    let elements = |list: &Agg| list.fields.iter().map(|field| field.1.clone()).collect::<Vec<_>>();
    match (name, list) {
        (Intrinsic::IsKnown, list) => Val::Int(list.is_some().into()),
        (Intrinsic::Length, Some(list)) => Val::Int(list.fields.len() as i64),
        (Intrinsic::Length, None) => arithmetic::answer(state, cell.obj, Sym::position(0)),
        (Intrinsic::First, Some(list)) if list.is_subslice() => {
            escape_cell(cx, state, cell, Reason::UnknownElement);
            Val::UNKNOWN
        }
        (Intrinsic::First, Some(list)) if !list.fields.is_empty() && !matches!(list.fields[0].1, Val::Int(1..)) => {
            cx.layout.child(cell, Sym::position(0)).with(RAW)
        }
        (Intrinsic::First, _) => cell.with(RAW),
        (Intrinsic::Push, Some(list)) if list.fields.len() < bounds::PUSHED_ELEMENTS && is_worth_following => {
            ownership::note_holder(cx, state, &argument);
            cx.layout.write(state, cell, Val::positional(AggKind::List, elements(&list).into_iter().chain([argument])));
            Val::Nothing
        }
        (Intrinsic::Remove, Some(list))
            if let Val::Int(at) = argument
                && (at as usize) < list.fields.len() =>
        {
            let mut rest = elements(&list);
            let removed = rest.remove(at as usize);
            cx.layout.write(state, cell, Val::positional(AggKind::List, rest));
            removed
        }
        _ => {
            escape_cell(cx, state, cell, Reason::UnknownElement);
            escape(cx, state, &argument, Reason::UnknownElement);
            state[cell.obj].forget_method_answers();
            Val::UNKNOWN
        }
    }
}
