//! Keeps the set of states at one point small.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::bounds;
use crate::base::limits::{Refusal, STATES};
use crate::domain::{Detail, Force, Novelty, State};
use crate::flow::context::Context;
use crate::flow::strategy::Merge;
use crate::syntax::rust::cfg::CfgFacts;

pub(crate) type States = SmallVec<[State; 2]>;

/// What has passed a point.
#[derive(Default)]
pub(crate) struct Seen {
    /// Where states are joined: states that cover all that has passed.
    joined: Vec<State>,
    /// Where they are kept apart: the fingerprints, and what each state was taken to assume.
    exact: FxHashMap<u64, CfgFacts>,
    /// How many have had each fingerprint of fates.
    alike: FxHashMap<u64, usize>,
    visits: usize,
    /// Gathered only once there are too many states.
    facts: Option<Novelty>,
}

/// Keeps those of the collected `states` that tell something new.
pub(crate) fn merge(cx: &mut Context<'_>, states: States, seen: &mut Seen) -> States {
    if cx.keeps_paths_apart() {
        return merge_exactly(cx, states, seen);
    }
    join_all(cx, states, seen).into_iter().map(|at| seen.joined[at].clone()).collect()
}

/// The same at a point that nothing comes back to.
pub(crate) fn merge_once(cx: &mut Context<'_>, states: States) -> States {
    let mut seen = Seen::default();
    if cx.keeps_paths_apart() {
        return merge_exactly(cx, states, &mut seen);
    }
    join_all(cx, states, &mut seen);
    seen.joined.into()
}

/// Returns the positions of the joined states that have changed.
fn join_all(cx: &mut Context<'_>, states: States, seen: &mut Seen) -> Vec<usize> {
    seen.visits += 1;
    let mut changed = Vec::new();
    for state in states {
        if cx.stopped().is_some() {
            break;
        }
        let (forces, mut would_sever) = ([Some(Force::Gentle), force_among(seen.joined.len())], false);
        let mut join = |force| {
            seen.joined.iter_mut().enumerate().find_map(|(at, kept)| {
                let attempt = kept.join(&state, cx.layout, force, &|value| cx.is_watched(value));
                cx.spend(attempt.cost);
                would_sever |= attempt.would_sever;
                Some((at, attempt.changed?))
            })
        };
        let joined = forces.into_iter().flatten().find_map(&mut join);
        // Thinning at a later point would lose the states that are kept apart here.
        cx.frame.keeps_copies_apart |= joined.is_none() && would_sever;
        let unthinned = if cx.frame.keeps_copies_apart { bounds::UNSEVERED_STATES } else { bounds::JOINED_STATES };
        match joined {
            Some((at, true)) if !changed.contains(&at) => changed.push(at),
            Some(_) => {}
            None if seen.joined.len() < unthinned
                || is_novel(cx, &state, &seen.joined, &mut seen.facts, seen.visits, seen.joined.len()) =>
            {
                changed.push(seen.joined.len());
                seen.joined.push(state);
            }
            None => {}
        }
    }
    changed
}

/// What is tried on a state that no gentle join takes, when `count` are kept already.
fn force_among(count: usize) -> Option<Force> {
    match count {
        ..bounds::JOINED_STATES => None,
        bounds::JOINED_STATES..bounds::UNSEVERED_STATES => Some(Force::Firm),
        _ => Some(Force::Severing),
    }
}

fn merge_exactly(cx: &mut Context<'_>, states: States, seen: &mut Seen) -> States {
    seen.visits += 1;
    let (mut kept, mut fingerprints) = (States::new(), Vec::new());
    let fullest = fullest(&states, seen);
    for (position, mut state) in states.into_iter().enumerate() {
        let (fingerprint, count) = (state.fingerprint(Detail::Causes), seen.exact.len());
        match seen.exact.entry(fingerprint) {
            Entry::Occupied(mut known) => {
                if !known.get_mut().intersect(state.cfg()) {
                    continue;
                }
                *state.cfg_mut() = known.get().clone();
                if let Some(at) = fingerprints.iter().position(|&other| other == fingerprint) {
                    kept[at] = state;
                    continue;
                }
            }
            Entry::Vacant(slot) => {
                let is_crowded = count >= bounds::SEPARATE_STATES || seen.visits > bounds::SEPARATE_VISITS;
                let is_full = cx.frame.mode.merge == Merge::FirstFew && count >= bounds::NARROW_STATES;
                let alike = seen
                    .alike
                    .entry(if count < bounds::ALIKE_STATES { fingerprint } else { state.fingerprint(Detail::Fates) })
                    .or_default();
                *alike += 1;
                if is_full
                    || *alike > bounds::ALIKE_STATES
                    || (is_crowded
                        && !is_novel(cx, &state, &kept, &mut seen.facts, seen.visits, count)
                        && fullest != Some(position))
                {
                    cx.frame.is_pruned = true;
                    continue;
                }
                slot.insert(state.cfg().clone());
            }
        }
        fingerprints.push(fingerprint);
        kept.push(state);
    }
    kept
}

/// The position of the state that holds the most values, if a loop's states may be thinned in this round.
///
/// When each round makes a value that may be null, the state in which all were null comes first, and shows all that
/// is new in the round. It must not be the only one to leave the loop. Test: `generated/crowded_loop_fills_a_list`.
fn fullest(states: &States, seen: &Seen) -> Option<usize> {
    let may_be_thinned = seen.exact.len() + states.len() > bounds::SEPARATE_STATES;
    if !may_be_thinned || !(2..=bounds::SEPARATE_VISITS).contains(&seen.visits) {
        return None;
    }
    let values = |state: &State| state.objects().filter(|(_, object)| object.origin().is_resource()).count();
    (0..states.len()).min_by_key(|&position| Reverse(values(&states[position])))
}

/// Whether to follow one more state, when `count` have been.
fn is_novel(
    cx: &mut Context<'_>,
    state: &State,
    earlier: &[State],
    facts: &mut Option<Novelty>,
    visit: usize,
    count: usize,
) -> bool {
    let facts = facts.get_or_insert_with(|| {
        let mut facts = Novelty::default();
        for state in earlier {
            facts.add(state);
        }
        facts
    });
    cx.spend(state.size());
    let is_novel = facts.add(state) | (visit > 1 && facts.add_harm(state, visit));
    if is_novel && count >= STATES {
        cx.refuse(Refusal::States);
    }
    is_novel && count < STATES
}
