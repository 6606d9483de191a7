//! Reads `// finalint: allow(RULE) reason` comments, and `allow-file(RULE)` for a whole file.

use std::ops::Range;

use tree_sitter::{Node, Tree};

use crate::syntax::parse_file;

const MARK: &str = "finalint:";

/// A comment that is addressed to finalint.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Suppression {
    /// The comment's bytes.
    pub comment: Range<usize>,
    /// The bytes of each name in `allow(…)`. There are none if the comment has another form.
    pub names: Vec<Range<usize>>,
    /// The whole lines that it covers: those of the statement or item after it or, if there is
    /// code before it on its line, those of that code. For `allow-file(…)` it is all the text.
    pub scope: Range<usize>,
}

/// The suppression comments of a Rust file, in order. A file that cannot have one is not parsed.
pub fn suppressions(text: &str) -> Vec<Suppression> {
    if memchr::memmem::find(text.as_bytes(), MARK.as_bytes()).is_none() {
        return Vec::new();
    }
    let Some(tree) = parse_file(text) else {
        return Vec::new();
    };
    let layout = Layout::of(text, &tree);
    let read = |comment: &Comment| {
        let (names, scope) = match names(text, comment.request.clone(), "allow-file") {
            Some(names) => (names, 0..text.len()),
            None => (names(text, comment.request.clone(), "allow").unwrap_or_default(), layout.scope(comment)),
        };
        Suppression { comment: comment.bytes.clone(), names, scope }
    };
    layout.comments.iter().map(read).collect()
}

/// The names in `verb(a, b) reason`.
fn names(text: &str, request: Range<usize>, verb: &str) -> Option<Vec<Range<usize>>> {
    let rest = text[request.clone()].trim_start().strip_prefix(verb)?;
    let rest = rest.trim_start().strip_prefix('(')?;
    let mut start = request.end - rest.len();
    let mut names = Vec::new();
    for part in rest.split_once(')')?.0.split(',') {
        let name = start + part.len() - part.trim_start().len()..start + part.trim_end().len();
        if !name.is_empty() {
            names.push(name);
        }
        start += part.len() + 1;
    }
    Some(names)
}

struct Comment {
    bytes: Range<usize>,
    /// What follows the mark.
    request: Range<usize>,
    row: usize,
    trailing: bool,
}

/// What is known of one line.
struct Row {
    start: usize,
    /// The first row of anything that ends here.
    first: usize,
    /// The last row of anything that starts here.
    last: usize,
    /// Whether a token starts here that is no part of a comment or an attribute.
    code: bool,
    /// Whether the row starts among a macro's tokens, where statements have no nodes.
    in_macro: bool,
}

/// The comments of a file, and how far the code of each line reaches.
struct Layout {
    comments: Vec<Comment>,
    rows: Vec<Row>,
    len: usize,
}

impl Layout {
    fn of(text: &str, tree: &Tree) -> Layout {
        let starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
        let row = |(index, start)| Row { start, first: index, last: index, code: false, in_macro: false };
        let mut layout = Layout {
            comments: Vec::new(),
            rows: [0].into_iter().chain(starts).enumerate().map(row).collect(),
            len: text.len(),
        };
        layout.walk(text, tree);
        layout.link_rows();
        layout
    }

    fn walk(&mut self, text: &str, tree: &Tree) {
        let mut cursor = tree.walk();
        let mut parents = Vec::new();
        let mut after_hash = false;
        loop {
            let node = cursor.node();
            let in_macro = parents.last() == Some(&"token_tree");
            let descend = match node.kind() {
                "source_file" => true,
                "line_comment" | "block_comment" => {
                    self.add_comment(text, node);
                    false
                }
                "attribute_item" | "inner_attribute_item" | "#" => false,
                "token_tree" if after_hash => false,
                _ => {
                    self.add_code(node, in_macro);
                    true
                }
            };
            after_hash = node.kind() == "#";
            if descend && cursor.goto_first_child() {
                parents.push(node.kind());
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
                parents.pop();
            }
        }
    }

    fn add_code(&mut self, node: Node, in_macro: bool) {
        let limit = self.rows.len() - 1;
        let first = node.start_position().row.min(limit);
        let last = node.end_position().row.min(limit);
        let row = &mut self.rows[first];
        if !row.code {
            row.in_macro = in_macro;
        }
        row.code = true;
        // An error node may swallow the rest of the file.
        if !node.is_error() {
            row.last = row.last.max(last);
            self.rows[last].first = self.rows[last].first.min(first);
        }
    }

