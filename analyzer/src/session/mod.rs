//! The analysis of one package: what is run, in which order, and what is kept for the next time.

mod analysis;
mod cache;
mod edit;
mod entries;
mod holders;
pub(crate) mod inference;
mod inspector;
mod instances;
mod preconditions;
mod relevance;
mod starts;
#[cfg(test)]
mod tests;
mod verdict;
mod views;

use std::path::PathBuf;

use crate::base::cancel::catch_panic;
use crate::flow::Fault;
use crate::index::IndexCache;
use crate::{Finding, Location, Package, Report, Settings, Skip, Sources};
use analysis::Analysis;
use cache::Inputs;
use entries::Entry;

pub(crate) use inspector::Inspector;

/// The analysis of one package, which can be repeated cheaply as its files change. It stays on the
/// thread that made it.
pub struct Session {
    package: Package,
    settings: Settings,
    cache: IndexCache,
    analysis: Option<Analysis>,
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

    /// The findings, without their fixes. The analysis stays in the session meanwhile, to outlive a cancellation.
    pub(crate) fn analyse(&mut self, sources: &dyn Sources) -> Report {
        self.guarded(|session| {
            let analysis = session.refreshed(sources);
            let inputs = Inputs { c_files: &session.package.c_files, settings: &session.settings, sources };
            session.analysis.insert(analysis).check(&session.settings, inputs)
        })
    }

    /// An internal error in `work` is reported as a skip of the whole package.
    pub(crate) fn guarded(&mut self, work: impl FnOnce(&mut Session) -> Report) -> Report {
        catch_panic(|| work(self)).unwrap_or_else(|panic| {
            self.analysis = None;
            let roots = self.package.crates.iter().filter(|krate| krate.checked).map(|krate| &krate.root);
            let skip = |path: &PathBuf| Skip {
                location: Location::new(path.clone(), 0..0),
                reason: internal_error("package", &*panic),
                is_broken: false,
            };
            Report { findings: Vec::new(), skipped: roots.chain(&self.package.rust_files).take(1).map(skip).collect() }
        })
    }

    /// Takes in edits of up to this many function bodies in each file, and tells whether that worked. If it did not,
    /// the next analysis starts afresh.
    pub(crate) fn take_in(&mut self, sources: &dyn Sources, bodies: usize) -> bool {
        self.analysis = self.analysis.take().and_then(|mut it| it.catch_up(sources, bodies).then_some(it));
        self.analysis.is_some()
    }

    /// The bytes of the user's Rust that the last check read.
    pub(crate) fn size(&self) -> usize {
        self.analysis.iter().flat_map(Analysis::texts).map(|text| text.len()).sum()
    }

    /// Lets `work` put its own queries about the files as they are now.
    pub(crate) fn inspect<T>(&mut self, sources: &dyn Sources, work: impl FnOnce(&Inspector<'_>) -> T) -> T {
        let mut analysis = self.refreshed(sources);
        analysis.study_owners(self.inputs(sources));
        let result = analysis.inspect(self.inputs(sources), work);
        self.analysis = Some(analysis);
        result
    }

    /// The same, once they have been checked. `work` also gets the package.
    pub(crate) fn inspect_check<T>(
        &mut self,
        sources: &dyn Sources,
        work: impl FnOnce(&Inspector<'_>, &Package) -> T,
    ) -> T {
        let mut analysis = self.refreshed(sources);
        if !analysis.is_checked() {
            analysis.check(&self.settings, self.inputs(sources));
        }
        let result = analysis.inspect(self.inputs(sources), |inspector| work(inspector, &self.package));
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
        let analysis = self.analysis.as_ref().filter(|analysis| analysis.is_checked())?;
        let &(_, entry, index) = analysis
            .behind
            .iter()
            .find(|known| (known.0.rule, &known.0.location) == (finding.rule, &finding.location))?;
        let fault = &analysis.verdicts[&entry].run.faults[index];
        Some(analysis.inspect(self.inputs(sources), |inspector| work(inspector, entry, fault)))
    }

    fn inputs<'a>(&'a self, sources: &'a dyn Sources) -> Inputs<'a> {
        Inputs { c_files: &self.package.c_files, settings: &self.settings, sources }
    }

    /// The last analysis brought up to date, or else a new one.
    fn refreshed(&mut self, sources: &dyn Sources) -> Analysis {
        self.take_in(sources, edit::BODIES);
        self.analysis.take().unwrap_or_else(|| Analysis::new(&self.package, sources, &self.cache))
    }
}

fn internal_error(what: &str, panic: &(dyn std::any::Any + Send)) -> String {
    let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    format!("internal error, so this {what} is not analysed: {}", message.unwrap_or("no message"))
}
