//! The analysis of one unit, and what its project makes of the result.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use finalint_analyzer::{IndexCache, Session, Settings, Skip, Unreadable};

use super::{Finding, Skipped, catch_panic, suppress};
use crate::config::{Code, Level};
use crate::discover::{self, Selection, Unit};
use crate::files::{Files, disk};
use crate::output::count;
use crate::paths::{self, Language};

/// What is reported of one unit or of several.
#[derive(Clone, Default)]
pub(crate) struct Report {
    pub(crate) findings: Vec<Finding>,
    /// The findings that a baseline lists.
    pub(crate) known: Vec<Finding>,
    pub(crate) skipped: Vec<Skipped>,
    /// The selected files that had text.
    pub(crate) checked: HashSet<PathBuf>,
    /// Those of them whose package has dependencies that were not read.
    pub(super) short_of_dependencies: HashSet<PathBuf>,
    /// The source files of dependencies that could not be read or parsed.
    pub(super) broken_sources: Vec<Skipped>,
    used_suppressions: suppress::Used,
}

impl Report {
    /// Joins the reports of units, which may share files.
    pub(crate) fn merge(reports: impl IntoIterator<Item = Report>) -> Report {
        let mut all = Report::default();
        for report in reports {
            all.findings.extend(report.findings);
            all.known.extend(report.known);
            all.skipped.extend(report.skipped);
            all.checked.extend(report.checked);
            all.short_of_dependencies.extend(report.short_of_dependencies);
            all.broken_sources.extend(report.broken_sources);
            all.used_suppressions.extend(report.used_suppressions);
        }
        all.findings.retain(|Finding { code, span, .. }| {
            let place = (span.path().to_owned(), span.range.start);
            *code != Code::UnusedSuppression || !all.used_suppressions.contains(&place)
        });
        Finding::put_in_order(&mut all.findings);
        Finding::put_in_order(&mut all.known);
        all.skipped.sort();
        all.skipped.dedup();
        all.broken_sources.sort();
        all.broken_sources.dedup_by(|a, b| a.path == b.path);
        // A path dependency that is checked too has its own skips.
        all.broken_sources.retain(|broken| all.skipped.iter().all(|skip| skip.path != broken.path));
        all
    }
}

/// How the analysis is run. All but the first are for testing the lint.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Mode {
    #[default]
    Ordinary,
    Exhaustive,
    WithoutPacks,
}

impl Unit {
    pub(crate) fn session(&self, mode: Mode, cache: &IndexCache) -> Session {
        let mut settings = Settings::default();
        settings.contracts = self.project.contracts.clone();
        settings.shipped.clone_from(&self.shipped);
        settings.exhaustive = mode == Mode::Exhaustive;
        settings.without_packs = mode == Mode::WithoutPacks;
        Session::sharing(self.package.clone(), settings, cache.clone())
    }

    /// Its folder, its size and its settings, for `--verbose`.
    pub(super) fn describe(&self) -> String {
        let files: Vec<_> = self.project.layers.iter().map(|layer| paths::shown(&layer.file.path)).collect();
        let settings = match files.is_empty() {
            true => "the default settings".to_owned(),
            false => format!("the settings of {}", files.join(" and ")),
        };
        let (rust, c) =
            (count(self.package.rust_files.len(), "Rust file"), count(self.package.c_files.len(), "C file"));
        format!("{} ({rust}, {c}, {settings})", paths::shown(self.home.folder()))
    }

    /// Only the analysis can tell whether a crate declares what git ignores.
    pub(super) fn is_worth_analysing(&self, selection: &Selection) -> bool {
        self.selected_files(selection).next().is_some() || self.selected_ignored(selection).next().is_some()
    }

    /// What git ignores of the files and folders that would otherwise be selected.
    pub(super) fn selected_ignored<'a>(&'a self, selection: &'a Selection) -> impl Iterator<Item = &'a PathBuf> {
        let is_excluded =
            |path: &Path| if path.is_dir() { self.project.excludes_folder(path) } else { self.project.excludes(path) };
        self.ignored.iter().filter(move |path| selection.covers(path) && !is_excluded(path))
    }

    /// The files that are known to be selected before any is read.
    fn selected_files<'a>(&'a self, selection: &'a Selection) -> impl Iterator<Item = &'a PathBuf> {
        let package = &self.package;
        let roots = package.crates.iter().filter(|it| it.checked).map(|it| &it.root);
        // A C file counts only when it is named by itself.
        let has_rust = !package.rust_files.is_empty();
        let c_files = package.c_files.iter();
        let c_files = c_files.filter(move |file| has_rust && selection.names(file));
        let files = package.rust_files.iter().chain(c_files);
        let files = files.filter(|file| selection.contains(file) && !self.project.excludes(file));
        files.chain(roots.filter(|root| self.selects_declared(selection, root)))
    }

