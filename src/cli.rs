//! The command line's grammar.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueHint};

use crate::commands::ConfirmArgs;
use crate::discover::Overrides;
use crate::lint::Request;
use crate::output::Format;
use crate::paths;

/// Finds finalisers and Drop impls that will be handed the wrong value
#[derive(Parser)]
#[command(name = "finalint", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Lint files and folders
    #[command(after_help = "Exits with 0 when clean, 1 with findings, and 2 on an error.")]
    Check(CheckArgs),
    /// Run a command under valgrind, and see which findings really happen
    #[command(after_help = "Exits with 0 when no fault is seen, 1 when one is, and 2 on an error.")]
    Confirm(ConfirmArgs),
    /// Show what a check understands: owners, C functions, unread code and lost values
    Coverage(CoverageArgs),
    /// Draft contracts for the C functions that are only guessed, to review and paste into finalint.toml
    Infer(InferArgs),
    /// List the rules
    Rules,
    /// Show a rule's page, what is believed about a C function, or a picture of a finding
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

// Every command that analyses has these.
#[derive(Args, Clone, Copy)]
pub(crate) struct DependencyArgs {
    /// Do not read dependencies from a registry or from git
    #[arg(long)]
    no_deps: bool,
}

impl DependencyArgs {
    pub(crate) fn overrides(self) -> Overrides {
        Overrides { no_deps: self.no_deps, ..Overrides::default() }
    }

    /// The request to analyse `paths` as they are on disk.
    pub(crate) fn request(self, paths: Vec<PathBuf>) -> Request {
        Request { paths, overrides: self.overrides(), ..Request::default() }
    }
}

#[derive(Args)]
pub(crate) struct CheckArgs {
    /// What to report on; the whole Cargo package around each is read [default: .]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub(crate) paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub(crate) format: Format,
    /// Apply the fixes that keep the program's meaning, and report what is left
    #[arg(long, conflicts_with_all = ["diff", "stdin_filename"])]
    pub(crate) fix: bool,
    /// Print what --fix would change, and change nothing
    #[arg(long, conflicts_with = "format")]
    pub(crate) diff: bool,
    /// Fail if a file or function was skipped
    #[arg(long)]
    pub(crate) strict: bool,
    /// Use this file in place of the nearest finalint.toml
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) config: Option<PathBuf>,
    /// Leave out the findings that this baseline lists
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) baseline: Option<PathBuf>,
    /// Record the findings in this baseline instead of printing them
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    #[arg(conflicts_with_all = ["baseline", "diff", "fix", "format"])]
    pub(crate) write_baseline: Option<PathBuf>,
    /// Lint standard input as the text of this file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) stdin_filename: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) dependencies: DependencyArgs,
    /// Analyse even the functions that cannot matter
    #[arg(long, hide = true)]
    pub(crate) exhaustive: bool,
}

// What `coverage` and `infer` look at.
#[derive(Args)]
pub(crate) struct AnalysedArgs {
    /// What to report on; the whole Cargo package around each is read [default: .]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Use this file in place of the nearest finalint.toml
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    config: Option<PathBuf>,
    #[command(flatten)]
    dependencies: DependencyArgs,
}

impl AnalysedArgs {
    pub(crate) fn request(self) -> Request {
        let mut request = self.dependencies.request(self.paths);
        request.overrides.config = self.config.as_deref().map(paths::resolve);
        request
    }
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
    /// A rule's name, a C symbol, or the line of a finding
    #[arg(value_name = "RULE|SYMBOL|FILE:LINE")]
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
