//! A glance at a fetched library's text, to tell whether it has to do with C. That costs a small part of lexing it.

use std::path::Path;
use std::rc::Rc;

use memchr::memmem;
use walkdir::WalkDir;

use super::Cache;
use crate::discover::manifest::Manifest;
use crate::files::disk;
use crate::paths::{self, Language};

/// How much of one library is looked at. What shows only in the rest is missed.
const BYTES: usize = 8 << 20;

#[derive(Default)]
pub(super) struct Survey {
    /// It has a function in an `extern` block, or links a library and includes what a build makes.
    pub(super) declares_c: bool,
    /// One of its files has both a `Drop` and a raw pointer.
    pub(super) has_raw_owner: bool,
    /// It exports macros, and implements nothing.
    pub(super) is_of_macros: bool,
    /// The first word of each `pub use` and `pub extern crate` in its root.
    pub(super) exported: Vec<String>,
}

impl Survey {
    pub(super) fn of(cache: &mut Cache, package: &Manifest) -> Rc<Survey> {
        let Some(root) = package.library_root() else { return Rc::default() };
        let links = package.package.as_ref().is_some_and(|table| table.links.is_some());
        cache.surveys.entry(root).or_insert_with_key(|root| Rc::new(Survey::take(root, links))).clone()
    }

    fn take(root: &Path, links: bool) -> Survey {
        let root_text = disk::read(root).unwrap_or_default();
        let mut survey = Survey { exported: root_text.lines().filter_map(exported).collect(), ..Survey::default() };
        let (mut has_macro, mut has_impl, mut bytes) = (false, false, 0);
        let forbids_unsafe = has(&root_text, "\n#![forbid(unsafe_code");
        let is_other_target = |path: &Path| ["tests", "examples", "benches"].iter().any(|name| path.ends_with(name));
        let walk = WalkDir::new(paths::folder_of(root)).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| !is_other_target(entry.path())).flatten() {
            if survey.declares_c || bytes > BYTES || (has_impl && forbids_unsafe) {
                break;
            } else if Language::of(entry.path()) == Some(Language::Rust)
                && let Ok(text) = disk::read(entry.path())
            {
                bytes += text.len();
                survey.declares_c |= has_foreign_function(&text) || (links && has(&text, "OUT_DIR"));
                survey.has_raw_owner |= has(&text, "Drop for ") && (has(&text, "*mut ") || has(&text, "NonNull<"));
                has_macro = has_macro || has(&text, "#[macro_export");
                has_impl = has_impl || has(&text, "\nimpl");
            }
        }
        survey.is_of_macros = has_macro && !has_impl;
        survey
    }
}

fn has(text: &str, part: &str) -> bool {
    memmem::find(text.as_bytes(), part.as_bytes()).is_some()
}

fn exported(line: &str) -> Option<String> {
    let line = line.trim_start();
    let path = line.strip_prefix("pub use ").or_else(|| line.strip_prefix("pub extern crate "))?;
    path.trim_start_matches(':').split(|it: char| !it.is_alphanumeric() && it != '_').next().map(str::to_owned)
}

/// No part of the text is searched twice for the end of a block or the start of a line, however long those are.
fn has_foreign_function(text: &str) -> bool {
    if has(text, "wasm_bindgen") {
        return false;
    }
    // Where the next search starts, and how far it is known whether the line is a comment.
    let (mut next, mut searched) = (0, 0);
    for at in memmem::find_iter(text.as_bytes(), "extern") {
        if at < next {
            continue;
        }
        let is_in_comment = text[searched..at].rsplit('\n').next().is_some_and(|line| line.contains("//"));
        searched = at;
        if is_in_comment {
            next = text[at..].find('\n').map_or(text.len(), |length| at + length);
            continue;
        }
        let rest = text[at + "extern".len()..].trim_start();
        let after_abi = rest.strip_prefix('"').and_then(|abi| abi.split_once('"')).map_or(rest, |(_, rest)| rest);
        if let Some(inside) = after_abi.trim_start().strip_prefix('{') {
            let block = inside.split('}').next().unwrap_or_default();
            if block.contains("fn ") {
                return true;
            }
            next = text.len() - inside.len() + block.len();
        }
    }
    false
}
