//! Trials edit the session that made the report, and must leave it as they found it.

use finalint_analyzer::Cancellation;

use super::program::*;
use crate::support::session::{Texts, session};

/// Many functions with a fix, one whose rewrite fails its trial, and one with an item in the middle of its rewrite.
fn marked() -> String {
    let fixable = |number| format!("pub unsafe fn f{number}(text: CString) {{ show(text.«into_raw→as_ptr»()); }}\n");
    let others = "pub unsafe fn inner(name: Option<&str>) {
        let raw = { let text = name.map(make); text.map_or(null(), |it| it.as_ptr()) };
        show(raw);
        }
        pub unsafe fn nested() {
        let «→mut »bytes = Box::new([1u8, 0]);
        fn unused() {}
        shout(«Box::into_raw(bytes)→ptr::addr_of_mut!(*bytes)».cast());
        }\nfn main() {}";
    (0..30).map(fixable).collect::<String>() + others
}

#[test]
fn many_functions_of_one_file_are_fixed_despite_one_that_fails() {
    let [before, after] = sides(&marked()).map(|items| package(&items, "2024"));
    assert_eq!(after_fix(&before), (after.files[&after.root].clone(), false));
}

#[test]
fn a_session_answers_the_same_after_trials() {
    let whole = sides(&marked())[0].clone();
    for items in [whole.replace("fn unused() {}", ""), whole] {
        let case = package(&items, "2024");
        let (mut tried, mut fresh, texts) = (session(&case), session(&case), Texts(&case));
        let mut report = tried.check(&texts);
        let expected = fresh.check_without_fixes(&texts, &Cancellation::default()).unwrap();
        for finding in &expected.findings {
            assert!(tried.picture(&texts, finding).is_some());
            assert_eq!(tried.picture(&texts, finding), fresh.picture(&texts, finding));
        }
        assert_eq!(tried.coverage(&texts), fresh.coverage(&texts));
        assert_eq!(tried.check(&texts), report);
        assert_eq!(report.findings.iter_mut().filter_map(|finding| finding.fix.take()).count(), 31);
        assert_eq!(report, expected);
    }
}
