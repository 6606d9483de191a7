use std::collections::BTreeSet;
use std::sync::{LazyLock, Mutex, MutexGuard};

use super::judge::Fault;
use super::rewrite::Rewrite;
use super::template::TEMPLATES;
use super::write::Layout;
use super::*;

const SAMPLE: Range<u64> = 0..280;

/// How many of the sample are also linted rewritten and with `--exhaustive`.
const THOROUGH: usize = 70;

/// The faults of the sample with settings that the lint is known to miss. Lower it as the lint learns.
const MOST_MISSED: usize = 1;

/// The same for the programs about lifecycles.
const MOST_MISSED_IN_LIFECYCLES: usize = 3;

const STRAIGHT: &[Family] = &[Family::Actions];

/// One judge for all the tests, so that each program is compiled once.
fn judge() -> MutexGuard<'static, Judge> {
    static JUDGE: LazyLock<Mutex<Judge>> =
        LazyLock::new(|| Mutex::new(Judge::new(project(), &folder(), None).unwrap()));
    JUDGE.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

fn verdicts(plans: &[(u64, Plan)]) -> Vec<Verdict> {
    super::verdicts(plans, &mut judge()).unwrap()
}

fn trials(families: &[Family], thorough: usize) -> Vec<Trial> {
    let plans = plans(SAMPLE, families);
    let verdicts = verdicts(&plans);
    Trial::all(plans, verdicts, &Linter::BuiltIn, thorough)
}

#[test]
fn the_lint_agrees_with_execution_on_straight_code() {
    let trials = trials(STRAIGHT, THOROUGH);
    let figures = Figures(&trials);
    assert!(
        figures.meet_the_targets(),
        "{figures}`cargo xtask generated --only actions --count {}` shrinks the disagreements",
        SAMPLE.end
    );
}

#[test]
fn the_lint_agrees_with_execution_in_settings() {
    let trials = trials(Family::SETTINGS, 0);
    let figures = Figures(&trials);
    for (is_about_lifecycles, most_missed) in [(false, MOST_MISSED), (true, MOST_MISSED_IN_LIFECYCLES)] {
        let score = figures.score(|trial| trial.is_about_lifecycles() == is_about_lifecycles);
        assert!(score.false_alarms == 0 && score.missed <= most_missed, "{figures}");
    }
}

#[test]
fn about_half_are_faulty_and_only_by_a_faulty_action() {
    let plans = [plans(SAMPLE, STRAIGHT), plans(SAMPLE, Family::SETTINGS)].concat();
    let verdicts = verdicts(&plans);
    for ((seed, plan), verdict) in plans.iter().zip(&verdicts) {
        assert!(verdict.runs >= 8, "seed {seed} skips some inputs");
        assert!(!verdict.is_faulty() || program(plan).has_faulty_action(), "seed {seed}");
    }
    let faulty = verdicts.iter().filter(|verdict| verdict.is_faulty()).count();
    assert!((plans.len() / 3..=plans.len() * 2 / 3).contains(&faulty), "{faulty}");
    for fault in Fault::ALL {
        assert!(verdicts.iter().any(|verdict| verdict.shows(fault)), "{fault}");
    }
}

/// This seed draws an action that moves its owner, to stand in for one inside a loop.
#[test]
fn no_owner_is_moved_in_a_loop() {
    let verdicts = verdicts(&plans(5_008_825..5_008_826, &Family::ALL[..=Family::Libraries as usize]));
    assert!(verdicts[0].runs >= 8);
}

#[test]
fn a_rewrite_keeps_the_behaviour() {
    let plans = plans(0..21, &Family::ALL);
    let (mut rewritten, mut expected) = (Vec::new(), Vec::new());
    for ((_, plan), verdict) in plans.iter().zip(verdicts(&plans)) {
        for (program, layout) in Rewrite::ALL.iter().filter_map(|rewrite| rewrite.apply(plan)) {
            rewritten.push(program.runnable(layout));
            expected.push(verdict);
        }
    }
    assert!(rewritten.len() > 3 * plans.len());
    assert_eq!(judge().judge(&rewritten).unwrap(), expected);
}

