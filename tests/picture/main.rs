//! `finalint explain FILE:LINE`. `BLESS=1` rewrites the expected pictures.

#[path = "../cli/sandbox.rs"]
mod sandbox;
#[path = "../support/mod.rs"]
mod support;

use std::path::Path;
use std::{env, fs};

use finalint_rules::Rule;
use sandbox::{CALL, FINALINT, LEAK, REPOSITORY, Run, Sandbox, list, text};
use support::case::{self, Case};

/// The rule of each finding in the case, and what is drawn for its line.
fn pictures(case: &Case) -> Vec<(String, Run)> {
    let sandbox = Sandbox::new(&[]);
    case.write_for_lint(&sandbox.path(""));
    let report = sandbox.json(".");
    let draw = |finding: &serde_json::Value| {
        let place = format!("{}:{}", text(&finding["path"]), finding["line"]);
        (text(&finding["rule"]).to_owned(), Run::of(sandbox.command(FINALINT).args(["explain", &place])))
    };
    list(&report["findings"]).iter().map(draw).collect()
}

fn expect(name: &str, drawn: &str) {
    let path = Path::new(REPOSITORY).join(format!("tests/picture/expected/{name}.txt"));
    if env::var_os("BLESS").is_some() {
        case::write(&path, drawn);
    }
    let expected = fs::read_to_string(&path).unwrap();
    assert!(expected == drawn, "{name}:\n{}", similar::TextDiff::from_lines(&*expected, drawn).unified_diff());
}

#[test]
fn each_rule_is_drawn_as_expected() {
    let examples = case::examples();
    for rule in Rule::ALL {
        let flagged = examples.iter().filter(|case| case.name.starts_with(rule.name()) && case.name.ends_with(".bad"));
        let own = flagged.flat_map(pictures).filter(|(name, _)| name == rule.name());
        let drawn: Vec<_> = own.map(|(_, run)| run.ends(0, "").stdout).collect();
        assert!(!drawn.is_empty(), "{rule} has no picture");
        expect(rule.name(), &drawn.join("\n"));
    }
}

#[test]
fn the_manual_shows_what_is_drawn_for_a_fault_in_a_c_body() {
    let drawn = Sandbox::package(LEAK).run("explain src/lib.rs:9").ends(0, "").stdout;
    assert!(include_str!("../../docs/picture.md").contains(&drawn), "docs/picture.md should show\n{drawn}");
}

#[test]
fn every_finding_has_a_picture_that_ends_in_its_fault() {
    let complaint = |(rule, run): (String, Run)| {
        let own = run.stdout.split_once(&format!("{rule}: ")).and_then(|(_, rest)| rest.split_once("\nfault: "));
        let scenes: Vec<_> = own.map_or(Vec::new(), |(scenes, _)| scenes.split("\n\n").skip(1).collect());
        let is_sound = run.status == 0
            && scenes.last().is_some_and(|last| last.matches('┏').count() == 1)
            && scenes.iter().all(|scene| scene.contains(['┌', '╭', '┏']));
        (!is_sound).then(|| format!("{rule}\n{}{}", run.stdout, run.stderr))
    };
    let mut cases = case::all();
    cases.retain(|case| !case.markers().is_empty());
    support::check_all(cases, |case| pictures(case).into_iter().filter_map(complaint).collect());
}

#[test]
fn any_line_of_the_trace_names_the_finding() {
    let sandbox = Sandbox::package(LEAK);
    let drawn = sandbox.run("explain src/lib.rs:9").ends(0, "").stdout;
    for place in ["src/lib.rs:9:9", "./src/lib.rs:8", "src/renew.c:1"] {
        assert_eq!(sandbox.run(&format!("explain {place}")).ends(0, "").stdout, drawn, "{place}");
    }
}

#[test]
fn a_place_without_a_finding_is_an_error() {
    let sandbox = Sandbox::package(LEAK);
    sandbox.run("explain src/lib.rs:2").ends(2, "no finding at src/lib.rs:2; the nearest is on line 9");
    sandbox.run("explain src/lib.rs:0").ends(2, "no finding at src/lib.rs:0");
    sandbox.run("explain src/lib.rs").ends(2, "write FILE:LINE");
    sandbox.run("explain src/lib.rs:x").ends(2, "write FILE:LINE");
    sandbox.run("explain src/lib.rs:9 src").ends(2, "takes no further path");
    sandbox.run("explain src:9").ends(2, "it is a folder");
    sandbox.run("explain gone.rs:9").ends(2, "gone.rs");
    sandbox.write("src/renew.c", sandbox::READS);
    sandbox.run("explain src/lib.rs:9").ends(2, "no finding at src/lib.rs:9; the file has none");
}

#[test]
fn source_text_starts_no_escape() {
    let sandbox = Sandbox::package(&LEAK.replace(CALL, &format!("{CALL} // \x1b[2J \u{9b}2J \u{202e} ##[error]")));
    let drawn = sandbox.run("explain src/lib.rs:9").ends(0, "").stdout;
    assert!(drawn.contains(r"\u{1b}[2J"), "{drawn}");
    assert!(!drawn.contains(['\x1b', '\u{9b}', '\u{202e}']) && !drawn.contains("##["), "{drawn}");
}

#[test]
fn colour_changes_nothing_else() {
    let sandbox = Sandbox::package(LEAK);
    let run = Run::of(sandbox.command(FINALINT).env("CLICOLOR_FORCE", "1").args(["explain", "src/lib.rs:9"]));
    assert!(run.stdout.contains("\x1b[1;31m┏"), "{}", run.stdout);
    let plain: String = run.stdout.split('\x1b').skip(1).map(|run| run.split_once('m').unwrap().1).collect();
    assert_eq!(plain, sandbox.run("explain src/lib.rs:9").stdout);
}

#[test]
fn a_long_path_is_drawn_in_a_few_scenes() {
    let reads = "libc::puts(text.get());\n".repeat(2_000);
    let sandbox = Sandbox::package(&LEAK.replace(CALL, &format!("{reads}{CALL}")));
    let drawn = sandbox.run("explain src/lib.rs:2009").ends(0, "").stdout;
    assert!(drawn.contains("┗ lost") && drawn.lines().count() < 80, "{drawn}");
}
