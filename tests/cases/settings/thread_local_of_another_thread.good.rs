//! A new thread does not see what the first has put in a thread-local.
use std::cell::RefCell;
use std::ffi::c_char;

struct Own(*mut c_char);

impl Drop for Own {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn own() -> Own {
    Own(unsafe { libc::strdup(c"a".as_ptr()) })
}

thread_local! { static KEPT: RefCell<Option<Own>> = const { RefCell::new(None) }; }

fn main() {
    KEPT.set(Some(own()));
    let raw = KEPT.with_borrow(|kept| kept.as_ref().unwrap().0);
    std::thread::spawn(|| KEPT.set(None)).join().unwrap();
    unsafe { libc::strlen(raw) };
    KEPT.set(None);
}
