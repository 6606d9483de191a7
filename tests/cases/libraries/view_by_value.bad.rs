//! A safe method frees the pointer in a view that an owner returns.
use std::marker::PhantomData;
use std::ffi::{c_char, c_int, c_void};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
    fn asprintf(out: *mut *mut c_char, format: *const c_char, ...) -> c_int;
}

pub struct Text(*mut c_char);

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { free(self.0.cast()) }
    }
}

fn text() -> Text {
    Text(unsafe { strdup(c"a".as_ptr()) })
}

pub struct Slice<'a>(*mut c_char, PhantomData<&'a Text>);

impl Text {
    pub fn slice(&self) -> Slice<'_> {
        Slice(self.0, PhantomData)
    }
}

impl Slice<'_> {
    pub fn finish(self) {
        unsafe { free(self.0.cast()) }; //~ double-finalise
    }
}

fn main() {
    other::with(text(), |text| text.slice().finish());
}
