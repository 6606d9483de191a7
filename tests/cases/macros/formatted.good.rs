//! The standard macros borrow, move and keep temporaries as their definitions say.
use std::ffi::{CStr, c_char, c_void};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
}

struct Text(*mut c_char);

impl Text {
    fn new() -> Text {
        Text(unsafe { strdup(c"text".as_ptr()) })
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { free(self.0.cast()) }
    }
}

fn view<'a>(text: &Text) -> &'a str {
    unsafe { CStr::from_ptr(text.0) }.to_str().unwrap()
}

fn main() {
    use std::fmt::Write;

    let s = view(&Text::new());
    println!("{{s}} {s}", s = 1);
    println!("{s:p}");

    let mut out = String::new();
    write!(out, "{}", view(&Text::new())).unwrap();
    println!("{}", view(&Text::new()));
    assert_eq!(view(&Text::new()), "text");
    out.write_fmt(format_args!("{}", view(&Text::new()))).unwrap();

    let pinned = std::pin::pin!(Text::new());
    let s = view(&pinned);
    println!("{s}");
    dbg!();
}
