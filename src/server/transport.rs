//! Messages on standard input and output. The reader of `lsp_server` stops for good at the first
//! bad frame, so frames are read here.

use std::io::{self, BufRead, Read};
use std::{mem, thread};

use anyhow::Context;
use gen_lsp_types::{LogMessageNotification, LogMessageParams, MessageType};
use lsp_server::{ErrorCode, Notification, Request};
use serde::Serialize;
use serde_json::{Value, json};

/// Several times the largest file that is analysed.
const MAX_FRAME_BYTES: u64 = 256 << 20;

pub(super) type Failure = (ErrorCode, String);
pub(super) type Answer = Result<Value, Failure>;

pub(super) enum Incoming {
    Request(Request),
    Notification(Notification),
    /// Something that is answered with an error, under this id.
    Malformed(Value, Failure),
    /// The client has closed its end.
    End,
}

/// Reads on a thread of its own, for as long as `deliver` takes the messages.
pub(super) fn listen(deliver: impl Fn(Incoming) -> bool + Send + 'static) -> anyhow::Result<()> {
    let read = move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(frame)) = read_frame(&mut input) {
            if parse(&frame).is_some_and(|incoming| !deliver(incoming)) {
                return;
            }
        }
        deliver(Incoming::End);
    };
    thread::Builder::new().spawn(read).map(drop).context("cannot start a thread")
}

/// Passes over everything up to a length header, which puts the stream back in step after a frame
/// with a wrong header.
fn read_frame(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut bytes = Vec::new();
        if input.take(MAX_FRAME_BYTES).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse().ok().filter(|&length| length <= MAX_FRAME_BYTES);
        } else if let (Some(length), "") = (length, line.trim()) {
            bytes.clear();
            input.take(length).read_to_end(&mut bytes)?;
            return Ok(Some(bytes));
        }
    }
}

/// Nothing comes of a response, since the server only asks for edits, and hears of those as of any other.
fn parse(frame: &[u8]) -> Option<Incoming> {
    let value: Value = match serde_json::from_slice(frame) {
        Ok(value) => value,
        Err(error) => {
            return Some(Incoming::Malformed(Value::Null, (ErrorCode::ParseError, error.to_string())));
        }
    };
    if value.get("result").or(value.get("error")).is_some() {
        return None;
    }
    let id = value.get("id").cloned();
    let message = match id {
        Some(_) => serde_json::from_value(value).map(Incoming::Request),
        None => serde_json::from_value(value).map(Incoming::Notification),
    };
    let malformed = |error: serde_json::Error| {
        Incoming::Malformed(id.unwrap_or_default(), (ErrorCode::InvalidRequest, error.to_string()))
    };
    Some(message.unwrap_or_else(malformed))
}

/// The messages that have yet to be written.
#[derive(Default)]
pub(super) struct Outbox {
    messages: Vec<Value>,
    requests: u64,
}

impl Outbox {
    pub(super) fn respond(&mut self, id: impl Serialize, answer: Answer) {
        self.messages.push(match answer {
            Ok(result) => json!({"id": id, "result": result}),
            Err((code, message)) => json!({"id": id, "error": {"code": code as i32, "message": message}}),
        });
    }

    pub(super) fn notify<N: gen_lsp_types::Notification>(&mut self, params: N::Params) {
        self.messages.push(json!({"method": N::METHOD, "params": params}));
    }

    pub(super) fn request<R: gen_lsp_types::Request>(&mut self, params: R::Params) {
        self.requests += 1;
        self.messages.push(json!({"id": self.requests, "method": R::METHOD, "params": params}));
    }

    pub(super) fn log(&mut self, message: String) {
        self.notify::<LogMessageNotification>(LogMessageParams { kind: MessageType::Warning, message });
    }

    pub(super) fn take(&mut self) -> Vec<Value> {
        mem::take(&mut self.messages)
    }

    pub(super) fn flush(&mut self) -> anyhow::Result<()> {
        self.take().into_iter().try_for_each(|mut message| {
            message["jsonrpc"] = "2.0".into();
            let body = message.to_string();
            crate::output::print(&format!("Content-Length: {}\r\n\r\n{body}", body.len()))
        })
    }
}
