//! Any text as a Rust file with suppression comments.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    for suppression in finalint_analyzer::suppressions(text) {
        for range in suppression.names.iter().chain([&suppression.comment, &suppression.scope]) {
            assert!(text.get(range.clone()).is_some(), "{suppression:?}");
        }
    }
});
