//! Dependencies from a registry or from git, in a cargo folder that each test makes.

mod broken;

use crate::sandbox::*;

const REGISTRY: &str = "registry+https://github.com/rust-lang/crates.io-index";

const DECLARATIONS: &str = "extern \"C\" {\n pub fn text_new() -> *mut u8;\n pub fn text_done(text: *mut u8);\n}\n";
const BODIES: &str = "char *text_new(void) { return malloc(8); }\nvoid text_done(char *text) { free(text); }\n";
const OWNER: &str = "pub struct Text(pub *mut u8);
impl Drop for Text {
    fn drop(&mut self) { unsafe { libc::free(self.0.cast()) } }
}
impl Clone for Text {
    fn clone(&self) -> Text { Text(self.0) }
}
";

/// With [`BODIES`], frees twice at line 4.
const TWICE: &str = "pub fn run() { unsafe {
    let text = text_sys::text_new();
    let _owner = Own(text);
    text_sys::text_done(text);
} }
struct Own(*mut u8);
impl Drop for Own { fn drop(&mut self) { unsafe { libc::free(self.0.cast()) } } }
";
/// With [`OWNER`], frees twice at line 4.
const BY_HAND: &str = "pub fn run() { unsafe {
    let raw = libc::malloc(8);
    let _text = text::Text(raw.cast());
    libc::free(raw);
} }
";
const FOUND: [&str; 1] = ["app/src/lib.rs:4 double-finalise"];

/// The package `app`, with a lock file and a cargo folder.
struct Build(Sandbox);

impl Build {
    fn new(tables: &str, library: &str) -> Build {
        let manifest = format!("[package]\nname = 'app'\nedition = '2024'\n{tables}");
        let lock = "version = 4\n[[package]]\nname = 'app'\nversion = '0.0.0'\n";
        let sandbox =
            Sandbox::new(&[("app/Cargo.toml", &manifest), ("app/src/lib.rs", library), ("app/Cargo.lock", lock)]);
        sandbox.write(&format!("{CARGO_HOME}/env"), "");
        Build(sandbox)
    }

    /// Uses `text-sys` from the registry, which has this C. Gives its folder too.
    fn with_c(library: &str, c: &str) -> (Build, String) {
        let build = Build::new("[dependencies]\ntext-sys = '1'", library);
        let folder = build.publish("text-sys 1.0.0", "", &[], &[("src/lib.rs", DECLARATIONS), ("c/text.c", c)]);
        (build, folder)
    }

    /// `release` is `NAME VERSION`.
    fn lock(&self, release: &str, source: &str, dependencies: &[&str]) {
        let (name, version) = release.split_once(' ').unwrap();
        let entry =
            format!("name = '{name}'\nversion = '{version}'\nsource = '{source}'\ndependencies = {dependencies:?}");
        self.0.write("app/Cargo.lock", format!("{}[[package]]\n{entry}\n", self.0.read("app/Cargo.lock")));
    }

    fn unpack(&self, folder: &str, release: &str, tables: &str, files: &[(&str, &str)]) {
        let (name, version) = release.split_once(' ').unwrap();
        let manifest = format!("[package]\nname = '{name}'\nversion = '{version}'\nedition = '2021'\n{tables}");
        for (name, text) in [("Cargo.toml", &*manifest)].iter().chain(files) {
            self.0.write(&format!("{folder}/{name}"), text);
        }
    }

    /// Locks a release, puts it in the registry's folder, and gives its own.
    fn publish(&self, release: &str, tables: &str, dependencies: &[&str], files: &[(&str, &str)]) -> String {
        let folder = format!("{CARGO_HOME}/registry/src/mirror.test-0123/{}", release.replace(' ', "-"));
        self.lock(release, REGISTRY, dependencies);
        self.unpack(&folder, release, tables, files);
        folder
    }

    fn publish_owner(&self) -> String {
        self.lock("libc 0.2.0", REGISTRY, &[]);
        self.publish("text 1.0.0", "[dependencies]\nlibc = '0.2'", &["libc"], &[("src/lib.rs", OWNER)])
    }

    /// The findings, of a check that has nothing else to say and needs no guess.
    #[track_caller]
    fn findings(&self) -> Vec<String> {
        let run = self.0.run("check --strict --format json app");
        assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
        assert!(list(&run.json()["findings"]).iter().all(|it| it["confidence"] == "certain"), "{}", run.stdout);
        self.0.findings("app")
    }

