//! Runs finalisers. The table is never borrowed while one runs, so it may call back into this crate.

use crate::entry::Id;
use crate::table::{self, Table};
use std::mem;

/// Finalises and frees this thread's entries that are reached only through a cycle.
///
/// Everything else is reclaimed without it. The cost grows with the size of the thread's table.
/// Called from a finaliser, the collection happens after that finaliser has returned.
///
/// ```
/// use cvol::Vol;
/// use std::ffi::c_void;
///
/// let node = Vol::<*mut c_void>::alloc(1);
/// // SAFETY: the view changes one pointer type for another.
/// unsafe { node.field(0).assign(&node.address()) };
/// drop(node); // its own address keeps it alive
/// cvol::collect();
/// ```
pub fn collect() {
    update(|table| table.collection_due = true);
}

/// Makes a change that may release entries, then reclaims them.
pub(crate) fn update(change: impl FnOnce(&mut Table)) {
    let nested = table::with(|table| {
        change(table);
        mem::replace(&mut table.reclaiming, true)
    });
    // The outermost call does all the work, so a chain through finalisers does not grow the stack.
    if nested {
        return;
    }
    while let count @ 1.. = table::with(Table::gather_batch) {
        for index in 0..count {
            finalise(table::with(|table| table.batch_member(index)));
        }
        table::with(|table| table.remove_batch(count));
    }
    table::with(|table| {
        table.reclaiming = false;
        table.trim();
    });
}

/// Runs a finaliser out of turn, and then reclaims what it released.
pub(crate) fn after<R>(finaliser: impl FnOnce() -> R) -> R {
    let nested = table::with(|table| mem::replace(&mut table.reclaiming, true));
    let result = finaliser();
    update(|table| table.reclaiming = nested);
    result
}

/// Runs every finaliser that is left, and frees the storage that no handle reaches.
#[cfg_attr(not(unix), allow(dead_code, reason = "it needs a moment after every thread-local destructor"))]
pub(crate) fn finalise_all() {
    // Already set if a finaliser called `exit`. The rest must run all the same.
    let nested = table::with(|table| mem::replace(&mut table.reclaiming, true));
    loop {
        let ids = table::with(|table| table.with_finalisers());
        if ids.is_empty() {
            break;
        }
        ids.into_iter().for_each(finalise);
    }
    table::with(|table| {
        table.reclaiming = nested;
        table.watched = false;
    });
    collect();
}

fn finalise(id: Id) {
    if let Some(finaliser) = table::with(|table| table[id].finaliser.take()) {
        finaliser.run();
    }
}
