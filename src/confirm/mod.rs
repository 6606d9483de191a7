//! Holds findings against a run of the user's command under valgrind.

mod activity;
mod log;
mod matching;
pub(crate) mod report;
#[cfg(test)]
mod tests;
pub(crate) mod valgrind;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::files::Span;

pub(crate) use matching::Comparison;

/// One process that valgrind watched.
#[derive(Default)]
pub(crate) struct Process {
    /// The executable, as it was named when the process started.
    program: PathBuf,
    faults: Vec<Fault>,
    /// The lines that were on the stack when memory was allocated or freed, so certainly ran.
    active_lines: HashMap<PathBuf, HashSet<usize>>,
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

    /// Whether its faults go through Rust code of its own that has no line numbers.
    fn lacks_lines(&self) -> bool {
        self.frames().any(|frame| {
            frame.source.is_none()
                && frame.object.file_name() == self.program.file_name()
                && frame.function.as_ref().is_none_or(|name| name.contains("::"))
        })
    }

    /// Whether it is an installed program, such as the shell or cargo, and not one under test.
    fn is_tool(&self) -> bool {
        let folder = crate::paths::folder_of(&self.program);
        let search_path = std::env::var_os("PATH").unwrap_or_default();
        folder.as_os_str().is_empty()
            || folder.iter().any(|part| part == "toolchains")
            || std::env::split_paths(&search_path).any(|it| it.is_absolute() && it == folder)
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
}

impl Triage {
    pub(crate) fn of(processes: Vec<Process>, linted: &HashSet<PathBuf>) -> Triage {
        let mut triage = Triage::default();
        for process in processes {
            if !process.faults.is_empty() && !process.faults_in(linted) {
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