    fn evidence(&self, symbol: &str) -> String {
        let said = self.0.run(&format!("explain {symbol} app")).ends(0, "").stdout;
        said.lines().find_map(|line| line.strip_prefix("  Evidence: ")).unwrap().to_owned()
    }
}

#[test]
fn a_bundled_body_is_read_unless_that_is_turned_off() {
    let (build, folder) = Build::with_c(TWICE, BODIES);
    build.0.write(&format!("{folder}/tests/mock.c"), "void text_done(char *text) {}");
    build.0.write(&format!("{folder}/shim/stdlib.h"), "#define free(p) shim_free(p)");
    build.0.write(&format!("{folder}/c/blob.c"), b"\0");
    assert_eq!(build.findings(), FOUND);
    assert_eq!(build.evidence("text_done"), format!("its body at {folder}/c/text.c:2:6"));
    assert_eq!(build.0.findings("app --no-deps"), NONE);
    assert!(!build.0.run("explain text_done app --no-deps").stdout.contains("its body"));
}

#[test]
fn c_is_found_in_the_crate_that_carries_it_and_for_declarations_that_a_build_makes() {
    let build = Build::new("[dependencies]\ntext-sys = '1'", TWICE);
    let generated = "include!(concat!(env!(\"OUT_DIR\"), \"/bindings.rs\"));";
    build.publish(
        "text-sys 1.0.0",
        "[build-dependencies]\ntext-src = '2'",
        &["text-src"],
        &[("src/lib.rs", generated)],
    );
    build.publish("text-src 2.0.0+1.4", "", &[], &[("src/lib.rs", ""), ("source/text.c", BODIES)]);
    assert_eq!(build.findings(), FOUND);
}

/// The guess that the `Drop` frees must not give way to a body that shows less.
#[test]
fn a_bundled_body_that_is_not_wholly_understood_gives_way_to_the_guess() {
    let owner = "pub struct Text(*mut u8);
        impl Drop for Text { fn drop(&mut self) { unsafe { text_sys::text_done(self.0) } } }
        impl Text { pub fn close(self) { unsafe { text_sys::text_done(self.0) } } }";
    for (c, confidence) in [
        ("void text_done(char *text) { free(text); }", "certain"),
        (
            "#ifdef POOL\n#define FREE(p) keep(p)\n#else\n#define FREE(p) free(p)\n#endif\nvoid text_done(char *p) { FREE(p); }",
            "certain",
        ),
        ("void text_done(char *text) { allocator.release(text); }", "possible"),
        ("void text_done(char *text) { in_another_language(text); }", "possible"),
        ("void text_done(char *text) { free((void *)((size_t)text & ~7)); }", "possible"),
        (
            "void text_done(char *text) { end(text); }\nvoid end(char *p) {\n#if POOL\n#else\nfree(p);\n#endif\n}",
            "possible",
        ),
    ] {
        let findings = &Build::with_c(owner, c).0.0.json("app")["findings"];
        assert_eq!((list(findings).len(), findings[0]["confidence"].as_str()), (1, Some(confidence)), "{c}");
    }
}

#[test]
fn a_flag_by_which_a_bundled_body_tells_who_owns_a_field_is_not_assumed() {
    let owner = "#[repr(C)] pub struct Raw { data: *mut u8, borrowed: i32 }
        pub struct Text(Raw);
        impl Drop for Text { fn drop(&mut self) { unsafe { libc::free(self.0.data.cast()) } } }
        impl Text { pub fn grow(&mut self) { unsafe { text_grow(&mut self.0) } } }
        unsafe extern \"C\" { fn text_grow(raw: *mut Raw); }";
    let by_flag = "void text_grow(struct raw *t) { if (!t->borrowed) free(t->data); t->data = malloc(9); }";
    assert_eq!(Build::with_c(&format!("use text_sys; {owner}"), by_flag).0.findings(), NONE);
    let always = by_flag.replace("if (!t->borrowed) free(t->data);", "");
    assert_eq!(Build::with_c(&format!("use text_sys; {owner}"), &always).0.findings().len(), 1);
}

