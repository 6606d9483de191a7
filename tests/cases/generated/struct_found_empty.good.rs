//! A contract fills a struct, and a C body frees its field after a test that may have found it null.
use std::ffi::c_char;
#[repr(C)] struct Buffer {
    data: *mut c_char, size: usize
}
unsafe extern "C" {
    fn ext_buffer_destroy(buffer: *mut Buffer);
    fn ext_buffer_init(buffer: *mut Buffer);
    fn text_buffer_destroy(buffer: *mut Buffer);
    fn text_length(text: *const c_char) -> usize;
    fn text_skip(cell: *mut *mut c_char);
}
struct Owner(Buffer);
impl Drop for Owner {
    fn drop(&mut self) {
        unsafe {
            ext_buffer_destroy(&mut self.0);
        }
    }
}
fn main() {
    unsafe {
        let mut owner = Owner(Buffer { data: libc::strdup(c"some text".as_ptr()), size: 0 });
        let mut refill = || {
            if !owner.0.data.is_null() {
                let start = owner.0.data;
                text_skip(&mut owner.0.data);
                text_length(owner.0.data);
                owner.0.data = start;
            }
            text_buffer_destroy(&mut owner.0);
            ext_buffer_init(&mut owner.0);
        };
        refill();
        refill();
    }
}
