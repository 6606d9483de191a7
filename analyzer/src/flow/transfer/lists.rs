//! Finds elements by index, and folds the lists that grow in a loop. `domain/list.rs` says what an open list is.

use rustc_hash::FxHashSet;

use super::duties;
use super::escaping::{escape, escape_cell};
use super::{arithmetic, branch, ownership};
use crate::base::bounds;
use crate::base::symbol::Sym;
use crate::domain::{Force, Instance, List, Origin, OwnerKind, Ptr, Reason, Slot, State, Val, shared_objects};
use crate::flow::context::Context;
use crate::ir::{AggKind, Operator};
use crate::syntax::rust::cfg::Does;

/// The states in which an element is in each slot. With no slot it is unknown, and the list is no longer followed.
pub(crate) type Located = Vec<(State, Option<usize>)>;

/// How much it is worth to follow an element.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Worth {
    /// Numbers, strings and the like.
    Data,
    /// It has a pointer that nobody here is known to have to free.
    Pointer,
    /// It has an owner, a new C value or a function. Only such elements are followed at any length, since a walk over
    /// a C tree would otherwise make a different list on each of its paths.
    Owner,
}

pub(crate) fn worth(cx: &Context<'_>, state: &State, element: &Val) -> Worth {
    let (mut worth, mut seen, mut pending) = (shown_worth(cx, element), FxHashSet::default(), Vec::new());
    element.objects(&mut |obj| pending.push(obj));
    while let Some(obj) = pending.pop() {
        let object = &state[obj];
        let is_rusts = object.owner().is_some_and(|owner| owner.kind == OwnerKind::Std);
        // What a C value leads to is not the element's.
        match object.origin() {
            Origin::Fresh | Origin::Runtime if !is_rusts => return Worth::Owner,
            Origin::Foreign | Origin::FromCaller | Origin::Lent
                if !is_rusts && !cx.layout.has_glue(object.content()) =>
            {
                worth = worth.max(Worth::Pointer)
            }
            _ if seen.insert(obj) => {
                worth = worth.max(shown_worth(cx, object.content()));
                object.content().objects(&mut |obj| pending.push(obj));
            }
            _ => {}
        }
    }
    worth
}

/// The same, without following pointers.
fn shown_worth(cx: &Context<'_>, value: &Val) -> Worth {
    let program = cx.program;
    match value {
        Val::Function(_) => Worth::Owner,
        Val::Lazy(lazy) if lazy.live && program.holds_owner(lazy.ty) => Worth::Owner,
        Val::Lazy(lazy) if lazy.live && cx.layout.holds_pointers(lazy.ty) => Worth::Pointer,
        Val::Agg(agg) if agg.shape.is_code() => Worth::Owner,
        Val::Agg(agg) if cx.layout.is_owner(agg) && agg.adt().is_some_and(|adt| !program.is_model(adt)) => Worth::Owner,
        Val::Agg(agg) => agg.fields.iter().map(|field| shown_worth(cx, &field.1)).max().unwrap_or(Worth::Data),
        _ => Worth::Data,
    }
}

/// The address of the element in a slot.
pub(crate) fn element(cx: &Context<'_>, state: &State, list: Ptr, slot: usize) -> Ptr {
    let field = cx.layout.element(state, list, Sym::position(slot));
    if Slot::of(&cx.layout.read(state, field)).0 == Slot::One {
        field
    } else {
        cx.layout.child(field, Sym::position(0))
    }
}

/// Another element like the sample, with resources of its own.
pub(crate) fn another(cx: &mut Context<'_>, state: &mut State, sample: &Val) -> Val {
    cx.spend(state.size() / 4);
    duties::pass_all(cx, state, sample);
    Instance::exactly(state, sample.clone()).add_to(state)
}

pub(crate) fn lose(cx: &mut Context<'_>, mut state: State, list: Ptr) -> Located {
    forget_elements(cx, &mut state, list);
    vec![(state, None)]
}

fn forget_elements(cx: &mut Context<'_>, state: &mut State, list: Ptr) {
    escape_cell(cx, state, list, Reason::UnknownElement);
    state[list.obj].forget_method_answers();
}

