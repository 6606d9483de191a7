use std::ffi::OsString;

use finalint_analyzer::StepKind::{self, Addressed, Called, FinaliserRuns, Freed, Made, Used};
use finalint_rules::Rule;

use super::log::Resolver;
use super::*;
use crate::config::Code;
use crate::files::Source;
use crate::lint::{Finding, Step};

const FILE: &str = "/project/main.rs";

fn line(number: usize) -> Span {
    let source = Source::new(Path::new(FILE), "x\n".repeat(100).into());
    Span::new(source, 2 * number - 2..2 * number - 1)
}

fn finding(rule: Rule, at: usize, steps: &[(StepKind, usize)]) -> Finding {
    let mut finding = Finding::new(Code::Fault(rule), line(at), String::new(), String::new());
    let step = |&(kind, at): &(StepKind, usize)| Step { kind, span: line(at), message: String::new() };
    finding.trace = steps.iter().map(step).collect();
    finding
}

fn stack(lines: &[usize]) -> String {
    let frame = |line| format!("<frame><dir>/project</dir><file>main.rs</file><line>{line}</line></frame>");
    format!("<stack>{}</stack>", lines.iter().map(frame).collect::<String>())
}

fn leak(allocated: &[usize]) -> String {
    let what = "<xwhat><text>6 bytes in 1 blocks are definitely lost in loss record 1 of 3</text></xwhat>";
    format!("<error><kind>Leak_DefinitelyLost</kind>{what}{}</error>", stack(allocated))
}

fn double_free(at: &[usize], freed: &[usize], allocated: &[usize]) -> String {
    format!(
        "<error><unique>0x1</unique><kind>InvalidFree</kind><what>Invalid free()</what>{}\
         <auxwhat>Address 0x40 is 0 bytes inside a block of size 6 free'd</auxwhat>{}\
         <auxwhat>Block was alloc'd at</auxwhat>{}</error>",
        stack(at),
        stack(freed),
        stack(allocated)
    )
}

fn process(log: &str, ran: &[usize]) -> Process {
    let mut resolver = Resolver::default();
    let mut process = log::parse(log, &mut resolver).unwrap().process;
    let rows: String = ran.iter().map(|line| format!("calls=0 7\n{line} 6 1\n")).collect();
    process.active_lines = activity::parse(&format!("fl={FILE}\nfn=main\n{rows}"), &mut resolver);
    process
}

/// Which findings are observed, and how many faults are left over.
fn check(findings: &[Finding], log: &str, ran: &[usize]) -> (Vec<bool>, usize) {
    let processes = [process(log, ran)];
    let comparison = Comparison::of(findings, &processes);
    let observed = comparison.observations.iter().map(|it| !it.evidence.is_empty());
    (observed.collect(), comparison.unmatched())
}

#[test]
fn a_leak_belongs_to_the_finding_whose_call_made_the_value() {
    let made_by = |call| finding(Rule::OverwrittenByCall, call + 1, &[(Called, call), (Made, 5)]);
    let findings = [made_by(20), made_by(30)];
    assert_eq!(check(&findings, &leak(&[5, 30, 90]), &[]), (vec![false, true], 0));
    assert_eq!(check(&findings, &leak(&[5, 40, 90]), &[]), (vec![false, false], 1));
}

#[test]
fn of_two_overwrites_of_one_value_only_one_known_to_have_run_is_observed() {
    let findings = [10, 12].map(|at| finding(Rule::OverwrittenByCall, at, &[(Made, 5)]));
    assert_eq!(check(&findings, &leak(&[5]), &[5, 12]), (vec![false, true], 0));
    assert_eq!(check(&findings, &leak(&[5]), &[5]), (vec![false, false], 1));
}

#[test]
fn a_double_free_belongs_to_the_finding_that_freed_first() {
    let stale = |at| finding(Rule::StaleAfterCall, at, &[(Made, 5), (Freed, at), (FinaliserRuns, 50)]);
    let log = double_free(&[50], &[12], &[5]);
    assert_eq!(check(&[stale(10), stale(12)], &log, &[10]), (vec![false, true], 0));
    assert_eq!(check(&[stale(10)], &log, &[10]), (vec![false], 1));
}

#[test]
fn a_missing_finaliser_is_observed_for_any_caller_but_not_by_what_a_reader_allocates() {
    let findings = [finding(Rule::NeverFinalised, 10, &[(Called, 20), (Called, 10), (Made, 5), (Used, 11)])];
    assert_eq!(check(&findings, &leak(&[5, 10, 30]), &[]), (vec![true], 0));
    assert_eq!(check(&findings, &leak(&[5, 40]), &[10]), (vec![false], 1));
    assert_eq!(check(&findings, &leak(&[11, 20]), &[10]), (vec![false], 1));
}

