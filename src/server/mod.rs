//! `finalint server`: the Language Server Protocol on standard input and output.

mod actions;
mod documents;
mod protocol;
mod transport;
mod view;
mod workspace;

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use lsp_server::{ErrorCode, Message, Notification, Request};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::discover::Overrides;
use crate::lint::catch_panic;
use documents::Documents;
use protocol::{About, Actions, Changes, Client, Hover};
use transport::Incoming;
use view::View;
use workspace::Workspace;

/// How often an idle server looks at the disk. Not every editor can watch files for it.
const POLL: Duration = Duration::from_secs(1);

const FULL_TEXT_SYNC: u8 = 1;
const ERROR_MESSAGE: u8 = 1;
const WARNING_MESSAGE: u8 = 2;

#[derive(Clone, Copy, Default)]
enum Phase {
    #[default]
    Starting,
    Serving(Client),
    ShutDown,
}

type Answer = Result<Value, (ErrorCode, String)>;

#[derive(Default)]
struct Server {
    phase: Phase,
    overrides: Overrides,
    documents: Documents,
    workspace: Workspace,
    /// The URIs whose diagnostics are owed even if they have not changed.
    edited: BTreeSet<String>,
    published: BTreeMap<String, Vec<Value>>,
    /// The messages about bad and skipped files that the user has been given.
    told: BTreeSet<String>,
}

/// Serves until the client leaves, and says whether it asked to shut down first.
pub(crate) fn run(overrides: Overrides) -> anyhow::Result<bool> {
    let mut server = Server { overrides, ..Server::default() };
    server.serve(&transport::listen())?;
    Ok(matches!(server.phase, Phase::ShutDown))
}

impl Server {
    fn serve(&mut self, inbox: &Receiver<Incoming>) -> anyhow::Result<()> {
        loop {
            let first = match inbox.recv_timeout(POLL) {
                Ok(incoming) => Some(incoming),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            };
            // Edits that have queued up are analysed once, together.
            for incoming in first.into_iter().chain(inbox.try_iter()) {
                match incoming {
                    Incoming::Message(Message::Notification(it)) if it.method == "exit" => {
                        return Ok(());
                    }
                    Incoming::Message(Message::Notification(it)) => self.notice(it)?,
                    Incoming::Message(Message::Request(request)) => {
                        self.catch_up()?;
                        let id = json!(request.id);
                        let answer = catch_panic(|| self.answer(request));
                        let internal = |error: anyhow::Error| Err((ErrorCode::InternalError, error.to_string()));
                        transport::respond(id, answer.unwrap_or_else(internal))?;
                    }
                    Incoming::Message(Message::Response(_)) => {}
                    Incoming::Malformed(id, code, cause) => transport::respond(id, Err((code, cause)))?,
                }
            }
            self.catch_up()?;
        }
    }

    fn answer(&mut self, request: Request) -> Answer {
        let refuse = |code, cause: &str| Err((code, format!("{}: {cause}", request.method)));
        match (self.phase, request.method.as_str()) {
            (Phase::Starting, "initialize") => {
                let client = Client::new(&request.params["capabilities"]);
                self.phase = Phase::Serving(client);
                Ok(capabilities(client))
            }
            (Phase::Starting, _) => refuse(ErrorCode::ServerNotInitialized, "`initialize` must come first"),
            (Phase::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "the server has shut down"),
            (Phase::Serving(_), "initialize") => refuse(ErrorCode::InvalidRequest, "sent twice"),
            (Phase::Serving(_), "shutdown") => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (Phase::Serving(client), "textDocument/hover") => {
                let about: About<Hover> = parse(request.params)?;
                Ok(self.view(client).hover(&about.text_document.uri, about.rest.position))
            }
            (Phase::Serving(client), "textDocument/codeAction") => {
                let about: About<Actions> = parse(request.params)?;
                Ok(self.view(client).actions(&about.text_document.uri, &about.rest))
            }
            (Phase::Serving(_), _) => refuse(ErrorCode::MethodNotFound, "not supported"),
        }
    }

