//! The `Drop` and the faulty method are items inside `cfg_if!`.
use std::ffi::c_char;

#[repr(C)]
struct RawDoc([u8; 0]);

unsafe extern "C" {
    fn doc_new(title: *const c_char) -> *mut RawDoc;
    fn doc_free(doc: *mut RawDoc);
}

struct Doc(*mut RawDoc);
cfg_if::cfg_if! {
    if #[cfg(windows)] {
        impl Doc {
            pub fn into_raw(self) -> *mut RawDoc {
                self.0
            }
        }
    } else {
        impl Drop for Doc {
            fn drop(&mut self) {
                unsafe { doc_free(self.0) }
            }
        }

        impl Doc {
            pub fn into_raw(self) -> *mut RawDoc {
                self.0 //~ FAULT
            }
        }
    }
}

fn main() {
    let raw = Doc(unsafe { doc_new(c"notes".as_ptr()) }).into_raw();
    unsafe { doc_free(raw) }; //~| FAULT
}
