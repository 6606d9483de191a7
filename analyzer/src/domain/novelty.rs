//! Chooses among more states than can all be followed.
//!
//! Ten independent `if`s make 1,024 states, yet a fault is about one value. So past a bound, a state is followed
//! only if it shows something new: some place in a condition that no earlier state had it in, such as `self.raw`
//! being null, or a freed or displaced value that no earlier state brought into this round of a loop. That keeps
//! both sides of every branch, and gives up only combinations of them.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::state::State;
use super::value::{ObjId, Ptr, Val};
use crate::base::bounds;
use crate::base::id::Id;

/// The conditions that places have been seen in, each as a hash of both.
#[derive(Default)]
pub(crate) struct Novelty(FxHashSet<u64>);

/// A walk over one state, breadth first, which names each place by the shortest way to it.
struct Walk<'w> {
    state: &'w State,
    facts: &'w mut Novelty,
    names: Vec<Option<u64>>,
    queue: Vec<(ObjId, u32)>,
}

fn hash(of: impl std::hash::Hash) -> u64 {
    FxBuildHasher.hash_one(of)
}

impl Novelty {
    /// Adds the facts of the state, and says whether any is new.
    pub(crate) fn add(&mut self, state: &State) -> bool {
        let before = self.0.len();
        let mut walk = Walk { state, facts: self, names: vec![None; state.object_count()], queue: Vec::new() };
        state.0.regs.iter().for_each(|(reg, value)| walk.value(hash(reg), value, 0));
        state
            .0
            .statics
            .cells
            .iter()
            .for_each(|&(id, cell)| walk.value(hash(("static", id)), &Val::Ptr(Ptr::place(cell)), 0));
        let mut next = 0;
        for input in (0..=state.0.inputs).map(ObjId::new) {
            while let Some(&(obj, distance)) = walk.queue.get(next) {
                walk.object(obj, distance);
                next += 1;
            }
            if state.is_input(input) {
                walk.value(hash(("input", input)), &Val::Ptr(Ptr::place(input)), 0);
            }
        }
        self.0.extend(state.0.latent.iter().map(|latent| hash((latent.site, latent.cell.path))));
        self.0.len() > before
    }

    /// Adds where the state's values were freed or displaced, and says whether any of that is new in this visit.
    ///
    /// After `if c { free(p) }`, a `for _ in 0..2` can be left only in its last round. If the state with `p` freed
    /// counted as new just once, it would be dropped before then. Test: `generated/crowded_counted_loop`.
    pub(crate) fn add_harm(&mut self, state: &State, visit: usize) -> bool {
        let before = self.0.len();
        let objects = state.objects().map(|(_, object)| object);
        let harmed = objects.filter(|object| object.is_harmed());
        let sites = harmed.map(|object| (object.ownership.ending.map(|ending| ending.at), object.history.written));
        self.0.extend(sites.map(|sites| hash((visit.min(bounds::NOVELTY_ROUNDS), sites))));
        self.0.len() > before
    }
}

impl Walk<'_> {
    fn value(&mut self, place: u64, value: &Val, distance: u32) {
        let condition = match value {
            &Val::Ptr(ptr) => hash((self.name(ptr.obj, place, distance), ptr.path)),
            &Val::Test(obj, operator, constant) => hash((self.name(obj, place, distance), operator, constant)),
            Val::Agg(agg) => {
                agg.fields.iter().for_each(|(name, field)| self.value(hash((place, name)), field, distance));
                hash((agg.shape, agg.fields.len()))
            }
            other => hash(other),
        };
        self.facts.0.insert(hash((place, condition)));
    }

    fn name(&mut self, obj: ObjId, place: u64, distance: u32) -> u64 {
        *self.names[obj.index()].get_or_insert_with(|| {
            let distance =
                distance + if self.state[obj].origin.is_resource() { bounds::NOVELTY_FOREIGN_STEP } else { 1 };
            if distance <= bounds::NOVELTY_DISTANCE {
                self.queue.push((obj, distance));
            }
            hash((place, "object"))
        })
    }

    fn object(&mut self, obj: ObjId, distance: u32) {
        let (object, name) = (&self.state.0.heap[obj], self.names[obj.index()].unwrap_or_default());
        self.facts.0.insert(hash((name, object.condition())));
        self.value(hash((name, "content")), &object.content, distance);
    }
}
