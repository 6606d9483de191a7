//! The contracts that are inferred for the C functions which the selected files call.

use std::collections::{BTreeMap, BTreeSet};

use finalint_analyzer::Session;
use finalint_rules::contract::Contract;

use super::coverage::Coverage;
use super::{Request, catch_panic, each_unit, find_units};
use crate::config::{Config, Table};
use crate::discover::{self, Selection, Unit};
use crate::files::{Files, Span};

pub(crate) struct Draft {
    pub(crate) contract: Contract,
    /// Sentences, each with the place that it speaks of.
    pub(crate) evidence: Vec<(Option<Span>, String)>,
}

#[derive(Default)]
pub(crate) struct Drafts {
    /// By symbol. There are several if packages disagree, and then the one with the most evidence comes first.
    pub(crate) contracts: BTreeMap<String, Vec<Draft>>,
    /// The guessed functions for which nothing is inferred.
    pub(crate) without_evidence: BTreeSet<String>,
    pub(crate) notices: Vec<String>,
    pub(crate) errors: BTreeSet<String>,
}

pub(crate) fn drafts(request: &Request) -> Drafts {
    let mut all = Drafts::default();
    let (units, selection) = find_units(request, &mut all.errors);
    let busy: Vec<_> = units.iter().filter(|unit| unit.is_worth_analysing(&selection)).collect();
    if busy.is_empty() && all.errors.is_empty() {
        all.errors.insert(request.nothing_to_check());
    }
    all.notices = discover::notices(busy.iter().copied());
    for result in each_unit(&busy, request, |unit, session, files| of_unit(unit, session, files, &selection)) {
        let Ok(guessed) = result.map_err(|error| all.errors.insert(format!("{error:#}"))) else { continue };
        for (symbol, draft) in guessed {
            match draft {
                Some(draft) => add(all.contracts.entry(symbol).or_default(), draft),
                None => drop(all.without_evidence.insert(symbol)),
            }
        }
    }
    all.without_evidence.retain(|symbol| !all.contracts.contains_key(symbol));
    all
}

/// Each guessed function, with its draft if it has one.
fn of_unit(
    unit: &Unit,
    session: &mut Session,
    files: &mut Files,
    selection: &Selection,
) -> anyhow::Result<BTreeMap<String, Option<Draft>>> {
    let checked = unit.check(session, files, selection)?.checked;
    let (coverage, inferences) = catch_panic(|| (session.coverage(files), session.infer(files)))?;
    let called = Coverage::select(unit, (coverage, Vec::new()), &checked, files).functions.into_keys();
    let mut guessed: BTreeMap<_, _> = called.filter(|key| key.1.is_guess()).map(|(symbol, _)| (symbol, None)).collect();
    for inference in inferences {
        // A `link_name` can be text that no key may be, or one that would be taken for a pattern.
        let is_writable = !inference.symbol.contains('*')
            && Config::parse(&inference.contract.to_toml(&inference.symbol), Table::Whole).is_ok();
        if let Some(draft) = guessed.get_mut(&inference.symbol).filter(|_| is_writable) {
            let evidence =
                inference.evidence.into_iter().map(|(at, sentence)| (at.map(|at| files.span(&at)), sentence));
            *draft = Some(Draft { contract: inference.contract, evidence: evidence.collect() });
        }
    }
    Ok(guessed)
}

fn add(known: &mut Vec<Draft>, mut draft: Draft) {
    match known.iter_mut().find(|known| known.contract == draft.contract) {
        Some(same) => {
            let said = |(span, sentence): &(Option<Span>, String)| (span.as_ref().map(Span::shown), sentence.clone());
            let before: BTreeSet<_> = same.evidence.iter().map(said).collect();
            draft.evidence.retain(|it| !before.contains(&said(it)));
            same.evidence.append(&mut draft.evidence);
        }
        None => known.push(draft),
    }
    known.sort_by_key(|draft| std::cmp::Reverse(draft.evidence.len()));
}
