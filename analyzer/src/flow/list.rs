//! Arrays and slices: indexing, and the parts that patterns take.

use super::{Engine, Outcomes, one};
use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::domain::{Agg, Ptr, Reason, SHARED, State, UNIQUE, Val};
use crate::ir::{AggKind, LONGEST_LIST, Operator, PointerKind};

/// How many elements there are, unless one stands for many or some are not listed.
fn length(agg: &Agg) -> Option<usize> {
    let is_whole = agg.fields.iter().enumerate().all(|(at, field)| field.0 == Sym::position(at));
    (is_whole && agg.missing == Val::UNKNOWN).then_some(agg.fields.len())
}

impl Engine<'_> {
    pub(super) fn index(&mut self, mut state: State, base: Ptr, index: &Val, hops: usize) -> Outcomes {
        let base = Ptr { kind: PointerKind::Place, ..self.peel(&mut state, base) };
        self.touch(&mut state, base.obj, None);
        let list = self.settle(&mut state, base);
        let adt = self.layout.adt_of(&state, &list);
        let methods = adt.map(|adt| self.program.candidates(adt, sym::INDEX)).unwrap_or_default();
        if !methods.is_empty() {
            let Some(method) = self.choose(&state, &methods, std::slice::from_ref(index), 1) else {
                let unknown = self.call_unseen(state, vec![base.with(SHARED), index.clone()]);
                return self.then(unknown, |_, mut state, _| {
                    let element = state.elsewhere();
                    one(state, Val::Ptr(element))
                });
            };
            let element = self.call_function(state, method, vec![base.with(UNIQUE), index.clone()], None);
            return self.then(element, |this, mut state, pointer| {
                let holder = state.temporary(pointer);
                this.deref(state, holder)
            });
        } else if adt.is_some_and(|adt| self.program.deref_of(adt).is_some()) {
            return self
                .through_deref(state, base, hops, |this, state, target| this.index(state, target, index, hops - 1));
        }
        let element = match (list, index) {
            // `list[..]`
            (list @ Val::Agg(_), Val::Nothing) if self.layout.has_glue(&list) => self.subslice(&mut state, base, 0, 0),
            (_, Val::Nothing) => base,
            (Val::Lazy(_), _) => state.elsewhere(),
            (_, &Val::Int(position)) if (0..LONGEST_LIST as i64).contains(&position) => {
                return self.project_field(state, base, Sym::position(position as usize), hops);
            }
            (Val::Agg(list), Val::Ptr(ptr))
                if list.shape == AggKind::List && ptr.is_symbolic() && list.fields.len() <= bounds::TRIED_ELEMENTS =>
            {
                return self.each_element(state, base, &list, index);
            }
            // `list[1..]`
            (_, Val::Agg(range)) if let [(sym::START, Val::Int(before @ 0..))] = range.fields[..] => {
                self.subslice(&mut state, base, before as usize, 0)
            }
            _ => self.lose_elements(&mut state, base),
        };
        if self.layout.has_glue(index) {
            self.escape(&mut state, index, Reason::UnseenCode);
        }
        one(state, Val::Ptr(element))
    }

    /// The states in which the index is that of each element, with the element's address.
    fn each_element(&mut self, state: State, base: Ptr, list: &Agg, index: &Val) -> Outcomes {
        let mut outcomes = Outcomes::new();
        for position in list.fields.iter().filter_map(|field| field.0.as_position()) {
            let equal = self.binary(state.clone(), Operator::Eq, index.clone(), Val::Int(position as i64));
            let element = Val::Ptr(self.layout.element(&state, base, Sym::position(position)));
            for (state, equal) in equal {
                let sides = self.split(state, &equal).into_iter();
                outcomes.extend(sides.filter(|side| side.1).map(|side| (side.0, element.clone())));
            }
        }
        outcomes
    }

    /// Some part of the list is used, and it is not known which.
    fn lose_elements(&mut self, state: &mut State, list: Ptr) -> Ptr {
        self.escape_cell(state, list, Reason::UnknownElement);
        state.elsewhere()
    }

    /// Continues with the tuple or list that is at `base`, or behind the `Vec` or `Box` there.
    pub(super) fn with_elements(
        &mut self,
        mut state: State,
        base: Ptr,
        hops: usize,
        part: &impl Fn(&mut Self, &mut State, Ptr) -> Ptr,
    ) -> Outcomes {
        let value = self.settle(&mut state, base);
        let is_smart = |adt| self.program.is_model(adt) && self.program.deref_of(adt).is_some();
        if self.layout.adt_of(&state, &value).is_some_and(is_smart) {
            return self.through_deref(state, base, hops, |this, state, target| {
                this.with_elements(state, Ptr { kind: base.kind, ..target }, hops - 1, part)
            });
        }
        let part = part(self, &mut state, base);
        one(state, Val::Ptr(part))
    }

    fn known_length(&self, state: &State, cell: Ptr) -> Option<usize> {
        if let Val::Agg(agg) = self.layout.read(state, cell) { length(&agg) } else { None }
    }

    /// The address of the element that has `count` more after it.
    pub(super) fn counted_from_end(&mut self, state: &mut State, base: Ptr, count: usize) -> Ptr {
        match self.known_length(state, base).and_then(|length| length.checked_sub(count + 1)) {
            Some(position) => self.layout.element(state, base, Sym::position(position)),
            None => self.lose_elements(state, base),
        }
    }

    /// A list whose elements are aliases of those of another, without the first `before` and the
    /// last `after`. Only a list of owners is worth that: any other is C's to fill, or plain data.
    pub(super) fn subslice(&mut self, state: &mut State, base: Ptr, before: usize, after: usize) -> Ptr {
        let length = self.known_length(state, base).filter(|_| self.layout.has_glue(&self.layout.read(state, base)));
        let Some(end) = length.and_then(|length| length.checked_sub(after)) else {
            return self.lose_elements(state, base);
        };
        let elements: Vec<_> =
            (before..end).map(|at| Val::alias(self.layout.element(state, base, Sym::position(at)))).collect();
        Ptr { kind: base.kind, ..state.temporary(Val::positional(AggKind::List, elements)) }
    }

    /// Whether the list in the cell is part of another, or a `Vec`'s. No method takes such a one by value.
    pub(super) fn is_slice(&self, state: &State, cell: Ptr) -> bool {
        let Val::Agg(list) = self.layout.read(state, cell) else { return false };
        list.is_subslice() || (list.shape == AggKind::List && cell.is_whole() && !state[cell.obj].origin().is_cell())
    }

    /// Moves the elements of a subslice out of their list. `None` if the value is no subslice.
    pub(super) fn take_subslice(&mut self, state: &mut State, value: &Val) -> Option<Val> {
        let Val::Agg(list) = value else { return None };
        list.is_subslice().then_some(())?;
        let cells = list.fields.iter().filter_map(|field| field.1.as_alias());
        Some(Val::positional(AggKind::List, cells.map(|cell| self.take(state, cell))))
    }

    /// Whether the list in `cell` has `count` elements, or with `or_more` at least so many.
    pub(super) fn has_length(&self, state: &State, cell: Ptr, count: usize, or_more: bool) -> Val {
        match self.layout.read(state, cell) {
            Val::Agg(list)
                if list.shape == AggKind::List
                    && let Some(length) = length(&list) =>
            {
                Val::Int((length == count || (or_more && length > count)).into())
            }
            _ => Val::UNKNOWN,
        }
    }
}
