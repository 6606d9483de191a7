//! A type argument says how the value is released.
use std::ffi::c_char;
use std::marker::PhantomData;

pub trait Mode {
    fn release(text: *mut c_char);
}

pub struct Owned;
pub struct Lent;

impl Mode for Owned {
    fn release(text: *mut c_char) {
        unsafe { libc::free(text.cast()) }
    }
}

impl Mode for Lent {
    fn release(_: *mut c_char) {}
}

pub struct Text<M: Mode>(*mut c_char, PhantomData<M>);

impl<M: Mode> Drop for Text<M> {
    fn drop(&mut self) {
        M::release(self.0)
    }
}

impl Text<Owned> {
    pub fn new() -> Self {
        Text(unsafe { libc::strdup(c"notes".as_ptr()) }, PhantomData)
    }

    pub fn view(&self) -> Text<Lent> {
        Text(self.0, PhantomData)
    }
}

impl Text<Lent> {
    pub fn point_at(&mut self, other: &Text<Owned>) {
        self.0 = other.0;
    }
}

fn main() {
    let (first, second) = (Text::new(), Text::new());
    first.view().point_at(&second);
}
