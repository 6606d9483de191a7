//! The abstract heap of one path, and the registers that point into it.

use std::ops::{Index, IndexMut};

use super::history::At;
use super::object::{Object, Origin};
use super::range::Range;
use super::reach::Reach;
use super::recording::Recording;
use super::shared::Shared;
use super::statics::Statics;
use super::value::{ObjId, Ptr, Val};
use crate::base::bounds;
use crate::base::id::{Id, Table};
use crate::ir::{PointerKind, Reg};
use crate::syntax::rust::cfg::CfgFacts;

/// The objects and registers that a new state has room for beyond its own. No result depends on it.
pub(super) const ROOM: usize = 8;

/// A write to a cell of the caller's. In `fn reset(slot: &mut *mut T) { *slot = null_mut() }`, only the caller can
/// see whether `slot` is a field that a `Drop` frees, so the write is left for it to judge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Latent {
    pub(crate) cell: Ptr,
    pub(crate) old: Ptr,
    pub(crate) by_c: bool,
    pub(crate) with_null: bool,
    pub(crate) site: At,
}

/// What is known at the end of one path. Every step passes one by value, so it is one pointer wide.
#[derive(Clone, Debug, Default)]
pub(crate) struct State(pub(super) Box<Contents>);

#[derive(Debug, Default)]
pub(super) struct Contents {
    /// In order of register.
    pub(super) regs: Vec<(Reg, Val)>,
    pub(super) heap: Table<ObjId, Shared>,
    /// How many objects came from the caller. They come first, and never die here.
    pub(super) inputs: usize,
    pub(super) latent: Vec<Latent>,
    pub(super) statics: Statics,
    pub(super) cfg: CfgFacts,
    /// Whether a finaliser that is running has branched on something that is not tracked.
    pub(super) has_guessed: bool,
    /// The size at which garbage is next collected.
    pub(super) collect_at: usize,
    pub(super) recording: Recording,
}

/// A copy is about to take its next steps, and a derived one would have to grow at the first.
impl Clone for Contents {
    fn clone(&self) -> Contents {
        let mut regs = Vec::with_capacity(self.regs.len() + ROOM);
        regs.extend_from_slice(&self.regs);
        Contents {
            regs,
            heap: self.heap.clone_with_room(ROOM),
            latent: self.latent.clone(),
            statics: self.statics.clone(),
            cfg: self.cfg.clone(),
            recording: self.recording.clone(),
            ..*self
        }
    }
}

impl Index<ObjId> for State {
    type Output = Object;

    fn index(&self, obj: ObjId) -> &Object {
        &self.0.heap[obj]
    }
}

impl IndexMut<ObjId> for State {
    fn index_mut(&mut self, obj: ObjId) -> &mut Object {
        self.0.heap[obj].make_mut()
    }
}

/// The register in which a body's outcomes hold its result.
pub(crate) fn result_reg() -> Reg {
    Reg::new(0)
}

impl State {
    pub(crate) fn reg(&self, reg: Reg) -> Val {
        self.0.regs.binary_search_by_key(&reg, |entry| entry.0).map_or(Val::UNKNOWN, |at| self.0.regs[at].1.clone())
    }

    /// The address in a register.
    pub(crate) fn address(&mut self, reg: Reg) -> Ptr {
        self.reg(reg).as_ptr().unwrap_or_else(|| self.elsewhere())
    }

    pub(crate) fn set_reg(&mut self, reg: Reg, value: Val) {
        match self.0.regs.last() {
            Some(last) if last.0 >= reg => match self.0.regs.binary_search_by_key(&reg, |entry| entry.0) {
                Ok(at) => self.0.regs[at].1 = value,
                Err(at) => self.0.regs.insert(at, (reg, value)),
            },
            _ => self.0.regs.push((reg, value)),
        }
    }

    pub(crate) fn take_reg(&mut self, reg: Reg) -> Option<Val> {
        self.0
            .regs
            .binary_search_by_key(&reg, |entry| entry.0)
            .ok()
            .map(|at| std::mem::replace(&mut self.0.regs[at].1, Val::Nothing))
    }

