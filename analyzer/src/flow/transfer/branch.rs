//! Splits a state by the answer to a test.

use finalint_rules::contract::Success;
use smallvec::{SmallVec, smallvec};

use super::escaping::escape;
use super::{duties, status};
use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::domain::{Lazy, ObjId, Object, Origin, Ptr, Question, Reason, State, Status, Val};
use crate::flow::context::Context;
use crate::index::{AdtId, AdtKind};
use crate::ir::{AggKind, Operator};

pub(crate) type Sides = SmallVec<[(State, bool); 2]>;

pub(crate) fn both(state: State) -> Sides {
    smallvec![(state.clone(), true), (state, false)]
}

/// The states in which a string is and is not the literal.
pub(crate) fn split_text(state: State, text: ObjId, literal: Sym) -> Sides {
    let (object, with) = (&state[text], Val::Named(literal));
    let comparisons = || {
        object.relations().answers().iter().filter_map(|known| match known {
            (Question::Operator(Operator::Eq, other), answer) => Some((other, answer)),
            _ => None,
        })
    };
    let equal = comparisons().find(|known| *known.1 == Val::Int(1)).map(|known| known.0);
    match equal.or(Some(object.content()).filter(|content| matches!(content, Val::Named(_)))) {
        // The lexer gives a literal of over `STRING_BYTES` the empty symbol, so that symbol may be any text.
        _ if literal == sym::EMPTY => both(state),
        Some(known) => {
            let is_equal = *known == with;
            smallvec![(state, is_equal)]
        }
        None if comparisons().any(|known| *known.0 == with) => smallvec![(state, false)],
        None => {
            let mut sides = both(state);
            for (state, equal) in
                sides.iter_mut().filter(|side| side.0[text].relations().answers().len() < bounds::COMPARISONS)
            {
                state[text]
                    .relations_mut()
                    .add_answer(Question::Operator(Operator::Eq, with.clone()), Val::Int((*equal).into()));
            }
            sides
        }
    }
}

/// The result of a comparison, if the object's range or its meaning as a status tells.
pub(crate) fn decide(object: &Object, operator: Operator, constant: i64) -> Option<bool> {
    object.range().decide(operator, constant).or_else(|| {
        // If a contract says that 0 means success, a failure is any other number. By range alone, `if rc < 0` would
        // then let a failure with `rc == 5` pass for a success. So the usual tests, such as `rc < 0`, `rc == -1`
        // and `rc == 1`, are taken to tell the two apart as their author meant.
        let is_equality = matches!(operator, Operator::Eq | Operator::Ne);
        let as_for = |result: i64| operator.apply(result, constant).map(|holds| holds != 0);
        let Status { success, succeeded } = object.status()?;
        match ((success, succeeded), constant) {
            ((Success::Zero, false), -1) | ((Success::Nonnegative, false), -1) => as_for(-1),
            ((Success::Zero, false), 0 | 1) if !is_equality => as_for(0).map(|holds| !holds),
            ((Success::Positive, false), 0) => as_for(1).map(|holds| !holds),
            ((Success::Nonzero | Success::Positive, true), -1..=1) => as_for(1),
            _ => None,
        }
    })
}

/// The states in which the value is and is not zero.
pub(crate) fn split(cx: &mut Context<'_>, state: State, value: &Val) -> Sides {
    match *value {
        Val::Int(value) => smallvec![(state, value != 0)],
        Val::Ptr(ptr) if ptr.is_whole() => split_on(cx, state, ptr.obj, Operator::Ne, 0),
        Val::Test(obj, operator, constant) => split_on(cx, state, obj, operator, constant),
        Val::Ptr(_) | Val::Function(_) => smallvec![(state, true)],
        _ => both(state),
    }
}

fn split_on(cx: &mut Context<'_>, mut state: State, obj: ObjId, operator: Operator, constant: i64) -> Sides {
    status::test(cx, &mut state, obj);
    if let Some(side) = decide(&state[obj], operator, constant) {
        return smallvec![(state, side)];
    }
    cx.spend(state.size() / 8);
    let mut sides = both(state);
    for (state, side) in &mut sides {
        let holds = if *side { operator } else { operator.negated().unwrap_or(operator) };
        if let Some(range) = state[obj].range().refine(holds, constant) {
            state[obj].set_range(range);
        }
        // A getter has failed after `rc != 0` or `rc < 0`. After `rc == 1` or `rc > 0` it may well have succeeded.
        let range = state[obj].range();
        if state[obj].relations().is_of_getter() && range.excludes_zero() && range.decide(Operator::Gt, 0) != Some(true)
        {
            duties::take_unlikely_path(state);
        }
    }
    sides
}

