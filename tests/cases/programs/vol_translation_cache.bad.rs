//! A thread-local cache lends a pointer, and changing the language empties the cache before it is used.
use cvol::Vol;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};

thread_local! {
    static MESSAGES: RefCell<BTreeMap<u32, Vol<*mut c_char>>> = RefCell::default();
}

fn owned(text: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let copy = Vol::new(libc::strdup(text.as_ptr()));
        copy.set_final(libc::free);
        copy
    }
}

fn message(id: u32) -> *const c_char {
    MESSAGES.with(|messages| messages.borrow_mut().entry(id).or_insert_with(|| owned(c"language changed")).get())
}

fn set_language(name: &str) {
    println!("switching to {name}");
    MESSAGES.with(|messages| messages.borrow_mut().clear());
}

fn main() {
    let notice = message(7);
    set_language("fr");
    unsafe { libc::puts(notice) }; //~ use-after-finalise
}
