//! The keys of maps and sets. A map is a list of entries, each with the identity of its key in the field `_id`.

use std::cmp::Ordering;
use std::iter::successors;

use rustc_hash::FxHashSet;

use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::domain::{Lazy, List, Origin, Ptr, Question, Reach, Slot, State, Val};
use crate::flow::context::Context;
use crate::flow::transfer::lists::Worth;
use crate::flow::transfer::{arithmetic, cells, lists};
use crate::flow::{Outcomes, one};
use crate::index::{AdtId, Program, Ty, TyId};
use crate::ir::{AggKind, PointerKind};
use crate::syntax::rust::cfg::Does;

/// The name under which a string's block remembers its text.
const TEXT: Sym = sym::EMPTY;

/// A plain value that stands for the key in the cell. A `String` and a `&str` of one text have the same.
pub(super) fn identity(cx: &mut Context<'_>, state: &mut State, cell: Ptr) -> Val {
    identity_within(cx, state, cell, bounds::KEY_DEPTH)
}

fn identity_within(cx: &mut Context<'_>, state: &mut State, cell: Ptr, depth: usize) -> Val {
    let cell = cells::peel(cx, state, cell);
    let library = cx.program.library();
    let is_text = cx.layout.adt_of(state, &cx.layout.read(state, cell)) == Some(library.c_str);
    if cell.is_whole() && (is_text || state[cell.obj].relations().answer(&Question::Method(TEXT)).is_some()) {
        return arithmetic::answer(state, cell.obj, TEXT);
    }
    match cells::materialise(cx, state, cell) {
        _ if depth == 0 => Val::UNKNOWN,
        Val::Named(sym::EMPTY) => Val::UNKNOWN,
        Val::Agg(agg) if agg.adt() == Some(library.c_string) => {
            let block = cells::materialise(cx, state, cx.layout.child(cell, sym::BLOCK));
            block.as_object().map_or(Val::UNKNOWN, |block| arithmetic::answer(state, block, TEXT))
        }
        Val::Agg(agg) if agg.adt().is_some_and(|adt| is_compared_by_hand(cx, adt)) => Val::UNKNOWN,
        Val::Agg(agg) => {
            let variant = if let AggKind::Adt(_, variant) = agg.shape { variant } else { 0 };
            let parts = agg.fields.iter().map(|it| identity_within(cx, state, cx.layout.child(cell, it.0), depth - 1));
            Val::positional(AggKind::Tuple, [Val::Int(variant.into())].into_iter().chain(parts))
        }
        // A pointer must not be kept alive, or lost, for being a key.
        Val::Ptr(ptr) if state[ptr.obj].origin() != Origin::Untracked => arithmetic::answer(state, ptr.obj, TEXT),
        value @ (Val::Int(_) | Val::Named(_) | Val::Ptr(_)) => value,
        _ => Val::UNKNOWN,
    }
}

fn is_compared_by_hand(cx: &Context<'_>, adt: AdtId) -> bool {
    let is_plain = !cx.program.is_model(adt) || cx.layout.is_option_or_result(adt);
    !is_plain || !cx.program.candidates(adt, sym::EQ).is_empty()
}

/// The new block holds the same text as the cell, if that is known.
pub(super) fn copy_text(cx: &mut Context<'_>, state: &mut State, block: Ptr, from: Ptr) {
    let from = cells::peel(cx, state, from);
    let known = |obj| state[obj].relations().answer(&Question::Method(TEXT)).cloned();
    let text = match cx.layout.read(state, from) {
        text @ Val::Named(name) if name != sym::EMPTY => Some(text),
        Val::Agg(string) => string.field(sym::BLOCK).and_then(Val::as_object).and_then(known),
        _ => known(from.obj).filter(|_| from.is_whole()),
    };
    if let Some(text) = text {
        state[block.obj].relations_mut().add_answer(Question::Method(TEXT), text);
    }
}

/// How two identities compare. `None` if they may or may not be equal.
fn compare(cx: &Context<'_>, a: &Val, b: &Val) -> Option<Ordering> {
    let symbols = &cx.program.symbols;
    match (a, b) {
        (Val::Int(a), Val::Int(b)) => Some(a.cmp(b)),
        (&Val::Named(a), &Val::Named(b)) => Some(symbols.text(a).cmp(&symbols.text(b))),
        (Val::Ptr(a), Val::Ptr(b)) if (a.obj, a.path) == (b.obj, b.path) => Some(Ordering::Equal),
        (Val::Agg(a), Val::Agg(b)) => {
            let parts: Vec<_> = a.fields.iter().zip(&b.fields).map(|(a, b)| compare(cx, &a.1, &b.1)).collect();
            let differing = parts.iter().flatten().find(|order| order.is_ne()).copied();
            differing.or(parts.iter().all(Option::is_some).then_some(Ordering::Equal))
        }
        _ => None,
    }
}

/// The slot of an absent key.
const ABSENT: Val = Val::Int(-1);

/// The slot of a key whose entry cannot be told.
const UNTOLD: Val = Val::Int(-2);

/// How each entry's key compares with the wanted one. A sample stands for keys that are not known.
fn orders(cx: &Context<'_>, list: &List, wanted: &Val) -> Vec<Option<Ordering>> {
    let order = |entry: &(Slot, Val)| match entry {
        (Slot::One, Val::Agg(entry)) => compare(cx, entry.field(sym::ID)?, wanted),
        _ => None,
    };
    list.0.iter().map(order).collect()
}

