//! Appending to a list frees nothing.
use std::{ffi::*, ptr::*};

#[link(name = "glib-2.0")]
unsafe extern "C" {
    fn g_list_append(l: *mut GList, d: *mut c_void) -> *mut GList;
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
        let list = List(g_list_append(null_mut(), null_mut()));
        let _ = g_list_append(list.0, null_mut());
    }
}
