//! Lints texts, for the targets that exercise the analyzer. libFuzzer's hook makes any panic a
//! crash, even one that the analyzer would catch.

use std::path::Path;
use std::sync::Arc;

use finalint_analyzer::{Crate, Edition, Package, Session, Settings, Sources, Unreadable};

struct Texts<'a> {
    rust: &'a str,
    c: &'a str,
}

impl Sources for Texts<'_> {
    fn read(&self, path: &Path) -> Result<Arc<str>, Unreadable> {
        match path.to_str() {
            Some("lib.rs") => Ok(self.rust.into()),
            Some("lib.c") => Ok(self.c.into()),
            _ => Err(Unreadable::Missing),
        }
    }
}

pub fn lint(rust: &str, c: &str, settings: Settings) {
    let mut package = Package::default();
    package.crates.push(Crate::new("lib.rs".into(), Edition::E2021));
    package.rust_files.push("lib.rs".into());
    package.c_files.push("lib.c".into());
    let report = Session::new(package, settings).check(&Texts { rust, c });
    for finding in &report.findings {
        assert!(rust.get(finding.location.range.clone()).is_some(), "{finding:?}");
    }
}
