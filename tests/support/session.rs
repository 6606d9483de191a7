//! A case as the analyzer's library sees it, with no files on disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use finalint_analyzer::{Crate, Edition, Package, Session, Settings, Sources, Unreadable};

use super::case::{self, Case};

pub(crate) struct Texts<'a>(pub(crate) &'a Case);

impl Sources for Texts<'_> {
    fn read(&self, path: &Path) -> Result<Arc<str>, Unreadable> {
        self.0.files.get(path).map(|text| text.as_str().into()).ok_or(Unreadable::Missing)
    }
}

pub(crate) fn session(case: &Case) -> Session {
    let visible = |end: &str| -> Vec<PathBuf> {
        let paths = case.files.keys().filter(|path| !path.starts_with(case::HIDDEN));
        paths.filter(|path| path.extension().is_some_and(|it| it == end)).cloned().collect()
    };
    let mut package = Package::default();
    package.crates.push(Crate::new(case.root.clone(), Edition::E2024));
    (package.rust_files, package.c_files) = (visible("rs"), visible("c"));
    Session::new(package, Settings::default())
}
