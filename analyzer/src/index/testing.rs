//! Programs of one file, for unit tests.

use std::path::Path;
use std::sync::Arc;

use super::{Loader, Program};
use crate::{Crate, Edition, Package, Sources, Unreadable};

pub(crate) struct OneFile<'a>(pub(crate) &'a str);

impl Sources for OneFile<'_> {
    fn read(&self, _: &Path) -> Result<Arc<str>, Unreadable> {
        Ok(self.0.into())
    }
}

pub(crate) fn package(edition: Edition) -> Package {
    Package { crates: vec![Crate::new("lib.rs".into(), edition)], ..Package::default() }
}

pub(crate) fn program_in(edition: Edition, source: &str) -> Program {
    Loader::new(&OneFile(source)).finish(&package(edition)).0
}

pub(crate) fn program(source: &str) -> Program {
    program_in(Edition::E2024, source)
}
