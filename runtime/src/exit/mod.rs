//! Arranges for a thread to finalise what it has left, whether it ends or calls `exit`.
//!
//! That must come after the thread's `thread_local!` values are dropped, since their destructors may
//! still use a volatile, and before the C libraries' exit handlers, since finalisers need those
//! libraries. So a thread-local destructor does no more than book the next step of either path.

use crate::{reclaim, table};
use std::ffi::c_void;
use std::ptr;
use std::sync::{Once, OnceLock};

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
    if WATCHER.try_with(|_| ()).is_err() {
        book();
    }
}

/// A destructor cannot tell whether the thread or the process is ending, so it books both.
fn book() {
    book_thread_end();
    book_process_exit();
}

fn book_process_exit() {
    extern "C" fn on_exit() {
        reclaim::finalise_all();
    }
    // SAFETY: the handler is sound on any thread, at any time.
    unsafe { libc::atexit(on_exit) };
}

fn book_thread_end() {
    extern "C" fn on_end(_: *mut c_void) {
        reclaim::finalise_all();
    }
    static KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();
    let key = KEY.get_or_init(|| {
        let mut key = 0;
        // SAFETY: `key` is writable, and the destructor ignores its argument.
        (unsafe { libc::pthread_key_create(&mut key, Some(on_end)) } == 0).then_some(key)
    });
    if let Some(key) = *key {
        // SAFETY: the key is never deleted. Any value but null makes its destructor run.
        unsafe { libc::pthread_setspecific(key, ptr::dangling()) };
    }
}
