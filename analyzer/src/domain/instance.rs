//! One state that a value of some type can be in, cut loose from the path that made it.

use std::rc::Rc;

use super::aggregate::Agg;
use super::duty::Debt;
use super::history::{At, History, Point, Site, Sites};
use super::layout::Layout;
use super::object::{Object, Origin};
use super::ownership::{End, Ending, Owner, Ownership};
use super::range::Range;
use super::relations::Relations;
use super::state::{Contents, State, result_reg};
use super::value::{Lazy, ObjId, Ptr, Val};
use crate::base::id::Id;
use crate::base::symbol::sym;
use crate::index::{AdtId, TyId};
use crate::ir::{AggKind, PointerKind};

/// It has the value in its result register, and holds nothing else.
#[derive(Clone)]
pub(crate) struct Instance(pub(crate) State);

impl Instance {
    /// Keeps what is empty, what is live and the flags, and forgets how they came to be.
    pub(crate) fn of(layout: Layout<'_>, sites: &Sites, from: &State, mut value: Val) -> Instance {
        let mut state =
            State(Box::new(Contents { heap: from.0.heap.clone(), cfg: from.cfg().clone(), ..Contents::default() }));
        generalise_value(layout, &state, &mut value);
        state.set_regs([value]);
        for obj in state.ids() {
            let mut content = state[obj].content.clone();
            generalise_value(layout, &state, &mut content);
            generalise_object(layout, sites, &mut state[obj], content);
        }
        state.collect(|_, _, _| {});
        forget_shared_counts(layout, &mut state);
        Instance(state)
    }

    /// The same value, as one that is only assumed to have come out of code that is not followed.
    pub(crate) fn received_as(&self, adt: AdtId) -> Instance {
        let (mut state, mut value) = (self.0.clone(), self.0.reg(result_reg()));
        receive(&mut value);
        state.set_regs([value]);
        for obj in state.ids() {
            receive(&mut state[obj].content);
            state[obj].relations_mut().set_received_in(adt);
        }
        Instance(state)
    }

    /// Whether something in it has been freed, and is still pointed at.
    pub(crate) fn dangles(&self) -> bool {
        self.0.objects().any(|(_, object)| object.ended() == Some(End::FreedByHand))
    }

    /// Copies the objects into another state, and gives the value as it is there.
    pub(crate) fn add_to(&self, state: &mut State) -> Val {
        let first = state.object_count();
        let new = |obj: ObjId| ObjId::new(first + obj.index());
        for (_, object) in self.0.objects() {
            let obj = state.push(object.clone());
            state[obj].rename(&new);
        }
        let mut value = self.0.reg(result_reg());
        value.rename(&new);
        value
    }
}

fn receive(value: &mut Val) {
    match value {
        Val::Lazy(lazy) => (lazy.live, lazy.is_received) = (false, true),
        Val::Agg(agg) => Agg::edit(agg).fields.iter_mut().for_each(|field| receive(&mut field.1)),
        _ => {}
    }
}

