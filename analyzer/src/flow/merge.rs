//! Keeps the set of states at one point small.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::fixpoint::States;
use super::{Effort, Engine};
use crate::base::bounds;
use crate::base::limits::{Refusal, STATES};
use crate::domain::{Detail, Force, Novelty, Object, State};
use crate::syntax::rust::cfg::CfgFacts;

/// What has passed a point.
#[derive(Default)]
pub(super) struct Seen {
    /// In a quick run: states that cover all that has passed.
    joined: Vec<State>,
    /// In a precise run: the fingerprints, and what each state was taken to assume.
    exact: FxHashMap<u64, CfgFacts>,
    /// How many have had each fingerprint of fates.
    alike: FxHashMap<u64, usize>,
    visits: usize,
    /// Gathered only once there are too many states.
    facts: Option<Novelty>,
}

impl Engine<'_> {
    /// Keeps those of the collected `states` that tell something new.
    pub(super) fn merge(&mut self, states: States, seen: &mut Seen) -> States {
        if self.is_precise() {
            return self.merge_exactly(states, seen);
        }
        self.join_all(states, seen).into_iter().map(|at| seen.joined[at].clone()).collect()
    }

    /// The same at a point that nothing comes back to.
    pub(super) fn merge_once(&mut self, states: States) -> States {
        let mut seen = Seen::default();
        if self.is_precise() {
            return self.merge_exactly(states, &mut seen);
        }
        self.join_all(states, &mut seen);
        seen.joined.into()
    }

    /// Returns the positions of the joined states that have changed.
    fn join_all(&mut self, states: States, seen: &mut Seen) -> Vec<usize> {
        seen.visits += 1;
        let mut changed = Vec::new();
        for state in states {
            if self.stopped.is_some() {
                break;
            }
            let forces = [Some(Force::Gentle), (seen.joined.len() >= bounds::JOINED_STATES).then_some(Force::Firm)];
            let mut join = |force| {
                seen.joined.iter_mut().enumerate().find_map(|(at, kept)| {
                    Some((at, {
                        let attempt = kept.join(&state, self.layout, force, &Object::is_harmed);
                        self.spend(attempt.cost);
                        attempt.changed?
                    }))
                })
            };
            let joined = forces.into_iter().flatten().find_map(&mut join);
            match joined {
                Some((at, is_changed)) => changed.extend((is_changed && !changed.contains(&at)).then_some(at)),
                None if seen.joined.len() < bounds::JOINED_STATES
                    || self.is_novel(&state, &seen.joined, &mut seen.facts, seen.visits, seen.joined.len()) =>
                {
                    changed.push(seen.joined.len());
                    seen.joined.push(state);
                }
                None => {}
            }
        }
        changed
    }

    fn merge_exactly(&mut self, states: States, seen: &mut Seen) -> States {
        seen.visits += 1;
        let (mut kept, mut fingerprints) = (States::new(), Vec::new());
        for mut state in states {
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
                    let is_full = self.frame.mode.effort == Effort::Narrow && count >= bounds::NARROW_STATES;
                    let alike = seen
                        .alike
                        .entry(if count < bounds::ALIKE_STATES {
                            fingerprint
                        } else {
                            state.fingerprint(Detail::Fates)
                        })
                        .or_default();
                    *alike += 1;
                    if is_full
                        || *alike > bounds::ALIKE_STATES
                        || (is_crowded && !self.is_novel(&state, &kept, &mut seen.facts, seen.visits, count))
                    {
                        self.is_pruned = true;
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

    /// Whether to follow one more state, when `count` have been.
    fn is_novel(
        &mut self,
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
        self.spend(state.size());
        let is_novel = facts.add(state) | (visit > 1 && facts.add_harm(state, visit));
        if is_novel && count >= STATES {
            self.refuse(Refusal::States);
        }
        is_novel && count < STATES
    }
}
