//! The packages that have an open document, each with an analysis that is kept up to date.

use std::collections::{BTreeMap, HashMap};
use std::mem;
use std::path::{Path, PathBuf};

use finalint_analyzer::{IndexCache, Session};

use crate::discover::{self, BadFile, Discovery, Home, Overrides, Selection, Unit};
use crate::files::{Files, Overlay, Version};
use crate::lint::{Mode, Report, Skipped};

struct Analysis {
    unit: Unit,
    session: Session,
    files: Files,
    report: Report,
}

#[derive(Default)]
pub(super) struct Workspace {
    /// The open documents and the state of the disk that discovery last saw.
    open: Vec<PathBuf>,
    consulted: HashMap<PathBuf, Version>,
    selection: Selection,
    analyses: BTreeMap<Home, Analysis>,
    cache: IndexCache,
    pub(super) bad_files: Vec<BadFile>,
    pub(super) report: Report,
}

impl Workspace {
    /// Catches up with the editor and the disk, and says whether anything had changed. When nothing
    /// has, this costs one `stat` for each file and folder in use.
    pub(super) fn refresh(&mut self, open: Vec<PathBuf>, overlay: &Overlay, overrides: &Overrides) -> bool {
        let mut consulted = self.consulted.iter();
        let moved = open != self.open || !consulted.all(|(path, seen)| seen.is_current(path, overlay));
        if moved {
            self.open = open;
            self.discover(overlay, overrides);
        }
        let mut changed = moved;
        for analysis in self.analyses.values_mut() {
            if analysis.files.refresh(overlay) || moved {
                analysis.run(&self.selection, &self.cache);
                changed = true;
            }
        }
        if changed {
            self.report = Report::merge(self.analyses.values().map(|it| it.report.clone()));
        }
        changed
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
            self.analyses.extend(analysis.map(|analysis| (home, analysis)));
        }
        self.selection = discovery.selection(&named);
        self.consulted = discovery.into_consulted();
    }

    /// What the user should know of the dependencies that could not be read.
    pub(super) fn notices(&self) -> Vec<String> {
        discover::notices(self.analyses.values().map(|analysis| &analysis.unit))
    }

    /// The unit that reports on `path`.
    pub(super) fn unit_of(&self, path: &Path) -> Option<&Unit> {
        let reports = |it: &&Analysis| it.report.findings.iter().any(|it| it.span.path() == path);
        Some(&self.analyses.values().find(reports)?.unit)
    }
}

impl Analysis {
    fn new(unit: Unit, overlay: &Overlay, cache: &IndexCache) -> Analysis {
        Analysis {
            session: unit.session(Mode::Ordinary, cache),
            files: Files::new(overlay),
            report: Report::default(),
            unit,
        }
    }

    /// An editor's swap file is enough to set off discovery, so the session must outlive that.
    fn moved_to(mut self, unit: Unit, cache: &IndexCache) -> Analysis {
        let (old, new) = (&self.unit.project.config, &unit.project.config);
        if self.unit.package != unit.package || old.contracts != new.contracts || self.unit.shipped != unit.shipped {
            self.session = unit.session(Mode::Ordinary, cache);
        }
        Analysis { unit, ..self }
    }

    fn run(&mut self, selection: &Selection, cache: &IndexCache) {
        let checked = self.unit.check(&mut self.session, &mut self.files, selection);
        self.report = checked.unwrap_or_else(|error| {
            self.session = self.unit.session(Mode::Ordinary, cache);
            let mut report = Report::default();
            let reason = error.root_cause().to_string();
            report.skipped.push(Skipped::file(self.unit.home.folder(), reason));
            report
        });
    }
}
