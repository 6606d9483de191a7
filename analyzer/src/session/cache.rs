//! What is worked out once for a program, and then shared by all its queries.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::analysis::Text;
use super::inference;
use super::instances::Instances;
use crate::check::Rules;
use crate::domain::{FieldPaths, Layout, Sites};
use crate::flow::{Environment, Memo, OwnerFacts, Reads, Stale, Summaries, study_owners};
use crate::foreign::{CReader, Evidence, EvidenceCache};
use crate::index::{FnId, Program};
use crate::lower::Lowered;
use crate::{Settings, Sources};

pub(super) struct Cache {
    pub(super) bodies: Lowered,
    pub(super) summaries: Summaries,
    pub(super) instances: Instances,

    /// The C files that have been read, as they were then.
    pub(super) c_texts: RefCell<FxHashMap<PathBuf, Text>>,
    /// What the `Drop`s alone have shown, and then what that and inference have.
    studied: Memo<(), OwnerFacts>,
    watches: inference::Watches,
    /// The facts that those runs were made with.
    watched_with: OwnerFacts,
    owners: OwnerFacts,
    reads: Reads,
    evidence: EvidenceCache,
    paths: FieldPaths,
    pub(super) sites: Sites,
}

/// What a query may have to read, beyond the program.
#[derive(Clone, Copy)]
pub(super) struct Inputs<'a> {
    pub(super) c_files: &'a [PathBuf],
    pub(super) settings: &'a Settings,
    pub(super) sources: &'a dyn Sources,
}

struct Reader<'a> {
    inputs: Inputs<'a>,
    texts: &'a RefCell<FxHashMap<PathBuf, Text>>,
}

impl CReader for Reader<'_> {
    fn own_files(&self) -> &[PathBuf] {
        self.inputs.c_files
    }

    fn files_under(&self, folder: &Path) -> Vec<PathBuf> {
        self.inputs.sources.c_files(folder)
    }

    fn text(&self, path: &Path) -> Option<Arc<str>> {
        self.texts.borrow_mut().entry(path.to_owned()).or_insert_with(|| self.inputs.sources.read(path)).clone().ok()
    }
}

impl Cache {
    pub(super) fn new(program: &Program) -> Cache {
        let (summaries, instances, c_texts, owners, evidence, paths, sites) = Default::default();
        let (bodies, (studied, watches, watched_with, reads)) = (Lowered::new(program), Default::default());
        Cache {
            bodies,
            summaries,
            instances,
            c_texts,
            studied,
            watches,
            watched_with,
            owners,
            reads,
            evidence,
            paths,
            sites,
        }
    }

    pub(super) fn with_environment<T>(
        &self,
        program: &Program,
        inputs: Inputs<'_>,
        work: impl FnOnce(&Environment<'_>) -> T,
    ) -> T {
        let reader = Reader { inputs, texts: &self.c_texts };
        let &Settings { ref contracts, ref shipped, without_packs, .. } = inputs.settings;
        let bodies = &self.bodies;
        work(&Environment {
            program,
            layout: Layout { program, paths: &self.paths },
            sites: &self.sites,
            bodies,
            evidence: Evidence {
                program,
                bodies,
                contracts,
                shipped,
                without_packs,
                reader: &reader,
                cache: &self.evidence,
            },
            owners: &self.owners,
            summaries: &self.summaries,
            reads: &self.reads,
            instances: &self.instances,
            observer: &Rules,
        })
    }

    /// Studies every `Drop`, and the callers of unknown C functions. If that shows anything new, all that was run before is forgotten, and this is true.
    pub(super) fn study_owners(&mut self, program: &Program, inputs: Inputs<'_>) -> bool {
        let studied =
            self.with_environment(program, inputs, |env| self.studied.get(env.reads, (), || study_owners(env)));
        if studied != self.watched_with {
            (self.watches, self.watched_with) = (Memo::default(), studied.clone());
        }
        let inferred = self.with_environment(program, inputs, |env| inference::for_check(env, &studied, &self.watches));
        let owners = OwnerFacts { inferred, ..studied };
        let has_changed = owners != self.owners;
        if has_changed {
            (self.summaries, self.instances) = Default::default();
        }
        // Equal facts may have been seen in other places.
        self.owners = owners;
        has_changed
    }

    /// Forgets all that followed from the function's old body.
    pub(super) fn forget(&mut self, program: &Program, function: FnId) -> Stale {
        self.bodies.forget(function);
        let stale = self.reads.after_edit(program, function);
        self.instances.forget(&stale);
        self.summaries.forget(&stale);
        self.watches.forget(&stale);
        self.studied.forget(&stale);
        stale
    }
}
