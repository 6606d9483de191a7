//! Every fix is executed: `--fix` runs over all the cases and examples, and what it changes must
//! settle, compile, behave as before and be clean.

#![cfg(target_os = "linux")]

mod support;

/// The fixes for owners with a `Drop`. Those for volatiles are tested below.
mod fixes {
    mod disarm;
    mod into_raw;
    mod option;
    mod program;
    mod temporary;
    mod trials;
}

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use support::case::{self, Case, Files};
use support::checker::{Checker, Fault};
use support::{build, check_all};

/// Runs `--fix`, and tells whether no finding is left.
fn fix(folder: &Path) -> bool {
    let mut command = Command::new(env!("CARGO_BIN_EXE_finalint"));
    let output = command.args(["check", "--fix"]).current_dir(folder).output().unwrap();
    let summary = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), Some(0 | 1)), "{summary}");
    // The exit status would not tell of a leak, which is only a warning.
    summary.contains("no findings")
}

/// The case after `--fix`, if that changed it, or what is wrong with the change.
fn fixed(case: &Case, write: impl Fn(&Path)) -> Result<Option<Case>, String> {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write(folder);
    let before = case.reread(folder);
    let is_cured = fix(folder);
    let after = case.reread(folder);
    if after.files == before.files {
        return Ok(None);
    }
    let complain = |what: &str| Err(format!("{what}\n{}", after.files[&after.root]));
    fix(folder);
    if case.reread(folder).files != after.files {
        return complain("a second run changes it again");
    }
    let (old, new) = (Checker::Sanitizer.run(&before)?, Checker::Sanitizer.run(&after)?);
    if is_cured && !new.is_clean() {
        return complain(&format!("the fixed program shows {:?}\n{}", new.faults, new.stderr));
    }
    // A leak is the one fault that leaves a program's behaviour defined.
    if is_cured && old.faults.iter().all(|fault| *fault == Fault::Leak) {
        // Without the checker, which stops a leaking program before C's buffers are flushed.
        let program = build::compile(&before)?;
        let printed = build::output(Command::new(program.path()).env("LD_LIBRARY_PATH", program.library_path()))?;
        if printed != new.stdout {
            return complain(&format!("it printed {printed:?}, and now prints {:?}", new.stdout));
        }
    }
    Ok(Some(after))
}

#[test]
fn fixed_cases_and_examples_are_clean() {
    let changed = Mutex::new(Vec::new());
    let mut cases = [case::examples(), case::all()].concat();
    cases.retain(|case| !case.links_system_library());
    check_all(cases, |case| {
        let outcome = fixed(case, |folder| case.write_for_lint(folder));
        if let Ok(Some(_)) = outcome {
            changed.lock().unwrap().push(case.name.clone());
        }
        outcome.err().into_iter().collect()
    });
    let changed = changed.into_inner().unwrap();
    println!("fixed: {changed:#?}");
    assert!(changed.iter().any(|name| name == "volatile/reuse.bad.rs") || std::env::var("CASE").is_ok());
}

const C: &str = r#"
#include <stdlib.h>
#include <string.h>
int renew(char **text) { char *new = strdup(*text); new[0]++; *text = new; return 0; }
int renew_if(char **text, int wanted) { return wanted ? renew(text) : 1; }
void replace(char **text) { free(*text); *text = strdup("other"); }
void skip(char **text) { *text += 1; }
void lend(char **text) { *text = "lent"; }
void release(char *text) { free(text); }
"#;

/// A program around the statements in `body`, where `NEW` makes a finalised volatile `v`.
fn program(body: &str) -> String {
    let body = body.replace("NEW", "let v = Vol::new(libc::strdup(c\"a\".as_ptr()));\nv.set_final(libc::free);");
    let body = body.replace("MUT", "let mut v = Vol::new(libc::strdup(c\"a\".as_ptr()));\nv.set_final(libc::free);");
    let body = body.replace("SHOW", "println!(\"{:?}\", v.to_c_string());");
    let body: String = body.lines().map(|line| format!("\t{}\n", line.trim())).collect();
    format!(
        "use cvol::Vol;\nuse std::ffi::c_char;\nunsafe extern \"C\" {{
            fn renew(text: *mut *mut c_char) -> i32;
            fn renew_if(text: *mut *mut c_char, wanted: i32) -> i32;
            fn replace(text: *mut *mut c_char);
            fn skip(text: *mut *mut c_char);
            fn lend(text: *mut *mut c_char);
            fn release(text: *mut c_char);
        }}
        fn main() {{ run(std::env::args().count() as i32); }}
        fn run(n: i32) -> Option<()> {{ unsafe {{\n{body}}} None }}\n"
    )
}

/// `--fix` turns `before` into `after`, with either kind of line end.
#[track_caller]
fn check(before: &str, after: &str) {
    for line_end in ["\n", "\r\n"] {
        let text = |body| program(body).replace('\n', line_end);
        let case = Case::single(String::new(), text(before), Files::from([("text.c".into(), C.to_owned())]));
        let write =
            |folder: &Path| case.files.iter().for_each(|(path, text)| fs::write(folder.join(path), text).unwrap());
        let fixed = fixed(&case, write).unwrap_or_else(|complaint| panic!("{complaint}"));
        assert_eq!(fixed.unwrap_or(case).files[Path::new("case.rs")], text(after));
    }
}

