//! A name that means one thing under one `cfg` and another under the next is analysed in each.

use crate::sandbox::*;

/// Two platforms with the same interface. Only `owning` frees, and its enum is in another order.
const PLATFORMS: &str = "
pub mod owning {
    pub struct Text(pub *mut i8);
    impl Drop for Text { fn drop(&mut self) { unsafe { libc::free(self.0.cast()) } } }
    pub fn adopt(raw: *mut i8) -> Text { Text(raw) }
    pub unsafe fn release(raw: *mut i8) { libc::free(raw.cast()) }
    pub enum State { Full(u8), Empty }
    pub const FREES: bool = true;
}
pub mod lending {
    pub struct Text(pub *mut i8);
    pub fn adopt(raw: *mut i8) -> Text { Text(raw) }
    pub unsafe fn release(_: *mut i8) {}
    pub enum State { Empty, Full(u8) }
    pub const FREES: bool = false;
}
fn new() -> *mut i8 { unsafe { libc::strdup(c\"a\".as_ptr()) } }
";

/// Ways to make `imp` the module `A` on Unix, and `B` elsewhere.
const CHOICES: [&str; 6] = [
    "#[cfg(unix)] use A as imp; #[cfg(windows)] use B as imp;",
    "#[cfg(unix)] mod imp { pub use crate::A::*; } #[cfg(not(unix))] mod imp { pub use crate::B::*; }",
    "mod imp { #[cfg(unix)] pub use crate::A::*; #[cfg(windows)] pub use crate::B::*; }",
    "mod imp { #[cfg(unix)] pub use crate::A::{FREES, State, Text, adopt, release}; pub use crate::B::*; }",
    "cfg_if::cfg_if! { if #[cfg(unix)] { use A as imp; } else { use B as imp; } }",
    "mod imp { mod a { #![cfg(unix)] pub use crate::A::*; } mod b { #![cfg(windows)] pub use crate::B::*; }
               pub use a::*; pub use b::*; }",
];

/// The code must have this many findings, however `imp` is chosen and whichever side comes first.
#[track_caller]
fn finds(count: usize, code: &str) {
    for choice in CHOICES {
        for (first, second) in [("owning", "lending"), ("lending", "owning")] {
            let choice = choice.replace('A', first).replace('B', second);
            let report = Sandbox::package(&format!("{code}\n{choice}{PLATFORMS}")).json("");
            assert_eq!(report["skipped"], serde_json::json!([]));
            assert_eq!(list(&report["findings"]).len(), count, "{choice}\n{code}\n{report:#}");
        }
    }
}

#[test]
fn a_call_goes_to_every_side() {
    finds(1, "pub fn run() { let text = imp::adopt(new()); unsafe { libc::free(text.0.cast()) } }");
    finds(1, "pub fn run() { let text = owning::Text(new()); let end = imp::release; unsafe { end(text.0) } }");
}

#[test]
fn a_path_stays_on_one_side() {
    finds(0, "pub fn run() { let text = imp::adopt(new()); if !imp::FREES { unsafe { libc::free(text.0.cast()) } } }");
}

#[test]
fn a_parameter_has_the_type_of_every_side() {
    finds(1, "pub fn clear(text: &mut imp::Text) { unsafe { libc::free(text.0.cast()) } }");
    finds(1, "type Text = imp::Text; pub fn clear(text: &mut Text) { unsafe { libc::free(text.0.cast()) } }");
}

#[test]
fn a_field_has_the_type_of_every_side() {
    let label = "pub struct Label { text: imp::Text }
        impl Label { pub fn clear(&mut self) { unsafe { libc::free(self.text.0.cast()) } } }";
    finds(1, label);
    finds(1, &format!("{label} pub fn label() -> Label {{ Label {{ text: imp::adopt(new()) }} }}"));
}

#[test]
fn an_impl_is_for_the_type_of_every_side() {
    finds(
        1,
        "impl imp::Text { fn clear(&self) { unsafe { libc::free(self.0.cast()) } } }
         pub fn run() { imp::adopt(new()).clear() }",
    );
}

#[test]
fn a_literal_and_a_pattern_are_of_every_side() {
    finds(1, "pub fn run() { let text = imp::Text { 0: new() }; unsafe { libc::free(text.0.cast()) } }");
    finds(
        0,
        "pub fn run() {
             let text = owning::Text(new());
             let state = imp::State::Empty;
             if let imp::State::Full(_) = state { unsafe { libc::free(text.0.cast()) } }
             match state { imp::State::Empty => {} _ => unsafe { libc::free(text.0.cast()) } }
         }",
    );
}

#[test]
fn a_function_sees_only_the_side_that_it_is_compiled_with() {
    let with = |platform: &str| {
        let library = format!(
            "#[cfg(unix)] type Text = lending::Text; #[cfg(windows)] type Text = owning::Text;
             #[cfg({platform})] pub fn clear(text: &mut Text) {{ unsafe {{ libc::free(text.0.cast()) }} }} {PLATFORMS}"
        );
        Sandbox::package(&library).findings("").len()
    };
    assert_eq!([with("unix"), with("windows"), with("all()")], [0, 1, 1]);
}

#[test]
fn a_glob_of_an_unread_crate_is_a_side() {
    let library = format!(
        "mod imp {{ #[cfg(windows)] pub use crate::lending::release as free; #[cfg(unix)] pub use libc::*; }}
         pub fn run() {{ let text = owning::Text(new()); unsafe {{ imp::free(text.0.cast()) }} }} {PLATFORMS}"
    );
    assert_eq!(Sandbox::package(&library).findings("").len(), 1);
}

#[test]
fn a_name_that_every_side_shadows_is_not_a_side() {
    let library = format!(
        "#[cfg(unix)] pub mod unix {{
             use crate::owning::*;
             #[cfg(test)] use crate::lending::release;
             #[cfg(not(test))] unsafe fn release(_: *mut i8) {{}}
             pub fn run() {{ let text = Text(crate::new()); unsafe {{ release(text.0) }} }}
         }} {PLATFORMS}"
    );
    assert_eq!(Sandbox::package(&library).findings(""), NONE);
}

