//! A map holds a finalised text and a cursor with no finaliser. `strsep` moves only the cursor.
use cvol::Vol;
use std::collections::HashMap;
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn strsep(text: *mut *mut c_char, separators: *const c_char) -> *mut c_char;
}

fn owned(text: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let copy = Vol::new(libc::strdup(text.as_ptr()));
        copy.set_final(libc::free);
        copy
    }
}

fn main() {
    let mut registers = HashMap::new();
    let text = owned(c"a,b,c");
    registers.insert("cursor", text.copy());
    registers.insert("text", text);
    loop {
        let field = unsafe { strsep(registers["cursor"].address().get(), c",".as_ptr()) };
        if field.is_null() {
            break;
        }
        unsafe { libc::puts(field) };
    }
}
