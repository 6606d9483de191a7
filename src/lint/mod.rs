//! Lints paths: discovery, the analysis of each package in parallel, and one ordered report.

mod baseline;
pub(crate) mod belief;
mod contracts;
pub(crate) mod coverage;
mod finding;
pub(crate) mod fix;
mod ignored;
pub(crate) mod infer;
mod progress;
mod suppress;
mod unit;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::anyhow;
use finalint_analyzer::{IndexCache, Reason, Session, Unreadable};
use rayon::ThreadPoolBuilder;
use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::discover::{self, Discovery, Overrides, PackageChoice, Selection, Shortfall, Unit};
use crate::files::{Files, Overlay, Shelf};
use crate::output;
use crate::paths::{self, Language};
pub(crate) use baseline::Baseline;
pub(crate) use contracts::Warning;
use contracts::{Audience, Scope};
use coverage::Coverage;
pub(crate) use finding::{Finding, Skipped, Step};
pub(crate) use unit::{Mode, Report};

/// As much as the main thread has, so that a package fares the same on either.
pub(crate) const STACK_BYTES: usize = 8 << 20;

/// What to lint. The default is the working folder, as it is on disk.
#[derive(Default)]
pub(crate) struct Request {
    /// The paths as the user typed them.
    pub(crate) paths: Vec<PathBuf>,
    /// If there is one, it stands in place of the paths.
    pub(crate) packages: Option<PackageChoice>,
    pub(crate) overlay: Overlay,
    pub(crate) overrides: Overrides,
    pub(crate) mode: Mode,
    /// Whether the coverage is to have the values that were lost.
    pub(crate) wants_losses: bool,
}

pub(crate) struct Outcome {
    pub(crate) report: Report,
    pub(crate) coverage: Coverage,
    pub(crate) warnings: Vec<Warning>,
    selection: Selection,
    /// The baselines in use, by their files.
    baselines: BTreeMap<PathBuf, Arc<Baseline>>,
    /// Whether the command line may have hidden findings that the settings would report.
    is_filtered: bool,
    /// The files and folders with Rust that were not checked because git ignores them.
    pub(crate) ignored: Vec<PathBuf>,
    /// What the user should know of the dependencies that could not be read. It is no skip.
    pub(crate) notices: Vec<String>,
    /// Why those were not read.
    pub(crate) shortfalls: BTreeSet<Shortfall>,
    /// What kept a path or a package from being checked. The rest was checked.
    pub(crate) errors: BTreeSet<String>,
}

impl Outcome {
    /// The packages that `cargo fetch` would bring, in order.
    pub(crate) fn missing_dependencies(&self) -> Vec<&str> {
        self.shortfalls
            .iter()
            .filter_map(|it| if let Shortfall::NotFetched(name) = it { Some(&**name) } else { None })
            .collect()
    }

    /// The lock files, and the dependencies' manifests, sources and contracts, that cannot be used.
    pub(crate) fn broken_files(&self) -> Vec<&Skipped> {
        self.shortfalls
            .iter()
            .filter_map(|it| if let Shortfall::Broken(file) = it { Some(file) } else { None })
            .collect()
    }

    /// Whether the report is about the file at `path`, which need not exist any more.
    pub(crate) fn is_about(&self, path: &Path) -> bool {
        self.selection.contains(path) || self.report.checked.contains(path)
    }

    /// Whether the file at `path` might have more findings with all its package's dependencies, or with fewer flags.
    pub(crate) fn is_partial(&self, path: &Path) -> bool {
        self.is_filtered || self.report.short_of_dependencies.contains(path)
    }

    /// Each baseline that lists findings which are gone, with those entries.
    pub(crate) fn stale_entries(&self) -> Vec<(&Path, Vec<String>)> {
        let report = &self.report;
        let is_settled = |path: &Path| {
            let is_skipped = report.skipped.iter().any(|skip| path.starts_with(&skip.path));
            self.errors.is_empty() && self.is_about(path) && !self.is_partial(path) && !is_skipped
        };
        let stale = |baseline: &Baseline| baseline.stale([&*report.known, &*report.findings].concat(), is_settled);
        let all = self.baselines.iter().map(|(path, baseline)| (path.as_path(), stale(baseline)));
        all.filter(|(_, entries)| !entries.is_empty()).collect()
    }
}

