//! Code actions and hovers.

use serde_json::{Value, json};

use crate::client::Client;
use crate::sandbox::*;

/// The edit of the action whose title has `words`, or else of the preferred one.
fn edit(client: &mut Client, name: &str, words: Option<&str>) -> Value {
    let range = client.diagnostics(name)[0]["range"].clone();
    let params = json!({"textDocument": {"uri": client.uri(name)}, "range": range, "context": {"diagnostics": []}});
    let actions = client.request("textDocument/codeAction", params)["result"].take();
    let wanted = |it: &&Value| words.map_or(it["isPreferred"] == true, |words| text(&it["title"]).contains(words));
    list(&actions).iter().find(wanted).expect("the action")["edit"].clone()
}

fn apply(client: &mut Client, name: &str, edits: &Value) {
    for edit in list(edits).iter().rev() {
        client.edit(name, json!({"range": edit["range"], "text": edit["newText"]}));
    }
}

#[test]
fn the_fix_clears_the_diagnostics() {
    let sandbox = Sandbox::example();
    let mut client = Client::start(&sandbox, json!({}));
    client.open("src/main.rs", EXAMPLE);
    let edits = edit(&mut client, "src/main.rs", None)["changes"][client.uri("src/main.rs")].take();
    apply(&mut client, "src/main.rs", &edits);
    assert!(client.diagnostics("src/main.rs").is_empty());
}

#[test]
fn the_suppression_clears_the_diagnostic() {
    let sandbox = Sandbox::package("");
    let mut client = Client::start(&sandbox, json!({}));
    client.open("src/lib.rs", &LEAK.replace('\n', "\r\n"));
    let edits = edit(&mut client, "src/lib.rs", Some("Allow"))["changes"][client.uri("src/lib.rs")].take();
    assert_eq!(edits[0]["newText"], "        // finalint: allow(overwritten-by-call) TODO: say why\r\n");
    apply(&mut client, "src/lib.rs", &edits);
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
    apply(&mut client, "finalint.toml", &changes[1]["edits"]);
    assert!(!text(&client.diagnostics("src/lib.rs")[0]["message"]).ends_with("(possible)"));

    client.change("finalint.toml", "exclude = []");
    let changes = edit(&mut client, "src/lib.rs", Some("clears"))["documentChanges"].take();
    assert_eq!(changes[0]["textDocument"]["version"], client.version);
    apply(&mut client, "finalint.toml", &changes[0]["edits"]);
    assert!(client.diagnostics("src/lib.rs").is_empty());
}

#[test]
fn a_hover_over_a_finding_shows_the_page() {
    let sandbox = Sandbox::package("");
    let mut client = Client::start(&sandbox, json!({}));
    client.open("src/lib.rs", LEAK);
    let mut hover = |line| {
        let position = json!({"line": line, "character": 10});
        let params = json!({"textDocument": {"uri": client.uri("src/lib.rs")}, "position": position});
        client.request("textDocument/hover", params)["result"].take()
    };
    let page = sandbox.run("explain overwritten-by-call").stdout;
    assert!(text(&hover(8)["contents"]["value"]).ends_with(&page));
    assert_eq!(hover(0), Value::Null);
}

#[test]
fn a_hover_shows_the_code_in_a_help_as_code_and_its_sentences_as_text() {
    let sandbox = Sandbox::package("");
    let mut client = Client::start(&sandbox, json!({}));
    client.open("src/lib.rs", LIFECYCLE);
    let diagnostics = client.diagnostics("src/lib.rs");
    assert_eq!(diagnostics.iter().map(|it| &it["severity"]).collect::<Vec<_>>(), [2; 3].map(Value::from).each_ref());
    let position = json!({"line": 17, "character": 20});
    let params = json!({"textDocument": {"uri": client.uri("src/lib.rs")}, "position": position});
    let hover = client.request("textDocument/hover", params);
    let shown = text(&hover["result"]["contents"]["value"]);
    assert!(shown.contains("freed memory:\n\n```rust\nfn misuse"), "{shown}");
    assert!(shown.contains("}\n```\n\nmake the result borrow:\n\n```rust\nfn view<'owner>"), "{shown}");
}
