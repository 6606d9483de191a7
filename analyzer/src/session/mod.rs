//! The analysis of one package: what is run, in which order, and what is kept for the next time.

mod belief;
mod edit;
mod entries;
mod relevance;

use std::cell::{OnceCell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::files::Span;
use crate::base::limits::Refusal;
use crate::domain::FieldPaths;
use crate::flow::{CFiles, Engine, Fault, Memory, Verdict};
use crate::index::{FnId, Gap, Loaded, Loader, Program};
use crate::syntax::c::CSources;
use crate::{Belief, Finding, Location, Package, Report, Settings, Skip, Sources, Unreadable, check};
use entries::Entry;

/// The analysis of one package, which can be repeated cheaply as its files change. It stays on the
/// thread that made it.
pub struct Session {
    package: Package,
    settings: Settings,
    analysis: Option<Analysis>,
}

type Text = Result<Arc<str>, Unreadable>;

/// Everything that follows from the package's files as they were last read.
struct Analysis {
    program: Program,
    files: FxHashMap<PathBuf, Loaded>,
    gaps: Vec<Gap>,
    c_index: OnceCell<CSources>,
    c_texts: RefCell<Vec<(PathBuf, Text)>>,
    memory: Memory,
    paths: FieldPaths,
    facts: relevance::Facts,
    is_studied: bool,
    verdicts: FxHashMap<Entry, Verdict>,
    /// The entry points of the last check, in order.
    entries: Vec<Entry>,
    /// For each finding of the last check: its entry point, and which of that one's faults it is.
    behind: Vec<(Finding, Entry, usize)>,
    edits: usize,
}

impl Session {
    /// Prepares to analyse `package`. Nothing is read yet.
    pub fn new(package: Package, settings: Settings) -> Session {
        Session { package, settings, analysis: None }
    }

    /// Checks the package. A later call asks `sources` again for each file that it used, and redoes
    /// only the work that depends on a changed text. Returning the same `Arc` makes that cheapest.
    pub fn check(&mut self, sources: &dyn Sources) -> Report {
        let checked = catch_unwind(AssertUnwindSafe(|| {
            let mut analysis = self.refreshed(sources, false);
            let mut report = analysis.check(&self.package, &self.settings, sources);
            let size = analysis.texts().iter().map(|text| text.len()).sum();
            crate::fix::attach(&mut report.findings, sources, &self.package, size, &self.settings);
            self.analysis = Some(analysis);
            report
        }));
        checked.unwrap_or_else(|panic| {
            let files = self
                .package
                .crates
                .iter()
                .filter(|krate| krate.checked)
                .map(|krate| &krate.root)
                .chain(&self.package.rust_files);
            let skip = |path: &PathBuf| Skip {
                location: Location::new(path.clone(), 0..0),
                reason: internal_error("package", &*panic),
            };
            Report { findings: Vec::new(), skipped: files.take(1).map(skip).collect() }
        })
    }

    /// What the analysis believes about the C function `symbol`, by its strongest evidence.
    pub fn belief(&mut self, sources: &dyn Sources, symbol: &str) -> Belief {
        let mut analysis = self.refreshed(sources, true);
        let belief = analysis
            .with_engine(&self.package, &self.settings, sources, |engine, program| belief::of(engine, program, symbol));
        self.analysis = Some(analysis);
        belief
    }

    /// Hands `film` the engine, and the entry point and the fault behind a finding of the last check.
    pub(crate) fn replay<T>(
        &mut self,
        sources: &dyn Sources,
        finding: &Finding,
        film: impl FnOnce(&mut Engine<'_>, FnId, &Fault) -> T,
    ) -> Option<T> {
        let analysis = self.analysis.as_mut()?;
        let &(_, entry, index) = analysis
            .behind
            .iter()
            .find(|known| (known.0.rule, &known.0.location) == (finding.rule, &finding.location))?;
        let fault = analysis.verdicts[&entry].faults[index].clone();
        Some(
            analysis
                .with_engine(&self.package, &self.settings, sources, |engine, _| film(engine, entry.function, &fault)),
        )
    }

    /// The last analysis brought up to date, or else a new one.
    fn refreshed(&mut self, sources: &dyn Sources, is_wanted_afresh: bool) -> Analysis {
        if let Some(mut analysis) = self.analysis.take()
            && !is_wanted_afresh
            && analysis.catch_up(sources)
        {
            return analysis;
        }
        let (program, files, gaps) = Loader::new(sources).finish(&self.package);
        let (c_index, c_texts, facts, verdicts) = Default::default();
        let memory = Memory::new(&program);
        Analysis {
            program,
            files,
            gaps,
            c_index,
            c_texts,
            memory,
            paths: FieldPaths::default(),
            facts,
            is_studied: false,
            verdicts,
            entries: Vec::new(),
            behind: Vec::new(),
            edits: 0,
        }
    }
}

fn internal_error(what: &str, panic: &(dyn std::any::Any + Send)) -> String {
    let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    format!("internal error, so this {what} is not analysed: {}", message.unwrap_or("no message"))
}

impl Analysis {
    fn with_engine<T>(
        &mut self,
        package: &Package,
        settings: &Settings,
        sources: &dyn Sources,
        work: impl FnOnce(&mut Engine<'_>, &Program) -> T,
    ) -> T {
        let Analysis { program, c_index, c_texts, memory, paths, .. } = self;
        let sites = memory.sites.clone();
        let read = || {
            let mut index = CSources::default();
            for path in &package.c_files {
                let text = sources.read(path);
                if let Ok(text) = &text {
                    index.add(program.files.add(Some(path), text.clone()), text, &program.symbols);
                }
                c_texts.borrow_mut().push((path.clone(), text));
            }
            index
        };
        let mut engine = Engine::new(
            program,
            paths,
            &sites,
            memory,
            CFiles { contracts: &settings.contracts, index: c_index, read: &read },
        );
        if !std::mem::replace(&mut self.is_studied, true) && engine.study_owners() {
            self.verdicts.clear();
        }
        work(&mut engine, program)
    }

    /// Every Rust file that was read: roots, declared modules, included files and strays.
    fn texts(&self) -> Vec<Arc<str>> {
        self.files.values().filter_map(|file| file.text.clone().ok()).collect()
    }

    fn check(&mut self, package: &Package, settings: &Settings, sources: &dyn Sources) -> Report {
        let texts = self.texts();
        let enters_all = settings.exhaustive || relevance::is_small(&texts);
        let may_matter = enters_all || relevance::may_matter(package, &texts);
        let is_whole = enters_all || (may_matter && self.facts.has_volatiles(&self.program));
        let (relevant, harmless) = relevance::checked(&self.program).map(|(id, _)| id).partition::<Vec<_>, _>(|&id| {
            is_whole
                || (may_matter && self.facts.has_signs(&self.program, id))
                || self.facts.is_suspicious(&self.program, id)
        });
        if (is_whole && !self.memory.harmless.is_empty()) || enters_all != self.memory.enters_all {
            self.memory = Memory::new(&self.program);
            (self.verdicts, self.is_studied) = Default::default();
        }
        (self.memory.harmless, self.memory.enters_all) = (harmless.into_iter().collect(), enters_all);
        self.with_engine(package, settings, sources, |_, _| ());
        let mut verdicts = std::mem::take(&mut self.verdicts);
        let run = self.with_engine(package, settings, sources, |engine, program| {
            let relevant = entries::with_callers(engine, program, relevant, &mut verdicts);
            entries::run(engine, program, &relevant, &mut verdicts)
        });
        (self.verdicts, self.entries) = (verdicts, run.entries);

        let all = self.entries.iter().flat_map(|entry| {
            self.verdicts[entry].faults.iter().enumerate().map(move |(index, fault)| ((*entry, index), fault))
        });
        let found = check::findings(
            &self.program,
            &self.memory,
            &run.graph,
            all.map(|(key, fault)| (key, key.0.function, fault)),
        );
        self.behind = found.into_iter().map(|(finding, (entry, index))| (finding, entry, index)).collect();

        let gaps = self.entries.iter().flat_map(|entry| &self.verdicts[entry].gaps).chain(&run.refusals);
        let mut skipped: Vec<_> = gaps.filter_map(|&(span, refusal)| self.refusal(span, refusal)).collect();
        skipped.extend(
            run.panics
                .into_iter()
                .filter_map(|(span, reason)| Some(Skip { location: self.program.files.locate(span)?, reason })),
        );
        let whole_file = |path: &PathBuf, reason: &String| Skip {
            location: Location::new(path.clone(), 0..0),
            reason: reason.clone(),
        };
        for gap in &self.gaps {
            skipped.extend(match gap {
                Gap::Refused(span, refusal) => self.refusal(*span, *refusal),
                Gap::Unreadable(path, reason) => Some(whole_file(path, reason)),
            });
        }
        for (path, text) in self.c_texts.borrow().iter() {
            if let Err(Unreadable::Refused(reason)) = text {
                skipped.push(whole_file(path, reason));
            }
        }
        skipped.sort_by_cached_key(|skip| (skip.location.path.clone(), skip.location.range.start, skip.reason.clone()));
        skipped.dedup();
        Report { findings: self.behind.iter().map(|known| known.0.clone()).collect(), skipped }
    }

    fn refusal(&self, span: Span, refusal: Refusal) -> Option<Skip> {
        Some(Skip { location: self.program.files.locate(span)?, reason: refusal.to_string() })
    }
}
