//! `finalint coverage`, and the gist of it that `check` gives.

use serde_json::{Value, json};

use crate::sandbox::{LEAK, MANIFEST, Sandbox, list, text};

const LIBRARY: &str = r#"use std::ffi::c_void;
mod kinds;
unsafe extern "C" {
    fn doc_open() -> *mut c_void;
    fn doc_finish(doc: *mut c_void);
    fn doc_keep(doc: *mut c_void);
    fn doc_size(doc: *mut c_void) -> usize;
    fn doc_touch(doc: *mut c_void);
    fn never_called();
}
pub struct Doc(*mut c_void);
impl Drop for Doc {
    fn drop(&mut self) {
        unsafe { doc_finish(self.0) }
    }
}
impl Doc {
    pub fn open() -> Doc {
        Doc(unsafe { doc_open() })
    }
    pub fn size(&self) -> usize {
        unsafe { doc_touch(self.0); doc_size(self.0) + doc_size(self.0) }
    }
    fn share(&self) {
        unsafe { doc_keep(self.0) }
    }
    pub fn publish(&self) {
        self.share()
    }
    pub fn announce(&self) {
        self.share()
    }
    pub fn visit(&self, visitor: &dyn Fn(*mut c_void)) {
        visitor(self.0)
    }
}
"#;

const KINDS: &str = r#"use std::ffi::c_void;
unsafe extern "C" {
    fn gate_unlock(gate: *mut c_void);
}
pub struct Text(*mut c_void);
impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0) }
    }
}
pub struct Boxed(*mut u8);
impl Drop for Boxed {
    fn drop(&mut self) {
        drop(unsafe { Box::from_raw(self.0) });
    }
}
pub struct Guard(*mut c_void);
impl Drop for Guard {
    fn drop(&mut self) {
        unsafe { gate_unlock(self.0) }
    }
}
pub struct Outer(Option<Text>, Option<Box<u8>>);
impl Drop for Outer {
    fn drop(&mut self) {
        drop(self.0.take());
        drop(self.1.take());
    }
}
pub struct Stored(*mut c_void, unsafe fn(*mut c_void));
impl Drop for Stored {
    fn drop(&mut self) {
        unsafe { (self.1)(self.0) }
    }
}
"#;

fn library() -> Sandbox {
    Sandbox::new(&[
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", LIBRARY),
        ("src/kinds.rs", KINDS),
        ("src/doc.c", "void doc_touch(void *doc) {}\n"),
        ("finalint.toml", "[contracts.doc_size]\n"),
    ])
}

fn coverage(sandbox: &Sandbox, arguments: &str) -> Value {
    sandbox.run(&format!("coverage --format json {arguments}")).ends(0, "").json()
}

/// Each as `symbol evidence calls`.
fn functions(coverage: &Value) -> Vec<String> {
    let line = |it: &Value| format!("{} {} {}", text(&it["symbol"]), text(&it["evidence"]), it["calls"]);
    list(&coverage["functions"]).iter().map(line).collect()
}

#[test]
fn each_drop_has_its_destructor_or_the_reason_why_it_has_none() {
    let line = |it: &Value| match list(&it["destructors"]) {
        [] => format!("{} {} {}", text(&it["name"]), it["owner"], text(&it["reason"])),
        [by] => format!("{} {} {} {}", text(&it["name"]), it["owner"], text(&by["name"]), text(&by["evidence"])),
        several => panic!("{several:?}"),
    };
    let types: Vec<_> = list(&coverage(&library(), "")["types"]).iter().map(line).collect();
    let expected = [
        "Text true free built-in",
        "Boxed true Box::drop rust",
        "Guard false no-destructor",
        "Outer false releases-nothing",
        "Stored false depends-on-use",
        "Doc true doc_finish inferred",
    ];
    assert_eq!(types, expected);
}

#[test]
fn each_called_function_has_its_evidence_and_its_calls() {
    let expected = [
        "doc_finish inferred 1",
        "doc_keep guessed 1",
        "doc_open guessed 1",
        "doc_size configured 2",
        "doc_touch body 1",
        "free built-in 1",
        "gate_unlock guessed 1",
    ];
    assert_eq!(functions(&coverage(&library(), "")), expected);
}

#[test]
fn the_loss_that_most_entry_points_have_comes_first() {
    let coverage = coverage(&library(), "src/lib.rs");
    let line = |it: &Value| {
        let first = &it["places"][0];
        format!("{} {} {} {}", text(&it["reason"]), it["entry_points"], first["line"], first["symbol"])
    };
    let losses: Vec<_> = list(&coverage["losses"]).iter().map(line).collect();
    assert_eq!(losses, ["unknown-c-function 2 25 \"doc_keep\"", "unseen-code 1 34 null"]);
}

