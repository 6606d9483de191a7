//! Which declaration a variable's name refers to, and where else that variable is mentioned.

use tree_sitter::Node;

use super::code::{
    ancestors, defers, descendants, has_attribute, insert, is_field, is_loop, mut_keyword, parts, statements,
};
use super::function::Function;
use super::local::{ASSERTIONS, PRINTERS};
use crate::{Edit, Finding, StepKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Binding<'a> {
    /// The name in its pattern.
    pub(super) name: Node<'a>,
    /// What has the pattern: a `let`, a parameter, a closure, a match arm, the condition of an `if let`, or a `for`.
    pub(super) holder: Node<'a>,
}

impl<'a> Binding<'a> {
    /// The variable that this name declares or mentions. `None` if a `cfg` or a macro may decide that.
    pub(super) fn of(function: &Function<'a>, name: Node<'a>) -> Option<Binding<'a>> {
        if !is_name(name) {
            return None;
        }
        if let Some(holder) = declarer(name) {
            return Some(Binding { name, holder });
        }
        let text = function.code.of(name);
        let mut inner = name;
        for outer in ancestors(name) {
            for earlier in in_scope(outer, inner).into_iter().rev() {
                let mut names = descendants(earlier).filter(|it| is_name(*it) && function.code.of(*it) == text);
                if let Some(invocation) = macro_statement(earlier) {
                    if names.next().is_some() && !is_known_macro(function, invocation) {
                        return None;
                    }
                    continue;
                }
                let declares =
                    |holder: &Node<'a>| [earlier, outer].contains(holder) || earlier.kind() == "closure_parameters";
                if let Some(binding) =
                    names.find_map(|name| Some(Binding { name, holder: declarer(name).filter(declares)? }))
                {
                    return (!has_attribute(binding.holder)).then_some(binding);
                }
            }
            if outer == function.node {
                break;
            }
            inner = outer;
        }
        None
    }

    /// The variable that `owner` or `owner.field` is a part of, if that value can stay there instead of being moved
    /// out. It cannot if a closure captures it, or if it is mentioned again: a later `owner = None` would drop it.
    pub(super) fn keeping(function: &Function<'a>, place: Node<'a>) -> Option<Binding<'a>> {
        let mut root = place;
        while root.kind() == "field_expression" {
            root = root.child_by_field_name("value")?;
        }
        let binding = Binding::of(function, root)?;
        let field = |mention: Node<'a>| {
            let name =
                mention.parent()?.child_by_field_name("field").filter(|_| function.code.call_on(mention).is_none());
            name.map(|name| function.code.of(name))
        };
        let is_apart = |mention: &Node<'a>| {
            mention.start_byte() < place.end_byte()
                || (root != place && field(*mention).is_some_and(|other| Some(other) != field(root)))
        };
        let is_kept = !binding.between(root).any(|it| defers(it) || is_loop(it))
            && binding.mentions(function).iter().all(is_apart);
        is_kept.then_some(binding)
    }

    /// The variable whose end leaves the finding's pointer dangling, if the trace points at its name.
    pub(super) fn dying(function: &Function<'a>, finding: &Finding) -> Option<Binding<'a>> {
        let is_end = |kind| matches!(kind, StepKind::FinaliserRuns | StepKind::Called | StepKind::Addressed);
        let mut steps = finding.trace.iter().filter(|step| is_end(step.kind) && function.holds(&step.location));
        steps.find_map(|step| {
            let tokens = function.code.tokens(step.location.range.clone());
            let (name, before) = tokens.split_last()?;
            let name = function
                .code
                .node_at(&name.range)
                .filter(|_| before.iter().all(|it| matches!(it.text, "&" | "mut")))?;
            Binding::of(function, name)
        })
    }

    pub(super) fn is_parameter(&self) -> bool {
        self.holder.parent().is_some_and(|list| list.kind() == "parameters")
    }

    /// Whether the pattern is just the name, or `mut` and the name.
    pub(super) fn is_whole(&self) -> bool {
        let pattern = self.name.parent().filter(|it| it.kind() == "mut_pattern").unwrap_or(self.name);
        pattern.parent().is_some_and(|it| it == self.holder || it.kind() == "closure_parameters")
    }

    pub(super) fn mut_keyword(&self) -> Option<Node<'a>> {
        mut_keyword(self.name.parent()?)
    }

    /// The edits, if any are needed, that let the variable be borrowed mutably.
    pub(super) fn make_mutable(&self) -> Option<Vec<Edit>> {
        let is_declaration = self.is_parameter() || self.holder.kind() == "let_declaration";
        let missing = self.mut_keyword().is_none().then(|| insert(self.name.start_byte(), "mut "));
        (is_declaration && self.is_whole()).then(|| missing.into_iter().collect())
    }

    /// The nodes around a mention that are not around the declaration too.
    fn between(&self, mention: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        let declared = self.name.start_byte();
        ancestors(mention).take_while(move |it| it.start_byte() > declared)
    }

    pub(super) fn is_captured_at(&self, mention: Node<'a>) -> bool {
        self.between(mention).any(defers)
    }

    /// All that may mention the variable, even a `"{name}"` or a word among a macro's arguments.
    pub(super) fn mentions(&self, function: &Function<'a>) -> Vec<Node<'a>> {
        let name = function.code.of(self.name);
        let is_mention = |node: &Node<'a>| match function.code.of(*node) {
            text if node.kind() == "string_content" => {
                let is_in_macro = || ancestors(*node).any(|it| it.kind() == "token_tree");
                [format!("{{{name}}}"), format!("{{{name}:")].iter().any(|it| text.contains(it)) && is_in_macro()
            }
            text => text == name && is_name(*node) && Binding::of(function, *node).is_none_or(|it| it == *self),
        };
        descendants(function.node).filter(|it| it.start_byte() >= self.name.end_byte()).filter(is_mention).collect()
    }
}

