//! A child only reads the value of a volatile that it shares with its parent.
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

pub struct Reader {
    source: Vol<*mut libc::c_char>,
}

impl Name {
    pub fn reader(&self) -> Reader {
        Reader { source: self.raw.clone() }
    }
}

impl Reader {
    pub fn finish(self) {
        unsafe { libc::strlen(self.source.get()) };
    }
}

fn main() {
    other::with(Name::new(), |name| name.reader().finish());
}
