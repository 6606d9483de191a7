//! Four owners that may each be absent make sixteen states, and each lives as long as the copy of its pointer.
use std::ffi::c_char;
use std::ptr::null_mut;

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn text(copy: &mut *mut c_char) -> Text {
    *copy = unsafe { libc::strdup(c"a".as_ptr()) };
    Text(*copy)
}

struct Copies {
    title: *mut c_char,
    author: *mut c_char,
    date: *mut c_char,
    place: *mut c_char,
}

pub fn show(has_title: bool, has_author: bool, has_date: bool, has_place: bool) {
    let mut copies = Copies { title: null_mut(), author: null_mut(), date: null_mut(), place: null_mut() };
    let _title = if has_title { Some(text(&mut copies.title)) } else { None };
    let _author = if has_author { Some(text(&mut copies.author)) } else { None };
    let _date = if has_date { Some(text(&mut copies.date)) } else { None };
    let _place = if has_place { Some(text(&mut copies.place)) } else { None };
    if has_author && has_place && !has_title && !has_date {
        unsafe { libc::puts(copies.place) };
    }
}

fn main() {
    let is_run = std::env::args().count() > 0;
    show(!is_run, is_run, !is_run, is_run);
}
