//! Code actions and hovers.

use serde_json::{Value, json};

use crate::client::Client;
use crate::sandbox::*;

/// The edit of the action whose title has `words`, or else of the preferred one.
fn edit(client: &mut Client, name: &str, words: Option<&str>) -> Value {
    let line = client.diagnostics(name)[0]["range"]["start"]["line"].as_u64().unwrap();
    let actions = client.actions(name, line);
    let wanted = |it: &&Value| words.map_or(it["isPreferred"] == true, |words| text(&it["title"]).contains(words));
    actions.iter().find(wanted).expect("the action")["edit"].clone()
}

#[test]
fn the_fix_clears_the_diagnostics() {
    let sandbox = Sandbox::example();
    let mut client = Client::start(&sandbox, json!({}));
    client.open("src/main.rs", EXAMPLE);
    let edits = edit(&mut client, "src/main.rs", None)["changes"][client.uri("src/main.rs")].take();
    client.apply("src/main.rs", &edits);
    assert!(client.diagnostics("src/main.rs").is_empty());
}

#[test]
fn the_fix_of_a_file_with_lone_crs_is_in_place_and_has_them_too() {
    let sandbox = Sandbox::example();
    let mut client = Client::start(&sandbox, json!({}));
    client.open("src/main.rs", &EXAMPLE.replace('\n', "\r"));
    let edits = edit(&mut client, "src/main.rs", None)["changes"][client.uri("src/main.rs")].take();
    let inserted: String = list(&edits).iter().map(|edit| text(&edit["newText"])).collect();
    assert!(inserted.contains('\r') && !inserted.contains('\n'), "{inserted:?}");
    client.apply("src/main.rs", &edits);
    assert!(client.diagnostics("src/main.rs").is_empty());
}

#[test]
fn the_suppression_clears_the_diagnostic() {
    let sandbox = Sandbox::package("");
    let mut client = Client::start(&sandbox, json!({}));
    client.open("src/lib.rs", &LEAK.replace('\n', "\r\n"));
    let edits = edit(&mut client, "src/lib.rs", Some("Allow"))["changes"][client.uri("src/lib.rs")].take();
    assert_eq!(edits[0]["newText"], "        // finalint: allow(overwritten-by-call) TODO: say why\r\n");
    client.apply("src/lib.rs", &edits);
    assert!(client.diagnostics("src/lib.rs").is_empty());
}

#[test]
fn a_contract_goes_into_a_new_or_an_existing_configuration() {
    let sandbox = Sandbox::new(&[("Cargo.toml", MANIFEST)]);
    let edits = json!({"documentChanges": true, "resourceOperations": ["create"]});
    let mut client = Client::start(&sandbox, json!({"workspace": {"workspaceEdit": edits}}));
    client.open("src/lib.rs", LEAK);
    let changes = edit(&mut client, "src/lib.rs", Some("confirms"))["documentChanges"].take();
    assert_eq!((text(&changes[0]["kind"]), text(&changes[0]["uri"])), ("create", &*client.uri("finalint.toml")));
    client.open("finalint.toml", "");
    client.apply("finalint.toml", &changes[1]["edits"]);
    assert!(!text(&client.diagnostics("src/lib.rs")[0]["message"]).ends_with("(possible)"));

    client.change("finalint.toml", "exclude = []");
    let changes = edit(&mut client, "src/lib.rs", Some("clears"))["documentChanges"].take();
    assert_eq!(changes[0]["textDocument"]["version"], client.version);
    client.apply("finalint.toml", &changes[0]["edits"]);
    assert!(client.diagnostics("src/lib.rs").is_empty());
}

#[test]
fn a_new_configuration_goes_to_the_root_of_the_workspace_if_the_member_would_find_it_there() {
    let sandbox = Sandbox::new(&[
        ("root/Cargo.toml", "workspace.members = ['member', '../tool']"),
        ("root/member/Cargo.toml", MANIFEST),
        ("tool/Cargo.toml", &MANIFEST.replace("[package]", "[package]\nworkspace = '../root'")),
    ]);
    let edits = json!({"documentChanges": true, "resourceOperations": ["create"]});
    let mut client = Client::start(&sandbox, json!({"workspace": {"workspaceEdit": edits}}));
    for (name, file) in [("root/member/src/lib.rs", "root/finalint.toml"), ("tool/src/lib.rs", "tool/finalint.toml")] {
        client.open(name, LEAK);
        let changes = edit(&mut client, name, Some("clears"))["documentChanges"].take();
        assert_eq!(changes[0]["uri"], client.uri(file));
        sandbox.write(file, text(&changes[1]["edits"][0]["newText"]));
        assert!(client.diagnostics(name).is_empty());
    }
}

