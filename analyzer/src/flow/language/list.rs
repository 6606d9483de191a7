//! Arrays and slices: indexing, and the parts that patterns take.

use std::ops::Range;

use super::overload;
use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::domain::{Agg, List, Ptr, Reason, SHARED, Slot, State, UNIQUE, Val};
use crate::flow::context::Context;
use crate::flow::interpreter::Interpreter;
use crate::flow::transfer::escaping::{escape, escape_cell};
use crate::flow::transfer::{cells, lists, ownership};
use crate::flow::{Outcomes, one};
use crate::ir::{AggKind, PointerKind};

/// How many elements there are, if all are listed. They are not in an open list, or in one from an unseen caller,
/// where one element stands for any number.
pub(crate) fn length(agg: &Agg) -> Option<usize> {
    let is_whole = agg.fields.iter().enumerate().all(|(at, field)| field.0 == Sym::position(at));
    let is_exact = agg.fields.iter().all(|field| Slot::of(&field.1).0 == Slot::One);
    (is_whole && is_exact && agg.missing == Val::UNKNOWN).then_some(agg.fields.len())
}

fn is_open(list: &Val) -> bool {
    List::of(list).is_some_and(|list| list.is_open())
}

pub(crate) fn element_at(
    interp: &mut Interpreter<'_>,
    mut state: State,
    base: Ptr,
    index: &Val,
    hops: usize,
) -> Outcomes {
    let base = Ptr { kind: PointerKind::Place, ..cells::peel(&mut interp.cx, &mut state, base) };
    ownership::touch(&mut interp.cx, &mut state, base.obj, None);
    let list = cells::materialise(&mut interp.cx, &mut state, base);
    let adt = interp.layout.adt_of(&state, &list);
    let methods = adt.map(|adt| interp.program.candidates(adt, sym::INDEX)).unwrap_or_default();
    if !methods.is_empty() {
        let Some(method) = overload::choose(&interp.cx, &state, &methods, std::slice::from_ref(index), 1) else {
            let unknown = interp.call_unseen(state, vec![base.with(SHARED), index.clone()]);
            return interp.then(unknown, |_, mut state, _| {
                let element = state.elsewhere();
                one(state, Val::Ptr(element))
            });
        };
        let element = interp.call_function(state, method, vec![base.with(UNIQUE), index.clone()], None);
        return interp.then(element, |this, mut state, pointer| {
            let holder = state.temporary(pointer);
            this.deref(state, holder)
        });
    } else if adt.is_some_and(|adt| interp.program.deref_of(adt).is_some()) {
        return interp
            .through_deref(state, base, hops, |this, state, target| element_at(this, state, target, index, hops - 1));
    }
    let element = match (list, index) {
        // `list[..]`
        (list @ Val::Agg(_), Val::Nothing) if interp.layout.has_glue(&list) => {
            subslice(&mut interp.cx, &mut state, base, 0, 0)
        }
        (_, Val::Nothing) => base,
        (Val::Lazy(_), _) => state.elsewhere(),
        (list, &Val::Int(position)) if (0..bounds::SLOTS as i64).contains(&position) && !is_open(&list) => {
            return interp.project_field(state, base, Sym::position(position as usize), hops);
        }
        (list, Val::Int(_) | Val::Ptr(_) | Val::Lazy(_))
            if let Some(list) = List::of(&list)
                && !interp.layout.has_glue(index) =>
        {
            return each_element(&mut interp.cx, state, base, &list, index);
        }
        // `list[1..3]`
        (Val::Agg(list), _)
            if let Some(length) = length(&list)
                && let Some(part) = part_of(&interp.cx, index, length) =>
        {
            subslice(&mut interp.cx, &mut state, base, part.start, length - part.end)
        }
        _ => lose_elements(&mut interp.cx, &mut state, base),
    };
    if interp.layout.has_glue(index) {
        escape(&mut interp.cx, &mut state, index, Reason::UnseenCode);
    }
    one(state, Val::Ptr(element))
}

/// The states in which the index is that of each element, with the element's address.
fn each_element(cx: &mut Context<'_>, state: State, base: Ptr, list: &List, index: &Val) -> Outcomes {
    let located = lists::locate(cx, state, base, list, index).into_iter().map(|(mut state, slot)| {
        let element = match slot {
            Some(slot) => lists::element(cx, &state, base, slot),
            None => state.elsewhere(),
        };
        (state, Val::Ptr(element))
    });
    located.collect()
}

