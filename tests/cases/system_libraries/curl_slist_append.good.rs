//! Appending to a list frees nothing.
use std::{ffi::*, ptr::*};

#[link(name = "curl")]
unsafe extern "C" {
    fn curl_slist_append(l: *mut curl_slist, s: *const c_char) -> *mut curl_slist;
    fn curl_slist_free_all(l: *mut curl_slist);
}

#[repr(C)]
struct curl_slist {
    _o: [u8; 0],
}

struct List(*mut curl_slist);

impl Drop for List {
    fn drop(&mut self) {
        unsafe {
            curl_slist_free_all(self.0);
        }
    }
}

fn main() {
    unsafe {
        let list = List(curl_slist_append(null_mut(), c"A: 1".as_ptr()));
        assert!(!list.0.is_null());
        // The head of a list that is not empty never changes.
        assert!(!curl_slist_append(list.0, c"B: 2".as_ptr()).is_null());
    }
}
