//! Small programs in which `«old→new»` marks each edit that `--fix` must make.

use std::fs;

use crate::support::build;
use crate::support::case::{self, Case, Files};
use crate::support::checker::Checker;

const C: &str = r#"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct options { int size; const char *name; const char *other; };
static const char *kept;
int show(const char *text) { return text ? puts(text) : 0; }
int show_options(const struct options *options) { return show(options->name) + show(options->other); }
int shout(char *text) { if (text) text[0] = 'X'; return show(text); }
int parse(char **cursor) { show(*cursor); *cursor += 1; return 0; }
void keep_if(const char *text, int wanted) { if (wanted) kept = text; else puts(text); }
void set_name(struct options *options, const char *text) { options->name = text; }
char *text_new(void) { return strdup("text"); }
int text_free(char *text) { free(text); return 0; }
int text_finish(char *text) { if (!text) return 1; puts(text); free(text); return 0; }
int text_free_if(char *text, int wanted) { if (!wanted) return 1; free(text); return 0; }
void text_clear(char **text) { free(*text); }
"#;

const PRELUDE: &str = r#"use std::ffi::CString;
use std::os::raw::c_char;
use std::ptr::{self, null, null_mut};
#[repr(C)] pub struct Options { size: i32, name: *const c_char, other: *const c_char }
unsafe extern "C" {
    fn show(text: *const c_char) -> i32;
    fn show_options(options: *const Options) -> i32;
    fn shout(text: *mut c_char) -> i32;
    fn parse(cursor: *mut *mut c_char) -> i32;
    fn keep_if(text: *const c_char, wanted: i32);
    fn set_name(options: *mut Options, text: *const c_char);
    fn text_new() -> *mut c_char;
    fn text_free(text: *mut c_char) -> i32;
    fn text_finish(text: *mut c_char) -> i32;
    fn text_free_if(text: *mut c_char, wanted: i32) -> i32;
    fn text_clear(text: *mut *mut c_char);
}
fn make(text: &str) -> CString { CString::new(text).unwrap() }
fn many() -> bool { std::env::args().count() > 1 }
"#;

/// `Text` owns a C string.
pub(super) const TEXT: &str = "pub struct Text { raw: *mut c_char }
    impl Drop for Text { fn drop(&mut self) { unsafe { text_free(self.raw) }; } }
    impl Text {
        pub fn new() -> Text { Text { raw: unsafe { text_new() } } }
        pub fn as_ptr(&self) -> *mut c_char { self.raw }
    }\n";

/// The `items`, and a `run` with this body, which `main` calls with a name and without.
pub(super) fn running(items: &str, body: &str) -> String {
    format!(
        "{items}\npub fn run(name: Option<&str>) -> Option<()> {{ unsafe {{\n{body}\n}} None }}
        fn main() {{ run(Some(\"a\")); run(None); }}"
    )
}

/// The text before the edits, and after them.
pub(super) fn sides(marked: &str) -> [String; 2] {
    let mut sides = [String::new(), String::new()];
    for (index, piece) in marked.split(['«', '»']).enumerate() {
        let (old, new) = if index % 2 == 0 { (piece, piece) } else { piece.split_once('→').unwrap() };
        sides[0] += old;
        sides[1] += new;
    }
    sides
}

pub(super) fn package(items: &str, edition: &str) -> Case {
    let items: String = items.lines().map(|line| format!("{}\n", line.trim_start())).collect();
    let manifest =
        format!("[package]\nname = 'case'\nversion = '0.0.0'\nedition = '{edition}'\n[dependencies]\nlibc = '0.2'\n");
    let files = [("src/main.rs", format!("{PRELUDE}{items}")), ("text.c", C.to_owned()), ("Cargo.toml", manifest)];
    Case {
        name: String::new(),
        root: "src/main.rs".into(),
        files: Files::from(files.map(|(path, text)| (path.into(), text))),
    }
}

/// The program after `--fix`, and whether no finding is left.
pub(super) fn after_fix(case: &Case) -> (String, bool) {
    let folder = tempfile::tempdir().unwrap();
    case.files.iter().for_each(|(path, text)| case::write(&folder.path().join(path), text));
    let is_cured = crate::fix(folder.path());
    (fs::read_to_string(folder.path().join(&case.root)).unwrap(), is_cured)
}

/// `--fix` makes the marked edits with either kind of line end, and leaves a program that runs clean.
#[track_caller]
pub(super) fn check_in(edition: &str, marked: &str) {
    let [mut before, after] = sides(marked).map(|items| package(&items, edition));
    let expected = &after.files[&after.root];
    let (text, is_cured) = after_fix(&before);
    assert_eq!(text[PRELUDE.len()..], expected[PRELUDE.len()..]);
    assert!(is_cured && before.files != after.files, "a finding is left, or there was none");
    build::compile_with(&before, &["--emit=metadata"]).unwrap_or_else(|complaint| panic!("{complaint}"));
    let run = Checker::Sanitizer.run(&after).unwrap_or_else(|complaint| panic!("{complaint}"));
    assert!(run.is_clean(), "{}", run.stderr);

    before.files.entry(after.root.clone()).and_modify(|text| *text = text.replace('\n', "\r\n"));
    assert_eq!(after_fix(&before).0, expected.replace('\n', "\r\n"));
}

#[track_caller]
pub(super) fn check(marked: &str) {
    check_in("2024", marked);
}

#[track_caller]
pub(super) fn check_body(marked: &str) {
    check(&running("", marked));
}

/// The program compiles and has a finding, which has no fix.
#[track_caller]
pub(super) fn check_unfixed(items: &str) {
    let case = package(items, "2024");
    let (text, is_clean) = after_fix(&case);
    assert_eq!(text[PRELUDE.len()..], case.files[&case.root][PRELUDE.len()..]);
    assert!(!is_clean, "there is no finding");
    build::compile_with(&case, &["--emit=metadata"]).unwrap_or_else(|complaint| panic!("{complaint}"));
}

#[track_caller]
pub(super) fn check_unfixed_body(body: &str) {
    check_unfixed(&running("", body));
}
