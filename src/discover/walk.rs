//! Lists the Rust and C files under a folder.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use walkdir::{DirEntry, WalkDir};

use super::ignores::Ignores;
use super::{Discovery, manifest};
use crate::config;
use crate::files::disk;
use crate::lint::Skipped;
use crate::paths::{self, Language};

/// How a `CACHEDIR.TAG` must start, by <https://bford.info/cachedir/>.
const CACHE_SIGNATURE: &[u8] = b"Signature: 8a477f597d28d172789f06886806bc55";

/// A folder's contents, down to where other packages or projects begin.
#[derive(Default)]
pub(super) struct Tree {
    /// The Rust and C files, sorted.
    pub(super) files: Vec<PathBuf>,
    /// The folders that have a manifest or, outside a package, a configuration.
    pub(super) nested: Vec<PathBuf>,
    /// The files and folders that git ignores.
    pub(super) ignored: Vec<PathBuf>,
    /// The folders that a tool fills, such as cargo or git.
    pub(super) generated: Vec<PathBuf>,
    pub(super) skipped: Vec<Skipped>,
}

struct Walk<'a> {
    root: &'a Path,
    in_package: bool,
    /// The rules of the folder at each depth above the current entry.
    ignores: Vec<Ignores>,
    /// The folders outside the root that links have led to.
    linked: HashSet<PathBuf>,
    tree: Tree,
}

impl Discovery<'_> {
    pub(super) fn tree(&mut self, root: &Path) -> Rc<Tree> {
        if !self.trees.contains_key(root) {
            let mut tree = self.walk(root, true);
            // A folder that ignores all of its own contents was named to be checked.
            if tree.files.is_empty() && tree.nested.is_empty() && self.hides_everything(root) {
                self.ignores.lift(&mut self.reader, root);
                tree = self.walk(root, true);
            }
            self.trees.insert(root.to_owned(), Rc::new(tree));
        }
        self.trees[root].clone()
    }

    fn hides_everything(&mut self, folder: &Path) -> bool {
        self.ignores.in_folder(&mut self.reader, folder).ignores(&folder.join("any"), false)
    }

    pub(super) fn c_files_in(&mut self, folder: &Path) -> Vec<PathBuf> {
        let mut files = self.walk(folder, false).files;
        files.retain(|file| Language::of(file) == Some(Language::C));
        files
    }

    fn walk(&mut self, root: &Path, deep: bool) -> Tree {
        self.reader.consult(root);
        let mut walk = Walk {
            root,
            in_package: self.package_around(root).is_some(),
            ignores: vec![self.ignores.in_folder(&mut self.reader, root)],
            linked: HashSet::new(),
            tree: Tree::default(),
        };
        let entries = WalkDir::new(root).min_depth(1).follow_links(true);
        let entries = entries.max_depth(if deep { usize::MAX } else { 1 });
        let mut entries = entries.sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            match entry {
                Err(error) => walk.add_error(&error),
                Ok(entry) if !entry.file_type().is_dir() => {
                    walk.add_file(entry.path(), entry.depth());
                }
                Ok(entry) if deep && walk.enters(&entry) => {
                    self.reader.consult(entry.path());
                    walk.ignores.truncate(entry.depth());
                    walk.ignores.push(self.ignores.in_folder(&mut self.reader, entry.path()));
                }
                Ok(_) if deep => entries.skip_current_dir(),
                Ok(_) => {}
            }
        }
        walk.tree.files.sort();
        walk.tree
    }
}

impl Walk<'_> {
    fn is_ignored(&self, path: &Path, depth: usize, is_folder: bool) -> bool {
        let ignores = depth.checked_sub(1).and_then(|up| self.ignores.get(up));
        ignores.is_some_and(|ignores| ignores.ignores(path, is_folder))
    }

    fn add_file(&mut self, path: &Path, depth: usize) {
        if Language::of(path).is_none() {
        } else if self.is_ignored(path, depth, false) {
            self.tree.ignored.push(path.to_owned());
        } else {
            self.tree.files.push(path.to_owned());
        }
    }

    fn add_error(&mut self, error: &walkdir::Error) {
        let path = error.path().unwrap_or(self.root);
        match error.io_error() {
            _ if self.is_ignored(path, error.depth(), true) => {}
            None => self.add_loop(path),
            // A dangling link, such as an editor's lock file, hides nothing.
            Some(cause) if cause.kind() == std::io::ErrorKind::NotFound => {}
            Some(cause) => self.tree.skipped.push(Skipped::file(path, paths::cause(cause))),
        }
    }

    fn add_loop(&mut self, link: &Path) {
        let reason = "a symbolic link to a folder that contains it".to_owned();
        self.tree.skipped.push(Skipped::file(link, reason));
    }

    fn enters(&mut self, folder: &DirEntry) -> bool {
        let path = folder.path();
        if is_generated(path) {
            self.tree.generated.push(path.to_owned());
            return false;
        }
        if self.is_ignored(path, folder.depth(), true) {
            self.tree.ignored.push(path.to_owned());
            return false;
        }
        if folder.path_is_symlink() {
            let real = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
            if self.root.starts_with(&real) {
                self.add_loop(path);
                return false;
            }
            if real.starts_with(self.root) || !self.linked.insert(real) {
                return false;
            }
        }
        let has = |name| path.join(name).exists();
        if has(manifest::FILE_NAME) || (!self.in_package && has(config::FILE_NAME)) {
            self.tree.nested.push(paths::resolve(path));
            return false;
        }
        true
    }
}

/// Whether a tool fills `folder`. The name `target` alone does not say so: `src/target` is a module in
/// many packages, and `crates/target` may be a package.
fn is_generated(folder: &Path) -> bool {
    let is_default_target = folder.ends_with("target")
        && folder.with_file_name(manifest::FILE_NAME).exists()
        && !folder.join(manifest::FILE_NAME).exists();
    is_default_target
        || [".git", ".hg", ".jj"].iter().any(|name| folder.ends_with(name))
        || disk::read_bytes(&folder.join("CACHEDIR.TAG")).is_ok_and(|tag| tag.starts_with(CACHE_SIGNATURE))
        // Cargo tags only a build folder that it made itself, which a mounted volume is not.
        || folder.join(".rustc_info.json").exists()
}
