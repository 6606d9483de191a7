//! `finalint explain SYMBOL`.

use std::collections::BTreeSet;

use anyhow::bail;
use finalint_analyzer::{Account, Belief};
use finalint_rules::contract::Contract;

use crate::discover::Unit;
use crate::files::Files;
use crate::lint::{self, Request};
use crate::output::{count, escape};
use crate::paths;

/// How many calls are named for one belief. The rest are counted.
const CALLS_SHOWN: usize = 3;

/// The kinds of evidence, strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Configured,
    Shipped,
    Body,
    BuiltIn,
    Declaration,
    Nothing,
}

/// One belief about the function, in words.
struct Told {
    strength: Strength,
    lines: Vec<String>,
    /// The calls that went by it, as `path:line:column`.
    calls: Vec<String>,
}

/// Each package that calls the function is heard. If none does, those with the strongest evidence are.
pub(super) fn explain(symbol: &str, request: &Request) -> anyhow::Result<String> {
    let mut errors = BTreeSet::new();
    let (units, _) = lint::find_units(request, &mut errors);
    if let Some(error) = errors.first() {
        bail!("{error}");
    }
    let (mut beliefs, mut remarks) = (Vec::<Told>::new(), Vec::new());
    let accounts = lint::each_unit(&Vec::from_iter(&units), request, |unit, session, files| {
        Ok(tell(unit, lint::catch_panic(|| session.account(files, symbol))?, files))
    });
    for account in accounts {
        let (told, more) = account?;
        for belief in told {
            match beliefs.iter_mut().find(|known| known.lines == belief.lines) {
                Some(known) => known
                    .calls
                    .extend(belief.calls.into_iter().filter(|it| !known.calls.contains(it)).collect::<Vec<_>>()),
                None => beliefs.push(belief),
            }
        }
        remarks.extend(more.into_iter().filter(|remark| !remarks.contains(remark)).collect::<Vec<_>>());
    }
    beliefs.sort_by_key(|belief| belief.strength);
    let is_called = beliefs.iter().any(|belief| !belief.calls.is_empty());
    let strongest = beliefs.first().map(|belief| belief.strength);
    beliefs.retain(|belief| if is_called { !belief.calls.is_empty() } else { Some(belief.strength) == strongest });

    let indented =
        |lines: Vec<String>| lines.iter().map(|line| format!("  {}\n", escape::line(line))).collect::<String>();
    let mut blocks: Vec<_> =
        beliefs.into_iter().map(|it| indented(it.lines) + &indented(vec![used_for(it.calls)])).collect();
    if !remarks.is_empty() {
        blocks.push(indented(remarks));
    }
    Ok(escape::commands(&format!("{symbol}\n{}", blocks.join("\n"))))
}

fn used_for(mut calls: Vec<String>) -> String {
    let number = count(calls.len(), "call");
    match calls.split_off(calls.len().min(CALLS_SHOWN)).len() {
        _ if calls.is_empty() => "Used for no call: the check meets none.".to_owned(),
        0 => format!("Used for {number}: {}", calls.join(", ")),
        more => format!("Used for {number}: {} and {more} more", calls.join(", ")),
    }
}

/// The beliefs and the remarks.
fn tell(unit: &Unit, account: Account, files: &Files) -> (Vec<Told>, Vec<String>) {
    let beliefs = account.beliefs.into_iter().map(|(belief, calls)| {
        let (strength, evidence, mut lines) = evidence(unit, belief, files);
        lines.push(format!("Evidence: {evidence}"));
        Told { strength, lines, calls: calls.iter().map(|call| files.span(call).shown()).collect() }
    });
    let remarks = account.remarks.into_iter().map(|(location, sentence)| match location {
        Some(location) => format!("{}: {sentence}", files.span(&location).shown()),
        None => sentence,
    });
    (beliefs.collect(), remarks.collect())
}

/// With the sentences that say what the function does.
fn evidence(unit: &Unit, belief: Belief, files: &Files) -> (Strength, String, Vec<String>) {
    match belief {
        Belief::Configured(contract) => {
            let file = unit.project.file.as_ref().map(|file| paths::shown(&file.path));
            let evidence = format!("the contract in {}", file.unwrap_or_default());
            (Strength::Configured, sourced(evidence, &contract), contract.describe())
        }
        Belief::Shipped(package, contract) => {
            let evidence = format!("the contract that `{package}` ships");
            (Strength::Shipped, sourced(evidence, &contract), contract.describe())
        }
        Belief::Body(location, sentences) => {
            let evidence = format!("its body at {}", files.span(&location).shown());
            (Strength::Body, evidence, sentences)
        }
        Belief::BuiltIn(contract) => {
            let evidence = "a built-in contract".to_owned();
            (Strength::BuiltIn, sourced(evidence, &contract), contract.describe())
        }
        Belief::Assumed(Some(location), sentences) => {
            let evidence = format!("assumed from {}", files.span(&location).shown());
            (Strength::Declaration, evidence, sentences)
        }
        Belief::Assumed(None, sentences) => {
            let evidence = "none; it has no contract, body or declaration here".to_owned();
            (Strength::Nothing, evidence, sentences)
        }
        _ => (Strength::Nothing, "of an unknown kind".to_owned(), Vec::new()),
    }
}

fn sourced(evidence: String, contract: &Contract) -> String {
    match &contract.source {
        Some(source) => format!("{evidence}, checked against {source}"),
        None => evidence,
    }
}
