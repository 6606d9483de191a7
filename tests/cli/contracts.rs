//! Warnings about configured contracts that do nothing.

use crate::sandbox::{LEAK, MANIFEST, NONE, Sandbox, text};

const CALLS: &str = r#"use std::ffi::{c_char, c_void};
unsafe extern "C" {
    fn doc_open(path: *const c_char, flags: i32, out: *mut *mut c_void) -> i32;
    fn doc_log(format: *const c_char, ...);
    #[link_name = "doc_close_v2"]
    fn doc_close(doc: *mut c_void);
    fn doc_unused();
}
pub unsafe fn run(doc: *mut *mut c_void) {
    doc_open(c"a".as_ptr(), 0, doc);
    doc_log(c"a".as_ptr());
    doc_close(*doc);
    libc::dup2(1, 2);
}
"#;

/// The warnings of a check, which must pass even with `--strict`.
#[track_caller]
fn warnings(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let run = sandbox.run(&format!("check --strict {arguments}")).ends(0, "");
    run.stderr.lines().filter_map(|line| line.strip_prefix("warning: ")).map(String::from).collect()
}

fn package(library: &str, config: &str) -> Sandbox {
    Sandbox::new(&[("Cargo.toml", MANIFEST), ("src/lib.rs", library), ("finalint.toml", config)])
}

#[test]
fn each_mistake_is_named_with_its_line_and_the_nearest_name() {
    for (contract, mistake) in [
        ("doc_opne]", "`doc_opne` matches no call; did you mean `doc_open`?"),
        ("zzz_log]", "`zzz_log` matches no call; the nearest symbol is `doc_log`"),
        ("doc_close]", "`doc_close` matches no call; did you mean `doc_close_v2`, which is its `link_name`?"),
        ("doc_unused]", "`doc_unused` matches no call, only a declaration; the nearest symbol is `doc_close_v2`"),
        ("'dok_*_v2']", "`dok_*_v2` matches no call; did you mean `doc_close_v2`?"),
        (
            "doc_open]\nparams.7 = 'frees'",
            "`doc_open` names parameter 7, but the function has 3 parameters; the nearest is 3, `out`",
        ),
        (
            "doc_open]\nreturns.argument = 4",
            "`doc_open` names parameter 4, but the function has 3 parameters; the nearest is 3, `out`",
        ),
        (
            "doc_open]\nparams.flag = 'reads'",
            "`doc_open` names a parameter `flag` that is not declared; the nearest is `flags`",
        ),
        ("dup2]\nparams.3 = 'frees'", "`dup2` names parameter 3, but no call passes more than 2 arguments"),
        (
            "dup2]\nparams.fd = 'reads'",
            "`dup2` names a parameter `fd`, but no Rust declaration of the function was read; give a position",
        ),
    ] {
        let sandbox = package(CALLS, &format!("# ours\n[contracts.{contract}\n"));
        assert_eq!(warnings(&sandbox, ""), [format!("finalint.toml:2:12: the contract for {mistake}")]);
    }
}

#[test]
fn json_has_the_warning_and_one_file_of_a_lone_package_gets_it() {
    let sandbox = package(CALLS, "[contracts]\ndoc_opne = {}\n");
    let warning = &sandbox.json("src/lib.rs")["warnings"][0];
    assert_eq!((text(&warning["path"]), &warning["line"]), ("finalint.toml", &2.into()));
    assert!(text(&warning["message"]).ends_with("did you mean `doc_open`?"));
}

#[test]
fn variadic_functions_patterns_and_names_are_no_mistakes() {
    let config = "[contracts]\ndoc_log.params.5 = 'reads'\n'doc_*'.params.3 = 'reads'\ndoc_open.params.out = 'reads'\n\
                  doc_close_v2.params.last = 'frees'\ndup2.params = { 2 = 'reads', 3 = 'reads' }\n";
    assert_eq!(warnings(&package(CALLS, config), ""), NONE);
}

