//! The lint reports exactly what the markers of each example and case say.

mod support;

use support::{case, check_all, lint};

#[test]
fn examples_are_reported_as_marked() {
    check_all(case::examples(), lint::mistakes);
}

#[test]
fn cases_are_reported_as_marked() {
    check_all(case::all(), lint::mistakes);
}

/// A small package is analysed whole. In a large one, only what can matter is.
#[test]
fn skipping_work_changes_no_finding() {
    let mut cases = case::all();
    for case in &mut cases {
        *case.files.get_mut(&case.root).unwrap() += &format!("/* {} */\n", "padding ".repeat(10_000));
    }
    check_all(cases, lint::mistakes);
}
