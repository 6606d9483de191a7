//! What cargo runs for `cargo finalint`. It hands its arguments to the `finalint` beside it, so that an install links the
//! analysis only once.

use std::process::{Command, ExitCode};
use std::{env, fs, io};

/// `finalint`'s status for an error.
const ERROR: u8 = 2;

fn main() -> ExitCode {
    ExitCode::from(hand_over().unwrap_or_else(|error| {
        eprintln!("error: cannot run the `finalint` that should be beside `cargo-finalint`: {error}");
        ERROR
    }))
}

fn hand_over() -> io::Result<u8> {
    // pipx and uv put only links on the path.
    let own = fs::canonicalize(env::current_exe()?)?;
    let mut command = Command::new(own.with_file_name(format!("finalint{}", env::consts::EXE_SUFFIX)));
    // Cargo passes the subcommand's name first. A user who runs `cargo-finalint` itself does not.
    let mut arguments = env::args_os().skip(1).peekable();
    arguments.next_if(|first| first == "finalint");
    command.arg("finalint").args(arguments);
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(not(unix))]
    Ok(command.status()?.code().and_then(|code| code.try_into().ok()).unwrap_or(ERROR))
}
