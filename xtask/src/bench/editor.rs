//! Plays an editor, and times each edit until its diagnostics arrive.

use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use lsp_server::{Message, Notification, Request};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::syntax::{Rust, rust_files};
use crate::corpus;

const FILES: usize = 20;
const EDITS_IN_EACH: usize = 10;

/// The seconds that each edit took. An edit adds a statement to a function with `unsafe` in it.
pub(super) fn latencies(finalint: &Path, package: &Path) -> Result<Vec<f64>> {
    let (mut rng, mut rust) = (Rng::with_seed(0), Rust::new()?);
    let mut files = rust_files(&package.join("src"))?;
    rng.shuffle(&mut files);
    let mut server = Server::start(finalint, package)?;
    let mut latencies = Vec::new();
    for file in files {
        let (uri, text) = (uri(&file), corpus::read(&file)?);
        let bodies = rust.unsafe_bodies(&text)?;
        if bodies.is_empty() {
            continue;
        }
        let document = json!({"uri": uri, "languageId": "rust", "version": 0, "text": text});
        server.notify("textDocument/didOpen", json!({"textDocument": document}))?;
        server.await_diagnostics(&uri, 0)?;
        for version in 1..=EDITS_IN_EACH {
            let (before, after) = text.split_at(bodies[rng.usize(..bodies.len())]);
            let change = json!({
                "textDocument": {"uri": uri, "version": version},
                "contentChanges": [{"text": format!("{before}\nlet _edit = {version};{after}")}],
            });
            let start = Instant::now();
            server.notify("textDocument/didChange", change)?;
            server.await_diagnostics(&uri, version)?;
            latencies.push(start.elapsed().as_secs_f64());
        }
        if latencies.len() == FILES * EDITS_IN_EACH {
            break;
        }
    }
    ensure!(!latencies.is_empty(), "{} has no function to edit", package.display());
    Ok(latencies)
}

fn uri(path: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/');
    format!("file://{}", percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED))
}

struct Server {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Server {
    fn start(finalint: &Path, package: &Path) -> Result<Server> {
        let mut command = Command::new(finalint);
        command.args(["server", "--no-deps"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().with_context(|| format!("cannot run {}", finalint.display()))?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let mut server = Server { child, input, output: BufReader::new(output) };
        let hello = json!({"capabilities": {}, "rootUri": uri(package)});
        Message::from(Request::new(1.into(), "initialize".to_owned(), hello)).write(&mut server.input)?;
        while !matches!(server.receive()?, Message::Response(_)) {}
        server.notify("initialized", json!({}))?;
        Ok(server)
    }

    fn notify(&mut self, method: &str, parameters: Value) -> Result<()> {
        Ok(Message::from(Notification::new(method.to_owned(), parameters)).write(&mut self.input)?)
    }

    fn receive(&mut self) -> Result<Message> {
        Message::read(&mut self.output)?.context("the server stopped")
    }

    fn await_diagnostics(&mut self, uri: &str, version: usize) -> Result<()> {
        loop {
            if let Message::Notification(Notification { method, params }) = self.receive()?
                && method == "textDocument/publishDiagnostics"
                && params["uri"] == uri
                && params["version"] == version
            {
                return Ok(());
            }
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // It may have stopped already, and has nothing to save.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
