//! Real commits, through the two hooks of `docs/ci.md`.

#[path = "cli/sandbox.rs"]
mod sandbox;

use std::fs;

use sandbox::*;

fn shell(sandbox: &Sandbox, script: &str) -> Run {
    let mut command = sandbox.command("sh");
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "test");
        command.env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
    }
    command.env("PRE_COMMIT_HOME", sandbox.path(".git/pre-commit-home"));
    // pre-commit builds the hook for release, and the test has no use for the wait.
    command.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0").env("CARGO_PROFILE_RELEASE_LTO", "off");
    command.env("CARGO_TARGET_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/pre-commit"));
    Run::of(command.args(["-ec", script]))
}

const COMMIT: &str = "git add -A; git commit -qm change";

/// A clean package, in a repository whose hook `install` sets up.
fn check_commits(install: &str) {
    let sandbox = Sandbox::package(CALLER);
    let harmless = HELPER.replace(FINALISE, "");
    sandbox.write("src/helper.rs", &harmless);
    shell(&sandbox, &format!("git init -q\n{install}\n{COMMIT}")).ends(0, "");
    let blocked = || {
        let run = shell(&sandbox, COMMIT).ends(1, "src/lib.rs:5:");
        assert_eq!(run.stderr.matches("error[overwritten-by-call]").count(), 1);
    };
    let passes = || drop(shell(&sandbox, COMMIT).ends(0, ""));

    sandbox.write("src/helper.rs", HELPER);
    blocked();
    sandbox.write("src/renew.c", READS);
    passes();
    sandbox.write("finalint.toml", "contracts.renew.params.1 = 'overwrites'");
    blocked();
    sandbox.write("finalint.toml", "");
    passes();
    sandbox.write("src/renew.c", OVERWRITES);
    blocked();
    sandbox.write("src/helper.rs", &harmless);
    passes();
}

#[test]
#[ignore = "needs git"]
fn the_plain_hook_blocks_a_commit_until_it_is_fixed() {
    let manual = fs::read_to_string(format!("{REPOSITORY}/docs/ci.md")).unwrap();
    check_commits(manual.lines().find(|line| line.starts_with("printf")).unwrap());
}

#[test]
#[ignore = "needs git, pre-commit and the crate registry"]
fn pre_commit_builds_the_hook_and_blocks_a_commit_until_it_is_fixed() {
    // A copy of the work tree, so that what is tested is not the last commit.
    let hook = Sandbox::new(&[]);
    let copy = format!("git init -q; git --work-tree='{REPOSITORY}' add -A; git commit -qm copy; git rev-parse HEAD");
    let commit = shell(&hook, &copy).ends(0, "").stdout;
    let config = format!(
        "repos: [{{repo: \"{}\", rev: \"{}\", hooks: [id: finalint]}}]",
        hook.path("").display(),
        commit.trim()
    );
    check_commits(&format!("echo '{config}' > .pre-commit-config.yaml; pre-commit install"));
}

#[test]
#[ignore = "needs git and pre-commit"]
fn pre_commit_runs_the_hook_once_however_many_kinds_of_hook_are_installed() {
    let hooks = fs::read_to_string(format!("{REPOSITORY}/.pre-commit-hooks.yaml")).unwrap();
    let hook = Sandbox::new(&[(".pre-commit-hooks.yaml", &hooks)]);
    let commit = shell(&hook, &format!("git init -q; {COMMIT}; git rev-parse HEAD")).ends(0, "").stdout;
    let (address, commit) = (hook.path("").display().to_string(), commit.trim());
    let config =
        format!("repos: [{{repo: '{address}', rev: '{commit}', hooks: [{{id: finalint, language: system}}]}}]");
    let sandbox = Sandbox::package("");
    sandbox.write(".pre-commit-config.yaml", config);
    let install = "pre-commit install -t pre-commit -t prepare-commit-msg -t commit-msg -t post-commit";
    let run = shell(&sandbox, &format!("git init -q; {install}; {COMMIT}")).ends(0, "");
    assert_eq!(run.stderr.matches("Passed").count(), 1, "{}", run.stderr);
}
