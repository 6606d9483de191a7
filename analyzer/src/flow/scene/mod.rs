//! Turns the film of a fault into a [`Picture`].
//!
//! [`reel`] says where in the user's code each shot was taken, [`script`] finds the shots that the
//! trace speaks of, [`world`] puts together what the frames of a moment each know, and [`survey`]
//! reads the models' objects as the user thinks of them, into a [`graph`]. This file
//! chooses what to show.

pub(super) mod graph;
pub(super) mod reel;
pub(super) mod script;
pub(super) mod survey;
pub(super) mod world;

use rustc_hash::FxHashSet;

use super::Engine;
use super::fault::{Fault, FaultKind, Unowned};
use crate::base::bounds;
use crate::domain::{End, Mark, Serial};
use crate::index::FnId;
use crate::{NodeKind, Picture, Scene, Step};
use graph::Graph;
use reel::Reel;
use script::{Cue, Script};
use survey::Survey;
use world::World;

/// A moment that may become a scene.
struct Take {
    cue: Cue,
    graph: Graph,
}

impl Engine<'_> {
    /// Films `entry` up to the fault that it is known to have.
    pub(crate) fn picture(&mut self, entry: FnId, known: &Fault, trace: &[Step]) -> Option<Picture> {
        self.filming = Some(0);
        let faults = self.verdict(entry, super::Caller::Unseen).faults;
        self.filming = None;
        let find = |kind| faults.iter().find(|fault| fault.kind == kind && fault.cause() == known.cause());
        let fault = find(known.kind)?;
        let reel = self.reel(fault, find(FaultKind::FinaliserRan));
        let script = Script::new(&reel, fault, trace)?;

        let mut takes = self.takes(&reel, fault, script);
        let cells: FxHashSet<_> = takes.iter().flat_map(|take| take.graph.holders()).collect();
        takes.iter_mut().for_each(|take| take.graph.keep_around(&cells));
        if fault.kind.is_leak() {
            end_at_finaliser(&mut takes);
        }
        let mut letters = Letters(takes.last()?.graph.focus_value().into_iter().collect());
        let mut takes = edit(takes);
        let outcome = conclude(&mut takes.last_mut()?.graph, fault);
        let scene =
            |Take { cue, graph }| Scene { code: cue.code, captions: cue.captions, nodes: graph.finish(&mut letters) };
        // A value has no place in a diagram until something looks at it.
        Some(Picture {
            scenes: takes.into_iter().map(scene).filter(|scene| !scene.nodes.is_empty()).collect(),
            outcome,
        })
    }

    /// A value can be lost before its finaliser runs, and then the note of that run has the longer film.
    fn reel<'f>(&self, fault: &'f Fault, ran: Option<&'f Fault>) -> Reel<'f> {
        let shots = fault.film.0.snapshots();
        if let Some(ran) = ran.filter(|_| fault.kind.is_leak()) {
            let longer = ran.film.0.snapshots();
            if shots.last().zip(longer.get(shots.len().saturating_sub(1))).is_some_and(|(a, b)| std::ptr::eq(*a, *b)) {
                return Reel::new(self, longer, ran.marks[Mark::Finaliser]);
            }
        }
        let last = match fault.kind {
            kind if kind.is_leak() => fault.cause(),
            FaultKind::UsedAfterEnd | FaultKind::RepeatedFinaliser { .. } => fault.cause(),
            _ => fault.marks[Mark::Finaliser].or(fault.marks[Mark::Used]),
        };
        Reel::new(self, shots, last)
    }

    /// The heap at each cue of the script, and at the end of each line between them.
    fn takes(&self, reel: &Reel<'_>, fault: &Fault, script: Script) -> Vec<Take> {
        let mut cues = script.cues;
        let (first, last) = (cues.first().map_or(0, |cue| cue.shot), cues.last().map_or(0, |cue| cue.shot));
        let cued: FxHashSet<_> = cues.iter().map(|cue| cue.shot).collect();
        let between = (first..last).filter(|&shot| reel.ends_line(shot) && !cued.contains(&shot));
        let later = (last + 1..reel.shots.len()).filter(|&shot| fault.kind.is_leak() && reel.is_finalising(shot));
        // A temporary copy may hold the value only until the call that it is made for.
        let before = cued.iter().filter_map(|shot| shot.checked_sub(1)).filter(|&shot| !reel.ends_line(shot));
        cues.extend(before.map(|shot| Cue { is_hidden: true, ..Cue::silent(reel, shot) }));
        cues.extend(
            between
                .take(bounds::EXTRA_LINES)
                .chain(later.take(bounds::EXTRA_LINES))
                .map(|shot| Cue::silent(reel, shot)),
        );
        cues.sort_by_key(|cue| cue.shot);

        let mut world = World::new(self, reel);
        let take = |cue: Cue| {
            world.advance_to(cue.shot);
            Take { graph: Survey::run(&world, &cue, fault), cue }
        };
        cues.into_iter().map(take).collect()
    }
}

