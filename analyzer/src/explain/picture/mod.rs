//! Turns the recording of a fault into a [`Picture`].
//!
//! [`timeline`] says where in the user's code each snapshot was taken, [`moments`] finds the snapshots
//! that the trace speaks of, [`heap`] puts together what the frames of a moment each know, and
//! [`sketch`] reads the models' objects as the user thinks of them, into a [`graph`]. This file
//! chooses what to show.

mod graph;
mod heap;
mod moments;
mod sketch;
mod timeline;

use rustc_hash::FxHashSet;

use crate::base::bounds;
use crate::check::{Ending, Plot, ending};
use crate::domain::{Mark, Object, Recording, Serial, Snapshot};
use crate::flow::{Environment, Fault, Run};
use crate::{NodeKind, Picture, Scene, Step};
use graph::Graph;
use heap::WholeHeap;
use moments::{Moment, Moments};
use sketch::Sketch;
use timeline::Timeline;

/// A moment that may become a scene.
struct Draft {
    moment: Moment,
    graph: Graph,
}

/// `run` is that of the entry point that is known to have the fault, made again with its states recorded.
pub(crate) fn of(env: &Environment<'_>, run: &Run, known: &Fault, trace: &[Step]) -> Option<Picture> {
    let fault = run.faults.iter().find(|fault| fault.is_same(known))?;
    let timeline = timeline_of(env, fault, run);
    let moments = Moments::new(&timeline, fault, trace)?;

    let mut drafts = drafts_of(env, &timeline, fault, moments);
    let cells: FxHashSet<_> = drafts.iter().flat_map(|draft| draft.graph.holders()).collect();
    drafts.iter_mut().for_each(|draft| draft.graph.keep_around(&cells));
    if ending(fault).plot == Plot::Lost {
        end_at_finaliser(&mut drafts);
    }
    let mut letters = Letters(drafts.last()?.graph.focus_value().into_iter().collect());
    let mut drafts = select(drafts);
    let outcome = conclude(&mut drafts.last_mut()?.graph, fault);
    let scene = |Draft { moment, graph }| Scene {
        code: moment.code,
        captions: moment.captions,
        nodes: graph.finish(&mut letters),
    };
    // A lazy value has no node until something looks at it, so an early scene may be empty.
    Some(Picture { scenes: drafts.into_iter().map(scene).filter(|scene| !scene.nodes.is_empty()).collect(), outcome })
}

/// A value can be lost before its finaliser runs, and then the recording goes on along the same path to its end.
fn timeline_of<'f>(env: &Environment<'_>, fault: &'f Fault, run: &'f Run) -> Timeline<'f> {
    let snapshots = fault.recording.snapshots();
    let is_displaced = |object: &Object| object.serial() == fault.serial && object.suspicion().is_some();
    if ending(fault).plot == Plot::Lost
        && let Some(&last) = snapshots.last()
        && snapshots.iter().any(|snapshot| snapshot.state.objects().any(|(_, object)| is_displaced(object)))
    {
        let mut ends = run.snapshots.iter().rev().take(bounds::EXTRA_LINES).map(Recording::snapshots);
        let goes_on =
            |longer: &Vec<&Snapshot>| longer.get(snapshots.len() - 1).is_some_and(|&it| std::ptr::eq(it, last));
        if let Some(longer) = ends.find(goes_on) {
            return Timeline::new(env, longer, fault.cause());
        }
    }
    let last = match ending(fault).plot {
        Plot::Lost | Plot::Used | Plot::Registered => fault.cause(),
        Plot::Expired => fault.marks[Mark::Used],
        Plot::Leaked => fault.marks[Mark::Left].or(fault.cause()),
        Plot::Outlived => fault.marks[Mark::Ended].or(fault.cause()),
        Plot::Released | Plot::Returned => fault.marks[Mark::Finaliser].or(fault.marks[Mark::Used]),
    };
    Timeline::new(env, snapshots, last)
}