#[test]
fn a_call_that_is_not_written_in_the_packages_rust_counts() {
    let library = r#"
unsafe extern "C" {
    fn outer();
    fn as_value(p: *mut u8);
    fn in_table();
    fn in_macro();
    pub fn for_users();
}
const TABLE: [unsafe extern "C" fn(); 1] = [in_table];
unsafe fn ported(p: *mut u8) {}
pub unsafe fn run(p: *mut u8, keep: fn(unsafe extern "C" fn(*mut u8))) {
    outer();
    keep(as_value);
    ported(p);
    unknown! { x => in_macro() }
    helper::used();
}
"#;
    let names = "in_c in_dead_c as_value in_table in_macro for_users ported in_dependency in_idle_dependency";
    let config: String = names.split(' ').map(|name| format!("[contracts.{name}]\n")).collect();
    let sandbox = package(library, &config);
    sandbox.write("Cargo.toml", format!("{MANIFEST}helper.path = 'helper'\n"));
    sandbox.write("src/outer.c", "void outer(void) { in_c(); }\nvoid dead(void) { in_dead_c(); }\n");
    sandbox.write("helper/Cargo.toml", "package.name = 'helper'");
    sandbox.write("helper/finalint.toml", "");
    let helper = "extern \"C\" { fn in_dependency(); fn in_idle_dependency(); }\n\
                  pub unsafe fn used() { in_dependency() }\npub unsafe fn idle() { in_idle_dependency() }\n";
    sandbox.write("helper/src/lib.rs", helper);
    assert_eq!(warnings(&sandbox, ""), NONE);
    sandbox.write("finalint.toml", "[contracts.dead]\n[contracts.run]\n");
    let idle = warnings(&sandbox, "");
    assert!(matches!(&idle[..], [only] if only.contains("`dead` matches no call")), "{idle:?}");
}

#[test]
fn a_dependency_that_was_not_read_may_have_the_call() {
    let sandbox = package(CALLS, "[contracts.doc_free]\n[contracts.doc_opne]\n");
    sandbox.write("Cargo.toml", format!("{MANIFEST}doc-sys = '1'\n"));
    for arguments in ["", "--no-deps"] {
        let slips = warnings(&sandbox, arguments);
        assert!(matches!(&slips[..], [only] if only.contains("`doc_opne`")), "{slips:?}");
    }
}

#[test]
fn generated_bindings_may_declare_the_function_for_users() {
    let sandbox = package("include!(concat!(env!(\"OUT_DIR\"), \"/bindings.rs\"));", "[contracts.doc_free]\n");
    assert_eq!(warnings(&sandbox, ""), NONE);
    sandbox.write("src/lib.rs", "");
    assert_eq!(warnings(&sandbox, "").len(), 1);
}

fn workspace(config: &str) -> Sandbox {
    Sandbox::new(&[
        ("Cargo.toml", "workspace.members = ['a', 'b']"),
        ("finalint.toml", config),
        ("a/Cargo.toml", &MANIFEST.replace("demo", "a")),
        ("a/src/lib.rs", CALLS),
        ("b/Cargo.toml", &MANIFEST.replace("demo", "b")),
        ("b/src/lib.rs", &LEAK.replace("text.set_final(libc::free);", "")),
    ])
}

#[test]
fn a_roots_contract_is_for_any_member_and_a_part_cannot_judge_it() {
    let sandbox = workspace("[contracts.renew]\n[contracts.doc_open]\n[contracts.renwe]\n");
    let typo = "finalint.toml:3:12: the contract for `renwe` matches no call; did you mean `renew`?";
    assert_eq!(warnings(&sandbox, ""), [typo]);
    sandbox.write("ci/lint.toml", sandbox.read("finalint.toml"));
    for part in ["a", "b/src/lib.rs", "a --config finalint.toml", "a --config ci/lint.toml"] {
        assert_eq!(warnings(&sandbox, part), NONE, "{part}");
    }
    assert_eq!(warnings(&sandbox, "--config ci/lint.toml").len(), 1);
}

#[test]
fn a_members_configuration_that_hides_a_needed_contract_is_named() {
    let sandbox = workspace("[contracts.renew]\n[contracts.doc_open]\n");
    sandbox.write("b/finalint.toml", "min-confidence = 'certain'");
    let hidden = "finalint.toml:1:12: the contract for `renew` is hidden by b/finalint.toml, whose package calls \
                  `renew`; add `extend = \"../finalint.toml\"` there";
    assert_eq!(warnings(&sandbox, ""), [hidden]);
    assert_eq!(warnings(&sandbox, "b"), [hidden]);
    let own = sandbox.read("b/finalint.toml");
    sandbox.write("b/finalint.toml", format!("extend = '../finalint.toml'\n{own}"));
    assert_eq!(warnings(&sandbox, ""), NONE);
    sandbox.write("b/finalint.toml", own);
    sandbox.write("b/finalint.toml", "contracts.renew.params.1 = 'replaces'");
    assert_eq!(warnings(&sandbox, ""), NONE);
}
