//! C refills the struct behind an owner, whose one destructor frees both the struct and what it holds.
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;

unsafe extern "C" {
    fn calloc(n: usize, size: usize) -> *mut c_void;
    fn glob(pattern: *const c_char, flags: c_int, on_error: *const c_void, out: *mut Listing) -> c_int;
    fn listing_destroy(list: *mut *mut Listing);
}

include!(concat!("destructor_frees_contents_too", ".inc"));

#[repr(C)]
struct Listing([usize; 9]);

struct Search(*mut Listing);

impl Search {
    fn run(&mut self, pattern: &CStr) {
        unsafe { glob(pattern.as_ptr(), 0, ptr::null(), self.0) }; //~ overwritten-by-call possible
    }
}

impl Drop for Search {
    fn drop(&mut self) {
        unsafe { listing_destroy(&mut self.0) }
    }
}

fn main() {
    let mut search = Search(unsafe { calloc(1, size_of::<Listing>()).cast() });
    for pattern in [c"/dev/nul?", c"/dev/zer?", c"/us?"] {
        search.run(pattern);
    }
}
