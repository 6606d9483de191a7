//! What a thread does at its end where there are no pthread keys, as on Windows.
//!
//! Nothing there is sure to run after every `thread_local!` is dropped, and one that comes later may still use a
//! volatile. So cycles are collected, and an entry that a handle reaches is left for that handle to release.

use crate::{reclaim, table};

struct Watcher;

thread_local! {
    static WATCHER: Watcher = const { Watcher };
}

impl Drop for Watcher {
    fn drop(&mut self) {
        // The table then frees its own storage once it is empty.
        table::with(|table| table.watched = false);
        reclaim::collect();
    }
}

/// Called when the thread makes an entry and its table is not yet watched.
#[cold]
pub(crate) fn watch() {
    if WATCHER.try_with(|_| ()).is_err() {
        table::with(|table| table.watched = false);
    }
}
