//! The packages that have an open document, each with an analysis that is kept up to date.

use std::collections::{BTreeMap, HashMap};
use std::mem;
use std::path::PathBuf;

use finalint_analyzer::{self as analyzer, CalledFunction, Cancellation, Cancelled, Fix, IndexCache, Session};

use super::hover::{Call, Point};
use super::snapshot::{ContractFile, FindingId, Snapshot};
use crate::config::{self, Code};
use crate::discover::{self, BadFile, Discovery, Home, Overrides, Selection, Unit};
use crate::files::{Files, Overlay, Version};
use crate::lint::{Finding, Mode, Report, Skipped, catch_panic};

struct Analysis {
    unit: Unit,
    session: Session,
    files: Files,
    /// Whether something has changed since the last check that got to its end.
    is_due: bool,
    /// What that check found, as the analyzer gave it and as it is shown.
    analysed: Vec<analyzer::Finding>,
    report: Report,
    /// The C functions that it met, once a hover has asked.
    called: Option<Vec<CalledFunction>>,
}

#[derive(Default)]
pub(super) struct Workspace {
    /// The open documents and the state of the disk that discovery last saw.
    open: Vec<PathBuf>,
    consulted: HashMap<PathBuf, Version>,
    selection: Selection,
    analyses: BTreeMap<Home, Analysis>,
    cache: IndexCache,
    bad_files: Vec<BadFile>,
    /// Whether anything has changed since the last snapshot.
    has_changed: bool,
    /// The findings of that snapshot.
    findings: Vec<Finding>,
}

impl Workspace {
    /// Catches up with the editor and the disk, and gives a new snapshot if anything had changed. When nothing has,
    /// this costs one `stat` for each file and folder in use. What a cancelled call leaves undone, the next one does.
    pub(super) fn refresh(
        &mut self,
        overlay: &Overlay,
        overrides: &Overrides,
        cancellation: &Cancellation,
    ) -> Result<Option<Snapshot>, Cancelled> {
        let mut open: Vec<_> = overlay.keys().cloned().collect();
        open.sort();
        if open != self.open || !self.consulted.iter().all(|(path, seen)| seen.is_current(path, overlay)) {
            (self.open, self.has_changed) = (open, true);
            self.discover(overlay, overrides);
        }
        for analysis in self.analyses.values_mut() {
            analysis.is_due |= analysis.files.refresh(overlay);
            if analysis.is_due {
                self.has_changed = true;
                analysis.run(&self.selection, &self.cache, cancellation)?;
            }
        }
        Ok(mem::take(&mut self.has_changed).then(|| self.snapshot()))
    }

    /// The fix of a finding of the last snapshot. The last refresh must have got to its end.
    pub(super) fn fix(&mut self, id: FindingId, cancellation: &Cancellation) -> Result<Option<Fix>, Cancelled> {
        let Finding { code, span, .. } = &self.findings[id.0];
        let is_meant = |it: &&analyzer::Finding| {
            Code::Fault(it.rule) == *code && it.location.path == span.path() && it.location.range == span.range
        };
        for Analysis { session, files, analysed, .. } in self.analyses.values_mut() {
            if let Some(finding) = analysed.iter().find(is_meant) {
                return session.fix(files, finding, cancellation);
            }
        }
        Ok(None)
    }

    /// The C calls at a place in the text that was checked last. That refresh must have got to its end.
    pub(super) fn calls_at(&mut self, point: &Point) -> Vec<Call> {
        let having = self.analyses.values_mut().filter(|analysis| analysis.report.checked.contains(&point.path));
        let mut calls = having.map(|Analysis { unit, session, files, called, .. }| {
            let called = called.get_or_insert_with(|| session.coverage(files).functions);
            Call::all_at(point, called, unit, session, files)
        });
        calls.find(|calls| !calls.is_empty()).unwrap_or_default()
    }

