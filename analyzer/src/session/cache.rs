//! What is worked out once for a program, and then shared by all its queries.

use std::cell::RefCell;
use std::path::PathBuf;

use finalint_rules::contract::Contracts;

use super::analysis::Text;
use super::inference;
use super::instances::Instances;
use crate::Sources;
use crate::check::Rules;
use crate::domain::{FieldPaths, Layout, Sites};
use crate::flow::{Environment, OwnerFacts, Stale, Summaries, study_owners};
use crate::foreign::{Evidence, EvidenceCache};
use crate::index::{FnId, Program};
use crate::lower::Lowered;
use crate::syntax::c::CSources;

pub(super) struct Cache {
    pub(super) bodies: Lowered,
    pub(super) summaries: Summaries,
    pub(super) instances: Instances,

    /// The C files that have been read, as they were then.
    pub(super) c_texts: RefCell<Vec<(PathBuf, Text)>>,
    owners: OwnerFacts,
    evidence: EvidenceCache,
    paths: FieldPaths,
    sites: Sites,
}

/// What a query may have to read, beyond the program.
#[derive(Clone, Copy)]
pub(super) struct Inputs<'a> {
    pub(super) c_files: &'a [PathBuf],
    pub(super) contracts: &'a Contracts,
    pub(super) sources: &'a dyn Sources,
}

impl Cache {
    pub(super) fn new(program: &Program) -> Cache {
        let (summaries, instances, c_texts, owners, evidence, paths, sites) = Default::default();
        Cache { bodies: Lowered::new(program), summaries, instances, c_texts, owners, evidence, paths, sites }
    }

    pub(super) fn with_environment<T>(
        &self,
        program: &Program,
        inputs: Inputs<'_>,
        work: impl FnOnce(&Environment<'_>) -> T,
    ) -> T {
        let read_c = || {
            let mut index = CSources::default();
            for path in inputs.c_files {
                let text = inputs.sources.read(path);
                if let Ok(text) = &text {
                    index.add(program.files.add(Some(path), text.clone()), text, &program.symbols);
                }
                self.c_texts.borrow_mut().push((path.clone(), text));
            }
            index
        };
        let bodies = &self.bodies;
        work(&Environment {
            program,
            layout: Layout { program, paths: &self.paths },
            sites: &self.sites,
            bodies,
            evidence: Evidence { program, bodies, contracts: inputs.contracts, read_c: &read_c, cache: &self.evidence },
            owners: &self.owners,
            summaries: &self.summaries,
            instances: &self.instances,
            observer: &Rules,
        })
    }

    /// Studies every `Drop`, and the callers of unknown C functions. If that shows anything new, all that was run before is forgotten, and this is true.
    pub(super) fn study_owners(&mut self, program: &Program, inputs: Inputs<'_>) -> bool {
        let owners = self.with_environment(program, inputs, |env| {
            let owners = study_owners(env);
            OwnerFacts { inferred: inference::for_check(env, &owners), ..owners }
        });
        let has_changed = owners != self.owners;
        if has_changed {
            (self.owners, self.summaries, self.instances) = (owners, Summaries::default(), Instances::default());
        }
        has_changed
    }

    /// Forgets all that followed from the function's old body.
    pub(super) fn forget(&mut self, function: FnId) -> Stale {
        self.bodies.forget(function);
        self.instances = Instances::default();
        self.summaries.forget(&self.bodies, function)
    }
}