/// There is a finding, and it has no fix.
#[track_caller]
fn check_unfixed(body: &str) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("case.rs");
    fs::write(&path, program(body)).unwrap();
    fs::write(folder.path().join("text.c"), C).unwrap();
    let is_clean = fix(folder.path());
    assert_eq!(fs::read_to_string(path).unwrap(), program(body));
    assert!(!is_clean, "there is no finding");
}

#[test]
fn the_copy_takes_over_the_variable_and_comments_stay_with_their_code() {
    check(
        "NEW\nSHOW\n// Why.\nrenew(v.address().get()); // é\nSHOW",
        "NEW\nSHOW\nlet v = v.copy();\n// Why.\nrenew(v.address().get()); // é\nv.set_final(libc::free);\nSHOW",
    );
    check(
        "NEW\nassert_eq!(renew(v.address().get()), 0); SHOW",
        "NEW\nlet v = v.copy();\nassert_eq!(renew(v.address().get()), 0); v.set_final(libc::free); SHOW",
    );
}

#[test]
fn the_authors_second_registration_is_used_or_moved() {
    check(
        "NEW\nlet at = v.address();\nrenew(at.get());\nv.set_final(release);\nSHOW",
        "NEW\nlet v = v.copy();\nlet at = v.address();\nrenew(at.get());\nv.set_final(release);\nSHOW",
    );
    check(
        "NEW\nrenew(v.address().get());\nSHOW\nv.set_final(libc::free);",
        "NEW\nlet v = v.copy();\nrenew(v.address().get());\nv.set_final(libc::free);\nSHOW",
    );
}

#[test]
fn the_variable_is_assigned_where_a_new_one_would_die_too_soon() {
    for (open, close) in [("for _ in 0..3 {", "SHOW }"), ("if n > 0 {", "}"), ("let _other = String::new();", "SHOW")] {
        check(
            &format!("NEW\n{open}\nrenew(v.address().get());\n{close}\nSHOW"),
            &format!("MUT\n{open}\nv = v.copy();\nrenew(v.address().get());\nv.set_final(libc::free);\n{close}\nSHOW"),
        );
    }
}

#[test]
fn a_registration_outside_unsafe_gets_its_own_block() {
    let start = "}\nlet v = unsafe { Vol::new(libc::strdup(c\"a\".as_ptr())) };\nunsafe { v.set_final(release) };";
    let call = "unsafe { renew(v.address().get()) };";
    check(
        &format!("{start}\n{call}\nunsafe {{ SHOW"),
        &format!("{start}\nlet v = v.copy();\n{call}\nunsafe {{ v.set_final(release) }};\nunsafe {{ SHOW"),
    );
}

#[test]
fn no_copy_is_made_when_something_else_reaches_the_entry_or_the_value() {
    check_unfixed("NEW\nlet w = v.clone();\nrenew(v.address().get());\nlibc::puts(w.get());");
    check_unfixed("NEW\nlet at = v.address();\nrenew(v.address().get());\nlibc::puts(*at.get());");
    check_unfixed("NEW\nlet show = || { libc::puts(v.get()); };\nrenew(v.address().get());\nshow();");
    check_unfixed("NEW\nlet old = v.get();\nif n > 0 { renew(v.address().get()); }\nlibc::puts(old);");
    check_unfixed("NEW\nlet at = v.address();\nfor _ in 0..3 { renew(at.get()); }");
    check_unfixed("NEW\nlet call = || { renew(v.address().get()); };\ncall();");
}

#[test]
fn no_copy_is_made_unless_c_always_stores_a_new_value() {
    check_unfixed("NEW\nskip(v.address().get());");
    check_unfixed("NEW\nlend(v.address().get());");
    check_unfixed("NEW\nrenew_if(v.address().get(), n);");
    check_unfixed("NEW\nlet _ = n > 0 && renew(v.address().get()) == 0;");
    check_unfixed("NEW\n(renew(v.address().get()) == n).then_some(())?;");
}

#[test]
fn a_registration_that_does_nothing_is_removed() {
    check("NEW\nreplace(v.address().get());\nv.set_final(libc::free);\nSHOW", "NEW\nreplace(v.address().get());\nSHOW");
    check("NEW\nunsafe { v.set_final(libc::free) }; // Twice.\nSHOW", "NEW\n// Twice.\nSHOW");
}

#[test]
fn a_registration_that_matters_on_some_path_stays() {
    check_unfixed("NEW\nv.set_final(release);");
    check_unfixed("NEW\nif n > 1 { v.clear_final(); }\nv.set_final(libc::free);");
    check_unfixed("NEW\nlet w = v.clone();\nif n > 1 { w.clear_final(); }\nv.set_final(libc::free);");
    check_unfixed(
        "let v = Vol::new(libc::malloc(1));\nif n > 1 { v.set_final(libc::free); }\nv.set_final(libc::free);",
    );
}

#[test]
fn one_unsafe_rewrite_among_many_holds_back_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("case.rs");
    let with = |fixable: &str| {
        let half = format!("{{\nNEW\n{fixable}\n}}\n").repeat(20);
        program(&format!("{half}{{\nNEW\nskip(v.address().get());\n}}\n{half}"))
    };
    fs::write(&path, with("renew(v.address().get());")).unwrap();
    fs::write(folder.path().join("text.c"), C).unwrap();
    assert!(!fix(folder.path()));
    let fixed = with("let v = v.copy();\nrenew(v.address().get());\nv.set_final(libc::free);");
    assert_eq!(fs::read_to_string(path).unwrap(), fixed);
}
