//! Arranges for a thread to finalise what it has left, whether it ends or calls `exit`.
//!
//! That must come after the thread's `thread_local!` values are dropped, since their destructors may
//! still use a volatile, and before the C libraries' exit handlers, since finalisers need those
//! libraries. So a thread-local destructor does no more than book the next step of either path.

mod library;
mod thread_end;

use crate::{reclaim, table};
use std::sync::Once;

struct Watcher;

thread_local! {
    static WATCHER: Watcher = const { Watcher };
}

impl Drop for Watcher {
    fn drop(&mut self) {
        if table::with(|table| table.is_empty()) {
            reclaim::finalise_all();
        } else {
            book();
        }
    }
}

/// Called when the thread makes an entry and its table is not yet watched.
#[cold]
pub(crate) fn watch() {
    // Some C libraries run no thread-local destructor in `exit`.
    static FALLBACK: Once = Once::new();
    FALLBACK.call_once(book_process_exit);
    // Asked now, so that a thread of an executable can end without the loader's lock.
    library::name();
    if WATCHER.try_with(|_| ()).is_err() {
        book();
    }
}

/// A destructor cannot tell whether the thread or the process is ending, so it books both.
fn book() {
    thread_end::book();
    book_process_exit();
}

/// In a plug-in, the handler also runs when that is unloaded.
fn book_process_exit() {
    extern "C" fn on_exit() {
        reclaim::finalise_all();
        thread_end::release_keys();
    }
    // SAFETY: the handler is sound on any thread, at any time.
    unsafe { libc::atexit(on_exit) };
}
