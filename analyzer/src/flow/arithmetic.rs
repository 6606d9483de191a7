//! Operators and branches on values that are partly known.

use finalint_rules::contract::Success;
use smallvec::{SmallVec, smallvec};

use super::range::Range;
use super::state::{Object, Origin, Relation, State};
use super::value::{Lazy, ObjId, Ptr, Val};
use super::{Engine, Outcomes, one};
use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::index::{AdtId, AdtKind};
use crate::ir::{AggKind, Operator, PointerKind};

type Sides = SmallVec<[(State, bool); 2]>;

fn both(state: State) -> Sides {
    smallvec![(state.clone(), true), (state, false)]
}

impl Engine<'_> {
    pub(super) fn counts_to(&self) -> i64 {
        if self.is_precise() { bounds::SEPARATE_COUNT } else { bounds::JOINED_COUNT }
    }

    /// The states in which the value is and is not zero.
    pub(super) fn split(&mut self, state: State, value: &Val) -> Sides {
        match *value {
            Val::Int(value) => smallvec![(state, value != 0)],
            Val::Ptr(ptr) if ptr.is_whole() => self.split_on(state, ptr.obj, Operator::Ne, 0),
            Val::Test(obj, operator, constant) => self.split_on(state, obj, operator, constant),
            Val::Ptr(_) | Val::Function(_) => smallvec![(state, true)],
            _ => both(state),
        }
    }

    fn split_on(&mut self, state: State, obj: ObjId, operator: Operator, constant: i64) -> Sides {
        if let Some(side) = decide(&state.heap[obj], operator, constant) {
            return smallvec![(state, side)];
        }
        self.spend(state.size() / 8);
        let mut sides = both(state);
        for (state, side) in &mut sides {
            let holds = if *side { operator } else { operator.negated().unwrap_or(operator) };
            let range = &mut state.heap[obj].range;
            *range = range.refine(holds, constant).unwrap_or(*range);
        }
        sides
    }

    /// The states in which the cell does and does not hold the variant.
    pub(super) fn split_variant(&mut self, mut state: State, cell: Ptr, adt: AdtId, variant: u16) -> Sides {
        let is_option = adt == self.program.library().option;
        let cell = match self.read(&state, cell) {
            // It was written as a raw pointer.
            Val::Ptr(ptr) if is_option && state.is_address(ptr) => {
                let mut sides = self.split(state, &Val::Ptr(ptr));
                for (state, is_set) in &mut sides {
                    self.write(state, cell, if *is_set { self.as_option(ptr) } else { Val::Int(0) });
                    *is_set = *is_set == (variant == 0);
                }
                return sides;
            }
            Val::Ptr(boxed) if boxed.is_symbolic() => {
                if !matches!(state.heap[boxed.obj].content, Val::Agg(_)) {
                    self.lose_status(&mut state, boxed.obj);
                }
                boxed
            }
            _ => cell,
        };
        let is_like = |own: AdtId| {
            self.program.adts[own].name == self.program.adts[adt].name || (self.is_carrier(own) && self.is_carrier(adt))
        };
        let lazy = match self.read(&state, cell) {
            Val::Agg(agg)
                if let AggKind::Adt(own, held) = agg.shape
                    && is_like(own) =>
            {
                return smallvec![(state, held == variant)];
            }
            Val::Int(0) if is_option => return smallvec![(state, variant == 1)],
            Val::Lazy(lazy) => lazy,
            other => {
                self.escape(&mut state, &other);
                Lazy { ty: crate::index::TyId::UNKNOWN, live: false, excluded: 0 }
            }
        };
        let adt =
            self.program.adt_of(lazy.ty).filter(|&own| self.program.adts[own].kind == AdtKind::Enum).unwrap_or(adt);
        let bit = |variant: u16| 1u64.checked_shl(variant.into()).unwrap_or(0);
        if lazy.excluded & bit(variant) != 0 {
            return smallvec![(state, false)];
        }
        let excluded = lazy.excluded | bit(variant);
        let mut others = (0..self.program.variants(adt).len() as u16)
            .filter(|&other| other != variant && excluded & bit(other) == 0);
        let otherwise = match (others.next(), others.next()) {
            (None, _) => None,
            (Some(only), None) => Some(self.lazy_variant(adt, only, lazy)),
            _ => Some(Val::Lazy(Lazy { excluded, ..lazy })),
        };
        self.spend(state.size() / 8);
        let mut sides = Sides::new();
        if let Some(otherwise) = otherwise {
            let mut state = state.clone();
            self.write(&mut state, cell, otherwise);
            sides.push((state, false));
        }
        self.write(&mut state, cell, self.lazy_variant(adt, variant, lazy));
        sides.insert(0, (state, true));
        sides
    }

    pub(super) fn binary(&mut self, mut state: State, operator: Operator, left: Val, right: Val) -> Outcomes {
        let is_equality = matches!(operator, Operator::Eq | Operator::Ne);
        if is_equality && let (Some(left), Some(right)) = (self.as_number(&left), self.as_number(&right)) {
            return self.binary(state, operator, left, right);
        }
        // A result that tells what C did stays linked to that, unless the answer will be exact.
        let is_exact = matches!(left, Val::Int(_)) || matches!(right, Val::Int(_));
        let known = |value: Val| match value.as_ptr().filter(|ptr| ptr.is_whole() && ptr.is_symbolic()) {
            Some(ptr) if state.heap[ptr.obj].status.is_none() && (is_exact || !state.heap[ptr.obj].decides()) => {
                state.heap[ptr.obj].range.only_value().map_or(value, Val::Int)
            }
            _ => value,
        };
        let is_address = |value: &Val| {
            *value == Val::Int(0)
                || value.as_ptr().is_some_and(|ptr| state.is_address(ptr))
                || self.as_address(value).is_some()
        };
        let plain = |value: &Val| {
            self.as_address(value).filter(|_| is_address(&left) && is_address(&right)).unwrap_or_else(|| value.clone())
        };
        let (left, right) = (known(plain(&left)), known(plain(&right)));
        let truth = |equal: bool| Val::Int((equal == (operator == Operator::Eq)).into());
        let value = match (&left, &right) {
            (&Val::Int(left), &Val::Int(right)) => self.exact(&mut state, operator, left, right),
            (_, _) if operator == Operator::Not => return self.binary(state, Operator::Eq, left, right),
            (Val::Int(_) | Val::Named(_) | Val::Agg(_), Val::Ptr(_) | Val::Test(..))
                if let Some(mirrored) = operator.mirrored() =>
            {
                return self.binary(state, mirrored, right, left);
            }
            (&Val::Test(obj, test, constant), Val::Int(0)) if is_equality => {
                Val::Test(obj, test.negated().filter(|_| operator == Operator::Eq).unwrap_or(test), constant)
            }
            (Val::Test(..), _) => {
                return self
                    .each_side(state, &left, |this, state, side| this.binary(state, operator, side, right.clone()));
            }
            (_, Val::Test(..)) => {
                return self
                    .each_side(state, &right, |this, state, side| this.binary(state, operator, left.clone(), side));
            }
            (Val::Named(left), Val::Named(right)) if is_equality && left == right => truth(true),
            (Val::Function(_), Val::Int(0)) if is_equality => truth(false),
            (Val::Agg(left), Val::Agg(right))
                if is_equality
                    && left.adt().is_some()
                    && left.adt() == right.adt()
                    && (left.shape != right.shape || left.fields.is_empty()) =>
            {
                truth(left.shape == right.shape)
            }
            (&Val::Ptr(boxed), Val::Agg(unit))
                if is_equality
                    && unit.fields.is_empty()
                    && boxed.is_symbolic()
                    && let AggKind::Adt(adt, variant) = unit.shape =>
            {
                let cell = state.temporary(left);
                return self
                    .split_variant(state, cell, adt, variant)
                    .into_iter()
                    .map(|(state, equal)| (state, truth(equal)))
                    .collect();
            }
            (&Val::Ptr(ptr), _) if !ptr.is_reference() => return self.on_symbol(state, operator, ptr, right),
            (&Val::Ptr(text), &Val::Ptr(literal))
                if is_equality
                    && text.is_whole()
                    && text.is_read_only()
                    && let Val::Named(literal) = state.heap[literal.obj].content =>
            {
                let sides = split_text(state, text.obj, literal);
                return sides.into_iter().map(|(state, equal)| (state, truth(equal))).collect();
            }
            _ => {
                for side in [&left, &right] {
                    side.objects(&mut |obj| self.lose_status(&mut state, obj));
                }
                if !operator.is_comparison() {
                    self.escape(&mut state, &right);
                }
                Val::UNKNOWN
            }
        };
        one(state, value)
    }

    fn each_side(
        &mut self,
        state: State,
        test: &Val,
        mut next: impl FnMut(&mut Self, State, Val) -> Outcomes,
    ) -> Outcomes {
        self.split(state, test).into_iter().flat_map(|(state, side)| next(self, state, Val::Int(side.into()))).collect()
    }

    fn exact(&mut self, state: &mut State, operator: Operator, left: i64, right: i64) -> Val {
        let shrinks =
            operator == Operator::Sub && (0..=bounds::SEPARATE_COUNT).contains(&left) && (0..=left).contains(&right);
        let counts =
            matches!(operator, Operator::Add | Operator::Sub | Operator::Mul) && left != 0 && right != 0 && !shrinks;
        match operator.apply(left, right) {
            Some(result) if counts && result > self.counts_to() && operator != Operator::Sub => {
                state.number(Range::at_least(self.counts_to() + 1))
            }
            Some(result) if !counts || result.unsigned_abs() <= self.counts_to().unsigned_abs() => Val::Int(result),
            _ => Val::UNKNOWN,
        }
    }

    fn on_symbol(&mut self, mut state: State, operator: Operator, ptr: Ptr, right: Val) -> Outcomes {
        let is_address = !ptr.is_symbolic()
            || (ptr.kind == PointerKind::Opaque
                && !self.semantics().is_typed
                && state.heap[ptr.obj].origin != Origin::Untracked);
        let value = match (operator, &right) {
            (_, &Val::Int(constant)) if operator.is_comparison() && ptr.is_whole() => {
                let object = &mut state.heap[ptr.obj];
                if object.decides() && object.linked(Relation::IsTested, &Val::Nothing).is_none() {
                    object.link(Relation::IsTested, Val::Nothing, Val::Nothing);
                }
                decide(object, operator, constant)
                    .map_or(Val::Test(ptr.obj, operator, constant), |holds| Val::Int(holds.into()))
            }
            (Operator::Eq | Operator::Ne, Val::Int(0)) => Val::Int((operator == Operator::Ne).into()),
            (Operator::Eq | Operator::Ne, Val::Ptr(_) | Val::Named(_)) => {
                let sides = self.split_equal(state, ptr, &right);
                return sides
                    .into_iter()
                    .map(|(state, equal)| (state, Val::Int((equal == (operator == Operator::Eq)).into())))
                    .collect();
            }
            (Operator::Add, _) if is_address => self.offset(&mut state, ptr, &right),
            (Operator::Sub, Val::Ptr(other)) if !other.is_symbolic() => Val::UNKNOWN,
            _ => self.compute(&mut state, operator, ptr.obj, right),
        };
        one(state, value)
    }

    /// A result that is the same whenever it is computed again, so that a test of it is too.
    fn compute(&mut self, state: &mut State, operator: Operator, obj: ObjId, right: Val) -> Val {
        self.lose_status(state, obj);
        if let (Operator::And | Operator::Or, &Val::Int(mask)) = (operator, &right) {
            return masked(state, obj, operator, mask);
        }
        let object = &mut state.heap[obj];
        let is_derived = object.relates(Relation::DerivedFrom, obj);
        // An address that is computed with may come back as another pointer to the same block.
        if !operator.is_comparison() && object.origin != Origin::Lent {
            object.untrack();
        }
        let (operator, is_negated) = match operator {
            Operator::Ge | Operator::Le => (operator.negated().unwrap_or(operator), true),
            _ => (operator, false),
        };
        let low = object.range.low();
        let result = match (operator, &right) {
            (Operator::Add, Val::Int(1..)) if low >= 0 => {
                return state.number(Range::at_least(low.saturating_add((low < 2).into()).min(self.counts_to() + 1)));
            }
            (Operator::Add | Operator::Sub | Operator::Mul, _) | (_, Val::Lazy(_) | Val::Agg(_)) => {
                return Val::UNKNOWN;
            }
            // Results of results go only so far, or `x >>= 1` would never settle.
            _ if is_derived && !operator.is_comparison() && operator != Operator::And => return Val::UNKNOWN,
            _ => object.linked(Relation::Computes(operator), &right).cloned(),
        };
        let result = result.unwrap_or_else(|| {
            let result = state.number(Range::ANY);
            if let Some(new) = result.as_object() {
                state.heap[new].link(Relation::DerivedFrom, result.clone(), Val::Nothing);
            }
            if !is_derived || operator.is_comparison() || state.heap[obj].links.len() < 2 {
                state.heap[obj].link(Relation::Computes(operator), right, result.clone());
            }
            result
        });
        match result.as_object() {
            Some(obj) if is_negated => Val::Test(obj, Operator::Eq, 0),
            _ => result,
        }
    }

    fn split_equal(&mut self, mut state: State, ptr: Ptr, other: &Val) -> Sides {
        let other_ptr = other.as_ptr();
        if other_ptr.is_some_and(|other| (other.obj, other.path) == (ptr.obj, ptr.path)) {
            return smallvec![(state, true)];
        }
        let is_distinct =
            |obj: ObjId| matches!(state.heap[obj].origin, Origin::Fresh | Origin::Variable | Origin::Runtime);
        if !ptr.is_whole() || other_ptr.is_some_and(|other| is_distinct(other.obj) && is_distinct(ptr.obj)) {
            return smallvec![(state, false)];
        }
        if let Some(known) = state.heap[ptr.obj].linked(Relation::Computes(Operator::Eq), other).cloned() {
            return self.split(state, &known);
        }
        self.lose_status(&mut state, ptr.obj);
        let mut sides = both(state);
        for (state, equal) in &mut sides {
            if state.heap[ptr.obj].links.len() < bounds::COMPARISONS {
                state.heap[ptr.obj].link(Relation::Computes(Operator::Eq), other.clone(), Val::Int((*equal).into()));
            }
            // Equal to a constant it is a sentinel. Equal to another value, what frees one frees both.
            for obj in [Some(ptr.obj), other_ptr.map(|other| other.obj)].into_iter().flatten().filter(|_| *equal) {
                state.heap[obj].untrack();
            }
        }
        sides
    }

    /// The address `count` elements further on.
    pub(super) fn offset(&mut self, state: &mut State, ptr: Ptr, count: &Val) -> Val {
        let count = match *count {
            Val::Int(0) => return Val::Ptr(ptr),
            Val::Int(count) => Some(count),
            _ => None,
        };
        if let Some((list, name)) = self.memory.paths.parent(ptr) {
            let position = name.as_position().zip(count).and_then(|(at, count)| at.checked_add_signed(count as isize));
            if let (Some(position @ 0..crate::ir::LONGEST_LIST), Val::Agg(agg)) = (position, self.read(state, list))
                && agg.shape == AggKind::List
                && let Ok(element) = self.field(state, list, Sym::position(position))
            {
                return Val::Ptr(element);
            }
            self.escape_cell(state, list);
            return state.elsewhere().with(ptr.kind);
        }
        let block = state.block(ptr.obj);
        let start = state.heap[block].links.iter().find_map(|link| match link.relation {
            Relation::Offset(start) if link.value.as_object() == Some(ptr.obj) => Some(start),
            _ => None,
        });
        let start = if block == ptr.obj { Some(0) } else { start };
        let (origin, fill) = match state.heap[block].origin {
            Origin::Runtime => (Origin::Runtime, Val::Int(0)),
            _ => (Origin::Untracked, Val::UNKNOWN),
        };
        let mut inside = |origin, content| {
            let mut object = Object { range: Range::NONZERO, ..Object::new(origin, content) };
            object.link(Relation::Inside, Val::Nothing, Val::Ptr(Ptr::place(block)));
            Val::Ptr(Ptr::place(state.heap.push(object)))
        };
        let element = match start.zip(count).and_then(|(start, count)| start.checked_add(count)) {
            Some(0) => Val::Ptr(Ptr::place(block)),
            Some(at @ 1..=bounds::SEPARATE_COUNT) if origin == Origin::Runtime || at <= self.counts_to() + 1 => {
                let new = inside(origin, fill);
                state.heap[block].linked(Relation::Offset(at), &Val::Nothing).cloned().unwrap_or_else(|| {
                    state.heap[block].link(Relation::Offset(at), Val::Nothing, new.clone());
                    new
                })
            }
            // It may be a header in front of the value, which is freed in its place, or the way back
            // to the start.
            _ if count.map_or(self.is_finalising() && block != ptr.obj, |count| count < 0) => {
                state.heap[block].untrack();
                Val::Ptr(state.elsewhere())
            }
            // It could be any element, so what they hold can change unseen.
            _ => {
                let element = inside(Origin::Global, Val::UNKNOWN);
                if count.is_none() {
                    self.escape_elements(state, block);
                }
                element
            }
        };
        element
            .as_ptr()
            .map_or(element, |element| element.with(if ptr.is_symbolic() { super::value::RAW } else { ptr.kind }))
    }
}

