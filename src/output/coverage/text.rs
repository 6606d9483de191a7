//! Coverage for a maintainer. In each section, what can be improved comes first and at more length.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use finalint_analyzer::{Destructor, Evidence};

use super::table::Page;
use super::{gist, words};
use crate::discover::Shortfall;
use crate::files::Span;
use crate::lint::Outcome;
use crate::lint::coverage::{Coverage, DropType, Function};
use crate::output::count;
use crate::paths;

/// How many rows are shown of a list that calls for work,
const TO_DO: usize = 15;
/// and of one that does not, or that is one of many.
const SAMPLE: usize = 5;

pub(crate) fn render(outcome: &Outcome, is_complete: bool) -> String {
    let (coverage, mut page) = (&outcome.coverage, Page::new(is_complete));
    page.title(&format!("Saw {}, in {}.", gist(coverage.gist()), count(outcome.report.checked.len(), "file")));
    owners(&mut page, coverage);
    functions(&mut page, coverage);
    unread(&mut page, outcome);
    losses(&mut page, coverage);
    if coverage.gist().guessed > 0 {
        page.title("A contract in finalint.toml settles a guess. `finalint infer` drafts them, and `finalint explain SYMBOL` shows one.");
    }
    if page.was_cut {
        page.title("Lists are cut short: `--all` shows every row.");
    }
    page.finish()
}

/// `path:line`.
fn line(span: &Span) -> String {
    format!("{}:{}", paths::shown(span.path()), span.start().line)
}

