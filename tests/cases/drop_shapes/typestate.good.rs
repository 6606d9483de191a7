//! A type argument says whether the cell is empty.
use std::ffi::c_char;
use std::marker::PhantomData;

pub struct Empty;
pub struct Full;

pub struct Text<S>(*mut c_char, PhantomData<S>);

impl<S> Drop for Text<S> {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

impl Text<Empty> {
    pub fn new() -> Self {
        Text(std::ptr::null_mut(), PhantomData)
    }

    pub fn fill(mut self) -> Text<Full> {
        self.0 = unsafe { libc::strdup(c"notes".as_ptr()) };
        Text(std::mem::take(&mut self.0), PhantomData)
    }
}

impl Text<Full> {
    pub fn clear(self) -> Text<Empty> {
        Text::new()
    }
}

fn main() {
    Text::new().fill().clear().fill();
}
