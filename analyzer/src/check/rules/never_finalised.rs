//! `never-finalised`: a value that must be released is lost with no finaliser.

use finalint_rules::Rule;

use crate::StepKind;
use crate::check::case::{Case, Cases, Places, Root};
use crate::check::rule::{Check, Ending, Plot, Wording};
use crate::check::story::Story;
use crate::domain::{Debt, End, Mark, Object, Point};
use crate::flow::{Event, Fault, Interest};
use crate::index::{Outline, Ty};

pub(super) struct NeverFinalised;

impl Check for NeverFinalised {
    fn detect(&self, event: Event, value: &Object) -> Option<Interest> {
        match event {
            Event::Leaked => Some(Interest::Fault(cause(value))),
            // Only a suspicion, so that the function is run again with what the constructors make.
            Event::ForgottenUnseen => Some(Interest::Fault(Mark::Owned)),
            // No fault. It lets the trace show the other exit, which does release the value.
            Event::Released { how } if value.is_loose() || (how != End::Finalised && value.is_due()) => {
                Some(Interest::Note(cause(value)))
            }
            Event::LeftToC => Some(Interest::Note(cause(value))),
            _ => None,
        }
    }

    fn watches(&self, value: &Object) -> bool {
        value.is_loose()
    }

    fn is_reported(&self, case: &Case<'_>, all: &Cases<'_>) -> bool {
        // On another path the same value has a fault of another rule, whose mending will be this one's too.
        let made = case.fault.marks[Mark::Made];
        let is_other_fault =
            |other: &Case<'_>| other.fault.watcher != case.fault.watcher && other.fault.marks[Mark::Made] == made;
        if case.fault.event != Event::Leaked || made.is_set() && all.beside(case).any(is_other_fault) {
            return false;
        }
        if is_discarded(all.places, case.fault) {
            return false;
        }
        // A `clone` gives the reference that it adds to its result, whose later fate may be out of sight.
        let program = all.places.program;
        let is_safe_api = |id| {
            let function = &program.functions[id];
            id != case.entry
                && program.is_public(id)
                && !function.is_unsafe
                && !program.is_model_file(function.span.file)
        };
        let mut callees = case.frames.iter().skip(1).filter_map(|frame| all.places.function(frame));
        if case.fault.debt == Debt::Retained && callees.any(is_safe_api) {
            return false;
        }
        // A type with no `Drop` may be meant for code of the package's that releases its field by hand.
        let is_released_elsewhere = |note: &Case<'_>| {
            note.fault.event != Event::LeftToC && note.entry != case.entry && note.fault.holder == case.fault.holder
        };
        let has_no_drop = case.fault.holder.is_some_and(|holder| program.adts[holder.0].drop.is_none());
        !(case.fault.is_after_return && has_no_drop && all.notes_for(case).any(is_released_elsewhere))
    }

    /// A helper such as `into_raw` or `fn make() -> *mut T` passes the duty on, so the function that loses the value is
    /// blamed, at its call of that helper.
    fn root(&self, case: &Case<'_>, all: &Cases<'_>) -> Option<Root> {
        let last_return = all.places.sites.chain(case.fault.marks[Mark::HandedUp]).last();
        let handed_up = case.frames.iter().skip_while(|frame| last_return.is_none_or(|exit| exit.body != frame.body));
        let returns_pointer = |frame: &Point| {
            let result = all.places.function(frame).map(|id| all.places.program.signature(id).result);
            result.is_some_and(|ty| match all.places.program.ty(ty) {
                // A number may be a descriptor or an address, or only C's answer.
                // Test: `lifecycle/wrappers_into_raw_to_a_reader`.
                Ty::Number => case.fault.debt == Debt::Retained || handed_up.clone().any(|other| other == frame),
                ty => matches!(ty, Ty::Pointer { .. }),
            })
        };
        let makes_holder = |frame: &Point| {
            let function = all.places.function(frame).zip(case.fault.holder);
            function.is_some_and(|(id, (adt, _))| Outline::of(all.places.program, id).result_mentions(adt))
        };
        let level = case.frames.iter().rposition(makes_holder).filter(|_| !is_lost_by_jump(all.places, case.fault));
        let level = level.or_else(|| match case.fault.debt {
            Debt::Forgotten => Some(case.frames.len() - 1),
            Debt::Unwrapped | Debt::Retained => case.frames.iter().rposition(|frame| !returns_pointer(frame)),
            _ => case.frames.iter().rposition(|frame| frame.body == case.fault.body),
        });
        Some(Root::at(case.frames[..=level.unwrap_or(0)].to_vec()))
    }

    fn ending(&self, _: &Fault) -> Ending {
        Ending { plot: Plot::Leaked, label: "lost", outcome: "nothing points at A any more, so it is never freed" }
    }

    fn tell(&self, story: &mut Story<'_>, case: &Case<'_>, all: &Cases<'_>) -> Wording {
        let fault = story.fault;
        let (maker, reader) = (story.function(Mark::Made), story.function(Mark::Shown));
        let other_exits = all.notes_for(case).filter(|note| note.has_same_cause(case)).map(|note| note.fault);
        let other_exit = other_exits.min_by_key(|other| other.event == Event::LeftToC);
        let exit = story.point(Mark::Left).filter(|_| !fault.is_after_return || fault.holder.is_none());
        let jump = exit.filter(|exit| story.is_jump(exit)).map(|exit| story.jump_word(exit.written.span));
        let field = fault
            .holder
            .filter(|_| {
                jump.is_none() && other_exit.is_none() && !matches!(fault.debt, Debt::Forgotten | Debt::Retained)
            })
            .map(|(adt, name)| {
                let (symbols, holder) = (&story.program.symbols, &story.program.adts[adt]);
                (symbols.text(holder.name).to_string(), symbols.text(name).to_string(), holder)
            });

        story.made();
        let what = match (fault.debt, &maker) {
            (Debt::Retained, _) => {
                let adder = story.function(Mark::Owed).unwrap_or_else(|| "this".to_owned());
                story.step(Mark::Owed, StepKind::Made, format!("{adder} adds a reference here"));
                format!("the reference that {adder} adds")
            }
            (Debt::Forgotten | Debt::Unwrapped, _) => {
                story.step(Mark::Owed, StepKind::GivenUp, "its owner is given up here".to_owned());
                story
                    .subject(Mark::Owed)
                    .map_or("a value that is given up".to_owned(), |it| format!("{it} is given up, and"))
            }
            (_, Some(maker)) => format!("the new value from {maker}"),
            (_, None) => "a new value".to_owned(),
        };
        if let Some(reader) = &reader {
            story.step(Mark::Shown, StepKind::Used, format!("{reader} uses the value, and does not take it"));
        }
        match other_exit {
            Some(other) if other.event == Event::LeftToC => {
                story.step_at(other.marks[Mark::Shown], StepKind::Used, "another path hands it to C here".to_owned())
            }
            Some(other) => {
                story.step_at(other.marks[Mark::Finaliser], StepKind::Freed, "another path releases it here".to_owned())
            }
            None => {}
        }
        match (&field, &jump) {
            (Some((name, field, holder)), _) => {
                let (span, message) = match holder.drop {
                    Some(drop) => {
                        (story.program.functions[drop].span, format!("this `Drop` does not release `{name}.{field}`"))
                    }
                    None => (holder.span, format!("`{name}` holds it, and has no `Drop`")),
                };
                story.push(StepKind::Lost, span, message);
            }
            (None, Some(jump)) => {
                story.step(Mark::Left, StepKind::Lost, format!("{jump} leaves early here, and loses it"))
            }
            (None, None) if exit.is_some() => {
                story.step(Mark::Left, StepKind::Lost, "the last pointer to it is lost here".to_owned())
            }
            (None, None) => {}
        }

        // An error that is checked for may be one that cannot happen, which no contract tells.
        if jump.is_some() || other_exit.is_some() {
            let place = exit.as_ref().unwrap_or(&story.primary).written.span;
            story.doubt = Some((place, "some run is assumed to take this exit".to_owned()));
        }

        let message = match &jump {
            Some(jump) => format!("{what} is not released when {jump} leaves early"),
            None if other_exit.is_some() => format!("{what} is not released on every path"),
            None => format!("{what} is never released"),
        };
        let help = match (fault.debt, field, jump, reader) {
            (Debt::Retained, _, None, _) if maker.is_some() && fault.marks[Mark::Owned].is_set() => {
                "do not add a reference to a value that comes with one".to_owned()
            }
            (_, Some((name, field, holder)), ..) if holder.drop.is_some() => {
                format!("release `{field}` in the `Drop` of `{name}`")
            }
            (_, Some((name, field, _)), ..) => format!("give `{name}` a `Drop` that releases `{field}`"),
            (Debt::Forgotten | Debt::Unwrapped, _, Some(jump), None) => {
                format!("give the owner up only after the {jump}")
            }
            (Debt::Forgotten | Debt::Unwrapped, _, None, Some(reader)) => {
                format!("keep the owner, and let it drop when {reader} has done with the value or has not taken it")
            }
            (_, _, Some(jump), _) => format!("give the value an owner at once, or release it before the {jump}"),
            _ if story.is_volatile(Mark::Left) || story.is_volatile(Mark::Held) => {
                "give the volatile a finaliser with `set_final`".to_owned()
            }
            _ => "release the value after its last use, or give it an owner that does".to_owned(),
        };
        Wording { rule: Rule::NeverFinalised, message, help }
    }
}

