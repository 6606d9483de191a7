//! The flags that choose what is reported, and how.

use crate::sandbox::*;

const OVERWRITTEN: &str = "a.rs:9 overwritten-by-call";
const NEVER: &str = "gen/b.rs:3 never-finalised";
const WRONG: &str = "gen/b.rs:10 wrong-finaliser";
const OUTLIVES: &str = "gen/b.rs:18 outlives-owner";

/// The first two findings are `possible`, and only the first is an error.
fn four_findings() -> Sandbox {
    Sandbox::new(&[("a.rs", LEAK), ("gen/b.rs", LIFECYCLE)])
}

#[test]
fn flags_choose_the_findings() {
    let sandbox = four_findings();
    for (flags, expected) in [
        ("--select never-finalised,outlives-owner", &[NEVER, OUTLIVES][..]),
        ("--select never-finalised --select wrong-finaliser --ignore never-finalised", &[WRONG]),
        ("--ignore outlives-owner", &[OVERWRITTEN, NEVER, WRONG]),
        ("--min-confidence certain", &[WRONG, OUTLIVES]),
        ("--exclude gen", &[OVERWRITTEN]),
        ("--exclude ./gen/", &[OVERWRITTEN]),
        ("--exclude *.rs --exclude !a.rs", &[OVERWRITTEN]),
    ] {
        assert_eq!(sandbox.findings(flags), expected, "{flags}");
    }
    let absolute = sandbox.path("gen");
    Run::of(sandbox.command(FINALINT).args(["check", "--exclude"]).arg(absolute)).ends(1, "1 file: 1 finding");
    let from_beside = ["check", "..", "--exclude", "a.rs"];
    Run::of(sandbox.command(FINALINT).args(from_beside).current_dir(sandbox.path("gen"))).ends(0, "3 findings");
    sandbox.run("check --select never-finalized").ends(2, "'never-finalised'");
    sandbox.run("check --exclude a[").ends(2, "--exclude a[: ");
}

#[test]
fn flags_outrank_the_settings() {
    let sandbox = four_findings();
    sandbox.write("finalint.toml", "min-confidence = 'certain'\nrules.wrong-finaliser = 'allow'");
    assert_eq!(sandbox.findings(""), [OUTLIVES]);
    assert_eq!(sandbox.findings("--select wrong-finaliser"), [WRONG]);
    assert_eq!(sandbox.findings("--min-confidence possible"), [OVERWRITTEN, NEVER, OUTLIVES]);
}

#[test]
fn a_run_that_hides_findings_takes_none_out_of_the_baseline() {
    let sandbox = four_findings();
    sandbox.run("check --write-baseline known.json").ends(0, "4 findings");
    let whole = sandbox.read("known.json");
    for flags in ["--select wrong-finaliser", "--ignore wrong-finaliser", "--min-confidence certain", "--exclude gen"] {
        assert!(!sandbox.run(&format!("check --baseline known.json {flags}")).stderr.contains("stale"), "{flags}");
        sandbox.run(&format!("check --write-baseline known.json {flags}")).ends(0, "");
        assert_eq!(sandbox.read("known.json"), whole, "{flags}");
    }
}

#[test]
fn exit_zero_forgives_findings_and_no_error() {
    let sandbox = four_findings();
    sandbox.run("check").ends(1, "4 findings");
    sandbox.run("check --exit-zero").ends(0, "4 findings");
    sandbox.run("check --exit-zero a.rs missing.rs").ends(2, "missing.rs");
}

#[test]
fn quiet_keeps_what_must_be_known_and_verbose_adds_the_packages() {
    let sandbox = four_findings();
    let quiet = sandbox.run("check -q");
    assert_eq!((quiet.stderr, quiet.stdout), (String::new(), sandbox.run("check").stdout));
    sandbox.run("-v check").ends(1, "analysed . (2 Rust files, 0 C files, the default settings) in ");
    sandbox.write("c.rs", b"\xff");
    sandbox.run("check -q").ends(1, "skipped: c.rs");
}

#[test]
fn the_colour_flag_outranks_the_environment() {
    let sandbox = four_findings();
    let is_coloured = |when, variable| {
        Run::of(sandbox.command(FINALINT).args(["check", "--color", when]).env(variable, "1")).stdout.contains('\x1b')
    };
    assert!(is_coloured("always", "NO_COLOR") && is_coloured("auto", "CLICOLOR_FORCE"));
    assert!(!is_coloured("never", "CLICOLOR_FORCE") && !is_coloured("auto", "NO_COLOR"));
}

#[test]
fn a_report_goes_to_a_file_that_is_no_source() {
    let sandbox = Sandbox::example();
    for flags in ["--format text", "--format sarif", "--diff"] {
        let mut command = sandbox.command(FINALINT);
        command.args(["check", "--output", "out/report"]).args(flags.split(' ')).env("CLICOLOR_FORCE", "1");
        assert_eq!(Run::of(&mut command).ends(1, "checked").stdout, "");
        assert_eq!(sandbox.read("out/report"), sandbox.run(&format!("check {flags}")).stdout);
    }
    sandbox.run("check -o out").ends(2, "cannot write out: ");
    sandbox.run("check -o src/main.rs").ends(2, "does not replace source code");
    assert_eq!(sandbox.read("src/main.rs"), EXAMPLE);
}

#[test]
fn a_gitlab_fingerprint_is_unique_and_survives_lines_moving() {
    let block = &LEAK[LEAK.find("    unsafe {").unwrap()..];
    let twice = LEAK.strip_suffix("}\n").unwrap().to_owned() + block;
    let sandbox = Sandbox::package(&twice);
    sandbox.write("src/bad.rs", b"\xff");
    let before = sandbox.run("check --format gitlab").ends(1, "").json();
    let [first, second, skip] = list(&before) else { panic!("{before}") };
    assert_eq!(first["location"], serde_json::json!({"path": "src/lib.rs", "lines": {"begin": 9, "end": 9}}));
    assert_eq!([&first["check_name"], &first["severity"], &skip["severity"]], ["overwritten-by-call", "major", "info"]);
    assert!(text(&first["description"]).contains("`renew` overwrites `text`"));
    assert_ne!(first["fingerprint"], second["fingerprint"]);
    sandbox.write("src/lib.rs", format!("\n\n{twice}"));
    assert_eq!(sandbox.run("check --format gitlab").json()[1]["fingerprint"], second["fingerprint"]);
}

#[cfg(unix)]
#[test]
fn the_commands_that_a_run_suggests_work() {
    let sandbox = Sandbox::new(&[("a b.rs", LEAK), ("other.toml", "contracts.renew.params.1 = 'overwrites'")]);
    let said = sandbox.run("check --config other.toml").stderr;
    let hint = said.lines().find(|line| line.starts_with("help: ")).unwrap();
    let commands: Vec<_> = hint.split('`').skip(1).step_by(2).collect();
    assert_eq!(commands, ["finalint explain overwritten-by-call", "finalint explain 'a b.rs:9' --config other.toml"]);
    for command in commands {
        let shown = Run::of(sandbox.command("sh").args(["-c", command])).ends(0, "").stdout;
        assert!(shown.contains("overwritten-by-call"), "{shown}");
    }
    assert!(!sandbox.run("check --ignore overwritten-by-call").stderr.contains("help: "));
}
