//! What the check went by for one C function, in words.

use finalint_rules::conventions::{Peculiarity, Suggestion};

use super::coverage::{Survey, Usage};
use crate::base::symbol::Sym;
use crate::domain::{Origin, Ptr, State, Val};
use crate::flow::{Basis, CTrial, Environment, try_c_function};
use crate::foreign::{CFunction, CUse, Guess, Knowledge, Provenance};
use crate::index::{Container, CrateRole, FnId, FnKind, Ty};
use crate::session::Inspector;
use crate::{Account, Belief, Location};

type Remark = (Option<Location>, String);

pub(crate) fn of(inspector: &Inspector<'_>, name: &str) -> Account {
    let (env, program) = (inspector.env, inspector.env.program);
    let (symbol, survey) = (program.symbols.intern(name), Survey::of(env));
    let usage = Usage::of(inspector, &survey);
    let (sites, bases) = (usage.sites(symbol), usage.bases(symbol));
    let made = usage.made.get(&symbol).map_or(&[][..], |calls| calls);
    let is_declaration = |&id: &FnId| {
        program.functions[id].kind == FnKind::Foreign(symbol) && program.functions[id].role != CrateRole::Model
    };
    let declaration = sites.iter().find_map(|site| site.declaration).or(program.functions.ids().find(is_declaration));

    let mut beliefs = Vec::new();
    for &basis in &bases {
        let mut own = sites.clone();
        own.retain(|site| {
            let here: Vec<_> = made.iter().filter(|call| call.written == site.written).collect();
            if here.is_empty() { basis == bases[0] } else { here.iter().any(|call| call.basis == basis) }
        });
        let mut calls = usage.locate(&own);
        if sites.is_empty() {
            // Only C or a dependency calls it.
            let theirs = made.iter().filter(|call| call.basis == basis);
            calls.extend(theirs.filter_map(|call| program.files.locate(call.written.span)));
            calls.sort_by(|a, b| (&a.path, a.range.start, a.range.end).cmp(&(&b.path, b.range.start, b.range.end)));
            calls.dedup();
        }
        beliefs.push((belief(env, usage.known_by(symbol, basis), basis, declaration), calls));
    }

    let mut remarks = passed_over(env, symbol, &bases);
    if let Knowledge::Contract(contract) = usage.known_by(symbol, bases[0]).knowledge
        && contract.written.partial
        && bases[0] != Basis::Guess
    {
        let sentence = "What the pattern does not speak of is guessed, and a finding that rests on that is `possible`.";
        remarks.push((None, sentence.to_owned()));
    }
    remarks.extend(peculiarity(&env.evidence.about(symbol, None)));
    remarks.extend(namesakes(env, symbol));
    Account { beliefs, remarks }
}

fn belief(env: &Environment<'_>, function: CFunction, basis: Basis, declaration: Option<FnId>) -> Belief {
    let program = env.program;
    match (basis, function.knowledge.clone()) {
        (Basis::Contract(Provenance::Configured), Knowledge::Contract(it)) => Belief::Configured(it.written.clone()),
        (Basis::Contract(Provenance::Shipped(package)), Knowledge::Contract(it)) => {
            Belief::Shipped(program.symbols.text(package).to_string(), it.written.clone())
        }
        (Basis::Contract(Provenance::BuiltIn), Knowledge::Contract(it)) => Belief::BuiltIn(it.written.clone()),
        (Basis::Body, Knowledge::Body(body, name)) if let Some(location) = program.files.locate(name) => {
            let varies = || vec!["What it does is worked out for each call, from what that call passes.".to_owned()];
            Belief::Body(location, try_c_function(env, function, body).map_or_else(varies, |trial| describe(&trial)))
        }
        _ if function.peculiarity == Some(Peculiarity::Diverges) => Belief::BuiltIn(Default::default()),
        _ => Belief::Assumed(
            declaration.and_then(|id| program.files.locate(program.functions[id].span)),
            assumptions(env, &function, declaration),
        ),
    }
}

