//! The bare parse that the lint is compared with, and the places at which to edit a file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tree_sitter::{Language, Parser, Query, QueryCursor, StreamingIterator, Tree};
use walkdir::WalkDir;

/// The Rust files under `folder`, in a fixed order.
pub(super) fn rust_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() && entry.path().extension().is_some_and(|end| end == "rs") {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

pub(super) struct Rust {
    language: Language,
    parser: Parser,
}

impl Rust {
    pub(super) fn new() -> Result<Rust> {
        let (language, mut parser) = (tree_sitter_rust::LANGUAGE.into(), Parser::new());
        parser.set_language(&language)?;
        Ok(Rust { language, parser })
    }

    pub(super) fn parse(&mut self, text: &[u8]) -> Result<Tree> {
        self.parser.parse(text, None).context("the parser gave up")
    }

    /// The offset just inside the body of each function that has `unsafe` in it.
    pub(super) fn unsafe_bodies(&mut self, text: &str) -> Result<Vec<usize>> {
        let tree = self.parse(text.as_bytes())?;
        let query = Query::new(&self.language, "(function_item body: (block) @body)")?;
        let (mut cursor, mut offsets) = (QueryCursor::new(), Vec::new());
        cursor.matches(&query, tree.root_node(), text.as_bytes()).for_each(|found| {
            let bodies = found.nodes_for_capture_index(0).map(|body| body.byte_range());
            let bodies = bodies.filter(|range| text[range.clone()].contains("unsafe"));
            offsets.extend(bodies.map(|range| range.start + 1));
        });
        Ok(offsets)
    }
}
