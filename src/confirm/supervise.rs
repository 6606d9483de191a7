//! Waits for the user's command, and sees to it that no valgrind of the run is left behind.
//!
//! The command stays in our process group, so that it can read the terminal. Its processes are instead known by an
//! argument that valgrind hands on to each of them, even to a daemon that has left both its parent and its group.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io;
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::sleep;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, Signal, System, UpdateKind};

use crate::output::{self, count};

/// How long processes have to end by themselves after the command, and then again after each signal.
const PATIENCE: Duration = Duration::from_secs(10);

const POLL: Duration = Duration::from_millis(20);

/// Catches Ctrl-C and SIGTERM until it is dropped.
pub(super) struct Interrupts {
    pending: Arc<AtomicBool>,
    released: Arc<AtomicBool>,
}

impl Interrupts {
    pub(super) fn catch() -> io::Result<Interrupts> {
        let interrupts = Interrupts { pending: Arc::default(), released: Arc::default() };
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, interrupts.released.clone())?;
            flag::register(signal, interrupts.pending.clone())?;
        }
        Ok(interrupts)
    }

    fn is_pending(&self) -> bool {
        self.pending.load(SeqCst)
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        self.released.store(true, SeqCst);
    }
}

/// How a run came to its end.
pub(super) enum End {
    Interrupted,
    /// The command ended by itself. These processes went on for too long after it, and were stopped.
    Exited(ExitStatus, HashSet<Pid>),
}

pub(super) struct Supervisor<'a> {
    command: Child,
    /// An argument that each valgrind of this run has, and no other process.
    mark: &'a OsStr,
    interrupts: &'a Interrupts,
    /// The processes that the latest call of `running` saw.
    system: System,
}

impl<'a> Supervisor<'a> {
    pub(super) fn start(command: &mut Command, mark: &'a OsStr, interrupts: &'a Interrupts) -> io::Result<Self> {
        let system = System::new().map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Supervisor { command: command.spawn()?, mark, interrupts, system })
    }

    pub(super) fn wait(mut self) -> io::Result<End> {
        while !self.interrupts.is_pending() && self.command.try_wait()?.is_none() {
            sleep(POLL);
        }
        let outliving = self.outliving();
        // A second interrupt cuts short the wait that follows.
        let is_interrupted = self.interrupts.pending.swap(false, SeqCst);
        if is_interrupted || !outliving.is_empty() {
            // On SIGTERM, valgrind still looks for leaks.
            if !self.await_end(Some(Signal::Term)) {
                self.await_end(Some(Signal::Kill));
            }
        }
        Ok(if is_interrupted { End::Interrupted } else { End::Exited(self.command.wait()?, outliving) })
    }

    /// The processes that do not end soon after the command.
    fn outliving(&mut self) -> HashSet<Pid> {
        let left = self.running().len();
        if left > 0 && !self.interrupts.is_pending() {
            output::note(&format!("note: waiting for {} that the command left running", count(left, "program")));
        }
        if self.await_end(None) { HashSet::new() } else { self.running() }
    }

    /// Whether all ended in time. Each process gets the signal once, and so do those that it has started.
    fn await_end(&mut self, signal: Option<Signal>) -> bool {
        let (start, mut signalled, mut was_quiet) = (Instant::now(), HashSet::new(), false);
        while start.elapsed() < PATIENCE && (signal == Some(Signal::Kill) || !self.interrupts.is_pending()) {
            let (running, system) = (self.running(), &self.system);
            // One look can miss a process that is in the middle of `fork` or `exec`.
            if running.is_empty() && was_quiet {
                return true;
            }
            was_quiet = running.is_empty();
            for (pid, process) in system.processes() {
                let line = std::iter::successors(Some(*pid), |&pid| system.process(pid)?.parent());
                if let Some(signal) = signal
                    && line.take(system.processes().len()).any(|ancestor| running.contains(&ancestor))
                    && signalled.insert(*pid)
                {
                    process.kill_with(signal);
                }
            }
            sleep(POLL);
        }
        false
    }

    /// The command, unless it has ended, and the processes under valgrind.
    fn running(&mut self) -> HashSet<Pid> {
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
        self.system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let marked =
            self.system.processes().values().filter(|process| process.cmd().iter().any(|word| word == self.mark));
        let mut running: HashSet<_> = marked.map(sysinfo::Process::pid).collect();
        if matches!(self.command.try_wait(), Ok(None)) {
            running.insert(Pid::from_u32(self.command.id()));
        }
        running
    }
}
