//! Finds the snapshot that each step of a trace speaks of.
//!
//! A line may run many times on the way to a fault, so a step is looked for near the snapshot in which
//! the fault's value changes as the step says.

use super::timeline::Timeline;
use crate::check::{Plot, ending};
use crate::domain::Suspicion;
use crate::flow::Fault;
use crate::{Location, Step, StepKind};

/// A moment of the recording.
pub(super) struct Moment {
    pub(super) snapshot: usize,
    pub(super) code: Vec<Location>,
    pub(super) captions: Vec<String>,
    /// Frames deeper than this have returned.
    pub(super) depth: usize,
    /// Whether it is left out even if it shows something new. One that has a caption is drawn all the same.
    pub(super) is_hidden: bool,
    /// Whether an owner has just been made, and may not be in a variable yet.
    pub(super) makes_owner: bool,
    /// Whether the pointer that outlives its owner has been handed out by now.
    pub(super) has_survivor: bool,
}

impl Moment {
    pub(super) fn silent(timeline: &Timeline<'_>, snapshot: usize) -> Moment {
        let (depth, is_hidden) = (timeline.snapshots[snapshot].depth, timeline.is_entering(snapshot));
        let (code, captions) = (timeline.code(snapshot), Vec::new());
        Moment { snapshot, code, captions, depth, is_hidden, makes_owner: false, has_survivor: false }
    }

    /// The heap of `snapshot`, under the line of `step` even if that is not the one that is running.
    fn telling(timeline: &Timeline<'_>, snapshot: usize, step: &Step) -> Moment {
        let mut moment = Moment::silent(timeline, snapshot);
        match moment.code.iter().position(|running| timeline.is_same_line(running, &step.location)) {
            Some(level) => moment.code.truncate(level + 1),
            None => moment.code = vec![step.location.clone()],
        }
        moment.captions.push(step.message.clone());
        moment
    }
}

/// The moments in order. The last is the fault.
pub(super) struct Moments {
    pub(super) moments: Vec<Moment>,
}

/// A step of the trace and its innermost location. A step inside a C body, such as "`renew` does so here", is no
/// event of its own: it only gives the step before it a deeper location.
struct Told<'a> {
    step: &'a Step,
    place: &'a Location,
}

impl Moments {
    pub(super) fn new(timeline: &Timeline<'_>, fault: &Fault, trace: &[Step]) -> Option<Moments> {
        if matches!(ending(fault).plot, Plot::Expired | Plot::Leaked | Plot::Outlived) {
            return Moments::in_order(timeline, fault, trace);
        }
        let mut events = events(trace);
        let last = events.pop()?;
        let value = fault.serial;
        let born = timeline.onset(value, |_| true).unwrap_or(0);
        let ended = timeline.onset(value, |object| object.ended().is_some());
        let suspected = timeline.onset(value, |object| object.suspicion().is_some());
        let used = timeline.onset(value, |object| object.suspicion() == Some(Suspicion::Used));
        let end_of_film = timeline.snapshots.len().checked_sub(1)?;

        let find_before =
            |limit: usize, place| (0..=limit).rev().find_map(|at| Some((at, timeline.level_at(at, place)?)));
        // The write or the first release: all that prepares the fault comes before it.
        let turning = events.iter().find(|event| !is_preparation(event.step.kind)).and_then(|event| {
            let onset = if event.step.kind == StepKind::Overwritten { suspected } else { ended.or(suspected) }?;
            let (snapshot, level) = find_before(onset, event.place).unwrap_or((onset, (0, 0)));
            let is_in_model = timeline.snapshots[snapshot].depth > level.0 && level.0 > 0;
            let finish = event.step.kind == StepKind::Overwritten && is_in_model;
            Some(if finish { timeline.end_of_line(snapshot, level) } else { snapshot })
        });
        let last_snapshot = match ending(fault).plot {
            Plot::Lost => turning,
            Plot::Returned => ended,
            Plot::Used => used,
            Plot::Released | Plot::Registered | Plot::Expired | Plot::Leaked | Plot::Outlived => None,
        };
        let limit = turning.or(last_snapshot).unwrap_or(end_of_film);

        let mut moments: Vec<Moment> = Vec::new();
        let mut next_owner = born;
        for Told { step, place } in events {
            let find_from = |from: usize| (from..=limit).find_map(|at| Some((at, timeline.level_at(at, place)?)));
            let found = match step.kind {
                StepKind::Made | StepKind::GivenUp => find_from(born),
                StepKind::Finalised => find_from(next_owner).or_else(|| find_before(limit, place)),
                StepKind::Addressed => find_before(limit, place),
                _ => None,
            };
            let mut moment = match found {
                // By the end of its line a new value is in its variable, unless the line goes on to the fault.
                Some((snapshot, level)) => match timeline.end_of_line(snapshot, level) {
                    end if end < limit || step.kind == StepKind::Addressed => Moment::silent(timeline, end.min(limit)),
                    _ => Moment::silent(timeline, timeline.end_of_operation(snapshot, level).min(limit)),
                },
                // The value was there before the entry point was called.
                None if is_preparation(step.kind) => {
                    let snapshot = (born..limit).find(|&snapshot| timeline.ends_line(snapshot)).unwrap_or(limit);
                    let snapshot = if moments.is_empty() {
                        snapshot.min(limit.saturating_sub(1)).max(born.min(limit))
                    } else {
                        snapshot
                    };
                    Moment { code: vec![place.clone()], ..Moment::silent(timeline, snapshot) }
                }
                None => Moment::silent(timeline, limit),
            };
            // C calls back after the entry point has returned, when no line of that is running.
            if moment.code.is_empty() {
                moment.code.push(step.location.clone());
            }
            // A second owner may be made by the same line, so the search goes on after the first.
            if step.kind == StepKind::Finalised && found.is_some() {
                (next_owner, moment.makes_owner) = (moment.snapshot + 1, true);
            }
            moment.captions.push(step.message.clone());
            match moments.iter_mut().find(|known| known.snapshot == moment.snapshot && known.code == moment.code) {
                Some(known) => {
                    known.captions.append(&mut moment.captions);
                    known.makes_owner |= moment.makes_owner;
                }
                None => moments.push(moment),
            }
        }
        moments.sort_by_key(|moment| moment.snapshot);

        let mut moment = match last_snapshot {
            Some(snapshot) => Moment::silent(timeline, snapshot),
            None => {
                let depth = if timeline.last_depth == 0 { usize::MAX } else { timeline.last_depth };
                Moment { code: timeline.last_code(), depth, ..Moment::silent(timeline, end_of_film) }
            }
        };
        if !moment.code.contains(&last.step.location) {
            moment.code = vec![last.step.location.clone()];
        }
        moment.captions.push(last.step.message.clone());
        moments.push(moment);
        Some(Moments { moments })
    }

