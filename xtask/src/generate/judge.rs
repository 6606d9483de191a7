//! Decides what is wrong with programs by compiling and running them. It knows nothing of the lint.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Write as _};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::library;

/// Enough programs to spread the cost of starting rustc and the linker, and of the generic code that they share.
const BATCH: usize = 250;

/// What every batch starts with. Its `libc` is the tracker.
const BATCH_PRELUDE: &str = r#"
mod libc {
    use std::ffi::{c_char, c_void};
    unsafe extern "C" {
        #[link_name = "tracked_free"]
        pub fn free(block: *mut c_void);
        #[link_name = "tracked_realloc"]
        pub fn realloc(block: *mut c_void, size: usize) -> *mut c_void;
        #[link_name = "tracked_strdup"]
        pub fn strdup(text: *const c_char) -> *mut c_char;
    }
}
unsafe extern "C" {
    safe fn tracker_faults() -> u32;
    safe fn tracker_runs() -> u32;
}
fn main() {
    for program in PROGRAMS {
        program();
        println!("{} {}", tracker_faults(), tracker_runs());
    }
}
"#;

/// A misuse of memory. The order is that of the bits in `tracker.c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    Leak,
    InvalidFree,
    DoubleFree,
    UseAfterFree,
    /// By another family than made the block, or with another size.
    WrongFree,
}

impl Fault {
    pub(super) const ALL: [Fault; 5] =
        [Fault::Leak, Fault::InvalidFree, Fault::DoubleFree, Fault::UseAfterFree, Fault::WrongFree];
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Fault::Leak => "leak",
            Fault::InvalidFree => "invalid free",
            Fault::DoubleFree => "double free",
            Fault::UseAfterFree => "use after free",
            Fault::WrongFree => "wrong free",
        })
    }
}

/// What happened when a program ran on every combination of its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(super) struct Verdict {
    faults: u32,
    pub(super) runs: u32,
}

impl Verdict {
    pub(super) fn shows(self, fault: Fault) -> bool {
        self.faults & (1 << fault as u32) != 0
    }

    pub(super) fn faults(self) -> Vec<Fault> {
        Fault::ALL.into_iter().filter(|&fault| self.shows(fault)).collect()
    }

    pub(super) fn is_faulty(self) -> bool {
        self.faults != 0
    }
}

pub(super) struct Judge {
    /// Holds the tracked library's object file, and each batch while it is judged.
    scratch: tempfile::TempDir,
    cvol: PathBuf,
    /// Verdicts by the hash of a program's text. The file is named after all else that they rest on.
    cache: BTreeMap<u64, Verdict>,
    cache_file: PathBuf,
}

impl Judge {
    /// Builds what the programs link to. `folder` keeps that and the verdicts between runs.
    ///
    /// Verdicts that are in `keep` instead are trusted even after `cvol` has changed.
    pub(super) fn new(workspace: &Path, folder: &Path, keep: Option<&Path>) -> Result<Judge> {
        let build = folder.join("build");
        output(
            Command::new(env!("CARGO"))
                .args(["build", "--quiet", "--package", "cvol", "--target-dir"])
                .arg(&build)
                .current_dir(workspace),
        )?;
        let cvol = build.join("debug/libcvol.rlib");
        let scratch = tempfile::tempdir_in(folder)?;
        let tracker = include_str!("library/tracker.c");
        // The twins share their structs, which one translation unit may define only once.
        let opaque = library::opaque_source();
        let opaque = opaque.lines().filter(|line| !line.ends_with("; };"));
        let source = [tracker, library::BODIES, &opaque.collect::<Vec<_>>().join("\n")].concat();
        fs::write(scratch.path().join("library.c"), &source)?;
        output(Command::new("cc").args(["-c", "-fPIC", "library.c"]).current_dir(&scratch))?;

        let runtime = fs::read(&cvol).with_context(|| format!("cannot read {}", cvol.display()))?;
        let cache_file = match keep {
            Some(keep) => {
                fs::create_dir_all(keep).with_context(|| format!("cannot make {}", keep.display()))?;
                keep.join(format!("verdicts-{:016x}.json", hash(source)))
            }
            None => folder.join(format!("verdicts-{:016x}.json", hash((runtime, source)))),
        };
        // A cache that is missing or damaged only costs time.
        let cache = fs::read(&cache_file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        Ok(Judge { scratch, cvol, cache: cache.unwrap_or_default(), cache_file })
    }

    /// The verdict on each program.
    pub(super) fn judge(&mut self, programs: &[String]) -> Result<Vec<Verdict>> {
        let unknown = programs.iter().filter(|text| !self.cache.contains_key(&hash(text)));
        let unknown = Vec::from_iter(unknown.collect::<BTreeSet<_>>());
        // The verdicts are saved after each round, so that little is lost if the command is stopped.
        let threads = rayon::current_num_threads();
        for unknown in unknown.chunks(BATCH * threads) {
            let batches = unknown.par_chunks(unknown.len().div_ceil(threads)).map(|batch| self.run(batch));
            let verdicts = batches.collect::<Result<Vec<_>>>()?.concat();
            self.cache.extend(unknown.iter().map(hash).zip(verdicts));
            let saved = self.cache_file.with_extension(std::process::id().to_string());
            fs::write(&saved, serde_json::to_vec(&self.cache)?)?;
            fs::rename(saved, &self.cache_file)?;
        }
        Ok(programs.iter().map(|text| self.cache[&hash(text)]).collect())
    }

    fn run(&self, programs: &[&String]) -> Result<Vec<Verdict>> {
        let (mut source, mut entries) = (BATCH_PRELUDE.to_owned(), String::new());
        writeln!(source, "const TRACKED_SIZE: usize = {};", library::TRACKED_SIZE)?;
        source += include_str!("library/allocator.txt");
        for (number, text) in programs.iter().enumerate() {
            let entry = "pub const MAIN: fn() = main;";
            writeln!(source, "mod p{number} {{\nuse crate::libc;\n{entry}\n{text}}}")?;
            write!(entries, "p{number}::MAIN,")?;
        }
        writeln!(source, "const PROGRAMS: &[fn()] = &[{entries}];")?;
        let folder = tempfile::tempdir_in(&self.scratch)?;
        fs::write(folder.path().join("batch.rs"), source)?;
        output(
            Command::new("rustc")
                .args(["batch.rs", "--edition=2024", "--cap-lints=allow", "-Awarnings"])
                .args(["-Cdebug-assertions=off", "-Ccodegen-units=1", "-Cpanic=abort"])
                .args(["-Cstrip=symbols", "-Clink-arg=../library.o"])
                .arg(format!("--extern=cvol={}", self.cvol.display()))
                .arg(format!("-Ldependency={}", self.cvol.with_file_name("deps").display()))
                .current_dir(&folder),
        )?;
        let printed = output(&mut Command::new(folder.path().join("batch")))?;
        let verdicts = printed.lines().filter_map(|line| {
            let (faults, runs) = line.split_once(' ')?;
            Some(Verdict { faults: faults.parse().ok()?, runs: runs.parse().ok()? })
        });
        let verdicts: Vec<_> = verdicts.collect();
        ensure!(verdicts.len() == programs.len(), "a batch printed too few verdicts");
        Ok(verdicts)
    }
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub(crate) fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {name}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{name} failed ({}):\n{errors}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
