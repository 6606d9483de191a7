//! A consuming method calls another function that drops the reference.
use std::ffi::c_void;

#[link(name = "glib-2.0")]
unsafe extern "C" {
    fn g_free(block: *mut c_void);
    fn g_bytes_new(data: *const c_void, size: usize) -> *mut c_void;
    fn g_bytes_unref(bytes: *mut c_void);
    fn g_bytes_unref_to_data(bytes: *mut c_void, size: *mut usize) -> *mut c_void;
}

struct Bytes(*mut c_void);

impl Drop for Bytes {
    fn drop(&mut self) {
        unsafe { g_bytes_unref(self.0) }
    }
}

impl Bytes {
    pub fn into_data(self) -> *mut c_void {
        let mut size = 0;
        let data = unsafe { g_bytes_unref_to_data(self.0, &mut size) }; //~ double-finalise
        data
    }
}

fn main() {
    let bytes = Bytes(unsafe { g_bytes_new(b"data".as_ptr().cast(), 4) });
    unsafe { g_free(bytes.into_data()) };
}
