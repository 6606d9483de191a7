//! A recording laid out from first snapshot to last, with each snapshot's place in the user's code.

use rustc_hash::FxHashMap;

use crate::Location;
use crate::base::files::Span;
use crate::domain::{At, Object, Serial, Snapshot};
use crate::flow::Environment;

/// An operation in code that the user can read.
struct Spot {
    span: Span,
    location: Location,
    line: usize,
}

/// A frame whose code the user can read: its depth, and an index into `Timeline::spots`.
type Level = (usize, usize);

pub(super) struct Timeline<'f> {
    pub(super) snapshots: Vec<&'f Snapshot>,
    spots: Vec<Spot>,
    /// For each snapshot, the frames that are under way, outermost first.
    stacks: Vec<Vec<Level>>,
    /// The same for the operation at which the recording stops, which has no snapshot.
    ending: Vec<Level>,
    /// How deep that operation is.
    pub(super) last_depth: usize,
}

impl<'f> Timeline<'f> {
    pub(super) fn new(env: &Environment<'_>, snapshots: Vec<&'f Snapshot>, last: At) -> Timeline<'f> {
        let program = env.program;
        let (mut spots, mut known) = (Vec::new(), FxHashMap::default());
        let mut line_ends = FxHashMap::default();
        let mut level = |depth: usize, span: Span| {
            let spot = known.entry(span).or_insert_with(|| {
                let location = program.files.locate(span).filter(|_| !program.is_model_file(span.file))?;
                let file = program.files.current(span).file;
                let ends: &Vec<usize> = line_ends
                    .entry(file)
                    .or_insert_with(|| memchr::memchr_iter(b'\n', program.files.text(file).as_bytes()).collect());
                spots.push(Spot { span, line: ends.partition_point(|&end| end < location.range.start), location });
                Some(spots.len() - 1)
            });
            spot.map(|spot| (depth, spot))
        };
        let chain: Vec<_> = env.sites.chain(last).collect();
        let ending: Vec<_> = (1..).zip(&chain).filter_map(|(depth, point)| level(depth, point.written.span)).collect();

        // A call's snapshot is taken when it returns, so the calls under way are found by going backwards.
        let mut stack = ending.clone();
        let stacks = snapshots.iter().rev().map(|snapshot| {
            stack.retain(|level| level.0 < snapshot.depth);
            stack.extend(level(snapshot.depth, snapshot.written.span));
            stack.clone()
        });
        let mut stacks: Vec<_> = stacks.collect();
        stacks.reverse();
        Timeline { snapshots, spots, stacks, ending, last_depth: chain.len() }
    }

    fn locations(&self, stack: &[Level]) -> Vec<Location> {
        stack.iter().map(|level| self.spots[level.1].location.clone()).collect()
    }

    pub(super) fn code(&self, snapshot: usize) -> Vec<Location> {
        self.locations(&self.stacks[snapshot])
    }

    pub(super) fn last_code(&self) -> Vec<Location> {
        self.locations(&self.ending)
    }

    /// The frame in which the code at `location` is running, if it is.
    pub(super) fn level_at(&self, snapshot: usize, location: &Location) -> Option<Level> {
        self.stacks[snapshot].iter().copied().rfind(|level| self.spots[level.1].location == *location)
    }

    /// Whether the code at `running`, which is on some snapshot's stack, shares its line with that at `other`.
    pub(super) fn is_same_line(&self, running: &Location, other: &Location) -> bool {
        let line =
            |location: &Location| self.spots.iter().find(|spot| spot.location == *location).map(|spot| spot.line);
        running.path == other.path && line(running) == line(other)
    }

    /// The operation that the frame at `depth` is in the middle of.
    pub(super) fn operation(&self, snapshot: usize, depth: usize) -> Option<Span> {
        self.stacks[snapshot].iter().find(|level| level.0 == depth).map(|level| self.spots[level.1].span)
    }

    /// The last snapshot of the operation that the frame is running at `snapshot`.
    pub(super) fn end_of_operation(&self, snapshot: usize, level: Level) -> usize {
        let goes_on = |snapshot: usize| self.stacks.get(snapshot).is_some_and(|stack| stack.contains(&level));
        (snapshot..).find(|&snapshot| !goes_on(snapshot + 1)).unwrap_or(snapshot)
    }

    /// Whether the frame is still on the same line at `snapshot`.
    fn is_on_line(&self, snapshot: usize, (depth, spot): Level) -> bool {
        let place = |spot: usize| (self.spots[spot].line, &self.spots[spot].location.path);
        self.stacks
            .get(snapshot)
            .is_some_and(|stack| stack.iter().any(|now| now.0 == depth && place(now.1) == place(spot)))
    }

    /// The last snapshot before the frame leaves the line that it is on at `snapshot`.
    pub(super) fn end_of_line(&self, snapshot: usize, level: Level) -> usize {
        (snapshot..).find(|&snapshot| !self.is_on_line(snapshot + 1, level)).unwrap_or(snapshot)
    }

    /// The snapshot's own frame, if the user can read its code.
    fn own_level(&self, snapshot: usize) -> Option<Level> {
        self.stacks[snapshot].last().copied().filter(|level| level.0 == self.snapshots[snapshot].depth)
    }

    pub(super) fn ends_line(&self, snapshot: usize) -> bool {
        self.own_level(snapshot).is_some_and(|level| !self.is_on_line(snapshot + 1, level))
    }

    /// Whether the snapshot is on a function's first line, which only names its arguments.
    pub(super) fn is_entering(&self, snapshot: usize) -> bool {
        self.own_level(snapshot).is_some_and(|level| {
            let before = (0..snapshot).rfind(|&snapshot| !self.is_on_line(snapshot, level));
            before.is_none_or(|before| self.snapshots[before].depth < level.0)
        })
    }

    /// Whether the snapshot is the first in which some value is seen to have ended.
    pub(super) fn is_finalising(&self, snapshot: usize) -> bool {
        let ended = self.snapshots[snapshot].state.objects().filter(|(_, object)| object.ended().is_some());
        let was_live = |serial| self.object(snapshot - 1, serial).is_some_and(|object| object.ended().is_none());
        snapshot > 0 && ended.into_iter().any(|(_, object)| was_live(object.serial()))
    }

    pub(super) fn object(&self, snapshot: usize, serial: Serial) -> Option<&'f Object> {
        self.snapshots[snapshot].state.objects().map(|(_, object)| object).find(|object| object.serial() == serial)
    }

    /// The snapshot from which on `test` holds of the object, the last time that it comes to hold.
    pub(super) fn onset(&self, serial: Serial, test: impl Fn(&Object) -> bool) -> Option<usize> {
        let seen = (0..self.snapshots.len())
            .rev()
            .filter_map(|snapshot| Some((snapshot, test(self.object(snapshot, serial)?))));
        seen.skip_while(|seen| !seen.1).take_while(|seen| seen.1).last().map(|seen| seen.0)
    }
}
