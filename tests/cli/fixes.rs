//! `--fix` and `--diff` as they meet the disk.

use crate::sandbox::*;

#[test]
fn a_fix_keeps_line_ends_and_comments_and_settles() {
    let sandbox = Sandbox::example();
    let second = &EXAMPLE[EXAMPLE.find("fn shout(").unwrap()..EXAMPLE.find("fn main").unwrap()];
    let before = format!("\u{feff}{EXAMPLE}{}", second.replace("shout", "again")).replace('\n', "\r\n");
    sandbox.write("src/main.rs", &before);
    sandbox.run("check --fix").ends(0, "no findings left");
    let after = sandbox.read("src/main.rs");
    assert!(after != before && after.starts_with('\u{feff}'));
    assert_eq!(after.matches('\n').count(), after.matches("\r\n").count());
    assert_eq!(after.matches("//").count(), before.matches("//").count());
    sandbox.run("check --fix --strict").ends(0, "no findings;");
    assert_eq!(sandbox.read("src/main.rs"), after);
}

#[test]
fn a_fix_keeps_lone_crs() {
    let sandbox = Sandbox::example();
    sandbox.run("check --fix").ends(0, "fixed");
    let [before, after] = [EXAMPLE, &sandbox.read("src/main.rs")].map(|text| text.replace('\n', "\r"));
    sandbox.write("src/main.rs", &before);
    let unended = "\n\\ No newline at end of file\n";
    let diff = format!("--- a/src/main.rs\n+++ b/src/main.rs\n@@ -1 +1 @@\n-{before}{unended}+{after}{unended}");
    assert_eq!(sandbox.run("check --diff").stdout, diff);
    sandbox.run("check --fix").ends(0, "fixed");
    assert_eq!(sandbox.read("src/main.rs"), after);
}

#[test]
fn a_diff_changes_nothing_and_shows_the_fix() {
    let sandbox = Sandbox::example();
    let diff = sandbox.run("check --diff").ends(1, "would be fixed").stdout;
    assert_eq!(sandbox.read("src/main.rs"), EXAMPLE);
    sandbox.run("check --fix").ends(0, "fixed");
    let fixed = sandbox.read("src/main.rs");
    let expected = similar::TextDiff::from_lines(EXAMPLE, &*fixed);
    assert_eq!(diff, expected.unified_diff().header("a/src/main.rs", "b/src/main.rs").to_string());
}

#[test]
fn an_assumed_or_allowed_finding_is_not_fixed() {
    let sandbox = Sandbox::example();
    sandbox.write("finalint.toml", "rules = { overwritten-by-call = 'allow', repeated-finaliser = 'allow' }");
    sandbox.run("check --fix").ends(0, "no findings");
    sandbox.remove("finalint.toml");
    sandbox.remove("src/text.c");
    sandbox.run("check --fix").ends(1, "possible");
    assert!(sandbox.read("src/main.rs").contains("let slot = text.address();"));
}

#[cfg(unix)]
#[test]
fn a_fix_keeps_permissions_and_links() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::example();
    let (link, real) = (sandbox.path("src/main.rs"), sandbox.path("shared/main.txt"));
    sandbox.write("shared/main.txt", EXAMPLE);
    sandbox.remove("src/main.rs");
    symlink(&real, &link).unwrap();
    fs::set_permissions(&real, Permissions::from_mode(0o751)).unwrap();
    sandbox.run("check --fix").ends(0, "fixed");
    assert!(link.is_symlink() && sandbox.read("shared/main.txt") != EXAMPLE);
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o751);
    assert_eq!(fs::read_dir(sandbox.path("shared")).unwrap().count(), 1);
}

#[test]
fn a_read_only_file_is_left_alone() {
    let sandbox = Sandbox::example();
    sandbox.write("known.json", "");
    for name in ["src/main.rs", "known.json"] {
        let mut permissions = sandbox.path(name).metadata().unwrap().permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(sandbox.path(name), permissions).unwrap();
    }
    let run = sandbox.run("check --fix").ends(2, "error: cannot write src/main.rs: it is read-only");
    assert!(run.stdout.contains("overwritten-by-call") && !run.stderr.contains("fixed"), "{}", run.stderr);
    sandbox.run("check --write-baseline known.json").ends(2, "error: cannot write known.json: it is read-only");
    assert_eq!([sandbox.read("src/main.rs"), sandbox.read("known.json")], [EXAMPLE, ""]);
}
