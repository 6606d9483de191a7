//! No constructor sets a finaliser, so a method may overwrite the volatile and free by hand.
use cvol::Vol;

unsafe extern "C" {
    fn asprintf(out: *mut *mut libc::c_char, format: *const libc::c_char, ...) -> libc::c_int;
}

pub struct Scratch(Vol<*mut libc::c_char>);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(Vol::new(std::ptr::null_mut()))
    }

    pub fn format(&self) {
        unsafe {
            if asprintf(self.0.address().get(), c"b".as_ptr()) >= 0 {
                libc::free(self.0.get().cast());
            }
        }
    }
}

fn main() {
    other::with(Scratch::new(), |scratch| {
        scratch.format();
        scratch.format();
    });
}
