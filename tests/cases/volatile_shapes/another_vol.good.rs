//! A local type is also called `Vol`, and its `set_final` registers nothing.
use audio::Vol;
use std::ffi::{c_char, c_void};

mod audio {
    use std::ffi::{c_char, c_void};
    pub struct Vol(pub *mut c_char);
    impl Vol {
        pub fn new(name: *mut c_char) -> Self {
            Vol(name)
        }
        pub fn set_final(&self, _: unsafe extern "C" fn(*mut c_void)) {}
        pub fn get(&self) -> *mut c_char {
            self.0
        }
    }
}

fn main() {
    unsafe {
        let real = cvol::Vol::new(libc::strdup(c"real".as_ptr()));
        real.set_final(libc::free);
        let level = Vol::new(libc::strdup(c"loud".as_ptr()));
        level.set_final(libc::free);
        level.set_final(libc::free);
        libc::free(level.get().cast());
    }
}
