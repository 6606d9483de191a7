//! One row of the table, and the storage that it may own.

use crate::finaliser::Finaliser;
use crate::order::Edge;
use std::alloc::{self, Layout};
use std::collections::{BTreeMap, BTreeSet};
use std::mem::MaybeUninit;

/// An entry's place in its thread's table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Id(pub(crate) usize);

/// Room for a value that is no larger than a pointer.
pub(crate) type Word = MaybeUninit<*mut u8>;

#[derive(Default)]
pub(crate) struct Entry {
    /// The order of creation, which ids do not give because they are reused.
    pub(crate) serial: u64,
    /// Handles, plus mentions in any entry's `held`, `links` and `parents`.
    pub(crate) references: u64,
    /// `None` for a view.
    pub(crate) storage: Option<Storage>,
    /// The owner of a view's storage, a copy's original, or the bytes of a string.
    pub(crate) held: Option<Id>,
    /// What a copy held when it was made, if that fits.
    pub(crate) copied: Option<Word>,
    /// For each address stored in this entry's storage: where it is, and whose storage it points at.
    pub(crate) links: BTreeMap<usize, Id>,
    /// What `keep_alive` was given.
    pub(crate) parents: BTreeSet<Id>,
    pub(crate) finaliser: Option<Finaliser>,
}

impl Entry {
    /// What this entry, which is `from`, keeps alive: an edge for each reference.
    pub(crate) fn edges(&self, from: Id) -> impl Iterator<Item = Edge> {
        let edge = move |is_parent| move |&to| Edge { from, to, is_parent };
        self.held.iter().chain(self.links.values()).map(edge(false)).chain(self.parents.iter().map(edge(true)))
    }
}

/// A zeroed block of memory.
pub(crate) struct Storage {
    start: *mut u8,
    layout: Layout,
}

impl Storage {
    /// Room for `count` values and never for fewer than one, so that the cell can always be read.
    #[track_caller]
    pub(crate) fn new<T>(count: usize) -> Self {
        let size = size_of::<T>().saturating_mul(count.max(1));
        if let Ok(layout) = Layout::from_size_align(size.max(1), align_of::<T>()) {
            // SAFETY: the size is not zero.
            let start = unsafe { alloc::alloc_zeroed(layout) };
            if !start.is_null() {
                return Self { start, layout };
            }
        }
        let name = std::any::type_name::<T>();
        panic!("cvol: cannot allocate {count} values of type `{name}`");
    }

    pub(crate) fn start<T>(&self) -> *mut T {
        self.start.cast()
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        // SAFETY: `new` allocated `start` with this layout.
        unsafe { alloc::dealloc(self.start, self.layout) }
    }
}
