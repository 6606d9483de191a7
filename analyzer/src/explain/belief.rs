//! What the analysis believes about one C function, in words.

use crate::Belief;
use crate::domain::{Origin, Ptr, State, Val};
use crate::flow::{CTrial, Environment, try_c_function};
use crate::foreign::{CUse, Guess, Knowledge, Provenance};
use crate::index::{CrateRole, FnKind, Ty};

pub(crate) fn of(env: &Environment<'_>, name: &str) -> Belief {
    let program = env.program;
    let symbol = program.symbols.intern(name);
    let is_declaration = |(_, function): &(_, &crate::index::Function)| {
        function.kind == FnKind::Foreign(symbol) && function.role != CrateRole::Model
    };
    let declaration = program.functions.iter().find(is_declaration).map(|(id, _)| id);
    let mut function = env.evidence.about(symbol, None);
    if let Knowledge::Body(body, span) = function.knowledge {
        if let Some((location, trial)) = program.files.locate(span).zip(try_c_function(env, function, body)) {
            return Belief::Body(location, describe(&trial));
        }
        function = env.evidence.without_body(symbol);
    }
    if let Knowledge::Contract(contract) = function.knowledge {
        let written = contract.written.clone();
        return if contract.provenance == Provenance::Configured {
            Belief::Configured(written)
        } else {
            Belief::BuiltIn(written)
        };
    }

    let destructor = env.owners.destructors.get(symbol);
    let mut sentences = Vec::new();
    if let Some(CUse { param: Some(param), guess, .. }) = destructor {
        let what = if guess == Some(Guess::Frees) { "parameter" } else { "what is at the address in parameter" };
        sentences
            .push(format!("It is assumed to free {what} {}, because a `Drop` passes its field there last.", param + 1));
    }
    let params = declaration.into_iter().flat_map(|id| program.signature(id).params.iter().enumerate());
    for (index, &(_, ty)) in params.filter(|&(index, _)| destructor.is_none_or(|call| call.param != Some(index))) {
        let (Ty::Pointer { mutable, to } | Ty::Reference { mutable, to }) = program.ty(ty) else { continue };
        sentences.push(match (mutable, matches!(program.ty(to), Ty::Pointer { .. })) {
            (true, true) => format!("It is assumed to overwrite the cell at parameter {}, which is declared as a mutable pointer to a pointer.", index + 1),
            (false, true) => format!("It only reads the cell at parameter {}, which is declared `const`.", index + 1),
            (_, false) => format!("It is assumed to borrow parameter {}.", index + 1),
        });
    }
    if declaration.is_none() {
        sentences.push(
            "It is assumed to overwrite a pointer whose mutable address it gets, and to borrow any other.".to_owned(),
        );
    }
    Belief::Assumed(declaration.and_then(|id| program.files.locate(program.functions[id].span)), sentences)
}

/// Reads a contract off the outcomes of a body.
fn describe(CTrial { params, outcomes }: &CTrial) -> Vec<String> {
    let mut sentences = Vec::new();
    let mut say = |count: usize, what: String| {
        let sentence = format!("It {}{what}.", if count < outcomes.len() { "sometimes " } else { "" });
        if count > 0 && !sentences.contains(&sentence) {
            sentences.push(sentence);
        }
    };
    for (index, &(pointer, old)) in params.iter().enumerate() {
        let effects: Vec<_> = outcomes.iter().filter_map(|outcome| effect(&outcome.0, pointer, old)).collect();
        for what in &effects {
            say(effects.iter().filter(|other| *other == what).count(), format!("{what} {}", index + 1));
        }
    }
    let returns_new =
        |(state, result): &&(State, Val)| result.as_object().is_some_and(|new| state[new].origin() == Origin::Fresh);
    say(outcomes.iter().filter(returns_new).count(), "returns a new allocation".to_owned());
    if sentences.is_empty() {
        sentences.push("It only reads its parameters.".to_owned());
    }
    sentences
}

/// What one outcome did with a parameter, or with the cell that it points at.
fn effect(after: &State, pointer: Ptr, old: Ptr) -> Option<&'static str> {
    let (block, is_freed) = (&after[pointer.obj], after[old.obj].ended().is_some());
    let now = block.content().as_ptr().map(|now| now.obj);
    Some(match block.content() {
        _ if block.ended().is_some() => "frees parameter",
        _ if block.origin() == Origin::Untracked => "keeps, or passes to code that is not followed, parameter",
        _ if now == Some(old.obj) && is_freed => "frees, and leaves dangling, what is in the cell at parameter",
        _ if now == Some(old.obj) => return None,
        Val::Int(0) if is_freed => "frees and nulls the cell at parameter",
        _ if is_freed => "frees and replaces what is in the cell at parameter",
        _ if now.is_some_and(|now| after.block(now) == old.obj) => "advances the pointer in the cell at parameter",
        _ => "overwrites the cell at parameter",
    })
}
