//! Files however they were saved, and files that cannot be used.

use std::fs::File;

use crate::sandbox::*;

#[test]
fn how_a_file_was_saved_does_not_move_a_finding() {
    let one_line = format!("/* é𝄞 */ {}", LEAK.replace('\n', " "));
    let column = one_line[..one_line.find(CALL).unwrap()].chars().count() + 1;
    for (library, line, column) in [
        (LEAK.replace('\n', "\r\n"), 9, 9),
        (LEAK.replace("    ", "\t").trim_end().to_owned(), 9, 3),
        (format!("#!/usr/bin/env run\n{LEAK}"), 10, 9),
        (format!("\u{feff}{one_line}"), 1, column),
    ] {
        let sandbox = Sandbox::package(&library);
        sandbox.write("src/renew.c", [b"/* caf\xe9 */\r\n", OVERWRITES.as_bytes()].concat());
        let finding = &sandbox.json("")["findings"][0];
        assert_eq!((&finding["line"], &finding["column"]), (&line.into(), &column.into()));
        assert_eq!(finding["confidence"], "certain");
        let drawn = sandbox.run("check --strict").ends(1, "1 finding").stdout;
        assert!(drawn.contains(&format!("src/lib.rs:{line}:{column}\n")), "{drawn}");
    }
}

#[test]
fn lone_crs_give_the_same_report_as_lfs() {
    let allowed =
        LEAK[LEAK.find("pub fn").unwrap()..].replace("pub fn run", "// finalint: allow(overwritten-by-call)\nfn quiet");
    let library = format!("// A comment.\n{allowed}{LEAK}// finalint: allow(double-finalise)\nfn unused() {{}}\n");
    let c_file = format!("// A comment.\n#include <string.h>\n{OVERWRITES}");
    let sandbox = Sandbox::package(&library);
    sandbox.write("src/renew.c", &c_file);
    assert_eq!(sandbox.findings(""), ["src/lib.rs:18 overwritten-by-call", "src/lib.rs:21 unused-suppression"]);
    let report = || ["check --strict", "explain src/lib.rs:18"].map(|arguments| sandbox.run(arguments).stdout);
    let expected = report();
    for last in ["\r", "\n"] {
        sandbox.write("src/lib.rs", library.trim_end().replace('\n', "\r") + last);
        sandbox.write("src/renew.c", c_file.replacen('\n', "\r", 1));
        assert_eq!(report(), expected);
    }
}

#[test]
fn a_stray_cr_ends_no_comment_and_is_named() {
    let sandbox = Sandbox::package(&LEAK.replace(CALL, &format!("// Not compiled:\r{CALL}")));
    assert_eq!(sandbox.findings(""), NONE);
    sandbox.run("check --strict").ends(2, "skipped: src/lib.rs:9: a lone CR does not end a `//` comment");
}

/// Asserts that `path` is skipped for `reason`, while the package's leak is still found.
#[track_caller]
fn check_skipped(sandbox: &Sandbox, path: &str, reason: &str) {
    let run = sandbox.run("check --format json").ends(1, &format!("skipped: {path}"));
    let document = run.json();
    let here = |skip: &&serde_json::Value| skip["path"] == path;
    let skips: Vec<_> = list(&document["skipped"]).iter().filter(here).collect();
    assert!(matches!(skips[..], [skip] if text(&skip["reason"]).contains(reason)), "{skips:?}");
    assert_eq!(list(&document["findings"]).len(), 1);
    sandbox.run("check --strict").ends(2, "skipped");
}

#[test]
fn a_file_that_is_not_source_text_is_skipped() {
    let sandbox = Sandbox::package(LEAK);
    sandbox.write("src/binary.rs", b"\x7fELF\0\0");
    sandbox.write("src/latin.rs", b"\n// caf\xe9");
    sandbox.write("src/wide.rs", b"\xff\xfef\0n\0");
    sandbox.write("src/syntax.rs", "fn f( {");
    File::create(sandbox.path("src/huge.rs")).unwrap().set_len(50_000_000).unwrap();
    check_skipped(&sandbox, "src/binary.rs", "a binary file");
    check_skipped(&sandbox, "src/latin.rs", "line 2 is not valid UTF-8");
    check_skipped(&sandbox, "src/wide.rs", "UTF-16");
    check_skipped(&sandbox, "src/huge.rs", "16 MiB");
    check_skipped(&sandbox, "src/syntax.rs", "syntax");
    sandbox.run("check src/binary.rs").ends(2, "nothing to check");
    sandbox.run("check --strict src/lib.rs").ends(1, "1 finding");
}

#[cfg(unix)]
#[test]
fn pipes_and_loops_of_links_are_skipped() {
    use std::os::unix::fs::symlink;
    let sandbox = Sandbox::package(LEAK);
    Run::of(sandbox.command("mkfifo").args(["src/x.rs", "src/.gitignore"])).ends(0, "");
    symlink("..", sandbox.path("src/up")).unwrap();
    symlink("self.rs", sandbox.path("src/self.rs")).unwrap();
    symlink("an editor's lock", sandbox.path("src/.#lib.rs")).unwrap();
    check_skipped(&sandbox, "src/x.rs", "not a regular file");
    check_skipped(&sandbox, "src/up", "a symbolic link to a folder that contains it");
    check_skipped(&sandbox, "src/self.rs", "symbolic links");
    assert_eq!(list(&sandbox.json("")["skipped"]).len(), 3);
    sandbox.run("check src/x.rs").ends(2, "src/x.rs: not a regular file");
}

/// The leak of [`LEAK`], through a `Drop`, in words that every edition has.
const OWNER: &str = "pub struct Text(*mut i8);
impl Drop for Text { fn drop(&mut self) { unsafe { free(self.0) } } }
extern \"C\" { fn renew(text: *mut *mut i8); fn free(text: *mut i8); }
impl Text { pub fn größer(&mut self) { unsafe { BEFORE renew(&mut self.0); } } }
";

#[test]
fn editions_and_ways_to_name_a_file_do_not_matter() {
    let declarations = ["#[path = \"../öther/tëxt.txt\"] pub mod text;", "include!(\"../öther/tëxt.txt\");"];
    for (edition, library) in
        ["2015", "2018", "2021", "2024"].into_iter().flat_map(|it| declarations.map(|how| (it, how)))
    {
        let sandbox = Sandbox::package(library);
        sandbox.write("Cargo.toml", MANIFEST.replace("2024", edition));
        sandbox.write("öther/tëxt.txt", OWNER.replace("BEFORE", ""));
        assert_eq!(sandbox.findings("--strict"), ["öther/tëxt.txt:4 overwritten-by-call"], "{edition} {library}");
    }
}

#[test]
fn the_gaps_in_the_grammar_hide_no_finding() {
    let items = "unsafe extern \"C\" { pub safe fn abs(n: i32) -> i32; safe static A: i32; pub unsafe static B: i32; }
        macro_rules! odd { ($) => { ~ }; }";
    for statement in ["try!(open());", "let async = 1;", "let Pair { #[cfg(unix)] a, .. } = pair();", "other!($ ~);"] {
        let sandbox = Sandbox::package(&(OWNER.replace("BEFORE", statement) + items));
        sandbox.write("Cargo.toml", MANIFEST.replace("2024", "2015"));
        sandbox.run("check --strict").ends(1, "1 finding");
    }
}
