//! `Rc::make_mut` calls a derived `Clone` on an owner that is shared.
use std::ffi::c_char;
use std::rc::Rc;

#[derive(Clone)] //~ double-finalise
struct Style {
    font: *mut c_char,
    size: u32,
}

impl Drop for Style {
    fn drop(&mut self) {
        unsafe { libc::free(self.font.cast()) }
    }
}

fn main() {
    let body = Rc::new(Style { font: unsafe { libc::strdup(c"serif".as_ptr()) }, size: 10 });
    let mut heading = Rc::clone(&body);
    Rc::make_mut(&mut heading).size = 18;
    println!("{} and {}", body.size, heading.size);
}
