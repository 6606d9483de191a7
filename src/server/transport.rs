//! Messages on standard input and output. The reader of `lsp_server` stops for good at the first
//! bad frame, so frames are read here.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

/// Several times the largest file that is analysed.
const MAX_FRAME_BYTES: u64 = 256 << 20;

pub(super) enum Incoming {
    Message(Message),
    /// Something that is answered with an error, under this id.
    Malformed(Value, ErrorCode, String),
}

/// Reads on a thread of its own, so that edits queue up while the analysis runs.
pub(super) fn listen() -> Receiver<Incoming> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(frame)) = read_frame(&mut input) {
            if parse(&frame).is_some_and(|incoming| sender.send(incoming).is_err()) {
                return;
            }
        }
    });
    receiver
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

/// Nothing comes of a response, since the server asks nothing.
fn parse(frame: &[u8]) -> Option<Incoming> {
    let value: Value = match serde_json::from_slice(frame) {
        Ok(value) => value,
        Err(error) => {
            return Some(Incoming::Malformed(Value::Null, ErrorCode::ParseError, error.to_string()));
        }
    };
    if value.get("result").or(value.get("error")).is_some() {
        return None;
    }
    let id = value.get("id").cloned();
    let message = match id {
        Some(_) => serde_json::from_value(value).map(Message::Request),
        None => serde_json::from_value(value).map(Message::Notification),
    };
    Some(message.map_or_else(
        |error| Incoming::Malformed(id.unwrap_or_default(), ErrorCode::InvalidRequest, error.to_string()),
        Incoming::Message,
    ))
}

pub(super) fn respond(id: Value, result: Result<Value, (ErrorCode, String)>) -> anyhow::Result<()> {
    send(match result {
        Ok(result) => json!({"id": id, "result": result}),
        Err((code, message)) => {
            json!({"id": id, "error": {"code": code as i32, "message": message}})
        }
    })
}

pub(super) fn notify(method: &str, params: Value) -> anyhow::Result<()> {
    send(json!({"method": method, "params": params}))
}

fn send(mut message: Value) -> anyhow::Result<()> {
    message["jsonrpc"] = "2.0".into();
    let body = message.to_string();
    crate::output::print(&format!("Content-Length: {}\r\n\r\n{body}", body.len()))
}