#[test]
fn a_hover_over_a_finding_shows_the_page() {
    let sandbox = Sandbox::package("");
    let mut client = Client::start(&sandbox, json!({}));
    client.open("src/lib.rs", LEAK);
    client.settle();
    let mut hover = |line| client.hover("src/lib.rs", line, 10);
    let shown = hover(8);
    let shown = text(&shown["contents"]["value"]);
    assert!(shown.contains(finalint_rules::Rule::OverwrittenByCall.summary()) && !shown.contains("//~"), "{shown}");
    assert!(
        shown.contains("- It overwrites the cell at parameter 1.\n- Evidence: its body at src/renew.c:1"),
        "{shown}"
    );
    assert_eq!(hover(0), Value::Null);
}

#[test]
fn a_hover_over_any_c_call_says_what_is_believed_and_why() {
    let sandbox = Sandbox::package("");
    let mut client = Client::start(&sandbox, json!({}));
    let library = "unsafe extern \"C\" { fn acme_show(text: *mut u8); }\n\
                   pub fn show(é: *mut u8) { unsafe {\nlibc::free(libc::malloc(1));\nacme_show(é);\nshow(é) } }\n";
    client.open("src/lib.rs", library);
    assert!(client.diagnostics("src/lib.rs").is_empty());
    let mut says = |line, column, words: &[&str]| {
        let hover = client.hover("src/lib.rs", line, column);
        assert!(words.iter().all(|words| text(&hover["contents"]["value"]).contains(words)), "{hover}");
    };
    says(2, 7, &["of `free`", "a built-in contract"]);
    says(2, 19, &["of `malloc`", "a built-in contract"]);
    says(3, 0, &["of `acme_show`", "assumed to borrow parameter 1", "assumed from src/lib.rs:1"]);
    assert_eq!(client.hover("src/lib.rs", 4, 1), Value::Null);

    sandbox.write("finalint.toml", "contracts.acme_show = {}");
    client.settle();
    let hover = client.hover("src/lib.rs", 3, 0);
    assert!(text(&hover["contents"]["value"]).contains("the contract in finalint.toml"), "{hover}");
}

#[test]
fn a_contract_goes_to_the_manifest_that_has_the_settings() {
    let manifest = format!("{MANIFEST}[package.metadata.finalint]\n");
    let sandbox = Sandbox::new(&[("Cargo.toml", &manifest), ("src/lib.rs", LEAK)]);
    let mut client = Client::start(&sandbox, json!({}));
    client.open("src/lib.rs", LEAK);
    let actions = client.actions("src/lib.rs", 8);
    let clears = actions.iter().find(|action| text(&action["title"]).contains("clears")).unwrap();
    let added = text(&clears["edit"]["changes"][client.uri("Cargo.toml")][0]["newText"]);
    sandbox.write("Cargo.toml", manifest + added);
    assert_eq!(sandbox.findings(""), NONE);
}

#[test]
fn a_hover_shows_the_code_in_a_help_as_code_and_its_sentences_as_text() {
    let sandbox = Sandbox::package("");
    let mut client = Client::start(&sandbox, json!({}));
    client.open("src/lib.rs", LIFECYCLE);
    let diagnostics = client.diagnostics("src/lib.rs");
    assert_eq!(diagnostics.iter().map(|it| &it["severity"]).collect::<Vec<_>>(), [2; 3].map(Value::from).each_ref());
    let hover = client.hover("src/lib.rs", 17, 20);
    let shown = text(&hover["contents"]["value"]);
    assert!(shown.contains("freed memory:\n\n```rust\nfn misuse"), "{shown}");
    assert!(shown.contains("}\n```\n\nmake the result borrow:\n\n```rust\nfn view<'owner>"), "{shown}");
}
