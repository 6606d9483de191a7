//! The result of a finaliser owns the value, and is dropped before its last use.
use cvol::Vol;
use std::ffi::CString;

fn main() {
    unsafe {
        let name = Vol::new(CString::from(c"one").into_raw());
        name.set_final_with(|name| CString::from_raw(name));
        let raw = name.get();
        let name = name.finalise::<CString>().unwrap();
        drop(name);
        libc::puts(raw); //~ use-after-finalise
    }
}
