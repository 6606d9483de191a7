//! Each branch of `cfg_if!` has its own correct method.
use std::ffi::c_char;
use std::mem::ManuallyDrop;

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
                ManuallyDrop::new(self).0
            }
        }
    }
}

fn main() {
    let raw = Doc(unsafe { doc_new(c"notes".as_ptr()) }).into_raw();
    unsafe { doc_free(raw) };
}