/// The states in which the cell does and does not hold the variant.
pub(crate) fn split_variant(cx: &mut Context<'_>, mut state: State, cell: Ptr, adt: AdtId, variant: u16) -> Sides {
    let is_option = adt == cx.program.library().option;
    let cell = match cx.layout.read(&state, cell) {
        // An `Option<NonNull<T>>` that was written through a `*mut *mut T` holds a raw pointer. Null is `None`.
        Val::Ptr(ptr) if is_option && state.is_address(ptr) => {
            let mut sides = split(cx, state, &Val::Ptr(ptr));
            for (state, is_set) in &mut sides {
                cx.layout.write(state, cell, if *is_set { cx.layout.as_option(ptr) } else { Val::Int(0) });
                *is_set = *is_set == (variant == 0);
            }
            return sides;
        }
        Val::Ptr(boxed) if boxed.is_symbolic() => {
            match state[boxed.obj].content() {
                Val::Agg(_) => status::test(cx, &mut state, boxed.obj),
                _ => status::lose_status(cx, &mut state, boxed.obj),
            }
            boxed
        }
        _ => cell,
    };
    let is_like = |own: AdtId| {
        cx.program.adts[own].name == cx.program.adts[adt].name
            || (cx.layout.is_option_or_result(own) && cx.layout.is_option_or_result(adt))
    };
    let lazy = match cx.layout.read(&state, cell) {
        Val::Agg(agg)
            if let AggKind::Adt(own, held) = agg.shape
                && is_like(own) =>
        {
            return smallvec![(state, held == variant)];
        }
        Val::Int(0) if is_option => return smallvec![(state, variant == 1)],
        Val::Lazy(lazy) => lazy,
        other => {
            escape(cx, &mut state, &other, Reason::TypeNotFollowed);
            Lazy { ty: crate::index::TyId::UNKNOWN, live: false, is_received: false, excluded: 0 }
        }
    };
    let adt = cx.program.adt_of(lazy.ty).filter(|&own| cx.program.adts[own].kind == AdtKind::Enum).unwrap_or(adt);
    let bit = |variant: u16| 1u64.checked_shl(variant.into()).unwrap_or(0);
    if lazy.excluded & bit(variant) != 0 {
        return smallvec![(state, false)];
    }
    let excluded = lazy.excluded | bit(variant);
    let mut others =
        (0..cx.program.variants(adt).len() as u16).filter(|&other| other != variant && excluded & bit(other) == 0);
    let otherwise = match (others.next(), others.next()) {
        (None, _) => None,
        (Some(only), None) => Some(cx.layout.lazy_variant(adt, only, lazy)),
        _ => Some(Val::Lazy(Lazy { excluded, ..lazy })),
    };
    cx.spend(state.size() / 8);
    let mut sides = Sides::new();
    if let Some(otherwise) = otherwise {
        let mut state = state.clone();
        cx.layout.write(&mut state, cell, otherwise);
        sides.push((state, false));
    }
    cx.layout.write(&mut state, cell, cx.layout.lazy_variant(adt, variant, lazy));
    sides.insert(0, (state, true));
    sides
}

pub(crate) fn split_equal(cx: &mut Context<'_>, mut state: State, ptr: Ptr, other: &Val) -> Sides {
    let other_ptr = other.as_ptr();
    if other_ptr.is_some_and(|other| (other.obj, other.path) == (ptr.obj, ptr.path)) {
        return smallvec![(state, true)];
    }
    let is_distinct = |obj: ObjId| matches!(state[obj].origin(), Origin::Fresh | Origin::Variable | Origin::Runtime);
    if !ptr.is_whole() || other_ptr.is_some_and(|other| is_distinct(other.obj) && is_distinct(ptr.obj)) {
        return smallvec![(state, false)];
    }
    if let Some(known) = state[ptr.obj].relations().answer(&Question::Operator(Operator::Eq, other.clone())).cloned() {
        return split(cx, state, &known);
    }
    status::lose_status(cx, &mut state, ptr.obj);
    let mut sides = both(state);
    for (state, equal) in &mut sides {
        if state[ptr.obj].relations().answers().len() < bounds::COMPARISONS {
            state[ptr.obj]
                .relations_mut()
                .add_answer(Question::Operator(Operator::Eq, other.clone()), Val::Int((*equal).into()));
        }
        // After `p == MAP_FAILED`, `p` is no resource. After `p == q`, freeing one frees both, and two objects
        // cannot be merged. Either way tracking stops.
        for obj in [Some(ptr.obj), other_ptr.map(|other| other.obj)].into_iter().flatten().filter(|_| *equal) {
            cx.untrack(state, obj, Reason::EqualToAnother);
        }
    }
    sides
}