/// `obj & mask` or `obj | mask`. Each is a mask of the number that the first was taken of, so that
/// changing one flag leaves what is known of the others.
fn masked(state: &mut State, obj: ObjId, operator: Operator, mask: i64) -> Val {
    let known = state.heap[obj].links.iter().find_map(|link| match (link.relation, &link.with) {
        (Relation::KeepsBits(kept), &Val::Int(set)) => Some((link.value.as_object()?, kept, set)),
        _ => None,
    });
    let (source, kept, set) = known.unwrap_or((obj, -1, 0));
    let (kept, set) = if operator == Operator::And { (kept & mask, set & mask) } else { (kept & !mask, set | mask) };
    // An address that is computed with may come back as another pointer to the same block.
    if state.heap[source].origin != Origin::Lent {
        state.heap[source].untrack();
    }
    let test = (Relation::Computes(Operator::And), Val::Int(kept));
    if kept == 0 {
        return Val::Int(set);
    } else if let Some(known) = state.heap[source].linked(test.0, &test.1).filter(|_| set == 0) {
        return known.clone();
    }
    let result = state.number(if set == 0 { Range::ANY } else { Range::NONZERO });
    if set == 0 && state.heap[source].links.len() < bounds::COMPARISONS {
        state.heap[source].link(test.0, test.1, result.clone());
    }
    if let Some(new) = result.as_object() {
        state.heap[new].link(Relation::KeepsBits(kept), Val::Int(set), Ptr::place(source).with(PointerKind::Number));
    }
    result
}

