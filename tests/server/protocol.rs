//! The life cycle, and clients that get it wrong.

use serde_json::{Value, json};

use crate::client::Client;
use crate::sandbox::*;

#[test]
fn the_life_cycle_is_enforced() {
    let sandbox = Sandbox::new(&[]);
    let mut client = Client::spawn(&sandbox);
    assert_eq!(client.request("shutdown", Value::Null)["error"]["code"], -32002);
    let general = json!({"general": {"positionEncodings": ["utf-7", "utf-32", "utf-8"]}});
    let answer = client.request("initialize", json!({"capabilities": general}));
    assert_eq!(answer["result"]["capabilities"]["positionEncoding"], "utf-32");
    assert_eq!(client.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    assert_eq!(client.request("textDocument/hover", json!({}))["error"]["code"], -32600);
    assert_eq!(client.exit(), Some(0));
    assert_eq!(Client::start(&sandbox, json!({})).exit(), Some(1));
}

#[test]
fn malformed_messages_do_not_stop_the_server() {
    let sandbox = Sandbox::package("");
    let mut client = Client::start(&sandbox, Value::Null);
    for (body, code) in [("{", -32700), ("[]", -32600), (r#"{"id": 4, "method": 5}"#, -32600)] {
        client.send(body);
        assert_eq!(client.response()["error"]["code"], code, "{body}");
    }
    client.send_raw(b"Content-Length: many\r\n\r\n{\xff}Content-Length: 99999999999999\r\n\r\n{}");
    client.notify("textDocument/didOpen", json!({"textDocument": 1}));
    client.change("never opened.rs", "");
    assert_eq!(client.request("textDocument/hover", json!([]))["error"]["code"], -32602);
    assert_eq!(client.request("no/such", json!({}))["error"]["code"], -32601);
    let untitled = json!({"uri": "untitled:1", "version": 7, "text": "fn"});
    client.notify("textDocument/didOpen", json!({"textDocument": untitled}));
    client.open("src/lib.rs", "é");
    let range = json!({"start": {"line": 9, "character": 9}, "end": {"line": 0, "character": 1}});
    client.edit("src/lib.rs", json!({"range": range, "text": "("}));
    client.settle();
    assert_eq!(client.published["untitled:1"]["diagnostics"], json!([]));
    assert_eq!(client.published[&client.uri("src/lib.rs")]["version"], client.version);
}

/// Which of them are cancelled in time depends on the threads. `src/server/tests.rs` fixes each order.
#[test]
fn in_a_burst_of_edits_each_request_has_one_answer_and_the_last_text_its_diagnostics() {
    const EDITS: u64 = 40;
    let sandbox = Sandbox::package("");
    let mut client = Client::start(&sandbox, json!({}));
    client.open("src/lib.rs", "");
    for id in 1..=EDITS {
        client.change("src/lib.rs", &("\n".repeat(id as usize) + LEAK));
        let start = json!({"line": 8 + id, "character": 0});
        let params =
            json!({"textDocument": {"uri": client.uri("src/lib.rs")}, "range": {"start": start, "end": start}});
        client.send(&json!({"id": id, "method": "textDocument/codeAction", "params": params}).to_string());
        if id % 3 == 0 {
            client.notify("$/cancelRequest", json!({"id": id}));
        }
    }
    for id in 1..=EDITS {
        let answer = client.response();
        assert_eq!(answer["id"], id);
        match answer["error"]["code"].as_i64() {
            Some(code) => assert!(id < EDITS && matches!(code, -32800 | -32801), "{answer}"),
            None => assert_eq!(answer["result"][0]["diagnostics"][0]["range"]["start"]["line"], 8 + id),
        }
    }
    assert_eq!(client.diagnostics("src/lib.rs")[0]["range"]["start"]["line"], 8 + EDITS);
}

#[test]
fn a_bad_configuration_is_shown_once_and_where_it_is() {
    let sandbox = Sandbox::package("");
    sandbox.write("finalint.toml", "\nexclud = []");
    let mut client = Client::start(&sandbox, json!({}));
    client.open("src/lib.rs", "");
    let diagnostics = client.diagnostics("finalint.toml");
    assert_eq!(diagnostics[0]["range"]["end"], json!({"line": 1, "character": 6}));
    client.change("src/lib.rs", " ");
    client.open("finalint.toml", "exclude = []");
    assert!(client.diagnostics("finalint.toml").is_empty());
    assert!(matches!(&client.shown[..], [once] if once.contains("`exclude`")));
}
