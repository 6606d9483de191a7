//! Any text as `finalint.toml`, and as a `Cargo.toml` with settings.
#![no_main]

#[allow(dead_code, unused_imports, reason = "only the reader is exercised")]
#[path = "../../src/config/mod.rs"]
mod config;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for table in [config::Table::Whole, config::Table::Package] {
        match config::Config::parse(text, table) {
            Ok(config) => drop(config.contracts.get("acme_text_free")),
            Err(mistake) => assert!(mistake.range.end <= text.len() && !mistake.message.is_empty(), "{mistake:?}"),
        }
    }
});