    /// For a fault whose steps do not change the value, such as a call that only reads it. Each step is the first run
    /// of its code since the value was made.
    fn in_order(timeline: &Timeline<'_>, fault: &Fault, trace: &[Step]) -> Option<Moments> {
        let plot = ending(fault).plot;
        let end = timeline.snapshots.len().checked_sub(1)?;
        let is_drawn = |step: &&Step| match step.kind {
            StepKind::Called | StepKind::Branched | StepKind::Inferred => false,
            // The release in a leak's trace is on another path.
            StepKind::Freed => plot != Plot::Leaked,
            _ => true,
        };
        let mut steps: Vec<_> = trace.iter().filter(is_drawn).collect();
        let ends_it = |step: &&Step| plot != Plot::Leaked || step.kind == StepKind::Lost;
        let last = steps.pop_if(|step| ends_it(step));
        // A signature does not run, so what is said of it joins the last scene.
        let is_run = last.is_some_and(|last| last.kind == StepKind::FinaliserRuns);
        let signature = steps.pop_if(|step| is_run && step.kind == StepKind::Returned);

        let born = timeline.onset(fault.serial, |_| true).unwrap_or(0);
        let first_run = |step: &Step| (born..=end).find_map(|at| Some((at, timeline.level_at(at, &step.location)?)));
        let mut runs: Vec<_> = steps.into_iter().map(|step| (step, first_run(step))).collect();
        // A trace says where a value is given up before what has read it, whichever came first.
        runs.sort_by_key(|&(step, run)| (step.kind != StepKind::Made, run.map_or(end, |run| run.0)));

        let mut moments: Vec<Moment> = Vec::new();
        let mut shown = born;
        for (index, &(step, run)) in runs.iter().enumerate() {
            if let Some((at, level)) = run {
                // By the end of its line a value is in its variable, unless the line goes on to the next step or the leak.
                let next =
                    runs[index + 1..].iter().find(|next| !timeline.is_same_line(&step.location, &next.0.location));
                let next = next.and_then(|next| Some(next.1?.0)).or((plot == Plot::Leaked).then_some(end));
                shown = shown.max(match timeline.end_of_line(at, level) {
                    line_end if next.is_some_and(|next| next <= line_end) => timeline.end_of_operation(at, level),
                    line_end => line_end,
                });
            }
            let has_survivor = plot == Plot::Outlived && step.kind != StepKind::Made;
            let mut moment = Moment { has_survivor, ..Moment::telling(timeline, shown, step) };
            match moments.last_mut().filter(|known| known.snapshot == shown && known.code == moment.code) {
                Some(known) => {
                    known.captions.append(&mut moment.captions);
                    known.has_survivor |= has_survivor;
                }
                None => moments.push(moment),
            }
        }
        let mut moment = match last {
            Some(step) => Moment::telling(timeline, end, step),
            None => Moment { captions: vec!["nothing has released it".to_owned()], ..Moment::silent(timeline, end) },
        };
        if last.is_some_and(|step| timeline.last_code().contains(&step.location)) {
            moment.code = timeline.last_code();
        }
        moment.captions.splice(..0, signature.map(|step| step.message.clone()));
        moments.push(Moment { has_survivor: plot == Plot::Outlived, ..moment });
        Some(Moments { moments })
    }
}

fn is_preparation(kind: StepKind) -> bool {
    matches!(kind, StepKind::Made | StepKind::Finalised | StepKind::Addressed | StepKind::GivenUp)
}

/// Calls are left out, since each scene shows the calls that are under way. So are steps that change nothing.
fn events(trace: &[Step]) -> Vec<Told<'_>> {
    let mut events: Vec<Told<'_>> = Vec::new();
    for step in trace.iter().filter(|step| {
        !matches!(step.kind, StepKind::Called | StepKind::Branched | StepKind::Returned | StepKind::Inferred)
    }) {
        let is_in_c = step.location.path.extension().is_some_and(|end| end == "c" || end == "h");
        match events.last_mut() {
            Some(call) if is_in_c && call.step.kind == step.kind => call.place = &step.location,
            _ => events.push(Told { step, place: &step.location }),
        }
    }
    events
}
