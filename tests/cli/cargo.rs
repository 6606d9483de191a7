//! Packages laid out in the ways that cargo allows. Where cargo can be asked, it is the judge.

use crate::sandbox::*;

const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

fn leak_in(path: &str) -> String {
    format!("{path}:9 overwritten-by-call")
}

fn add_package(sandbox: &Sandbox, folder: &str, name: &str, rest: &str) {
    let manifest = format!("[package]\nname = '{name}'\nedition = '2024'\n{rest}");
    sandbox.write(&format!("{folder}/Cargo.toml"), manifest);
    sandbox.write(&format!("{folder}/src/lib.rs"), "");
}

/// Runs the cargo that built the tests, with no network and none of the user's settings.
fn cargo(sandbox: &Sandbox, folder: &str, arguments: &str) -> serde_json::Value {
    let mut command = sandbox.command(env!("CARGO"));
    command.current_dir(sandbox.path(folder)).env("CARGO_HOME", sandbox.path("cargo-home"));
    Run::of(command.args(arguments.split(' ')).arg("--offline")).ends(0, "").json()
}

#[test]
fn a_declared_file_is_checked_whatever_git_ignores() {
    for (library, file, pattern) in [
        ("mod debug;", "src/debug.rs", "debug*"),
        ("mod build;", "src/build/mod.rs", "build/"),
        ("mod target;", "src/target/mod.rs", "target"),
        ("#[path = \"../gen/a.txt\"] mod a;", "gen/a.txt", "gen"),
        ("include!(\"../target/a.rs\");", "target/a.rs", "/target"),
        ("", "src/bin/tool.rs", "bin"),
        ("", "tests/big/main.rs", "big"),
        ("", "src/lib.rs", "lib*"),
    ] {
        let sandbox = Sandbox::package(library);
        sandbox.write(".git/HEAD", "");
        sandbox.write(".gitignore", pattern);
        sandbox.write(file, LEAK);
        for paths in ["", "Cargo.toml", file.split('/').next().unwrap()] {
            assert_eq!(sandbox.findings(paths), [leak_in(file)], "{file} by `{paths}`");
        }
        assert!(!sandbox.run("check").stderr.contains("ignored"), "{file}");
        sandbox.write("finalint.toml", format!("exclude = ['/{file}']"));
        assert_eq!(sandbox.findings(""), NONE, "{file}");
    }
}

#[test]
fn an_ignored_module_is_counted_skipped_audited_recorded_and_fixed_like_any_other() {
    let sandbox = Sandbox::example();
    sandbox.write(".git/HEAD", "");
    sandbox.write(".gitignore", "hidden.rs");
    sandbox.write("src/main.rs", "mod outer { mod hidden; }");
    let file = "src/outer/hidden.rs";
    sandbox.write(file, b"\xff");
    sandbox.run("check --strict").ends(2, "skipped: src/outer/hidden.rs");
    sandbox.write(file, "// finalint: allow(double-finalise)\nfn f() {}");
    assert_eq!(sandbox.findings(""), ["src/outer/hidden.rs:1 unused-suppression"]);
    sandbox.write(file, EXAMPLE);
    sandbox.run("check src/outer").ends(1, "checked 1 file");
    sandbox.run("check --write-baseline known.json").ends(0, "recorded");
    sandbox.run("check --baseline known.json").ends(0, "in the baseline");
    sandbox.run("check --fix").ends(0, "checked 2 files: no findings left");
}

#[test]
fn a_build_folder_is_known_by_more_than_its_name() {
    let sandbox = Sandbox::new(&[
        ("p/Cargo.toml", "package = { name = 'p', edition = '2024' }\nlib.path = 'lib.rs'"),
        ("p/lib.rs", "mod target;"),
        ("p/out/CACHEDIR.TAG", CACHE_TAG),
        ("p/volume/.rustc_info.json", "{}"),
        ("p/unsigned/CACHEDIR.TAG", ""),
    ]);
    let checked = ["loose/target/a.rs", "p/target/mod.rs", "p/unsigned/a.rs"];
    for file in checked.into_iter().chain(["p/target/debug/a.rs", "p/out/a.rs", "p/volume/a.rs"]) {
        sandbox.write(file, LEAK);
    }
    assert_eq!(sandbox.findings(""), checked.map(leak_in));
    assert_eq!(sandbox.findings("p/out"), [leak_in("p/out/a.rs")]);
}

