//! Runs the last finalisers from the destructor of a pthread key, which comes after every `thread_local!`.
//!
//! The C library keeps a plug-in loaded for its thread-local destructors, but not for those of its keys. So a booking
//! holds the plug-in open. Its own code cannot close it, since the call would return into unmapped memory. That is
//! left to a second key, whose destructor is `dlclose` itself.

use super::library;
use crate::reclaim;
use std::ffi::{c_int, c_void};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{mem, ptr};

/// The value of the `finalise` key when there is no library to hold open. Null would not run the destructor.
const NO_LIBRARY: *mut c_void = ptr::without_provenance_mut(1);

#[derive(Clone, Copy)]
struct Keys {
    finalise: libc::pthread_key_t,
    close: libc::pthread_key_t,
}

struct Bookings {
    keys: Option<Keys>,
    /// The threads whose `finalise` key has a value. The keys are not deleted while there are any.
    count: usize,
}

static BOOKINGS: Mutex<Bookings> = Mutex::new(Bookings { keys: None, count: 0 });

/// The loader's lock is never taken under this one, because `dlclose` takes them in the other order.
fn bookings() -> MutexGuard<'static, Bookings> {
    BOOKINGS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// If the process has no keys left, the thread's remaining finalisers do not run.
pub(super) fn book() {
    let library = library::open().unwrap_or(NO_LIBRARY);
    let mut bookings = bookings();
    bookings.keys = bookings.keys.or_else(create_keys);
    if bookings.keys.is_some_and(|keys| set_if_empty(keys.finalise, library)) {
        bookings.count += 1;
    } else if library != NO_LIBRARY {
        drop(bookings);
        // SAFETY: whatever called into this library still holds it.
        unsafe { libc::dlclose(library) };
    }
}

extern "C" fn on_end(library: *mut c_void) {
    reclaim::finalise_all();
    let mut bookings = bookings();
    bookings.count -= 1;
    // SAFETY: the key exists while it is in `bookings`.
    let close_later = |keys: Keys| unsafe {
        let earlier = libc::pthread_getspecific(keys.close);
        libc::pthread_setspecific(keys.close, library);
        earlier
    };
    let earlier = bookings.keys.filter(|_| library != NO_LIBRARY).map(close_later);
    drop(bookings);
    if let Some(earlier) = earlier.filter(|earlier| !earlier.is_null()) {
        // SAFETY: an earlier booking of this thread opened it, and `library` keeps this code loaded.
        unsafe { libc::dlclose(earlier) };
    }
}

/// Gives the keys back, when the library is unloaded or the process exits. A later booking makes new ones.
pub(super) fn release_keys() {
    // The lock is held at exit only by a thread that needs the keys, or by one that a `fork` left behind.
    if let Ok(mut bookings) = BOOKINGS.try_lock()
        && bookings.count == 0
        && let Some(keys) = bookings.keys.take()
    {
        // SAFETY: no other code can reach the keys now. A key may be deleted from its own destructor.
        unsafe {
            libc::pthread_key_delete(keys.finalise);
            libc::pthread_key_delete(keys.close);
        }
    }
}

fn create_keys() -> Option<Keys> {
    type Destructor = unsafe extern "C" fn(*mut c_void);
    let mut keys = Keys { finalise: 0, close: 0 };
    // SAFETY: both keys are writable. Only the C library calls `dlclose` through this type, and it may ignore an
    // `int` result.
    unsafe {
        let close = mem::transmute::<unsafe extern "C" fn(*mut c_void) -> c_int, Destructor>(libc::dlclose);
        if libc::pthread_key_create(&mut keys.finalise, Some(on_end)) != 0 {
            return None;
        }
        if libc::pthread_key_create(&mut keys.close, Some(close)) != 0 {
            libc::pthread_key_delete(keys.finalise);
            return None;
        }
    }
    Some(keys)
}

fn set_if_empty(key: libc::pthread_key_t, value: *mut c_void) -> bool {
    // SAFETY: the caller holds the lock, so the key exists.
    unsafe { libc::pthread_getspecific(key).is_null() && libc::pthread_setspecific(key, value) == 0 }
}
