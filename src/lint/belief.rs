//! What a check goes by for one C function, in words.

use finalint_analyzer::{Account, Belief};
use finalint_rules::contract::Contract;

use crate::discover::Unit;
use crate::files::Files;
use crate::paths;

/// The kinds of evidence, strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strength {
    Configured,
    Shipped,
    Body,
    BuiltIn,
    Declaration,
    Nothing,
}

/// One belief about the function, in words.
pub(crate) struct Told {
    pub(crate) strength: Strength,
    pub(crate) lines: Vec<String>,
    /// The calls that went by it, as `path:line:column`.
    pub(crate) calls: Vec<String>,
}

/// The beliefs and the remarks.
pub(crate) fn tell(unit: &Unit, symbol: &str, account: Account, files: &Files) -> (Vec<Told>, Vec<String>) {
    let beliefs = account.beliefs.into_iter().map(|(belief, calls)| {
        let (strength, evidence, mut lines) = evidence(unit, symbol, belief, files);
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
fn evidence(unit: &Unit, symbol: &str, belief: Belief, files: &Files) -> (Strength, String, Vec<String>) {
    match belief {
        Belief::Configured(contract) => {
            let file = unit.project.layer_with_contract(symbol).map(|layer| paths::shown(&layer.file.path));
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
