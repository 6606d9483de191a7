//! Rules that need a doc comment, or that put nothing between a type and the next name, still match.
use std::ffi::{c_char, c_void};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
}

macro_rules! owner {
    ($(#[$attribute:meta])+ $name:ident { #[doc = $doc:literal] $field:ident }) => {
        $(#[$attribute])+
        struct $name {
            #[doc = $doc]
            $field: *mut c_char,
        }

        impl Drop for $name {
            fn drop(&mut self) {
                unsafe { free(self.$field.cast()) }
            }
        }
    };
}

owner! {
    /// A C string.
    Text {
        /// It is freed.
        p
    }
}

macro_rules! setters {
    ($($name:ident: $ty:ty)*) => {
        $(fn $name(&mut self, _: $ty) {
            self.p = std::ptr::null_mut(); //~ overwritten-by-assignment
        })*
    };
}

impl Text {
    setters!(by_size: usize by_list: Option<u8> by_call: &dyn for<'a> Fn(&'a u8) -> u8);
}

fn main() {
    Text { p: unsafe { strdup(c"text".as_ptr()) } }.by_list(None);
}
