//! `overwritten-by-call` and `overwritten-by-assignment`: a finalised cell is written, and its old value
//! is lost. They differ only in who writes.

use finalint_rules::Rule;

use super::finalises_unowned;
use crate::StepKind;
use crate::base::symbol::sym;
use crate::check::case::{Case, Cases};
use crate::check::rule::{Check, Ending, Method, Plot, Wording};
use crate::check::story::Story;
use crate::domain::{Mark, Object, Suspicion};
use crate::flow::{Displacement, Event, Fault, Interest};

pub(super) struct Overwritten;

impl Check for Overwritten {
    fn detect(&self, event: Event, value: &Object) -> Option<Interest> {
        match event {
            Event::Unreachable(Some(_)) if value.is_live() && !value.is_shared() => {
                Some(Interest::Fault(Mark::Written))
            }
            Event::FinalisedInside(_) => Some(Interest::Fault(Mark::Written)),
            // No fault by itself. It lets the trace of the leak end where the finaliser runs on the new value.
            Event::FinaliserRuns if value.is_rewritten() => Some(Interest::Note(Mark::Written)),
            _ => None,
        }
    }

    fn watches(&self, value: &Object) -> bool {
        matches!(value.suspicion(), Some(Suspicion::Displaced { .. }))
    }

    fn blames_method(&self, fault: &Fault, method: Method) -> bool {
        write(fault).and_then(|write| write.field).is_some_and(|(holder, _)| holder == method.of)
    }

    /// The caller of `unsafe fn set_raw(&mut self, raw: *mut T)` may have to free the old value first.
    fn may_be_precondition(&self, fault: &Fault) -> bool {
        write(fault).is_some_and(|write| !write.by_c)
    }

    fn is_cured_by_emptying(&self, fault: &Fault) -> bool {
        matches!(fault.event, Event::Unreachable(_))
    }

    fn ending(&self, fault: &Fault) -> Ending {
        match fault.event {
            Event::FinalisedInside(_) => finalises_unowned::WRONG_ADDRESS,
            _ => Ending {
                plot: Plot::Lost,
                label: "lost",
                outcome: "nothing points at A any more, so it is never freed",
            },
        }
    }

    fn tell(&self, story: &mut Story<'_>, case: &Case<'_>, all: &Cases<'_>) -> Wording {
        let Displacement { by_c, field } = write(case.fault).expect("each of these faults is about a write");
        let advanced = matches!(case.fault.event, Event::FinalisedInside(_));
        let ran =
            all.notes_for(case).find(|note| note.has_same_cause(case)).map(|note| note.fault.marks[Mark::Finaliser]);
        let program = story.program;
        let owner = field.map(|(adt, _)| program.symbols.text(program.adts[adt].name));
        let is_own_field = field.is_some_and(|(adt, name)| {
            program.variants(adt).iter().flat_map(|variant| &variant.fields).any(|own| own.name == name)
                && !program.is_model(adt)
        });
        let is_slot = field.is_none() && !story.is_volatile(Mark::Owned);
        let cell = match (field, &owner) {
            _ if is_slot => "a slot".to_owned(),
            (Some((_, name)), Some(owner)) if is_own_field => format!("`{owner}.{}`", program.symbols.text(name)),
            (Some((adt, name)), Some(owner))
                if name != sym::EMPTY && name.as_position().is_none() && !program.is_model(adt) =>
            {
                format!("`{}` in the C struct of `{owner}`", program.symbols.text(name))
            }
            (Some(_), Some(owner)) => format!("a cell of `{owner}`"),
            _ => story.subject(Mark::Owned).unwrap_or_else(|| "the volatile".to_owned()),
        };
        let cell = story.subject(Mark::Written).filter(|_| !by_c).unwrap_or(cell);
        let writer =
            story.function(Mark::Written).unwrap_or_else(|| if by_c { "C" } else { "this assignment" }.to_owned());
        let destructor = story.function(Mark::Finaliser).unwrap_or_else(|| "its destructor".to_owned());

        story.made();
        match story.function(Mark::Owned).filter(|_| is_slot) {
            Some(maker) => story.step(Mark::Owned, StepKind::Finalised, format!("{maker} gives the slot a destructor")),
            None => story.owned(Mark::Owned),
        }
        story.step(Mark::Addressed, StepKind::Addressed, "the address of its cell is taken here".to_owned());
        let (act, outcome) = match advanced {
            true => ("advances", "frees an address inside the block"),
            false => ("overwrites", "gets only what the cell holds by then"),
        };
        story.step(Mark::Written, StepKind::Overwritten, format!("{writer} {act} the cell here"));
        story.turn();
        match ran.filter(|_| !advanced) {
            Some(at) => story.step_at(at, StepKind::FinaliserRuns, format!("the finaliser runs here and {outcome}")),
            None => story.finaliser(Mark::Finaliser, outcome),
        }

        let message = match advanced {
            true => format!("{writer} advances {cell}, so its finaliser frees the wrong address"),
            false => format!("{writer} overwrites {cell} while it is finalised, so the old value is never freed"),
        };
        let help = match (advanced, by_c, field.is_some()) {
            (true, ..) => {
                "advance a separate cursor, and leave the finalised cell at the start of the block".to_owned()
            }
            _ if is_slot => format!("fetch the old value and free it before {writer} stores another"),
            _ if let Some(jump) = story.jump() => {
                format!("free the old value before the {jump} can leave, or give it an owner of its own at once")
            }
            // The call in the `Drop` may free the whole struct, as `av_frame_free` does, so it is not named.
            // Test: `tests/cli/advice.rs`.
            (_, _, true) if !is_own_field => format!(
                "release what {cell} holds first, with the function that frees that one value and not the whole struct"
            ),
            (_, true, false) => {
                format!("let {writer} overwrite a `copy()` of the volatile, and finalise the copy afterwards")
            }
            (_, true, true) => format!(
                "release the old value with {destructor} before the call, or let {writer} fill a new owner and assign that"
            ),
            (_, false, false) => "free the old value first, or put the new one in a volatile of its own".to_owned(),
            (_, false, true) => format!(
                "release the old value with {destructor} first, or assign a whole new owner so that the old one is dropped"
            ),
        };
        Wording { rule: if by_c { Rule::OverwrittenByCall } else { Rule::OverwrittenByAssignment }, message, help }
    }
}

fn write(fault: &Fault) -> Option<Displacement> {
    match fault.event {
        Event::Unreachable(write) => write,
        Event::FinalisedInside(write) => Some(write),
        _ => None,
    }
}