fn cause(value: &Object) -> Mark {
    if matches!(value.debt(), Debt::New | Debt::Unconfirmed) { Mark::Made } else { Mark::Owed }
}

fn is_lost_by_jump(places: Places<'_>, fault: &Fault) -> bool {
    let jumps = |exit: Point| exit.body.is_some_and(|body| places.bodies.get(body).jumps_at(exit.written.span));
    !fault.is_after_return && places.frames(fault.marks[Mark::Left]).pop().is_some_and(jumps)
}

/// `Box::into_raw(borrowed);` is a way to write `forget`. Test: `lifecycle/into_raw_as_forget`.
fn is_discarded(places: Places<'_>, fault: &Fault) -> bool {
    let discards = |call: &Point| call.body.is_some_and(|body| places.bodies.get(body).discards_at(call.written.span));
    // A wrapper's `into_raw` discards the result of its own `forget`, so the result has to be what is lost.
    // Test: `lifecycle/wrappers_into_raw_to_a_reader`.
    let (owed, left) = (places.frames(fault.marks[Mark::Owed]), places.frames(fault.marks[Mark::Left]));
    let Some((call, exit)) = owed.iter().zip(&left).next_back() else { return false };
    fault.debt == Debt::Unwrapped && call.written.span == exit.written.subject && discards(call)
}