/// Whether the macro is one of the standard library's that only look at their arguments.
pub(super) fn is_known_macro(function: &Function<'_>, invocation: Node<'_>) -> bool {
    let name = invocation.child_by_field_name("macro").map_or("", |name| function.code.of(name));
    ASSERTIONS.contains(&name.strip_prefix("debug_").unwrap_or(name)) || PRINTERS.contains(&name)
}

fn is_name(node: Node<'_>) -> bool {
    matches!(node.kind(), "identifier" | "self" | "shorthand_field_identifier")
        && node.parent().is_some_and(|it| !it.kind().starts_with("scoped_") && !is_field(it, "macro", node))
}

/// What has the pattern that this name is in.
fn declarer(name: Node<'_>) -> Option<Node<'_>> {
    let mut inner = name;
    for outer in ancestors(name) {
        match outer.kind() {
            "self_parameter" => return Some(outer),
            "closure_parameters" => return outer.parent(),
            "match_pattern" if is_field(outer, "condition", inner) => return None,
            kind if kind.ends_with("_pattern") && !is_field(outer, "type", inner) => inner = outer,
            _ => return is_field(outer, "pattern", inner).then_some(outer),
        }
    }
    None
}

/// The parts of `outer` whose variables are in scope in its child `inner`.
fn in_scope<'a>(outer: Node<'a>, inner: Node<'a>) -> Vec<Node<'a>> {
    let before = |all: Vec<Node<'a>>| all.into_iter().filter(|it| it.end_byte() <= inner.start_byte());
    let field = |name| outer.child_by_field_name(name).filter(|it| *it != inner);
    let is_in = |name| is_field(outer, name, inner);
    match outer.kind() {
        "block" => before(statements(outer))
            .filter(|it| it.kind() == "let_declaration" || macro_statement(*it).is_some())
            .collect(),
        "let_chain" => before(parts(outer)).collect(),
        "function_item" if is_in("body") => field("parameters").map(parts).unwrap_or_default(),
        "closure_expression" => field("parameters").into_iter().collect(),
        "match_arm" => outer.child_by_field_name("pattern").into_iter().collect(),
        "for_expression" if is_in("body") => field("pattern").into_iter().collect(),
        "if_expression" | "while_expression" if is_in("consequence") || is_in("body") => match field("condition") {
            Some(chain) if chain.kind() == "let_chain" => parts(chain),
            other => other.into_iter().collect(),
        },
        _ => Vec::new(),
    }
}

/// The macro that the statement consists of, which may declare a variable that is named among its arguments.
fn macro_statement(statement: Node<'_>) -> Option<Node<'_>> {
    let inner = if statement.kind() == "expression_statement" { statement.named_child(0)? } else { statement };
    (inner.kind() == "macro_invocation").then_some(inner)
}