/// The slot of the key if it is known to be there, -1 if it is known not to be, and otherwise -2.
pub(super) fn find_exactly(cx: &Context<'_>, list: &List, wanted: &Val) -> Val {
    let orders = orders(cx, list, wanted);
    match orders.iter().position(|&order| order == Some(Ordering::Equal)) {
        Some(slot) => Val::Int(slot as i64),
        None if orders.contains(&None) => UNTOLD,
        None => ABSENT,
    }
}

/// The slot for a new key, such that keys whose order is known are in order.
pub(super) fn place(cx: &Context<'_>, list: &List, new: &Val) -> usize {
    orders(cx, list, new).iter().position(|&order| order == Some(Ordering::Greater)).unwrap_or(list.0.len())
}

/// The states in which the key is in each slot that may have it, and the one in which it is absent. An entry that is
/// taken to have the key keeps it, so that the next search agrees.
pub(super) fn find(cx: &mut Context<'_>, mut state: State, cell: Ptr, list: &List, wanted: &Val) -> Outcomes {
    if let exact @ Val::Int(-1..) = find_exactly(cx, list, wanted) {
        return one(state, exact);
    } else if list.0.iter().all(|entry| lists::worth(cx, &state, &entry.1) == Worth::Data) {
        return one(state, Val::UNKNOWN);
    }
    let unsure = orders(cx, list, wanted).into_iter().enumerate().filter(|found| found.1.is_none());
    let (wrappers, slots): (Vec<_>, Vec<_>) =
        unsure.map(|found| found.0).partition(|&slot| wraps_its_key(cx.program, &state, &list.0[slot].1));
    let mut outcomes = Outcomes::new();
    for &slot in slots.iter().rev().take(bounds::TRIED_ELEMENTS) {
        let (mut state, mut list, mut slot) = (state.clone(), list.clone(), slot);
        if slots.len() + wrappers.len() > 1 {
            cx.guess(&mut state, Does::PickElement);
        }
        if list.0[slot].0 == Slot::Many && list.0.len() < bounds::SLOTS {
            list.0.push((Slot::One, lists::another(cx, &mut state, &list.0[slot].1)));
            slot = list.0.len() - 1;
            cx.layout.write(&mut state, cell, list.into_value());
        }
        let entry = lists::element(cx, &state, cell, slot);
        if let Val::Agg(_) = cells::materialise(cx, &mut state, entry) {
            cx.layout.write(&mut state, cx.layout.child(entry, sym::ID), wanted.clone());
        }
        outcomes.push((state, Val::Int(slot as i64)));
    }
    // An unseen caller's map may well lack the key. One that was filled here may be bound to have it.
    if !wrappers.is_empty() || !slots.iter().all(|&slot| is_callers(&list.0[slot].1)) {
        cx.guess(&mut state, Does::PickElement);
    }
    if !wrappers.is_empty() {
        outcomes.push((state.clone(), UNTOLD));
    }
    outcomes.push((state, ABSENT));
    outcomes
}

/// Whether the entry is an unseen caller's, and nothing has been assumed of its key.
fn is_callers(entry: &Val) -> bool {
    match entry {
        Val::Agg(entry) => matches!(entry.field(sym::ID), Some(Val::Lazy(Lazy { live: true, .. }))),
        entry => matches!(entry, Val::Lazy(_)),
    }
}

/// Whether the entry's key is a handle that its value holds, as in a map from C's nodes to their wrappers.
///
/// In `wrappers.remove(&node).unwrap().disown(); free(node)`, the entry's value is the one that is freed. If another
/// pointer's entry were tried, its value would seem to leak, since a state never takes two objects to be one.
/// Test: `settings/map_keyed_by_address`.
fn wraps_its_key(program: &Program, state: &State, entry: &Val) -> bool {
    match entry {
        Val::Agg(pair) => match (pair.field(sym::KEY), pair.field(sym::VALUE)) {
            (Some(Val::Lazy(key)), Some(Val::Lazy(value))) => has_handle(program, value.ty, key.ty),
            (Some(Val::Ptr(key)), Some(value)) => {
                matches!(key.kind, PointerKind::Raw { .. } | PointerKind::Opaque)
                    && Reach::from(state, [value]).contains(key.obj)
            }
            _ => false,
        },
        Val::Lazy(pair) if let Ty::Adt(_, types) = program.ty(pair.ty) => {
            matches!(types[..], [key, value] if has_handle(program, value, key))
        }
        _ => false,
    }
}

/// Whether `handle` may be the type of a raw pointer, and a `holder` has one of those in it.
fn has_handle(program: &Program, holder: TyId, handle: TyId) -> bool {
    if !matches!(program.ty(handle), Ty::Pointer { .. } | Ty::External(_)) {
        return false;
    }
    let parts = |&ty: &TyId| match program.ty(ty) {
        Ty::Adt(adt, arguments) if program.is_model(adt) => arguments.to_vec(),
        Ty::Adt(adt, arguments) => {
            let fields = program.variants(adt).iter().flat_map(|variant| &variant.fields);
            fields.map(|field| program.field_ty(adt, field, &arguments)).collect()
        }
        _ => Vec::new(),
    };
    let inner = |level: &FxHashSet<TyId>| Some(level.iter().flat_map(parts).collect());
    let levels = successors(Some(FxHashSet::from_iter([holder])), inner);
    levels.take(bounds::FIELD_DEPTH).any(|level| level.contains(&handle))
}
