//! `g_file_get_contents` fills an empty volatile.
use cvol::Vol;
use std::ffi::{c_char, c_int, c_void};
use std::ptr;

#[repr(C)]
struct GError([u8; 0]);

#[link(name = "glib-2.0")]
unsafe extern "C" {
    fn g_free(block: *mut c_void);
    fn g_file_get_contents(
        path: *const c_char,
        out: *mut *mut c_char,
        length: *mut usize,
        error: *mut *mut GError,
    ) -> c_int;
}

fn main() {
    unsafe {
        let text = Vol::<*mut c_char>::alloc(1);
        text.set_final(g_free);
        let at = text.address();
        g_file_get_contents(c"/dev/null".as_ptr(), at.get(), ptr::null_mut(), ptr::null_mut());
    }
}
