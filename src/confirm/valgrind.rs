//! Runs the user's command under valgrind. Nothing else in the project runs anything.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Command, ExitStatus};

use anyhow::{anyhow, bail};

use super::Process;
use super::folder::Folder;
use super::supervise::{End, Interrupts, Supervisor};
use crate::paths;

const OPTIONS: &[&str] = &[
    "--tool=memcheck",
    "--quiet",
    "--xml=yes",
    "--leak-check=full",
    "--show-leak-kinds=definite",
    "--undef-value-errors=no",
    "--error-limit=no",
    "--num-callers=100",
    "--keep-debuginfo=yes",
    "--xtree-memory=full",
    "--xtree-compress-strings=no",
    "--vgdb=yes",
    "--trace-children=yes",
    "--child-silent-after-fork=no",
    // Compiling under valgrind takes a hundred times as long, and shows nothing of the user's code.
    "--trace-children-skip=*/rustc,*/rustdoc,*/clippy-driver,*/sccache,*/build-script-*,\
     */cc,*/c++,*/gcc,*/g++,*/clang,*/clang++,*/ld,*/ar,*/git",
];

/// The cargo subcommands that start their programs through the configured runner.
const RUNNING_SUBCOMMANDS: &[&str] = &["test", "t", "run", "r", "bench"];

/// Fails unless valgrind can be started.
pub(crate) fn require() -> anyhow::Result<()> {
    match Command::new("valgrind").arg("--version").output() {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => bail!("`valgrind --version` failed ({})", output.status),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("`confirm` needs valgrind, and there is none on PATH")
        }
        Err(error) => bail!("cannot run valgrind: {}", paths::cause(&error)),
    }
}

/// What came of running a command.
pub(crate) struct Run {
    /// `None` if the user interrupted it.
    pub(crate) exit: Option<ExitStatus>,
    pub(crate) processes: Vec<Process>,
}

/// Runs `command`, with all its output on standard error, and reads what valgrind saw.
pub(crate) fn run(command: &[OsString]) -> anyhow::Result<Run> {
    // Declared first, so that no signal ends us before the folder is removed.
    let interrupts = Interrupts::catch().map_err(|error| anyhow!("cannot catch signals: {}", paths::cause(&error)))?;
    let mut folder = Folder::new()?;
    let (line, mark) = (command_line(command, &folder.options()), folder.mark());
    let mut command = Command::new(&line[0]);
    command.args(&line[1..]).stdout(io::stderr());
    let end = folder.keep_logs(|| Supervisor::start(&mut command, mark.as_ref(), &interrupts)?.wait())?;
    let (exit, stopped) = match end {
        Ok(End::Exited(status, stopped)) => (Some(status), stopped),
        Ok(End::Interrupted) => Default::default(),
        Err(error) => bail!("cannot run {}: {}", line[0].display(), paths::cause(&error)),
    };
    Ok(Run { exit, processes: folder.read(&stopped)? })
}

/// `command` with valgrind put in. Cargo is told to use it as a runner, which spares cargo itself.
pub(super) fn command_line(command: &[OsString], log_options: &[String]) -> Vec<OsString> {
    let mut valgrind = vec!["valgrind".to_owned()];
    valgrind.extend(OPTIONS.iter().map(|&option| option.to_owned()));
    valgrind.extend_from_slice(log_options);
    // With no `--`, valgrind would take a command that starts with a dash for an option.
    valgrind.push("--".to_owned());

    let is_toolchain = |word: &&OsString| word.as_encoded_bytes().starts_with(b"+");
    let start = 1 + command.get(1).iter().take_while(|word| is_toolchain(word)).count();
    let mut words = command[start..].iter();
    let subcommand = words.find(|word| !word.as_encoded_bytes().starts_with(b"-"));
    if Path::new(&command[0]).file_name().is_some_and(|name| name == "cargo")
        && subcommand.is_some_and(|word| RUNNING_SUBCOMMANDS.iter().any(|known| word == known))
    {
        let runner = format!("target.'cfg(all())'.runner={}", toml::Value::from(valgrind));
        [&command[..start], &["--config".into(), runner.into()], &command[start..]].concat()
    } else {
        valgrind.into_iter().map(OsString::from).chain(command.iter().cloned()).collect()
    }
}
