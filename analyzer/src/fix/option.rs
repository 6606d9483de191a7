//! `use-after-finalise`: an `Option` is consumed for the sake of a pointer into it. Borrow it instead.
//!
//! `name.map_or(null(), |it| it.as_ptr())` gets an `as_ref()`, and `Some(it) => it.as_ptr()` gets a `ref`.

use std::ops::Range;

use tree_sitter::Node;

use super::access::Access;
use super::binding::Binding;
use super::code::{self, MethodCall, descendants, holds, insert, parts, remove_keyword};
use super::function::Function;
use super::hoist::{Hoist, is_inert};
use super::infer::{scrutinee, type_of};
use super::types::Type;
use crate::{Edit, Finding, Fix};

pub(super) fn propose(function: &Function<'_>, finding: &Finding) -> Option<Fix> {
    let uses = function.later_uses(finding)?;
    let around = function.code.around(&finding.location.range);
    let closure = around.into_iter().find(|node| node.kind() == "closure_expression");
    // A closure that has the uses in it too is only where all this happens.
    let edits = match closure.filter(|it| !uses.iter().all(|used| holds(&it.byte_range(), used))) {
        Some(closure) => through_closure(function, closure, finding, &uses)?,
        None => through_pattern(function, Binding::dying(function, finding)?, &uses)?,
    };
    code::fix("Borrow the value in the `Option`, so that it outlives its pointer".to_owned(), edits)
}

fn through_closure<'a>(
    function: &Function<'a>,
    closure: Node<'a>,
    finding: &Finding,
    uses: &[Range<usize>],
) -> Option<Vec<Edit>> {
    let call = function.code.method_call(closure.parent()?.parent()?)?;
    let is_mapper = matches!(call.name, "map" | "map_or" | "map_or_else") && call.arguments.last() == Some(&closure);
    let [parameter] = parts(closure.child_by_field_name("parameters")?)[..] else { return None };
    if !is_mapper || call.type_argument.is_some() || !matches!(type_of(function, call.receiver), Type::Option(_)) {
        return None;
    }
    let variable = descendants(parameter).find_map(|it| Binding::of(function, it)).filter(Binding::is_whole)?;
    if let Some(edits) = split_closure(function, &call, variable, finding, uses) {
        return Some(edits);
    }

    let (is_mutable, mut edits) = borrow_variable(function, variable)?;
    if let Some(ty) = parameter.child_by_field_name("type") {
        edits.push(insert(ty.start_byte(), if is_mutable { "&mut " } else { "&" }));
    }
    if code::is_place(call.receiver) {
        edits.extend(keep_place(function, call.receiver, is_mutable)?);
        edits.push(insert(call.receiver.end_byte(), borrowing(is_mutable)));
    } else if type_of(function, call.receiver).can_live_longer(function.program) {
        let value = function.code.of(call.receiver);
        edits.extend(
            Hoist { node: call.receiver, value, suffix: borrowing(is_mutable), is_mutable, uses }.keep(function)?,
        );
    } else {
        return None;
    }
    Some(edits)
}

