//! The command line's grammar.

mod check;
mod scope;

use std::env;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueHint};

use crate::commands::ConfirmArgs;
use crate::output::Terminal;
pub(crate) use check::CheckArgs;
pub(crate) use scope::{AnalysedArgs, DependencyArgs};

/// Finds leaks, double frees and dangling pointers in Rust code that wraps C
#[derive(Parser)]
#[command(name = "finalint", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) terminal: Terminal,
}

/// Runs `finalint check`, or another command of finalint, on the packages that cargo would build
#[derive(Parser)]
#[command(name = "finalint", bin_name = "cargo finalint", version, args_conflicts_with_subcommands = true)]
struct CargoCli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    check: CheckArgs,
    #[command(flatten)]
    terminal: Terminal,
}

/// Reads the arguments, or exits with a message. Those from `cargo-finalint` start with `finalint`.
pub(crate) fn parse() -> Cli {
    if env::args_os().nth(1).is_none_or(|first| first != "finalint") {
        return Cli::parse();
    }
    let CargoCli { command, check, terminal } = CargoCli::parse_from(env::args_os().skip(1));
    let mut command = command.unwrap_or(Command::Check(Box::new(check)));
    match &mut command {
        Command::Check(arguments) => arguments.analysed.default_to_packages(),
        Command::Confirm(ConfirmArgs { analysed, .. })
        | Command::Coverage(CoverageArgs { analysed, .. })
        | Command::Infer(InferArgs { analysed, .. }) => analysed.default_to_packages(),
        _ => {}
    }
    Cli { command, terminal }
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Lint files and folders
    #[command(after_help = "Exits with 0 when clean, 1 with findings, and 2 on an error.")]
    Check(Box<CheckArgs>),
    /// Run a command under valgrind, and see which findings really happen
    #[command(after_help = "Exits with 0 when no fault is seen, 1 when one is, and 2 on an error.")]
    Confirm(ConfirmArgs),
    /// Show what a check understands: owners, C functions, unread code and lost values
    Coverage(CoverageArgs),
    /// Draft contracts for the C functions that are only guessed, to review and paste into finalint.toml
    Infer(InferArgs),
    /// List the rules
    Rules,
    /// Show a rule's page, the format of contracts or settings, what is believed of a C function, or a finding's picture
    Explain(ExplainArgs),
    /// Show how one function is analysed, and why values in it stop being tracked
    Debug(DebugArgs),
    /// Speak the Language Server Protocol on standard input and output
    Server {
        /// Does nothing; some clients always pass it
        #[arg(long, hide = true)]
        stdio: bool,
        #[command(flatten)]
        dependencies: DependencyArgs,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum ListFormat {
    /// For people
    Text,
    /// One JSON document
    Json,
}

#[derive(Args)]
pub(crate) struct CoverageArgs {
    #[command(flatten)]
    pub(crate) analysed: AnalysedArgs,
    /// How to print it
    #[arg(long, value_enum, default_value_t = ListFormat::Text)]
    pub(crate) format: ListFormat,
    /// Cut no list short; JSON never does
    #[arg(long)]
    pub(crate) all: bool,
}

#[derive(Args)]
pub(crate) struct InferArgs {
    #[command(flatten)]
    pub(crate) analysed: AnalysedArgs,
    /// How to print them; text is TOML
    #[arg(long, value_enum, default_value_t = ListFormat::Text)]
    pub(crate) format: ListFormat,
    /// Use no built-in contract
    #[arg(long, hide = true)]
    pub(crate) no_packs: bool,
}

#[derive(Args)]
pub(crate) struct ExplainArgs {
    /// A rule's name, `contracts`, `config`, a C symbol, or the line of a finding
    #[arg(value_name = "RULE|TOPIC|SYMBOL|FILE:LINE")]
    pub(crate) subject: String,
    /// The packages in which to look for evidence about a symbol [default: .]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub(crate) paths: Vec<PathBuf>,
    /// Use this file in place of the nearest finalint.toml
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) config: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) dependencies: DependencyArgs,
}

#[derive(Args)]
pub(crate) struct DebugArgs {
    /// A function's name, with or without its type, as in `Parser::reset`
    #[arg(value_name = "FUNCTION")]
    pub(crate) function: String,
    /// The packages in which to look for it [default: .]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub(crate) paths: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) dependencies: DependencyArgs,
}