#[test]
fn every_member_that_cargo_lists_is_checked() {
    let sandbox = Sandbox::new(&[
        ("ws/Cargo.toml", "workspace = { members = ['crates/*', 'target/*', '../tool'], exclude = ['crates/old'] }"),
        ("ws/.git/HEAD", ""),
        ("ws/.gitignore", "target\nold\nvendor"),
        ("ws/target/CACHEDIR.TAG", CACHE_TAG),
    ]);
    let packages = [
        ("tool", "tool", "workspace = '../ws'"),
        ("ws/crates/target", "t", "[dependencies]\nused.path = '../../vendor/used'"),
        ("ws/target/arm", "arm", ""),
        ("ws/vendor/used", "used", ""),
        ("ws/crates/old", "old", ""),
        ("ws/vendor/unused", "unused", ""),
    ];
    for (folder, name, rest) in packages {
        add_package(&sandbox, folder, name, rest);
        sandbox.write(&format!("{folder}/src/lib.rs"), LEAK);
    }
    let metadata = cargo(&sandbox, "ws", "metadata --no-deps --format-version=1");
    let is_member = |name| list(&metadata["packages"]).iter().any(|package| package["name"] == name);
    let members = packages.iter().filter(|(_, name, _)| is_member(*name));
    let expected: Vec<_> = members.map(|(folder, ..)| leak_in(&format!("{folder}/src/lib.rs"))).collect();
    assert_eq!(expected.len(), 4);
    assert_eq!(sandbox.findings("ws"), expected);
    assert_eq!(sandbox.findings("ws/crates"), [leak_in("ws/crates/target/src/lib.rs")]);
}

#[test]
fn a_crate_root_may_lie_outside_its_package() {
    let manifest = "package = { name = 'p', edition = '2024' }
        lib.path = '../src/lib.rs'
        dependencies.vol = { package = 'cvol', version = '0.1' }";
    let sandbox = Sandbox::new(&[
        ("rust/Cargo.toml", manifest),
        ("src/lib.rs", "mod inner;"),
        // Only the manifest says what `vol` is.
        ("src/inner.rs", &LEAK.replace("cvol::", "vol::")),
        ("src/c/renew.c", OVERWRITES),
    ]);
    let check = |folder: &str, path: &str| {
        let mut command = sandbox.command(FINALINT);
        let run = Run::of(command.current_dir(sandbox.path(folder)).args(["check", "--format=json", path]));
        let document = run.ends(1, ": 1 finding,").json();
        assert!(text(&document["findings"][0]["path"]).ends_with("src/inner.rs"), "{path}");
    };
    check("rust", ".");
    check("rust", "../src/inner.rs");
    check("", "rust");
    check("", ".");
    sandbox.write("Cargo.toml", "workspace.members = ['rust']");
    check("", "src/inner.rs");
    check("", "src");
    sandbox.remove("src/lib.rs");
    sandbox.run("check --strict").ends(2, "rust/Cargo.toml: the crate root src/lib.rs is not there");
}

#[test]
fn the_files_of_a_path_dependency_are_not_the_package_s() {
    let sandbox = Sandbox::new(&[]);
    add_package(&sandbox, "app", "app", "[dependencies]\nsys.path = '../sys'");
    add_package(&sandbox, "sys", "sys", "");
    sandbox.write("sys/src/lib.rs", "mod broken;");
    sandbox.write("sys/src/broken.rs", b"\xff");
    sandbox.run("check --strict app").ends(0, "checked 1 file: no findings;");
}

/// `ws/app` depends on `sys`, of which `right` and `wrong` are copies. Asserts that cargo builds the
/// one in `right` and that finalint reads it. `app` ends that package's manifest.
#[track_caller]
fn check_patch(app: &str, files: &[(&str, &str)]) {
    let sandbox = Sandbox::new(&[]);
    add_package(&sandbox, "ws/app", "app", app);
    sandbox.write("ws/app/src/lib.rs", LEAK);
    for (folder, body) in [("right", OVERWRITES), ("wrong", READS)] {
        add_package(&sandbox, folder, "sys", "version = '1.2.0'");
        sandbox.write(&format!("{folder}/renew.c"), body);
    }
    for (name, text) in files {
        sandbox.write(name, text);
    }
    let metadata = cargo(&sandbox, "ws/app", "metadata --format-version=1");
    let built: Vec<_> = list(&metadata["packages"]).iter().filter(|package| package["name"] == "sys").collect();
    assert!(matches!(built[..], [sys] if text(&sys["manifest_path"]).contains("right")), "{built:?}");

    let mut command = sandbox.command(FINALINT);
    command.env("CARGO_HOME", sandbox.path("cargo-home")).args(["explain", "renew", "ws/app"]);
    let said = Run::of(&mut command).ends(0, "").stdout;
    assert!(said.contains("its body at right/renew.c"), "{said}");
}

