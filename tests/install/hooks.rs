//! Real commits, through the hooks of `docs/ci.md`.

use crate::sandbox::*;
use crate::{COMMIT, copy_of_source, read, shell};

/// A clean package, in a repository whose hook `install` sets up.
pub(crate) fn check_commits(install: &str) {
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
    check_commits(read("docs/ci.md").lines().find(|line| line.starts_with("printf")).unwrap());
}

#[test]
#[ignore = "needs git, pre-commit and the crate registry"]
fn pre_commit_builds_the_hook_and_blocks_a_commit_until_it_is_fixed() {
    let hook = copy_of_source();
    let commit = shell(&hook, "git rev-parse HEAD").ends(0, "").stdout;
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
    let hooks = read(".pre-commit-hooks.yaml");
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
