//! A film laid out from first shot to last, with each shot's place in the user's code.

use rustc_hash::FxHashMap;

use crate::Location;
use crate::base::files::Span;
use crate::domain::{At, Object, Serial, Snapshot};
use crate::flow::Engine;

/// An operation in code that the user can read.
struct Spot {
    span: Span,
    location: Location,
    line: usize,
}

/// A frame whose code the user can read: its depth, and an index into `Reel::spots`.
type Level = (usize, usize);

pub(super) struct Reel<'f> {
    pub(super) shots: Vec<&'f Snapshot>,
    spots: Vec<Spot>,
    /// For each shot, the frames that are under way, outermost first.
    stacks: Vec<Vec<Level>>,
    /// The same for the operation at which the film stops, which has no shot.
    ending: Vec<Level>,
    /// How deep that operation is.
    pub(super) last_depth: usize,
}

impl<'f> Reel<'f> {
    pub(super) fn new(engine: &Engine<'_>, shots: Vec<&'f Snapshot>, last: At) -> Reel<'f> {
        let program = engine.program;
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
        let chain: Vec<_> = engine.sites.chain(last).collect();
        let ending: Vec<_> = (1..).zip(&chain).filter_map(|(depth, point)| level(depth, point.written.span)).collect();

        // A call's shot is taken when it returns, so the calls under way are found by going backwards.
        let mut stack = ending.clone();
        let stacks = shots.iter().rev().map(|shot| {
            stack.retain(|level| level.0 < shot.depth);
            stack.extend(level(shot.depth, shot.written.span));
            stack.clone()
        });
        let mut stacks: Vec<_> = stacks.collect();
        stacks.reverse();
        Reel { shots, spots, stacks, ending, last_depth: chain.len() }
    }

    fn locations(&self, stack: &[Level]) -> Vec<Location> {
        stack.iter().map(|level| self.spots[level.1].location.clone()).collect()
    }

    pub(super) fn code(&self, shot: usize) -> Vec<Location> {
        self.locations(&self.stacks[shot])
    }

    pub(super) fn last_code(&self) -> Vec<Location> {
        self.locations(&self.ending)
    }

    /// The frame in which the code at `location` is running, if it is.
    pub(super) fn level_at(&self, shot: usize, location: &Location) -> Option<Level> {
        self.stacks[shot].iter().copied().rfind(|level| self.spots[level.1].location == *location)
    }

    /// The operation that the frame at `depth` is in the middle of.
    pub(super) fn operation(&self, shot: usize, depth: usize) -> Option<Span> {
        self.stacks[shot].iter().find(|level| level.0 == depth).map(|level| self.spots[level.1].span)
    }

    /// The last shot of the operation that the frame is running at `shot`.
    pub(super) fn end_of_operation(&self, shot: usize, level: Level) -> usize {
        let goes_on = |shot: usize| self.stacks.get(shot).is_some_and(|stack| stack.contains(&level));
        (shot..).find(|&shot| !goes_on(shot + 1)).unwrap_or(shot)
    }

    /// Whether the frame is still on the same line at `shot`.
    fn is_on_line(&self, shot: usize, (depth, spot): Level) -> bool {
        let place = |spot: usize| (self.spots[spot].line, &self.spots[spot].location.path);
        self.stacks.get(shot).is_some_and(|stack| stack.iter().any(|now| now.0 == depth && place(now.1) == place(spot)))
    }

    /// The last shot before the frame leaves the line that it is on at `shot`.
    pub(super) fn end_of_line(&self, shot: usize, level: Level) -> usize {
        (shot..).find(|&shot| !self.is_on_line(shot + 1, level)).unwrap_or(shot)
    }

    /// The shot's own frame, if the user can read its code.
    fn own_level(&self, shot: usize) -> Option<Level> {
        self.stacks[shot].last().copied().filter(|level| level.0 == self.shots[shot].depth)
    }

    pub(super) fn ends_line(&self, shot: usize) -> bool {
        self.own_level(shot).is_some_and(|level| !self.is_on_line(shot + 1, level))
    }

    /// Whether the shot is on a function's first line, which only names its arguments.
    pub(super) fn is_entering(&self, shot: usize) -> bool {
        self.own_level(shot).is_some_and(|level| {
            let before = (0..shot).rfind(|&shot| !self.is_on_line(shot, level));
            before.is_none_or(|before| self.shots[before].depth < level.0)
        })
    }

    /// Whether the shot is the first in which some value is seen to have ended.
    pub(super) fn is_finalising(&self, shot: usize) -> bool {
        let ended = self.shots[shot].state.objects().filter(|(_, object)| object.ended().is_some());
        let was_live = |serial| self.object(shot - 1, serial).is_some_and(|object| object.ended().is_none());
        shot > 0 && ended.into_iter().any(|(_, object)| was_live(object.serial()))
    }

    pub(super) fn object(&self, shot: usize, serial: Serial) -> Option<&'f Object> {
        self.shots[shot].state.objects().map(|(_, object)| object).find(|object| object.serial() == serial)
    }

    /// The shot from which on `test` holds of the object, the last time that it comes to hold.
    pub(super) fn onset(&self, serial: Serial, test: impl Fn(&Object) -> bool) -> Option<usize> {
        let seen = (0..self.shots.len()).rev().filter_map(|shot| Some((shot, test(self.object(shot, serial)?))));
        seen.skip_while(|seen| !seen.1).take_while(|seen| seen.1).last().map(|seen| seen.0)
    }
}