#[test]
fn an_owner_is_read_and_nothing_is_reported_inside_its_crate() {
    let build = Build::new("[dependencies]\ntext = '1'", BY_HAND);
    let folder = build.publish_owner();
    build.0.write(&format!("{folder}/src/lib.rs"), format!("{OWNER}fn half_typed( {{"));
    let run = build.0.run("check --strict --format json app").ends(1, "lib.rs:8: syntax error");
    assert_eq!((list(&run.json()["skipped"]).len(), text(&run.json()["findings"][0]["confidence"])), (0, "certain"));
    assert_eq!(build.0.findings("app"), FOUND);
    let place = format!("{folder}/src/lib.rs");
    for format in ["text", "json", "github", "sarif"] {
        let said = build.0.run(&format!("check app --format {format}")).stdout;
        assert!(said.contains(&place), "{said}");
    }
    build.0.run("check app --fix").ends(1, "checked 1 file: 1 finding");

    build.0.run("check app --write-baseline known.json").ends(0, "recorded 1 finding");
    let registry = build.0.path(CARGO_HOME).join("registry/src");
    std::fs::rename(registry.join("mirror.test-0123"), registry.join("other.test-4567")).unwrap();
    build.0.run("check app --baseline known.json").ends(0, "1 in the baseline");
}

#[test]
fn a_fault_in_what_a_dependency_s_macro_makes_is_reported_at_the_invocation() {
    let build = Build::new("[dependencies]\nowners = '1'", "\n\n\nowners::owner!(Text, libc::free);");
    let rules = "#[macro_export] macro_rules! owner { ($name:ident, $free:path) => {
        pub struct $name(*mut std::ffi::c_void);
        impl Drop for $name { fn drop(&mut self) { unsafe { $free(self.0) } } }
        impl $name { pub fn close(self) { unsafe { $free(self.0) } } }
    } }";
    build.publish("owners 1.0.0", "", &[], &[("src/lib.rs", rules)]);
    assert_eq!(build.findings(), FOUND);
}

#[test]
fn every_kind_of_entry_leads_to_the_locked_version() {
    for tables in [
        "[dependencies]\ntext_sys = { package = 'c-sys', version = '2' }\nold = { package = 'c-sys', version = '1' }",
        "[target.'cfg(windows)'.dependencies]\ntext_sys = { package = 'c-sys', version = '2' }",
        "[dev-dependencies]\nc-sys = '2'",
        "[dependencies]\nc-sys.workspace = true\n[workspace.dependencies]\nc-sys = '2'",
    ] {
        let build = Build::new(tables, TWICE);
        for (release, c) in [("c-sys 1.0.0", "void text_done(char *text) {}"), ("c-sys 2.1.0", BODIES)] {
            build.publish(
                release,
                "[lib]\nname = 'text_sys'\npath = 'lib.rs'",
                &[],
                &[("lib.rs", DECLARATIONS), ("a.c", c)],
            );
        }
        assert_eq!(build.findings(), FOUND, "{tables}");
    }
}

#[test]
fn a_binding_is_reached_through_re_exports() {
    let build = Build::new("[dependencies]\nfront = '1'", &TWICE.replace("text_sys", "front::middle::raw"));
    build.publish("front 1.0.0", "[dependencies]\nmiddle = '1'", &["middle"], &[("src/lib.rs", "pub use middle;")]);
    let middle = [("src/lib.rs", "pub extern crate text_sys as raw;")];
    build.publish("middle 1.0.0", "[dependencies]\ntext-sys = '*'", &["text-sys 1.0.0"], &middle);
    build.publish("text-sys 1.0.0", "", &[], &[("src/lib.rs", DECLARATIONS), ("text.c", BODIES)]);
    build.publish("text-sys 2.0.0", "", &[], &[("src/lib.rs", DECLARATIONS)]);
    assert_eq!(build.findings(), FOUND);
}

#[test]
fn a_module_is_read_only_if_its_feature_may_be_on() {
    for (entry, is_read) in [
        ("'1'", false),
        ("{ version = '1', features = ['full'] }", true),
        ("'1'\n[features]\nmore = ['text-sys?/owner']", true),
    ] {
        let build =
            Build::new(&format!("[dependencies]\ntext-sys = {entry}"), &BY_HAND.replace("text::", "text_sys::"));
        let root = "#[cfg(feature = \"owner\")] mod owner;\n#[cfg(feature = \"owner\")] pub use owner::*;";
        let features = "[features]\nfull = ['owner']\nowner = []";
        build.publish("text-sys 1.0.0", features, &[], &[("src/lib.rs", root), ("src/owner.rs", OWNER)]);
        assert_eq!(build.findings().len(), usize::from(is_read), "{entry}");
    }
}