    fn snapshot(&mut self) -> Snapshot {
        let report = Report::merge(self.analyses.values().map(|it| it.report.clone()));
        let mut notices: Vec<_> = report.skipped.iter().map(|skipped| format!("skipped: {skipped}")).collect();
        notices.extend(discover::notices(self.analyses.values().map(|analysis| &analysis.unit)));
        let mut contract_files = HashMap::new();
        for Analysis { unit, report, .. } in self.analyses.values() {
            for finding in &report.findings {
                contract_files.entry(finding.span.path().to_owned()).or_insert_with(|| contract_file(unit));
            }
        }
        self.findings.clone_from(&report.findings);
        let bad_files = self.bad_files.clone();
        Snapshot { findings: report.findings, bad_files, notices, contract_files, ..Snapshot::default() }
    }

    fn discover(&mut self, overlay: &Overlay, overrides: &Overrides) {
        let mut discovery = Discovery::new(overlay, overrides);
        let homes = discovery.homes(&self.open);
        let mut earlier = mem::take(&mut self.analyses);
        let mut named = self.open.clone();
        self.bad_files.clear();
        for (home, files) in homes {
            if let Home::Package(root) = &home {
                named.push(root.clone());
            }
            let analysis = match (discovery.unit(home.clone(), &files), earlier.remove(&home)) {
                (Ok(unit), Some(earlier)) => Some(earlier.moved_to(unit, &self.cache)),
                (Ok(unit), None) => Some(Analysis::new(unit, overlay, &self.cache)),
                // While the configuration is half typed, the last good one stands.
                (Err(bad), earlier) => {
                    if !self.bad_files.iter().any(|it| it.span.path() == bad.span.path()) {
                        self.bad_files.push(bad);
                    }
                    earlier
                }
            };
            self.analyses.extend(analysis.map(|analysis| (home, Analysis { is_due: true, ..analysis })));
        }
        self.selection = discovery.selection(&named);
        self.consulted = discovery.into_consulted();
    }
}

/// A new file goes to the root of the workspace, where it serves every member. In a member's folder it would hide one
/// that is put at the root later.
fn contract_file(unit: &Unit) -> ContractFile {
    if let Some(layer) = unit.project.layers.first() {
        return ContractFile::Existing(layer.clone());
    }
    let folder = unit.home.folder();
    // A member such as `../tool` would not find a file at the root.
    let root = unit.surroundings.workspace.as_deref().filter(|root| folder.starts_with(root));
    ContractFile::New(root.unwrap_or(folder).join(config::FILE_NAME))
}

impl Analysis {
    fn new(unit: Unit, overlay: &Overlay, cache: &IndexCache) -> Analysis {
        Analysis {
            session: unit.session(Mode::Ordinary, cache),
            files: Files::new(overlay),
            is_due: true,
            analysed: Vec::new(),
            report: Report::default(),
            called: None,
            unit,
        }
    }

    /// An editor's swap file is enough to set off discovery, so the session must outlive that.
    fn moved_to(mut self, unit: Unit, cache: &IndexCache) -> Analysis {
        let (old, new) = (&self.unit.project, &unit.project);
        if self.unit.package != unit.package || old.contracts != new.contracts || self.unit.shipped != unit.shipped {
            self.session = unit.session(Mode::Ordinary, cache);
        }
        Analysis { unit, ..self }
    }

    fn run(&mut self, selection: &Selection, cache: &IndexCache, cancellation: &Cancellation) -> Result<(), Cancelled> {
        self.called = None;
        self.files.begin_analysis();
        match catch_panic(|| self.session.check_without_fixes(&self.files, cancellation)) {
            Ok(analysed) => {
                let analysed = analysed?;
                self.analysed.clone_from(&analysed.findings);
                self.report = self.unit.report(analysed, &self.files, selection);
            }
            Err(error) => {
                self.session = self.unit.session(Mode::Ordinary, cache);
                (self.analysed, self.report) = Default::default();
                self.report.skipped.push(Skipped::file(self.unit.home.folder(), error.to_string()));
            }
        }
        self.is_due = false;
        Ok(())
    }
}
