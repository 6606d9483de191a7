//! Reversing a list frees nothing.
use std::{ffi::*, ptr::*};

#[link(name = "glib-2.0")]
unsafe extern "C" {
    fn g_list_prepend(l: *mut GList, d: *mut c_void) -> *mut GList;
    fn g_list_reverse(l: *mut GList) -> *mut GList;
    fn g_list_length(l: *mut GList) -> u32;
    fn g_list_free(l: *mut GList);
}

#[repr(C)]
struct GList {
    _o: [u8; 0],
}

struct List(*mut GList);

impl Drop for List {
    fn drop(&mut self) {
        unsafe {
            g_list_free(self.0);
        }
    }
}

fn main() {
    unsafe {
        let mut list = List(g_list_prepend(g_list_prepend(null_mut(), null_mut()), null_mut()));
        let last = list.0;
        list.0 = g_list_reverse(list.0);
        assert_eq!(g_list_length(last), 1);
    }
}
