//! Settings in `Cargo.toml`, and settings that extend others.

use crate::sandbox::*;

/// A root package and a member `m`, each with a `possible` leak.
fn workspace(root: &str, member: &str) -> Sandbox {
    Sandbox::new(&[
        ("Cargo.toml", &format!("{MANIFEST}[workspace]\nmembers = ['m']\n{root}")),
        ("src/lib.rs", LEAK),
        ("m/Cargo.toml", &format!("{}{member}", MANIFEST.replace("demo", "m"))),
        ("m/src/lib.rs", LEAK),
    ])
}

/// The member's finding comes first.
fn verdicts(sandbox: &Sandbox) -> Vec<String> {
    let verdict = |it: &serde_json::Value| format!("{} {}", text(&it["confidence"]), text(&it["severity"]));
    list(&sandbox.json("")["findings"]).iter().map(verdict).collect()
}

const WORKSPACE: &str = "[workspace.metadata.finalint]\ncontracts.renew.params.1 = 'overwrites'\n";
const PACKAGE: &str = "[package.metadata.finalint]\nrules.overwritten-by-call = 'warn'\n";

#[test]
fn the_nearest_table_governs_and_a_package_s_is_for_it_alone() {
    for (root, member, expected) in [
        (WORKSPACE, "", ["certain error", "certain error"]),
        (PACKAGE, "", ["possible error", "possible warning"]),
        (WORKSPACE, PACKAGE, ["possible warning", "certain error"]),
        (WORKSPACE, &format!("{PACKAGE}extend = '../Cargo.toml'"), ["certain warning", "certain error"]),
        (&format!("{WORKSPACE}{PACKAGE}extend = 'Cargo.toml'"), "", ["certain error", "certain warning"]),
    ] {
        assert_eq!(verdicts(&workspace(root, member)), expected, "{root}{member}");
    }
    workspace(WORKSPACE, PACKAGE).run("check").ends(1, "hidden by m/Cargo.toml");
    workspace("", PACKAGE).run("check --config m/Cargo.toml").ends(0, "2 findings");
}

#[test]
fn a_member_outside_the_root_has_the_workspace_s_table() {
    let member = MANIFEST.replace("[dependencies]", "workspace = '../root'\n[dependencies]");
    let root = format!("[workspace]\nmembers = ['../m']\n{WORKSPACE}");
    let sandbox = Sandbox::new(&[("root/Cargo.toml", &root), ("m/Cargo.toml", &member), ("m/src/lib.rs", LEAK)]);
    assert_eq!(verdicts(&sandbox), ["certain error"]);
}

#[test]
fn a_finalint_toml_outranks_the_table_beside_it_and_says_so() {
    let sandbox = workspace(WORKSPACE, "");
    sandbox.write("finalint.toml", "");
    assert_eq!(verdicts(&sandbox), ["possible error", "possible error"]);
    let said = sandbox.run("check").ends(1, "warning: Cargo.toml:10:").stderr;
    assert_eq!(said.matches("these settings are not used").count(), 1, "{said}");
    sandbox.write("finalint.toml", "extend = 'Cargo.toml'");
    assert_eq!(verdicts(&sandbox), ["certain error", "certain error"]);
    assert!(!sandbox.run("check").stderr.contains("warning"));
}

#[test]
fn a_mistake_in_a_table_is_an_error_at_its_line() {
    let misspelt = workspace("", "[package.metadata.finalint]\nexcludes = []");
    misspelt.run("check").ends(2, "m/Cargo.toml:9:1: unknown key `excludes`; did you mean `exclude`?");
    workspace("", "[package.metadata.finalint]\nexclude = [").run("check").ends(2, "error: m/Cargo.toml:9:");
    workspace("", "[package.metadata.finalint.contracts.renwe]")
        .run("check")
        .ends(1, "m/Cargo.toml:8:38: the contract");
}

#[test]
fn paths_start_from_the_file_that_has_them_and_the_nearer_file_wins() {
    let sandbox = workspace("", "");
    sandbox.write("m/src/old.rs", LEAK);
    sandbox.run("check m/src/old.rs --write-baseline known.json").ends(0, "1 finding");
    let root = "baseline = 'known.json'\nexclude = ['/m/src/lib.rs']\ncontracts.renew.params.1 = 'overwrites'";
    sandbox.write("finalint.toml", root);
    let member = |own: &str| sandbox.write("m/finalint.toml", format!("extend = '../finalint.toml'\n{own}"));
    member("");
    sandbox.run("check m").ends(0, "1 file: no findings, 1 in the baseline");
    member("exclude = ['!/src/lib.rs']");
    assert_eq!(sandbox.findings("m"), ["m/src/lib.rs:9 overwritten-by-call"]);
    assert!(sandbox.run("explain renew m").stdout.contains("the contract in finalint.toml"));
    member("exclude = ['!/src/lib.rs']\ncontracts.renew = {}");
    assert_eq!(sandbox.findings("m"), NONE);
}

#[test]
fn what_cannot_be_extended_is_an_error() {
    let sandbox = Sandbox::new(&[("a.rs", LEAK), ("finalint.toml", "extend = 'b.toml'"), ("Cargo.toml", MANIFEST)]);
    sandbox.run("check").ends(2, "finalint.toml:1:10: cannot extend b.toml: ");
    sandbox.write("b.toml", "extend = './finalint.toml'");
    sandbox.run("check").ends(2, "b.toml:1:10: cannot extend finalint.toml: that leads back here");
    sandbox.write("b.toml", "extend = 'Cargo.toml'");
    sandbox.run("check").ends(2, "there is no [package.metadata.finalint]");
}

#[test]
fn a_dependency_ships_the_contracts_in_its_manifest() {
    let sandbox = Sandbox::new(&[
        ("app/Cargo.toml", &format!("{MANIFEST}text.path = '../text'")),
        ("app/src/lib.rs", &LEAK.replace(CALL, "text::renew(text.address().get());")),
        ("text/Cargo.toml", "[package]\nname = 'text'\nmetadata.finalint.contracts.renew.params.1 = 'overwrites'"),
        ("text/src/lib.rs", "extern \"C\" { pub fn renew(text: *mut *mut i8); }"),
    ]);
    assert!(sandbox.run("explain renew app").stdout.contains("the contract that `text` ships"));
}
