//! The elements of an array, a slice or a collection.
//!
//! A list has a *slot* for each element that is followed. Straight code keeps it exact. One that grows in a loop is
//! *open*: its later elements are folded into samples, each of which stands for one or more that are alike. An index
//! into that part gets a copy of a sample, which is then placed in a slot of its own, so that the same index finds it
//! again. `[a, b, many(c), d, placed(c, 57)]` has `a` and `b` first, and `d` last.

use super::instance::Instance;
use super::reach::Reach;
use super::state::{Contents, State};
use super::value::{ObjId, Val};
use crate::base::symbol::Sym;
use crate::ir::AggKind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Slot {
    One,
    Many,
    /// The element at this index.
    Placed(i64),
}

#[derive(Clone)]
pub(crate) struct List(pub(crate) Vec<(Slot, Val)>);

impl Slot {
    /// What a list's field is, and the element in it.
    pub(crate) fn of(field: &Val) -> (Slot, &Val) {
        match field {
            Val::Agg(agg) => match (agg.shape, &agg.fields[..]) {
                (AggKind::Many, [(_, element), ..]) => (Slot::Many, element),
                (AggKind::Placed, [(_, element), (_, Val::Int(index)), ..]) => (Slot::Placed(*index), element),
                // A join has forgotten the index.
                (AggKind::Placed, [(_, element), ..]) => (Slot::Many, element),
                _ => (Slot::One, field),
            },
            _ => (Slot::One, field),
        }
    }
}

impl List {
    /// `None` if the value is no list whose elements are followed.
    pub(crate) fn of(value: &Val) -> Option<List> {
        let Val::Agg(agg) = value else { return None };
        let is_whole = agg.fields.iter().enumerate().all(|(at, field)| field.0 == Sym::position(at));
        let slots = agg.fields.iter().map(|field| Slot::of(&field.1)).map(|(slot, element)| (slot, element.clone()));
        (agg.shape == AggKind::List && is_whole).then(|| List(slots.collect()))
    }

    pub(crate) fn into_value(self) -> Val {
        let fields = self.0.into_iter().map(|(slot, element)| match slot {
            Slot::One => element,
            Slot::Many => Val::positional(AggKind::Many, [element]),
            Slot::Placed(index) => Val::positional(AggKind::Placed, [element, Val::Int(index)]),
        });
        Val::positional(AggKind::List, fields)
    }

    /// How many elements at the start have the index of their slot.
    pub(crate) fn exact(&self) -> usize {
        self.0.iter().take_while(|found| found.0 == Slot::One).count()
    }

    pub(crate) fn is_open(&self) -> bool {
        self.exact() < self.0.len()
    }

    /// The elements have moved, so the indexes that some were placed at mean nothing now.
    pub(crate) fn forget_places(&mut self) {
        for (slot, _) in self.0.iter_mut().filter(|found| found.0 != Slot::One) {
            *slot = Slot::Many;
        }
    }
}

impl Instance {
    /// The value and all that it reaches, just as they are.
    pub(crate) fn exactly(from: &State, value: Val) -> Instance {
        let mut state = State(Box::new(Contents { heap: from.0.heap.clone(), ..Contents::default() }));
        state.set_regs([value]);
        state.collect(|_, _, _| {});
        Instance(state)
    }
}

/// The objects that the value reaches, and that the state also reaches without it.
pub(crate) fn shared_objects(state: &State, value: &Val) -> Vec<ObjId> {
    let mut outside = state.roots();
    outside.close(state);
    Reach::from(state, [value]).objects().iter().copied().filter(|&obj| outside.contains(obj)).collect()
}