#[test]
fn a_crate_that_has_nothing_to_do_with_c_is_not_read() {
    let build = Build::new("[dependencies]\nplain = '1'", "pub fn run() { plain::helper() }");
    let folder = build.publish("plain 1.0.0", "", &[], &[("src/lib.rs", "pub fn helper() {}")]);
    build.0.run("debug helper app").ends(2, "no function with a body");
    build.0.write(&format!("{folder}/src/ffi.rs"), DECLARATIONS);
    build.0.run("debug helper app").ends(0, "");
}

#[test]
fn a_git_checkout_is_found_by_its_commit_also_for_a_patch() {
    let address = "https://git.test/text.git";
    for tables in [
        format!("[dependencies]\ntext-sys.git = '{address}'"),
        format!("[dependencies]\ntext-sys = '1'\n[patch.crates-io]\ntext-sys.git = '{address}'"),
    ] {
        let build = Build::new(&tables, TWICE);
        let source = format!("git+{address}?branch=main#abcdef1234567890");
        build.lock("text-sys 1.0.0", &source, &["inner-sys"]);
        build.lock("inner-sys 1.0.0", &source, &[]);
        for (commit, c) in [("0123456", "void text_done(char *text) {}"), ("abcdef1", BODIES)] {
            let checkout = format!("{CARGO_HOME}/git/checkouts/text-89ab/{commit}");
            build.0.write(&format!("{checkout}/Cargo.toml"), "[workspace.dependencies]\ninner-sys.path = 'inner'");
            let (tables, root) =
                ("[dependencies]\ninner-sys.workspace = true", [("src/lib.rs", "pub use inner_sys::*;")]);
            build.unpack(&format!("{checkout}/crates/sys"), "text-sys 1.0.0", tables, &root);
            build.unpack(
                &format!("{checkout}/inner"),
                "inner-sys 1.0.0",
                "",
                &[("src/lib.rs", DECLARATIONS), ("a.c", c)],
            );
        }
        assert_eq!(build.findings(), FOUND, "{tables}");
    }
}

#[test]
fn a_vendored_source_is_read_and_checked_only_if_it_is_named() {
    for (entry, source, replaced) in [
        ("'1'", REGISTRY, "[source.crates-io]"),
        (
            "{ git = 'https://git.test/text' }",
            "git+https://git.test/text#abc",
            "[source.x]\ngit = 'https://git.test/text'",
        ),
    ] {
        let build = Build::new(&format!("[dependencies]\ntext = {entry}"), BY_HAND);
        let config = "replace-with = 'ours'\n[source.ours]\nreplace-with = 'copy'\n[source.copy]\ndirectory = 'vendor'";
        build.0.write("app/.cargo/config.toml", format!("{replaced}\n{config}"));
        build.lock("text 1.0.0", source, &[]);
        let owner = format!("{OWNER}{DECLARATIONS}");
        build.unpack("app/vendor/text", "text 2.0.0", "", &[("src/lib.rs", ""), (".cargo-checksum.json", "{}")]);
        build.unpack("app/vendor/any", "text 1.0.0", "", &[("src/lib.rs", &owner), (".cargo-checksum.json", "{}")]);
        assert_eq!(build.findings(), FOUND);
        assert_eq!(build.0.findings("app/vendor"), ["app/vendor/any/src/lib.rs:6 double-finalise"]);
    }
}

#[test]
fn another_registry_s_package_of_the_same_name_is_not_taken() {
    let build = Build::new("[dependencies]\ntext-sys = { version = '1', registry = 'ours' }", TWICE);
    build.lock("text-sys 1.0.0", "sparse+https://ours.test:8443/index/", &[]);
    let unpack = |registry: &str| {
        let folder = format!("{CARGO_HOME}/registry/src/{registry}/text-sys-1.0.0");
        build.unpack(&folder, "text-sys 1.0.0", "", &[("src/lib.rs", DECLARATIONS), ("text.c", BODIES)]);
    };
    unpack("mirror.test-0123");
    build.0.run("check app").ends(0, "cannot find `text-sys`");
    unpack("ours.test-4567");
    assert_eq!(build.findings(), FOUND);
}

