//! What a walk leaves out is what git ignores, and it is named.

use std::process::Command;

use crate::sandbox::*;

/// A program in `folder`, for a user whose home is the sandbox's `home`.
fn command(sandbox: &Sandbox, folder: &str, program: &str) -> Command {
    let mut command = sandbox.command(program);
    command.current_dir(sandbox.path(folder)).env("HOME", sandbox.path("home"));
    command.env_remove("GIT_CONFIG_GLOBAL").env_remove("XDG_CONFIG_HOME");
    command
}

#[track_caller]
fn git(sandbox: &Sandbox, folder: &str, arguments: &str) -> String {
    let mut git = command(sandbox, folder, "git");
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]);
    Run::of(git.args(arguments.split(' '))).ends(0, "").stdout
}

/// Puts a leak in each file, and asserts that git and finalint both see `seen` and not `ignored`.
#[track_caller]
fn check(sandbox: &Sandbox, folder: &str, seen: &[&str], ignored: &[&str]) {
    for file in seen.iter().chain(ignored) {
        sandbox.write(&format!("{folder}/{file}"), LEAK);
    }
    let listed = git(sandbox, folder, "ls-files --others --exclude-standard *.rs");
    assert_eq!(listed.lines().collect::<Vec<_>>(), seen, "git");
    let document = Run::of(command(sandbox, folder, FINALINT).args(["check", "--format=json"])).json();
    assert_eq!(list(&document["findings"]).iter().map(|it| text(&it["path"])).collect::<Vec<_>>(), seen);
}

fn repository(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(files);
    git(&sandbox, "", "init -q main");
    sandbox
}

#[test]
#[ignore = "needs git"]
fn patterns_mean_what_they_mean_to_git() {
    let sandbox = repository(&[("main/sub/.gitignore", "\u{feff}!n2.rs\r\n/top.rs \r\n")]);
    sandbox.write("main/.gitignore", b"# caf\xe9\n{a,b}.rs\nn[[:digit:]].rs\n[open.rs\nUPPER.rs\n");
    let seen = ["[open.rs", "a.rs", "sub/deep/top.rs", "sub/n2.rs", "upper.rs"];
    git(&sandbox, "main", "config core.ignoreCase false");
    check(&sandbox, "main", &seen, &["{a,b}.rs", "n1.rs", "sub/top.rs"]);
    git(&sandbox, "main", "config core.ignoreCase true");
    check(&sandbox, "main", &seen[..4], &[]);
}

#[test]
#[ignore = "needs git"]
fn the_nearest_setting_of_the_excludes_file_wins() {
    let sandbox = repository(&[
        ("home/.config/git/ignore", "a.rs"),
        ("home/for b", "b.rs"),
        ("main/for-c", "c.rs"),
        ("home/for-d", "d.rs"),
        ("main/.git/more", "[CORE] excludesfile = ~/for-d ; why"),
    ]);
    check(&sandbox, "main", &["b.rs", "c.rs", "d.rs"], &["a.rs"]);
    sandbox.write("home/.gitconfig", "[core]\nexcludesFile = \"~/for b\"");
    check(&sandbox, "main", &["a.rs", "c.rs", "d.rs"], &[]);
    git(&sandbox, "main", "config core.excludesFile for-c");
    check(&sandbox, "main", &["a.rs", "b.rs", "d.rs"], &[]);
    git(&sandbox, "main", "config include.path more");
    check(&sandbox, "main", &["a.rs", "b.rs", "c.rs"], &[]);
    sandbox.write("main/.git/info/exclude", "!d.rs");
    check(&sandbox, "main", &["a.rs", "b.rs", "c.rs", "d.rs"], &[]);
}

#[test]
#[ignore = "needs git"]
fn a_git_folder_may_be_elsewhere() {
    let sandbox = repository(&[("home/shared", "b.rs"), ("home/own", "c.rs")]);
    sandbox.write("main/.git/info/exclude", "/a.rs");
    git(&sandbox, "main", "config core.excludesFile ~/shared");
    git(&sandbox, "main", "commit -q --allow-empty -m first");
    git(&sandbox, "main", "worktree add -q ../linked");
    check(&sandbox, "linked", &["c.rs"], &["a.rs", "b.rs"]);
    git(&sandbox, "linked", "config extensions.worktreeConfig true");
    git(&sandbox, "linked", "config --worktree core.excludesFile ~/own");
    check(&sandbox, "linked", &["b.rs"], &[]);

    // A submodule is laid out like this.
    git(&sandbox, "", "init -q --separate-git-dir store apart");
    sandbox.write("store/info/exclude", "a.rs");
    check(&sandbox, "apart", &["b.rs"], &["a.rs"]);
}

#[test]
fn a_gitignore_outside_the_repository_means_nothing() {
    let sandbox =
        Sandbox::new(&[(".gitignore", "a.rs"), ("a.rs", LEAK), ("inner/a.rs", LEAK), ("inner/.git/HEAD", "")]);
    assert_eq!(sandbox.findings(""), ["a.rs:9 overwritten-by-call", "inner/a.rs:9 overwritten-by-call"]);
    sandbox.write(".git/HEAD", "");
    assert_eq!(sandbox.findings(""), ["inner/a.rs:9 overwritten-by-call"]);
}

#[test]
fn ignored_rust_is_named() {
    let sandbox = Sandbox::package("");
    sandbox.write(".git/HEAD", "");
    sandbox.write(".gitignore", "target\nvendor\nnotes\nscratch*");
    for file in ["target/debug/a.rs", "vendor/p/src/lib.rs", "notes/a.txt", "src/scratch.rs"] {
        sandbox.write(file, LEAK);
    }
    sandbox.run("check --strict").ends(0, "ignored by git, and declared by no crate: src/scratch.rs, vendor\n");
    sandbox.run("check src").ends(0, "no crate: src/scratch.rs\n");
    sandbox.write("finalint.toml", "exclude = ['vendor/']");
    for index in 0..6 {
        sandbox.write(&format!("src/scratch{index}.rs"), "");
    }
    sandbox.run("check").ends(0, "src/scratch3.rs, and 2 more\n");
}
