//! Which packages and functions can matter. Nothing else is parsed.

use std::sync::Arc;

use crate::Package;
use crate::flow::Engine;
use crate::index::{FnId, FnKind, Origin, Program};

/// A package up to this many bytes costs next to nothing, so all of it is parsed, and every syntax
/// error in it is reported.
pub(super) fn is_small(size: usize) -> bool {
    size <= 64 << 10
}

pub(super) fn may_matter(_package: &Package, _texts: &[Arc<str>]) -> bool {
    true
}

#[derive(Default)]
pub(super) struct Facts;

impl Facts {
    pub(super) fn forget(&mut self, _id: FnId) {}

    pub(super) fn relevant(&mut self, _engine: &Engine<'_>, program: &Program, _all: bool) -> Vec<FnId> {
        program.functions.iter().filter(|(_, f)| f.origin == Origin::Checked && f.kind == FnKind::Rust && f.body.is_some()).map(|(id, _)| id).collect()
    }
}
