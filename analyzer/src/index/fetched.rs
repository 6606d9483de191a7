//! What a program keeps of each crate from a registry or from git.

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::FnKind;
use super::krate::CrateIndex;
use crate::base::files::FileId;
use crate::base::symbol::Sym;

/// A fetched crate's files, and where the C functions that it declares may be defined.
pub(crate) struct Bundle {
    pub(crate) folders: Vec<PathBuf>,
    pub(crate) declared: FxHashSet<Sym>,
    pub(super) rust_files: FxHashSet<FileId>,
}

impl Bundle {
    pub(super) fn new(index: &CrateIndex, folders: &[PathBuf]) -> Bundle {
        let symbols = index.items.functions.iter().filter_map(|(_, function)| match function.declaration.kind {
            FnKind::Foreign(symbol) => Some(symbol),
            _ => None,
        });
        let rust_files = index.files.iter().map(|file| file.id).collect();
        Bundle { folders: folders.to_vec(), declared: symbols.collect(), rust_files }
    }
}
