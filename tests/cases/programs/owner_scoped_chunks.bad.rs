//! Scoped threads each take a chunk of a slice, and let C replace a temporary copy of each pointer.
use std::ffi::{CStr, c_char};
use std::thread;

unsafe extern "C" {
    fn renew_string(text: *mut *mut c_char);
}

struct Text(*mut c_char);

impl Text {
    fn new(text: &CStr) -> Text {
        Text(unsafe { libc::strdup(text.as_ptr()) })
    }

    fn as_ptr(&self) -> *mut c_char {
        self.0
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

unsafe impl Send for Text {}

fn normalise_all(lines: &mut [Text]) {
    thread::scope(|scope| {
        for chunk in lines.chunks_mut(4) {
            scope.spawn(move || {
                for line in chunk {
                    unsafe { renew_string(&mut line.as_ptr()) }; //~ stale-after-call
                }
            });
        }
    });
}

fn main() {
    let mut lines: Vec<_> = "a b c d e f g h i".split(' ').map(|_| Text::new(c"line")).collect();
    normalise_all(&mut lines);
}
