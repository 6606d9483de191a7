//! A guard's closure frees a pointer that has been given an owner.
use std::ffi::{CStr, c_char};

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
    fn doc_length(doc: *const RawDoc) -> usize;
}

struct OnExit<F: FnOnce()>(Option<F>);

impl<F: FnOnce()> Drop for OnExit<F> {
    fn drop(&mut self) {
        if let Some(action) = self.0.take() {
            action()
        }
    }
}

struct Doc(*mut RawDoc);

impl Drop for Doc {
    fn drop(&mut self) {
        unsafe { doc_free(self.0) }
    }
}

fn checked(title: &CStr) -> Option<Doc> {
    let raw = unsafe { doc_new(title.as_ptr()) };
    let _guard = OnExit(Some(move || unsafe { doc_free(raw) }));
    if unsafe { doc_length(raw) } == 0 {
        return None;
    }
    Some(Doc(raw)) //~ double-finalise
}

fn main() {
    assert!(checked(c"").is_none() && checked(c"notes").is_some());
}
