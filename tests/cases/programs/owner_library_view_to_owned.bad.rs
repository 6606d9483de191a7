//! A library with no caller: a `Copy` view of an owner is converted into a second owner of the same pointer.
use std::ffi::{CStr, c_char};
use std::marker::PhantomData;
use std::ptr::NonNull;

pub struct Uri(NonNull<c_char>);

#[derive(Clone, Copy)]
pub struct UriRef<'a> {
    raw: NonNull<c_char>,
    owner: PhantomData<&'a Uri>,
}

impl Drop for Uri {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.as_ptr().cast()) }
    }
}

impl Uri {
    pub fn parse(text: &CStr) -> Option<Uri> {
        NonNull::new(unsafe { libc::strdup(text.as_ptr()) }).map(Uri)
    }

    pub fn view(&self) -> UriRef<'_> {
        UriRef { raw: self.0, owner: PhantomData }
    }
}

impl From<UriRef<'_>> for Uri {
    fn from(view: UriRef<'_>) -> Uri {
        Uri(view.raw) //~ double-finalise
    }
}

include!(concat!("owner_library_view_to_owned", ".inc"));
