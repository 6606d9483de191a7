//! `overwritten-by-call`: let C overwrite a copy, and finalise the copy afterwards.
//!
//! The copy takes over the variable, so all later code sees the new value, as it did before.

use std::ops::Range;

use tree_sitter::Node;

use super::code::{Code, extent, holds, statements, step};
use super::local::{ASSERTIONS, Local, Use};
use crate::{Edit, Finding, Fix, StepKind};

pub(super) fn propose(code: &Code<'_>, finding: &Finding) -> Option<Fix> {
    let local = Local::of(code, step(finding, StepKind::Finalised)?)?;
    let address = step(finding, StepKind::Addressed)?;
    let call = step(finding, StepKind::Overwritten).filter(|call| *call == finding.location.range)?;
    // A value that was made elsewhere may still be in use there.
    let made = step(finding, StepKind::Made)?;
    if !holds(&local.declaration.byte_range(), &made) && made != call {
        return None;
    }

    let around = code.around(&call);
    let is_statement = |pair: &&[Node<'_>]| pair[1].kind() == "block" && code.text[extent(pair[0])].ends_with(';');
    let &[statement, block] = around.windows(2).find(is_statement)? else { return None };
    let siblings = statements(block);
    let first = *siblings.iter().find(|it| holds(&it.byte_range(), &address))?;
    let horizon = local.horizon(extent(statement))?;
    if first.start_byte() < local.registration.end
        || first.start_byte() > statement.start_byte()
        || !runs_straight(&code.words(first.start_byte()..statement.end_byte()))
        || !(holds(&call, &address) || is_only_for(code, first, &call, horizon))
    {
        return None;
    }

    // The author may already register the new value, at once or further on.
    let mut later = siblings.iter().skip_while(|&&it| it != statement).skip(1).map(|&it| extent(it)).enumerate();
    let again =
        later.find(|(index, it)| local.registers(it.clone()).is_some_and(|it| *index == 0 || it == local.finaliser));
    let is_next = matches!(again, Some((0, _)));
    let again = again.map(|(_, range)| range);
    let is_harmless = |(mention, what): &(Range<usize>, Use)| {
        (*what == Use::Address && holds(&address, mention))
            || (*what == Use::Get && holds(&call, mention))
            || again.as_ref().is_some_and(|again| holds(again, mention))
            || local.keeps_nothing(mention, *what)
    };
    if !local.uses(horizon).iter().all(is_harmless) {
        return None;
    }

    let mut edits = take_copy(code, &local, first, block)?;
    if !is_next {
        let Local { name, finaliser, .. } = local;
        let is_unsafe = |node: &Node<'_>| node.kind() == "unsafe_block" && node.start_byte() < statement.start_byte();
        let register = match around.iter().take_while(|node| node.kind() != "function_item").any(is_unsafe) {
            true => format!("{name}.set_final({finaliser});"),
            false => format!("unsafe {{ {name}.set_final({finaliser}) }};"),
        };
        edits.push(code.insert_after(extent(statement), &register));
        let is_redundant = |again: &Range<usize>| {
            local.horizon(again.clone()).is_some_and(|end| local.uses(end).iter().all(is_harmless))
        };
        edits.extend(again.clone().filter(is_redundant).and_then(|again| code.remove(again)));
    }
    let title = format!("Let C overwrite a copy of `{}`, and finalise the copy", local.name);
    edits.is_sorted_by(|a, b| a.range.end <= b.range.start).then_some(Fix { title, edits })
}

/// Puts a copy in the variable before the statement `first` of `block`.
fn take_copy<'a>(code: &Code<'a>, local: &Local<'a>, first: Node<'a>, block: Node<'a>) -> Option<Vec<Edit>> {
    let Local { name, declaration, scope, .. } = *local;
    let pattern = declaration.child_by_field_name("pattern")?.start_byte();
    let is_mutable = code.words(declaration.start_byte()..pattern).contains(&"mut");
    // A second `let` keeps the old value to the end of the scope. But it would make the new value
    // die with an inner block, or before a variable that is declared in between.
    if block == scope && !is_mutable && !code.words(declaration.end_byte()..first.start_byte()).contains(&"let") {
        return Some(vec![code.insert_before(first, &format!("let {name} = {name}.copy();"))]);
    }
    let mutable = (!is_mutable).then(|| Edit { range: pattern..pattern, text: "mut ".to_owned() });
    Some(mutable.into_iter().chain([code.insert_before(first, &format!("{name} = {name}.copy();"))]).collect())
}

/// Whether all of this code runs, once, unless it panics.
fn runs_straight(words: &[&str]) -> bool {
    const BRANCHES: [&str; 14] =
        ["?", "&&", "||", "|", "if", "else", "match", "loop", "while", "for", "return", "break", "continue", "await"];
    let is_other_macro =
        |pair: &[&str]| pair[1] == "!" && pair[0].ends_with(char::is_alphanumeric) && !ASSERTIONS.contains(&pair[0]);
    !words.iter().any(|word| BRANCHES.contains(word)) && !words.windows(2).any(is_other_macro)
}

/// Whether `statement` puts the address in a variable that only the call uses, up to `horizon`.
fn is_only_for(code: &Code<'_>, statement: Node<'_>, call: &Range<usize>, horizon: usize) -> bool {
    let ["let", slot, "=", _, ".", "address", "(", ")", ref rest @ ..] = code.words(statement.byte_range())[..] else {
        return false;
    };
    let tokens = code.tokens(statement.end_byte()..horizon);
    matches!(rest, [";"] | [".", "get", "(", ")", ";"])
        && tokens.iter().all(|token| token.text != slot || holds(call, &token.range))
}
