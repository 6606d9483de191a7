use proptest::prelude::*;

use super::{CfgFacts, CfgId, Cfgs, Does, Unread};
use crate::base::files::Files;
use crate::base::symbol::Symbols;
use crate::syntax::lexer::lex;

#[derive(Default)]
struct Solver {
    cfgs: Cfgs,
    symbols: Symbols,
}

impl Solver {
    fn parse(&self, text: &str) -> CfgId {
        self.cfgs.parse(&lex(text, 0..text.len(), Files::default().add(None, text.into()), &self.symbols).tokens)
    }

    /// What a path knows once it has assumed each predicate in turn, unless they contradict each other.
    fn path(&self, predicates: &[&str]) -> Option<CfgFacts> {
        let mut facts = CfgFacts::default();
        predicates.iter().all(|text| self.cfgs.assume(&mut facts, self.parse(text), true)).then_some(facts)
    }
}

#[track_caller]
fn check(is_consistent: bool, cases: &[&[&str]]) {
    for predicates in cases {
        assert_eq!(Solver::default().path(predicates).is_some(), is_consistent, "{predicates:?}");
    }
}

#[test]
fn consistent_assumptions() {
    check(
        true,
        &[
            &["true", "all()", "not(false)"],
            &["unix", "unix", "test"],
            &["not(unix)", "not(windows)"],
            &[r#"feature = "a""#, r#"feature = "b""#],
            &[r#"target_feature = "sse""#, r#"target_feature = "avx""#],
            &[r#"target_os = "linux""#, r#"target_arch = "arm""#],
            &["any(a, b)", "not(a)"],
            &["not(all(a, b))", "a"],
        ],
    );
}

#[test]
fn contradictions() {
    check(
        false,
        &[
            &["false"],
            &["any()"],
            &["a", "not(a)"],
            &["not(not(a))", "not(a)"],
            &["unix", "windows"],
            &["windows", "unix"],
            &[r#"target_os = "linux""#, r#"target_os = "macos""#],
            &["all(a, b)", "not(b)"],
            &["not(any(a, b))", "b"],
            &["any(a, b)", "not(a)", "not(b)"],
            &["not(a)", "any(a, b)", "not(b)"],
            &["not(all(a, b))", "a", "b"],
        ],
    );
}

/// No configuration has these, but the solver neither searches nor knows the targets. It errs towards
/// following a path that cannot be compiled.
#[test]
fn contradictions_that_are_not_seen() {
    check(
        true,
        &[
            &["any(a, b)", "any(a, not(b))", "any(not(a), b)", "any(not(a), not(b))"],
            &["windows", r#"target_os = "linux""#],
        ],
    );
}

#[test]
fn a_join_keeps_what_both_paths_assume() {
    let solver = Solver::default();
    let mut joined = solver.path(&["unix", "a"]).unwrap();
    assert!(!joined.intersect(&solver.path(&["unix", "a", "b"]).unwrap()));
    assert!(joined.intersect(&solver.path(&["unix", "not(a)"]).unwrap()));
    assert_eq!(Some(joined), solver.path(&["unix"]));
}

#[test]
fn a_path_remembers_its_boldest_guess_until_it_joins_one_that_made_none() {
    let (cfgs, mut facts) = (Cfgs::default(), CfgFacts::default());
    for does in [Does::GoOn, Does::Leave, Does::GoOn] {
        assert!(cfgs.assume(&mut facts, cfgs.crossing(Unread { name: None, span: Files::nowhere(), does }), true));
    }
    assert_eq!(cfgs.unread(&facts).map(|unread| unread.does), Some(Does::Leave));
    assert!(facts.intersect(&CfgFacts::default()));
    assert!(!facts.crosses_unread_code());
}

/// The text of a predicate over the options `a`, `b` and `c`, and its truth table: a bit for each configuration.
fn predicate() -> impl Strategy<Value = (String, u8)> {
    let options = [("a", 0b1010_1010), ("b", 0b1100_1100), ("c", 0b1111_0000)];
    let option = prop::sample::select(options.map(|(name, table)| (name.to_owned(), table)).to_vec());
    option.prop_recursive(4, 16, 3, |inner| {
        let list = |name: &'static str, empty: u8, combine: fn(u8, u8) -> u8| {
            prop::collection::vec(inner.clone(), 0..4).prop_map(move |parts| {
                let (texts, tables): (Vec<String>, Vec<u8>) = parts.into_iter().unzip();
                (format!("{name}({})", texts.join(", ")), tables.into_iter().fold(empty, combine))
            })
        };
        prop_oneof![
            inner.clone().prop_map(|(text, table)| (format!("not({text})"), !table)),
            list("all", u8::MAX, |a, b| a & b),
            list("any", 0, |a, b| a | b),
        ]
    })
}

proptest! {
    /// A path that was dropped wrongly would hide its faults.
    #[test]
    fn a_configuration_that_exists_is_never_refused(predicates in prop::collection::vec(predicate(), 1..5), bit in 0..8u8) {
        let (solver, mut facts) = (Solver::default(), CfgFacts::default());
        for (text, table) in &predicates {
            prop_assert!(solver.cfgs.assume(&mut facts, solver.parse(text), (*table >> bit) & 1u8 == 1), "{text}");
        }
    }
}