const USES_SYS: &str = "[dependencies]\nsys = '1'\n";
const RIGHT: &str = "[patch.crates-io]\nsys.path = '../right'";
const WRONG: &str = "[patch.crates-io]\nsys.path = '../wrong'";

#[test]
fn a_patch_is_matched_by_package_version_and_source() {
    let patched = |patches: &str| format!("{USES_SYS}{}", patches.replace("'../", "'../../"));
    check_patch(&patched("[patch.crates-io]\nfork = { package = 'sys', path = '../right' }"), &[]);
    check_patch(
        &patched(&format!("{RIGHT}\nold = {{ package = 'sys', path = '../wrong' }}")),
        &[(
            "wrong/Cargo.toml",
            "package = { name = 'sys', version.workspace = true }\nworkspace.package.version = '0.3.0'",
        )],
    );
    check_patch(&patched(&format!("{RIGHT}\n{}", WRONG.replace("crates-io", "'a:/b'"))), &[]);
    check_patch(&patched(&RIGHT.replace("crates-io", "'https://github.com/rust-lang/crates.io-index'")), &[]);
}

#[test]
fn patches_in_cargo_s_configuration_outrank_the_manifest() {
    let workspace = format!("workspace.members = ['app']\n{WRONG}");
    let from_app = RIGHT.replace("../", "../../");
    for configs in [
        &[("ws/.cargo/config.toml", RIGHT)][..],
        &[("ws/.cargo/config.toml", WRONG), ("ws/app/.cargo/config.toml", &from_app)],
        &[("ws/.cargo/config.toml", WRONG), ("ws/.cargo/config", RIGHT)],
        &[
            ("ws/.cargo/config.toml", "include = ['a.toml', { path = 'b.toml' }]"),
            ("ws/.cargo/a.toml", WRONG),
            ("ws/.cargo/b.toml", RIGHT),
        ],
        &[("ws/.cargo/config.toml", "paths = ['../right']")],
        &[("cargo-home/config.toml", "patch.crates-io.sys.path = 'right'")],
    ] {
        check_patch(USES_SYS, &[&[("ws/Cargo.toml", &*workspace)], configs].concat());
    }
}

#[test]
fn only_the_workspace_that_is_built_patches() {
    let middle = format!("package.name = 'middle'\nworkspace = {{}}\n{USES_SYS}{WRONG}");
    let workspace = format!("workspace.members = ['app']\n{RIGHT}");
    check_patch(
        "[dependencies]\nmiddle.path = '../../middle'",
        &[("ws/Cargo.toml", &workspace), ("middle/Cargo.toml", &middle), ("middle/src/lib.rs", "")],
    );
}

#[test]
fn an_excluded_package_is_its_own_workspace_unless_it_is_listed_by_name() {
    let app = |patch: &str| format!("{USES_SYS}{}", patch.replace("../", "../../"));
    let workspace =
        |members: &str, patch: &str| format!("workspace = {{ members = ['{members}'], exclude = ['app'] }}\n{patch}");
    check_patch(&app(RIGHT), &[("ws/Cargo.toml", &workspace("a*", WRONG))]);
    check_patch(&app(WRONG), &[("ws/Cargo.toml", &workspace("app", RIGHT))]);
}

#[test]
fn a_dependency_from_any_source_can_be_replaced() {
    let sandbox = Sandbox::new(&[("app/src/lib.rs", LEAK), ("sys/renew.c", OVERWRITES)]);
    add_package(&sandbox, "sys", "sys", "version = '1.2.0'");
    for (source, table, confidence) in [
        ("version = '1'", "replace.'sys:1.2.0'", "certain"),
        ("git = 'file:///sys.git'", "patch.'file:///sys/'.sys", "certain"),
        ("git = 'file:///sys.git'", "patch.crates-io.sys", "possible"),
        ("registry = 'ours'", "patch.ours.sys", "certain"),
        ("registry = 'ours'", "patch.'file:///index'.sys", "certain"),
        ("registry = 'ours'", "patch.theirs.sys", "possible"),
    ] {
        sandbox.write("app/Cargo.toml", format!("{MANIFEST}sys = {{ {source} }}\n[{table}]\npath = '../sys'"));
        assert_eq!(sandbox.json("app")["findings"][0]["confidence"], confidence, "{source} {table}");
    }
}

#[test]
fn a_configuration_of_cargo_that_cannot_be_used_is_a_skip() {
    let sandbox = Sandbox::package(LEAK);
    sandbox.write(".cargo/config.toml", "include = ['config.toml']");
    sandbox.run("check --strict").ends(1, "1 finding");
    sandbox.write(".cargo/config.toml", "\n[patch");
    sandbox.run("check --strict src/lib.rs").ends(2, "skipped: .cargo/config.toml:2:");
}
