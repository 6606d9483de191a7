//! What one check of the open packages found. Each span holds the text that it was found in.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use finalint_analyzer::Fix;

use crate::discover::{BadFile, Layer};
use crate::lint::Finding;

/// The position of a finding in its snapshot.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FindingId(pub(super) usize);

/// The settings in which a package's contracts belong.
#[derive(Clone)]
pub(super) enum ContractFile {
    Existing(Arc<Layer>),
    New(PathBuf),
}

#[derive(Default)]
pub(super) struct Snapshot {
    pub(super) findings: Vec<Finding>,
    /// The findings whose fix has been looked for. No other has one yet.
    pub(super) tried: HashSet<FindingId>,
    pub(super) bad_files: Vec<BadFile>,
    /// What was skipped, and which dependencies could not be read.
    pub(super) notices: Vec<String>,
    /// For each file that has a finding.
    pub(super) contract_files: HashMap<PathBuf, ContractFile>,
}

impl Snapshot {
    pub(super) fn set_fix(&mut self, id: FindingId, fix: Option<Fix>) {
        self.tried.insert(id);
        self.findings[id.0].set_fix(fix);
    }
}
