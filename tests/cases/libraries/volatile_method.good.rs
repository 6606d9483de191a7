//! A method clears the finaliser before it frees.
use cvol::Vol;

pub struct Name {
    raw: Vol<*mut libc::c_char>,
}

impl Name {
    pub fn new() -> Name {
        let raw = Vol::new(unsafe { libc::strdup(c"a".as_ptr()) });
        unsafe { raw.set_final(libc::free) };
        Name { raw }
    }
}

impl Name {
    pub fn close(self) {
        self.raw.clear_final();
        unsafe { libc::free(self.raw.get().cast()) };
    }
}

fn main() {
    other::with(Name::new(), |name| name.close());
}
