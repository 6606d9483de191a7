//! One package as it was last read, and the check of it.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cache::{Cache, Inputs};
use super::entries::{Entries, Entry, Verdicts};
use super::inspector::Inspector;
use super::{entries, relevance};
use crate::base::files::Span;
use crate::base::limits::Refusal;
use crate::check::{Places, findings};
use crate::index::{Gap, IndexCache, Loaded, Loader, Program};
use crate::{Finding, Location, Package, Report, Settings, Skip, Sources, Unreadable};

pub(super) type Text = Result<Arc<str>, Unreadable>;

/// Everything that follows from the package's files as they were last read.
pub(super) struct Analysis {
    pub(super) program: Program,
    pub(super) files: FxHashMap<PathBuf, Loaded>,
    pub(super) gaps: Vec<Gap>,
    pub(super) cache: Cache,
    pub(super) relevance: relevance::Relevance,
    pub(super) is_studied: bool,
    pub(super) verdicts: Verdicts,
    /// The entry points of the last check, in order.
    pub(super) entries: Vec<Entry>,
    /// For each finding of the last check: its entry point, and which of that one's faults it is.
    pub(super) behind: Vec<(Finding, Entry, usize)>,
    pub(super) edits: usize,
    /// How many edits there had been at the last check.
    checked_after: Option<usize>,
    /// How many sites there were after the first check.
    pub(super) first_sites: Option<usize>,
}

impl Analysis {
    pub(super) fn new(package: &Package, sources: &dyn Sources, indexes: &IndexCache) -> Analysis {
        let (program, files, gaps) = Loader::new(sources).sharing(indexes).finish(package);
        let (cache, (relevance, verdicts, entries, behind)) = (Cache::new(&program), Default::default());
        Analysis {
            program,
            files,
            gaps,
            cache,
            relevance,
            is_studied: false,
            verdicts,
            entries,
            behind,
            edits: 0,
            checked_after: None,
            first_sites: None,
        }
    }

    pub(super) fn inspect<T>(&self, inputs: Inputs<'_>, work: impl FnOnce(&Inspector<'_>) -> T) -> T {
        self.cache.with_environment(&self.program, inputs, |env| {
            work(&Inspector {
                env,
                instances: &self.cache.instances,
                entries: &self.entries,
                verdicts: &self.verdicts,
                gaps: &self.gaps,
                c_texts: &self.cache.c_texts,
            })
        })
    }

    /// Whether the last check was of the files as they are now.
    pub(super) fn is_checked(&self) -> bool {
        self.checked_after == Some(self.edits)
    }

    /// This comes before any verdict.
    pub(super) fn study_owners(&mut self, inputs: Inputs<'_>) {
        if !self.is_studied && self.cache.study_owners(&self.program, inputs) {
            self.verdicts.clear();
        }
        self.is_studied = true;
    }

    /// Every Rust file that was read: roots, declared modules, included files and strays. Those of fetched crates
    /// are left out.
    pub(super) fn texts(&self) -> Vec<Arc<str>> {
        let is_fetched = |file: &Loaded| file.lexed.as_ref().is_some_and(|it| self.program.is_fetched_file(it.0));
        self.files.values().filter(|file| !is_fetched(file)).filter_map(|file| file.text.clone().ok()).collect()
    }

    pub(super) fn check(&mut self, settings: &Settings, inputs: Inputs<'_>) -> Report {
        self.study_owners(inputs);
        let (program, cache, verdicts) = (&self.program, &self.cache, &mut self.verdicts);
        let relevance = (!settings.exhaustive).then_some(&mut self.relevance);
        let (mut run, behind) = cache.with_environment(program, inputs, |env| {
            let run = entries::run(env, &cache.instances, relevance, verdicts);
            let (mut keys, mut faults) = (Vec::new(), Vec::new());
            for &entry in &run.entries {
                for (index, fault) in verdicts[&entry].run.faults.iter().enumerate() {
                    keys.push((entry, index));
                    faults.push((entry.function, fault));
                }
            }
            let found = findings(
                Places { program, sites: env.sites, bodies: env.bodies, inferred: &env.owners.inferred },
                &faults,
                || run.graph.calls(env.summaries),
            );
            let behind = found.into_iter().map(|(finding, at)| (finding, keys[at].0, keys[at].1)).collect();
            (run, behind)
        });
        (self.entries, self.behind) = (std::mem::take(&mut run.entries), behind);
        self.checked_after = Some(self.edits);
        self.first_sites.get_or_insert(self.cache.sites.len());
        Report { findings: self.behind.iter().map(|known| known.0.clone()).collect(), skipped: self.skipped(run) }
    }

    /// All that was not analysed in full, in order of place.
    fn skipped(&self, run: Entries) -> Vec<Skip> {
        let gaps = self.entries.iter().flat_map(|entry| &self.verdicts[entry].run.gaps).chain(&run.refusals);
        let mut skipped: Vec<_> = gaps.filter_map(|&(span, refusal)| self.refusal(span, refusal)).collect();
        skipped.extend(run.panics.into_iter().filter_map(|(span, reason)| {
            Some(Skip { location: self.program.files.locate(span)?, reason, is_broken: false })
        }));
        let whole_file = |path: &PathBuf, reason: &String| Skip {
            location: Location::new(path.clone(), 0..0),
            reason: reason.clone(),
            is_broken: true,
        };
        for gap in &self.gaps {
            skipped.extend(match gap {
                Gap::Refused(span, refusal) => self.refusal(*span, *refusal),
                Gap::Unreadable(path, reason) => Some(whole_file(path, reason)),
                Gap::Macro(..) | Gap::Include(_) | Gap::Missing(..) => None,
            });
        }
        for (path, text) in self.cache.c_texts.borrow().iter() {
            if let Err(Unreadable::Refused(reason)) = text {
                skipped.push(whole_file(path, reason));
            }
        }
        skipped.sort_by_cached_key(|skip| (skip.location.path.clone(), skip.location.range.start, skip.reason.clone()));
        skipped.dedup();
        skipped
    }

    fn refusal(&self, span: Span, refusal: Refusal) -> Option<Skip> {
        let is_broken = refusal == Refusal::Syntax;
        Some(Skip { location: self.program.files.locate(span)?, reason: refusal.to_string(), is_broken })
    }
}
