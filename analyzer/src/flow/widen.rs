//! Forgets what does not concern ownership, so that states can merge.

use std::rc::Rc;

use super::Engine;
use super::range::Range;
use super::site::Mark;
use super::state::{Origin, Reach, Relation, State};
use super::value::{Lazy, ObjId, Ptr, Val};
use crate::id::Id;
use crate::index::TyId;
use crate::ir::Shape;

/// Links of a chain that are kept when a structure keeps growing.
const LONGEST_CHAIN: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Blur {
    /// Forget numbers other than 0, and what tests have shown.
    Numbers,
    /// Also forget zeros, values that have no owner, and the far ends of chains.
    Structure,
}

impl Engine<'_> {
    pub(super) fn blur(&mut self, state: &mut State, blur: Blur) {
        state.is_blurred = true;
        if blur == Blur::Structure {
            self.cut_chains(state);
        }
        for object in state.heap.values_mut() {
            let is_ownerless =
                !object.marks[Mark::Owned].is_set() && object.suspicion.is_none() && object.ended.is_none();
            if is_ownerless && (blur == Blur::Structure || !object.range.can_be_resource()) {
                object.untrack();
            }
            if !object.origin.is_cell() && (object.range.can_be_resource() || object.origin == Origin::Untracked) {
                object.range = Range::ANY;
            }
            object.links.retain(|link| !matches!(link.relation, Relation::Computes(_) | Relation::Answers(_)));
        }
        let matters = self.what_matters(state);
        for obj in state.heap.ids() {
            let mut content = state.heap[obj].content.clone();
            self.blur_value(&mut content, &matters, blur);
            state.heap[obj].content = content;
        }
        // A register may hold the address of a variable, which has to stay.
        for (_, value) in state.regs.iter_mut().filter(|entry| entry.1.as_ptr().is_none_or(Ptr::is_symbolic)) {
            self.blur_value(value, &matters, blur);
        }
    }

    /// For each object, whether it is or leads to something that is tracked.
    fn what_matters(&self, state: &State) -> Vec<bool> {
        let mut matters: Vec<bool> = state
            .heap
            .iter()
            .map(|(_, object)| {
                !matches!(object.origin, Origin::Untracked | Origin::Literal | Origin::Global)
                    || !object.links.is_empty()
            })
            .collect();
        // Objects are numbered outwards from the roots, so going backwards settles all but cycles.
        for _ in 0..2 {
            for index in (0..matters.len()).rev() {
                let content = &state.heap[ObjId::new(index)].content;
                matters[index] = matters[index]
                    || matches!(content, Val::Lazy(Lazy { live: true, .. }))
                    || self.value_matters(content, &matters);
            }
        }
        matters
    }

    fn value_matters(&self, value: &Val, matters: &[bool]) -> bool {
        match value {
            Val::Ptr(ptr) => !ptr.is_symbolic() || matters[ptr.obj.index()],
            Val::Function(_) => true,
            Val::Lazy(lazy) => lazy.live && lazy.ty != TyId::NUMBER,
            Val::Agg(agg) => {
                matches!(agg.shape, Shape::Closure(_))
                    || self.is_owner(agg)
                    || agg.fields.iter().any(|field| self.value_matters(&field.1, matters))
            }
            _ => false,
        }
    }

    fn blur_value(&self, value: &mut Val, matters: &[bool], blur: Blur) {
        match value {
            Val::Nothing | Val::Named(_) => {}
            Val::Int(0) if blur == Blur::Numbers => {}
            Val::Lazy(lazy) if lazy.ty != TyId::NUMBER => lazy.excluded = 0,
            _ if !self.value_matters(value, matters) => *value = self.unknown_like(value),
            // An owner's flags and a reference count say who frees what.
            Val::Agg(agg) if agg.adt() == Some(self.program.library().counted) || self.is_owner(agg) => {
                let is_flag = |value: &Val| {
                    matches!(value, Val::Int(0..=1))
                        || agg.adt() == Some(self.program.library().counted) && matches!(value, Val::Int(_))
                };
                let mut blurred = (**agg).clone();
                blurred
                    .fields
                    .iter_mut()
                    .filter(|field| !is_flag(&field.1))
                    .for_each(|field| self.blur_value(&mut field.1, matters, blur));
                *agg = Rc::new(blurred);
            }
            Val::Agg(agg) => {
                Rc::make_mut(agg).fields.iter_mut().for_each(|field| self.blur_value(&mut field.1, matters, blur))
            }
            _ => {}
        }
    }

    /// Stops tracking what lies far from every register.
    fn cut_chains(&mut self, state: &mut State) {
        let mut reach = Reach::new();
        state.regs.iter().for_each(|entry| entry.1.objects(&mut |obj| reach.visit(obj)));
        let mut level = 0..reach.order.len();
        for _ in 0..LONGEST_CHAIN {
            for index in level.clone() {
                state.heap[reach.order[index]].content.objects(&mut |obj| reach.visit(obj));
            }
            level = level.end..reach.order.len();
        }
        for &obj in &reach.order[level] {
            self.escape(state, &Ptr::place(obj).with(super::value::RAW));
        }
    }
}