/// The heap at each moment of the trace, and at the end of each line between them.
fn drafts_of(env: &Environment<'_>, timeline: &Timeline<'_>, fault: &Fault, moments: Moments) -> Vec<Draft> {
    let mut moments = moments.moments;
    let (first, last) =
        (moments.first().map_or(0, |moment| moment.snapshot), moments.last().map_or(0, |moment| moment.snapshot));
    let told: FxHashSet<_> = moments.iter().map(|moment| moment.snapshot).collect();
    // Between handing out the pointer and dropping its owner, the unseen caller does nothing.
    let handed_out = moments.iter().find(|moment| moment.has_survivor).map_or(last, |moment| moment.snapshot);
    let between = (first..handed_out).filter(|&snapshot| timeline.ends_line(snapshot) && !told.contains(&snapshot));
    let later = (last + 1..timeline.snapshots.len())
        .filter(|&snapshot| ending(fault).plot == Plot::Lost && timeline.is_finalising(snapshot));
    // A temporary copy may hold the value only until the call that it is made for.
    let before =
        told.iter().filter_map(|snapshot| snapshot.checked_sub(1)).filter(|&snapshot| !timeline.ends_line(snapshot));
    moments.extend(before.map(|snapshot| Moment { is_hidden: true, ..Moment::silent(timeline, snapshot) }));
    moments.extend(
        between
            .take(bounds::EXTRA_LINES)
            .chain(later.take(bounds::EXTRA_LINES))
            .map(|snapshot| Moment::silent(timeline, snapshot)),
    );
    moments.sort_by_key(|moment| moment.snapshot);

    let mut heap = WholeHeap::new(env, timeline);
    let draft = |moment: Moment| {
        heap.advance_to(moment.snapshot);
        Draft { graph: Sketch::run(&heap, &moment, fault), moment }
    };
    moments.into_iter().map(draft).collect()
}

/// The last moment of a leak shows the heap as the write left it. If the recording goes on until the
/// finaliser frees what the cell holds instead, that heap is shown.
fn end_at_finaliser(drafts: &mut Vec<Draft>) {
    let Some(last) = drafts.iter().rposition(|draft| !draft.moment.captions.is_empty()) else { return };
    let mut later = drafts.split_off(last + 1);
    let place = drafts[last].moment.code.last().cloned();
    let is_run = |draft: &Draft| {
        place.as_ref().is_some_and(|place| draft.moment.code.contains(place)) && draft.graph.has_freed_successor()
    };
    if let Some(run) = later.iter().position(is_run) {
        let Draft { moment, graph } = later.swap_remove(run);
        (drafts[last].moment.code, drafts[last].graph) = (moment.code, graph);
    }
}

/// Keeps the drafts that the trace speaks of, and the last few others that show something new.
fn select(drafts: Vec<Draft>) -> Vec<Draft> {
    let mut known = FxHashSet::default();
    let mut kept = Vec::new();
    for draft in drafts {
        let facts = draft.graph.facts();
        if !draft.moment.captions.is_empty() || (!draft.moment.is_hidden && !facts.is_subset(&known)) {
            kept.push(draft);
        }
        known.extend(facts);
    }
    let mut surplus =
        kept.iter().filter(|draft| draft.moment.captions.is_empty()).count().saturating_sub(bounds::EXTRA_SCENES);
    kept.retain(|draft| {
        let is_cut = surplus > 0 && draft.moment.captions.is_empty();
        surplus -= usize::from(is_cut);
        !is_cut
    });
    kept
}

/// Marks the fault in the last scene, and says what it is. Its value is always lettered `A`.
fn conclude(graph: &mut Graph, fault: &Fault) -> String {
    let Ending { plot, label, outcome } = ending(fault);
    if matches!(plot, Plot::Lost | Plot::Leaked) {
        graph.cut_off();
    }
    graph.blame(if plot == Plot::Registered { NodeKind::Owner } else { NodeKind::Value }, label);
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
