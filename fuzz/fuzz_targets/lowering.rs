//! Any text as Rust, and what follows a form feed as C.
#![no_main]

mod lint;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (rust, c) = text.split_once('\x0c').unwrap_or((text, ""));
    lint::lint(rust, c, Default::default());
});