#[test]
fn paths_excludes_and_another_configuration_are_obeyed() {
    let sandbox = library();
    assert_eq!(functions(&coverage(&sandbox, "src/kinds.rs")), ["free built-in 1", "gate_unlock guessed 1"]);
    sandbox.write("other.toml", "exclude = ['lib.rs']\ncontracts.gate_unlock.params.1 = 'frees'");
    let other = coverage(&sandbox, "--config other.toml");
    assert_eq!(functions(&other), ["free built-in 1", "gate_unlock configured 1"]);
    assert_eq!(other["summary"], json!({ "files": 1, "owners": 3, "functions": 2, "guessed": 0 }));
    sandbox.run("coverage gone").ends(2, "cannot check gone");
}

#[test]
fn what_was_not_read_is_listed() {
    let library = "include!(concat!(env!(\"OUT_DIR\"), \"/sys.rs\"));\nmod gone;\nelsewhere::items!(a);\n\
                   pub fn f(x: u8) { elsewhere::check!(x); }\npub fn g() { let = ; }\n";
    let manifest = format!("{MANIFEST}elsewhere = '1'\n");
    let sandbox = Sandbox::new(&[("Cargo.toml", &manifest), ("src/lib.rs", library)]);
    let coverage = coverage(&sandbox, "");
    let line = |it: &Value| format!("{} {}", it["line"], text(&it["reason"]));
    let unread: Vec<_> = list(&coverage["unread"]).iter().map(line).collect();
    assert_eq!(unread, ["1 missing-file", "1 include", "3 macro", "4 macro"]);
    assert_eq!(coverage["skipped"][0]["line"], 5);
    assert_eq!(coverage["missing_dependencies"], json!(["elsewhere"]));
    assert!(sandbox.run("coverage --no-deps").stdout.contains("because of `--no-deps`"));
}

#[test]
fn a_function_that_is_passed_on_or_loaded_by_name_counts() {
    let library = LEAK.to_owned()
        + "pub unsafe fn load(library: cvol::Library) {\n\
           let start: unsafe extern \"C\" fn() = cvol::get_sym(&library, \"plugin_start\").unwrap();\n\
           println!(\"not_a_symbol\"); start();\n}\n";
    let coverage = coverage(&Sandbox::package(&library), "");
    assert_eq!(
        functions(&coverage),
        ["free built-in 1", "plugin_start guessed 1", "renew body 1", "strdup built-in 1"]
    );
    assert_eq!((&coverage["volatiles"][0]["line"], &coverage["summary"]["owners"]), (&json!(8), &json!(1)));
}

#[test]
fn an_exit_is_known_and_a_conversion_is_no_c_function() {
    let sandbox = Sandbox::new(&[("lib.rs", "pub unsafe fn quit(code: u8) { libc::_exit(sys::Code::from(code)) }")]);
    assert_eq!(functions(&coverage(&sandbox, "")), ["_exit built-in 1"]);
}

#[test]
fn members_of_a_workspace_are_counted_together() {
    let sandbox = Sandbox::new(&[("Cargo.toml", "workspace.members = ['a', 'b', 'c']")]);
    for member in ["a", "b", "c"] {
        sandbox.write(&format!("{member}/Cargo.toml"), MANIFEST.replace("demo", member));
        sandbox.write(&format!("{member}/src/lib.rs"), LEAK);
    }
    sandbox.write("c/finalint.toml", "contracts.renew.params.1 = 'replaces'");
    let all = coverage(&sandbox, "");
    assert_eq!(functions(&all), ["free built-in 3", "renew configured 1", "renew guessed 2", "strdup built-in 3"]);
    assert_eq!(all["summary"], json!({ "files": 3, "owners": 3, "functions": 3, "guessed": 1 }));
}

#[test]
fn text_cuts_long_lists_unless_all_is_asked_for() {
    let calls: String = (0..40).map(|number| format!("sys::call_{number}();\n")).collect();
    let sandbox = Sandbox::new(&[("lib.rs", &format!("pub unsafe fn f() {{\n{calls}sys::call_9();\n}}"))]);
    let cut = sandbox.run("coverage").ends(0, "").stdout;
    assert!(cut.contains("name: 40, with 41 calls\n    call_9   2 calls  lib.rs:11\n"), "{cut}");
    assert!(cut.contains("and 25 more") && cut.contains("`--all`") && !cut.contains("call_39"), "{cut}");
    let all = sandbox.run("coverage --all").stdout;
    assert!(all.contains("call_39") && !all.contains("more"), "{all}");
}

#[test]
fn the_summary_of_a_check_gives_the_gist() {
    let sandbox = library();
    for arguments in ["check", "check --exhaustive"] {
        sandbox.run(arguments).ends(0, "no findings; saw 3 owners and 7 C functions, 4 of them guessed\n");
    }
    sandbox.write("plain/lib.rs", "pub fn f() {}");
    sandbox.run("check plain").ends(0, "no findings; saw no owners and no C functions\n");
}
