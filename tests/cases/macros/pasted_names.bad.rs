//! The owner, its method and the C function all get their names from `paste!`.
use std::ffi::{c_char, c_void};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
}

macro_rules! owner {
    ($name:ident, $verb:ident) => {
        pastey::paste! {
            struct [<$name:camel Handle>](*mut c_char);

            impl Drop for [<$name:camel Handle>] {
                fn drop(&mut self) {
                    unsafe { [<fr $verb:lower>](self.0.cast()) }
                }
            }
        }
    };
}

owner!(street_name, EE);

paste::paste! {
    impl StreetNameHandle {
        fn [<set_ NewName:snake>](&mut self) {
            self.0 = unsafe { strdup(c"new".as_ptr()) }; //~ overwritten-by-assignment
        }
    }
}

fn main() {
    StreetNameHandle(unsafe { strdup(c"old".as_ptr()) }).set_new_name();
}
