//! A method moves the pointer along, and leaves it there for the finaliser.
use cvol::Vol;
use std::ffi::c_char;

pub struct Text(Vol<*mut c_char>);

impl Text {
    pub fn new() -> Text {
        let raw: *mut c_char = unsafe { libc::strdup(c"text".as_ptr()) };
        let text = Vol::new(raw);
        unsafe { text.set_final(libc::free) };
        Text(text)
    }

    pub fn rest(&self) -> usize {
        let start = self.0.get();
        if start.is_null() {
            return 0;
        }
        unsafe {
            self.0.set(start.add(1)); //~ FAULT
            libc::strlen(self.0.get())
        }
    }
}

fn main() {
    other::with(Text::new(), |text| assert_eq!(text.rest(), 3));
}
