//! What the callers that release a value show: that it had to be released, and that the calls which had it before did not
//! take it. Tests: `lifecycle/list_freed_only_on_error`, `lifecycle/out_text_freed_by_sibling_only`.

use finalint_rules::conventions::{Role, Suggestion, role, suggestion};
use rustc_hash::{FxHashMap, FxHashSet};

use super::callers::Caller;
use super::watch::{Observation, Seen, Watched};
use crate::base::files::Span;
use crate::base::symbol::Sym;
use crate::foreign::CUse;
use crate::index::Program;

/// The results and out-parameters whose value some caller has C release, and none takes a reference to. What a caller
/// rebuilds as a `Box` is its own data, which a getter gives back each time.
pub(super) fn makers(program: &Program, watched: &[Watched]) -> FxHashMap<(Sym, Option<usize>), Span> {
    let about = |seen| watched.iter().flat_map(|it| &it.observations).filter(move |it| it.seen == seen);
    let key = |it: &Observation| (it.call.symbol, it.call.param);
    let retained: FxHashSet<_> = about(Seen::MadeAndRetained).map(key).collect();
    // That `lib_clear(p)` frees, and so `lib_place(buffer)` allocates, is one guess on another, which a name has to back.
    // Test: `lifecycle/object_placed_in_callers_buffer`.
    let name = |call: CUse| program.symbols.text(call.symbol);
    let is_backed = |made: CUse, by: CUse| {
        by.guess.is_none()
            || suggestion(&name(by)) == Some(Suggestion::Release)
            || role(&name(made)) == Some(Role::Makes)
    };
    let is_evidence = |it: &&Observation| it.releaser.is_some_and(|by| is_backed(it.call, by));
    let mut makers = FxHashMap::default();
    for made in about(Seen::MadeAndReleased).filter(is_evidence).filter(|&it| !retained.contains(&key(it))) {
        makers.entry(key(made)).or_insert(made.at);
    }
    makers
}

/// The parameters at which some caller only lends a value, and none gives one up.
///
/// `if list_add(list, item) != 0 { item_free(item) }` releases a value that the call takes when it succeeds. So a release
/// by hand counts only for the first parameter, which is the object that the function works on.
pub(super) fn borrowers(callers: &[&Caller], watched: &[Watched]) -> FxHashMap<(Sym, usize), Span> {
    let key = |it: &Observation| Some((it.call.symbol, it.call.param?));
    let mut borrowers = FxHashMap::default();
    for (caller, watched) in callers.iter().zip(watched) {
        let is_released = |passed: &Observation| {
            watched.observations.iter().any(|it| it.seen == Seen::MadeAndReleased && it.made_at == passed.made_at)
        };
        let is_lent = |it: &&Observation| match it.seen {
            Seen::Passed => !caller.may_give_up && caller.calls.contains(&(it.call.symbol, it.at)),
            Seen::PassedBare => it.call.param == Some(0) && is_released(it),
            _ => false,
        };
        for lent in watched.observations.iter().filter(is_lent) {
            borrowers.extend(key(lent).filter(|key| !borrowers.contains_key(key)).map(|key| (key, lent.at)));
        }
    }
    let given_up = watched.iter().flat_map(|it| &it.observations).filter(|it| it.seen == Seen::PassedAndGivenUp);
    for key in given_up.filter_map(key) {
        borrowers.remove(&key);
    }
    borrowers
}
