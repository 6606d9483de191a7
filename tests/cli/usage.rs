//! Exit codes, errors, and the commands that report no findings.

use std::process::Stdio;

use crate::sandbox::*;

#[test]
fn a_clean_check_prints_only_a_summary() {
    let run = Sandbox::package("").run("check").ends(0, "");
    assert_eq!((&*run.stdout, &*run.stderr), ("", "checked 1 file: no findings; saw no owners and no C functions\n"));
}

#[test]
fn a_bad_path_is_named_and_the_rest_is_checked() {
    let sandbox = Sandbox::new(&[("a.rs", ""), ("notes.txt", "")]);
    let run = sandbox.run("check a.rs gone.rs");
    run.ends(2, "cannot check gone.rs: no such file").ends(2, "checked 1 file");
    sandbox.run("check notes.txt").ends(2, "notes.txt: not a Rust or C file");
    sandbox.run("check -").ends(2, "--stdin-filename");
}

#[test]
fn having_nothing_to_check_is_an_error() {
    Sandbox::new(&[("a.c", "")]).run("check").ends(2, "nothing to check");
    let excluded = Sandbox::new(&[("a.rs", ""), ("finalint.toml", "exclude = ['a.rs']")]);
    excluded.run("check a.rs").ends(2, "nothing to check in a.rs");
}

#[test]
fn a_bad_configuration_is_located() {
    let sandbox = Sandbox::package("");
    for (config, words) in [
        ("\n\n[rule]", "finalint.toml:3:2: unknown key `rule`; did you mean `rules`?"),
        ("\u{feff}exclud = []", "finalint.toml:1:1: unknown key `exclud`"),
        ("[contracts.f]\r\nparam.1 = 'frees'", "finalint.toml:2:1: unknown key `param`; did you mean `params`?"),
        ("contracts.f.params.1 = 'free'", "`frees`"),
        ("exclude = 'a'", "finalint.toml:1:11: invalid type"),
        ("baseline = 'gone.json'", "gone.json: no such file"),
    ] {
        sandbox.write("finalint.toml", config);
        sandbox.run("check src").ends(2, words);
    }
    sandbox.write("other.toml", "");
    sandbox.run("check --config other.toml").ends(0, "no findings");
    sandbox.run("check --config gone.toml").ends(2, "gone.toml: no such file");
}

#[test]
fn a_file_that_is_no_baseline_is_neither_used_nor_replaced() {
    let sandbox = Sandbox::package("");
    sandbox.write("new.json", r#"{"version": 2, "entries": {}}"#);
    sandbox.run("check --baseline new.json").ends(2, "new.json: the baseline has version 2");
    sandbox.run("check --write-baseline Cargo.toml").ends(2, "Cargo.toml: not a baseline");
    assert_eq!(sandbox.read("Cargo.toml"), MANIFEST);
}

#[test]
fn a_broken_manifest_is_a_skip_that_strict_forbids() {
    let sandbox = Sandbox::new(&[("Cargo.toml", "\n[package"), ("src/lib.rs", "")]);
    sandbox.run("check").ends(0, "skipped: Cargo.toml:2: ");
    sandbox.run("check --strict").ends(2, "1 skipped, which --strict forbids");
    assert_eq!(sandbox.json("src/lib.rs")["skipped"][0]["line"], 2);
}

#[test]
fn every_listed_rule_has_a_page() {
    let sandbox = Sandbox::new(&[]);
    let rules = sandbox.run("rules").ends(0, "").stdout;
    // Two more rules are about suppression comments.
    assert_eq!(rules.lines().count(), finalint_rules::Rule::ALL.len() + 2);
    for name in rules.lines().filter_map(|line| line.split(' ').next()) {
        let page = sandbox.run(&format!("explain {name}")).ends(0, "").stdout;
        assert!(page.starts_with(&format!("{name}\n===")), "{page}");
        assert!(!["//~", "```", "\n#"].iter().any(|markup| page.replace("\n    #", "").contains(markup)), "{page}");
    }
    sandbox.run("explain double-finalize").ends(2, "did you mean `double-finalise`?");
}

#[test]
fn the_formats_of_contracts_and_settings_are_built_in() {
    let sandbox = Sandbox::new(&[("lib.rs", "")]);
    for (topic, words) in [("contracts", "\n    params.1 = \"frees\"\n"), ("config", "\n  `min-confidence`\n")] {
        let page = sandbox.run(&format!("explain {topic}")).ends(0, "").stdout;
        assert!(page.contains(words), "{page}");
        assert!(!["|---", "```", "](", "\x1b"].iter().any(|markup| page.contains(markup)), "{page}");
    }
    assert!(sandbox.run("explain config --color always").stdout.contains("\x1b[1m"));
    assert!(sandbox.run("explain config()").stdout.contains("Used for no call"));
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        let run = Sandbox::new(&[]).run(&format!("completions {shell}"));
        assert!(run.ends(0, "").stdout.contains("stdin-filename"));
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = Sandbox::package("");
    for arguments in ["check --format sarif", "rules", "completions bash"] {
        let closed = || Stdio::from(std::io::pipe().unwrap().1);
        let mut command = sandbox.command(FINALINT);
        command.args(arguments.split(' ')).stdout(closed()).stderr(closed());
        Run::of(&mut command).ends(0, "");
    }
}
