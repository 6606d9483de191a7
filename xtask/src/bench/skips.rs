//! Counts the functions that a check skipped for a limit, and tells tests from the rest.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tree_sitter::Node;

use super::syntax::Rust;
use crate::corpus;
use crate::corpus::linter::{Report, Skip};

#[derive(Debug, Default, PartialEq)]
pub(super) struct Skips {
    pub(super) outside_tests: usize,
    pub(super) in_tests: usize,
}

impl Skips {
    /// Counts the skips in a report on these packages.
    pub(super) fn of(report: &Report, packages: &[PathBuf]) -> Result<Skips> {
        let (mut skips, mut rust) = (Skips::default(), Rust::new()?);
        for skip in report.skipped.iter().filter(|skip| is_for_limit(skip)) {
            let file = std::path::absolute(&skip.place.path)?;
            let in_test_target = packages.iter().any(|package| file.starts_with(package.join("tests")));
            if in_test_target || is_test_code(&mut rust, &file, skip.place.line.saturating_sub(1))? {
                skips.in_tests += 1;
            } else {
                skips.outside_tests += 1;
            }
        }
        Ok(skips)
    }
}

/// The other skips are for syntax errors, unread macros and unreadable files.
pub(super) fn is_for_limit(skip: &Skip) -> bool {
    skip.reason.split_once(':').is_some_and(|(kind, _)| kind.ends_with(" limit"))
}

/// Whether this row, counted from 0, is in a `#[test]` or under `#[cfg(test)]`. Attributes in a macro's arguments
/// and modules with a `#[path]` are not seen, so a skip there counts against the target.
fn is_test_code(rust: &mut Rust, file: &Path, row: usize) -> Result<bool> {
    let text = corpus::read(file)?;
    let tree = rust.parse(text.as_bytes())?;
    let has_row = |node: &Node<'_>| (node.start_position().row..=node.end_position().row).contains(&row);
    let mut node = Some(tree.root_node());
    while let Some(outer) = node {
        if is_for_tests(outer, &text) {
            return Ok(true);
        }
        node = outer.named_children(&mut outer.walk()).find(has_row);
    }
    match declaration(rust, file)? {
        Some((parent, row)) => is_test_code(rust, &parent, row),
        None => Ok(false),
    }
}

/// Whether an attribute before the node, or at the start of it, keeps it for tests.
fn is_for_tests(node: Node<'_>, text: &str) -> bool {
    let before = std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling);
    let outer = before.take_while(|it| it.kind() == "attribute_item" || it.is_extra());
    let mut cursor = node.walk();
    let inner = node.named_children(&mut cursor).filter(|it| it.kind() == "inner_attribute_item");
    outer.chain(inner).filter(|it| !it.is_extra()).any(|attribute| {
        let words: String = text[attribute.byte_range()].split_whitespace().collect();
        let words = words.trim_start_matches(['#', '!', '[']);
        matches!(words, "test]" | "cfg(test)]") || words.ends_with("::test]") || words.starts_with("cfg(all(test,")
    })
}

/// The file and the row of the `mod name;` that stands for `file`.
fn declaration(rust: &mut Rust, file: &Path) -> Result<Option<(PathBuf, usize)>> {
    let module = if file.ends_with("mod.rs") { file.parent().context("a file has a folder")? } else { file };
    let Some((name, folder)) = module.file_stem().zip(module.parent()) else { return Ok(None) };
    let parents = [folder.with_extension("rs"), folder.join("mod.rs"), folder.join("lib.rs"), folder.join("main.rs")];
    for parent in parents.into_iter().filter(|parent| parent != file && parent.is_file()) {
        let text = corpus::read(&parent)?;
        let tree = rust.parse(text.as_bytes())?;
        let is_named =
            |item: &Node<'_>| item.child_by_field_name("name").is_some_and(|it| *name == text[it.byte_range()]);
        let mut cursor = tree.walk();
        let mut modules = tree.root_node().named_children(&mut cursor).filter(|item| item.kind() == "mod_item");
        if let Some(item) = modules.find(is_named) {
            return Ok(Some((parent, item.start_position().row)));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::corpus::linter::Place;

    const ROOT: &str = "fn plain() {}
        #[test] // A comment does not part an attribute from its item.
        fn marked() {}
        #[cfg(all(test, unix))]
        mod inline { fn helper() {} }
        #[cfg(not(test))]
        mod shipped;
        #[cfg(test)]
        mod checks;";

    #[test]
    fn skips_in_tests_are_counted_apart() {
        let package = tempfile::tempdir().unwrap();
        let others = ["src/shipped.rs", "src/checks/deep.rs", "tests/it.rs"].map(|path| (path, "fn f() {}"));
        for (path, text) in [("src/lib.rs", ROOT), ("src/checks/mod.rs", "mod deep;")].into_iter().chain(others) {
            let path = package.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let count = |path: &str, line, reason: &str| {
            let place = Place { path: package.path().join(path).display().to_string(), line };
            let report = Report { findings: Vec::new(), skipped: vec![Skip { place, reason: reason.to_owned() }] };
            Skips::of(&report, &[package.path().to_owned()]).unwrap()
        };
        let limit = "state limit: too many paths to tell apart";
        for (path, line) in [("src/lib.rs", 1), ("src/shipped.rs", 1)] {
            assert_eq!(count(path, line, limit), Skips { outside_tests: 1, in_tests: 0 }, "{path}:{line}");
        }
        for (path, line) in [("src/lib.rs", 3), ("src/lib.rs", 5), ("src/checks/deep.rs", 1), ("tests/it.rs", 1)] {
            assert_eq!(count(path, line, limit), Skips { outside_tests: 0, in_tests: 1 }, "{path}:{line}");
        }
        assert_eq!(count("src/lib.rs", 1, "syntax error: the code is analysed as far as it parses"), Skips::default());
    }
}