impl FaultKind {
    fn is_leak(self) -> bool {
        matches!(self, FaultKind::Overwritten { advanced: false, .. })
    }
}

/// The last cue of a leak shows the heap as the write left it. If the film goes on until the
/// finaliser frees what the cell holds instead, that heap is shown.
fn end_at_finaliser(takes: &mut Vec<Take>) {
    let Some(last) = takes.iter().rposition(|take| !take.cue.captions.is_empty()) else { return };
    let mut later = takes.split_off(last + 1);
    let place = takes[last].cue.code.last().cloned();
    let is_run = |take: &Take| {
        place.as_ref().is_some_and(|place| take.cue.code.contains(place)) && take.graph.has_freed_successor()
    };
    if let Some(run) = later.iter().position(is_run) {
        let Take { cue, graph } = later.swap_remove(run);
        (takes[last].cue.code, takes[last].graph) = (cue.code, graph);
    }
}

/// Keeps the takes that the trace speaks of, and the last few others that show something new.
fn edit(takes: Vec<Take>) -> Vec<Take> {
    let mut known = FxHashSet::default();
    let mut kept = Vec::new();
    for take in takes {
        let facts = take.graph.facts();
        if !take.cue.captions.is_empty() || (!take.cue.is_hidden && !facts.is_subset(&known)) {
            kept.push(take);
        }
        known.extend(facts);
    }
    let mut surplus =
        kept.iter().filter(|take| take.cue.captions.is_empty()).count().saturating_sub(bounds::EXTRA_SCENES);
    kept.retain(|take| {
        let is_cut = surplus > 0 && take.cue.captions.is_empty();
        surplus -= usize::from(is_cut);
        !is_cut
    });
    kept
}

/// Marks the fault in the last scene, and says what it is. Its value is always lettered `A`.
fn conclude(graph: &mut Graph, fault: &Fault) -> String {
    let (fate, outcome) = match fault.kind {
        FaultKind::Overwritten { advanced: false, .. } => {
            graph.cut_off();
            ("lost", "nothing points at A any more, so it is never freed")
        }
        FaultKind::Overwritten { .. } | FaultKind::Unowned(Unowned::Interior) => {
            ("freed at the wrong address", "the finaliser gets an address inside A, not its start")
        }
        FaultKind::ReleasedAgain(End::Given) => ("freed twice", "A was given away, so it is freed twice"),
        FaultKind::ReleasedAgain(_) => ("freed twice", "A is freed twice"),
        FaultKind::CopyPassed { .. } => ("may be freed twice", "if C freed A, it is freed twice"),
        FaultKind::Unowned(_) => ("wrongly freed", "A is not the finaliser's to free"),
        FaultKind::UsedAfterEnd => ("freed, then used", "A is used after it was freed"),
        FaultKind::ReturnedAfterEnd => ("freed, then returned", "the caller gets a pointer to A after it was freed"),
        FaultKind::RepeatedFinaliser { same: true } => {
            ("set twice", "the entry has this finaliser already, and it runs once")
        }
        FaultKind::RepeatedFinaliser { .. } => ("replaced", "an entry has one finaliser, so this one never runs"),
        FaultKind::WrittenBack | FaultKind::FinaliserRan => return String::new(),
    };
    let is_about_entry = matches!(fault.kind, FaultKind::RepeatedFinaliser { .. });
    graph.blame(if is_about_entry { NodeKind::Owner } else { NodeKind::Value }, fate);
    outcome.to_owned()
}

/// Names values in the order in which they are asked for.
struct Letters(Vec<Serial>);

impl Letters {
    fn of(&mut self, value: Serial) -> String {
        let index = self.0.iter().position(|&known| known == value).unwrap_or_else(|| {
            self.0.push(value);
            self.0.len() - 1
        });
        let letter = char::from(b'A' + (index % 26) as u8);
        if index < 26 { letter.to_string() } else { format!("{letter}{}", index / 26) }
    }
}
