//! Two methods get text through the same out-parameter, and only one of them frees it.
use std::ffi::{CStr, c_char, c_int};
use std::ptr;

pub enum Shelf {}

unsafe extern "C" {
    fn shelf_new() -> *mut Shelf;
    fn shelf_free(shelf: *mut Shelf);
    fn shelf_describe(shelf: *const Shelf, verbose: c_int, out: *mut *mut c_char) -> c_int;
    fn shelf_string_free(s: *mut c_char);
}

pub struct Library {
    raw: *mut Shelf,
}

impl Drop for Library {
    fn drop(&mut self) {
        unsafe { shelf_free(self.raw) };
    }
}

impl Library {
    pub fn summary(&self) -> Option<String> {
        let mut text = ptr::null_mut();
        if unsafe { shelf_describe(self.raw, 0, &mut text) } != 0 {
            return None;
        }
        let summary = unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned();
        unsafe { shelf_string_free(text) };
        Some(summary)
    }

    pub fn report(&self) -> Option<String> {
        let mut text = ptr::null_mut();
        if unsafe { shelf_describe(self.raw, 1, &mut text) } != 0 { //~ never-finalised possible
            return None;
        }
        let report = unsafe { CStr::from_ptr(text) }.to_string_lossy().to_uppercase();
        Some(report)
    }
}

fn main() {
    let library = Library { raw: unsafe { shelf_new() } };
    println!("{:?} {:?}", library.report(), library.summary());
}
