//! A list is freed by hand, and its length is asked for afterwards.
use std::ffi::{CStr, CString, c_char};

pub enum Shelf {}
pub enum TitleList {}

unsafe extern "C" {
    fn shelf_new() -> *mut Shelf;
    fn shelf_free(shelf: *mut Shelf);
    fn shelf_list_titles(shelf: *const Shelf) -> *mut TitleList;
    fn title_list_length(list: *const TitleList) -> usize;
    fn title_list_get(list: *const TitleList, index: usize) -> *const c_char;
    fn title_list_free(list: *mut TitleList);
}

fn first_title(shelf: *const Shelf) -> (CString, usize) {
    unsafe {
        let list = shelf_list_titles(shelf);
        let first = CStr::from_ptr(title_list_get(list, 0)).to_owned();
        title_list_free(list); //~| use-after-finalise
        let others = title_list_length(list) - 1; //~ use-after-finalise
        (first, others)
    }
}

fn main() {
    let shelf = unsafe { shelf_new() };
    let (first, others) = first_title(shelf);
    println!("{first:?} and {others} more");
    unsafe { shelf_free(shelf) };
}
