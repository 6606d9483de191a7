//! Runs the user's command under valgrind. Nothing else in the project runs anything.

use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Command, ExitStatus};

use anyhow::{Context, anyhow, bail};

use super::log::Resolver;
use super::{Process, activity, log};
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
    "--vgdb=no",
    "--trace-children=yes",
    "--child-silent-after-fork=yes",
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

/// Runs `command`, with all its output on standard error, and reads what valgrind saw.
pub(crate) fn run(command: &[OsString]) -> anyhow::Result<(ExitStatus, Vec<Process>)> {
    let folder = tempfile::tempdir()
        .map_err(|error| anyhow!("cannot make a folder for valgrind's logs: {}", paths::cause(&error)))?;
    let logs = paths::resolve(folder.path());
    let logs = logs.to_str().context("the temporary folder's name is not UTF-8")?;
    let line = command_line(command, logs);
    let status = Command::new(&line[0]).args(&line[1..]).stdout(io::stderr()).status();
    let status = status.map_err(|error| anyhow!("cannot run {}: {}", line[0].display(), paths::cause(&error)))?;
    let processes =
        read_logs(folder.path()).map_err(|error| anyhow!("cannot read valgrind's logs in {logs}: {error:#}"))?;
    Ok((status, processes))
}

/// `command` with valgrind put in. Cargo is told to use it as a runner, which spares cargo itself.
pub(super) fn command_line(command: &[OsString], logs: &str) -> Vec<OsString> {
    let logs = logs.replace('%', "%%");
    let mut valgrind = vec!["valgrind".to_owned()];
    valgrind.extend(OPTIONS.iter().map(|&option| option.to_owned()));
    valgrind.push(format!("--xml-file={logs}/%p.xml"));
    valgrind.push(format!("--xtree-memory-file={logs}/%p.kcg"));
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

fn read_logs(folder: &Path) -> anyhow::Result<Vec<Process>> {
    let read = |path: &Path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let (mut files, mut processes) = (Vec::new(), Vec::new());
    for entry in fs::read_dir(folder)? {
        files.push(entry?.path());
    }
    files.retain(|path| path.extension().is_some_and(|end| end == "xml"));
    files.sort();
    let mut resolver = Resolver::default();
    for path in files {
        let mut process = log::parse(&read(&path)?, &mut resolver)?;
        // A process that was killed leaves no tree.
        if let Ok(tree) = read(&path.with_extension("kcg")) {
            process.active_lines = activity::parse(&tree, &mut resolver);
        }
        processes.push(process);
    }
    processes.sort_by(|a, b| a.program.cmp(&b.program));
    Ok(processes)
}
