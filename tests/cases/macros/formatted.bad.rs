//! However a format string gets a dangling reference, that is a use.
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

unsafe fn view<'a>(text: &Text) -> &'a str {
    unsafe { CStr::from_ptr(text.0) }.to_str().unwrap()
}

fn inline() {
    let s = unsafe { view(&Text::new()) };
    println!("{s:>4}"); //~ use-after-finalise
}

fn named() {
    let s = unsafe { view(&Text::new()) };
    let _ = format!("{value}", value = s); //~ use-after-finalise
}

fn in_closure() {
    let s = unsafe { view(&Text::new()) };
    (|| eprintln!("{s}"))(); //~ use-after-finalise
}

fn in_message() {
    let s = unsafe { view(&Text::new()) };
    assert!(std::env::args().count() > 0, "{s}"); //~ use-after-finalise
}

fn compared() {
    let s = unsafe { view(&Text::new()) };
    assert_eq!(s, "text"); //~ use-after-finalise
}

fn debugged() {
    let s = unsafe { view(&Text::new()) };
    dbg!(1, s); //~ use-after-finalise
}

fn in_log() {
    let s = unsafe { view(&Text::new()) };
    log::error!(target: "text", "{s}"); //~ use-after-finalise
}

fn in_field() {
    let s = unsafe { view(&Text::new()) };
    tracing::info!(text.value = %s, "done"); //~ use-after-finalise
}

fn in_error() {
    let s = unsafe { view(&Text::new()) };
    let _ = anyhow::anyhow!("{s}"); //~ use-after-finalise
}

fn in_panic() {
    let s = unsafe { view(&Text::new()) };
    panic!("{s}"); //~ use-after-finalise
}

fn main() {
    inline();
    named();
    in_closure();
    in_message();
    compared();
    debugged();
    in_log();
    in_field();
    in_error();
    in_panic();
}
