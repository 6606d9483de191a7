//! The ways to install finalint and to have it run: hooks, the wheel, and GitHub's workflows.

mod github;
mod hooks;
#[path = "../cli/sandbox.rs"]
mod sandbox;
mod wheel;

use std::fs;

use sandbox::*;

const COMMIT: &str = "git add -A; git commit -qm change";

fn read(name: &str) -> String {
    fs::read_to_string(format!("{REPOSITORY}/{name}")).unwrap()
}

fn shell(sandbox: &Sandbox, script: &str) -> Run {
    let mut command = sandbox.command("bash");
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "test");
        command.env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
    }
    command.env("PRE_COMMIT_HOME", sandbox.path(".git/pre-commit-home"));
    command.env("CARGO_TARGET_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/install"));
    Run::of(command.args(["-ec", script]))
}

/// A repository with the work tree, so that what is tested is not the last commit. Its release build is not optimised,
/// since the tests have no use for the wait.
fn copy_of_source() -> Sandbox {
    let copy = Sandbox::new(&[]);
    shell(&copy, &format!("git init -q; git --work-tree='{REPOSITORY}' add -A; git checkout-index -a")).ends(0, "");
    let manifest = copy.read("Cargo.toml");
    let (packages, _) = manifest.split_once("[profile.").unwrap();
    copy.write("Cargo.toml", format!("{packages}[profile.release]\nopt-level = 0\n"));
    shell(&copy, COMMIT).ends(0, "");
    copy
}

/// The lines after each that is `opening`, for as long as they are indented further. That is a block of YAML.
fn blocks_after(text: &str, opening: &str) -> Vec<String> {
    let lines: Vec<_> = text.lines().collect();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let block = |start: usize| {
        let inside = lines[start + 1..].iter().take_while(|line| indent(line) > indent(lines[start]));
        inside.map(|line| format!("{line}\n")).collect()
    };
    (0..lines.len()).filter(|&index| lines[index].trim() == opening).map(block).collect()
}
