//! Patterns for the files that are not reported on.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// Lines of a `.gitignore`, compiled.
#[derive(Clone, Default)]
pub(crate) struct Excludes(Option<Gitignore>);

impl Excludes {
    /// An error comes with the index of its pattern.
    pub(crate) fn compile<'a>(patterns: impl Iterator<Item = &'a str>) -> Result<Excludes, (usize, ignore::Error)> {
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for (index, pattern) in patterns.enumerate() {
            // In a .gitignore, `./a` matches nothing. Here it can only mean `/a`.
            let line = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(pattern);
            builder.add_line(None, line).map_err(|error| (index, error))?;
        }
        let compiled = builder.build().map_err(|error| (0, error))?;
        Ok(Excludes((!compiled.is_empty()).then_some(compiled)))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// `Some(false)` if a `!` takes the path back, and `None` if no pattern speaks of it.
    pub(crate) fn verdict(&self, relative: &Path, is_folder: bool) -> Option<bool> {
        let found = self.0.as_ref().filter(|_| !relative.has_root())?.matched_path_or_any_parents(relative, is_folder);
        (!found.is_none()).then(|| found.is_ignore())
    }
}
