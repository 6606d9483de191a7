//! A constant argument says whether the value is owned.
use std::ffi::c_char;

pub struct Text<const OWNED: bool>(*mut c_char);

impl<const OWNED: bool> Drop for Text<OWNED> {
    fn drop(&mut self) {
        if OWNED {
            unsafe { libc::free(self.0.cast()) }
        }
    }
}

impl Text<true> {
    pub fn new() -> Self {
        Text(unsafe { libc::strdup(c"notes".as_ptr()) })
    }

    pub fn view(&self) -> Text<false> {
        Text(self.0)
    }
}

impl Text<false> {
    pub fn point_at(&mut self, other: &Text<true>) {
        self.0 = other.0;
    }
}

fn main() {
    let (first, second) = (Text::new(), Text::new());
    first.view().point_at(&second);
}
