//! Macros that cannot be read, and input that would make reading them slow.

use crate::sandbox::*;

const OWNER: &str = "pub struct Text(*mut u8);
pub fn new() -> Text { Text(unsafe { libc::malloc(1) }.cast()) }
impl Drop for Text { fn drop(&mut self) { unsafe { libc::free(self.0.cast()) } } }
";

/// A function that leaks after the statements.
fn leaking(statements: &str) -> String {
    format!("{OWNER}pub fn clear(text: &mut Text) {{\n{statements}\ntext.0 = std::ptr::null_mut(); }}\n")
}

#[track_caller]
fn confidence(source: &str) -> String {
    let report = Sandbox::package(source).json("");
    let [finding] = list(&report["findings"]) else { panic!("{report}") };
    text(&finding["confidence"]).to_owned()
}

#[test]
fn a_finding_names_the_macro_that_it_assumes() {
    let sandbox = Sandbox::package(&leaking("other::ready!();"));
    let message = "`ready!` could not be expanded, and is assumed not to leave the function";
    assert!(sandbox.run("check").stdout.contains(&format!("note: src/lib.rs:5:1: {message}")));
    let report = sandbox.json("");
    let finding = &report["findings"][0];
    assert_eq!((text(&finding["unread"]["message"]), finding["unread"]["line"].as_u64()), (message, Some(5)));
    assert!(finding["assumption"]["symbol"] == "" && finding["confidence"] == "possible");
    assert!(!sandbox.run("check").stdout.contains("contracts"));
}

#[test]
fn a_broken_statement_may_leave_the_function() {
    assert_eq!(confidence(&leaking("return + + if;")), "possible");
}

#[test]
fn a_name_is_a_models_only_if_it_comes_from_that_crate() {
    let with = |imports: &str| confidence(&(leaking("warn!(\"a\");") + imports));
    assert_eq!(with("use log::warn;"), "certain");
    assert_eq!(with("use ::tracing::*;"), "certain");
    assert_eq!(with("use l::info as warn; extern crate log as l;"), "certain");
    assert_eq!(with("use a::*; mod a { pub use super::b::*; } mod b { pub use log::*; pub use crate::*; }"), "certain");
    assert_eq!(with(""), "possible");
    assert_eq!(with("use slog::warn; use log::*;"), "possible");
    assert_eq!(with("extern crate log; #[macro_use] extern crate slog;"), "possible");
    assert_eq!(with("use log::warn; mod log { pub use slog::warn; }"), "possible");
    assert_eq!(with("use a::warn; mod a { pub use crate::warn; }"), "possible");
}

#[test]
fn an_unread_item_macro_may_declare_c_functions() {
    let source = OWNER.replace("libc::", "ffi::")
        + "mod ffi { other::declare!(free); }
        pub fn clear(text: &mut Text) { text.0 = std::ptr::null_mut(); }";
    assert_eq!(confidence(&source), "certain");
}

#[test]
fn unsafe_code_in_an_unread_item_macro_is_a_skip() {
    let skips = |source: &str| list(&Sandbox::package(source).json("")["skipped"]).len();
    assert_eq!(skips("other::wrap! { Text, drop: |p| unsafe { libc::free(p) } }"), 1);
    assert_eq!(skips("other::wrap! { Text, drop: libc::free }"), 0);
    assert_eq!(skips("other::wrap! { fn release(p: *mut u8) { unsafe { libc::free(p) } } }"), 0);
}

#[test]
fn macros_that_multiply_are_refused() {
    let doubling = "macro_rules! m { ($a:ident) => { paste::paste! { m!([<$a $a>]); } }; } m!(a);";
    let twins = "#[cfg(a)] macro_rules! m { () => { m!(); m!(); }; } #[cfg(b)] macro_rules! m { () => { m!(); }; }
        pub unsafe fn f() { m!(); }";
    for source in [doubling, twins] {
        Sandbox::package(&(leaking("") + source)).run("check").ends(1, "macro expansion limit");
    }
}

#[test]
fn long_lists_of_arguments_are_read() {
    assert_eq!(confidence(&leaking(&format!("println!(\"\"{});", ", text.0".repeat(2_000)))), "certain");
}

#[test]
fn an_expression_ends_before_a_second_name() {
    let rules =
        "macro_rules! steps { ($($step:expr),*) => { steps!(all vec![$($step),*]) }; (all $all:expr) => { () } }";
    let report = Sandbox::package(&format!("{rules}\n{}", leaking("steps!(1, 2);"))).json("");
    assert!(list(&report["skipped"]).is_empty(), "{report}");
    assert_eq!(report["findings"][0]["confidence"], "certain");
}
