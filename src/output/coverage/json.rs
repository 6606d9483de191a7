//! Coverage in full. Keys may be added, and none is removed or changed within a version.

use finalint_analyzer::Reason;
use serde::Serialize;

use super::words;
use crate::lint::Outcome;
use crate::lint::coverage::{self, Gist};
use crate::output::json::{Place, Skipped, Warning};

const VERSION: u32 = 1;

#[derive(Serialize)]
pub(crate) struct Document<'a> {
    version: u32,
    summary: Summary,
    types: Vec<Type<'a>>,
    volatiles: Vec<Place>,
    functions: Vec<Function<'a>>,
    skipped: Vec<Skipped<'a>>,
    unread: Vec<Unread<'a>>,
    missing_dependencies: Vec<&'a str>,
    broken_files: Vec<Skipped<'a>>,
    losses: Vec<Losses<'a>>,
    warnings: Vec<Warning<'a>>,
}

#[derive(Serialize)]
struct Summary {
    files: usize,
    owners: usize,
    functions: usize,
    guessed: usize,
}

#[derive(Serialize)]
struct Why<'a> {
    reason: &'static str,
    message: &'a str,
}

#[derive(Serialize)]
struct Type<'a> {
    name: &'a str,
    #[serde(flatten)]
    place: Place,
    owner: bool,
    destructors: Vec<Destructor<'a>>,
    #[serde(flatten)]
    why: Option<Why<'a>>,
}

#[derive(Serialize)]
struct Destructor<'a> {
    name: &'a str,
    evidence: &'static str,
}

#[derive(Serialize)]
struct Function<'a> {
    symbol: &'a str,
    evidence: &'static str,
    partial: bool,
    unfollowed_body: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<Place>,
    calls: usize,
    places: Vec<Place>,
}

#[derive(Serialize)]
struct Unread<'a> {
    #[serde(flatten)]
    place: Place,
    #[serde(flatten)]
    why: Why<'a>,
}

#[derive(Serialize)]
struct Losses<'a> {
    #[serde(flatten)]
    why: Why<'a>,
    entry_points: usize,
    places: Vec<Loss<'a>>,
}

#[derive(Serialize)]
struct Loss<'a> {
    #[serde(flatten)]
    place: Place,
    entry_points: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    symbol: Option<&'a str>,
}

impl Document<'_> {
    pub(crate) fn of(outcome: &Outcome) -> Document<'_> {
        let coverage = &outcome.coverage;
        let Gist { owners, functions, guessed } = coverage.gist();
        let listed = coverage.functions.iter().map(|((symbol, evidence), function)| Function {
            symbol,
            evidence: words(*evidence).0,
            partial: function.is_partial,
            unfollowed_body: function.has_unfollowed_body,
            source: function.source.as_ref().map(Place::of),
            calls: function.calls.len(),
            places: function.calls.iter().map(Place::of).collect(),
        });
        let unread =
            coverage.unread.iter().map(|(span, reason)| Unread { place: Place::of(span), why: Why::of(reason) });
        Document {
            version: VERSION,
            summary: Summary { files: outcome.report.checked.len(), owners, functions, guessed },
            types: coverage.types.iter().map(Type::of).collect(),
            volatiles: coverage.volatiles.iter().map(Place::of).collect(),
            functions: listed.collect(),
            skipped: outcome.report.skipped.iter().map(Skipped::of).collect(),
            unread: unread.collect(),
            missing_dependencies: outcome.missing_dependencies(),
            broken_files: outcome.broken_files().into_iter().map(Skipped::of).collect(),
            losses: coverage.losses().into_iter().map(Losses::of).collect(),
            warnings: outcome.warnings.iter().map(Warning::of).collect(),
        }
    }
}

impl Why<'_> {
    fn of(reason: &Reason) -> Why<'_> {
        Why { reason: reason.name, message: &reason.message }
    }
}

impl Type<'_> {
    fn of(it: &coverage::DropType) -> Type<'_> {
        let destructors = it.destructors.iter().flatten().map(|destructor| Destructor {
            name: &destructor.name,
            evidence: destructor.evidence.map_or("rust", |evidence| words(evidence).0),
        });
        Type {
            name: &it.name,
            place: Place::of(&it.span),
            owner: it.destructors.is_ok(),
            destructors: destructors.collect(),
            why: it.destructors.as_ref().err().map(Why::of),
        }
    }
}

impl Losses<'_> {
    fn of(losses: coverage::Losses<'_>) -> Losses<'_> {
        let places = losses.places.iter().map(|loss| Loss {
            place: Place::of(&loss.span),
            entry_points: loss.entry_points.len(),
            symbol: loss.symbol.as_deref(),
        });
        Losses { why: Why::of(losses.reason), entry_points: losses.entry_points, places: places.collect() }
    }
}
