//! `strsep` moves a copy until it is null.
use cvol::Vol;
use std::ffi::c_char;

unsafe extern "C" {
    fn strsep(cursor: *mut *mut c_char, separators: *const c_char) -> *mut c_char;
}

fn main() {
    unsafe {
        let text = Vol::adopt(libc::strdup(c"a/b".as_ptr()), libc::free).unwrap();
        let cursor = text.copy();
        while !cursor.get().is_null() {
            libc::puts(strsep(cursor.address().get(), c"/".as_ptr()));
        }
    }
}
