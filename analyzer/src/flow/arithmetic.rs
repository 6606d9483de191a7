//! Operators and branches on values that are partly known.

use finalint_rules::contract::Success;
use smallvec::{SmallVec, smallvec};

use super::{Engine, Outcomes, one};
use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::domain::{Lazy, Masked, ObjId, Object, Origin, Ptr, Question, RAW, Range, Reason, State, Status, Val};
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
        if let Some(side) = decide(&state[obj], operator, constant) {
            return smallvec![(state, side)];
        }
        self.spend(state.size() / 8);
        let mut sides = both(state);
        for (state, side) in &mut sides {
            let holds = if *side { operator } else { operator.negated().unwrap_or(operator) };
            if let Some(range) = state[obj].range().refine(holds, constant) {
                state[obj].set_range(range);
            }
        }
        sides
    }

    /// The states in which the cell does and does not hold the variant.
    pub(super) fn split_variant(&mut self, mut state: State, cell: Ptr, adt: AdtId, variant: u16) -> Sides {
        let is_option = adt == self.program.library().option;
        let cell = match self.layout.read(&state, cell) {
            // It was written as a raw pointer.
            Val::Ptr(ptr) if is_option && state.is_address(ptr) => {
                let mut sides = self.split(state, &Val::Ptr(ptr));
                for (state, is_set) in &mut sides {
                    self.layout.write(state, cell, if *is_set { self.layout.as_option(ptr) } else { Val::Int(0) });
                    *is_set = *is_set == (variant == 0);
                }
                return sides;
            }
            Val::Ptr(boxed) if boxed.is_symbolic() => {
                if !matches!(state[boxed.obj].content(), Val::Agg(_)) {
                    self.lose_status(&mut state, boxed.obj);
                }
                boxed
            }
            _ => cell,
        };
        let is_like = |own: AdtId| {
            self.program.adts[own].name == self.program.adts[adt].name
                || (self.layout.is_carrier(own) && self.layout.is_carrier(adt))
        };
        let lazy = match self.layout.read(&state, cell) {
            Val::Agg(agg)
                if let AggKind::Adt(own, held) = agg.shape
                    && is_like(own) =>
            {
                return smallvec![(state, held == variant)];
            }
            Val::Int(0) if is_option => return smallvec![(state, variant == 1)],
            Val::Lazy(lazy) => lazy,
            other => {
                self.escape(&mut state, &other, Reason::TypeNotFollowed);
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
            (Some(only), None) => Some(self.layout.lazy_variant(adt, only, lazy)),
            _ => Some(Val::Lazy(Lazy { excluded, ..lazy })),
        };
        self.spend(state.size() / 8);
        let mut sides = Sides::new();
        if let Some(otherwise) = otherwise {
            let mut state = state.clone();
            self.layout.write(&mut state, cell, otherwise);
            sides.push((state, false));
        }
        self.layout.write(&mut state, cell, self.layout.lazy_variant(adt, variant, lazy));
        sides.insert(0, (state, true));
        sides
    }

    pub(super) fn binary(&mut self, mut state: State, operator: Operator, left: Val, right: Val) -> Outcomes {
        let is_equality = matches!(operator, Operator::Eq | Operator::Ne);
        if is_equality && let (Some(left), Some(right)) = (self.layout.as_number(&left), self.layout.as_number(&right))
        {
            return self.binary(state, operator, left, right);
        }
        // A result that tells what C did stays linked to that, unless the answer will be exact.
        let is_exact = matches!(left, Val::Int(_)) || matches!(right, Val::Int(_));
        let known = |value: Val| match value.as_ptr().filter(|ptr| ptr.is_whole() && ptr.is_symbolic()) {
            Some(ptr) if state[ptr.obj].status().is_none() && (is_exact || !state[ptr.obj].relations().decides()) => {
                state[ptr.obj].range().only_value().map_or(value, Val::Int)
            }
            _ => value,
        };
        let is_address = |value: &Val| {
            *value == Val::Int(0)
                || value.as_ptr().is_some_and(|ptr| state.is_address(ptr))
                || self.layout.as_address(value).is_some()
        };
        let plain = |value: &Val| {
            self.layout
                .as_address(value)
                .filter(|_| is_address(&left) && is_address(&right))
                .unwrap_or_else(|| value.clone())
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
                    && let Val::Named(literal) = *state[literal.obj].content() =>
            {
                let sides = split_text(state, text.obj, literal);
                return sides.into_iter().map(|(state, equal)| (state, truth(equal))).collect();
            }
            _ => {
                for side in [&left, &right] {
                    side.objects(&mut |obj| self.lose_status(&mut state, obj));
                }
                if !operator.is_comparison() {
                    self.escape(&mut state, &right, Reason::Arithmetic);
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
                && state[ptr.obj].origin() != Origin::Untracked);
        let value = match (operator, &right) {
            (_, &Val::Int(constant)) if operator.is_comparison() && ptr.is_whole() => {
                let object = &mut state[ptr.obj];
                if object.relations().decides() {
                    object.relations_mut().set_tested();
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
            return self.masked(state, obj, operator, mask);
        }
        let is_derived = state[obj].relations().is_computed();
        // An address that is computed with may come back as another pointer to the same block.
        if !operator.is_comparison() && state[obj].origin() != Origin::Lent {
            self.untrack(state, obj, Reason::Arithmetic);
        }
        let object = &state[obj];
        let (operator, is_negated) = match operator {
            Operator::Ge | Operator::Le => (operator.negated().unwrap_or(operator), true),
            _ => (operator, false),
        };
        let low = object.range().low();
        let result = match (operator, &right) {
            (Operator::Add, Val::Int(1..)) if low >= 0 => {
                return state.number(Range::at_least(low.saturating_add((low < 2).into()).min(self.counts_to() + 1)));
            }
            (Operator::Add | Operator::Sub | Operator::Mul, _) | (_, Val::Lazy(_) | Val::Agg(_)) => {
                return Val::UNKNOWN;
            }
            // Results of results go only so far, or `x >>= 1` would never settle.
            _ if is_derived && !operator.is_comparison() && operator != Operator::And => return Val::UNKNOWN,
            _ => object.relations().answer(&Question::Operator(operator, right.clone())).cloned(),
        };
        let result = result.unwrap_or_else(|| {
            let result = state.number(Range::ANY);
            if let Some(new) = result.as_object() {
                state[new].relations_mut().set_computed();
            }
            if !is_derived || operator.is_comparison() || state[obj].relations().answers().is_empty() {
                state[obj].relations_mut().add_answer(Question::Operator(operator, right), result.clone());
            }
            result
        });
        match result.as_object() {
            Some(obj) if is_negated => Val::Test(obj, Operator::Eq, 0),
            _ => result,
        }
    }

    /// `obj & mask` or `obj | mask`. Each is a mask of the number that the first was taken of, so that
    /// `flags |= A` leaves what is known of `flags & B`.
    fn masked(&mut self, state: &mut State, obj: ObjId, operator: Operator, mask: i64) -> Val {
        let Masked { source, kept, set } =
            state[obj].relations().masked().unwrap_or(Masked { source: obj, kept: -1, set: 0 });
        let (kept, set) =
            if operator == Operator::And { (kept & mask, set & mask) } else { (kept & !mask, set | mask) };
        // An address that is computed with may come back as another pointer to the same block.
        if state[source].origin() != Origin::Lent {
            self.untrack(state, source, Reason::Arithmetic);
        }
        let test = Question::Operator(Operator::And, Val::Int(kept));
        if kept == 0 {
            return Val::Int(set);
        } else if let Some(known) = state[source].relations().answer(&test).filter(|_| set == 0) {
            return known.clone();
        }
        let result = state.number(if set == 0 { Range::ANY } else { Range::NONZERO });
        if set == 0 && state[source].relations().answers().len() < bounds::COMPARISONS {
            state[source].relations_mut().add_answer(test, result.clone());
        }
        if let Some(new) = result.as_object() {
            state[new].relations_mut().set_masked(Masked { source, kept, set });
        }
        result
    }

    fn split_equal(&mut self, mut state: State, ptr: Ptr, other: &Val) -> Sides {
        let other_ptr = other.as_ptr();
        if other_ptr.is_some_and(|other| (other.obj, other.path) == (ptr.obj, ptr.path)) {
            return smallvec![(state, true)];
        }
        let is_distinct =
            |obj: ObjId| matches!(state[obj].origin(), Origin::Fresh | Origin::Variable | Origin::Runtime);
        if !ptr.is_whole() || other_ptr.is_some_and(|other| is_distinct(other.obj) && is_distinct(ptr.obj)) {
            return smallvec![(state, false)];
        }
        if let Some(known) =
            state[ptr.obj].relations().answer(&Question::Operator(Operator::Eq, other.clone())).cloned()
        {
            return self.split(state, &known);
        }
        self.lose_status(&mut state, ptr.obj);
        let mut sides = both(state);
        for (state, equal) in &mut sides {
            if state[ptr.obj].relations().answers().len() < bounds::COMPARISONS {
                state[ptr.obj]
                    .relations_mut()
                    .add_answer(Question::Operator(Operator::Eq, other.clone()), Val::Int((*equal).into()));
            }
            // Equal to a constant it is a sentinel. Equal to another value, what frees one frees both.
            for obj in [Some(ptr.obj), other_ptr.map(|other| other.obj)].into_iter().flatten().filter(|_| *equal) {
                self.untrack(state, obj, Reason::EqualToAnother);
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
        if let Some((list, name)) = self.layout.parent(ptr) {
            let position = name.as_position().zip(count).and_then(|(at, count)| at.checked_add_signed(count as isize));
            if let (Some(position @ 0..crate::ir::LONGEST_LIST), Val::Agg(agg)) =
                (position, self.layout.read(state, list))
                && agg.shape == AggKind::List
                && let Ok(element) = self.field(state, list, Sym::position(position))
            {
                return Val::Ptr(element);
            }
            self.escape_cell(state, list, Reason::UnknownElement);
            return state.elsewhere().with(ptr.kind);
        }
        let block = state.block(ptr.obj);
        let start = if block == ptr.obj { Some(0) } else { state[block].relations().offset_of(ptr.obj) };
        let (origin, fill) = match state[block].origin() {
            Origin::Runtime => (Origin::Runtime, Val::Int(0)),
            _ => (Origin::Untracked, Val::UNKNOWN),
        };
        let mut inside = |origin, content| {
            let mut object = Object::new(origin, content).in_range(Range::NONZERO);
            object.relations_mut().set_inside(block);
            state.push(object)
        };
        let element = match start.zip(count).and_then(|(start, count)| start.checked_add(count)) {
            Some(0) => block,
            Some(at @ 1..=bounds::SEPARATE_COUNT) if origin == Origin::Runtime || at <= self.counts_to() + 1 => {
                let new = inside(origin, fill);
                state[block].relations().element(at).unwrap_or_else(|| {
                    state[block].relations_mut().add_element(at, new);
                    new
                })
            }
            // It may be a header in front of the value, which is freed in its place, or the way back
            // to the start.
            _ if count.map_or(self.is_finalising() && block != ptr.obj, |count| count < 0) => {
                self.untrack(state, block, Reason::Arithmetic);
                state.elsewhere().obj
            }
            // It could be any element, so what they hold can change unseen.
            _ => {
                let element = inside(Origin::Global, Val::UNKNOWN);
                if count.is_none() {
                    self.escape_elements(state, block, Reason::UnknownElement);
                }
                element
            }
        };
        Val::Ptr(Ptr::to(element, if ptr.is_symbolic() { RAW } else { ptr.kind }))
    }
}

/// The states in which a string is and is not the literal.
fn split_text(state: State, text: ObjId, literal: Sym) -> Sides {
    let (object, with) = (&state[text], Val::Named(literal));
    let comparisons = || {
        object.relations().answers().iter().filter_map(|known| match known {
            (Question::Operator(Operator::Eq, other), answer) => Some((other, answer)),
            _ => None,
        })
    };
    let equal = comparisons().find(|known| *known.1 == Val::Int(1)).map(|known| known.0);
    match equal.or(Some(object.content()).filter(|content| matches!(content, Val::Named(_)))) {
        // A long literal is not kept, and is like the empty one.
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
fn decide(object: &Object, operator: Operator, constant: i64) -> Option<bool> {
    object.range().decide(operator, constant).or_else(|| {
        // `rc < 0`, `rc == -1` and `rc == 1` are all meant to tell success from failure, although
        // each leaves results, which the function never returns, on the wrong side.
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
