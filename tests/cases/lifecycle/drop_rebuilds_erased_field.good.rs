//! A Drop casts its field back to the type that was boxed.
use std::ffi::c_void;

include!(concat!("checking_allocator", ".inc"));

pub struct Context {
    data: *mut c_void,
}

impl Context {
    pub fn new(title: &str) -> Context {
        Context { data: Box::into_raw(Box::new(title.to_owned())).cast() }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        drop(unsafe { Box::from_raw(self.data.cast::<String>()) });
    }
}

fn main() {
    let _context = Context::new("atlas");
}
