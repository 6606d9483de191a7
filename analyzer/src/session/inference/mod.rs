//! Infers what unknown C functions do from what the package does around its calls of them.
//!
//! A caller that gives up its owner after `list_add(list, item)` believes that `list_add` takes the item. If another
//! caller goes on to free it, one of the two is wrong. The belief of at least half of the calls is taken for the truth.
//! Tests: `tests/cases/inference`.

mod callers;
mod habits;
mod watch;

use finalint_rules::contract::Success;
use finalint_rules::conventions::{Role, Suggestion, role, suggestion};
use rustc_hash::FxHashSet;

use crate::base::files::Span;
use crate::base::symbol::Sym;
use crate::flow::{Environment, OwnerFacts};
use crate::foreign::{Inferred, Knowledge, Taker, Taking};
use crate::index::FnId;
use watch::Watched;

pub(crate) use watch::{Observation, Seen, Watches};

/// What can change a finding. `known` is from earlier calls with the same `owners`.
pub(super) fn for_check(env: &Environment<'_>, owners: &OwnerFacts, known: &Watches) -> Inferred {
    let callers = callers::all(env);
    let is_open = |symbol| is_unknown(env, symbol) && owners.destructors.get(symbol).is_none();
    let assigned: FxHashSet<_> = callers.iter().flat_map(|caller| &caller.assigned).copied().collect();
    let chosen: Vec<_> = callers.iter().filter(|caller| caller.calls.iter().any(|call| is_open(call.0))).collect();
    if chosen.is_empty() {
        return Inferred::default();
    }
    let watching = under_way(owners);
    let mut watched =
        watch::all(env, &watching, &Vec::from_iter(chosen.iter().map(|caller| caller.function)), None, known);
    // A value also goes out of sight in a static, or in a callee's leak.
    for (caller, watched) in chosen.iter().zip(&mut watched) {
        let is_meant = |it: &Observation| caller.may_give_up && caller.calls.contains(&(it.call.symbol, it.at));
        watched.observations.retain(|it| it.seen != Seen::PassedAndGivenUp || is_meant(it));
    }
    let (counts, mut inferred, mut tried) = (callers::count_calls(&callers), Inferred::default(), FxHashSet::default());
    (inferred.makers, inferred.borrowers) =
        (habits::makers(env.program, &watched), habits::borrowers(&chosen, &watched));
    for symbol in watched.iter().flat_map(|it| &it.observations).map(|seen| seen.call.symbol) {
        if !tried.insert(symbol) || !is_open(symbol) {
            continue;
        }
        let about = || watched.iter().flat_map(|it| &it.observations).filter(|seen| seen.call.symbol == symbol);
        let takings = takings(env, symbol, about().collect(), counts.get(&symbol).copied().unwrap_or(0));
        let gives = |watched: &Watched| {
            watched.observations.iter().any(|it| it.call.symbol == symbol && it.seen == Seen::PassedAndGivenUp)
        };
        if !takings.is_empty() {
            let givers: Vec<_> = chosen.iter().zip(&watched).filter(|it| gives(it.1)).map(|it| it.0.function).collect();
            let giving = about().filter(|it| it.seen == Seen::PassedAndGivenUp).map(|it| it.at).collect();
            inferred.takers.extend(
                best_taker(env, &watching, symbol, &takings, &givers, &giving, known).map(|taker| (symbol, taker)),
            );
        } else if assigned.contains(&symbol) {
            let is_made = |made: &&Observation| made.seen == Seen::MadeAndReleased && made.call.param.is_none();
            let leaves_all = |made: &&Observation| {
                let here = |seen| about().filter(move |it| it.seen == seen && it.at == made.at).map(|it| it.call.param);
                here(Seen::Passed).next().is_some()
                    && here(Seen::Passed).all(|param| here(Seen::PassedAndReleased).any(|other| other == param))
            };
            inferred.copiers.extend(about().filter(is_made).find(leaves_all).map(|made| (symbol, made.at)));
        }
    }
    inferred
}

/// All that the package does around its calls of unknown functions.
pub(crate) fn observe(env: &Environment<'_>) -> Vec<Observation> {
    let callers = callers::all(env).into_iter().filter(|caller| caller.calls.iter().any(|it| is_unknown(env, it.0)));
    let functions: Vec<_> = callers.map(|caller| caller.function).collect();
    let mut owners = env.owners.clone();
    owners.inferred.is_under_way = true;
    watch::all(env, &owners, &functions, None, &Watches::default())
        .into_iter()
        .flat_map(|watched| watched.observations)
        .collect()
}

fn is_unknown(env: &Environment<'_>, symbol: Sym) -> bool {
    matches!(env.evidence.about(symbol, None).knowledge, Knowledge::Nothing)
}

fn under_way(owners: &OwnerFacts) -> OwnerFacts {
    OwnerFacts { inferred: Inferred { is_under_way: true, ..Inferred::default() }, ..owners.clone() }
}

/// The parameters at which enough of the function's `calls` give a value up. The first is most often the object that
/// the function works on, as in `let fd = lib_fileno(self.0); forget(self)`, so there a tie is not enough.
fn takings(env: &Environment<'_>, symbol: Sym, mut seen: Vec<&Observation>, calls: usize) -> Vec<Taking> {
    let name = env.program.symbols.text(symbol);
    if matches!(role(&name), Some(Role::Gets | Role::Retains)) {
        return Vec::new();
    }
    let is_named_so = role(&name) == Some(Role::Takes) || suggestion(&name) == Some(Suggestion::Release);
    seen.retain(|it| it.seen == Seen::PassedAndGivenUp && !it.is_const);
    seen.sort_by_key(|it| it.call.param);
    let taking = |group: &[&Observation]| {
        let (param, givers) = (group[0].call.param?, group.iter().map(|it| it.at).collect::<FxHashSet<_>>().len());
        let is_enough = if param == 0 && !is_named_so { givers * 2 > calls } else { givers * 2 >= calls };
        is_enough.then_some(Taking { param, at: group[0].at })
    };
    seen.chunk_by(|a, b| a.call.param == b.call.param).filter_map(taking).collect()
}

/// Finds on which results the function takes its arguments, by trying each convention on the callers that give them
/// up. Under the right one, no value is freed twice after one of their `giving` calls, and they lose the fewest.
fn best_taker(
    env: &Environment<'_>,
    watching: &OwnerFacts,
    symbol: Sym,
    takings: &[Taking],
    givers: &[FnId],
    giving: &FxHashSet<Span>,
    known: &Watches,
) -> Option<Taker> {
    use Success::{Nonnegative, Nonzero, Positive, Zero};

    let mut best: Option<(usize, Taker)> = None;
    for success in [None, Some(Zero), Some(Nonzero), Some(Positive), Some(Nonnegative)] {
        let (taker, mut owners) = (Taker::new(env.program, takings.to_vec(), success), watching.clone());
        owners.inferred.takers.insert(symbol, taker.clone());
        let supposed = (symbol, takings.iter().map(|taking| taking.param).collect(), success);
        let watched = watch::all(env, &owners, givers, Some(&supposed), known);
        let mut about = watched.iter().flat_map(|it| &it.observations).filter(|it| giving.contains(&it.at));
        let lost = watched.iter().map(|it| it.lost).sum();
        if about.all(|it| it.seen != Seen::ReleasedTwice) && best.as_ref().is_none_or(|best| lost < best.0) {
            best = Some((lost, taker));
            if lost == 0 || success.is_none() {
                break;
            }
        }
    }
    best.map(|best| best.1)
}
