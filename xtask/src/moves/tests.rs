use std::collections::BTreeSet;
use std::sync::{LazyLock, Mutex, MutexGuard};

use super::*;

const SAMPLE: Range<u64> = 0..150;

/// One judge for all the tests, so that each program is compiled once.
fn judge() -> MutexGuard<'static, Judge> {
    static JUDGE: LazyLock<Mutex<Judge>> = LazyLock::new(|| Mutex::new(Judge::new(&folder()).unwrap()));
    JUDGE.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

#[test]
fn the_lint_drops_when_rustc_does() {
    let cases = seeded_cases(SAMPLE, false, &mut judge()).unwrap();
    let figures = Figures::of(&lint(cases, &linter(None).unwrap()).unwrap());
    assert!(figures.meet_the_targets(), "{figures}`cargo xtask moves --count {}` shrinks the failures", SAMPLE.end);
}

/// The lint reads another text than the one that was probed, so this runs the very text that it reads.
#[test]
fn only_the_planted_use_is_after_a_free() {
    let mut judge = judge();
    let cases = seeded_cases(SAMPLE, false, &mut judge).unwrap();
    let sources: Vec<_> = cases.iter().flat_map(|it| [it.source(None), it.source(Some(it.plants[0]))]).collect();
    for (case, verdicts) in cases.iter().zip(judge.judge(&sources).unwrap().chunks(2)) {
        let [Ok(clean), Ok(planted)] = verdicts else { panic!("{}: {verdicts:?}", case.name) };
        assert!(!clean.used_freed && !clean.freed_twice, "{}", case.name);
        assert!(planted.used_freed, "{}", case.name);
    }
}

#[test]
fn every_form_compiles_and_is_right() {
    form_cases("", true, &mut judge()).unwrap();
}

#[test]
fn every_form_is_drawn() {
    let mut unused: BTreeSet<_> = FORMS.iter().map(|form| form.name).collect();
    assert_eq!(unused.len(), FORMS.len(), "two forms have the same name");
    for seed in 0..20_000 {
        for form in Plan::random(&mut Rng::with_seed(seed), true).forms {
            unused.remove(form.name);
        }
    }
    assert_eq!(unused, BTreeSet::new());
}

#[test]
fn the_uses_are_on_both_sides_of_the_drop() {
    let cases = form_cases("let-wildcard-place", false, &mut judge()).unwrap();
    let code = cases[0].source(Some(cases[0].plants[0])).code;
    let lines: Vec<_> = code.lines().map(str::trim).skip(3).take(5).collect();
    let expected = [
        "let mut x1 = Buf::new(&s.p0);",
        "let _ = x1;",
        "unsafe { puts(s.p0.get()) };",
        "};",
        "unsafe { puts(s.p0.get())/* planted */ };",
    ];
    assert_eq!(lines, expected);
}
