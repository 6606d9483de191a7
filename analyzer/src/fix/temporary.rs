//! `use-after-finalise`: a pointer is taken from an owner that dies at once. Keep the owner in a variable that lasts.

use std::ops::Range;

use tree_sitter::Node;

use super::access::Access;
use super::binding::Binding;
use super::code::{self, parts, replace};
use super::function::Function;
use super::hoist::{Hoist, declaration_point};
use super::infer::{type_of, type_of_variable};
use crate::{Edit, Finding, Fix};

pub(super) fn propose(function: &Function<'_>, finding: &Finding) -> Option<Fix> {
    let uses = function.later_uses(finding)?;
    if let Some(edits) = function.code.node_at(&finding.location.range).and_then(|it| bind(function, it, &uses)) {
        return code::fix("Keep the temporary in a variable that outlives its pointer".to_owned(), edits);
    }
    let variable = dying_local(function, finding)?;
    let title = format!("Declare `{}` in a scope that outlives its pointer", function.code.of(variable.name));
    code::fix(title, widen(function, variable, &uses)?)
}

/// For the `make()` of `let raw = make().as_ptr();`.
fn bind<'a>(function: &Function<'a>, blamed: Node<'a>, uses: &[Range<usize>]) -> Option<Vec<Edit>> {
    let mut value = if blamed.kind() == "reference_expression" { blamed.child_by_field_name("value")? } else { blamed };
    while value.kind() == "parenthesized_expression" {
        value = *parts(value).first()?;
    }
    let is_made = matches!(
        value.kind(),
        "call_expression" | "try_expression" | "macro_invocation" | "struct_expression" | "array_expression"
    );
    if !is_made || !type_of(function, value).can_live_longer(function.program) {
        return None;
    }
    let node = value.parent().filter(|it| it.kind() == "parenthesized_expression").unwrap_or(value);
    let is_mutable = Access::of(function, node)?.is_mutable;
    Hoist { node, value: function.code.of(value), suffix: "", is_mutable, uses }.bind(function)
}

/// The variable that gets the finding's value in a `let`, and dies at a brace that the trace goes through.
fn dying_local<'a>(function: &Function<'a>, finding: &Finding) -> Option<Binding<'a>> {
    let mut steps = finding.trace.iter().filter(|step| function.holds(&step.location)).map(|step| &step.location.range);
    let made = function.code.around(steps.next()?);
    let declaration = made.into_iter().find(|node| node.kind() == "let_declaration")?;
    let end = declaration.parent()?.end_byte();
    steps.find(|range| **range == (end - 1..end))?;
    Binding::of(function, declaration.child_by_field_name("pattern")?)
}

/// For the `name` of `let raw = { let name = make(); name.as_ptr() };`. Its `let` moves out, and an assignment stays.
fn widen<'a>(function: &Function<'a>, variable: Binding<'a>, uses: &[Range<usize>]) -> Option<Vec<Edit>> {
    let (code, Binding { name, holder }) = (function.code, variable);
    let value =
        holder.child_by_field_name("value").filter(|_| holder.kind() == "let_declaration" && variable.is_whole())?;
    let outer = declaration_point(function, holder, uses).filter(|outer| *outer != holder)?;
    let header = code.text[holder.start_byte()..value.start_byte()].trim_end().strip_suffix('=')?.trim_end();

    // Where the name comes into scope, nothing may mean something else by it.
    let mentions = variable.mentions(function);
    let is_own = |at: &Range<usize>| mentions.iter().chain([&name]).any(|it| it.byte_range() == *at);
    let scope = outer.start_byte()..outer.parent()?.end_byte();
    let is_alone = code.tokens(scope).iter().all(|token| token.text != code.of(name) || is_own(&token.range));
    if !is_alone
        || !mentions.iter().all(|it| Access::of(function, *it).is_some())
        || header.contains('/')
        || !type_of_variable(function, variable).can_live_longer(function.program)
    {
        return None;
    }
    let start = holder.start_byte();
    Some(vec![code.insert_before(outer, &format!("{header};")), replace(start..start + header.len(), code.of(name))])
}
