//! What git ignores.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;
use gix_ignore::search::Ignore;

use super::git;
use super::reader::Reader;
use crate::paths;

/// The rules that apply in a folder.
#[derive(Clone, Default)]
pub(super) struct Ignores {
    /// Whether the repository's patterns mind case. None outside any repository, where a
    /// `.gitignore` means nothing: a crate unpacked from a registry has one, for instance.
    case: Option<Case>,
    /// Weakest first.
    files: Vec<Rc<IgnoreFile>>,
}

struct IgnoreFile {
    /// The folder that its patterns start from.
    folder: PathBuf,
    patterns: Search,
}

impl Ignores {
    pub(super) fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let Some(case) = self.case else {
            return false;
        };
        let verdict = self.files.iter().rev().find_map(|file| {
            let relative = paths::shown_from(&file.folder, path);
            file.patterns.pattern_matching_relative_path(relative.as_str().into(), Some(is_folder), case)
        });
        verdict.is_some_and(|verdict| !verdict.pattern.is_negative())
    }

    /// The same repository, with none of the rules so far.
    fn lifted(&self) -> Ignores {
        Ignores { case: self.case, files: Vec::new() }
    }
}

/// The rules of each folder that has been asked about.
#[derive(Default)]
pub(super) struct IgnoreRules {
    by_folder: HashMap<PathBuf, Ignores>,
}

impl IgnoreRules {
    /// The rules for the entries of `folder`.
    pub(super) fn in_folder(&mut self, reader: &mut Reader<'_>, folder: &Path) -> Ignores {
        if let Some(ignores) = self.by_folder.get(folder) {
            return ignores.clone();
        }
        let mut files = Vec::new();
        let mut ignores = Ignores::default();
        if paths::is_repository(folder) {
            let repository = git::repository(reader, folder);
            ignores.case = Some(repository.case);
            files = repository.ignore_files;
        } else if let Some(parent) = folder.parent() {
            ignores = self.in_folder(reader, parent);
            // A walk gets into an ignored folder only when the user or a manifest names it, and
            // then the rules that would hide it are not wanted.
            if ignores.ignores(folder, true) {
                ignores = ignores.lifted();
            }
        }
        // git follows no link here. A file that appears later shows in its folder's stamp.
        let own = folder.join(".gitignore");
        if ignores.case.is_some() && own.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
            files.push(own);
        }
        for file in files {
            ignores.files.extend(ignore_file(reader, folder, &file));
        }
        self.by_folder.insert(folder.to_owned(), ignores.clone());
        ignores
    }

    /// Has none of the rules so far apply in `folder`.
    pub(super) fn lift(&mut self, reader: &mut Reader<'_>, folder: &Path) {
        let lifted = self.in_folder(reader, folder).lifted();
        self.by_folder.insert(folder.to_owned(), lifted);
    }
}

/// Like git, takes any encoding and passes over a file that it cannot read.
fn ignore_file(reader: &mut Reader<'_>, folder: &Path, file: &Path) -> Option<Rc<IgnoreFile>> {
    let mut patterns = Search::default();
    patterns.add_patterns_buffer(&reader.read_bytes(file).ok()?, file, None, Ignore::default()).ok()?;
    Some(Rc::new(IgnoreFile { folder: folder.to_owned(), patterns }))
}
