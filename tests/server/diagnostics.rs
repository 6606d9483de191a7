//! Diagnostics follow the editor and the disk.

use serde_json::json;

use crate::client::Client;
use crate::sandbox::*;

#[test]
fn diagnostics_follow_unsaved_text_and_equal_the_command_line() {
    let sandbox = Sandbox::package("");
    let mut client = Client::start(&sandbox, json!({}));
    client.open("src/lib.rs", "");
    for (end, _) in LEAK.match_indices([' ', '(']) {
        client.change("src/lib.rs", &LEAK[..end]);
        client.settle();
    }
    client.change("src/lib.rs", LEAK);
    let [diagnostic] = &client.diagnostics("src/lib.rs")[..] else {
        panic!("not one diagnostic: {:?}", client.published);
    };
    assert_eq!(client.published[&client.uri("src/lib.rs")]["version"], client.version);
    client.close("src/lib.rs");
    assert!(client.diagnostics("src/lib.rs").is_empty());

    sandbox.write("src/lib.rs", LEAK);
    let finding = &sandbox.json("")["findings"][0];
    assert_eq!((&diagnostic["code"], &diagnostic["message"]), (&finding["rule"], &finding["message"]));
    assert_eq!(diagnostic["range"]["start"], json!({"line": 8, "character": 8}));
    assert_eq!(list(&diagnostic["relatedInformation"]).len(), list(&finding["trace"]).len());
}

#[test]
fn an_edit_in_one_file_updates_another() {
    let sandbox = Sandbox::package(CALLER);
    sandbox.write("src/helper.rs", HELPER);
    let mut client = Client::start(&sandbox, json!({}));
    client.open("src/helper.rs", HELPER);
    assert_eq!(client.diagnostics("src/lib.rs").len(), 1);
    client.change("src/helper.rs", &HELPER.replace(FINALISE, ""));
    // With no finaliser nothing is overwritten, but what C writes is never freed.
    let diagnostics = client.diagnostics("src/lib.rs");
    assert!(!diagnostics.is_empty() && diagnostics.iter().all(|it| it["code"] == "never-finalised"), "{diagnostics:?}");
}

#[test]
fn changes_on_disk_are_picked_up() {
    let sandbox = Sandbox::package(LEAK);
    let mut client = Client::start(&sandbox, json!({}));
    client.open("src/lib.rs", LEAK);
    assert_eq!(client.diagnostics("src/lib.rs").len(), 1);
    // No message is sent: the server notices by itself.
    sandbox.write("src/renew.c", READS);
    assert_eq!(client.receive()["params"]["diagnostics"], json!([]));
    sandbox.remove("src/renew.c");
    assert!(text(&client.diagnostics("src/lib.rs")[0]["message"]).ends_with("(possible)"));
    sandbox.write("finalint.toml", "rules.overwritten-by-call = 'warn'");
    assert_eq!(client.diagnostics("src/lib.rs")[0]["severity"], 2);
    sandbox.write("c/new.c", READS);
    assert!(client.diagnostics("src/lib.rs").is_empty());
}

#[test]
fn columns_are_in_the_negotiated_encoding() {
    let source = LEAK.replace(CALL, &format!("/*é𝄞*/{CALL}")).replace('\n', "\r\n");
    let sandbox = Sandbox::new(&[]);
    for (encoding, column) in [("utf-8", 18), ("utf-16", 15), ("utf-32", 14)] {
        let mut client = Client::start(&sandbox, json!({"general": {"positionEncodings": [encoding]}}));
        client.open("in no package.rs", &source);
        let start = json!({"line": 8, "character": column});
        assert_eq!(client.diagnostics("in no package.rs")[0]["range"]["start"], start);
        client.edit("in no package.rs", json!({"range": {"start": start, "end": start}, "text": "  "}));
        assert_eq!(client.diagnostics("in no package.rs")[0]["range"]["start"]["character"], column + 2);
    }
}

#[test]
fn every_lone_cr_ends_a_line_in_the_editor() {
    let sandbox = Sandbox::package("");
    let mut client = Client::start(&sandbox, json!({}));
    for source in [format!("// A comment.\n{LEAK}").replace('\n', "\r"), format!("/* stray */\r{LEAK}")] {
        client.open("src/lib.rs", &source);
        let start = json!({"line": 9, "character": 8});
        assert_eq!(client.diagnostics("src/lib.rs")[0]["range"]["start"], start);
        client.edit("src/lib.rs", json!({"range": {"start": start, "end": start}, "text": "  "}));
        assert_eq!(client.diagnostics("src/lib.rs")[0]["range"]["start"], json!({"line": 9, "character": 10}));
    }
}

