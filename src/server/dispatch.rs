//! What the server does with each message, and with each outcome of the worker.

use std::ops::ControlFlow;

use gen_lsp_types::{
    ApplyWorkspaceEditRequest, CancelParams, ExecuteCommandParams, LspNotificationMethod as Notice,
    LspRequestMethod as Method, TextDocumentPositionParams,
};
use lsp_server::{ErrorCode, Notification, Request, RequestId};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::actions::Offer;
use super::agenda::Agenda;
use super::capabilities::{ActionForm, Client};
use super::documents::Documents;
use super::hover::{Call, Question};
use super::protocol::{About, Actions, Changes};
use super::publisher::Publisher;
use super::snapshot::Snapshot;
use super::transport::{Answer, Failure, Incoming, Outbox};
use super::view::View;
use super::worker::{Job, Outcome};
use crate::lint::catch_panic;

#[derive(Clone, Copy, Default)]
enum Phase {
    #[default]
    Starting,
    Serving(Client),
    ShutDown,
}

/// It does no waiting and no analysis: messages go to `outbox`, and jobs come out of [`Server::advance`].
#[derive(Default)]
pub(super) struct Server {
    phase: Phase,
    documents: Documents,
    /// What the last check found. The documents may have changed since.
    snapshot: Snapshot,
    /// Counts the changes to the documents and to the findings.
    revision: u64,
    agenda: Agenda,
    publisher: Publisher,
    pub(super) outbox: Outbox,
}

impl Server {
    pub(super) fn has_shut_down(&self) -> bool {
        matches!(self.phase, Phase::ShutDown)
    }

    pub(super) fn look_at_disk(&mut self) {
        self.agenda.ask_for_check();
    }

    /// Breaks when the client has left.
    pub(super) fn receive(&mut self, incoming: Incoming) -> ControlFlow<()> {
        match incoming {
            Incoming::End => return ControlFlow::Break(()),
            Incoming::Notification(it) if Notice::from(&*it.method) == Notice::Exit => return ControlFlow::Break(()),
            Incoming::Notification(Notification { method, params }) => {
                if let Err((_, cause)) = guarded(|| self.notice(Notice::from(&*method), params)) {
                    self.outbox.log(format!("{method}: {cause}"));
                }
            }
            Incoming::Request(request) => {
                let id = request.id.clone();
                if let Some(answer) = guarded(|| self.answer(request)).transpose() {
                    self.outbox.respond(id, answer);
                }
            }
            Incoming::Malformed(id, failure) => self.outbox.respond(id, Err(failure)),
        }
        ControlFlow::Continue(())
    }

    pub(super) fn finish(&mut self, outcome: Outcome) {
        if let Some((id, question)) = self.agenda.finish() {
            self.answer_hover(id, &question, if let Outcome::Described(calls) = &outcome { calls } else { &[] });
        }
        match outcome {
            Outcome::Unchanged | Outcome::Described(_) | Outcome::Cancelled => {}
            Outcome::Checked(snapshot) => {
                (self.snapshot, self.revision) = (snapshot, self.revision + 1);
                self.publisher.note_findings();
            }
            Outcome::Tried(finding, fix) => self.snapshot.set_fix(finding, fix),
        }
    }

    /// Sends all that was waiting for the worker, and gives it its next job if it is idle.
    pub(super) fn advance(&mut self) -> Option<Job> {
        let Phase::Serving(client) = self.phase else { return None };
        if self.agenda.is_up_to_date() {
            let view = View { client, documents: &self.documents, snapshot: &self.snapshot };
            self.publisher.publish(&view, &mut self.outbox);
            for (id, request) in self.agenda.take_checked(|request| view.untried(request).is_none()) {
                self.outbox.respond(id, guarded(|| result(view.actions(&request, self.revision))));
            }
            let hover = self.agenda.start_hover(|question| view.point(question));
            if let Some(job) = hover.or_else(|| self.agenda.start_trial(|request| view.untried(request))) {
                return Some(job);
            }
        }
        self.agenda.start_check(&self.documents)
    }

    fn answer_hover(&mut self, id: RequestId, question: &Question, calls: &[Call]) {
        let Phase::Serving(client) = self.phase else { return };
        let view = View { client, documents: &self.documents, snapshot: &self.snapshot };
        self.outbox.respond(id, guarded(|| result(view.hover(question, calls))));
    }

