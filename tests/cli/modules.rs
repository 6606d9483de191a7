//! Modules that cannot be read in full, and the ways of naming a module's file.

use crate::sandbox::*;

/// Frees twice at line 7, if `ffi::free` is C's.
const TWICE: &str = "pub struct Block(*mut u8);
impl Drop for Block {
    fn drop(&mut self) { unsafe { ffi::free(self.0) } }
}
pub fn twice() {
    let block = Block(unsafe { ffi::malloc(4) });
    unsafe { ffi::free(block.0) };
}
";
const FOUND: [&str; 1] = ["src/lib.rs:7 double-finalise"];
const BINDINGS: &str = "unsafe extern \"C\" { pub fn malloc(size: usize) -> *mut u8; pub fn free(block: *mut u8); }";
/// With these there is no fault, which shows that their file was read.
const HARMLESS: &str = "pub unsafe fn malloc(_: usize) -> *mut u8 { 1 as _ } pub unsafe fn free(_: *mut u8) {}";

/// The findings once `module` declares `ffi`. Nothing may be skipped.
#[track_caller]
fn findings(module: &str, files: &[(&str, &str)]) -> Vec<String> {
    let sandbox = Sandbox::package(&format!("{TWICE}{module}"));
    for (name, text) in files {
        sandbox.write(name, text);
    }
    assert_eq!(sandbox.json("")["skipped"], serde_json::json!([]));
    sandbox.findings("")
}

#[test]
fn a_module_that_is_not_there_yet_may_hold_c_functions() {
    for module in [
        "mod ffi;",
        "#[path = \"generated.rs\"] mod ffi;",
        "mod ffi { include!(\"generated.rs\"); }",
        "mod ffi { include!(env!(\"BINDINGS\")); }",
        "mod ffi { mod raw { include!(concat!(env!(\"OUT_DIR\"), \"/bindings.rs\")); } pub use raw::*; }",
        "mod ffi { pub use crate::raw::{free, malloc}; } mod raw;",
    ] {
        assert_eq!(findings(module, &[]), FOUND, "{module}");
    }
}

#[test]
fn a_module_that_is_refused_or_broken_may_hold_c_functions() {
    for text in [&b"\0\xff\0"[..], b"<<<<<<< HEAD", b"/* pub fn free"] {
        let sandbox = Sandbox::package(&format!("{TWICE}mod ffi;"));
        sandbox.write("src/ffi.rs", text);
        sandbox.run("check").ends(1, "skipped: src/ffi.rs");
        assert_eq!(sandbox.findings(""), FOUND);
    }
}

#[test]
fn what_was_read_comes_before_what_may_be_in_an_open_module() {
    let module = "mod ffi { pub use crate::raw::*; pub use crate::real::*; } mod raw; mod real;";
    assert_eq!(findings(module, &[("src/real.rs", HARMLESS)]), NONE);
}

#[test]
fn an_include_from_the_manifest_folder_is_followed() {
    let module = "mod ffi { include!(std::concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/made/v\", 2, \".in\",)); }";
    assert_eq!(findings(module, &[("made/v2.in", BINDINGS)]), FOUND);
    assert_eq!(findings(module, &[("made/v2.in", HARMLESS)]), NONE);
}

#[test]
fn a_path_inside_cfg_attr_is_followed() {
    let module = "#[cfg_attr(unix, allow(unused), cfg_attr(feature = \"a\", path = \"unix.rs\"))] mod ffi;";
    assert_eq!(findings(module, &[("src/unix.rs", BINDINGS)]), FOUND);
    assert_eq!(findings(module, &[("src/unix.rs", HARMLESS)]), NONE);
}

#[test]
fn an_inner_cfg_applies_to_its_module() {
    let with = |platform: &str| {
        let finaliser = TWICE.lines().skip(1).take(3).collect::<String>();
        let rest = TWICE.replace(&TWICE.lines().skip(1).take(3).collect::<Vec<_>>().join("\n"), "\n\n");
        let library = rest.replace("pub fn twice", "#[cfg(unix)] pub fn twice");
        let module = format!("mod ffi; mod owner {{ #![cfg({platform})] use super::*; {finaliser} }}");
        Sandbox::package(&(library + &module)).findings("")
    };
    assert_eq!(with("unix"), FOUND);
    assert_eq!(with("not(unix)"), NONE);
}
