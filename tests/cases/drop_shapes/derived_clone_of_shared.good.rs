//! A derived `Clone` copies an `Rc` of the owner and a pointer that nothing frees.
use std::ffi::{CStr, c_char};
use std::rc::Rc;

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
    fn doc_length(doc: *const RawDoc) -> usize;
}

struct Doc(*mut RawDoc);

impl Drop for Doc {
    fn drop(&mut self) {
        unsafe { doc_free(self.0) }
    }
}

impl Doc {
    pub fn new(title: &CStr) -> Self {
        Doc(unsafe { doc_new(title.as_ptr()) })
    }
}

#[derive(Clone)]
struct Shared {
    owner: Rc<Doc>,
    raw: *mut RawDoc,
}

fn main() {
    let owner = Rc::new(Doc::new(c"notes"));
    let first = Shared { raw: owner.0, owner };
    let second = first.clone();
    drop(first);
    assert_eq!(unsafe { doc_length(second.raw) }, 5);
}
