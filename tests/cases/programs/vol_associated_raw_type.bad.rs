//! A provided method finalises whatever `acquire` gives, and one implementation gives what `getenv` lends.
use cvol::Vol;
use std::ffi::{CStr, c_char, c_void};

trait Resource {
    type Raw: 'static;
    const RELEASE: unsafe extern "C" fn(*mut c_void);

    fn acquire(&self) -> *mut Self::Raw;

    fn managed(&self) -> Vol<*mut Self::Raw> {
        let handle = Vol::new(self.acquire());
        unsafe { handle.set_final(Self::RELEASE) };
        handle
    }
}

struct Scratch(usize);

impl Resource for Scratch {
    type Raw = u8;
    const RELEASE: unsafe extern "C" fn(*mut c_void) = libc::free;

    fn acquire(&self) -> *mut u8 {
        unsafe { libc::calloc(self.0, 1).cast() }
    }
}

struct Variable(&'static CStr);

impl Resource for Variable {
    type Raw = c_char;
    const RELEASE: unsafe extern "C" fn(*mut c_void) = libc::free;

    fn acquire(&self) -> *mut c_char {
        unsafe { libc::getenv(self.0.as_ptr()) } //~| finalises-unowned
    }
}

fn is_available<R: Resource>(resource: R) -> bool {
    !resource.managed().get().is_null()
}

fn main() {
    assert!(is_available(Scratch(64)));
    assert!(is_available(Variable(c"PATH"))); //~ finalises-unowned
}
