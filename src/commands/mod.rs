//! One file for each command.

mod check;
mod confirm;
mod coverage;
mod debug;
mod explain;
mod hints;
mod infer;
mod symbol;

use clap::CommandFactory;

use crate::cli::{Cli, Command};
use crate::{output, server};
pub(crate) use confirm::ConfirmArgs;

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Clean = 0,
    Findings = 1,
    Error = 2,
}

pub(crate) fn run(command: Command) -> anyhow::Result<Status> {
    let text = match command {
        Command::Check(arguments) => return check::run(&arguments),
        Command::Confirm(arguments) => return confirm::run(arguments),
        Command::Coverage(arguments) => return coverage::run(arguments),
        Command::Infer(arguments) => return infer::run(arguments),
        Command::Rules => explain::rules(),
        Command::Debug(arguments) => debug::run(arguments)?,
        Command::Explain(arguments) => explain::run(arguments)?,
        Command::Server { dependencies, .. } if server::run(dependencies.overrides())? => return Ok(Status::Clean),
        // The protocol asks for 1 when the client leaves without a shutdown.
        Command::Server { .. } => return Ok(Status::Findings),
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
