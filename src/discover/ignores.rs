//! What git ignores.

use std::path::Path;
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use super::Discovery;
use crate::paths;

/// The ignore files that apply in a folder, weakest first.
#[derive(Clone, Default)]
pub(super) struct Ignores(Vec<Rc<Gitignore>>);

impl Ignores {
    pub(super) fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.0.iter().rev().map(|file| file.matched(path, is_folder));
        let verdict = verdicts.find(|verdict| !verdict.is_none());
        verdict.is_some_and(|verdict| verdict.is_ignore())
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
            files.extend(gitconfig_excludes_path());
            files.push(folder.join(".git/info/exclude"));
        } else if let Some(parent) = folder.parent() {
            ignores = self.ignores_in(parent);
            // A walk gets into an ignored folder only when the user names it, and then the rules
            // that would hide it are not wanted.
            if ignores.ignores(folder, true) {
                ignores = Ignores::default();
            }
        }
        files.push(folder.join(".gitignore"));
        for file in files {
            ignores.0.extend(self.ignore_file(folder, &file));
        }
        self.ignores.insert(folder.to_owned(), ignores.clone());
        ignores
    }

    /// Like git, passes over a line or a file that it cannot use.
    fn ignore_file(&mut self, folder: &Path, file: &Path) -> Option<Rc<Gitignore>> {
        // One that appears later shows in its folder's stamp.
        let text = file.is_file().then(|| self.read(file))?.ok()?;
        let mut builder = GitignoreBuilder::new(folder);
        for line in text.trim_start_matches('\u{feff}').lines() {
            let _ = builder.add_line(None, line);
        }
        builder.build().ok().map(Rc::new)
    }
}