/// In `name.map(|it| make(it).as_ptr())` the owner is made in the closure. One `map` makes it, and a second takes the
/// pointer.
fn split_closure<'a>(
    function: &Function<'a>,
    call: &MethodCall<'a>,
    variable: Binding<'a>,
    finding: &Finding,
    uses: &[Range<usize>],
) -> Option<Vec<Edit>> {
    let code = function.code;
    let (&closure, defaults) = call.arguments.split_last()?;
    let (body, owner) = (closure.child_by_field_name("body")?, code.node_at(&finding.location.range)?);
    let is_mutable = Access::of(function, owner).filter(|_| owner.kind() == "call_expression")?.is_mutable;
    let own_words = [call.receiver, closure].map(|it| code.words(it.byte_range())).concat();
    if owner.start_byte() != body.start_byte()
        || !type_of(function, owner).can_live_longer(function.program)
        || variable.mentions(function).iter().any(|it| it.start_byte() >= owner.end_byte())
        || !defaults.iter().all(|it| is_inert(function, *it, &own_words))
        || descendants(call.node).any(|it| it.is_extra())
    {
        return None;
    }
    let (name, rest) = (code.of(variable.name), &code.text[owner.end_byte()..body.end_byte()]);
    let value = format!("{}.map({})", code.of(call.receiver), &code.text[closure.start_byte()..owner.end_byte()]);
    let default: String = defaults.iter().map(|it| format!("{}, ", code.of(*it))).collect();
    let suffix = format!("{}.{}({default}|{name}| {name}{rest})", borrowing(is_mutable), call.name);
    Hoist { node: call.node, value: &value, suffix: &suffix, is_mutable, uses }.keep(function)
}

fn through_pattern<'a>(function: &Function<'a>, variable: Binding<'a>, uses: &[Range<usize>]) -> Option<Vec<Edit>> {
    let Binding { name, holder } = variable;
    let words = function.code.words(holder.child_by_field_name("pattern")?.byte_range());
    let is_simple = matches!(words[..], ["Some" | "Ok", "(", _, ")"] | ["Some" | "Ok", "(", "mut", _, ")"]);
    let matched = scrutinee(holder).filter(|_| is_simple && matches!(holder.kind(), "match_arm" | "let_condition"))?;
    let ty = type_of(function, matched);
    if !matches!(ty, Type::Option(_) | Type::Result(..)) {
        return None;
    }
    let (is_mutable, mut edits) = borrow_variable(function, variable)?;
    edits.push(insert(name.start_byte(), if is_mutable { "ref mut " } else { "ref " }));
    if code::is_place(matched) {
        edits.extend(keep_place(function, matched, is_mutable)?);
    } else if ty.can_live_longer(function.program) {
        edits.extend(
            Hoist { node: matched, value: function.code.of(matched), suffix: "", is_mutable, uses }.bind(function)?,
        );
    } else {
        return None;
    }
    Some(edits)
}

fn borrowing(is_mutable: bool) -> &'static str {
    if is_mutable { ".as_mut()" } else { ".as_ref()" }
}

/// Whether a variable that held a value must be a mutable reference to it, and the edits that let its uses take one.
fn borrow_variable<'a>(function: &Function<'a>, variable: Binding<'a>) -> Option<(bool, Vec<Edit>)> {
    let mut edits: Vec<_> = variable.mut_keyword().map(remove_keyword).into_iter().collect();
    let mut is_mutable = false;
    for mention in variable.mentions(function) {
        is_mutable |= Access::of(function, mention).filter(|_| !variable.is_captured_at(mention))?.is_mutable;
        // Only a field or a method looks through the new reference by itself.
        if mention.parent()?.kind() != "field_expression" {
            edits.push(insert(mention.start_byte(), "*"));
        }
    }
    Some((is_mutable, edits))
}

/// The edits that let the option stay where it is and be borrowed there.
fn keep_place<'a>(function: &Function<'a>, place: Node<'a>, is_mutable: bool) -> Option<Vec<Edit>> {
    let (variable, ty) = (Binding::keeping(function, place)?, type_of(function, place));
    let is_own = place.kind() != "field_expression";
    // A parameter is the caller's to choose, and what it borrows outlives the function.
    if !(ty.can_live_longer(function.program) || is_own && variable.is_parameter()) {
        return None;
    }
    // A `Copy` option was copied, so a reference to the original may be in use, which the pointer must not alias.
    let may_be_shared = !is_own || (is_mutable && variable.mentions(function).len() > 1);
    if may_be_shared && !ty.is_moved(function.program) {
        return None;
    }
    if is_mutable { variable.make_mutable().filter(|_| is_own) } else { Some(Vec::new()) }
}