fn assumptions(env: &Environment<'_>, function: &CFunction, declaration: Option<FnId>) -> Vec<String> {
    let (program, destructor) = (env.program, env.owners.destructors.get(function.symbol));
    let mut sentences = Vec::new();
    if let Some(CUse { param: Some(param), guess, .. }) = destructor {
        let what = if guess == Some(Guess::Frees) { "parameter" } else { "what is at the address in parameter" };
        sentences
            .push(format!("It is assumed to free {what} {}, because a `Drop` passes its field there last.", param + 1));
    }
    let taker = env.owners.inferred.takers.get(&function.symbol);
    for (taker, taking) in taker.iter().flat_map(|taker| taker.takings.iter().map(move |taking| (taker, taking))) {
        let when = if taker.contract.written.success.is_some() { " when it succeeds" } else { "" };
        sentences.push(format!(
            "It is assumed to take parameter {}{when}, because a caller gives that up.",
            taking.param + 1
        ));
    }
    if env.owners.inferred.copiers.contains_key(&function.symbol) {
        sentences
            .push("It is assumed to return a new value, because a caller frees both that and its argument.".to_owned());
    }
    let params = declaration.into_iter().flat_map(|id| program.signature(id).params.iter().enumerate());
    for (index, &(_, ty)) in params.filter(|&(index, _)| destructor.is_none_or(|call| call.param != Some(index))) {
        let (Ty::Pointer { mutable, to } | Ty::Reference { mutable, to }) = program.ty(ty) else { continue };
        if taker.is_some_and(|taker| taker.takings.iter().any(|taking| taking.param == index)) {
            continue;
        }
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
    let suggested = match function.name {
        Some(Suggestion::Release) if destructor.is_none() => "frees something",
        Some(Suggestion::Keeping) => "keeps its argument",
        _ => return sentences,
    };
    sentences.push(format!("Its name suggests that it {suggested}, so a pointer that it gets may stop being tracked."));
    sentences
}

/// The evidence that exists, and that some or all of the calls did not go by.
fn passed_over(env: &Environment<'_>, symbol: Sym, bases: &[Basis]) -> Vec<Remark> {
    let mut remarks = Vec::new();
    let mut function = env.evidence.about(symbol, None);
    if let Knowledge::Body(_, name) = function.knowledge {
        if bases != [Basis::Body] {
            let which = if bases.contains(&Basis::Body) { "for some of the calls" } else { "so it is not used" };
            remarks.push((env.program.files.locate(name), format!("Its body is too much to follow, {which}.")));
        }
        function = env.evidence.without_body(symbol);
    }
    if matches!(function.knowledge, Knowledge::Contract(_)) && bases.contains(&Basis::Guess) {
        let calls = if bases.len() > 1 { "some of the calls" } else { "the calls" };
        remarks.push((None, format!("It matches a pattern, which says nothing of the arguments of {calls}.")));
    }
    remarks
}

fn peculiarity(function: &CFunction) -> Option<Remark> {
    let sentence = match function.peculiarity? {
        Peculiarity::Diverges => "It never returns.",
        Peculiarity::MovesBytes => "The pointers behind its first two arguments stop being tracked.",
        _ => return None,
    };
    Some((None, sentence.to_owned()))
}

/// The functions that Rust knows by this name, and that are not simply the C function.
fn namesakes(env: &Environment<'_>, name: Sym) -> Vec<Remark> {
    let (program, mut remarks) = (env.program, Vec::new());
    for (id, function) in program.functions.iter() {
        if function.name != name || function.role == CrateRole::Model || function.container != Container::Module {
            continue;
        }
        let sentence = match function.kind {
            FnKind::Foreign(symbol) if symbol != name => {
                format!(
                    "The declaration of this name links to `{}`, and its calls go by that.",
                    program.symbols.text(symbol)
                )
            }
            FnKind::Rust if env.evidence.overrides(id) => {
                "The contract takes the place of the Rust function of this name.".to_owned()
            }
            FnKind::Rust => {
                "A Rust function has this name. Its calls go by its own body, and by no contract.".to_owned()
            }
            _ => continue,
        };
        let remark = (program.files.locate(function.span), sentence);
        if !remarks.contains(&remark) {
            remarks.push(remark);
        }
    }
    remarks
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
