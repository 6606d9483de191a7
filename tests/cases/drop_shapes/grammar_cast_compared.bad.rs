//! The grammar reads `as u64 <=` as the start of type arguments.
use std::ffi::c_char;

pub struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn main() {
    let (text, limit) = (Text(unsafe { libc::strdup(c"notes".as_ptr()) }), 9);
    if std::env::args().count() as u64 <= limit {
        unsafe { libc::free(text.0.cast()) }; //~ double-finalise
    }
}
