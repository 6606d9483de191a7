//! The safe code in the help of `outlives-owner` does what the help says. It compiles against the flagged case and uses
//! freed memory, and rustc rejects it against the corrected one.

#![cfg(target_os = "linux")]

mod support;

use finalint_rules::Rule;
use support::case::{self, Case};
use support::checker::{Checker, Fault};
use support::{build, check_all, lint};

const LIBRARY: &str = "Library { raw: unsafe { shelf_new() } }";

/// Each case, and the body of a `main` that calls `misuse`, with `LIBRARY` for that constant.
const CALLERS: &[(&str, &str)] = &[
    ("copy_handle_escapes_borrow", "misuse(LIBRARY, 64);"),
    ("iterator_copies_handle", r#"misuse(Folder::open(c"/").unwrap());"#),
    ("lent_label_stored_in_snapshot", "misuse(LIBRARY);"),
    ("slice_has_unrelated_lifetime", r#"misuse(Library::new("east wing"));"#),
    ("volatile_pointer_in_safe_view", r#"misuse(Name::new(c"Ada"));"#),
    ("stream_keeps_borrowed_slice", r#"misuse(b"some input".to_vec());"#),
    ("parser_keeps_borrowed_input", r#"misuse(c"input".to_owned(), &mut Scanner::new());"#),
    ("kept_closure_may_borrow", "let mut it = Events { raw: unsafe { bus_new() } }; misuse(&mut it); it.emit(1);"),
];

/// These are corrected with a copy or a shared owner, and not with a lifetime. The same code is then right.
const MADE_HARMLESS: &[&str] = &["lent_label_stored_in_snapshot", "volatile_pointer_in_safe_view"];

/// Rustc's errors for a value that is moved while borrowed, and for one that does not live long enough.
const BORROW_ERRORS: [&str; 2] = ["error[E0505]", "error[E0597]"];

/// The first indented block of a help.
fn code_in(help: &str) -> String {
    help.lines().skip(1).take_while(|line| line.starts_with(' ')).map(|line| format!("{line}\n")).collect()
}

/// The case with `misuse` and a call of it, in place of its own callers.
fn with_misuse(case: &Case, misuse: &str, call: &str) -> Case {
    let mut case = case.clone();
    let source = case.files.get_mut(&case.root).unwrap();
    let callers = ["\ninclude!", "\nfn main"].iter().filter_map(|start| source.find(start)).min().unwrap();
    source.truncate(callers);
    *source += &format!("\n#[forbid(unsafe_code)]\n{misuse}fn main() {{ {} }}\n", call.replace("LIBRARY", LIBRARY));
    case
}

fn try_help(checker: Checker, flagged: &Case, all: &[Case]) -> Result<(), String> {
    let name = flagged.name.trim_start_matches("lifecycle/").trim_end_matches(".bad.rs");
    let (_, call) = CALLERS.iter().find(|caller| caller.0 == name).ok_or("has no entry in CALLERS")?;
    let corrected = all.iter().find(|case| case.name == flagged.name.replace(".bad", ".good")).ok_or("has no pair")?;
    let [help] = &lint::helps(flagged, Rule::OutlivesOwner)[..] else { return Err("has not one finding".to_owned()) };
    let misuse = code_in(help);

    let run = checker.run(&with_misuse(flagged, &misuse, call))?;
    if !run.faults.contains(&Fault::UseAfterFree) {
        return Err(format!("this uses no freed memory:\n{misuse}{}", run.stderr));
    }
    let corrected = with_misuse(corrected, &misuse, call);
    if MADE_HARMLESS.contains(&name) {
        let run = checker.run(&corrected)?;
        return if run.is_clean() { Ok(()) } else { Err(format!("the corrected case has a fault:\n{}", run.stderr)) };
    }
    match build::compile(&corrected) {
        Ok(_) => Err(format!("the corrected case allows this:\n{misuse}")),
        Err(errors) if BORROW_ERRORS.iter().any(|error| errors.contains(error)) => Ok(()),
        Err(errors) => Err(format!("the corrected case is rejected for another reason:\n{errors}")),
    }
}

fn try_helps(checker: Checker, is_seen: impl Fn(&Case) -> bool) {
    let mut all = case::all();
    all.retain(|case| case.name.starts_with("lifecycle/"));
    let is_flagged = |case: &&Case| case.markers().iter().any(|marker| marker.rule == Some(Rule::OutlivesOwner));
    let flagged = all.iter().filter(is_flagged).filter(|case| is_seen(case)).cloned().collect();
    check_all(flagged, |case| try_help(checker, case, &all).err().into_iter().collect());
}

#[test]
fn the_code_in_a_help_uses_freed_memory_until_the_case_is_corrected() {
    try_helps(Checker::Sanitizer, |case| !case.needs_valgrind());
}

#[test]
#[ignore = "needs valgrind"]
fn the_same_under_valgrind() {
    try_helps(Checker::Valgrind, |_| true);
}