/// Finds the element at `index`.
pub(crate) fn locate(cx: &mut Context<'_>, state: State, cell: Ptr, list: &List, index: &Val) -> Located {
    match *index {
        Val::Int(index @ 0..) if (index as usize) < list.exact() => vec![(state, Some(index as usize))],
        Val::Int(index @ 0..) if list.is_open() => match list.0.iter().position(|it| it.0 == Slot::Placed(index)) {
            Some(slot) => vec![(state, Some(slot))],
            None => {
                let unplaced = (list.exact()..list.0.len()).filter(|&slot| !matches!(list.0[slot].0, Slot::Placed(_)));
                // A run that keeps paths apart may still have this element. A look at the like of it is cheap.
                let like = list.exact().checked_sub(1).filter(|_| !cx.keeps_paths_apart());
                let mut located = Located::from_iter(like.map(|slot| (state.clone(), Some(slot))));
                located.extend(single_out(cx, state, cell, list, unplaced.collect(), Slot::Placed(index)));
                located
            }
        },
        // A loop's counter that is no longer exact would be tried at one position in round after round.
        Val::Ptr(ptr) if state[ptr.obj].range().low() >= 2 && state[ptr.obj].range().only_value().is_none() => {
            lose(cx, state, cell)
        }
        Val::Ptr(ptr) if ptr.is_symbolic() => try_each(cx, state, cell, list, index),
        Val::Lazy(_) if list.0.len() == 1 && !list.is_open() => vec![(state, Some(0))],
        _ => lose(cx, state, cell),
    }
}

/// Finds the last element of a list that has some.
pub(crate) fn locate_last(cx: &mut Context<'_>, state: State, cell: Ptr, list: &List) -> Located {
    match list.0.iter().rposition(|found| !matches!(found.0, Slot::Placed(_))) {
        Some(last) if list.0[last].0 == Slot::One => vec![(state, Some(last))],
        _ => {
            let folded = (0..list.0.len()).filter(|&slot| list.0[slot].0 != Slot::One);
            single_out(cx, state, cell, list, folded.collect(), Slot::One)
        }
    }
}

/// Takes the wanted element to be from each of the slots in turn. A sample's copy gets a slot of the given kind.
fn single_out(
    cx: &mut Context<'_>,
    mut state: State,
    cell: Ptr,
    list: &List,
    slots: Vec<usize>,
    kind: Slot,
) -> Located {
    if slots.is_empty() || list.0.len() >= bounds::SLOTS {
        return lose(cx, state, cell);
    } else if slots.len() > 1 {
        cx.guess(&mut state, Does::PickElement);
    }
    let located = slots.into_iter().map(|slot| {
        let (mut state, mut list) = (state.clone(), list.clone());
        let found = if list.0[slot].0 == Slot::Many {
            list.0.push((kind, another(cx, &mut state, &list.0[slot].1)));
            list.0.len() - 1
        } else {
            list.0[slot].0 = kind;
            slot
        };
        cx.layout.write(&mut state, cell, list.into_value());
        (state, Some(found))
    });
    located.collect()
}

/// Tries an unknown index at each of the first few positions.
fn try_each(cx: &mut Context<'_>, mut state: State, cell: Ptr, list: &List, index: &Val) -> Located {
    let tried = list.exact().min(bounds::TRIED_ELEMENTS);
    // An index that was lost on its way may be one that the program knows to be, say, of an empty element.
    let is_lost =
        index.any_object(&|obj| state[obj].origin() == Origin::Untracked && state[obj].range().only_value().is_none());
    if is_lost && cx.keeps_paths_apart() && !are_alike(cx, &state, &list.0[..tried]) {
        cx.guess(&mut state, Does::PickElement);
    }
    let holding = |cx: &mut Context<'_>, operator, position: usize| {
        let compared = arithmetic::binary(cx, state.clone(), operator, index.clone(), Val::Int(position as i64));
        let sides = compared.into_iter().flat_map(|(state, holds)| branch::split(cx, state, &holds));
        sides.filter(|side| side.1).map(|side| side.0).collect::<Vec<_>>()
    };
    let mut located = Located::new();
    for slot in 0..tried {
        located.extend(holding(cx, Operator::Eq, slot).into_iter().map(|state| (state, Some(slot))));
    }
    if tried < list.0.len() {
        for state in holding(cx, Operator::Ge, tried) {
            located.extend(lose(cx, state, cell));
        }
    }
    located
}

