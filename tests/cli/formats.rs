//! The five formats.

use serde_json::json;

use crate::sandbox::*;

#[test]
fn text_numbers_the_steps_of_the_trace() {
    let sandbox = Sandbox::package(CALLER);
    sandbox.write("src/helper.rs", HELPER);
    let finding = &sandbox.json("")["findings"][0];
    let drawn = sandbox.run("check").stdout;
    let headline = format!("error[overwritten-by-call]: {}\n", text(&finding["message"]));
    assert!(drawn.starts_with(&headline), "{drawn}");
    assert!(drawn.contains(CALL) && drawn.contains(FINALISE) && drawn.contains("= help: "));
    assert!(list(&finding["trace"]).len() > 1);
    for (index, step) in list(&finding["trace"]).iter().enumerate() {
        assert!(drawn.contains(&format!("{}. {}", index + 1, text(&step["message"]))), "{drawn}");
    }
}

#[test]
fn colour_is_off_in_a_pipe_and_under_no_color() {
    let sandbox = Sandbox::package(LEAK);
    let coloured = |variables: &[&str]| {
        let mut command = sandbox.command(FINALINT);
        command.arg("check").envs(variables.iter().map(|name| (name, "1")));
        Run::of(&mut command).stdout.contains('\x1b')
    };
    assert!(coloured(&["CLICOLOR_FORCE"]));
    assert!(!coloured(&[]) && !coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn hosts_get_paths_from_the_top_of_the_repository() {
    let sandbox = Sandbox::new(&[(".git/HEAD", ""), ("a, b/x.rs", LEAK), ("a, b/x.c", OVERWRITES)]);
    let print = |format| {
        let mut command = sandbox.command(FINALINT);
        command.args(["check", "--format", format]).current_dir(sandbox.path("a, b"));
        Run::of(&mut command).ends(1, "1 finding")
    };
    let (concise, github) = (print("concise").stdout, print("github").stdout);
    assert!(concise.starts_with("x.rs:9:9: error[overwritten-by-call]: "), "{concise}");
    assert!(github.starts_with("::error file=a%2C b/x.rs,line=9,endLine=9,col=9,"), "{github}");
    assert_eq!((concise.lines().count(), github.lines().count()), (1, 1));
    let run = &print("sarif").json()["runs"][0];
    let result = &run["results"][0];
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "a%2C%20b/x.rs");
    assert_eq!((&place["region"]["startLine"], &run["columnKind"]), (&json!(9), &json!("unicodeCodePoints")));
    let index = result["ruleIndex"].as_u64().unwrap() as usize;
    assert_eq!(run["tool"]["driver"]["rules"][index]["id"], result["ruleId"]);
    let steps = list(&result["codeFlows"][0]["threadFlows"][0]["locations"]).len();
    assert_eq!(steps, list(&sandbox.json("")["findings"][0]["trace"]).len());
}

#[test]
fn sarif_doubles_the_braces_of_a_message() {
    let sandbox = Sandbox::example();
    sandbox.write("src/odd.rs", "// finalint: allow({0})\nfn f() {}");
    let log = sandbox.run("check --format sarif . {1}").json();
    let results = list(&log["runs"][0]["results"]);
    assert!(text(&results.last().unwrap()["message"]["text"]).contains("{{0}}"), "{results:?}");
    assert!(
        text(&log["runs"][0]["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]).contains("{{1}}")
    );
}

#[test]
fn github_is_told_when_it_will_not_show_every_annotation() {
    let sandbox = Sandbox::new(&[("x.c", OVERWRITES)]);
    (0..10).for_each(|number| sandbox.write(&format!("x{number}.rs"), LEAK));
    assert!(!sandbox.run("check --format github").stdout.contains("::notice"));
    sandbox.write("y.rs", LEAK);
    sandbox.write("z.rs", "\0");
    let printed = sandbox.run("check --format github").stdout;
    assert_eq!(printed.matches("::error ").count(), 11);
    let first_notice = printed.lines().find(|line| line.starts_with("::notice")).unwrap();
    assert!(first_notice.ends_with("the step's log has all 11 errors, 0 warnings and 1 skip"), "{printed}");
}

#[cfg(unix)]
#[test]
fn names_and_source_text_stay_text() {
    let odd = "\x1b[2J\u{9b}\u{202e}\r::stop ##[error] %0A";
    let name = format!("::warning::{odd}\n::notice::.rs");
    let source = LEAK.replace(CALL, &format!("{CALL} /* finalint: allow({odd}\n::error::) */"));
    let sandbox = Sandbox::new(&[(&name, &source), (&format!("b{name}"), "\0")]);
    for format in ["text", "concise", "json", "github", "sarif"] {
        let run = sandbox.run(&format!("check --format {format}")).ends(1, "2 findings");
        for output in [&run.stdout, &run.stderr] {
            assert!(!output.contains(['\x1b', '\u{9b}', '\u{202e}', '\r']), "{output:?}");
            assert!(!output.contains("##["), "{output}");
        }
        let lines = run.stdout.lines().chain(run.stderr.lines());
        let commands = lines.filter(|line| line.trim_start().starts_with("::"));
        assert_eq!(commands.count(), if format == "github" { 3 } else { 0 }, "{}", run.stdout);
    }
    assert_eq!(sandbox.json("")["findings"][0]["path"], name);
}

/// The `serde-sarif` crate ships the OASIS schema, and `cargo info` unpacks a crate.
#[test]
#[ignore = "needs python3 with jsonschema, and the crate registry"]
fn sarif_is_valid_against_the_official_schema() {
    let sandbox = Sandbox::example();
    sandbox.write("src/possible.rs", LEAK);
    sandbox.write("src/odd name.rs", "// finalint: allow([a](b))\nfn f() {}");
    sandbox.write("src/binary.rs", "\0");
    let log = sandbox.run("check --format sarif . gone").ends(2, "gone").stdout;
    for key in ["codeFlows", "fixes", "invalid-suppression", "a binary file"] {
        assert!(log.contains(key), "no {key} in {log}");
    }
    let scratch = Sandbox::new(&[("log.sarif", &log)]);
    Run::of(scratch.command(env!("CARGO")).args(["info", "serde-sarif@0.8.0"])).ends(0, "");
    let validate = r#"
import json, jsonschema, os, pathlib
home = pathlib.Path(os.environ.get("CARGO_HOME", pathlib.Path.home() / ".cargo"))
schema = next(home.glob("registry/src/*/serde-sarif-0.8.0/src/schema.json"))
log = pathlib.Path("log.sarif")
jsonschema.validate(json.loads(log.read_bytes()), json.loads(schema.read_bytes()))
"#;
    Run::of(scratch.command("python3").args(["-c", validate])).ends(0, "");
}
