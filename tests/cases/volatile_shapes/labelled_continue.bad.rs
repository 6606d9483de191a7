//! `continue 'rows` skips the clearing at the end of the outer loop.
use cvol::Vol;
use std::ffi::c_char;

unsafe extern "C" {
    fn text_free(text: *mut c_char);
    fn text_fill(out: *mut *mut c_char);
    fn text_clear(text: *mut *mut c_char);
}

fn main() {
    let row = Vol::<*mut c_char>::alloc(1);
    unsafe {
        row.set_final(text_free);
        'rows: for y in 0..3 {
            text_fill(row.address().get()); //~ overwritten-by-call
            for x in 0..3 {
                if x == y {
                    continue 'rows;
                }
                if x + y > 9 {
                    break 'rows;
                }
            }
            text_clear(row.address().get());
        }
    }
}