    /// `None` if the answer has to wait for the worker.
    fn answer(&mut self, Request { id, method, params }: Request) -> Result<Option<Value>, Failure> {
        let refuse = |code, cause: &str| Err((code, format!("{method}: {cause}")));
        let answer = match (self.phase, Method::from(&*method)) {
            (Phase::Starting, Method::Initialize) => {
                let client = Client::new(&params["capabilities"]);
                self.phase = Phase::Serving(client);
                result(client.greeting())
            }
            (Phase::Starting, _) => refuse(ErrorCode::ServerNotInitialized, "`initialize` must come first"),
            (Phase::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "the server has shut down"),
            (Phase::Serving(_), Method::Initialize) => refuse(ErrorCode::InvalidRequest, "sent twice"),
            (Phase::Serving(_), Method::Shutdown) => {
                self.phase = Phase::ShutDown;
                self.agenda.outdate();
                self.withdraw(|_, _| true, ErrorCode::RequestCanceled, "the server has shut down");
                Ok(Value::Null)
            }
            (Phase::Serving(client), Method::TextDocumentHover) => {
                let TextDocumentPositionParams { text_document, position } = parse(params)?;
                let view = View { client, documents: &self.documents, snapshot: &self.snapshot };
                let question = Question { uri: text_document.uri.0, position };
                if !self.agenda.is_busy() && view.point(&question).is_some() {
                    self.agenda.add_hover(id, question);
                    return Ok(None);
                }
                result(view.hover(&question, &[]))
            }
            (Phase::Serving(client), Method::TextDocumentCodeAction) => {
                let request: Actions = parse(params)?;
                if client.actions != ActionForm::None && request.wants_quick_fixes() {
                    self.agenda.add(id, request);
                    return Ok(None);
                }
                Ok(Value::Array(Vec::new()))
            }
            (Phase::Serving(client), Method::WorkspaceExecuteCommand) if client.actions == ActionForm::Command => {
                self.execute(parse(params)?)
            }
            (Phase::Serving(_), _) => refuse(ErrorCode::MethodNotFound, "not supported"),
        };
        answer.map(Some)
    }

    fn execute(&mut self, command: ExecuteCommandParams) -> Answer {
        let offer = Offer::of(command).ok_or((ErrorCode::InvalidParams, "not a command of this server".to_owned()))?;
        if offer.revision != self.revision {
            return Err((ErrorCode::ContentModified, "the text has changed since this was offered".to_owned()));
        }
        self.outbox.request::<ApplyWorkspaceEditRequest>(offer.change);
        Ok(Value::Null)
    }

    fn notice(&mut self, method: Notice<'_>, params: Value) -> Result<(), Failure> {
        let Phase::Serving(client) = self.phase else { return Ok(()) };
        match method {
            Notice::TextDocumentDidOpen => {
                let About::<Value> { text_document: it, .. } = parse(params)?;
                self.documents.open(&it.uri, it.version, &it.text.unwrap_or_default());
                self.note_edit(it.uri);
            }
            Notice::TextDocumentDidChange => {
                let About::<Changes> { text_document: it, rest } = parse(params)?;
                self.documents.change(&it.uri, it.version, rest.content_changes, client.encoding);
                self.note_edit(it.uri);
            }
            Notice::TextDocumentDidClose => {
                let About::<Value> { text_document: it, .. } = parse(params)?;
                self.documents.close(&it.uri);
                self.note_edit(it.uri);
            }
            Notice::CancelRequest => {
                let cancelled = match parse::<CancelParams>(params)?.id {
                    gen_lsp_types::Id::Int(number) => RequestId::from(number),
                    gen_lsp_types::Id::String(name) => RequestId::from(name),
                };
                self.withdraw(|id, _| *id == cancelled, ErrorCode::RequestCanceled, "cancelled");
            }
            // A save or a change to a watched file says no more than the disk does.
            _ => self.look_at_disk(),
        }
        Ok(())
    }

    /// The range of a request about this document now lies in text that is gone. One about another document is as
    /// good as before, and waits for the next check.
    fn note_edit(&mut self, uri: String) {
        self.revision += 1;
        self.agenda.outdate();
        self.withdraw(|_, about| about == uri, ErrorCode::ContentModified, "the document has changed");
        for (id, question) in self.agenda.take_hovers() {
            self.answer_hover(id, &question, &[]);
        }
        self.publisher.note_edit(uri);
    }

    /// Answers some of the waiting requests with an error.
    fn withdraw(&mut self, is_meant: impl Fn(&RequestId, &str) -> bool, code: ErrorCode, cause: &str) {
        for id in self.agenda.withdraw(is_meant) {
            self.outbox.respond(id, Err((code, cause.to_owned())));
        }
    }
}

fn guarded<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_panic(work).unwrap_or_else(|error| Err((ErrorCode::InternalError, error.to_string())))
}

fn parse<T: DeserializeOwned>(params: Value) -> Result<T, Failure> {
    serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
}

fn result(result: impl Serialize) -> Answer {
    serde_json::to_value(result).map_err(|error| (ErrorCode::InternalError, error.to_string()))
}
