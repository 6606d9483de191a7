//! `finalint server`: the Language Server Protocol on standard input and output.
//!
//! One thread reads messages, and one analyses. The main thread hands what they bring to the [`Server`], which never
//! waits for either, so it can answer a request or cancel a job while an analysis runs.

mod actions;
mod agenda;
mod capabilities;
mod dispatch;
mod documents;
mod hover;
mod protocol;
mod publisher;
mod snapshot;
#[cfg(test)]
mod tests;
mod transport;
mod view;
mod worker;
mod workspace;

use std::ops::ControlFlow;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Context;

use crate::discover::Overrides;
use dispatch::Server;
use transport::Incoming;
use worker::Outcome;

/// How often the server looks at the disk. Not every editor can watch files for it.
const POLL: Duration = Duration::from_secs(1);

enum Event {
    FromClient(Incoming),
    FromWorker(Outcome),
}

/// Serves until the client leaves, and says whether it asked to shut down first.
pub(crate) fn run(overrides: Overrides) -> anyhow::Result<bool> {
    let (from_client, events) = mpsc::channel();
    let from_worker = from_client.clone();
    transport::listen(move |incoming| from_client.send(Event::FromClient(incoming)).is_ok())?;
    let jobs = worker::spawn(overrides, move |outcome| from_worker.send(Event::FromWorker(outcome)).is_ok())?;
    let (mut server, mut polled) = (Server::default(), Instant::now());
    loop {
        let first = match events.recv_timeout(POLL.saturating_sub(polled.elapsed())) {
            Ok(event) => Some(event),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => return Ok(server.has_shut_down()),
        };
        if polled.elapsed() >= POLL {
            polled = Instant::now();
            server.look_at_disk();
        }
        // Edits that have queued up are analysed once, together.
        for event in first.into_iter().chain(events.try_iter()) {
            match event {
                Event::FromWorker(outcome) => server.finish(outcome),
                Event::FromClient(incoming) => {
                    if server.receive(incoming) == ControlFlow::Break(()) {
                        return Ok(server.has_shut_down());
                    }
                }
            }
            server.outbox.flush()?;
        }
        if let Some(job) = server.advance() {
            jobs.send(job).ok().context("internal error: the analysis has stopped")?;
        }
        server.outbox.flush()?;
    }
}
