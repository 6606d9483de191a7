//! An early return tests a pointer in C's struct that is never null, and so loses nothing.
use std::ffi::{CStr, CString, c_char, c_void};

#[repr(C)]
pub struct TitleList {
    length: usize,
    first: *const c_char,
}

unsafe extern "C" {
    fn shelf_new() -> *mut c_void;
    fn shelf_free(shelf: *mut c_void);
    fn shelf_list_titles(shelf: *const c_void) -> *mut TitleList;
    fn title_list_free(list: *mut TitleList);
}

unsafe fn first_title(shelf: *const c_void) -> Option<CString> {
    unsafe {
        let list = shelf_list_titles(shelf);
        if (*list).first.is_null() {
            return None;
        }
        let title = CStr::from_ptr((*list).first).to_owned();
        title_list_free(list);
        Some(title)
    }
}

fn main() {
    unsafe {
        let shelf = shelf_new();
        assert!(first_title(shelf).is_some());
        shelf_free(shelf);
    }
}
