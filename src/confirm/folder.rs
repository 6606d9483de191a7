//! The folder in which the valgrinds of one run leave their files.
//!
//! Valgrind starts a log for each `fork` and each `exec`. Its name can only be made of the process's id and a
//! counter, and `exec` keeps the one and resets the other, so the new program would empty the old one's log. So each log
//! is moved away as soon as it appears. Valgrind has it open, and goes on writing to it.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fs, io, thread};

use anyhow::{Context, anyhow};
use sysinfo::Pid;
use tempfile::TempDir;

use super::log::{self, Resolver};
use super::{Cause, HeapId, Process, activity};
use crate::paths;

/// Valgrind takes about a hundred times as long to start a program.
const SWEEP: Duration = Duration::from_millis(5);

/// The folder for the logs that have been moved.
const KEPT: &str = "kept";

/// How the files of valgrind's gdbserver start. They are removed on `exec` and at the end, so a process that leaves them
/// was killed. Its log alone would not tell it from one that went on to run `git` unwatched.
const PIPES: &str = "vgdb";

pub(super) struct Folder {
    /// Removes the folder when it is dropped.
    _guard: TempDir,
    path: String,
    /// In the order in which they were started.
    logs: Vec<Kept>,
}

struct Kept {
    pid: Pid,
    path: PathBuf,
}

impl Folder {
    pub(super) fn new() -> anyhow::Result<Folder> {
        let made = tempfile::tempdir().and_then(|guard| fs::create_dir(guard.path().join(KEPT)).map(|()| guard));
        let guard =
            made.map_err(|error| anyhow!("cannot make a folder for valgrind's logs: {}", paths::cause(&error)))?;
        let path = paths::resolve(guard.path());
        let path = path.to_str().context("the temporary folder's name is not UTF-8")?.to_owned();
        Ok(Folder { _guard: guard, path, logs: Vec::new() })
    }

    /// The options that have valgrind write here.
    pub(super) fn options(&self) -> [String; 3] {
        let path = self.path.replace('%', "%%");
        [format!("--xml-file={path}/%p-%n.xml"), format!("--xtree-memory-file={path}/%p.kcg"), self.mark()]
    }

    /// An option that no other run has.
    pub(super) fn mark(&self) -> String {
        format!("--vgdb-prefix={}/{PIPES}", self.path)
    }

    /// Keeps every log that is started during `work`.
    pub(super) fn keep_logs<T>(&mut self, work: impl FnOnce() -> T) -> anyhow::Result<T> {
        let (result, swept) = thread::scope(|scope| {
            let (working, ended) = mpsc::channel::<()>();
            let sweeper = scope.spawn(move || {
                while ended.recv_timeout(SWEEP) == Err(RecvTimeoutError::Timeout) {
                    self.sweep()?;
                }
                self.sweep()
            });
            let result = work();
            drop(working);
            (result, sweeper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        swept.map(|()| result)
    }

    fn sweep(&mut self) -> anyhow::Result<()> {
        let numbers = |name: &str| {
            let (pid, counter) = name.strip_suffix(".xml")?.split_once('-')?;
            Some((pid.parse::<Pid>().ok()?, counter.parse::<u32>().ok()?))
        };
        let mut new: Vec<_> = self.names()?.into_iter().filter_map(|name| Some((numbers(&name)?, name))).collect();
        // The log of a fork has a higher counter than that of the program which it then runs.
        new.sort_by_key(|&((pid, counter), _)| (pid, Reverse(counter)));
        for ((pid, _), name) in new {
            let (from, path) = (Path::new(&self.path).join(name), format!("{}/{KEPT}/{}", self.path, self.logs.len()));
            fs::rename(&from, &path).map_err(|error| failure(&from, &error))?;
            self.logs.push(Kept { pid, path: path.into() });
        }
        Ok(())
    }

    fn names(&self) -> anyhow::Result<Vec<String>> {
        let entries = fs::read_dir(&self.path).map_err(|error| failure(self.path.as_ref(), &error))?;
        Ok(entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect())
    }

    /// What the logs say, in the order of the programs. The `stopped` processes did not end by themselves.
    pub(super) fn read(&self, stopped: &HashSet<Pid>) -> anyhow::Result<Vec<Process>> {
        let read = |path: &Path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let pipe = format!("{PIPES}-from-vgdb-to-");
        let owner = |name: &String| name.strip_prefix(&pipe)?.split('-').next()?.parse().ok();
        let killed: HashSet<Pid> = self.names()?.iter().filter_map(owner).collect();
        let last: HashMap<_, _> = self.logs.iter().enumerate().map(|(position, log)| (log.pid, position)).collect();
        let (mut processes, mut latest, mut resolver) =
            (Vec::<Process>::new(), HashMap::<Pid, usize>::new(), Resolver::default());
        for (position, Kept { pid, path }) in self.logs.iter().enumerate() {
            let text = read(path).map_err(|error| failure(path, &error))?;
            let log =
                log::parse(&text, &mut resolver).with_context(|| format!("cannot read valgrind's log of {pid}"))?;
            let parent = log.forked_from.and_then(|parent| processes.get(*latest.get(&parent)?));
            let mut process = Process { heap: parent.map_or(HeapId(position), |parent| parent.heap), ..log.process };
            latest.insert(*pid, position);
            let is_last = last[pid] == position;
            process.unwatched = if is_last && stopped.contains(pid) {
                Some(Cause::Outlived)
            } else if log.is_finished {
                None
            } else if is_last && killed.contains(pid) {
                Some(Cause::Killed)
            } else {
                // To run another program is what most forks are for, and their heap is searched in the parent.
                log.forked_from.is_none().then_some(Cause::Replaced)
            };
            // Valgrind writes the tree at the very end.
            if is_last && let Ok(tree) = read(format!("{}/{pid}.kcg", self.path).as_ref()) {
                process.active_lines = activity::parse(&tree, &mut resolver);
            }
            if let Some(parent) = parent {
                process.doubt_inherited_leaks(parent);
            }
            processes.push(process);
        }
        // One that was stopped while valgrind was still starting has no log.
        if stopped.iter().any(|pid| !last.contains_key(pid)) {
            processes.push(Process { unwatched: Some(Cause::Outlived), ..Process::default() });
        }
        processes.sort_by(|a, b| a.program.cmp(&b.program));
        Ok(processes)
    }
}

fn failure(path: &Path, error: &io::Error) -> anyhow::Error {
    anyhow!("cannot read valgrind's logs at {}: {}", path.display(), paths::cause(error))
}