#[cfg(unix)]
#[test]
fn files_are_named_through_the_link_that_the_editor_uses() {
    let sandbox = Sandbox::new(&[("real/Cargo.toml", MANIFEST), ("real/src/lib.rs", CALLER)]);
    std::os::unix::fs::symlink("real", sandbox.path("link")).unwrap();
    let mut client = Client::start(&sandbox, json!({}));
    client.open("link/src/helper.rs", HELPER);
    assert_eq!(client.diagnostics("link/src/lib.rs").len(), 1);
}

#[cfg(unix)]
#[test]
fn a_file_that_is_open_under_two_names_has_its_diagnostics_under_both() {
    let sandbox = Sandbox::new(&[("real/Cargo.toml", MANIFEST), ("real/src/lib.rs", "")]);
    std::os::unix::fs::symlink("real", sandbox.path("link")).unwrap();
    let (real, link) = ("real/src/lib.rs", "link/src/lib.rs");
    let mut client = Client::start(&sandbox, json!({}));
    let lines = |client: &mut Client| {
        [real, link].map(|name| client.diagnostics(name).first().and_then(|it| it["range"]["start"]["line"].as_u64()))
    };
    client.open(real, LEAK);
    client.open(link, LEAK);
    assert_eq!(lines(&mut client), [Some(8), Some(8)]);
    for name in [real, link] {
        assert!(client.actions(name, 8)[0]["edit"]["changes"][client.uri(name)].is_array());
    }

    // The text that was edited last is the one that is checked, so no edit is known to fit the other.
    client.change(real, &format!("\n{LEAK}"));
    assert_eq!(lines(&mut client), [Some(9), Some(8)]);
    assert!(client.actions(link, 8).is_empty() && client.actions(link, 9).is_empty());
    client.close(real);
    assert_eq!(lines(&mut client), [None, Some(8)]);
    assert!(!client.actions(link, 8).is_empty());
}

#[test]
fn declared_files_get_diagnostics_wherever_they_are() {
    let sandbox = Sandbox::new(&[
        (".git/HEAD", ""),
        (".gitignore", "target\nhidden.rs"),
        ("Cargo.toml", "workspace.members = ['crates/*']"),
        ("crates/target/Cargo.toml", &format!("{MANIFEST}[lib]\npath = '../../src/lib.rs'")),
        ("src/lib.rs", "mod hidden;"),
        ("src/hidden.rs", LEAK),
    ]);
    let mut client = Client::start(&sandbox, json!({}));
    client.open("src/lib.rs", "mod hidden;");
    assert_eq!(client.diagnostics("src/hidden.rs").len(), 1);
    client.change("src/lib.rs", "");
    assert!(client.diagnostics("src/hidden.rs").is_empty());
}

#[test]
fn a_patch_that_appears_in_cargo_s_configuration_is_picked_up() {
    let sandbox = Sandbox::new(&[
        ("app/Cargo.toml", &format!("{MANIFEST}sys = '1'")),
        ("app/src/lib.rs", LEAK),
        ("sys/Cargo.toml", "package = { name = 'sys', version = '1.0.0' }"),
        ("sys/renew.c", READS),
    ]);
    let mut client = Client::start(&sandbox, json!({}));
    client.open("app/src/lib.rs", LEAK);
    assert_eq!(client.diagnostics("app/src/lib.rs").len(), 1);
    sandbox.write(".cargo/config.toml", "patch.crates-io.sys.path = 'sys'");
    assert!(client.diagnostics("app/src/lib.rs").is_empty());
}

#[test]
fn a_dependency_is_read_once_it_is_fetched() {
    let library = "pub fn run(text: std::ffi::CString) { unsafe { text_sys::done(text.as_ptr() as *mut u8) } }";
    let lock = "[[package]]\nname = 'text-sys'\nversion = '1.0.0'\nsource = 'sparse+https://ours.test/'";
    let sandbox = Sandbox::new(&[
        ("app/Cargo.toml", &format!("{MANIFEST}text-sys = {{ version = '1', registry = 'ours' }}")),
        ("app/Cargo.lock", lock),
        ("app/src/lib.rs", library),
        (&format!("{CARGO_HOME}/env"), ""),
    ]);
    let mut client = Client::start(&sandbox, json!({}));
    client.open("app/src/lib.rs", library);
    assert!(client.diagnostics("app/src/lib.rs").is_empty());

    let folder = format!("{CARGO_HOME}/registry/src/ours.test-0123/text-sys-1.0.0");
    sandbox.write(&format!("{folder}/src/lib.rs"), "extern { pub fn done(p: *mut u8); }");
    sandbox.write(&format!("{folder}/text.c"), "void done(char *p) { free(p); }");
    sandbox.write(&format!("{folder}/Cargo.toml"), "[package]\nname = 'text-sys'");
    assert_eq!(client.diagnostics("app/src/lib.rs").len(), 1);
}
