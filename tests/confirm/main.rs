//! `finalint confirm`, on real programs under valgrind.

#[cfg(target_os = "linux")]
mod processes;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

const FAULTS: &str = include_str!("faults.rs");
const PROGRAM: &str = "target/debug/faults";

/// A package made of `faults.rs`, built with debug information and without.
static PACKAGE: LazyLock<PathBuf> = LazyLock::new(|| {
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("confirm faults");
    fs::create_dir_all(package.join("src")).unwrap();
    // Test runners may give each test a process.
    let lock = fs::File::create(package.join("lock")).unwrap();
    lock.lock().unwrap();
    let runtime = toml::Value::from(concat!(env!("CARGO_MANIFEST_DIR"), "/runtime"));
    let manifest = format!(
        "[workspace]\n[package]\nname = 'faults'\nedition = '2024'\n\
         [dependencies]\ncvol.path = {runtime}\nlibc = '0.2'\n\
         [profile.bare]\ninherits = 'dev'\ndebug = false\n"
    );
    for (name, text) in [("Cargo.toml", &manifest[..]), ("src/main.rs", FAULTS)] {
        if !fs::read_to_string(package.join(name)).is_ok_and(|old| old == text) {
            fs::write(package.join(name), text).unwrap();
        }
    }
    for profile in ["--profile=dev", "--profile=bare"] {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--offline", "--quiet", "--target-dir=target", profile]);
        cargo.env("UNSEEN", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/confirm/unseen.inc"));
        assert!(cargo.current_dir(&package).status().unwrap().success());
    }
    package
});

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Run {
    fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        Run {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    fn list(&self, key: &str) -> Vec<Value> {
        let report: Value = serde_json::from_str(&self.stdout).expect(&self.stderr);
        report[key].as_array().unwrap().clone()
    }

    /// The name and rule of each finding in `faults.rs` that has this value for `observed`.
    fn findings(&self, observed: bool) -> Vec<String> {
        let findings = self.list("findings").into_iter();
        let name = |finding: Value| {
            let line = FAULTS.lines().nth(finding["line"].as_u64().unwrap() as usize - 1).unwrap();
            let name = line.rsplit("// ").next().unwrap();
            format!("{name}: {}", finding["rule"].as_str().unwrap())
        };
        findings.filter(|finding| finding["observed"] == observed).map(name).collect()
    }
}

fn finalint(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_finalint"));
    command.current_dir(folder).arg("confirm");
    command
}

fn confirm(command: &[&str]) -> Run {
    Run::of(finalint(&PACKAGE).args(["--format=json", "src", "--"]).args(command))
}

#[test]
#[ignore = "needs valgrind"]
fn observes_the_examples_leak_through_cargo_test() {
    let run = Run::of(
        finalint(&Path::new(env!("CARGO_MANIFEST_DIR")).join("example"))
            .args(["--", env!("CARGO"), "test"])
            .env("CARGO_TARGET_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/confirm-example")),
    );
    assert_eq!(run.status, 1, "{}", run.stderr);
    assert!(run.stdout.contains("\nobserved: leak in "), "{}", run.stdout);
    assert!(run.stdout.contains("by greeter::shout (src/main.rs:"), "{}", run.stdout);
    assert!(run.stderr.contains("1 passed") && !run.stdout.contains("1 passed"));
    assert!(run.stderr.ends_with("observed 1 of 2 findings, and 0 other faults\n"), "{}", run.stderr);
}

#[test]
#[ignore = "needs valgrind"]
fn observes_the_fault_that_happened_and_no_other() {
    for expected in [
        "by_call: overwritten-by-call",
        "by_assignment: overwritten-by-assignment",
        "left: overwritten-by-assignment",
        "right: overwritten-by-assignment",
        "stale: stale-after-call",
        "by_hand: double-finalise",
        "two_owners: double-finalise",
        "literal: finalises-unowned",
        "stored: finalises-unowned",
        "used_late: use-after-finalise",
        "unreleased: never-finalised",
        "wrong_family: wrong-finaliser",
        "freed_twice: double-finalise",
        "used_after_free: use-after-finalise",
        "outlived: outlives-owner",
    ] {
        let run = confirm(&[PROGRAM, expected.split(':').next().unwrap()]);
        assert_eq!(run.findings(true), [expected]);
        assert_eq!((run.status, run.list("unmatched")), (1, vec![]), "{expected}");
    }
}

#[test]
#[ignore = "needs valgrind"]
fn code_that_did_not_run_is_not_observed() {
    let run = confirm(&[PROGRAM]);
    assert_eq!((run.status, run.findings(true)), (0, vec![]));
    assert_eq!(run.findings(false).len(), 15);
    assert!(run.stderr.contains("the program's own output"));
}

#[test]
#[ignore = "needs valgrind"]
fn lists_a_fault_that_matches_no_finding() {
    let run = confirm(&[PROGRAM, "forgotten"]);
    assert_eq!((run.status, run.findings(true)), (1, vec![]));
    let unmatched = run.list("unmatched");
    assert_eq!((unmatched.len(), &unmatched[0]["kind"]), (1, &"leak".into()));
}

#[test]
#[ignore = "needs valgrind"]
fn follows_a_script_into_its_children() {
    let run = confirm(&["sh", "-c", &format!("{PROGRAM} by_call && {PROGRAM} by_hand && true")]);
    assert_eq!(run.findings(true), ["by_call: overwritten-by-call", "by_hand: double-finalise"]);
    assert_eq!((run.status, run.list("unmatched")), (1, vec![]));
}

#[test]
#[ignore = "needs valgrind"]
fn says_why_a_run_is_no_evidence() {
    let cases: [(&[&str], &str); 5] = [
        (&["target/bare/faults", "fork", "by_call"], "target/bare/faults has no debug information"),
        (&["target/bare/faults", "by_call"], "target/bare/faults has no debug information"),
        (&[PROGRAM, "fail"], "`target/debug/faults fail` failed (exit status: 3)"),
        (&["./absent"], "before any program ran"),
        (&[env!("CARGO"), "test", "--test=absent"], "before any program ran"),
    ];
    for (command, message) in cases {
        let run = confirm(command);
        assert!(run.status == 2 && run.stderr.contains(message), "{}", run.stderr);
    }
}

#[test]
#[ignore = "needs valgrind"]
fn takes_any_argument() {
    let run = confirm(&[PROGRAM, "#\x01\x1b\u{ffff}</argv><error>&", "by_hand"]);
    assert_eq!((run.status, run.findings(true)), (1, vec!["by_hand: double-finalise".to_owned()]));
}

#[test]
#[ignore = "needs valgrind"]
fn shows_the_faults_on_one_block_as_one() {
    let run = Run::of(finalint(&PACKAGE).args(["src", "--", PROGRAM, "read_freed"]));
    assert_eq!(run.stdout.matches("use after free in ").count(), 1, "{}", run.stdout);
    assert!(run.stdout.contains(" more faults on the same block\n"), "{}", run.stdout);
    let unmatched = confirm(&[PROGRAM, "read_freed"]).list("unmatched");
    assert!(matches!(&unmatched[..], [only] if only["same_block"].as_array().unwrap().len() >= 2), "{unmatched:?}");
}

#[test]
fn says_that_valgrind_is_missing() {
    let folder = tempfile::tempdir().unwrap();
    let run = Run::of(finalint(folder.path()).args(["--", "program"]).env("PATH", folder.path()));
    assert_eq!((run.status, &run.stdout[..]), (2, ""));
    assert_eq!(run.stderr, "error: `confirm` needs valgrind, and there is none on PATH\n");
}