    /// Runs the analysis. After an error, `session` must not be used again.
    pub(crate) fn check(
        &self,
        session: &mut Session,
        files: &mut Files,
        selection: &Selection,
    ) -> anyhow::Result<Report> {
        files.begin_analysis();
        let analysed =
            catch_panic(|| session.check(files)).map_err(|error| error.context(paths::shown(self.home.folder())))?;
        Ok(self.report(analysed, files, selection))
    }

    /// What the project makes of an analysis that read `files`.
    pub(crate) fn report(&self, analysed: finalint_analyzer::Report, files: &Files, selection: &Selection) -> Report {
        let mut selected: HashSet<_> = self.selected_files(selection).cloned().collect();
        for (path, _) in files.asked() {
            if self.is_unlisted_module(&path) && self.selects_declared(selection, &path) {
                selected.insert(path);
            }
        }
        let mut report = Report { checked: selected.clone(), ..Report::default() };
        report.broken_sources = self.broken_sources(&analysed.skipped, files);
        let skipped = analysed.skipped.into_iter();
        report.skipped = skipped.map(|skip| Skipped::resolve(skip, files)).collect();
        let findings = analysed.findings.into_iter();
        report.findings = findings.map(|it| Finding::resolve(it, files)).collect();
        report.used_suppressions = suppress::apply(&mut report.findings);
        self.audit_files(files, &mut report);
        if !self.was_read_in_full(&report) {
            report.short_of_dependencies.clone_from(&report.checked);
        }
        self.apply_project(|path| selection.contains(path) || selected.contains(path), &mut report);
        report
    }

    fn broken_sources(&self, skips: &[Skip], files: &Files) -> Vec<Skipped> {
        let is_broken_dependency = |Skip { location, is_broken, .. }: &&Skip| {
            let path = &location.path;
            *is_broken
                && match Language::of(path) {
                    // Many a library has a header in UTF-16 or a function that does not parse, which is then guessed.
                    Some(Language::C) => self.is_fetched(path) && disk::is_too_large(path),
                    _ => self.is_of_dependency(path) && !self.project.excludes(path),
                }
        };
        let noted = skips.iter().filter(is_broken_dependency).map(|skip| Skipped::resolve(skip.clone(), files));
        noted
            .map(|it| Skipped { reason: format!("{}; the dependency is read only in part", it.reason), ..it })
            .collect()
    }

    /// If not, a suppression or a baseline entry that matches nothing may still be needed.
    fn was_read_in_full(&self, report: &Report) -> bool {
        self.has_all_dependencies() && report.broken_sources.is_empty()
    }

    fn audit_files(&self, files: &Files, report: &mut Report) {
        let incomplete: HashSet<_> = report.skipped.iter().map(|it| it.path.clone()).collect();
        for (path, outcome) in files.asked() {
            match outcome {
                Ok(source) if report.checked.contains(&path) => {
                    if let line @ Some(_) = source.line_hidden_by_cr() {
                        let reason = "a lone CR does not end a `//` comment, so the text after it is not code; \
                                      save the file with one kind of line end";
                        report.skipped.push(Skipped { path: path.clone(), line, reason: reason.to_owned() });
                    }
                    let complete = self.was_read_in_full(report) && !incomplete.contains(&path);
                    let faults = suppress::audit(&source, &report.used_suppressions, complete);
                    report.findings.extend(faults);
                }
                Ok(_) => {}
                Err(unreadable) => {
                    report.checked.remove(&path);
                    if let Unreadable::Refused(reason) = unreadable
                        && !incomplete.contains(&path)
                    {
                        report.skipped.push(Skipped::file(&path, reason));
                    }
                }
            }
        }
    }

    fn apply_project(&self, is_selected: impl Fn(&Path) -> bool, report: &mut Report) {
        let project = &self.project;
        report.findings.retain_mut(|finding| {
            finding.level = project.levels.of(finding.code, finding.confidence);
            finding.level != Level::Allow && !project.excludes(finding.span.path())
        });
        Finding::put_in_order(&mut report.findings);
        if let Some(baseline) = &project.baseline {
            report.known = baseline.take_known(&mut report.findings);
        }
        let selected = |it: &Finding| it.spans().any(|span| is_selected(span.path()));
        report.findings.retain(selected);
        report.known.retain(selected);
        // Cargo's files and the C files serve every Rust file of the package.
        let serves_all = |path: &Path| Language::of(path) == Some(Language::C) || discover::is_cargo_file(path);
        report.skipped.retain(|skip| !self.is_fetched(&skip.path));
        report.skipped.extend(self.skipped.iter().cloned());
        report
            .skipped
            .retain(|Skipped { path, .. }| (is_selected(path) || serves_all(path)) && !project.excludes(path));
    }
}