/// The indexes that a range covers in a list of this length, if its bounds are known and within that.
pub(crate) fn part_of(cx: &Context<'_>, range: &Val, length: usize) -> Option<Range<usize>> {
    let Val::Agg(range) = range else { return None };
    let bound = |name, absent| match range.field(name) {
        Some(&Val::Int(bound)) => usize::try_from(bound).ok(),
        Some(_) => None,
        None => Some(absent),
    };
    let is_inclusive = range.adt() == Some(cx.program.library().range_inclusive);
    let (start, end) = (bound(sym::START, 0)?, bound(sym::END, length)? + usize::from(is_inclusive));
    (start <= end && end <= length).then_some(start..end)
}

/// Some part of the list is used, and it is not known which.
fn lose_elements(cx: &mut Context<'_>, state: &mut State, list: Ptr) -> Ptr {
    escape_cell(cx, state, list, Reason::UnknownElement);
    state.elsewhere()
}

/// Continues with the tuple or list that is at `base`, or behind the `Vec` or `Box` there.
pub(crate) fn with_elements(
    interp: &mut Interpreter<'_>,
    mut state: State,
    base: Ptr,
    hops: usize,
    part: &impl Fn(&mut Interpreter<'_>, &mut State, Ptr) -> Ptr,
) -> Outcomes {
    let value = cells::materialise(&mut interp.cx, &mut state, base);
    let is_smart = |adt| interp.program.is_model(adt) && interp.program.deref_of(adt).is_some();
    if interp.layout.adt_of(&state, &value).is_some_and(is_smart) {
        return interp.through_deref(state, base, hops, |this, state, target| {
            with_elements(this, state, Ptr { kind: base.kind, ..target }, hops - 1, part)
        });
    }
    let part = part(interp, &mut state, base);
    one(state, Val::Ptr(part))
}

fn known_length(cx: &Context<'_>, state: &State, cell: Ptr) -> Option<usize> {
    if let Val::Agg(agg) = cx.layout.read(state, cell) { length(&agg) } else { None }
}

/// The address of the element that has `count` more after it.
pub(crate) fn counted_from_end(cx: &mut Context<'_>, state: &mut State, base: Ptr, count: usize) -> Ptr {
    match known_length(cx, state, base).and_then(|length| length.checked_sub(count + 1)) {
        Some(position) => cx.layout.element(state, base, Sym::position(position)),
        None => lose_elements(cx, state, base),
    }
}

/// The `rest` of `let [_, rest @ ..] = &mut all`: a list without the first `before` and the last `after` elements.
/// Its elements are aliases, so that `rest[0] = new` drops `all[1]`. Only a list of owners gets this; the elements
/// of any other stop being tracked. Test: `language/subslice_is_a_view`.
pub(crate) fn subslice(cx: &mut Context<'_>, state: &mut State, base: Ptr, before: usize, after: usize) -> Ptr {
    let length = known_length(cx, state, base).filter(|_| cx.layout.has_glue(&cx.layout.read(state, base)));
    let Some(end) = length.and_then(|length| length.checked_sub(after)) else {
        return lose_elements(cx, state, base);
    };
    let elements: Vec<_> =
        (before..end).map(|at| Val::alias(cx.layout.element(state, base, Sym::position(at)))).collect();
    Ptr { kind: base.kind, ..state.temporary(Val::positional(AggKind::List, elements)) }
}

/// Whether the list in the cell is a slice and not an array: part of another list, or a `Vec`'s buffer. A slice
/// cannot be moved, so `v[..].into_iter()` borrows it. Test: `language/slice_into_iter`.
pub(crate) fn is_slice(cx: &Context<'_>, state: &State, cell: Ptr) -> bool {
    let Val::Agg(list) = cx.layout.read(state, cell) else { return false };
    list.is_subslice() || (list.shape == AggKind::List && cell.is_whole() && !state[cell.obj].origin().is_cell())
}

/// Moves the elements of a subslice out of their list. `None` if the value is no subslice.
pub(crate) fn take_subslice(cx: &mut Context<'_>, state: &mut State, value: &Val) -> Option<Val> {
    let list = match value {
        Val::Agg(list) if list.is_subslice() => list,
        _ => return None,
    };
    let cells = list.fields.iter().filter_map(|field| field.1.as_alias());
    Some(Val::positional(AggKind::List, cells.map(|cell| cells::take(cx, state, cell))))
}

/// Whether the list in `cell` has `count` elements, or with `or_more` at least so many.
pub(crate) fn has_length(cx: &Context<'_>, state: &State, cell: Ptr, count: usize, or_more: bool) -> Val {
    match cx.layout.read(state, cell) {
        Val::Agg(list)
            if list.shape == AggKind::List
                && let Some(length) = length(&list) =>
        {
            Val::Int((length == count || (or_more && length > count)).into())
        }
        _ => Val::UNKNOWN,
    }
}
