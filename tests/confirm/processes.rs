//! Runs that fork, `exec`, are killed or interrupted, or leave a child behind.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use super::*;

const BY_CALL: &str = "by_call: overwritten-by-call";
const BY_HAND: &str = "by_hand: double-finalise";

/// The exit status, the findings that were observed, and the cause of each gap.
#[track_caller]
fn check(run: &Run, status: i32, observed: &[&str], causes: &[&str]) {
    assert_eq!(run.status, status, "{}", run.stderr);
    assert_eq!(run.findings(true), observed, "{}", run.stderr);
    assert_eq!(Vec::from_iter(run.list("unwatched").iter().map(|gap| gap["cause"].as_str().unwrap())), causes);
    assert_eq!(run.list("unmatched"), [] as [Value; 0]);
}

/// Whether the process that printed `hanging as PID` is still there. One that has ended has no command line.
fn still_hangs(stderr: &str) -> bool {
    let pid = stderr.lines().find_map(|line| line.strip_prefix("hanging as ")).expect(stderr);
    fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|line| !line.is_empty())
}

#[test]
#[ignore = "needs valgrind"]
fn a_fault_before_exec_is_observed_and_a_leak_is_not_ruled_out() {
    check(&confirm(&[PROGRAM, "by_hand", "exec"]), 1, &[BY_HAND], &["replaced"]);
    check(&confirm(&[PROGRAM, "fork", "by_hand", "exec"]), 1, &[BY_HAND], &[]);
    let run = Run::of(finalint(&PACKAGE).args(["src", "--", PROGRAM, "by_call", "exec"]));
    assert!(run.status == 2 && run.stderr.contains("error: target/debug/faults called `exec`"), "{}", run.stderr);
    assert!(run.stdout.contains("\nnot known: ") && !run.stdout.contains("not observed"), "{}", run.stdout);
}

#[test]
#[ignore = "needs valgrind and git"]
fn to_start_another_program_leaves_no_gap() {
    check(&confirm(&["env", "sh", "-c", &format!("(true); exec {PROGRAM} spawn_git")]), 0, &[], &[]);
}

#[test]
#[ignore = "needs valgrind"]
fn a_forked_child_is_watched_and_what_it_inherits_is_shown_once() {
    check(&confirm(&[PROGRAM, "fork", "by_call"]), 1, &[BY_CALL], &[]);
    for order in [["forgotten", "fork"], ["fork", "forgotten"]] {
        assert_eq!(confirm(&[PROGRAM, order[0], order[1]]).list("unmatched").len(), 1, "{order:?}");
    }
}

#[test]
#[ignore = "needs valgrind"]
fn what_only_another_thread_of_the_parent_holds_is_no_leak_of_the_child() {
    check(&confirm(&[PROGRAM, "start_thread", "spawn_absent", "fork"]), 0, &[], &[]);
}

#[test]
#[ignore = "needs valgrind"]
fn a_killed_process_is_a_gap_though_the_command_succeeds() {
    check(&confirm(&[PROGRAM, "fork", "by_call", "be_killed"]), 2, &[], &["killed"]);
    check(&confirm(&["sh", "-c", &format!("{PROGRAM} by_hand be_killed; true")]), 1, &[BY_HAND], &["killed"]);
}

#[test]
#[ignore = "needs valgrind"]
fn a_child_that_outlives_the_command_is_waited_for_and_then_stopped() {
    check(&confirm(&[PROGRAM, "detach", "by_call"]), 1, &[BY_CALL], &[]);
    let run = confirm(&[PROGRAM, "detach", "hang"]);
    check(&run, 2, &[], &["outlived"]);
    assert!(!still_hangs(&run.stderr));
}

#[derive(Clone, Copy)]
enum Interrupt {
    /// A terminal sends it to the whole process group.
    CtrlC,
    Terminate,
}

/// Interrupts `confirm` once the command hangs, and checks that neither a process nor a file is left.
fn interrupted(command: &[&str], interrupt: Interrupt) -> Run {
    let scratch = tempfile::tempdir().unwrap();
    let mut finalint = finalint(&PACKAGE);
    finalint.args(["--format=json", "src", "--"]).args(command).env("TMPDIR", scratch.path()).process_group(0);
    finalint.env("UNSEEN", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/confirm/unseen.inc"));
    let mut child = finalint.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut pipe, mut stderr) = (BufReader::new(child.stderr.take().unwrap()), String::new());
    while !stderr.contains("hanging as ") {
        assert_ne!(pipe.read_line(&mut stderr).unwrap(), 0, "{stderr}");
    }
    let pid = child.id() as libc::pid_t;
    let (target, signal) = match interrupt {
        Interrupt::CtrlC => (-pid, libc::SIGINT),
        Interrupt::Terminate => (pid, libc::SIGTERM),
    };
    // SAFETY: `kill` touches no memory. The child has not been waited for, so the id is still its own.
    assert_eq!(unsafe { libc::kill(target, signal) }, 0);
    let output = child.wait_with_output().unwrap();
    assert!(!still_hangs(&stderr));
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 0);
    pipe.read_to_string(&mut stderr).unwrap();
    Run { status: output.status.code().unwrap(), stdout: String::from_utf8(output.stdout).unwrap(), stderr }
}

#[test]
#[ignore = "needs valgrind"]
fn an_interrupt_stops_the_command_and_prints_what_was_seen() {
    let script = format!("{PROGRAM} by_call hang & wait");
    let cargo = [env!("CARGO"), "run", "--offline", "--target-dir=target", "by_call", "hang"];
    for (command, interrupt) in [
        (&[PROGRAM, "by_call", "hang"][..], Interrupt::CtrlC),
        (&["sh", "-c", &script], Interrupt::CtrlC),
        (&["sh", "-c", &script], Interrupt::Terminate),
        (&cargo, Interrupt::Terminate),
    ] {
        check(&interrupted(command, interrupt), 2, &[BY_CALL], &["interrupted"]);
    }
}

#[test]
#[ignore = "needs valgrind"]
fn a_process_that_ignores_an_interrupt_is_killed() {
    let run = interrupted(&[PROGRAM, "by_hand", "ignore_signals", "hang"], Interrupt::Terminate);
    check(&run, 2, &[BY_HAND], &["interrupted"]);
}