fn are_alike(cx: &Context<'_>, state: &State, elements: &[(Slot, Val)]) -> bool {
    let mut all = elements.iter().map(|found| Instance::exactly(state, found.1.clone()).0);
    let Some(mut first) = all.next() else { return true };
    all.all(|other| first.join(&other, cx.layout, Force::Gentle, &|value| cx.is_watched(value)).changed.is_some())
}

/// The most elements that a list in these states has, without those that were placed.
pub(crate) fn longest<'s>(states: impl IntoIterator<Item = &'s State>) -> usize {
    states.into_iter().flat_map(State::objects).map(|(_, object)| length(object.content())).max().unwrap_or(0)
}

fn length(value: &Val) -> usize {
    match value {
        Val::Agg(agg) if agg.shape == AggKind::List => {
            agg.fields.iter().filter(|field| !matches!(Slot::of(&field.1).0, Slot::Placed(_))).count()
        }
        _ => 0,
    }
}

/// Folds each list that has grown beyond `limit`, so that a loop that fills it comes to a fixpoint.
pub(crate) fn fold_long(cx: &mut Context<'_>, state: &mut State, limit: usize) {
    let long = state.objects().filter(|(_, object)| length(object.content()) > limit);
    let long: Vec<_> = long.map(|(obj, _)| Ptr::place(obj)).collect();
    for &cell in &long {
        let value = cx.layout.read(state, cell);
        match List::of(&value).filter(|_| worth(cx, state, &value) == Worth::Owner) {
            Some(list) => fold(cx, state, cell, list, limit),
            None => forget_elements(cx, state, cell),
        }
    }
    if !long.is_empty() {
        ownership::collect(cx, state);
    }
}

fn fold(cx: &mut Context<'_>, state: &mut State, cell: Ptr, mut list: List, limit: usize) {
    let kept = list.exact().min(limit);
    while let Some(slot) = (kept..list.0.len()).find(|&slot| list.0[slot].0 == Slot::One) {
        let mut element = list.0.remove(slot).1;
        cx.layout.write(state, cell, list.clone().into_value());
        cx.spend(state.size());
        let is_plain = |&obj: &_| {
            matches!(state[obj].origin(), Origin::Literal | Origin::Untracked | Origin::Global)
                && !matches!(state[obj].content(), Val::Agg(_) | Val::Ptr(_))
        };
        let is_alone = shared_objects(state, &element).iter().all(is_plain);
        if is_alone && absorb(cx, state, &mut list, &element) {
            escape(cx, state, &element, Reason::Folded);
            continue;
        }
        // A copy of it would own what others own too, or the list has too many kinds already.
        if !is_alone || list.0.iter().filter(|found| found.0 == Slot::Many).count() >= bounds::SAMPLES {
            escape(cx, state, &element, Reason::Folded);
            element = cx.layout.unknown_like(&element);
        }
        if !list.0.contains(&(Slot::Many, element.clone())) {
            list.0.insert(slot, (Slot::Many, element));
        }
    }
    cx.layout.write(state, cell, list.into_value());
    state[cell.obj].forget_method_answers();
}

/// Makes a sample that is like the element stand for it too, if there is one.
fn absorb(cx: &mut Context<'_>, state: &mut State, list: &mut List, element: &Val) -> bool {
    let new = Instance::exactly(state, element.clone());
    for (_, sample) in list.0.iter_mut().filter(|found| found.0 == Slot::Many) {
        let mut joined = Instance::exactly(state, sample.clone());
        match joined.0.join(&new.0, cx.layout, Force::Gentle, &|value| cx.is_watched(value)).changed {
            None => continue,
            Some(false) => {}
            Some(true) => {
                let weaker = joined.add_to(state);
                escape(cx, state, &std::mem::replace(sample, weaker), Reason::Folded);
            }
        }
        return true;
    }
    false
}
