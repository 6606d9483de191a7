//! A view of a document is marked as owned.
use std::ffi::c_char;

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
}

#[derive(PartialEq)]
enum Ownership {
    Owned,
    Borrowed,
}

struct Doc {
    raw: *mut RawDoc,
    ownership: Ownership,
}

impl Drop for Doc {
    fn drop(&mut self) {
        if self.ownership == Ownership::Borrowed {
            return;
        }
        unsafe { doc_free(self.raw) }
    }
}

impl Doc {
    fn view(&self) -> Doc {
        Doc { raw: self.raw, ownership: Ownership::Owned } //~ double-finalise
    }
}

fn main() {
    let doc = Doc { raw: unsafe { doc_new(c"notes".as_ptr()) }, ownership: Ownership::Owned };
    let _view = doc.view();
}
