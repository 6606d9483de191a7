//! `cargo finalint`, and choosing packages as cargo does.

use std::collections::BTreeSet;

use crate::sandbox::*;

/// Each package has the leak. `outside` lies in the workspace's folder, and is no member.
fn workspace(root: &str) -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    for (folder, name) in [("crates/a", "acme-a"), ("crates/a/deep", "acme-deep"), ("b", "bee"), ("outside", "outside")]
    {
        sandbox.write(&format!("{folder}/Cargo.toml"), MANIFEST.replace("demo", name));
        sandbox.write(&format!("{folder}/src/lib.rs"), LEAK);
    }
    sandbox.write("src/lib.rs", LEAK);
    sandbox.write("Cargo.toml", format!("{root}\nmembers = ['crates/**', 'b']\nexclude = ['outside']\n"));
    sandbox
}

fn cargo(sandbox: &Sandbox, folder: &str, arguments: &str) -> Run {
    let mut command = sandbox.command(env!("CARGO"));
    // Cargo would prefer a `cargo-finalint` that is installed in its own folder.
    command.env("CARGO_HOME", sandbox.path("no cargo home"));
    Run::of(command.arg("finalint").args(arguments.split_whitespace()).current_dir(sandbox.path(folder)))
}

/// The names of the folders of the packages that were checked, with `.` for the root.
fn checked(sandbox: &Sandbox, folder: &str, arguments: &str) -> String {
    let json = cargo(sandbox, folder, &format!("{arguments} --format json")).json();
    let name = |finding: &serde_json::Value| {
        let file = sandbox.path(folder).join(text(&finding["path"]));
        let name = file.ancestors().nth(2).unwrap().file_name().unwrap().to_str().unwrap();
        if name.starts_with("finalint") { "." } else { name }.to_owned()
    };
    Vec::from_iter(list(&json["findings"]).iter().map(name).collect::<BTreeSet<_>>()).join(" ")
}

#[test]
fn the_packages_are_those_that_cargo_would_build() {
    let sandbox = workspace(&format!("{MANIFEST}[workspace]"));
    for (folder, arguments, expected) in [
        ("", "", "."),
        ("", "check", "."),
        ("crates/a/src", "", "a"),
        ("outside", "--workspace", "outside"),
        ("b", "--workspace", ". a b deep"),
        ("", "--workspace --exclude bee --exclude acme-d*", ". a"),
        ("b", "-p acme-a", "a"),
        ("", "-p acme-* -p demo@0.0.0", ". a deep"),
        ("", "--manifest-path b/Cargo.toml", "b"),
        ("outside", "--manifest-path ../b/Cargo.toml -p acme-deep", "deep"),
        ("", "crates", "a deep"),
    ] {
        assert_eq!(checked(&sandbox, folder, arguments), expected, "`{arguments}` in `{folder}`");
    }
    assert_eq!(sandbox.findings("-p bee"), ["b/src/lib.rs:9 overwritten-by-call"]);
    assert!(cargo(&sandbox, "", "coverage -p bee").ends(0, "").stdout.contains("renew"));
    assert!(cargo(&sandbox, "", "--help").ends(0, "").stdout.contains("Usage: cargo finalint"));
}

#[test]
fn a_root_with_no_package_stands_for_its_default_members() {
    assert_eq!(checked(&workspace("[workspace]"), "", ""), "a b deep");
    assert_eq!(checked(&workspace("[workspace]\ndefault-members = ['b']"), "", ""), "b");
}

#[test]
fn a_choice_that_cannot_be_made_is_an_error() {
    let sandbox = workspace("[workspace]");
    sandbox.run("check -p be").ends(2, "Cargo.toml has no package `be`; did you mean `bee`?");
    sandbox.run("check -p outside").ends(2, "no package `outside`");
    sandbox.run("check --manifest-path b").ends(2, "b is not the path of a Cargo.toml");
    sandbox.run("check --manifest-path src/Cargo.toml").ends(2, "src/Cargo.toml: no such file");
    sandbox.run("check --workspace b").ends(2, "cannot be used with");
    sandbox.write("Cargo.toml", "[workspace");
    sandbox.run("check --workspace").ends(2, "cannot choose packages: Cargo.toml:1: ");
    cargo(&Sandbox::new(&[("a.rs", LEAK)]), "", "").ends(2, "there is no Cargo.toml");
}

#[test]
fn a_package_that_is_not_chosen_keeps_its_baseline_entries_and_its_contracts() {
    let sandbox = workspace(&format!("{MANIFEST}[workspace]"));
    std::fs::remove_dir_all(sandbox.path("outside")).unwrap();
    sandbox.write("b/src/lib.rs", LEAK.replace("renew", "only_in_b"));
    sandbox.write("finalint.toml", "contracts.only_in_b.params.1 = 'overwrites'\ncontracts.renwe = {}");
    sandbox.run("check --workspace --write-baseline known.json").ends(0, "`renwe` matches no call");
    let whole = sandbox.read("known.json");
    let said = sandbox.run("check -p demo --baseline known.json").ends(0, "1 in the baseline").stderr;
    assert!(!said.contains("stale") && !said.contains("matches no call"), "{said}");
    sandbox.run("check -p demo --write-baseline known.json").ends(0, "1 finding");
    assert_eq!(sandbox.read("known.json"), whole);
}
