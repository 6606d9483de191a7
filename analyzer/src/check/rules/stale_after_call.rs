//! `stale-after-call`: C frees or replaces a copy of a value, and the finaliser still runs on the old one.

use finalint_rules::Rule;

use super::double_finalise;
use crate::StepKind;
use crate::check::case::{Case, Cases};
use crate::check::rule::{Check, Ending, Method, Plot, Wording};
use crate::check::story::Story;
use crate::domain::{End, Mark, Object, Suspicion};
use crate::flow::{Event, Fault, Interest};

pub(super) struct StaleAfterCall;

impl Check for StaleAfterCall {
    fn detect(&self, event: Event, value: &Object) -> Option<Interest> {
        let is_copied = matches!(value.suspicion(), Some(Suspicion::Copied { .. }));
        match event {
            Event::ReleasedAgain { first: End::Stale, .. } => Some(Interest::Fault(Mark::Ended)),
            // An unknown function got the address of a copy.
            Event::Released { how: End::Finalised } if is_copied => Some(Interest::Fault(Mark::Written)),
            Event::WrittenBack => Some(Interest::Note(Mark::Written)),
            Event::Unreachable(_) if is_copied && value.is_live() => Some(Interest::Note(Mark::Written)),
            _ => None,
        }
    }

    fn watches(&self, value: &Object) -> bool {
        matches!(value.suspicion(), Some(Suspicion::Copied { .. })) || value.ended() == Some(End::Stale)
    }

    /// `let mut copy = self.raw; unknown(&mut copy);` may only read the copy, so it is reported only with a sign
    /// that the call replaces the value: another path does `self.raw = copy` or gives the old value up, or the copy
    /// is a temporary, as in `unknown(&mut self.as_ptr())`, which nothing could store back.
    fn is_reported(&self, case: &Case<'_>, all: &Cases<'_>) -> bool {
        let is_same_call = |note: &Case<'_>| note.has_same_cause(case) || note.frames.last() == case.frames.last();
        case.fault.suspicion != Some(Suspicion::Copied { temporary: false })
            || !is_guessed(case.fault)
            || all.notes_for(case).any(is_same_call)
    }

    fn blames_method(&self, _: &Fault, _: Method) -> bool {
        true
    }

    fn ending(&self, fault: &Fault) -> Ending {
        match is_guessed(fault) {
            true => {
                Ending { plot: Plot::Released, label: "may be freed twice", outcome: "if C freed A, it is freed twice" }
            }
            false => double_finalise::FREED_TWICE,
        }
    }

    fn tell(&self, story: &mut Story<'_>, _: &Case<'_>, _: &Cases<'_>) -> Wording {
        let (call, act) = match is_guessed(story.fault) {
            true => (Mark::Written, "may free or replace"),
            false => (Mark::Ended, "frees or replaces"),
        };
        let function = story.function(call).unwrap_or_else(|| "C".to_owned());
        let owner = story.finalised(Mark::Finaliser);

        story.made();
        story.owned(Mark::Owned);
        story.step(call, StepKind::Freed, format!("{function} {act} the value here, through a copy"));
        story.turn();
        story.finaliser(Mark::Finaliser, "frees the old value");
        let help = match story.jump() {
            Some(jump) => format!(
                "store the new pointer from {function} in the owner, without freeing the old one, before the {jump} can leave"
            ),
            None => format!(
                "pass {function} the finalised cell itself, or store its result back before anything can return"
            ),
        };

        Wording {
            rule: Rule::StaleAfterCall,
            message: format!("{function} {act} a copy of the value, and {owner} still finalises the old one"),
            help,
        }
    }
}

/// Whether the function that got the copy is not known to have freed the value.
fn is_guessed(fault: &Fault) -> bool {
    matches!(fault.event, Event::Released { .. })
}
