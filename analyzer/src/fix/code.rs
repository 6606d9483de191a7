//! One file's syntax, and edits that fit its layout.

use std::ops::Range;

use tree_sitter::{Node, Tree};

use crate::{Edit, Finding, StepKind};

/// The bytes of the finding's first step of this kind, if that is in the finding's own file and
/// is not a call on the way to something else.
pub(super) fn step(finding: &Finding, kind: StepKind) -> Option<Range<usize>> {
    let location = &finding.trace.iter().find(|step| step.kind == kind)?.location;
    let leads_on = finding.trace.iter().any(|step| step.kind == StepKind::Called && step.location == *location);
    (location.path == finding.location.path && !leads_on).then(|| location.range.clone())
}

pub(super) fn holds(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// The bytes of a statement with its semicolon, which after a block is a node of its own.
pub(super) fn extent(statement: Node<'_>) -> Range<usize> {
    let semicolon = statement.next_sibling().filter(|next| next.kind() == "empty_statement");
    statement.start_byte()..semicolon.unwrap_or(statement).end_byte()
}

/// The statements of a block, and its last expression.
pub(super) fn statements(block: Node<'_>) -> Vec<Node<'_>> {
    let is_code = |node: &Node<'_>| !node.is_extra() && node.kind() != "empty_statement";
    block.named_children(&mut block.walk()).filter(is_code).collect()
}

pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    pub(super) range: Range<usize>,
}

pub(super) struct Code<'a> {
    pub(super) text: &'a str,
    root: Node<'a>,
}

impl<'a> Code<'a> {
    pub(super) fn new(text: &'a str, tree: &'a Tree) -> Code<'a> {
        Code { text, root: tree.root_node() }
    }

    /// The nodes that hold these bytes, innermost first.
    pub(super) fn around(&self, range: &Range<usize>) -> Vec<Node<'a>> {
        let Some(innermost) = self.root.descendant_for_byte_range(range.start, range.end) else { return Vec::new() };
        let inward = |node: &Node<'a>| (*node != innermost).then(|| node.child_with_descendant(innermost))?;
        let mut nodes: Vec<_> = std::iter::successors(Some(self.root), inward).collect();
        nodes.reverse();
        nodes
    }

    /// The tokens within these bytes, a macro's too, without comments.
    pub(super) fn tokens(&self, range: Range<usize>) -> Vec<Token<'a>> {
        let mut tokens = Vec::new();
        let mut cursor = self.root.descendant_for_byte_range(range.start, range.end).unwrap_or(self.root).walk();
        loop {
            let node = cursor.node();
            if !node.is_extra() && node.start_byte() < range.end && range.start < node.end_byte() {
                if !node.kind().ends_with("literal") && cursor.goto_first_child() {
                    continue;
                }
                let text = &self.text[node.byte_range()];
                tokens.push(Token { text: text.strip_prefix("r#").unwrap_or(text), range: node.byte_range() });
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return tokens;
                }
            }
        }
    }

    pub(super) fn words(&self, range: Range<usize>) -> Vec<&'a str> {
        self.tokens(range).into_iter().map(|token| token.text).collect()
    }

    /// Adds a statement before `next`, and before the comments that introduce that one.
    pub(super) fn insert_before(&self, next: Node<'a>, statement: &str) -> Edit {
        let is_introduction = |node: &Node<'a>| node.is_extra() && self.indent(node.start_byte()).is_some();
        let first = std::iter::successors(Some(next), |node| node.prev_sibling().filter(is_introduction)).last();
        let start = first.unwrap_or(next).start_byte();
        Edit { range: start..start, text: format!("{statement}{}", self.separator(start)) }
    }

    /// Adds a statement after the one at `previous`, and after any comment that ends its line.
    pub(super) fn insert_after(&self, previous: Range<usize>, statement: &str) -> Edit {
        let rest = self.rest_of_line(previous.end);
        let ends_line = rest.trim().is_empty() || rest.trim_start().starts_with("//");
        let (at, separator) = match self.indent(previous.start) {
            Some(_) if ends_line => (previous.end + rest.len(), self.separator(previous.start)),
            _ => (previous.end, " ".to_owned()),
        };
        Edit { range: at..at, text: format!("{separator}{statement}") }
    }

    /// Removes a statement, and its line if that leaves nothing. `None` if a comment is inside it.
    pub(super) fn remove(&self, statement: Range<usize>) -> Option<Edit> {
        let rest = self.rest_of_line(statement.end);
        let range = match self.indent(statement.start) {
            Some(indent) if rest.trim().is_empty() => {
                statement.start - indent.len()..statement.end + self.text[statement.end..].find('\n')? + 1
            }
            _ if rest.trim().is_empty() => self.text[..statement.start].trim_end().len()..statement.end,
            _ => statement.start..statement.end + rest.len() - rest.trim_start().len(),
        };
        (!self.text[statement].contains('/')).then_some(Edit { range, text: String::new() })
    }

    /// The white space before `offset`, if nothing else is there on its line.
    fn indent(&self, offset: usize) -> Option<&'a str> {
        self.text[..offset].rsplit('\n').next().filter(|before| before.trim().is_empty())
    }

    fn rest_of_line(&self, offset: usize) -> &'a str {
        self.text[offset..].lines().next().unwrap_or_default()
    }

    /// What parts the statement at `offset` from a new neighbour.
    fn separator(&self, offset: usize) -> String {
        match self.indent(offset) {
            Some(indent) if self.text[..offset - indent.len()].ends_with("\r\n") => format!("\r\n{indent}"),
            Some(indent) => format!("\n{indent}"),
            None => " ".to_owned(),
        }
    }
}