/// Order can matter only where two entry points share work, such as the summary of a C body.
#[test]
fn shuffling_reorders_entry_points_that_share_a_c_body() {
    let is_reordered = |plan: &Plan| {
        let [before, after] = [Layout::Public, Layout::PublicReordered].map(|layout| program(plan).text(layout));
        let callers = |text: &str, symbol: &str| -> Vec<String> {
            let functions = text.split("pub fn ").skip(1).filter_map(|rest| rest.split("\n}").next());
            functions.filter(|function| function.contains(symbol)).map(str::to_owned).collect()
        };
        let mut symbols = include_str!("library/declarations.txt").lines().filter_map(|line| line.split('(').next());
        symbols.any(|symbol| symbol.starts_with("text_") && callers(&before, symbol) != callers(&after, symbol))
    };
    let count = plans(0..400, STRAIGHT).iter().filter(|(_, plan)| is_reordered(plan)).count();
    assert!(count >= 40, "{count}");
}

#[test]
fn padding_goes_well_past_64_kib() {
    let [(_, plan)] = &plans(0..1, STRAIGHT)[..] else { panic!("one plan is expected") };
    for rewrite in [Rewrite::PadWithComment, Rewrite::PadWithCode] {
        assert!(rewrite.text(plan).unwrap().len() > 96 << 10, "{rewrite}");
    }
}

#[test]
fn every_template_is_drawn() {
    let mut unused: BTreeSet<_> = TEMPLATES.iter().map(|template| template.origin).collect();
    for (_, plan) in plans(0..12_000, &Family::ALL) {
        let used = program(&plan).templates;
        unused.retain(|origin| !used.contains(origin));
    }
    assert_eq!(unused, BTreeSet::new());
}

#[test]
fn the_lint_sees_no_caller_of_a_library_and_the_caller_is_safe() {
    for (seed, plan) in plans(0..50, &[Family::Libraries]) {
        let program = program(&plan);
        let (text, caller) = (program.text(Layout::Plain), program.caller().unwrap());
        assert!(!text.contains("fn main") && !caller.contains("unsafe {"), "seed {seed}");
        for line in text.lines().filter(|line| line.contains("pub fn")) {
            assert!(!line.contains("*mut") && !line.contains("Vol"), "seed {seed}: {line}");
        }
    }
}

#[test]
fn the_judge_names_each_fault() {
    let cases = [
        ("libc::free(p.cast());", vec![]),
        ("if coin() || coin() { libc::free(p.cast()); }", vec![Fault::Leak]),
        ("libc::free(p.add(1).cast()); libc::free(p.cast());", vec![Fault::InvalidFree]),
        ("libc::free(p.cast()); libc::free(p.cast());", vec![Fault::DoubleFree]),
        ("libc::free(p.cast()); libc::free(libc::strdup(p).cast());", vec![Fault::UseAfterFree]),
        ("drop(std::ffi::CString::from_raw(p));", vec![Fault::WrongFree]),
        ("libc::free(p.cast()); drop(Box::new([0u8; TRACKED_SIZE]));", vec![]),
        ("libc::free(p.cast()); Box::into_raw(Box::new([0u8; TRACKED_SIZE]));", vec![Fault::Leak]),
        (
            "libc::free(p.cast()); libc::free(Box::into_raw(Box::new([0u8; TRACKED_SIZE])).cast());",
            vec![Fault::WrongFree],
        ),
    ];
    let texts = cases.each_ref().map(|(body, _)| {
        format!(
            "use crate::TRACKED_SIZE; unsafe extern \"C\" {{ fn coin() -> bool; fn next_run() -> bool; }} fn main() {{ \
             unsafe {{ while next_run() {{ let p = libc::strdup(c\"text\".as_ptr()); {body} }} }} }}"
        )
    });
    let verdicts = judge().judge(&texts).unwrap();
    for ((body, faults), verdict) in cases.iter().zip(verdicts) {
        assert_eq!(verdict.faults(), *faults, "{body}");
    }
}