#[test]
fn each_path_of_cfg_attr_is_a_side() {
    let sandbox = Sandbox::package(&format!(
        "#[cfg_attr(windows, path = \"windows.rs\")] mod imp;
         pub fn run() {{ let text = imp::adopt(new()); unsafe {{ libc::free(text.0.cast()) }} }} {PLATFORMS}"
    ));
    for (windows, other) in [("owning", "lending"), ("lending", "owning")] {
        sandbox.write("src/windows.rs", format!("pub use crate::{windows}::*;"));
        sandbox.write("src/imp.rs", format!("pub use crate::{other}::*;"));
        assert_eq!(sandbox.findings("").len(), 1);
    }
}

#[test]
fn a_mock_is_not_a_c_function() {
    let library =
        "#[cfg_attr(test, mockall::automock)] mod ffi { unsafe extern \"C\" { pub fn free(block: *mut u8); } }
        #[cfg(not(test))] use ffi::*;
        #[cfg(test)] use mock_ffi::*;
        struct Block(*mut u8);
        impl Drop for Block { fn drop(&mut self) { unsafe { free(self.0) } } }
        #[cfg(WHEN)] pub fn run() { let mut byte = 0; let _block = Block(&mut byte); }";
    let count = |when: &str| Sandbox::package(&library.replace("WHEN", when)).findings("").len();
    assert_eq!([count("test"), count("not(test)")], [0, 1]);
}

#[test]
fn sides_past_the_limit_are_a_skip() {
    let with = |boards: usize, faulty: usize| {
        let side = |board| {
            let body = if board == faulty { "libc::free(raw.cast())" } else { "" };
            format!("#[cfg(board{board})] mod imp {{ pub unsafe fn release(raw: *mut i8) {{ {body} }} }}\n")
        };
        let sides: String = (0..boards).map(side).collect();
        let run = "pub fn run() { let text = owning::Text(new()); unsafe { imp::release(text.0) } }";
        let report = Sandbox::package(&format!("{run}\n{sides}{PLATFORMS}")).json("");
        (list(&report["findings"]).len(), list(&report["skipped"]).len())
    };
    assert_eq!([with(32, 31), with(33, 32), with(100, 99), with(100, 31)], [(1, 0), (0, 1), (0, 1), (1, 1)]);
}

#[test]
fn sides_of_a_parameter_past_the_limit_are_a_skip() {
    let with = |fields: usize| {
        let alias =
            |at| format!("#[cfg(wide{at})] pub type T{at} = *mut u8; #[cfg(not(wide{at}))] pub type T{at} = u8;\n");
        let aliases: String = (0..fields).map(alias).collect();
        let types: String = (0..fields).map(|at| format!("pub T{at}, ")).collect();
        let run = "pub fn run(_: &Wide) { let text = owning::Text(new()); unsafe { owning::release(text.0) } }";
        let report = Sandbox::package(&format!("{run}\npub struct Wide({types});\n{aliases}{PLATFORMS}")).json("");
        (list(&report["findings"]).len(), list(&report["skipped"]).len())
    };
    assert_eq!([with(32), with(33)], [(1, 0), (1, 1)]);
}
