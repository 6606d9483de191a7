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