#[test]
fn evidence_is_taken_in_order() {
    let (build, folder) = Build::with_c(TWICE, &format!("{BODIES}void fclose(char *file) {{}}"));
    assert_eq!(build.evidence("fclose").split(',').next(), Some("a built-in contract"));
    build.0.write("app/own.c", "void text_done(char *text) {}");
    assert_eq!(build.evidence("text_done"), "its body at app/own.c:1:6");
    assert_eq!(build.findings(), NONE);
    build.0.write(&format!("{folder}/finalint.toml"), "later = 1\n[contracts]\ntext_done.params.1 = 'frees'");
    assert_eq!(build.evidence("text_done"), "the contract that `text-sys` ships");
    assert_eq!(build.findings(), FOUND);
    build.0.write("app/finalint.toml", "[contracts.text_done]");
    assert_eq!(build.evidence("text_done"), "the contract in app/finalint.toml");
}

#[test]
fn a_path_dependency_ships_contracts_too() {
    let build = Build::new("[dependencies]\ntext-sys.path = '../sys'", TWICE);
    let contracts = "[contracts]\ntext_new.returns = 'new'\ntext_done.params.1 = 'frees'";
    build.unpack("sys", "text-sys 1.0.0", "", &[("src/lib.rs", DECLARATIONS), ("finalint.toml", contracts)]);
    assert_eq!(build.findings(), FOUND);
    assert_eq!(build.0.findings("app --no-deps"), FOUND);
}

#[test]
fn a_pack_outranks_a_copy_of_its_library_and_not_a_function_that_shares_a_name() {
    let build = Build::new("", "");
    build.0.write("app/own.c", "void sqlite3_free(void *p) { allocator.release(p); }");
    assert_eq!(build.evidence("sqlite3_free"), "its body at app/own.c:1:6");
    let names = "malloc malloc64 realloc realloc64 open open_v2 open16 close close_v2 prepare prepare_v2 finalize";
    let library: String = names.split(' ').map(|name| format!("int sqlite3_{name}(void) {{ return 0; }}\n")).collect();
    build.0.write("app/more.c", library);
    assert!(build.evidence("sqlite3_free").starts_with("a built-in contract"));
}

#[test]
fn a_missing_dependency_gets_one_line_and_nothing_is_called_unused() {
    let sandbox = Sandbox::package(LEAK);
    sandbox.run("check --write-baseline known.json").ends(0, "recorded 1 finding");
    let known = sandbox.read("known.json");
    sandbox.write("src/lib.rs", LEAK.replace(CALL, "text.get(); // finalint: allow(overwritten-by-call) known"));
    for arguments in ["check", "check --no-deps"] {
        let run = sandbox.run(arguments).ends(1, "1 finding");
        assert!(run.stdout.contains("unused-suppression") && !run.stderr.contains("cargo fetch"), "{}", run.stderr);
    }

    sandbox.write("Cargo.toml", format!("{MANIFEST}a-sys = '1'\nb = '1'\nc = '1'\nd = '1'\ne = '1'\n"));
    let run = sandbox.run("check --strict").ends(0, "cannot find `a-sys`, `b`, `c` and 2 more");
    assert_eq!(run.stderr.matches("cargo fetch").count(), 1);
    assert_eq!(sandbox.run("check --no-deps").ends(0, "no findings").stderr.lines().count(), 1);
    for arguments in ["", "--no-deps"] {
        sandbox.run(&format!("check --write-baseline known.json {arguments}")).ends(0, "recorded 0 findings");
        assert_eq!(sandbox.read("known.json"), known);
    }
}

#[test]
fn coverage_names_shipped_contracts_bundled_bodies_and_what_is_broken() {
    let bodies = format!("{BODIES}void text_other(char *text) {{ text_inner(text); }}\n");
    let (build, folder) = Build::with_c(TWICE, &bodies);
    build.0.write(&format!("{folder}/finalint.toml"), "contracts.text_new.returns = 'new'");
    build.0.write("app/finalint.toml", "[contracts.text_inner]\n[contracts.text_stale]\n");
    let coverage = build.0.run("coverage --format json app").json();
    let evidence: Vec<_> = list(&coverage["functions"]).iter().map(|it| text(&it["evidence"])).collect();
    assert_eq!(evidence, ["built-in", "body", "shipped"]);
    let warnings = list(&coverage["warnings"]);
    assert!(matches!(warnings, [only] if text(&only["message"]).contains("`text_stale`")), "{warnings:?}");

    build.0.write(&format!("{folder}/finalint.toml"), "contracts = 1");
    let broken = &build.0.run("coverage --format json app").json()["broken_files"][0];
    assert_eq!(text(&broken["path"]), format!("{folder}/finalint.toml"));
}
