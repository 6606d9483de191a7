//! The client is sent only what it says that it can use.

use serde_json::{Value, json};

use crate::client::Client;
use crate::sandbox::*;

const LIB: &str = "src/lib.rs";

/// A client with these capabilities and no others, which has the diagnostic of the leak. Also what the server offers.
fn with_leak(sandbox: &Sandbox, capabilities: Value) -> (Client<'_>, Value) {
    let mut client = Client::spawn(sandbox);
    let offered = client.request("initialize", json!({"capabilities": capabilities}))["result"]["capabilities"].take();
    client.open(LIB, LEAK);
    while client.published.is_empty() {
        client.receive();
    }
    (client, offered)
}

#[test]
fn a_hover_is_in_the_format_that_the_client_prefers() {
    let sandbox = Sandbox::new(&[("Cargo.toml", MANIFEST)]);
    for (formats, kind) in [
        (Value::Null, "plaintext"),
        (json!(["plaintext", "markdown"]), "plaintext"),
        (json!(["html", "markdown", "plaintext"]), "markdown"),
    ] {
        let (mut client, _) = with_leak(&sandbox, json!({"textDocument": {"hover": {"contentFormat": formats}}}));
        let contents = client.hover(LIB, 8, 10)["contents"].take();
        assert_eq!(contents["kind"], kind);
        assert_eq!(text(&contents["value"]).contains("```\n[contracts.renew]"), kind == "markdown", "{contents}");
    }
}

#[test]
fn a_client_that_takes_only_commands_is_asked_to_apply_the_edit() {
    let sandbox = Sandbox::package("");
    let (mut client, offered) = with_leak(&sandbox, json!({"workspace": {"applyEdit": true}}));
    assert_eq!(offered["codeActionProvider"], true);
    let fix = client.actions(LIB, 8).remove(0);
    assert_eq!(offered["executeCommandProvider"]["commands"], json!([fix["command"]]));
    assert_eq!(fix.get("edit"), None);

    let asked = client.request("workspace/executeCommand", fix.clone());
    assert_eq!(asked["method"], "workspace/applyEdit");
    assert_eq!(client.response().get("result"), Some(&Value::Null));
    client.apply(LIB, &asked["params"]["edit"]["changes"][client.uri(LIB)]);
    client.send(&json!({"id": asked["id"], "result": {"applied": true}}).to_string());
    assert!(client.diagnostics(LIB).is_empty());

    assert_eq!(client.request("workspace/executeCommand", fix)["error"]["code"], -32801, "the text has changed");
    assert_eq!(client.request("workspace/executeCommand", json!({"command": "other"}))["error"]["code"], -32602);
}

#[test]
fn a_client_that_can_apply_no_edit_gets_no_actions() {
    let sandbox = Sandbox::package("");
    let (mut client, offered) = with_leak(&sandbox, json!({}));
    assert_eq!((offered.get("codeActionProvider"), client.actions(LIB, 8)), (None, Vec::new()));
}

#[test]
fn what_a_client_does_not_take_is_left_out() {
    let sandbox = Sandbox::package("");
    let document =
        json!({"codeAction": {"codeActionLiteralSupport": {}}, "publishDiagnostics": {"relatedInformation": false}});
    let (mut client, _) = with_leak(&sandbox, json!({"textDocument": document}));
    let fix = client.actions(LIB, 8).remove(0);
    assert!(fix["edit"]["changes"].is_object() && fix.get("isPreferred").is_none(), "{fix}");
    assert_eq!(client.diagnostics(LIB)[0].get("relatedInformation"), None);
}

#[test]
fn a_contract_that_needs_a_new_file_is_offered_only_to_a_client_that_can_make_one() {
    let sandbox = Sandbox::new(&[("Cargo.toml", MANIFEST)]);
    let contracts = |edits: Value| {
        let mut client = Client::start(&sandbox, json!({"workspace": {"workspaceEdit": edits}}));
        client.open(LIB, LEAK);
        let actions = client.actions(LIB, 8).into_iter().filter(|it| text(&it["title"]).contains("contract"));
        actions.map(|it| it["edit"]["documentChanges"][0]["kind"].clone()).collect::<Vec<_>>()
    };
    assert!(contracts(json!({"documentChanges": true, "resourceOperations": ["rename"]})).is_empty());
    assert_eq!(contracts(json!({"resourceOperations": ["create"]})), ["create"; 2]);
    sandbox.write("finalint.toml", "");
    assert_eq!(contracts(json!({})).len(), 2);
}
