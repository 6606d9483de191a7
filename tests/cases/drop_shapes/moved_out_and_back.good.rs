//! A struct of owners is read out, consumed, and written back.
use std::ffi::c_char;

pub struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

pub struct Note {
    text: Text,
}

impl Note {
    pub fn renew(&mut self) {
        unsafe { std::ptr::write(self, std::ptr::read(self).renewed()) }
    }

    fn renewed(self) -> Note {
        Note { text: Text(unsafe { libc::strdup(self.text.0) }) }
    }
}

fn main() {
    Note { text: Text(unsafe { libc::strdup(c"notes".as_ptr()) }) }.renew();
}