    pub(crate) fn regs(&self) -> &[(Reg, Val)] {
        &self.0.regs
    }

    /// Forgets these registers, which are in ascending order.
    pub(crate) fn forget_regs(&mut self, regs: &[Reg]) {
        self.0.regs.retain(|entry| regs.binary_search(&entry.0).is_err());
    }

    /// Replaces all registers by these, numbered from the first.
    pub(crate) fn set_regs(&mut self, values: impl IntoIterator<Item = Val>) {
        self.0.regs.clear();
        self.0.regs.extend(values.into_iter().enumerate().map(|(at, value)| (Reg::new(at), value)));
    }

    pub(crate) fn statics(&self) -> &Statics {
        &self.0.statics
    }

    pub(crate) fn statics_mut(&mut self) -> &mut Statics {
        &mut self.0.statics
    }

    pub(crate) fn cfg(&self) -> &CfgFacts {
        &self.0.cfg
    }

    pub(crate) fn cfg_mut(&mut self) -> &mut CfgFacts {
        &mut self.0.cfg
    }

    pub(crate) fn has_guessed(&self) -> bool {
        self.0.has_guessed
    }

    pub(crate) fn set_guessed(&mut self, has_guessed: bool) {
        self.0.has_guessed = has_guessed;
    }

    /// Leaves it to the caller to judge a write, if the caller can reach the cell.
    pub(crate) fn defer_write(&mut self, write: Latent) {
        let is_new = |known: &Latent| (known.cell, known.site) != (write.cell, write.site);
        if self.0.latent.len() < bounds::LATENT_WRITES
            && self.0.latent.iter().all(is_new)
            && self.is_callers(write.cell.obj)
        {
            self.0.latent.push(write);
        }
    }

    fn is_callers(&self, obj: ObjId) -> bool {
        if self.is_input(obj) || self[obj].origin.is_cell() {
            return self.is_input(obj);
        }
        let mut reach = Reach::new(self);
        self.ids().take(self.0.inputs).for_each(|input| reach.visit(input));
        reach.close(self);
        reach.contains(obj)
    }

