//! The markers are true: executed, a flagged program shows the fault that its rule predicts, and
//! a correct one is clean. The lint takes no part in this.

#![cfg(target_os = "linux")]

mod support;

use support::checker::Checker;
use support::{case, check_all};

#[test]
fn examples_behave_as_marked() {
    check_all(case::examples(), |case| Checker::Sanitizer.contradictions(case));
}

#[test]
fn cases_behave_as_marked() {
    let mut cases = case::all();
    cases.retain(|case| !case.links_system_library() && !case.needs_valgrind());
    check_all(cases, |case| Checker::Sanitizer.contradictions(case));
}

#[test]
#[ignore = "needs valgrind, GLib, SQLite, OpenSSL, curl and FFmpeg"]
fn everything_behaves_as_marked_under_valgrind() {
    check_all([case::examples(), case::all()].concat(), |case| Checker::Valgrind.contradictions(case));
}
