//! Holds findings against a run of the user's command under valgrind.

mod activity;
mod blocks;
mod folder;
mod log;
mod matching;
pub(crate) mod report;
mod supervise;
#[cfg(test)]
mod tests;
pub(crate) mod valgrind;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::files::Span;
use crate::paths;

pub(crate) use matching::Comparison;

/// One process that valgrind watched, from its `fork` or `exec` to its end or its next `exec`.
#[derive(Default)]
pub(crate) struct Process {
    /// The executable, as it was named when the process started.
    program: PathBuf,
    heap: HeapId,
    /// Why it was not watched to its end.
    unwatched: Option<Cause>,
    faults: Vec<Fault>,
    /// The lines that were on the stack when memory was allocated or freed, so certainly ran.
    active_lines: ActiveLines,
}

/// Line numbers, by file.
type ActiveLines = HashMap<PathBuf, HashSet<usize>>;

/// Tells one program's blocks from another's. A forked child has the blocks of its parent.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct HeapId(usize);

/// A part of the run that valgrind did not see, and in which any finding might have shown.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Gap {
    cause: Cause,
    /// `None` for the whole command, or for a process that had not yet said what it runs.
    program: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
enum Cause {
    /// By Ctrl-C or SIGTERM.
    Interrupted,
    /// By SIGKILL, which gives valgrind no time to look for leaks.
    Killed,
    /// It was still running long after the command.
    Outlived,
    /// By `exec`, before which valgrind does not look for leaks. A failure of valgrind itself looks the same.
    Replaced,
}

/// A misuse of memory that valgrind saw.
struct Fault {
    kind: FaultKind,
    /// Valgrind's own words.
    message: String,
    /// How often it happened. Valgrind keeps only the first of the faults whose four innermost
    /// frames agree.
    count: usize,
    /// Where it happened. A leak happens nowhere.
    at: Vec<Frame>,
    /// Where the block had been freed.
    freed: Vec<Frame>,
    /// Where the block was allocated.
    allocated: Vec<Frame>,
    /// It is a forked child's leak of a block that the parent may have made. The child lacks the parent's other
    /// threads, so all that only they point at seems lost.
    is_doubtful: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum FaultKind {
    Leak,
    DoubleFree,
    InvalidFree,
    UseAfterFree,
    /// A read or write of memory that is in no block, live or freed.
    InvalidAccess,
}

impl FaultKind {
    fn name(self) -> &'static str {
        match self {
            FaultKind::Leak => "leak",
            FaultKind::DoubleFree => "double-free",
            FaultKind::InvalidFree => "invalid-free",
            FaultKind::UseAfterFree => "use-after-free",
            FaultKind::InvalidAccess => "invalid-access",
        }
    }
}

/// One call on a stack, which lists them innermost first.
#[derive(PartialEq, Eq, Hash)]
struct Frame {
    function: Option<String>,
    /// The executable or library.
    object: PathBuf,
    /// The file and line, if there is debug information.
    source: Option<(PathBuf, usize)>,
}

impl Frame {
    fn is_at(&self, span: &Span) -> bool {
        self.source.as_ref().is_some_and(|(file, line)| {
            names(file, span.path()) && (span.start().line..=span.end().line).contains(line)
        })
    }
}

/// Whether debug information means `path` by `recorded`, which is relative if it was remapped.
fn names(recorded: &Path, path: &Path) -> bool {
    path.ends_with(recorded)
}

impl Fault {
    fn frames(&self) -> impl Iterator<Item = &Frame> {
        self.at.iter().chain(&self.freed).chain(&self.allocated)
    }
}

impl Process {
    fn ran(&self, span: &Span) -> bool {
        let mut files = self.active_lines.iter();
        files.any(|(file, lines)| {
            names(file, span.path()) && (span.start().line..=span.end().line).any(|line| lines.contains(&line))
        })
    }

    fn frames(&self) -> impl Iterator<Item = &Frame> {
        self.faults.iter().flat_map(Fault::frames)
    }