    fn add_comment(&mut self, text: &str, node: Node) {
        let Some(comment) = text.get(node.byte_range()).map(str::trim_end) else {
            return;
        };
        let body = comment.get(2..).unwrap_or_default().trim_start();
        let Some(request) = body.strip_prefix(MARK) else {
            return;
        };
        let end = node.start_byte() + comment.len();
        let row = node.start_position().row.min(self.rows.len() - 1);
        self.comments.push(Comment {
            bytes: node.start_byte()..end,
            request: end - request.len()..end,
            row,
            trailing: self.rows[row].code,
        });
    }

    /// Lets a row without code reach as far as the next row with code. In a macro, a row whose
    /// brackets close on a later row reaches as far as that one, as in `fn f(⏎) {⏎}`.
    fn link_rows(&mut self) {
        for index in (0..self.rows.len() - 1).rev() {
            let row = &self.rows[index];
            if !row.code {
                self.rows[index].last = self.rows[index + 1].last;
            } else if row.in_macro && self.rows[row.last].code {
                self.rows[index].last = self.rows[row.last].last;
            }
        }
    }

    fn scope(&self, comment: &Comment) -> Range<usize> {
        let row = &self.rows[comment.row];
        let first = if comment.trailing { row.first } else { comment.row };
        let next = self.rows.get(row.last + 1);
        self.rows[first].start..next.map_or(self.len, |row| row.start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asserts that the one suppression covers every `yes` and no `no`.
    #[track_caller]
    fn check(text: &str) {
        let text = text.replace('@', "// finalint: allow(a) why");
        for text in [text.replace('\n', "\r\n"), text] {
            let [suppression] = &suppressions(&text)[..] else {
                panic!("not one suppression in {text}");
            };
            for (word, covered) in [("yes", true), ("no", false)] {
                for (at, _) in text.match_indices(word) {
                    assert_eq!(suppression.scope.contains(&at), covered, "{at} in {text}");
                }
            }
        }
    }

    #[test]
    fn a_leading_comment_covers_what_follows() {
        check("fn f() {\nno();\n@\nyes(\nyes);\nno();\n}");
        check("fn no() {}\n@\n\n/// Docs.\n#[inline]\nfn yes() {\nyes();\n}\nfn no() {}");
        check("fn f() {\nmatch no {\n@\nA => {\nyes()\n}\nB => no(),\n}\n}");
        check("fn f() {\nno();\n@\n}\nfn no() {}");
    }

    #[test]
    fn a_trailing_comment_covers_its_own_code() {
        check("fn f() {\nno();\nyes(); @\nno();\n}");
        check("fn f() {\nno();\nyes(\nyes,\n); @\nno();\n}");
        check("fn no() {}\nfn f() { @\nyes();\n}\nfn no() {}");
    }

    #[test]
    fn statements_and_items_are_found_in_macros() {
        check("m! {\nfn no() {}\n@\n#[inline]\nfn f(\na: A,\n) {\nyes();\n}\nfn no() {}\n}");
        check("macro_rules! m {\n() => {\nno();\n@\nyes(\n$yes);\nno();\n};\n}");
    }

    #[test]
    fn strings_and_documentation_are_not_comments() {
        let text = "/// finalint: allow(a)\nconst A: &str = \"\n// finalint: allow(a)\n\";";
        assert_eq!(suppressions(text), []);
    }

    #[test]
    fn names_are_located() {
        let names = |text: &'static str| -> Vec<&str> {
            let found = suppressions(text).remove(0).names;
            found.into_iter().map(|name| &text[name]).collect()
        };
        assert_eq!(names("//finalint:allow( é , b-c,) (why)"), ["é", "b-c"]);
        assert_eq!(names("/* finalint: allow(a) */"), ["a"]);
        assert!(names("// finalint: alow(a)").is_empty());
        assert!(names("// finalint: allow( )").is_empty());
        assert!(names("// finalint: allow(a").is_empty());
    }

    #[test]
    fn depth_needs_no_stack() {
        let (open, close) = ("(".repeat(100_000), ")".repeat(100_000));
        check(&format!("fn f() {{\n@\n{open}yes{close};\nno();\n}}"));
    }
}
