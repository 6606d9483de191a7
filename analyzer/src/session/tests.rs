use std::path::Path;
use std::sync::Arc;

use super::*;
use crate::{Crate, Dependency, Edition, Unreadable};

pub(super) struct Library(pub(super) Arc<str>);

impl Sources for Library {
    fn read(&self, path: &Path) -> Result<Arc<str>, Unreadable> {
        if path == Path::new("lib.rs") { Ok(self.0.clone()) } else { Err(Unreadable::Missing) }
    }
}

pub(super) fn package() -> Package {
    let mut root = Crate::new("lib.rs".into(), Edition::E2024);
    root.dependencies = ["cvol", "libc", "sys"].map(|name| (name.into(), Dependency::Unread(name.into()))).into();
    let mut package = Package::default();
    package.crates.push(root);
    package
}

#[test]
fn evicted_summaries_are_computed_again() {
    let text = "pub struct Text(*mut u8);
        impl Drop for Text { fn drop(&mut self) { unsafe { libc::free(self.0.cast()) } } }
        fn put<T>(cell: &mut T, value: T) { *cell = value }
        pub fn clear(text: &mut Text) { put(&mut text.0, std::ptr::null_mut()) }
        pub fn other() { put(&mut 1, 2) }";
    let (sources, mut session) = (Library(text.into()), Session::new(package(), Settings::default()));
    let before = session.analyse(&sources).findings;
    assert_eq!(before.len(), 1);

    session.inspect(&sources, |inspector| inspector.env.summaries.evict_above(0));
    assert_eq!(session.analyse(&sources).findings, before, "from the verdicts that were kept");
    session.analysis.as_mut().unwrap().verdicts.clear();
    assert_eq!(session.analyse(&sources).findings, before, "from new summaries");
}
