//! A library with no caller: `shutdown` closes the stream behind an `Arc<Mutex>` and sets a flag that `Drop` ignores.
use std::ffi::CStr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

struct State {
    stream: *mut libc::FILE,
    is_shut: bool,
}

unsafe impl Send for State {}

impl Drop for State {
    fn drop(&mut self) {
        if !self.stream.is_null() {
            unsafe { libc::fclose(self.stream) };
        }
    }
}

#[derive(Clone)]
pub struct Journal(Arc<Mutex<State>>);

impl Journal {
    pub fn open(path: &CStr) -> Option<Journal> {
        let stream = unsafe { libc::fopen(path.as_ptr(), c"a".as_ptr()) };
        (!stream.is_null()).then(|| Journal(Arc::new(State { stream, is_shut: false }.into())))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn shutdown(&self) {
        let mut state = self.state();
        if !state.is_shut {
            unsafe { libc::fclose(state.stream) }; //~ double-finalise
            state.is_shut = true;
        }
    }
}

include!(concat!("owner_library_shared_shutdown", ".inc"));
