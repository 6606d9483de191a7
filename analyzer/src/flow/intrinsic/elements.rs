//! The intrinsics that collections, slices and ranges are written in.

use super::keys;
use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::domain::{Agg, List, ObjId, Origin, Ptr, Question, RAW, Range, Reason, Slot, State, UNIQUE, Val};
use crate::flow::context::Context;
use crate::flow::language::list::part_of;
use crate::flow::transfer::duties;
use crate::flow::transfer::escaping::{escape, escape_cell};
use crate::flow::transfer::lists::{self, Located, Worth};
use crate::flow::transfer::{arithmetic, cells, ownership};
use crate::flow::{Outcomes, one};
use crate::ir::{AggKind, ListIntrinsic, Operator};

/// A buffer with no room to spare has an answer to this, which it forgets like any other when it changes.
const IS_FULL: Question = Question::Method(sym::BLOCK);

/// The next index of a range. In `for i in 0..n`, `i` is 0, then 1, then any number from 2 on, so that the loop
/// reaches a fixpoint. A constant `n` is counted further: to its end, or until a list that the loop fills is open.
pub(crate) fn step_range(cx: &mut Context<'_>, mut state: State, index: Val, end: &Val) -> Outcomes {
    let later = |from: i64| Range::at_least(from.min(cx.counts_to() + 1));
    let range = match (&index, end) {
        (&Val::Int(index @ 0..), &Val::Int(end)) => {
            if index >= end - 1 || (cx.keeps_paths_apart() && index <= bounds::SEPARATE_COUNT + 1) || index == 0 {
                return one(state, Val::Int(index.saturating_add(1)));
            }
            // There is at least one more round.
            later(index + 1).refine(Operator::Lt, end).unwrap_or(Range::ANY)
        }
        (&Val::Int(index @ 1..), _) => later(index.saturating_add(1)),
        _ => return arithmetic::binary(cx, state, Operator::Add, index, Val::Int(1)),
    };
    let next = state.number(range);
    one(state, next)
}

/// `args` are those after the list.
pub(crate) fn on_list(
    cx: &mut Context<'_>,
    mut state: State,
    name: ListIntrinsic,
    cell: Ptr,
    args: &[Val],
) -> Outcomes {
    let cell = cells::peel(cx, &mut state, cell);
    let value = cells::materialise(cx, &mut state, cell);
    let (list, argument) = (List::of(&value), args.first().cloned().unwrap_or(Val::UNKNOWN));
    let slot = if let Val::Int(slot) = argument { usize::try_from(slot).ok() } else { None };
    // An unseen caller's list shows one element, and may have any number.
    let is_callers = matches!(&value, Val::Agg(list) if list.missing != Val::UNKNOWN);
    let result = match (name, list) {
        (ListIntrinsic::IsKnown, list) => Val::Int(list.is_some().into()),
        (ListIntrinsic::Slots, Some(list)) => Val::Int(list.0.len() as i64),
        (ListIntrinsic::Length, Some(list)) if !list.is_open() && !is_callers => Val::Int(list.0.len() as i64),
        (ListIntrinsic::Length, list) => {
            let list = list.filter(|_| !is_callers);
            let length = arithmetic::answer(&mut state, cell.obj, Sym::position(0));
            if let Some(obj) = length.as_object().filter(|&obj| list.is_some() && state[obj].range() == Range::ANY) {
                state[obj].set_range(Range::at_least(list.map_or(0, |list| list.exact() as i64) + 1));
            }
            length
        }
        (ListIntrinsic::First, Some(_)) if matches!(&value, Val::Agg(list) if list.is_subslice()) => {
            escape_cell(cx, &mut state, cell, Reason::UnknownElement);
            Val::UNKNOWN
        }
        (ListIntrinsic::First, Some(list)) if list.exact() > 0 && !matches!(list.0[0].1, Val::Int(1..)) => {
            cx.layout.child(cell, Sym::position(0)).with(RAW)
        }
        (ListIntrinsic::First, _) => cell.with(RAW),
        (ListIntrinsic::Locate, Some(list)) => return as_slots(lists::locate(cx, state, cell, &list, &argument)),
        (ListIntrinsic::LocateLast, Some(list)) => return as_slots(lists::locate_last(cx, state, cell, &list)),
        (ListIntrinsic::FindKey, Some(list)) => return keys::find(cx, state, cell, &list, &argument),
        (ListIntrinsic::ExactKey, Some(list)) => keys::find_exactly(cx, &list, &argument),
        (ListIntrinsic::PlaceKey, Some(list)) => Val::Int(keys::place(cx, &list, &argument) as i64),
        (ListIntrinsic::TakeElements, _) => {
            replace(cx, &mut state, cell, List(Vec::new()));
            value
        }
        (ListIntrinsic::Part, Some(list))
            if let Some(part) = part_of(cx, &argument, list.0.len()).filter(|_| !list.is_open() && !is_callers) =>
        {
            Val::positional(AggKind::Tuple, [part.start, part.end].map(|bound| Val::Int(bound as i64)))
        }
        (ListIntrinsic::Fill, _) => {
            state[cell.obj].relations_mut().add_answer(IS_FULL, Val::Int(1));
            Val::Nothing
        }
        (ListIntrinsic::IsFull, _) => Val::Int(state[cell.obj].relations().answer(&IS_FULL).is_some().into()),
        (ListIntrinsic::IsMany, list) => Val::Int(
            list.zip(slot).is_some_and(|(list, slot)| list.0.get(slot).is_some_and(|it| it.0 == Slot::Many)).into(),
        ),
        (ListIntrinsic::Slot, Some(list)) if let Some(slot) = slot.filter(|&slot| slot < list.0.len()) => {
            lists::element(cx, &state, cell, slot).with(UNIQUE)
        }
        (ListIntrinsic::Remove, Some(list)) if let Some(slot) = slot.filter(|&slot| slot < list.0.len()) => {
            return remove(cx, state, cell, list, slot);
        }
        (ListIntrinsic::Insert, Some(mut list))
            if let (Some(slot), [_, new]) = (slot.filter(|&slot| slot <= list.0.len()), args)
                && has_room(cx, &state, &list, new) =>
        {
            ownership::note_holder(cx, &mut state, new);
            duties::pass_bare(cx, &mut state, new);
            if slot < list.0.len() {
                list.forget_places();
            }
            list.0.insert(slot, (Slot::One, new.clone()));
            replace(cx, &mut state, cell, list);
            Val::Nothing
        }
        _ => {
            args.iter().for_each(|arg| escape(cx, &mut state, arg, Reason::UnknownElement));
            return lists::lose(cx, state, cell).into_iter().map(|(state, _)| (state, Val::UNKNOWN)).collect();
        }
    };
    one(state, result)
}

