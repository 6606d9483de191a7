//! Only the safe caller says that `view` takes its text by value, and so drops it.
use std::ffi::{CStr, CString, c_char};

unsafe extern "C" {
    fn strlen(text: *const c_char) -> usize;
}

pub struct View(*const c_char);

pub fn view(text: impl AsRef<CStr>) -> View {
    View(text.as_ref().as_ptr()) //~ use-after-finalise
}

pub fn length(view: View) -> usize {
    unsafe { strlen(view.0) }
}

fn main() {
    println!("{}", length(view(CString::new("one").unwrap()))); //~| use-after-finalise
}
