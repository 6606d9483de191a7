//! The code that leaves the text alone is tested after it has been wrapped in an enum.
use std::ffi::c_char;

unsafe extern "C" {
    fn text_close(text: *mut c_char, result: i32) -> i32;
}

const AGAIN: i32 = 11;

#[derive(Clone, Copy, PartialEq)]
enum Code {
    Session(i32),
}

struct Text(Option<*mut c_char>);

impl Text {
    fn close(&mut self, result: i32) {
        let Some(raw) = self.0 else { return };
        let rc = unsafe { text_close(raw, result) };
        let closed = match rc {
            0 => Ok(()),
            100 => Err(Code::Session(i32::MIN)),
            _ => Err(Code::Session(rc)),
        };
        match closed {
            Err(code) if code == Code::Session(AGAIN) => {}
            _ => self.0 = None,
        }
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        if let Some(raw) = self.0 {
            unsafe { libc::free(raw.cast()) }
        }
    }
}

fn main() {
    for result in [0, 5, AGAIN] {
        Text(Some(unsafe { libc::strdup(c"text".as_ptr()) })).close(result);
    }
}
