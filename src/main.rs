//! The `finalint` command: the only part of the project that does I/O.

mod cli;
mod commands;
mod config;
mod confirm;
mod discover;
mod files;
mod lint;
mod output;
mod paths;
mod picture;
mod server;

use std::process::ExitCode;
use std::{env, panic};

use crate::commands::Status;

/// The analysis makes and drops many small states, which this does faster than the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // The analyzer catches its own panics and lists the function as skipped.
    if env::var_os("RUST_BACKTRACE").is_none_or(|value| value == "0") {
        panic::set_hook(Box::new(|_| {}));
    }
    let cli::Cli { command, terminal } = cli::parse();
    terminal.install();
    if matches!(command, cli::Command::Check(_)) {
        keep_freed_pages();
    }
    let status = lint::catch_panic(|| commands::run(command)).flatten().unwrap_or_else(|error| {
        output::error(&error);
        Status::Error
    });
    ExitCode::from(status as u8)
}

/// A check soon ends, and each package can reuse the last one's pages. Given back to the system,
/// they would have to be zeroed again.
fn keep_freed_pages() {
    const NEVER: std::ffi::c_long = -1;
    // SAFETY: The option and its value are mimalloc's own, and no other thread has started that could read it.
    unsafe { libmimalloc_sys::mi_option_set(libmimalloc_sys::mi_option_purge_delay, NEVER) }
}
