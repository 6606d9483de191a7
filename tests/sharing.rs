//! A session that shares a cache reports what one alone does, whatever was in the cache before.

mod support;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use finalint_analyzer::{Crate, Dependency, Edition, IndexCache, Package, Session, Settings, Sources, Unreadable};
use support::case::{self, Case};

const FRONT: &str = "front/lib.rs";

/// The case's files, and a crate that uses the case as a library.
struct Texts<'a>(&'a Case);

impl Sources for Texts<'_> {
    fn read(&self, path: &Path) -> Result<Arc<str>, Unreadable> {
        match self.0.files.get(path) {
            Some(text) => Ok(text.as_str().into()),
            None if path == Path::new(FRONT) => Ok("pub fn run() { case::main() }".into()),
            None => Err(Unreadable::Missing),
        }
    }
}

/// First the case as a dependency, which leaves its index in the cache, and then the case itself.
fn packages(case: &Case) -> [Package; 2] {
    let visible = case.files.keys().filter(|path| !path.starts_with(case::HIDDEN));
    let mut own = Package::default();
    own.crates.push(Crate::new(case.root.clone(), Edition::E2024));
    own.c_files = visible.filter(|path| path.extension().is_some_and(|end| end == "c")).cloned().collect();

    let (mut outer, mut front) = (own.clone(), Crate::new(PathBuf::from(FRONT), Edition::E2024));
    front.dependencies.push(("case".to_owned(), Dependency::Read(case.root.clone())));
    outer.crates[0].checked = false;
    outer.crates.push(front);
    [outer, own]
}

/// The cases run on several threads, so names, files and expansions get other numbers than they do alone.
/// Most have the same root, so each also finds another's index in its place.
#[test]
fn sharing_changes_no_report() {
    let cache = IndexCache::default();
    support::check_all(case::all(), |case| {
        let mut differences = Vec::new();
        for package in packages(case) {
            let alone = Session::new(package.clone(), Settings::default()).check(&Texts(case));
            let shared = Session::sharing(package, Settings::default(), cache.clone()).check(&Texts(case));
            if shared != alone {
                differences.push(format!("with a shared cache\n{shared:?}\nbut alone\n{alone:?}"));
            }
        }
        differences
    });
}
