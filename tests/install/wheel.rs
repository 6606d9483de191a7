//! The wheel, and all that installs finalint from it.

use std::fs;
use std::sync::LazyLock;

use crate::sandbox::*;
use crate::{blocks_after, copy_of_source, hooks, read, shell};

static WHEEL: LazyLock<String> = LazyLock::new(|| {
    let folder = concat!(env!("CARGO_TARGET_TMPDIR"), "/wheels");
    shell(&copy_of_source(), &format!("rm -rf '{folder}'; maturin build --release --out '{folder}'")).ends(0, "");
    fs::read_dir(folder).unwrap().next().unwrap().unwrap().path().display().to_string()
});

/// Leaves the system's programs on the path, but not cargo, nor the `finalint` that the tests have built.
const BARE_PATH: &str = "PATH=/usr/bin:/bin; if command -v finalint; then exit 9; fi";

#[test]
#[ignore = "needs maturin, python3 with venv, and the crate registry"]
fn the_wheel_reports_the_example_s_leak_with_no_cargo() {
    let sandbox = Sandbox::example();
    shell(&sandbox, &format!("{BARE_PATH}; python3 -m venv env; env/bin/pip install --no-index '{}'", *WHEEL))
        .ends(0, "");
    for command in ["finalint check", "cargo-finalint"] {
        let run = shell(&sandbox, &format!("PATH=$PWD/env/bin; {command}")).ends(1, "");
        assert!(run.stdout.contains("error[overwritten-by-call]"), "{}", run.stdout);
    }
}

#[test]
#[ignore = "needs maturin, git, pre-commit and the crate registry"]
fn the_guide_s_hook_installs_the_wheel_and_blocks_a_commit_until_it_is_fixed() {
    let repos = blocks_after(&read("docs/guide.md"), "repos:").remove(0).replace("WHEEL", &format!("'{}'", *WHEEL));
    hooks::check_commits(&format!(
        "cat > .pre-commit-config.yaml <<END\nrepos:\n{repos}END\npre-commit install --install-hooks\n\
         test -x .git/pre-commit-home/*/py_env*/bin/finalint"
    ));
}

#[test]
#[ignore = "needs maturin, python3 with pip, and the crate registry"]
fn the_action_s_steps_install_the_wheel_and_annotate_the_leak() {
    let [install, check] = &blocks_after(&read("action.yml"), "run: |")[..] else { panic!("not two steps") };
    let sandbox = Sandbox::example();
    let runner = format!("{BARE_PATH}; RUNNER_TEMP=$PWD/temp; GITHUB_PATH=$PWD/path; WHEEL='{}'", *WHEEL);
    shell(&sandbox, &format!("{runner}\n{install}")).ends(0, "");
    let arguments = "ARGS='--format github\n--exclude *.toml'";
    let run = shell(&sandbox, &format!("PATH=$(cat path); {arguments}\n{check}")).ends(1, "");
    assert!(run.stdout.starts_with("::error file=src/main.rs,"), "{}", run.stdout);
}
