//! A method moves the pointer along and puts it back. The address inside the block is nothing that could leak.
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
            self.0.set(start.add(1));
            let length = libc::strlen(self.0.get());
            self.0.set(start);
            length
        }
    }
}

fn main() {
    other::with(Text::new(), |text| assert_eq!(text.rest(), text.rest()));
}
