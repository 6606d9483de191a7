//! Labelled programs, and the two independent judges of them: the lint and a memory checker.

// Each test target uses its own part of this module.
#![allow(dead_code)]

pub(crate) mod build;
pub(crate) mod case;
pub(crate) mod checker;
pub(crate) mod lint;
pub(crate) mod session;

use rayon::prelude::*;

use case::Case;

/// Checks the cases in parallel, and fails with every complaint.
///
/// `CASE=text` keeps only the cases whose name contains the text.
pub(crate) fn check_all(mut cases: Vec<Case>, check: impl Fn(&Case) -> Vec<String> + Sync) {
    assert!(!cases.is_empty(), "there are no cases");
    if let Ok(text) = std::env::var("CASE") {
        cases.retain(|case| case.name.contains(&text));
    }
    let wrong: Vec<String> = cases
        .par_iter()
        .map(|case| {
            let complaints = check(case).into_iter();
            complaints.map(|complaint| format!("{}: {complaint}\n", case.name)).collect()
        })
        .filter(|complaints: &String| !complaints.is_empty())
        .collect();
    assert!(wrong.is_empty(), "\n{}{} of {} cases are wrong", wrong.concat(), wrong.len(), cases.len());
}
