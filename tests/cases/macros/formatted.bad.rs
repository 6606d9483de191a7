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
    let s = unsafe { view(&Text::new()) }; //~ use-after-finalise
    println!("{s:>4}");
}

fn named() {
    let s = unsafe { view(&Text::new()) }; //~ use-after-finalise
    let _ = format!("{value}", value = s);
}

fn in_closure() {
    let s = unsafe { view(&Text::new()) }; //~ use-after-finalise
    (|| eprintln!("{s}"))();
}

fn in_message() {
    let s = unsafe { view(&Text::new()) }; //~ use-after-finalise
    assert!(std::env::args().count() > 0, "{s}");
}

fn compared() {
    let s = unsafe { view(&Text::new()) }; //~ use-after-finalise
    assert_eq!(s, "text");
}

fn debugged() {
    let s = unsafe { view(&Text::new()) }; //~ use-after-finalise
    dbg!(1, s);
}

fn in_log() {
    let s = unsafe { view(&Text::new()) }; //~ use-after-finalise
    log::error!(target: "text", "{s}");
}

fn in_field() {
    let s = unsafe { view(&Text::new()) }; //~ use-after-finalise
    tracing::info!(text.value = %s, "done");
}

fn in_error() {
    let s = unsafe { view(&Text::new()) }; //~ use-after-finalise
    let _ = anyhow::anyhow!("{s}");
}

fn in_panic() {
    let s = unsafe { view(&Text::new()) }; //~ use-after-finalise
    panic!("{s}");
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
