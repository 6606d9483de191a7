//! Where a report goes.

use std::fs;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::Path;

use anyhow::{anyhow, bail};

use super::terminal;
use crate::paths;

#[derive(Clone, Copy)]
pub(crate) enum Sink<'a> {
    Stdout,
    File(&'a Path),
}

impl Sink<'_> {
    pub(crate) fn is_coloured(self) -> bool {
        match self {
            Sink::Stdout => terminal::wants_colour(),
            Sink::File(_) => terminal::insists_on_colour(),
        }
    }

    pub(super) fn is_terminal(self) -> bool {
        matches!(self, Sink::Stdout) && io::stdout().is_terminal()
    }

    pub(crate) fn write(self, text: &str) -> anyhow::Result<()> {
        let Sink::File(path) = self else { return print(text) };
        // Not by a rename, since the file may be `/dev/stderr` or a pipe.
        let written = fs::create_dir_all(paths::folder_of(path)).and_then(|()| fs::write(path, text));
        written.map_err(|error| anyhow!("cannot write {}: {}", path.display(), paths::cause(&error)))
    }
}

/// Writes to standard output. A reader that has left, as `head` does, is no error.
pub(crate) fn print(text: &str) -> anyhow::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            bail!("cannot write to standard output: {}", paths::cause(&error))
        }
        _ => Ok(()),
    }
}
