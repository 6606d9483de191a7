//! Colour, and how much is said on standard error. Every command takes these flags.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;

use clap::ColorChoice;

use super::escape;

static TERMINAL: OnceLock<Terminal> = OnceLock::new();

#[derive(clap::Args, Clone, Copy, Default)]
#[command(next_help_heading = "Output")]
pub(crate) struct Terminal {
    /// Print no summary, notes or progress; findings, skips, warnings and errors remain
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    quiet: bool,
    /// Say also which packages are analysed, with which settings, and how long each takes
    #[arg(short, long, global = true)]
    verbose: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value_t = ColorChoice::Auto)]
    color: ColorChoice,
}

impl Terminal {
    /// Makes these the choices of the process.
    pub(crate) fn install(self) {
        TERMINAL.get_or_init(|| self);
    }

    fn current() -> Terminal {
        TERMINAL.get().copied().unwrap_or_default()
    }
}

/// Whether what goes to standard output is to be coloured.
pub(crate) fn wants_colour() -> bool {
    let set = |name| env::var_os(name).filter(|value| !value.is_empty());
    let capable = io::stdout().is_terminal() && set("TERM").is_none_or(|term| term != "dumb");
    match Terminal::current().color {
        ColorChoice::Auto => {
            set("NO_COLOR").is_none() && (capable || set("CLICOLOR_FORCE").is_some_and(|on| on != "0"))
        }
        _ => insists_on_colour(),
    }
}

/// Whether even a file is.
pub(super) fn insists_on_colour() -> bool {
    Terminal::current().color == ColorChoice::Always
}

/// The lines of `--verbose` would tear the bar.
pub(crate) fn wants_progress() -> bool {
    let Terminal { quiet, verbose, .. } = Terminal::current();
    io::stderr().is_terminal() && !quiet && !verbose
}

/// Writes one line to standard error, even under `--quiet`.
pub(crate) fn alert(message: &str) {
    let line = escape::commands(&escape::line(message)) + "\n";
    // There is nowhere left to report a failure.
    let _ = io::stderr().write_all(line.as_bytes());
}

pub(crate) fn error(error: &impl std::fmt::Display) {
    alert(&format!("error: {error:#}"));
}

/// A line that `--quiet` leaves out.
pub(crate) fn note(message: &str) {
    if !Terminal::current().quiet {
        alert(message);
    }
}

/// A line for `--verbose`.
pub(crate) fn detail(message: &str) {
    if Terminal::current().verbose {
        alert(message);
    }
}
