//! What threads use to share tables.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Locks the mutex even if its last holder panicked. An internal error in one package is caught and
/// reported, and must not fail the others. Holders store only finished values, so none is half made.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Hands out rising numbers from 0, each only once. A clone is the same counter.
#[derive(Clone, Default)]
pub(crate) struct Counter(Arc<AtomicU32>);

impl Counter {
    pub(crate) fn starting_at(first: u32) -> Counter {
        Counter(Arc::new(AtomicU32::new(first)))
    }

    pub(crate) fn take(&self) -> u32 {
        self.0.fetch_add(1, Ordering::Relaxed)
    }

    /// The number that is taken next.
    pub(crate) fn peek(&self) -> u32 {
        self.0.load(Ordering::Relaxed)
    }
}
