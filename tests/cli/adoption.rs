//! Levels, excludes, contracts, suppression comments and baselines.

use crate::sandbox::*;

#[test]
fn the_configuration_is_found_above_the_package() {
    let sandbox = Sandbox::new(&[("a/b/Cargo.toml", MANIFEST), ("a/b/src/lib.rs", LEAK)]);
    for (config, status, summary) in [
        ("", 1, "1 finding, 1 possible"),
        ("rules.overwritten-by-call = 'warn'", 0, "1 finding"),
        ("rules.overwritten-by-call = 'allow'", 0, "no findings"),
        ("min-confidence = 'certain'", 0, "no findings"),
        ("min-confidence = 'certain'\ncontracts.renew.params.1 = 'overwrites'", 1, "1 finding"),
        ("exclude = ['/a/b/src']", 2, "nothing to check"),
    ] {
        sandbox.write("finalint.toml", config);
        let mut command = sandbox.command(FINALINT);
        Run::of(command.arg("check").current_dir(sandbox.path("a/b/src"))).ends(status, summary);
    }
}

#[test]
fn an_excluded_file_is_still_read() {
    let sandbox = Sandbox::package(CALLER);
    sandbox.write("src/helper.rs", HELPER);
    sandbox.write("finalint.toml", "exclude = ['helper.rs']");
    assert_eq!(sandbox.findings(""), ["src/lib.rs:5 overwritten-by-call"]);
    sandbox.write("finalint.toml", "exclude = ['lib.rs']");
    assert_eq!(sandbox.findings(""), NONE);
}

#[test]
fn the_contracts_that_a_possible_finding_shows_settle_it() {
    let sandbox = Sandbox::new(&[("a.rs", LEAK)]);
    let assumption = &sandbox.json("")["findings"][0]["assumption"];
    let drawn = sandbox.run("check").stdout;
    assert!(text(&assumption["clearing"]).lines().all(|line| drawn.contains(line)), "{drawn}");
    sandbox.write("finalint.toml", text(&assumption["confirming"]));
    assert_eq!(sandbox.json("")["findings"][0]["confidence"], "certain");
    sandbox.write("finalint.toml", text(&assumption["clearing"]));
    assert_eq!(sandbox.findings(""), NONE);
}

#[test]
fn a_comment_allows_one_rule_in_one_place() {
    let leak = "src/lib.rs:9 overwritten-by-call";
    for (after, comment, expected) in [
        (CALL, "allow(overwritten-by-call) why", &[][..]),
        ("pub fn run() {", "allow(overwritten-by-call)", &[]),
        (FINALISE, "allow(overwritten-by-call)", &["src/lib.rs:8 unused-suppression", leak]),
        (CALL, "allow(double-finalise, overwritten-by-call)", &["src/lib.rs:9 unused-suppression"]),
        (CALL, "allow(overwriten-by-call)", &[leak, "src/lib.rs:9 invalid-suppression"]),
        (CALL, "ignore", &[leak, "src/lib.rs:9 invalid-suppression"]),
    ] {
        let library = LEAK.replace(after, &format!("{after} // finalint: {comment}"));
        assert_eq!(Sandbox::package(&library).findings(""), expected, "{comment}");
    }
}

#[test]
fn a_comment_allows_a_rule_in_its_whole_file_and_in_no_other() {
    let allowed = format!("{LIFECYCLE}// finalint: allow-file(never-finalised, outlives-owner, double-finalise) why\n");
    let sandbox = Sandbox::new(&[("a.rs", &allowed), ("b.rs", LIFECYCLE)]);
    let found = sandbox.findings("");
    assert_eq!(found[..3], ["a.rs:10 wrong-finaliser", "a.rs:21 unused-suppression", "b.rs:3 never-finalised"]);
    assert_eq!(found.len(), 5);
}

#[test]
fn a_comment_is_audited_in_a_package_with_no_finaliser() {
    let sandbox = Sandbox::package("mod a;");
    sandbox.write("src/a.rs", "// finalint: allow(double-finalize)\nfn f() {}");
    assert_eq!(sandbox.json("")["findings"][0]["help"], "did you mean `double-finalise`?");
}