    /// Saves and watched files need no handling: the disk is looked at after every message.
    fn notice(&mut self, Notification { method, params }: Notification) -> anyhow::Result<()> {
        let Phase::Serving(client) = self.phase else {
            return Ok(());
        };
        let documents = &mut self.documents;
        let edited = match method.as_str() {
            "textDocument/didOpen" => parse(params).map(|About::<Value> { text_document: it, .. }| {
                documents.open(&it.uri, it.version, &it.text.unwrap_or_default());
                it.uri
            }),
            "textDocument/didChange" => parse(params).map(|About::<Changes> { text_document: it, rest }| {
                documents.change(&it.uri, it.version, rest.content_changes, client.encoding);
                it.uri
            }),
            "textDocument/didClose" => parse(params).map(|About::<Value> { text_document: it, .. }| {
                documents.close(&it.uri);
                it.uri
            }),
            _ => return Ok(()),
        };
        match edited {
            Ok(uri) => drop(self.edited.insert(uri)),
            Err((_, cause)) => log(&format!("{method}: {cause}"))?,
        }
        Ok(())
    }

    fn view(&self, client: Client) -> View<'_> {
        View { client, documents: &self.documents, workspace: &self.workspace }
    }

    fn catch_up(&mut self) -> anyhow::Result<()> {
        let Phase::Serving(client) = self.phase else {
            return Ok(());
        };
        let (open, overlay) = (self.documents.paths(), &self.documents.overlay);
        let changed = match catch_panic(|| self.workspace.refresh(open, overlay, &self.overrides)) {
            Ok(changed) => changed,
            Err(error) => {
                self.workspace = Workspace::default();
                log(&error.to_string())?;
                true
            }
        };
        if changed || !self.edited.is_empty() {
            self.publish(client)?;
            self.tell_troubles()?;
        }
        Ok(())
    }

    fn publish(&mut self, client: Client) -> anyhow::Result<()> {
        let now = self.view(client).diagnostics();
        let edited = mem::take(&mut self.edited);
        let others: BTreeSet<_> = now.keys().chain(self.published.keys()).collect();
        let differs = |uri: &&String| !edited.contains(*uri) && now.get(*uri) != self.published.get(*uri);
        for uri in edited.iter().chain(others.into_iter().filter(differs)) {
            let diagnostics = now.get(uri).map(Vec::as_slice).unwrap_or_default();
            let mut params = json!({"uri": uri, "diagnostics": diagnostics});
            if let Some(version) = self.documents.version(uri) {
                params["version"] = version.into();
            }
            transport::notify("textDocument/publishDiagnostics", params)?;
        }
        self.published = now;
        Ok(())
    }

    /// A skip goes to the log only, since half-typed code causes one at every other key.
    fn tell_troubles(&mut self) -> anyhow::Result<()> {
        let earlier = mem::take(&mut self.told);
        let mut is_new = |message: &String| self.told.insert(message.clone()) && !earlier.contains(message);
        for bad in &self.workspace.bad_files {
            let message = format!("finalint: {bad}");
            if is_new(&message) && !self.documents.overlay.contains_key(bad.span.path()) {
                transport::notify("window/showMessage", json!({"type": ERROR_MESSAGE, "message": message}))?;
            }
        }
        let skips = self.workspace.report.skipped.iter();
        let messages = skips.map(|skipped| format!("skipped: {skipped}")).chain(self.workspace.notices());
        messages.filter(is_new).try_for_each(|message| log(&message))
    }
}

fn capabilities(client: Client) -> Value {
    json!({
        "serverInfo": {"name": "finalint", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "positionEncoding": client.encoding,
            "textDocumentSync": {"openClose": true, "change": FULL_TEXT_SYNC, "save": true},
            "hoverProvider": true,
            "codeActionProvider": {"codeActionKinds": ["quickfix"]},
        },
    })
}

fn parse<T: DeserializeOwned>(params: Value) -> Result<T, (ErrorCode, String)> {
    serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
}

fn log(message: &str) -> anyhow::Result<()> {
    transport::notify("window/logMessage", json!({"type": WARNING_MESSAGE, "message": message}))
}
