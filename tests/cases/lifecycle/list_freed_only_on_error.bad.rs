//! A list is freed when it is too long, but not after it has been copied.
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

pub struct Library {
    raw: *mut Shelf,
}

impl Drop for Library {
    fn drop(&mut self) {
        unsafe { shelf_free(self.raw) };
    }
}

impl Library {
    pub fn titles(&self, limit: usize) -> Option<Vec<CString>> {
        let list = unsafe { shelf_list_titles(self.raw) }; //~ never-finalised possible
        let length = unsafe { title_list_length(list) };
        if length > limit {
            unsafe { title_list_free(list) };
            return None;
        }
        let mut titles = Vec::new();
        for index in 0..length {
            titles.push(unsafe { CStr::from_ptr(title_list_get(list, index)) }.to_owned());
        }
        Some(titles)
    }
}

fn main() {
    let library = Library { raw: unsafe { shelf_new() } };
    println!("{:?}", library.titles(10));
    println!("{:?}", library.titles(1));
}
