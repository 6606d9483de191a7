//! Just enough of an editor.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};

use crate::sandbox::{FINALINT, Sandbox, list, text};

/// Only a server that has hung takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Client<'a> {
    sandbox: &'a Sandbox,
    server: Child,
    inbox: Receiver<Value>,
    /// The latest `publishDiagnostics` for each URI.
    pub(crate) published: BTreeMap<String, Value>,
    /// The text of each `showMessage`.
    pub(crate) shown: Vec<String>,
    pub(crate) version: i64,
}

impl<'a> Client<'a> {
    pub(crate) fn spawn(sandbox: &'a Sandbox) -> Client<'a> {
        let mut command = sandbox.command(FINALINT);
        command.arg("server").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, inbox) = mpsc::channel();
        thread::spawn(move || while read(&mut output).is_some_and(|it| sender.send(it).is_ok()) {});
        Client { sandbox, server, inbox, published: BTreeMap::new(), shown: Vec::new(), version: 0 }
    }

    /// Besides `capabilities`, the client takes code actions and Markdown.
    pub(crate) fn start(sandbox: &'a Sandbox, mut capabilities: Value) -> Client<'a> {
        let literals = json!({"codeActionKind": {"valueSet": ["quickfix"]}});
        capabilities["textDocument"] = json!({
            "codeAction": {"codeActionLiteralSupport": literals, "isPreferredSupport": true},
            "hover": {"contentFormat": ["markdown"]},
        });
        let mut client = Client::spawn(sandbox);
        client.request("initialize", json!({"capabilities": capabilities}));
        client.notify("initialized", json!({}));
        client
    }

    pub(crate) fn uri(&self, name: &str) -> String {
        const ESCAPED: &AsciiSet = &CONTROLS.add(b' ');
        let path = self.sandbox.path(name);
        format!("file://{}", utf8_percent_encode(path.to_str().unwrap(), ESCAPED))
    }

    pub(crate) fn send_raw(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub(crate) fn send(&mut self, body: &str) {
        self.send_raw(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// The whole response.
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.send(&request.to_string());
        self.response()
    }

    pub(crate) fn response(&mut self) -> Value {
        loop {
            let message = self.receive();
            if message.get("id").is_some() {
                return message;
            }
        }
    }

    pub(crate) fn receive(&mut self) -> Value {
        let message = self.inbox.recv_timeout(PATIENCE).expect("a message");
        let params = &message["params"];
        if message["method"] == "textDocument/publishDiagnostics" {
            self.published.insert(text(&params["uri"]).to_owned(), params.clone());
        } else if message["method"] == "window/showMessage" {
            self.shown.push(text(&params["message"]).to_owned());
        }
        message
    }

    /// The server looks at the disk, and publishes all that it owes, before it answers a request for code actions.
    pub(crate) fn settle(&mut self) {
        self.actions("no such file", 0);
    }

    pub(crate) fn actions(&mut self, name: &str, line: u64) -> Vec<Value> {
        let start = json!({"line": line, "character": 0});
        let (document, range) = (json!({"uri": self.uri(name)}), json!({"start": start, "end": start}));
        let params = json!({"textDocument": document, "range": range, "context": {"diagnostics": []}});
        list(&self.request("textDocument/codeAction", params)["result"]).to_vec()
    }

    pub(crate) fn hover(&mut self, name: &str, line: u64, character: u64) -> Value {
        let position = json!({"line": line, "character": character});
        let params = json!({"textDocument": {"uri": self.uri(name)}, "position": position});
        self.request("textDocument/hover", params)["result"].take()
    }

    pub(crate) fn apply(&mut self, name: &str, edits: &Value) {
        for edit in list(edits).iter().rev() {
            self.edit(name, json!({"range": edit["range"], "text": edit["newText"]}));
        }
    }

    pub(crate) fn open(&mut self, name: &str, text: &str) {
        self.version += 1;
        let document = json!({"uri": self.uri(name), "version": self.version, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub(crate) fn edit(&mut self, name: &str, change: Value) {
        self.version += 1;
        let document = json!({"uri": self.uri(name), "version": self.version});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
    }

    pub(crate) fn change(&mut self, name: &str, text: &str) {
        self.edit(name, json!({"text": text}));
    }

    pub(crate) fn close(&mut self, name: &str) {
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    pub(crate) fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.settle();
        let published = self.published.get(&self.uri(name));
        published.map_or(Vec::new(), |it| list(&it["diagnostics"]).to_vec())
    }

    /// Ends the server with `exit`, and returns its status.
    pub(crate) fn exit(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn read(output: &mut impl std::io::BufRead) -> Option<Value> {
    let mut header = String::new();
    output.read_line(&mut header).ok()?;
    output.read_line(&mut header).ok()?;
    let length = header.strip_prefix("Content-Length: ")?.trim().parse();
    let mut body = vec![0; length.ok()?];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