fn owners(page: &mut Page, coverage: &Coverage) {
    let owners = coverage.types.iter().filter(|it| it.destructors.is_ok()).count();
    match coverage.types.len() {
        0 => page.title("Types with a `Drop`: none"),
        types => page.title(&format!("Types with a `Drop`: {types}, with {}", count(owners, "owner"))),
    }
    let destructor = |it: &Destructor| format!("{} ({})", it.name, it.evidence.map_or("Rust", |it| words(it).0));
    let row = |it: &DropType| {
        let what = match &it.destructors {
            Ok(all) => all.iter().map(destructor).collect::<Vec<_>>().join(", "),
            Err(reason) => reason.message.clone(),
        };
        vec![it.name.clone(), line(&it.span), what]
    };
    let (mut guessed, mut known, mut others) = (Vec::new(), Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for it in &coverage.types {
        match &it.destructors {
            Ok(all) if all.iter().any(|it| it.evidence.is_some_and(Evidence::is_guess)) => guessed.push(row(it)),
            Ok(_) => known.push(row(it)),
            Err(reason) => others.entry(reason.name).or_default().push(row(it)),
        }
    }
    // The rarer reasons come first, so that a cut leaves out rows that are like those shown.
    let mut others: Vec<_> = others.into_values().collect();
    others.sort_by_key(Vec::len);
    let others = others.concat();
    page.list(&format!("Not known to own anything: {}", others.len()), TO_DO, others);
    page.list(&format!("Owners by a guess, whose findings are only `possible`: {}", guessed.len()), TO_DO, guessed);
    page.list(&format!("Owners with a known destructor: {}", known.len()), SAMPLE, known);
    if !coverage.volatiles.is_empty() {
        page.title(&format!("Volatiles: {}", coverage.volatiles.len()));
        page.list("Given a finaliser at:", SAMPLE, coverage.volatiles.iter().map(|span| vec![line(span)]).collect());
    }
}

fn functions(page: &mut Page, coverage: &Coverage) {
    let calls =
        |functions: &mut dyn Iterator<Item = &Function>| count(functions.map(|it| it.calls.len()).sum(), "call");
    if coverage.functions.is_empty() {
        return page.title("C functions: none");
    }
    page.title(&format!(
        "C functions: {}, with {}",
        coverage.gist().functions,
        calls(&mut coverage.functions.values())
    ));
    let costs = coverage.cost_of_functions();
    let destructors = coverage.types.iter().flat_map(|it| it.destructors.iter().flatten());
    let destructors: BTreeSet<_> = destructors.map(|it| it.name.as_str()).collect();
    let mut by_evidence = BTreeMap::<_, Vec<_>>::new();
    for ((symbol, evidence), function) in &coverage.functions {
        by_evidence.entry((!evidence.is_guess(), *evidence)).or_default().push((symbol.as_str(), function));
    }
    for ((is_known, evidence), mut functions) in by_evidence {
        let cost = |symbol: &str| costs.get(symbol).copied().filter(|_| !is_known).unwrap_or(0);
        functions.sort_by_key(|&(symbol, function)| Reverse((cost(symbol), function.calls.len())));
        let row = |&(symbol, function): &(&str, &Function)| {
            let notes = [
                destructors.contains(symbol).then(|| "a destructor".to_owned()),
                (cost(symbol) > 0).then(|| format!("loses values in {}", count(cost(symbol), "entry point"))),
                function.is_partial.then(|| "by a pattern, and the rest is guessed".to_owned()),
                function.has_unfollowed_body.then(|| "its body is too much to follow".to_owned()),
            ];
            let notes = notes.into_iter().flatten().collect::<Vec<_>>().join("; ");
            vec![symbol.to_owned(), count(function.calls.len(), "call"), line(&function.calls[0]), notes]
        };
        let total = calls(&mut functions.iter().map(|it| it.1));
        let heading = format!("{}: {}, with {total}", words(evidence).1, functions.len());
        page.list(&heading, if is_known { SAMPLE } else { TO_DO }, functions.iter().map(row).collect());
    }
}

fn unread(page: &mut Page, outcome: &Outcome) {
    let (skipped, missing) = (&outcome.report.skipped, outcome.missing_dependencies());
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    for (span, reason) in &outcome.coverage.unread {
        by_reason.entry(reason).or_default().push(span);
    }
    if skipped.is_empty() && by_reason.is_empty() && outcome.shortfalls.is_empty() {
        return page.title("Not read: nothing");
    }
    page.title("Not read");
    if outcome.shortfalls.contains(&Shortfall::TurnedOff) {
        page.line(2, "Dependencies from a registry or from git, because of `--no-deps`");
    }
    let heading = format!("Dependencies that `cargo fetch` would bring: {}", missing.len());
    page.list(&heading, TO_DO, missing.iter().map(|name| vec![(*name).to_owned()]).collect());
    let broken = outcome.broken_files().into_iter().map(|it| vec![it.to_string()]);
    page.list("Files that are needed to read dependencies, and cannot be used", TO_DO, broken.collect());
    page.list(&format!("Skipped: {}", skipped.len()), TO_DO, skipped.iter().map(|it| vec![it.to_string()]).collect());
    let mut by_reason: Vec<_> = by_reason.into_iter().collect();
    // A file may hold any number of declarations, so it matters more than a macro.
    by_reason.sort_by_key(|(reason, spans)| (reason.name == "macro", Reverse(spans.len())));
    let rows = by_reason
        .iter()
        .map(|(reason, spans)| vec![count(spans.len(), "place"), line(spans[0]), reason.message.clone()]);
    page.list(&format!("Macros and included files: {}", outcome.coverage.unread.len()), TO_DO, rows.collect());
}

fn losses(page: &mut Page, coverage: &Coverage) {
    let all = coverage.losses();
    match all.iter().map(|losses| losses.places.len()).sum() {
        0 => page.title("Values that stopped being tracked: none"),
        places => page.title(&format!("Values that stopped being tracked, at {}", count(places, "place"))),
    }
    for losses in all {
        let (entry_points, places) = (count(losses.entry_points, "entry point"), count(losses.places.len(), "place"));
        let rows = losses.places.iter().map(|loss| {
            vec![
                loss.span.shown(),
                count(loss.entry_points.len(), "entry point"),
                loss.symbol.clone().unwrap_or_else(|| code(&loss.span)),
            ]
        });
        page.list(&format!("In {entry_points}, at {places}: {}", losses.reason.message), SAMPLE, rows.collect());
    }
}

/// The start of the code at the span, on one line.
fn code(span: &Span) -> String {
    const SHOWN: usize = 60;
    let words = span.text().split_whitespace().take(SHOWN).collect::<Vec<_>>().join(" ");
    match words.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("`{}...`", &words[..end]),
        None if words == "}" => "at the end of a block".to_owned(),
        None => format!("`{words}`"),
    }
}
