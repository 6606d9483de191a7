//! Packages in memory, for the tests of loading, sharing and resolving.

mod demand;
mod resolve;
mod sharing;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{CrateRole, IndexCache, Loader, Program};
use crate::{Crate, Dependency, Edition, Package, Report, Session, Settings, Sources, Unreadable};

/// Files, and a record of which were asked for.
#[derive(Clone, Default)]
struct Disk {
    texts: BTreeMap<PathBuf, Arc<str>>,
    asked: RefCell<BTreeSet<PathBuf>>,
}

impl Sources for Disk {
    fn read(&self, path: &Path) -> Result<Arc<str>, Unreadable> {
        self.asked.borrow_mut().insert(path.to_owned());
        self.texts.get(path).cloned().ok_or(Unreadable::Missing)
    }
}

impl Disk {
    fn of(files: &[(&str, &str)]) -> Disk {
        files.iter().fold(Disk::default(), |disk, (path, text)| disk.with(path, text))
    }

    fn with(mut self, path: &str, text: &str) -> Disk {
        self.texts.insert(path.into(), text.into());
        self
    }

    /// The paths that were asked for since the last call, sorted and with spaces between them.
    fn asked(&self) -> String {
        self.asked.take().iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(" ")
    }

    fn load(&self, package: &Package, cache: &IndexCache) -> Program {
        Loader::new(self).sharing(cache).finish(package).0
    }

    fn check_alone(&self, package: &Package) -> Report {
        Session::new(package.clone(), Settings::default()).check(self)
    }
}

/// The crate `name` has the root `name/lib.rs`, and the first is the checked one. So `["app: sys", "sys"]` is
/// a package with one path dependency.
fn package(crates: &[&str]) -> Package {
    let root = |name: &str| Path::new(name).join("lib.rs");
    let mut package = Package::default();
    for line in crates {
        let (name, dependencies) = line.split_once(':').unwrap_or((line, ""));
        let dependencies = dependencies.split_whitespace().map(|it| (it.to_owned(), Dependency::Read(root(it))));
        package.crates.push(Crate {
            dependencies: dependencies.collect(),
            checked: package.crates.is_empty(),
            ..Crate::new(root(name), Edition::E2024)
        });
    }
    package
}

fn session(package: &Package, cache: &IndexCache) -> Session {
    Session::sharing(package.clone(), Settings::default(), cache.clone())
}

fn has_function(program: &Program, name: &str) -> bool {
    program
        .functions
        .iter()
        .any(|(id, function)| function.role != CrateRole::Model && program.function_name(id) == name)
}

/// A library whose `close` frees what its `Drop` frees too.
const OWNER: &str = r#"
unsafe extern "C" { fn malloc(size: usize) -> *mut u8; pub fn free(block: *mut u8); }
pub struct Buffer(pub *mut u8);
impl Buffer {
    pub fn new() -> Buffer { Buffer(unsafe { malloc(8) }) }
    pub unsafe fn close(&self) { unsafe { free(self.0); } }
}
impl Drop for Buffer { fn drop(&mut self) { unsafe { free(self.0) } } }
"#;

/// A double free, if `owner` is [`OWNER`].
const CLOSES: &str = "pub fn run() { let buffer = owner::Buffer::new(); unsafe { buffer.close(); } }";
