//! A loop frees the value of each volatile in a caller's slice.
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

pub fn finish(names: &[Name]) {
    for name in names {
        unsafe { libc::free(name.raw.get().cast()) }; //~ double-finalise
    }
}

fn main() {
    other::with([Name::new()], |names| finish(&names));
}