#[test]
fn a_leak_bears_out_a_wrong_finaliser_only_if_that_ran() {
    let findings = [finding(Rule::WrongFinaliser, 10, &[(Made, 5), (FinaliserRuns, 50)])];
    assert_eq!(check(&findings, &leak(&[5]), &[5, 50]), (vec![true], 0));
    assert_eq!(check(&findings, &leak(&[5]), &[5]), (vec![false], 1));
}

#[test]
fn an_outlived_owner_is_the_one_whose_finaliser_freed_the_block() {
    let findings = [50, 60].map(|drop| finding(Rule::OutlivesOwner, 10, &[(FinaliserRuns, drop)]));
    assert_eq!(check(&findings, &double_free(&[70], &[60, 80], &[5]), &[]), (vec![false, true], 0));
}

#[test]
fn an_access_to_no_block_bears_out_only_a_dead_variable() {
    let log = format!("<error><kind>InvalidRead</kind><what>Invalid read</what>{}</error>", stack(&[12]));
    let use_of = |first| [finding(Rule::UseAfterFinalise, 10, &[(first, 10), (Freed, 11), (Used, 12)])];
    assert_eq!(check(&use_of(Addressed), &log, &[]), (vec![true], 0));
    assert_eq!(check(&use_of(Made), &log, &[]), (vec![false], 1));
}

#[test]
fn a_fault_of_another_kind_proves_nothing() {
    let findings = [Rule::DoubleFinalise, Rule::RepeatedFinaliser].map(|rule| finding(rule, 10, &[(Made, 5)]));
    assert_eq!(check(&findings, &leak(&[5]), &[10]), (vec![false, false], 1));
}

#[test]
fn a_log_that_stops_short_keeps_its_complete_faults() {
    let log = format!("<valgrindoutput>{}{}", leak(&[5]), &leak(&[6])[..60]);
    let faults = process(&log, &[]).faults;
    assert_eq!(faults.len(), 1);
    assert_eq!(faults[0].message, "6 bytes in 1 blocks are definitely lost");
}

#[test]
fn a_log_tells_how_its_process_began_and_whether_it_ended() {
    let read = |rest: &str| {
        let log = format!("<valgrindoutput><ppid>7</ppid><argv><exe>a</exe><arg>\x01\u{ffff}</arg></argv>{rest}");
        let log = log::parse(&log, &mut Resolver::default()).unwrap();
        assert_eq!(log.process.program, Path::new("a"));
        (log.forked_from.map(sysinfo::Pid::as_u32), log.is_finished)
    };
    assert_eq!(read("<state>RUNNING</state><state>FINISHED</state>"), (None, false));
    assert_eq!(read("<state>FINISHED</state></valgrindoutput>\n\n"), (Some(7), true));
}

#[test]
fn faults_on_one_block_are_one_and_go_with_the_finding_that_one_of_them_fits() {
    let log = [[50], [60], [70]].map(|at| double_free(&at, &[12], &[5])).concat() + &double_free(&[80], &[13], &[5]);
    assert_eq!(check(&[], &log, &[]), (vec![], 2));
    let findings = [60, 70].map(|at| finding(Rule::DoubleFinalise, at, &[]));
    assert_eq!(check(&findings, &log, &[]), (vec![true, true], 1));
    let other_program = Process { heap: HeapId(1), ..process(&log, &[]) };
    assert_eq!(Comparison::of(&[], &[process(&log, &[]), other_program]).unmatched(), 4);
}

#[test]
fn a_repeated_fault_may_hide_that_of_another_finding() {
    let findings = [10, 12].map(|at| finding(Rule::DoubleFinalise, at, &[]));
    for (count, hides) in [(1, false), (2, true)] {
        let counts = format!("<pair><count>{count}</count><unique>0x1</unique></pair>");
        let processes = [process(&(double_free(&[50], &[12], &[5]) + &counts), &[])];
        assert_eq!(Comparison::of(&findings, &processes).may_hide_faults(&findings), hides);
    }
}

#[test]
fn cargo_gets_valgrind_as_its_runner_and_anything_else_runs_under_it() {
    let line = |command: &str| {
        let command: Vec<_> = command.split(' ').map(OsString::from).collect();
        valgrind::command_line(&command, &[])
    };
    let cargo = line("cargo +nightly -q test name");
    assert_eq!(cargo[..3], ["cargo", "+nightly", "--config"]);
    assert_eq!(cargo[4..], ["-q", "test", "name"]);
    for command in ["./program test", "cargo nextest run", "cargo"] {
        assert_eq!(line(command)[0], "valgrind");
    }
}
