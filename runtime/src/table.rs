//! A thread's entries and who reaches whom. Only bookkeeping: nothing here touches a cell or calls C.

use crate::entry::{Entry, Id};
use crate::order::{self, Edge};
use slab::Slab;
use std::cell::RefCell;
use std::mem::{self, ManuallyDrop};
use std::ops::{Index, IndexMut};

const WORD: usize = size_of::<*mut u8>();

thread_local! {
    // Without a destructor the table stays usable for as long as the thread can run any code.
    static TABLE: ManuallyDrop<RefCell<Table>> = const { ManuallyDrop::new(RefCell::new(Table::new())) };
}

/// Lends this thread's table. `action` must not run a finaliser or drop a handle.
pub(crate) fn with<R>(action: impl FnOnce(&mut Table) -> R) -> R {
    TABLE.with(|table| action(&mut table.borrow_mut()))
}

/// A cell, and the entry through which it is seen.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) entry: Id,
    pub(crate) address: usize,
}

pub(crate) struct Table {
    entries: Slab<Entry>,
    next_serial: u64,
    /// Entries with no references that are not yet removed, each with its serial.
    dying: Vec<(u64, Id)>,
    /// What the batch that is being gathered kept alive.
    cut_edges: Vec<Edge>,
    /// Finalisers are being run further up the stack, so no entry may be removed.
    pub(crate) reclaiming: bool,
    /// `collect` was called and has not yet had its turn.
    pub(crate) collection_due: bool,
    /// The end of the thread will finalise what is left.
    pub(crate) watched: bool,
}

