//! One file for each command.

mod check;

use clap::CommandFactory;

use crate::cli::{Cli, Command};
use crate::output;

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Clean = 0,
    Findings = 1,
    Error = 2,
}

pub(crate) fn run(command: Command) -> anyhow::Result<Status> {
    let text = match command {
        Command::Check(arguments) => return check::run(arguments),
        Command::Completions { shell } => completions(shell),
    };
    output::print(&text)?;
    Ok(Status::Clean)
}

fn completions(shell: clap_complete::Shell) -> String {
    // The generator panics if its writer fails, as a closed pipe would.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "finalint", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
