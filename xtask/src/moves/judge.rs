//! Compiles and runs programs, and records when their blocks are freed. It knows nothing of the lint.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::form::Edition;
use super::program::{Source, Use};
use crate::generate::judge::{hash, output};

/// Enough programs to spread the cost of starting rustc and the linker.
const BATCH: usize = 60;

/// The combinations of three boolean inputs.
const RUNS: usize = 8;

const HARNESS: &str = include_str!("library/harness.txt");

/// What a program did, on all its inputs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) leaked: bool,
    pub(super) freed_twice: bool,
    pub(super) used_freed: bool,
    /// For each block in each run, the last probe at which it is alive and no run has it freed.
    pub(super) last_alive: BTreeSet<Use>,
    /// For each block in each run, the first probe at which it is freed.
    pub(super) first_freed: BTreeSet<Use>,
}

/// A record, or the error with which rustc rejects the program.
pub(super) type Verdict = Result<Record, String>;

/// A line of the harness's output.
#[derive(Deserialize)]
struct Run {
    leaked: bool,
    freed_twice: bool,
    used_freed: bool,
    /// Each probe that ran, with the bit sets of the slots that were alive and that were freed.
    trace: Vec<(u32, u32, u32)>,
}

impl Record {
    fn of(runs: &[Run]) -> Record {
        let mut ever_freed: BTreeMap<u32, u32> = BTreeMap::new();
        for &(probe, _, freed) in runs.iter().flat_map(|run| &run.trace) {
            *ever_freed.entry(probe).or_default() |= freed;
        }
        let mut record = Record::default();
        for run in runs {
            record.leaked |= run.leaked;
            record.freed_twice |= run.freed_twice;
            record.used_freed |= run.used_freed;
            for slot in 0..u32::BITS {
                let has = |set: u32| set & (1 << slot) != 0;
                let (mut last_alive, mut was_freed) = (None, false);
                for &(probe, alive, freed) in &run.trace {
                    if has(alive) && !has(ever_freed[&probe]) {
                        last_alive = Some(Use { probe, slot });
                    } else if has(freed) && !was_freed {
                        record.first_freed.insert(Use { probe, slot });
                        record.last_alive.extend(last_alive.take());
                    }
                    was_freed = has(freed);
                }
                record.last_alive.extend(last_alive);
            }
        }
        record
    }
}

pub(super) struct Judge {
    folder: PathBuf,
    /// Verdicts by the hash of a source. The file is named after all else that they rest on.
    cache: BTreeMap<u64, Verdict>,
    cache_file: PathBuf,
}

impl Judge {
    /// `folder` keeps the verdicts between runs.
    pub(super) fn new(folder: &Path) -> Result<Judge> {
        fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        let rustc = output(Command::new("rustc").arg("--version"))?;
        let cache_file = folder.join(format!("records-{:016x}.json", hash((rustc, HARNESS, include_str!("judge.rs")))));
        // A cache that is missing or damaged only costs time.
        let cache = fs::read(&cache_file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        Ok(Judge { folder: folder.to_owned(), cache: cache.unwrap_or_default(), cache_file })
    }

    pub(super) fn judge(&mut self, sources: &[Source]) -> Result<Vec<Verdict>> {
        let unknown: BTreeSet<_> = sources.iter().filter(|source| !self.cache.contains_key(&hash(source))).collect();
        let unknown = Vec::from_iter(unknown);
        if !unknown.is_empty() {
            let editions = unknown.chunk_by(|one, other| one.edition == other.edition);
            let batches: Vec<_> = editions.flat_map(|sources| sources.chunks(BATCH)).collect();
            let verdicts = batches.par_iter().with_max_len(1).map(|batch| self.run(batch));
            let verdicts = verdicts.collect::<Result<Vec<_>>>()?.concat();
            self.cache.extend(unknown.iter().map(hash).zip(verdicts));
            let saved = tempfile::NamedTempFile::new_in(&self.folder)?;
            fs::write(&saved, serde_json::to_vec(&self.cache)?)?;
            saved.persist(&self.cache_file)?;
        }
        Ok(sources.iter().map(|source| self.cache[&hash(source)].clone()).collect())
    }

    /// Judges programs of one edition.
    fn run(&self, sources: &[&Source]) -> Result<Vec<Verdict>> {
        let folder = tempfile::tempdir_in(&self.folder)?;
        let edition = sources[0].edition;
        // In 2015, only the root of a crate has `std` in scope.
        let std = if edition == Edition::E2015 { "use std;" } else { "" };
        for (number, source) in sources.iter().enumerate() {
            let code = format!("{}{std} use crate::{{free, malloc, puts, strdup}};", source.code);
            fs::write(folder.path().join(format!("p{number}.rs")), code)?;
        }
        let mut rejected = BTreeMap::new();
        loop {
            let accepted: Vec<_> = (0..sources.len()).filter(|number| !rejected.contains_key(number)).collect();
            let errors = compile(folder.path(), edition, &accepted)?;
            if errors.is_empty() {
                break;
            }
            rejected.extend(errors);
        }
        let printed = output(&mut Command::new(folder.path().join("batch")))?;
        let runs = printed.lines().map(serde_json::from_str).collect::<Result<Vec<Run>, _>>()?;
        let mut records = runs.chunks(RUNS).map(Record::of);
        let verdict = |number| match rejected.remove(&number) {
            Some(error) => Ok(Err(error)),
            None => records.next().map(Ok).context("a batch printed too few runs"),
        };
        (0..sources.len()).map(verdict).collect()
    }
}

/// Builds the programs with these numbers into `batch`, or gives the first error in each that has one.
fn compile(folder: &Path, edition: Edition, programs: &[usize]) -> Result<BTreeMap<usize, String>> {
    let (mut root, mut entries) = (HARNESS.to_owned(), String::new());
    for number in programs {
        writeln!(root, "mod p{number};")?;
        write!(entries, "p{number}::run,")?;
    }
    writeln!(root, "const PROGRAMS: &[fn(bool, bool, bool)] = &[{entries}];")?;
    fs::write(folder.join("batch.rs"), root)?;
    let rustc = Command::new("rustc")
        .args(["batch.rs", "--cap-lints=allow", "-Awarnings", "--error-format=short"])
        .arg(format!("--edition={}", edition.year()))
        .args(["-Cdebug-assertions=off", "-Ccodegen-units=1", "-Cpanic=abort", "-Cstrip=symbols"])
        .current_dir(folder)
        .output()
        .context("cannot run rustc")?;
    let printed = String::from_utf8_lossy(&rustc.stderr);
    let mut errors = BTreeMap::new();
    for line in printed.lines() {
        if let Some((number, error)) = line.strip_prefix('p').and_then(|line| line.split_once(".rs:")) {
            errors.entry(number.parse()?).or_insert_with(|| error.to_owned());
        }
    }
    ensure!(rustc.status.success() || !errors.is_empty(), "rustc failed ({}):\n{printed}", rustc.status);
    Ok(errors)
}