fn generalise_object(layout: Layout<'_>, sites: &Sites, object: &mut Object, content: Val) {
    let program = layout.program;
    let is_rust_type = |agg: &Agg| agg.shape == AggKind::List || agg.adt().is_some_and(|adt| !program.adts[adt].repr_c);
    let is_rusts = matches!(&content, Val::Agg(agg) if is_rust_type(agg));
    object.content = match layout.unknown_like(&content) {
        Val::Lazy(lazy) if !is_rusts && !object.origin.is_cell() && !matches!(content, Val::Lazy(_)) => {
            Lazy::of(lazy.ty, true)
        }
        _ => content,
    };
    // An address inside a block is nothing to free by itself. Test: `libraries/cursor_is_put_back`.
    let may_be_block = object.origin == Origin::Untracked && !is_rusts && object.relations().inside().is_none();
    if matches!(object.origin, Origin::Fresh | Origin::Foreign) || may_be_block {
        (object.origin, object.loss) = (Origin::FromCaller, None);
    }
    object.range = match object.range {
        range if range.low() >= 2 => Range::at_least(2),
        range if range.excludes_zero() => Range::NONZERO,
        _ => Range::ANY,
    };
    object.relations = object.relations.as_deref().map(|old| {
        Rc::new(Relations {
            inside: old.inside,
            elements: old.elements.clone(),
            keeps: old.keeps,
            ..Relations::default()
        })
    });
    // The constructor is not on the path of whoever starts from this, so only its own line is shown.
    let is_visible = |point: &Point| !program.is_model_file(point.written.span.file);
    let owned = object.owner().map(|owner| sites.chain(owner.at).filter(is_visible).last());
    // Where it was only guessed to be freed, the call is kept, so that a finding that rests on it says so.
    let guess = |ending: Ending| sites.chain(ending.at).find(|point| point.c.is_some_and(|c| c.guess.is_some()));
    // A free by hand is to blame if the value is freed again.
    let by_hand = |ending: Ending| {
        let calls = || sites.chain(ending.at).filter(is_visible).filter(|_| ending.how == End::FreedByHand);
        calls().find(|point| point.c.is_some()).or_else(|| calls().last())
    };
    let ending = object.ownership.ending.map(|ending| Ending {
        at: guess(ending).or_else(|| by_hand(ending)).map_or(At::NOWHERE, |point| sites.intern(Site::Aside(point))),
        ..ending
    });
    object.ownership = Ownership { ending, extra_refs: object.extra_refs(), ..Ownership::default() };
    (object.status, object.history) = (None, History::default());
    object.waive_duty();
    object.unregister();
    if object.origin == Origin::FromCaller && owned.is_some() {
        object.incur(Debt::Covered, None);
    }
    let aside = |point: Option<Point>| point.map_or(At::NOWHERE, |point| sites.intern(Site::Aside(point)));
    object.set_owner(owned.filter(|point| point.is_some() || object.origin.is_cell()).map(aside).map(Owner::at));
}

fn generalise_value(layout: Layout<'_>, state: &State, value: &mut Val) {
    match value {
        Val::Lazy(lazy) => (lazy.live, lazy.is_received) = (true, false),
        Val::Test(..) => *value = Lazy::of(TyId::NUMBER, true),
        &mut Val::Ptr(ptr @ Ptr { obj, kind, .. }) if ptr.is_whole() => match state[obj].range.only_value() {
            Some(only) => *value = Val::Int(only),
            // A number that is at least 2 keeps its range. Made lazy it could be 0, a start that no run has.
            None if kind == PointerKind::Number && state[obj].range.low() >= 2 => {}
            None if kind == PointerKind::Number && state[obj].ended().is_none() => {
                *value = Lazy::of(TyId::NUMBER, true)
            }
            // What the value only borrows is no part of it. What is behind its `Rc` is.
            None if ptr.is_reference() && !state[obj].origin.is_cell() && !is_counted(layout, &state[obj]) => {
                *value = Val::UNKNOWN
            }
            None => {}
        },
        Val::Agg(agg) => {
            Agg::edit(agg).fields.iter_mut().for_each(|field| generalise_value(layout, state, &mut field.1))
        }
        _ => {}
    }
}

fn is_counted(layout: Layout<'_>, object: &Object) -> bool {
    matches!(&object.content, Val::Agg(agg) if agg.adt() == Some(layout.program.library().counted))
}

/// An `Rc` whose handles are all in the value keeps its count, so that dropping the value drops what is behind it.
/// The count of any other is unknown.
fn forget_shared_counts(layout: Layout<'_>, state: &mut State) {
    let mut handles = vec![0; state.object_count()];
    let values = state.objects().map(|(_, object)| &object.content).chain(state.regs().iter().map(|reg| &reg.1));
    values.for_each(|value| value.objects(&mut |obj| handles[obj.index()] += 1));
    for obj in state.ids() {
        let count = layout.child(Ptr::place(obj), sym::COUNT);
        if is_counted(layout, &state[obj]) && layout.read(state, count) != Val::Int(handles[obj.index()]) {
            layout.write(state, count, Lazy::of(TyId::NUMBER, true));
            state[obj].set_extra_refs(u8::try_from(handles[obj.index()] - 1).unwrap_or(u8::MAX));
        }
    }
}
