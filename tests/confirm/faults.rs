//! A fault of each memory rule. The arguments choose which of them happen, and the line to blame
//! for each ends with its name.

use cvol::Vol;
use std::ffi::{CStr, c_char, c_int};

unsafe extern "C" {
    fn asprintf(text: *mut *mut c_char, format: *const c_char, ...) -> c_int;
    fn argz_add(list: *mut *mut c_char, length: *mut usize, item: *const c_char) -> c_int;
}

struct Text(*mut c_char);

impl Text {
    fn new() -> Text {
        Text(unsafe { libc::strdup(c"text".as_ptr()) })
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn by_call() {
    let mut text = Text::new();
    unsafe { asprintf(&mut text.0, c"other".as_ptr()) }; // by_call
}

fn by_assignment() {
    let mut text = Text::new();
    text.0 = std::ptr::null_mut(); // by_assignment
}

fn by_either(left: bool) {
    let mut text = Text::new();
    if left {
        text.0 = unsafe { libc::strdup(c"left".as_ptr()) }; // left
    } else {
        text.0 = unsafe { libc::strdup(c"right".as_ptr()) }; // right
    }
}

fn stale() {
    let text = Text::new();
    let (mut list, mut length) = (text.0, 5);
    unsafe { argz_add(&mut list, &mut length, c"more".as_ptr()) }; // stale
    if list != text.0 {
        unsafe { libc::free(list.cast()) };
    }
}

fn by_hand() {
    let text = Text::new();
    unsafe { libc::free(text.0.cast()) }; // by_hand
}

fn two_owners() {
    unsafe {
        let first = Vol::new(libc::strdup(c"text".as_ptr()));
        first.set_final(libc::free);
        let second = first.copy();
        second.set_final(libc::free); // two_owners
    }
}

fn literal() {
    let _text = Text(c"literal".as_ptr().cast_mut()); // literal
}

fn stored() {
    let text = Vol::from_c_str(c"text");
    unsafe { text.set_final(libc::free) }; // stored
}

fn used_late() {
    let text = Text::new();
    let raw = text.0;
    drop(text);
    std::hint::black_box(unsafe { libc::strlen(raw) }); // used_late
}

fn unreleased() {
    let raw = unsafe { libc::strdup(c"text".as_ptr()) }; // unreleased
    std::hint::black_box(unsafe { libc::strlen(raw) });
}

fn wrong_family() {
    let raw = Box::into_raw(Box::new(String::from("text")));
    unsafe { libc::free(raw.cast()) }; // wrong_family
}

fn freed_twice() {
    let raw = unsafe { libc::strdup(c"text".as_ptr()) };
    unsafe { libc::free(raw.cast()) };
    unsafe { libc::free(raw.cast()) }; // freed_twice
}

fn used_after_free() {
    let raw = unsafe { libc::strdup(c"text".as_ptr()) };
    unsafe { libc::free(raw.cast()) };
    std::hint::black_box(unsafe { libc::strlen(raw) }); // used_after_free
}

pub struct Name(*mut c_char);

impl Drop for Name {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

impl Name {
    pub fn view(&self) -> &'static CStr {
        unsafe { CStr::from_ptr(self.0) } // outlived
    }
}

// A caller that the lint cannot see, and a leak that it cannot either.
include!(env!("UNSEEN"));

fn main() {
    for name in std::env::args().skip(1) {
        match name.as_str() {
            "by_call" => by_call(),
            "by_assignment" => by_assignment(),
            "left" | "right" => by_either(name == "left"),
            "stale" => stale(),
            "by_hand" => by_hand(),
            "two_owners" => two_owners(),
            "literal" => literal(),
            "stored" => stored(),
            "used_late" => used_late(),
            "unreleased" => unreleased(),
            "wrong_family" => wrong_family(),
            "freed_twice" => freed_twice(),
            "used_after_free" => used_after_free(),
            "outlived" => outlived(),
            "forgotten" => forgotten(),
            _ => act(&name),
        }
    }
    println!("the program's own output");
}
