//! Prints the right answer and leaks a string on purpose. `finalint check` shows where.

use cvol::Vol;
use std::ffi::{CStr, CString, c_char};

unsafe extern "C" {
    fn to_upper(text: *mut *mut c_char);
}

fn shout(words: &CStr) -> CString {
    // SAFETY: both strings come from `malloc`, and neither is used after it is freed.
    unsafe {
        let text = Vol::new(libc::strdup(words.as_ptr()));
        text.set_final(libc::free);
        let slot = text.address();
        to_upper(slot.get());
        text.set_final(libc::free);
        CStr::from_ptr(text.get()).to_owned()
    }
}

fn main() {
    println!("{}", shout(c"hello").to_string_lossy());
}

#[test]
fn shouts() {
    assert_eq!(shout(c"hello").as_c_str(), c"HELLO");
}