    pub(crate) fn objects(&self) -> impl Iterator<Item = (ObjId, &Object)> {
        self.0.heap.iter().map(|(obj, object)| (obj, &**object))
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = ObjId> + use<> {
        self.0.heap.ids()
    }

    pub(crate) fn object_count(&self) -> usize {
        self.0.heap.len()
    }

    pub(crate) fn push(&mut self, object: Object) -> ObjId {
        self.0.heap.push(Shared::new(object))
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.0.heap.shrink_to_fit();
        self.0.regs.shrink_to_fit();
    }

    pub(crate) fn needs_collecting(&self) -> bool {
        self.size() > self.0.collect_at
    }

    pub(crate) fn add(&mut self, origin: Origin, content: Val) -> ObjId {
        self.push(Object::new(origin, content))
    }

    /// A cell that holds `value` and belongs to no scope.
    pub(crate) fn temporary(&mut self, value: Val) -> Ptr {
        Ptr::place(self.add(Origin::Temporary, value))
    }

    /// A place that nothing is known about.
    pub(crate) fn elsewhere(&mut self) -> Ptr {
        Ptr::place(self.add(Origin::Global, Val::UNKNOWN))
    }

    pub(crate) fn number(&mut self, range: Range) -> Val {
        Ptr::place(self.push(Object { range, ..Object::new(Origin::Untracked, Val::UNKNOWN) }))
            .with(PointerKind::Number)
    }

    /// Whether it is known to be a raw pointer, by its type or because C allocated it.
    pub(crate) fn is_address(&self, ptr: Ptr) -> bool {
        let object = &self.0.heap[ptr.obj];
        matches!(ptr.kind, PointerKind::Raw { .. })
            || (ptr.kind == PointerKind::Opaque && object.origin == Origin::Fresh && !object.is_inline_value)
    }

    /// The variables and temporaries that a raw pointer points at.
    pub(crate) fn raw_targets(&self) -> Vec<ObjId> {
        fn gather(state: &State, value: &Val, found: &mut Vec<ObjId>) {
            match value {
                Val::Ptr(ptr @ Ptr { kind: PointerKind::Raw { .. }, .. }) if state[ptr.obj].origin.is_cell() => {
                    found.push(ptr.obj)
                }
                Val::Agg(agg) if agg.has_objects() => {
                    agg.fields.iter().for_each(|field| gather(state, &field.1, found))
                }
                _ => {}
            }
        }
        let mut found = Vec::new();
        let values = self.objects().map(|(_, object)| &object.content).chain(self.0.regs.iter().map(|reg| &reg.1));
        values.for_each(|value| gather(self, value, &mut found));
        found
    }

    pub(crate) fn is_input(&self, obj: ObjId) -> bool {
        obj.index() < self.0.inputs
    }

    /// Whether the caller has left out some field of an input.
    pub(crate) fn has_slices(&self) -> bool {
        self.objects().take(self.0.inputs).any(|(_, input)| input.content.is_sliced())
    }

    /// The block that an object is part of, which is itself unless it is an offset.
    pub(crate) fn block(&self, obj: ObjId) -> ObjId {
        self[obj].relations().inside().unwrap_or(obj)
    }

    pub(crate) fn size(&self) -> usize {
        self.0.heap.len() + self.0.regs.len()
    }

    /// The objects that are alive whatever points at them.
    pub(super) fn roots(&self) -> Reach {
        let mut reach = Reach::new(self);
        (0..self.0.inputs).for_each(|index| reach.visit(ObjId::new(index)));
        self.0.regs.iter().for_each(|entry| entry.1.objects(&mut |obj| reach.visit(obj)));
        self.0.latent.iter().flat_map(|latent| [latent.cell.obj, latent.old.obj]).for_each(|obj| reach.visit(obj));
        self.0.statics.cells().for_each(|cell| reach.visit(cell));
        reach
    }

    /// Keeps only what can be reached, and numbers it in a way that depends on nothing but its
    /// shape, so that equal states become identical. `on_unreachable` sees each resource or suspect that dies,
    /// and what survives.
    pub(crate) fn collect(&mut self, mut on_unreachable: impl FnMut(&State, &Reach, ObjId)) {
        let mut reach = self.roots();
        reach.close(self);
        let is_dead = |obj| !reach.contains(obj);
        let has_dead = reach.order.len() < self.object_count();
        if has_dead {
            let matters =
                |object: &Object| object.suspicion().is_some() || object.origin.is_resource() || object.is_unpaid();
            for (obj, _) in self.objects().filter(|&(obj, object)| is_dead(obj) && matters(object)) {
                on_unreachable(self, &reach, obj);
            }
            for &obj in &reach.order {
                if self[obj].relations.as_ref().is_some_and(|relations| relations.names_any(&is_dead)) {
                    self[obj].relations_mut().drop_dead(&is_dead);
                }
            }
        }
        if self.ids().zip(&reach.order).all(|(new, &old)| new == old) {
            self.0.heap.truncate(reach.order.len());
        } else {
            self.renumber(&reach);
        }
        self.0.collect_at = self.size() * 2 + 64;
    }

    /// Keeps only these objects, in their order.
    fn renumber(&mut self, kept: &Reach) {
        let new = |obj| kept.position(obj);
        let mut heap = Table::with_capacity(kept.order.len() + ROOM);
        for &obj in &kept.order {
            heap.push(self.0.heap[obj].clone());
        }
        self.0.heap = heap;
        self.0.heap.values_mut().for_each(|object| object.rename(&new));
        self.0.regs.iter_mut().for_each(|entry| entry.1.rename(&new));
        for latent in &mut self.0.latent {
            (latent.cell.obj, latent.old.obj) = (new(latent.cell.obj), new(latent.old.obj));
        }
        self.0.statics = self.0.statics.renamed(&new);
    }
}