/// Lints what `request` names. The outcome is the same for any number of threads.
pub(crate) fn lint(request: &Request) -> Outcome {
    let mut errors = BTreeSet::new();
    let (units, selection) = find_units(request, &mut errors);
    let (busy, idle): (Vec<_>, Vec<_>) = units.iter().partition(|unit| unit.is_worth_analysing(&selection));
    let mut notices = discover::notices(busy.iter().copied());
    let (mut reports, mut coverages, mut audiences, mut has_errors) = (Vec::new(), Vec::new(), Vec::new(), false);
    let results = each_unit(&busy, request, |unit, session, files| {
        let report = unit.check(session, files, &selection)?;
        let understood = catch_panic(|| understanding(unit, session, files, &report, request));
        Ok((report, understood.map_err(|error| error.context(paths::shown(unit.home.folder())))))
    });
    for result in results {
        let Ok((report, understood)) = result.map_err(|error| errors.insert(format!("{error:#}"))) else { continue };
        reports.push(report);
        match understood {
            Ok((coverage, more)) => {
                coverages.push(coverage);
                audiences.extend(more);
            }
            // The findings stand, and so does the exit status.
            Err(error) => {
                has_errors = true;
                notices.push(format!("what was understood is not counted for {error:#}"));
            }
        }
    }
    let scope = Scope { units: &busy, selection: &selection, has_errors: has_errors || !errors.is_empty() };
    let warnings = contracts::warnings(&audiences, &scope);
    // A folder that could not be listed may be why a unit has no files.
    for unit in idle {
        let mut report = Report::default();
        report.skipped.clone_from(&unit.skipped);
        report.skipped.retain(|Skipped { path, .. }| selection.contains(path) && !unit.project.excludes(path));
        reports.push(report);
    }
    let report = Report::merge(reports);
    if report.checked.is_empty() && errors.is_empty() {
        errors.insert(request.nothing_to_check());
    }
    let ignored = ignored::unchecked(&units, &selection, &report);
    notices.extend(report.broken_sources.iter().map(Skipped::to_string));
    let broken_sources = report.broken_sources.iter().cloned().map(Shortfall::Broken);
    let shortfalls = busy.iter().flat_map(|unit| &unit.shortfalls).cloned().chain(broken_sources).collect();
    let baselines = busy.iter().filter_map(|unit| unit.project.baseline.clone());
    Outcome {
        report,
        coverage: Coverage::merge(coverages),
        warnings,
        selection,
        baselines: baselines.map(|baseline| (baseline.path.clone(), baseline)).collect(),
        is_filtered: request.overrides.may_hide_findings(),
        ignored,
        notices,
        shortfalls,
        errors,
    }
}

/// What the check that gave `report` understood, and what its contracts may be meant for.
fn understanding<'u>(
    unit: &'u Unit,
    session: &mut Session,
    files: &Files,
    report: &Report,
    request: &Request,
) -> (Coverage, Vec<Audience<'u>>) {
    let losses = if request.wants_losses { session.losses(files) } else { Vec::new() };
    let all = session.coverage(files);
    // A `-sys` crate has contracts for its users, about functions that only its generated bindings declare.
    let generates_code =
        all.unread.iter().any(|code| code.reason.name == Reason::INCLUDE && unit.has_file(&code.location.path));
    let coverage = Coverage::select(unit, (all, losses), &report.checked, files);
    let is_refused = |outcome: &Result<_, Unreadable>| matches!(outcome, Err(Unreadable::Refused(_)));
    let lacks_files =
        generates_code || !unit.skipped.is_empty() || files.asked().iter().any(|(_, outcome)| is_refused(outcome));
    (coverage, Audience::all_in(unit, session, files, lacks_files))
}