#[test]
fn a_comment_on_a_hidden_finding_is_not_unused() {
    let comment = format!("// finalint: allow(overwritten-by-call) why\n{CALL}");
    let sandbox = Sandbox::package(&LEAK.replace(CALL, &comment));
    sandbox.write("finalint.toml", "rules.overwritten-by-call = 'allow'");
    assert_eq!(sandbox.findings(""), NONE);
}

#[test]
fn a_baseline_survives_lines_moving_and_lets_new_findings_through() {
    let sandbox = Sandbox::package(LEAK);
    sandbox.run("check --write-baseline known.json").ends(0, "recorded 1 finding");
    let reformatted = LEAK.replace(CALL, "renew(\r\ntext.address()\n.get(),\n);");
    sandbox.write("src/lib.rs", format!("\n\n{reformatted}"));
    sandbox.run("check --baseline known.json").ends(0, "no findings, 1 in the baseline");

    sandbox.write("finalint.toml", "baseline = 'known.json'");
    let function = &LEAK[LEAK.find("pub fn").unwrap()..];
    sandbox.write("src/lib.rs", function.replace("run", "added") + LEAK);
    assert_eq!(sandbox.findings(""), ["src/lib.rs:5 overwritten-by-call"]);

    let block = &function[function.find("    unsafe").unwrap()..];
    sandbox.write("src/lib.rs", LEAK.strip_suffix("}\n").unwrap().to_owned() + block);
    assert_eq!(sandbox.findings(""), ["src/lib.rs:14 overwritten-by-call"]);
}

#[test]
fn a_baseline_entry_is_stale_only_when_its_finding_is_known_to_be_gone() {
    let sandbox = Sandbox::new(&[("a/x.rs", LEAK), ("b/x.rs", LEAK), ("c/x.rs", LEAK)]);
    let is_silent =
        |paths: &str| !sandbox.run(&format!("check {paths} --baseline known.json")).stderr.contains("stale");
    sandbox.run("check --write-baseline known.json").ends(0, "3 findings");
    assert!(is_silent("") && is_silent("a"));
    sandbox.write("a/x.rs", b"\xff");
    assert!(is_silent(""));
    sandbox.write("a/x.rs", "");
    sandbox.remove("b/x.rs");
    assert!(is_silent("c"));
    sandbox.run("check --baseline known.json").ends(0, "note: known.json has 2 stale entries");
    sandbox.run("check -v --baseline known.json").ends(0, "stale: b/x.rs: overwritten-by-call in `run`");
    sandbox.run("check --write-baseline known.json").ends(0, "1 finding");
    assert!(is_silent(""));
}

#[test]
fn writing_a_baseline_keeps_the_entries_of_other_paths() {
    let sandbox = Sandbox::new(&[("a/x.rs", LEAK), ("b/x.rs", LEAK), ("ci/known.json", "")]);
    sandbox.run("check --write-baseline ci/known.json").ends(0, "2 findings");
    sandbox.write("a/x.rs", "");
    sandbox.run("check a --write-baseline ci/known.json").ends(0, "0 findings");
    sandbox.write("a/x.rs", LEAK);
    assert_eq!(sandbox.findings("--baseline ci/known.json"), ["a/x.rs:9 overwritten-by-call"]);
}

#[test]
fn runs_that_write_one_baseline_at_once_keep_each_other_s_entries() {
    const RUNS: usize = 16;
    let sandbox = &Sandbox::new(&[]);
    (0..RUNS).for_each(|number| sandbox.write(&format!("p{number}/x.rs"), LEAK));
    std::thread::scope(|scope| {
        for number in 0..RUNS {
            scope.spawn(move || {
                sandbox.run(&format!("check p{number} --write-baseline known.json")).ends(0, "1 finding")
            });
        }
    });
    sandbox.run("check --baseline known.json").ends(0, &format!("no findings, {RUNS} in the baseline"));
}
