//! The faults of a whole package, as the rules compare them.

use finalint_rules::Rule;

use super::rules;
use crate::domain::{At, Point, Sites};
use crate::flow::Fault;
use crate::foreign::Inferred;
use crate::index::{AdtId, CrateRole, FnId, Program};
use crate::ir::{Holder, Source};
use crate::lower::Lowered;

/// The code, and the places in it that the faults name.
#[derive(Clone, Copy)]
pub(crate) struct Places<'a> {
    pub(crate) program: &'a Program,
    pub(crate) sites: &'a Sites,
    pub(crate) bodies: &'a Lowered,
    pub(crate) inferred: &'a Inferred,
}

/// A fault, the entry point that met it, and the calls from there to its cause.
pub(crate) struct Case<'a> {
    /// Its position among all that were given.
    pub(crate) number: usize,
    pub(crate) entry: FnId,
    pub(crate) fault: &'a Fault,
    /// Outermost first, and never empty.
    pub(crate) frames: Vec<Point>,
    /// The outermost of the frames that can be blamed.
    pub(crate) floor: usize,
}

/// The calls that lead to the mistake behind a fault's cause.
pub(crate) struct Root {
    /// Outermost first.
    pub(crate) frames: Vec<Point>,
    /// The outermost of them that can be blamed.
    pub(crate) floor: usize,
    /// The rule that the fault breaks at its cause, if the finding has another.
    pub(crate) rule_at_cause: Option<Rule>,
}

impl Root {
    /// A mistake that may be any of the frames'.
    pub(crate) fn among(frames: Vec<Point>) -> Root {
        Root { frames, floor: 0, rule_at_cause: None }
    }

    /// A mistake of the last frame, whoever calls it.
    pub(crate) fn at(frames: Vec<Point>) -> Root {
        Root { floor: frames.len().saturating_sub(1), ..Root::among(frames) }
    }
}

pub(crate) struct Cases<'a> {
    pub(crate) places: Places<'a>,
    pub(crate) faults: Vec<Case<'a>>,
    pub(crate) notes: Vec<Case<'a>>,
}

impl<'a> Cases<'a> {
    /// Leaves out a fault that lies wholly in the models, or that needs one answer to an open question, such as
    /// whether an unread macro returns.
    pub(super) fn new(places: Places<'a>, faults: &[(FnId, &'a Fault)]) -> Cases<'a> {
        let mut cases = Cases { places, faults: Vec::new(), notes: Vec::new() };
        for (number, &(entry, fault)) in faults.iter().enumerate() {
            let other = rules::check_of(fault).other_cause(fault).map(|mark| places.frames(fault.marks[mark]));
            let frames = std::cmp::max_by_key(other.unwrap_or_default(), places.frames(fault.cause()), Vec::len);
            if frames.is_empty() {
                continue;
            }
            let case = Case { number, entry, fault, frames, floor: 0 };
            if fault.is_note() {
                cases.notes.push(case);
            } else if !places.program.cfgs.rests_on_toss(&fault.cfg) {
                cases.faults.push(case);
            }
        }
        cases
    }

    /// The faults that the same entry point met, this one among them.
    pub(crate) fn beside(&self, case: &Case<'_>) -> impl Iterator<Item = &Case<'a>> {
        self.faults.iter().filter(move |other| other.entry == case.entry)
    }

    /// The notes that the case's own rule has kept.
    pub(crate) fn notes_for(&self, case: &Case<'_>) -> impl Iterator<Item = &Case<'a>> {
        self.notes.iter().filter(move |note| note.fault.watcher == case.fault.watcher)
    }
}

impl Case<'_> {
    pub(crate) fn has_same_cause(&self, other: &Case<'_>) -> bool {
        (self.entry, self.fault.cause()) == (other.entry, other.fault.cause())
    }
}

impl Places<'_> {
    pub(super) fn source(&self, point: &Point) -> Option<Source> {
        point.body.map(|body| self.bodies.source(body))
    }

    pub(crate) fn function(&self, point: &Point) -> Option<FnId> {
        self.source(point)?.function()
    }

    /// The type whose `Drop` the point is in.
    pub(crate) fn drop_of(&self, point: &Point) -> Option<AdtId> {
        match self.source(point)? {
            Source::Function(id) if self.program.is_drop(id) => self.program.self_adt(id),
            _ => None,
        }
    }

    /// What is dropped at the point, if it is the end of a scope or a jump out of one.
    pub(crate) fn dropped_at(&self, point: &Point) -> Option<Holder> {
        self.bodies.get(point.body?).dropped_at(point.written)
    }

    /// The frames of a site that are in Rust which the user can see, outermost first.
    pub(crate) fn frames(&self, at: At) -> Vec<Point> {
        let program = self.program;
        let is_visible = |point: &Point| {
            !program.is_model_file(point.written.span.file)
                && match self.source(point) {
                    Some(Source::Function(id) | Source::Closure(id)) => {
                        program.functions[id].role != CrateRole::Model || self.sites.chain(at).count() == 1
                    }
                    Some(Source::C(_)) => false,
                    None => true,
                }
        };
        let mut frames = Vec::new();
        let mut c = None;
        // A volatile's finaliser is called inside a model, which the user cannot see. So such a C call is moved out
        // to the nearest visible frame, and the trace can name the function there.
        for point in self.sites.chain(at).collect::<Vec<_>>().into_iter().rev() {
            let is_in_c = matches!(self.source(&point), Some(Source::C(_)));
            c = c.filter(|_| frames.is_empty()).or(point.c.filter(|_| !is_in_c));
            if is_visible(&point) {
                frames.push(Point { c, ..point });
            }
        }
        frames.reverse();
        frames
    }
}

/// The level of the innermost call in which both events happen. Each is given by its frames.
pub(crate) fn parting(one: &[Point], other: &[Point]) -> Option<usize> {
    let level = one.iter().zip(other).position(|(one, other)| one.written != other.written)?;
    (one[level].body == other[level].body).then_some(level)
}
