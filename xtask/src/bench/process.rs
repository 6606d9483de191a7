//! What a child process costs.

use std::fmt;
use std::io::{BufReader, Seek};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use crate::corpus::linter::Report;

/// The seconds of CPU time after which a run is stopped.
const PATIENCE: u8 = 90;

/// The error for a run that was stopped so.
#[derive(Debug)]
pub(super) struct TooSlow;

impl fmt::Display for TooSlow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "stopped after {PATIENCE} s of CPU time")
    }
}

impl std::error::Error for TooSlow {}

/// The cost of one run.
#[derive(Clone, Copy)]
pub(super) struct Usage {
    /// Seconds of user and system time, over all threads.
    pub(super) cpu: f64,
    /// Seconds.
    pub(super) wall: f64,
    /// The peak resident set, in MiB.
    pub(super) memory: f64,
}

/// Runs a linter, whose status is 1 when it has findings, with its output thrown away.
pub(super) fn measure(command: &mut Command) -> Result<Usage> {
    wait_for(command.stdout(Stdio::null()))
}

/// Runs a check that prints JSON, and reads that too.
pub(super) fn sample(check: &mut Command) -> Result<(Usage, Report)> {
    let mut output = tempfile::tempfile()?;
    let usage = wait_for(check.stdout(output.try_clone()?))?;
    output.rewind()?;
    let report = serde_json::from_reader(BufReader::new(output));
    Ok((usage, report.with_context(|| format!("cannot parse the report of {check:?}"))?))
}

#[cfg(not(unix))]
fn wait_for(_: &mut Command) -> Result<Usage> {
    anyhow::bail!("the benchmarks need a Unix, whose `wait4` tells what a process has cost")
}

#[cfg(unix)]
fn wait_for(command: &mut Command) -> Result<Usage> {
    use anyhow::ensure;
    use std::os::unix::process::CommandExt;
    use std::{io, mem::MaybeUninit, time::Instant};

    let name = command.get_program().display().to_string();
    command.stdin(Stdio::null()).stderr(Stdio::null());
    // A hook also forces a real fork. A child that shared our memory would report our peak as its own.
    let limit = libc::rlimit { rlim_cur: PATIENCE.into(), rlim_max: PATIENCE.into() };
    // SAFETY: the hook makes one system call, which reads its own copy of `limit`, and allocates nothing.
    unsafe {
        command.pre_exec(move || match libc::setrlimit(libc::RLIMIT_CPU, &limit) {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        })
    };
    let start = Instant::now();
    let child = command.spawn().with_context(|| format!("cannot run {name}"))?;
    let (pid, mut status) = (child.id().cast_signed(), 0);
    let mut usage = MaybeUninit::<libc::rusage>::uninit();
    // SAFETY: both pointers are to locals, and nothing else waits for this child.
    let waited = unsafe { libc::wait4(pid, &mut status, 0, usage.as_mut_ptr()) };
    ensure!(waited == pid, "cannot wait for {name}: {}", io::Error::last_os_error());
    let wall = start.elapsed().as_secs_f64();
    // SAFETY: `wait4` succeeded, so it filled this in.
    let usage = unsafe { usage.assume_init() };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let cpu = seconds(usage.ru_utime) + seconds(usage.ru_stime);
    ensure!(libc::WIFEXITED(status) || cpu.ceil() < PATIENCE.into(), TooSlow);
    ensure!(
        libc::WIFEXITED(status) && libc::WEXITSTATUS(status) <= 1,
        "this failed, with wait status {status:#x}: {command:?}"
    );
    // macOS counts bytes, and the others KiB.
    let per_mib = if cfg!(target_os = "macos") { 1024.0 * 1024.0 } else { 1024.0 };
    Ok(Usage { cpu, wall, memory: usage.ru_maxrss as f64 / per_mib })
}

/// Runs of two commands in turn, so that a change in the machine's load falls on both.
pub(super) struct Pairs(Vec<[Usage; 2]>);

impl Pairs {
    /// A first pair, which fills the file cache, is not counted.
    pub(super) fn run(mut commands: [Command; 2], count: u16) -> Result<Pairs> {
        for command in &mut commands {
            measure(command)?;
        }
        Pairs::run_warm(commands, count)
    }

    /// For commands whose files have just been read, so that every pair counts.
    pub(super) fn run_warm(mut commands: [Command; 2], count: u16) -> Result<Pairs> {
        let pair = |_| Ok([measure(&mut commands[0])?, measure(&mut commands[1])?]);
        (0..count).map(pair).collect::<Result<_>>().map(Pairs)
    }

    /// The median of each command, and the median of the first over the second.
    pub(super) fn compare(&self, quantity: fn(&Usage) -> f64) -> [f64; 3] {
        let median = |of: &dyn Fn([f64; 2]) -> f64| {
            let values = self.0.iter().map(|pair| of(pair.each_ref().map(quantity)));
            percentile(values.collect(), 50)
        };
        [median(&|pair| pair[0]), median(&|pair| pair[1]), median(&|pair| pair[0] / pair[1])]
    }

    /// The most memory that the first command took.
    pub(super) fn peak_memory(&self) -> f64 {
        percentile(self.0.iter().map(|pair| pair[0].memory).collect(), 100)
    }
}

/// The least of `values` that this percentage of them do not exceed.
pub(super) fn percentile(mut values: Vec<f64>, percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() * percent).div_ceil(100) - 1]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_is_one_of_the_values() {
        let values: Vec<_> = (1..=40).rev().map(f64::from).collect();
        assert_eq!([50, 95, 100].map(|it| percentile(values.clone(), it)), [20.0, 38.0, 40.0]);
    }

    #[test]
    fn a_run_that_fails_is_not_a_measurement() {
        let exit = |status: u8| measure(Command::new("sh").args(["-c", &format!("exit {status}")]));
        assert!(exit(1).is_ok_and(|usage| usage.memory > 0.0));
        assert!(exit(2).is_err());
    }
}
