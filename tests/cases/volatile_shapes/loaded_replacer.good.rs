//! A symbol loaded through `?` frees the old value of the cell.
use cvol::Vol;
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn text_new(value: *const c_char) -> *mut c_char;
    fn text_free(text: *mut c_char);
}

type Edit = unsafe extern "C" fn(*mut *mut c_char);

fn owned(value: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let text = Vol::new(text_new(value.as_ptr()));
        text.set_final(text_free);
        text
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let edit = unsafe { cvol::get_sym::<Edit>("libtext.so", "text_reset") }?;
    let text = owned(c"word");
    unsafe { edit(text.address().get()) };
    Ok(())
}
