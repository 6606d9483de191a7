//! What git ignores.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;
use gix_ignore::search::Ignore;

use super::Discovery;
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
    pub(super) fn lifted(&self) -> Ignores {
        Ignores { case: self.case, files: Vec::new() }
    }
}

impl Discovery<'_> {
    /// The rules for the entries of `folder`.
    pub(super) fn ignores_in(&mut self, folder: &Path) -> Ignores {
        if let Some(ignores) = self.ignores.get(folder) {
            return ignores.clone();
        }
        let mut files = Vec::new();
        let mut ignores = Ignores::default();
        if paths::is_repository(folder) {
            let repository = self.repository(folder);
            ignores.case = Some(repository.case);
            files = repository.ignore_files;
        } else if let Some(parent) = folder.parent() {
            ignores = self.ignores_in(parent);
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
            ignores.files.extend(self.ignore_file(folder, &file));
        }
        self.ignores.insert(folder.to_owned(), ignores.clone());
        ignores
    }

    /// Like git, takes any encoding and passes over a file that it cannot read.
    fn ignore_file(&mut self, folder: &Path, file: &Path) -> Option<Rc<IgnoreFile>> {
        let mut patterns = Search::default();
        patterns.add_patterns_buffer(&self.read_bytes(file).ok()?, file, None, Ignore::default()).ok()?;
        Some(Rc::new(IgnoreFile { folder: folder.to_owned(), patterns }))
    }
}
