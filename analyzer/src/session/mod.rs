//! The analysis of one package: what is run, in which order, and what is kept for the next time.

mod cache;
mod edit;
mod entries;
mod relevance;
mod starts;
mod verdict;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::files::Span;
use crate::base::limits::Refusal;
use crate::check::{Places, findings};
use crate::flow::{Environment, Fault, Record};
use crate::index::{Gap, IndexCache, Loaded, Program, load};
use crate::{Finding, Location, Package, Report, Settings, Skip, Sources, Unreadable};
use cache::{Cache, Inputs};
use entries::Entry;
use starts::Instances;
use verdict::Verdict;

/// The analysis of one package, which can be repeated cheaply as its files change. It stays on the
/// thread that made it.
pub struct Session {
    package: Package,
    settings: Settings,
    cache: IndexCache,
    analysis: Option<Analysis>,
}

/// What `explain` gets to put its own queries with.
pub(crate) struct Inspector<'a> {
    pub(crate) env: &'a Environment<'a>,
    instances: &'a Instances,
}

impl Inspector<'_> {
    /// The faults of an entry point, with the states on the way to each.
    pub(crate) fn record(&self, entry: Entry) -> Vec<Fault> {
        verdict::of(self.env, self.instances, entry.function, entry.caller, Record::States).run.faults
    }
}

type Text = Result<Arc<str>, Unreadable>;

/// Everything that follows from the package's files as they were last read.
struct Analysis {
    program: Program,
    files: FxHashMap<PathBuf, Loaded>,
    gaps: Vec<Gap>,
    cache: Cache,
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
        Session::sharing(package, settings, IndexCache::default())
    }

    /// Like [`Session::new`], but crates that another session with the same `cache` has read are not indexed again.
    pub fn sharing(package: Package, settings: Settings, cache: IndexCache) -> Session {
        Session { package, settings, cache, analysis: None }
    }

    /// Checks the package. A later call asks `sources` again for each file that it used, and redoes
    /// only the work that depends on a changed text. Returning the same `Arc` makes that cheapest.
    pub fn check(&mut self, sources: &dyn Sources) -> Report {
        let checked = catch_unwind(AssertUnwindSafe(|| {
            let mut analysis = self.refreshed(sources, false);
            let mut report = analysis.check(&self.package, &self.settings, self.inputs(sources));
            let size = analysis.texts().iter().map(|text| text.len()).sum();
            crate::fix::attach(&mut report.findings, sources, &self.package, size, &self.settings, &self.cache);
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

    /// Lets `work` put its own queries about the files as they are now.
    pub(crate) fn inspect<T>(&mut self, sources: &dyn Sources, work: impl FnOnce(&Inspector<'_>) -> T) -> T {
        let mut analysis = self.refreshed(sources, true);
        analysis.study_owners(self.inputs(sources));
        let result = analysis.inspect(self.inputs(sources), work);
        self.analysis = Some(analysis);
        result
    }

    /// The same about the last check, with the entry point and the fault behind one of its findings.
    pub(crate) fn replay<T>(
        &self,
        sources: &dyn Sources,
        finding: &Finding,
        work: impl FnOnce(&Inspector<'_>, Entry, &Fault) -> T,
    ) -> Option<T> {
        let analysis = self.analysis.as_ref()?;
        let &(_, entry, index) = analysis
            .behind
            .iter()
            .find(|known| (known.0.rule, &known.0.location) == (finding.rule, &finding.location))?;
        let fault = &analysis.verdicts[&entry].run.faults[index];
        Some(analysis.inspect(self.inputs(sources), |inspector| work(inspector, entry, fault)))
    }

    fn inputs<'a>(&'a self, sources: &'a dyn Sources) -> Inputs<'a> {
        Inputs { c_files: &self.package.c_files, contracts: &self.settings.contracts, sources }
    }

    /// The last analysis brought up to date, or else a new one.
    fn refreshed(&mut self, sources: &dyn Sources, is_wanted_afresh: bool) -> Analysis {
        if let Some(mut analysis) = self.analysis.take()
            && !is_wanted_afresh
            && analysis.catch_up(sources)
        {
            return analysis;
        }
        let (program, files, gaps) = load(&self.package, sources, &self.cache);
        let (facts, verdicts) = Default::default();
        let cache = Cache::new(&program);
        Analysis {
            program,
            files,
            gaps,
            cache,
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
    fn inspect<T>(&self, inputs: Inputs<'_>, work: impl FnOnce(&Inspector<'_>) -> T) -> T {
        self.cache
            .with_environment(&self.program, inputs, |env| work(&Inspector { env, instances: &self.cache.instances }))
    }

    /// This comes before any verdict.
    fn study_owners(&mut self, inputs: Inputs<'_>) {
        if !std::mem::replace(&mut self.is_studied, true) && self.cache.study_owners(&self.program, inputs) {
            self.verdicts.clear();
        }
    }

    /// Every Rust file that was read: roots, declared modules, included files and strays.
    fn texts(&self) -> Vec<Arc<str>> {
        self.files.values().filter_map(|file| file.text.clone().ok()).collect()
    }

    fn check(&mut self, package: &Package, settings: &Settings, inputs: Inputs<'_>) -> Report {
        let texts = self.texts();
        let enters_all = settings.exhaustive || relevance::is_small(&texts);
        let may_matter = enters_all || relevance::may_matter(package, &texts);
        let is_whole = enters_all || (may_matter && self.facts.has_volatiles(&self.program));
        let (relevant, harmless) = relevance::checked(&self.program).map(|(id, _)| id).partition::<Vec<_>, _>(|&id| {
            is_whole
                || (may_matter && self.facts.has_signs(&self.program, id))
                || self.facts.is_suspicious(&self.program, id)
        });
        if (is_whole && !self.cache.skipping.harmless.is_empty()) || enters_all != self.cache.skipping.enters_all {
            self.cache = Cache::new(&self.program);
            (self.verdicts, self.is_studied) = Default::default();
        }
        (self.cache.skipping.harmless, self.cache.skipping.enters_all) = (harmless.into_iter().collect(), enters_all);
        self.study_owners(inputs);
        let (program, cache, verdicts) = (&self.program, &self.cache, &mut self.verdicts);
        let (run, behind) = cache.with_environment(program, inputs, |env| {
            let relevant = entries::with_callers(env, &cache.instances, program, relevant, verdicts);
            let run = entries::run(env, &cache.instances, program, &relevant, verdicts);
            let (mut keys, mut faults) = (Vec::new(), Vec::new());
            for &entry in &run.entries {
                for (index, fault) in verdicts[&entry].run.faults.iter().enumerate() {
                    keys.push((entry, index));
                    faults.push((entry.function, fault));
                }
            }
            let found = findings(Places { program, sites: env.sites, bodies: env.bodies }, &faults, || {
                run.graph.calls(env.summaries)
            });
            let behind = found.into_iter().map(|(finding, at)| (finding, keys[at].0, keys[at].1)).collect();
            (run, behind)
        });
        (self.entries, self.behind) = (run.entries, behind);

        let gaps = self.entries.iter().flat_map(|entry| &self.verdicts[entry].run.gaps).chain(&run.refusals);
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
        for (path, text) in self.cache.c_texts.borrow().iter() {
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
