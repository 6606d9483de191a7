//! `continue` stays in the inner loop, so the cell is cleared before each refill.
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
            text_fill(row.address().get());
            for x in 0..3 {
                if x == y {
                    continue;
                }
                if x + y > 9 {
                    break 'rows;
                }
            }
            text_clear(row.address().get());
        }
    }
}
