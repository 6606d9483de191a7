//! Reads valgrind's tree of allocations and frees, which is in callgrind's format.
//!
//! A leak's stack says where the value was made, not where it was lost. But most lines that
//! overwrite a value allocate the next one, so this tree shows which of them ran.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::log::Resolver;

/// The lines that the tree mentions, by file.
pub(super) fn parse(tree: &str, resolver: &mut Resolver) -> HashMap<PathBuf, HashSet<usize>> {
    let mut lines: HashMap<&str, HashSet<usize>> = HashMap::new();
    let mut file = "";
    for row in tree.lines() {
        if let Some(name) = row.strip_prefix("fl=") {
            file = name;
        } else if let Some(Ok(line)) = row.split(' ').next().map(str::parse) {
            lines.entry(file).or_default().insert(line);
        }
    }
    let mut resolved: HashMap<PathBuf, HashSet<usize>> = HashMap::new();
    for (file, lines) in lines.into_iter().filter(|(file, _)| !file.is_empty()) {
        resolved.entry(resolver.resolve(file.into())).or_default().extend(lines);
    }
    resolved
}
