//! A search for some other address does not hide what becomes of the entries that are known.
use std::collections::HashMap;
use std::ffi::c_char;

struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn main() {
    let mut texts = HashMap::new();
    let raw = unsafe { libc::strdup(c"name".as_ptr()) };
    texts.insert(raw, Text(raw));
    if let Some(text) = texts.get(&unsafe { libc::getenv(c"HOME".as_ptr()) }) {
        unsafe { libc::puts(text.0) };
    }
    texts.remove(&raw); //~ use-after-finalise possible
    unsafe { libc::puts(raw) };
}