/// The states in which a string is and is not the literal.
fn split_text(state: State, text: ObjId, literal: Sym) -> Sides {
    let (object, with) = (&state.heap[text], Val::Named(literal));
    let comparisons = || object.links.iter().filter(|link| link.relation == Relation::Computes(Operator::Eq));
    let equal = comparisons().find(|link| link.value == Val::Int(1)).map(|link| &link.with);
    match equal.or(Some(&object.content).filter(|content| matches!(content, Val::Named(_)))) {
        // A long literal is not kept, and is like the empty one.
        _ if literal == sym::EMPTY => both(state),
        Some(known) => {
            let is_equal = *known == with;
            smallvec![(state, is_equal)]
        }
        None if comparisons().any(|link| link.with == with) => smallvec![(state, false)],
        None => {
            let mut sides = both(state);
            for (state, equal) in sides.iter_mut().filter(|side| side.0.heap[text].links.len() < bounds::COMPARISONS) {
                state.heap[text].link(Relation::Computes(Operator::Eq), with.clone(), Val::Int((*equal).into()));
            }
            sides
        }
    }
}

/// The result of a comparison, if the object's range or its meaning as a status tells.
fn decide(object: &Object, operator: Operator, constant: i64) -> Option<bool> {
    object.range.decide(operator, constant).or_else(|| {
        // `rc < 0`, `rc == -1` and `rc == 1` are all meant to tell success from failure, although
        // each leaves results, which the function never returns, on the wrong side.
        let is_equality = matches!(operator, Operator::Eq | Operator::Ne);
        let as_for = |result: i64| operator.apply(result, constant).map(|holds| holds != 0);
        match (object.status?, constant) {
            ((Success::Zero, false), -1) | ((Success::Nonnegative, false), -1) => as_for(-1),
            ((Success::Zero, false), 0 | 1) if !is_equality => as_for(0).map(|holds| !holds),
            ((Success::Positive, false), 0) => as_for(1).map(|holds| !holds),
            ((Success::Nonzero | Success::Positive, true), -1..=1) => as_for(1),
            _ => None,
        }
    })
}