/// The units under the request's paths, in a fixed order.
pub(crate) fn find_units(request: &Request, errors: &mut BTreeSet<String>) -> (Vec<Unit>, Selection) {
    let mut discovery = Discovery::new(&request.overlay, &request.overrides);
    let (homes, named, chosen) = match request.packages.as_ref().map(|choice| discovery.packages(choice)) {
        Some(Ok((homes, selection))) => (homes, Vec::new(), Some(selection)),
        Some(Err(error)) => {
            errors.insert(error.to_string());
            return Default::default();
        }
        None => {
            let named = request.named(errors);
            (discovery.homes(&named), named, None)
        }
    };
    let mut units = Vec::new();
    for (home, files) in homes {
        match discovery.unit(home, &files) {
            Ok(unit) => units.push(unit),
            Err(bad) => drop(errors.insert(bad.to_string())),
        }
    }
    (units, chosen.unwrap_or_else(|| discovery.selection(&named)))
}

impl Request {
    fn named(&self, errors: &mut BTreeSet<String>) -> Vec<PathBuf> {
        if self.paths.is_empty() {
            return vec![paths::CURRENT.clone()];
        }
        let mut named = Vec::new();
        for typed in &self.paths {
            let path = paths::resolve(typed);
            let is_folder = if self.overlay.contains_key(&path) {
                Ok(false)
            } else {
                fs::metadata(typed).map(|metadata| metadata.is_dir())
            };
            let cause = match is_folder {
                Err(error) => paths::cause(&error),
                Ok(false) if discover::is_settings_file(&path) => {
                    named.push(paths::folder_of(&path).to_owned());
                    continue;
                }
                Ok(false) if Language::of(&path).is_none() => "not a Rust or C file".to_owned(),
                Ok(_) => {
                    named.push(path);
                    continue;
                }
            };
            errors.insert(format!("cannot check {}: {cause}", typed.display()));
        }
        named
    }

    fn nothing_to_check(&self) -> String {
        let paths = match &self.paths[..] {
            _ if self.packages.is_some() => "the chosen packages".to_owned(),
            [] => "the current folder".to_owned(),
            [path] => path.display().to_string(),
            paths => format!("the {} paths", paths.len()),
        };
        format!("nothing to check in {paths}: no readable Rust file that is not ignored or excluded")
    }
}

/// Does `work` for the units in parallel, each with a new session. The results are in the order of the units.
pub(crate) fn each_unit<'u, T: Send>(
    units: &[&'u Unit],
    request: &Request,
    work: impl Fn(&'u Unit, &mut Session, &mut Files) -> anyhow::Result<T> + Sync,
) -> Vec<anyhow::Result<T>> {
    let progress = progress::Progress::start(units.len());
    let (cache, shelf) = (IndexCache::default(), Shelf::default());
    let check = |(index, unit): (usize, &&'u Unit)| {
        let mut session = unit.session(request.mode, &cache);
        let mut files = Files::new(&request.overlay).reading_from(&shelf);
        let start = Instant::now();
        let result = work(unit, &mut session, &mut files);
        output::detail(&format!("analysed {} in {:.2} s", unit.describe(), start.elapsed().as_secs_f64()));
        files.share(|path| Language::of(path) == Some(Language::Rust) && !unit.has_file(path));
        progress.advance();
        (index, result)
    };
    let mut queue: Vec<_> = units.iter().enumerate().collect();
    let pool = || ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().ok();
    let mut results: Vec<_> = match (queue.len() > 1).then(pool).flatten() {
        None => queue.into_iter().map(check).collect(),
        Some(pool) => {
            // The largest go first, so that no thread is left alone with one at the end. The
            // bridge hands them out in this order, which a split range would not.
            queue.sort_by_cached_key(|(_, unit)| Reverse(size(unit)));
            pool.install(|| queue.into_iter().par_bridge().map(check).collect())
        }
    };
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

fn size(unit: &Unit) -> u64 {
    let files = unit.package.rust_files.iter();
    files.filter_map(|file| Some(fs::metadata(file).ok()?.len())).sum()
}

/// Turns a panic into an error. What `work` was changing must not be used afterwards.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> anyhow::Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
        anyhow!("internal error: {}", text.unwrap_or("no message"))
    })
}