    /// Whether a stack of one of its faults goes through one of `files`.
    fn faults_in(&self, files: &HashSet<PathBuf>) -> bool {
        let sources = self.frames().filter_map(|frame| frame.source.as_ref());
        let sources: HashSet<_> = sources.map(|(file, _)| file).collect();
        sources.iter().any(|source| files.iter().any(|file| names(source, file)))
    }

    fn is_own(&self, frame: &Frame) -> bool {
        frame.object.file_name() == self.program.file_name()
    }

    /// Whether its faults go through Rust code of its own that has no line numbers.
    fn lacks_lines(&self) -> bool {
        self.frames().any(|frame| {
            frame.source.is_none()
                && self.is_own(frame)
                && frame.function.as_ref().is_none_or(|name| name.contains("::"))
        })
    }

    /// A block was allocated after the fork if its stack has a line that allocated in this process and not in `parent`.
    fn doubt_inherited_leaks(&mut self, parent: &Process) {
        if !self.frames().any(|frame| self.is_own(frame) && frame.source.is_some()) {
            return;
        }
        let has =
            |lines: &ActiveLines, (file, line): &(PathBuf, usize)| lines.get(file).is_some_and(|it| it.contains(line));
        for leak in self.faults.iter_mut().filter(|fault| fault.kind == FaultKind::Leak) {
            let mut lines = leak.allocated.iter().filter_map(|frame| frame.source.as_ref());
            leak.is_doubtful = lines.all(|line| has(&parent.active_lines, line) || !has(&self.active_lines, line));
        }
    }

    fn gap(&self) -> Option<Gap> {
        let program = Some(self.program.clone()).filter(|program| !program.as_os_str().is_empty());
        // A shell or `env` ends by becoming the program that it was asked to run.
        let is_launcher = |&cause: &Cause| cause == Cause::Replaced && program.is_some() && self.is_tool();
        let cause = self.unwatched.filter(|cause| !is_launcher(cause))?;
        Some(Gap { cause, program })
    }

    /// Whether it is an installed program, such as the shell or cargo, and not one under test.
    fn is_tool(&self) -> bool {
        let folder = paths::folder_of(&self.program);
        let search_path = std::env::var_os("PATH").unwrap_or_default();
        // `/bin/sh` is in `/usr/bin` on most systems.
        let is_folder =
            |it: &Path| it == folder || (folder.is_absolute() && paths::resolve(it) == paths::resolve(folder));
        folder.as_os_str().is_empty()
            || folder.iter().any(|part| part == "toolchains")
            || std::env::split_paths(&search_path).any(|it| it.is_absolute() && is_folder(&it))
    }
}

/// The processes of a run, by what can be made of their faults.
#[derive(Default)]
pub(crate) struct Triage {
    /// Their faults are compared with the findings.
    pub(crate) tested: Vec<Process>,
    /// Programs among those whose faults cannot be placed in the source.
    pub(crate) without_lines: Vec<PathBuf>,
    /// Installed programs whose faults have nothing to do with the linted files.
    pub(crate) tools: Vec<PathBuf>,
    pub(crate) gaps: BTreeSet<Gap>,
}

impl Triage {
    pub(crate) fn of(run: valgrind::Run, linted: &HashSet<PathBuf>) -> Triage {
        let mut triage = Triage::default();
        if run.exit.is_none() {
            triage.gaps.insert(Gap { cause: Cause::Interrupted, program: None });
        }
        for process in run.processes {
            if run.exit.is_some() {
                triage.gaps.extend(process.gap());
            }
            if process.faults.iter().any(|fault| !fault.is_doubtful) && !process.faults_in(linted) {
                if process.is_tool() {
                    triage.tools.push(process.program);
                    continue;
                } else if process.lacks_lines() {
                    triage.without_lines.push(process.program.clone());
                }
            }
            triage.tested.push(process);
        }
        // The processes come in order of their programs.
        triage.tools.dedup();
        triage.without_lines.dedup();
        triage
    }
}