impl Table {
    const fn new() -> Self {
        Self {
            entries: Slab::new(),
            next_serial: 0,
            dying: Vec::new(),
            cut_edges: Vec::new(),
            reclaiming: false,
            collection_due: false,
            watched: false,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Adds an entry with one reference, the caller's.
    pub(crate) fn insert(&mut self, mut entry: Entry) -> Id {
        if let Some(held) = entry.held {
            self.retain(held);
        }
        entry.references = 1;
        entry.serial = self.next_serial;
        self.next_serial += 1;
        Id(self.entries.insert(entry))
    }

    pub(crate) fn retain(&mut self, id: Id) {
        self[id].references += 1;
    }

    pub(crate) fn release(&mut self, id: Id) {
        let entry = &mut self.entries[id.0];
        entry.references -= 1;
        if entry.references == 0 {
            self.dying.push((entry.serial, id));
        }
    }

    /// The entry that allocated the storage behind `id`. C's own memory has none.
    pub(crate) fn owner(&self, id: Id) -> Option<Id> {
        match self[id].storage {
            Some(_) => Some(id),
            None => self[id].held,
        }
    }

    /// The entry that the address stored at `place` keeps alive.
    pub(crate) fn target(&self, place: Place) -> Option<Id> {
        let owner = self.owner(place.entry)?;
        self[owner].links.get(&place.address).copied()
    }

    /// The addresses stored wholly within `size` bytes from `place`, by their offset from it.
    pub(crate) fn links(&self, place: Place, size: usize) -> Vec<(usize, Id)> {
        let (Some(owner), Some(last)) = (self.owner(place.entry), size.checked_sub(WORD)) else {
            return Vec::new();
        };
        let within = self[owner].links.range(place.address..=place.address + last);
        within.map(|(at, id)| (at - place.address, *id)).collect()
    }

    /// Records that the `size` bytes from `place` now hold the addresses `links`, and no others.
    pub(crate) fn overwrite(&mut self, place: Place, size: usize, links: &[(usize, Id)]) {
        let Some(owner) = self.owner(place.entry).filter(|_| size > 0) else {
            return;
        };
        // Retaining comes first, since the old and the new contents may point at the same entry.
        for &(_, target) in links {
            self.retain(target);
        }
        let touched = place.address.saturating_sub(WORD - 1)..place.address + size;
        while let Some((&at, &target)) = self[owner].links.range(touched.clone()).next() {
            self[owner].links.remove(&at);
            self.release(target);
        }
        for &(offset, target) in links {
            self[owner].links.insert(place.address + offset, target);
        }
    }

    /// Releases everything that `id` keeps alive.
    fn cut(&mut self, id: Id) {
        let (entry, start) = (&mut self.entries[id.0], self.cut_edges.len());
        if entry.held.is_none() && entry.links.is_empty() && entry.parents.is_empty() {
            return;
        }
        self.cut_edges.extend(entry.edges(id));
        (entry.held, entry.links, entry.parents) = Default::default();
        for index in start..self.cut_edges.len() {
            self.release(self.cut_edges[index].to);
        }
    }

    /// Cuts every entry that no handle reaches, which leaves each of them dying.
    fn cut_cycles(&mut self) {
        let mut mentions = vec![0; self.entries.capacity()];
        for edge in self.edges() {
            mentions[edge.to.0] += 1;
        }
        let has_handle = |id: &Id| self[*id].references > mentions[id.0];
        let mut pending: Vec<Id> = self.ids().filter(has_handle).collect();
        let mut reached = vec![false; mentions.len()];
        while let Some(id) = pending.pop() {
            if !mem::replace(&mut reached[id.0], true) {
                pending.extend(self[id].edges(id).map(|edge| edge.to));
            }
        }
        let garbage: Vec<Id> = self.ids().filter(|id| !reached[id.0]).collect();
        for id in garbage {
            self.cut(id);
        }
    }

    /// Gathers all that dies with the dying entries, in the order of finalising, and returns how many they are.
    pub(crate) fn gather_batch(&mut self) -> usize {
        if mem::take(&mut self.collection_due) {
            self.cut_cycles();
        }
        let mut count = 0;
        while let Some(&(_, id)) = self.dying.get(count) {
            self.cut(id);
            count += 1;
        }
        self.dying.sort_unstable_by_key(|&(serial, _)| serial);
        if self.cut_edges.iter().any(|edge| edge.is_parent) {
            let edges = mem::take(&mut self.cut_edges);
            let order = self.children_first(self.dying.iter().map(|&(_, id)| id), edges);
            self.dying = order.into_iter().map(|id| (self[id].serial, id)).collect();
        }
        self.cut_edges.clear();
        count
    }

    pub(crate) fn batch_member(&self, index: usize) -> Id {
        self.dying[index].1
    }

    /// Removes a batch and frees its storage. What its finalisers released is left for the next one.
    pub(crate) fn remove_batch(&mut self, count: usize) {
        for (_, id) in self.dying.drain(..count) {
            self.entries.remove(id.0);
        }
    }

    /// Every entry that has a finaliser, and the children of each, in the order of finalising.
    pub(crate) fn with_finalisers(&self) -> Vec<Id> {
        let has_finaliser = |id: &Id| self[*id].finaliser.is_some();
        let mut ids: Vec<Id> = self.ids().filter(has_finaliser).collect();
        ids.sort_unstable_by_key(|id| self[*id].serial);
        self.children_first(ids.into_iter(), self.edges().collect())
    }

    fn children_first(&self, ids: impl DoubleEndedIterator<Item = Id>, mut edges: Vec<Edge>) -> Vec<Id> {
        edges.sort_unstable_by_key(|edge| self[edge.from].serial);
        order::children_first(ids, &edges)
    }

    fn edges(&self) -> impl Iterator<Item = Edge> {
        self.ids().flat_map(|id| self[id].edges(id))
    }

    /// Frees an empty table's own memory, unless it is small and the end of the thread will do it.
    pub(crate) fn trim(&mut self) {
        if self.is_empty() && (!self.watched || self.entries.capacity() > 1024) {
            self.entries = Slab::new();
            self.dying = Vec::new();
            self.cut_edges = Vec::new();
        }
    }

    fn ids(&self) -> impl Iterator<Item = Id> {
        self.entries.iter().map(|(index, _)| Id(index))
    }
}

impl Index<Id> for Table {
    type Output = Entry;

    fn index(&self, id: Id) -> &Entry {
        &self.entries[id.0]
    }
}

impl IndexMut<Id> for Table {
    fn index_mut(&mut self, id: Id) -> &mut Entry {
        &mut self.entries[id.0]
    }
}
