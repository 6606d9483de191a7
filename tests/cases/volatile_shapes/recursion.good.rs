//! Only the last level of a recursion fills the cell.
use cvol::Vol;
use std::ffi::c_char;

unsafe extern "C" {
    fn text_free(text: *mut c_char);
    fn text_fill(out: *mut *mut c_char);
}

fn descend(text: &Vol<*mut c_char>, depth: u32) {
    if depth > 0 {
        return descend(text, depth - 1);
    }
    unsafe { text_fill(text.address().get()) };
}

fn main() {
    let text = Vol::<*mut c_char>::alloc(1);
    unsafe { text.set_final(text_free) };
    descend(&text, 2);
}