fn as_slots(located: Located) -> Outcomes {
    located.into_iter().map(|(state, slot)| (state, Val::Int(slot.map_or(-1, |slot| slot as i64)))).collect()
}

/// Whether the list is still followed once it has the new element.
fn has_room(cx: &Context<'_>, state: &State, list: &List, new: &Val) -> bool {
    let is_owner = |element| lists::worth(cx, state, element) == Worth::Owner;
    let has_owner = || list.0.iter().any(|found| is_owner(&found.1));
    match list.0.len() {
        ..bounds::PLAIN_SLOTS => is_worth_following(cx, state, new) || is_owner(new) || has_owner(),
        bounds::PLAIN_SLOTS..bounds::SLOTS => is_owner(new) || (!matches!(new, Val::Ptr(_)) && has_owner()),
        _ => false,
    }
}

/// A list of plain data would only multiply the states. Flags are kept, since they may say who owns what.
fn is_worth_following(cx: &Context<'_>, state: &State, element: &Val) -> bool {
    let is_tracked = |obj: ObjId| match state[obj].origin() {
        Origin::FromCaller => state[obj].is_owned(),
        Origin::Untracked | Origin::Global => cx.layout.has_glue(state[obj].content()),
        _ => true,
    };
    let is_code = |value: &Val| matches!(value, Val::Function(_) | Val::Named(_));
    let has_code =
        matches!(element, Val::Agg(agg) if agg.shape.is_code() || agg.fields.iter().any(|it| is_code(&it.1)));
    // `None` or `Event::Redraw`, where a later element may be a variant with an owner.
    let may_own =
        |agg: &Agg, adt| (adt == cx.program.library().option && agg.fields.is_empty()) || cx.program.adt_has_glue(adt);
    let is_empty = matches!(element, Val::Agg(agg) if agg.adt().is_some_and(|adt| may_own(agg, adt)));
    matches!(element, Val::Int(0..=1))
        || is_code(element)
        || has_code
        || is_empty
        || element.any_object(&is_tracked)
        || cx.layout.has_glue(element)
}

fn replace(cx: &Context<'_>, state: &mut State, cell: Ptr, list: List) {
    cx.layout.write(state, cell, list.into_value());
    state[cell.obj].forget_method_answers();
}

/// A sample gives either the last of the elements that it stands for, or one of several.
fn remove(cx: &mut Context<'_>, mut state: State, cell: Ptr, mut list: List, slot: usize) -> Outcomes {
    let mut outcomes = Outcomes::new();
    let is_many = list.0[slot].0 == Slot::Many;
    if slot + 1 < list.0.len() {
        list.forget_places();
    }
    if is_many {
        let mut state = state.clone();
        let copy = lists::another(cx, &mut state, &list.0[slot].1);
        replace(cx, &mut state, cell, list.clone());
        outcomes.push((state, copy));
    }
    let removed = list.0.remove(slot).1;
    replace(cx, &mut state, cell, list);
    outcomes.push((state, removed));
    outcomes
}
