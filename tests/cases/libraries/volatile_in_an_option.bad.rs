//! The struct with the volatile is inside an argument.
use cvol::Vol;

unsafe extern "C" {
    fn asprintf(out: *mut *mut libc::c_char, format: *const libc::c_char, ...) -> libc::c_int;
}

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

pub fn show(name: Option<&Name>) {
    if let Some(name) = name {
        unsafe { asprintf(name.raw.address().get(), c"b".as_ptr()) }; //~ overwritten-by-call
    }
}

fn main() {
    other::with(Name::new(), |name| other::with(Some(&name), show));
}
