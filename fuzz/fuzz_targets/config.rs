//! Any text as `finalint.toml`.
#![no_main]

#[allow(dead_code, reason = "only the reader is exercised")]
#[path = "../../src/config/mod.rs"]
mod config;

libfuzzer_sys::fuzz_target!(|text: &str| {
    match config::Config::parse(text) {
        Ok(config) => drop(config.contracts.get("acme_text_free")),
        Err(mistake) => assert!(mistake.range.end <= text.len() && !mistake.message.is_empty(), "{mistake:?}"),
    }
});
