//! Plays an editor, to time each edit until its diagnostics arrive, and to watch the server's memory.

use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use lsp_server::{Message, Notification, Request};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::Bench;
use super::process::percentile;
use super::scaling::Dimension;
use super::syntax::{Rust, rust_files};
use crate::corpus;

const FILES: usize = 20;
const EDITS_IN_EACH: usize = 10;

const EDITS: usize = 2_000;
/// The edits that fill the caches. Growth is measured against the most memory that these took.
const FIRST_EDITS: usize = 200;
const EDITS_BETWEEN_READINGS: usize = 10;
const GROWTH: f64 = 1.1;
/// In the generated package. An edit makes the summaries of all its callers stale.
const NESTED_CALLS: usize = 100;

#[derive(Clone, Copy)]
enum Edit {
    /// Adds a statement to a function with `unsafe` in it.
    Statement,
    /// Adds a function, which makes the server index the package again.
    Function,
}

/// A file with some function to edit.
struct Document {
    uri: String,
    text: String,
    /// The offset just inside the body of each.
    bodies: Vec<usize>,
}

impl Document {
    /// Some of the package's, chosen at random.
    fn choose(package: &Path, rng: &mut Rng) -> Result<Vec<Document>> {
        let (mut files, mut rust) = (rust_files(&package.join("src"))?, Rust::new()?);
        rng.shuffle(&mut files);
        let mut documents = Vec::new();
        for file in files {
            let text = corpus::read(&file)?;
            let bodies = rust.unsafe_bodies(&text)?;
            if !bodies.is_empty() {
                documents.push(Document { uri: uri(&file), text, bodies });
            }
            if documents.len() == FILES {
                break;
            }
        }
        ensure!(!documents.is_empty(), "{} has no function to edit", package.display());
        Ok(documents)
    }

    /// The first text with one edit, so that the file does not grow.
    fn edited(&self, edit: Edit, version: usize, rng: &mut Rng) -> String {
        match edit {
            Edit::Statement => {
                let (before, after) = self.text.split_at(self.bodies[rng.usize(..self.bodies.len())]);
                format!("{before}\nlet _edit = {version};{after}")
            }
            Edit::Function => format!("{}\nfn edit_{version}() {{}}\n", self.text),
        }
    }
}

/// The seconds that each edit of a statement took.
pub(super) fn latencies(finalint: &Path, package: &Path) -> Result<Vec<f64>> {
    let (mut rng, mut server) = (Rng::with_seed(0), Server::start(finalint, package)?);
    let mut latencies = Vec::new();
    for document in Document::choose(package, &mut rng)? {
        server.open(&document)?;
        for version in 1..=EDITS_IN_EACH {
            let text = document.edited(Edit::Statement, version, &mut rng);
            let start = Instant::now();
            server.change(&document.uri, version, text)?;
            latencies.push(start.elapsed().as_secs_f64());
        }
    }
    Ok(latencies)
}

/// Prints how far the server's memory grows, in a generated package and in a real one.
pub(super) fn memory(bench: &mut Bench<'_>) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    Dimension::Depth.write(NESTED_CALLS, scratch.path())?;
    let (generated, glib) = (scratch.path(), &*bench.vendor()?.join("glib"));
    for (name, package, edit) in [
        ("Generated, statements", generated, Edit::Statement),
        ("Generated, functions", generated, Edit::Function),
        ("glib, statements", glib, Edit::Statement),
    ] {
        let readings = resident_sets(&bench.linter.binary, package, edit)?;
        let (first, rest) = readings.split_at(FIRST_EDITS / EDITS_BETWEEN_READINGS);
        let [first, rest] = [first, rest].map(|readings| percentile(readings.to_vec(), 100));
        let name = format!("{name}: the server's memory over {EDITS} edits against the first {FIRST_EDITS}");
        bench.row(&name, (rest / first, GROWTH, "×"), &format!("{rest:.0} MiB and {first:.0} MiB"));
    }
    Ok(())
}

/// The server's memory in MiB, read at even steps through the edits.
fn resident_sets(finalint: &Path, package: &Path, edit: Edit) -> Result<Vec<f64>> {
    let (mut rng, mut server) = (Rng::with_seed(0), Server::start(finalint, package)?);
    let documents = Document::choose(package, &mut rng)?;
    documents.iter().try_for_each(|document| server.open(document))?;
    let mut readings = Vec::new();
    for (version, document) in (1..=EDITS).zip(documents.iter().cycle()) {
        server.change(&document.uri, version, document.edited(edit, version, &mut rng))?;
        if version.is_multiple_of(EDITS_BETWEEN_READINGS) {
            readings.push(server.resident_set()?);
        }
    }
    Ok(readings)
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

    /// Like [`Server::change`], it returns once the diagnostics have come.
    fn open(&mut self, Document { uri, text, .. }: &Document) -> Result<()> {
        let document = json!({"uri": uri, "languageId": "rust", "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}))?;
        self.await_diagnostics(uri, 0)
    }

    fn change(&mut self, uri: &str, version: usize, text: String) -> Result<()> {
        let change = json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [{"text": text}]});
        self.notify("textDocument/didChange", change)?;
        self.await_diagnostics(uri, version)
    }

    /// In MiB.
    fn resident_set(&self) -> Result<f64> {
        let ps = Command::new("ps").args(["-o", "rss=", "-p", &self.child.id().to_string()]).output();
        let printed = String::from_utf8(ps.context("cannot run ps")?.stdout)?;
        Ok(printed.trim().parse::<f64>().context("ps did not give the server's memory")? / 1024.0)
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
