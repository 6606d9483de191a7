//! One file's syntax, and edits that fit its layout.

use std::ops::Range;

use tree_sitter::{Node, Tree};

use crate::{Edit, Finding, Fix, StepKind};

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

/// The named children, without comments.
pub(super) fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// The node and all the named ones inside it, comments too, in the order of the text.
pub(super) fn descendants(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut pending = vec![node];
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        let at = pending.len();
        pending.extend(next.named_children(&mut next.walk()));
        pending[at..].reverse();
        Some(next)
    })
}

/// The nodes around this one, innermost first.
pub(super) fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent)
}

/// Whether `child` is in this field of `parent`.
pub(super) fn is_field(parent: Node<'_>, field: &str, child: Node<'_>) -> bool {
    parent.child_by_field_name(field) == Some(child)
}

/// The `mut` of `&mut x`, `let mut x` and the like.
pub(super) fn mut_keyword(node: Node<'_>) -> Option<Node<'_>> {
    parts(node).into_iter().find(|part| part.kind() == "mutable_specifier")
}

/// Whether an attribute, which may be a `cfg`, stands before the statement or item.
pub(super) fn has_attribute(node: Node<'_>) -> bool {
    let mut before = std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling);
    before.find(|it| !it.is_extra()).is_some_and(|it| it.kind() == "attribute_item")
}

/// Whether the expression is a variable or a field, and so makes no temporary.
pub(super) fn is_place(node: Node<'_>) -> bool {
    matches!(node.kind(), "identifier" | "self" | "field_expression")
}

pub(super) fn is_loop(node: Node<'_>) -> bool {
    matches!(node.kind(), "loop_expression" | "while_expression" | "for_expression")
}

/// Whether the code inside the node runs at some other time than the code around it.
pub(super) fn defers(node: Node<'_>) -> bool {
    matches!(node.kind(), "closure_expression" | "async_block" | "const_block" | "macro_definition")
        || node.kind().ends_with("_item")
}

pub(super) fn insert(at: usize, text: &str) -> Edit {
    replace(at..at, text)
}

pub(super) fn replace(range: Range<usize>, text: &str) -> Edit {
    Edit { range, text: text.to_owned() }
}

/// Removes a word such as `mut`, and the space up to the next token.
pub(super) fn remove_keyword(keyword: Node<'_>) -> Edit {
    replace(keyword.start_byte()..keyword.next_sibling().map_or(keyword.end_byte(), |next| next.start_byte()), "")
}

/// A fix with these edits in order, unless they overlap.
pub(super) fn fix(title: String, mut edits: Vec<Edit>) -> Option<Fix> {
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    edits.is_sorted_by(|a, b| a.range.end <= b.range.start).then_some(Fix { title, edits })
}

/// `receiver.name(arguments)`.
pub(super) struct MethodCall<'a> {
    pub(super) node: Node<'a>,
    pub(super) receiver: Node<'a>,
    pub(super) name: &'a str,
    /// The `T` of `name::<T>`.
    pub(super) type_argument: Option<Node<'a>>,
    pub(super) arguments: Vec<Node<'a>>,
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

    pub(super) fn of(&self, node: Node<'_>) -> &'a str {
        &self.text[node.byte_range()]
    }

    /// The innermost node that has just these bytes.
    pub(super) fn node_at(&self, range: &Range<usize>) -> Option<Node<'a>> {
        self.root.named_descendant_for_byte_range(range.start, range.end).filter(|node| node.byte_range() == *range)
    }

    pub(super) fn method_call(&self, node: Node<'a>) -> Option<MethodCall<'a>> {
        let mut callee = node.child_by_field_name("function").filter(|_| node.kind() == "call_expression")?;
        let type_argument = callee.child_by_field_name("type_arguments").and_then(|list| list.named_child(0));
        if callee.kind() == "generic_function" {
            callee = callee.child_by_field_name("function")?;
        }
        let name = self.of(callee.child_by_field_name("field")?);
        let arguments = parts(node.child_by_field_name("arguments")?);
        Some(MethodCall { node, receiver: callee.child_by_field_name("value")?, name, type_argument, arguments })
    }

    /// The `name` of `path::name(..)` or `receiver.name(..)`.
    pub(super) fn callee_name(&self, call: Node<'a>) -> Option<&'a str> {
        let callee = call.child_by_field_name("function")?;
        let in_path = || self.of(callee.child_by_field_name("name").unwrap_or(callee));
        Some(self.method_call(call).map_or_else(in_path, |call| call.name))
    }

    /// The call of a method that has this node as its receiver.
    pub(super) fn call_on(&self, receiver: Node<'a>) -> Option<MethodCall<'a>> {
        let call = ancestors(receiver).find(|node| !matches!(node.kind(), "field_expression" | "generic_function"))?;
        self.method_call(call).filter(|call| call.receiver == receiver)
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
