//! `use-after-finalise`: a value is used, or returned, after its owner is finalised.

use finalint_rules::Rule;

use super::double_finalise;
use crate::StepKind;
use crate::check::case::{Case, Cases, Places, Root, parting};
use crate::check::dangling::Dangling;
use crate::check::rule::{Check, Ending, Plot, Wording};
use crate::check::story::Story;
use crate::domain::{End, Mark, Object};
use crate::flow::{Event, Fault, Interest};

pub(super) struct UseAfterFinalise;

impl Check for UseAfterFinalise {
    fn detect(&self, event: Event, value: &Object) -> Option<Interest> {
        match event {
            Event::UsedAfterEnd | Event::ReachedAfterEnd => Some(Interest::Fault(Mark::Used)),
            Event::Returned if value.ended() == Some(End::Finalised) => Some(Interest::Fault(Mark::Ended)),
            _ => None,
        }
    }

    fn watches(&self, value: &Object) -> bool {
        value.ended().is_some()
    }

    fn is_reported(&self, case: &Case<'_>, all: &Cases<'_>) -> bool {
        if case.fault.event == Event::Returned {
            // If some caller uses or frees the dangling result, that finding shows more, and this one is left out.
            let is_after_end = |other: &&Case<'_>| {
                matches!(other.fault.event, Event::UsedAfterEnd | Event::ReachedAfterEnd)
                    || double_finalise::first_end(other.fault).is_some()
            };
            let mut ends = all
                .faults
                .iter()
                .filter(is_after_end)
                .flat_map(|other| all.places.frames(other.fault.marks[Mark::Ended]));
            return !ends.any(|frame| frame.written == case.frames[0].written);
        }
        // On another path the same mistake frees the value twice, and that is reported.
        let mistakes = [Mark::Ended, Mark::Owned].map(|mark| case.fault.marks[mark]);
        !all.beside(case).any(|other| mistakes.contains(&other.fault.cause()))
            && !double_finalise::follows_from_two_owners(case.fault, all)
    }

    fn root(&self, case: &Case<'_>, all: &Cases<'_>) -> Option<Root> {
        // `kept.push(word.0)` keeps the pointers of owners that die. If one is used and another is freed again, that
        // line is the one mistake. Test: `reach/one_copy_reported_twice`.
        let held = all.places.frames(case.fault.marks[Mark::Held]);
        let is_freed_again =
            |other: &Case<'_>| double_finalise::first_end(other.fault).is_some() && other.frames.last() == held.last();
        if all.faults.iter().any(is_freed_again) {
            return Some(Root::among(held));
        }
        if !is_freed_by_hand(all.places, case.fault) {
            return Dangling::of(all.places, case.fault).map(Dangling::root);
        }
        // A function that frees a value and then uses it is wrong whoever calls it.
        let floor = parting(&all.places.frames(case.fault.marks[Mark::Ended]), &case.frames)?;
        Some(Root { floor, ..Root::among(case.frames.clone()) })
    }

    fn ending(&self, fault: &Fault) -> Ending {
        match fault.event {
            Event::Returned => Ending {
                plot: Plot::Returned,
                label: "freed, then returned",
                outcome: "the caller gets a pointer to A after it was freed",
            },
            _ => Ending { plot: Plot::Used, label: "freed, then used", outcome: "A is used after it was freed" },
        }
    }

    fn tell(&self, story: &mut Story<'_>, _: &Case<'_>, all: &Cases<'_>) -> Wording {
        let is_by_hand = is_freed_by_hand(all.places, story.fault);
        if let Some(freer) = story.function(Mark::Ended).filter(|_| is_by_hand && story.has(Mark::Used)) {
            return freed_by_hand(story, &freer);
        }
        let owner = story.finalised(Mark::Ended);
        let dangling = Dangling::of(all.places, story.fault);
        story.made();
        story.owned(Mark::Owned);
        story.finaliser(Mark::Ended, "frees the value");
        Dangling::step(story);

        let user = story.function(Mark::Used);
        let is_returned = story.fault.event == Event::Returned;
        if !is_returned {
            let step = user.as_ref().map_or("it is used here".to_owned(), |user| format!("{user} uses it here"));
            story.step(Mark::Used, StepKind::Used, step);
        }
        let message = match user {
            _ if is_returned => format!("{owner} is finalised before a pointer to its value is returned"),
            Some(user) => format!("{user} uses a value after {owner} is finalised"),
            None => format!("a value is used after {owner} is finalised"),
        };
        let help = match dangling {
            Some(dangling) => dangling.help(story),
            None if is_returned => "return the owner, or give up its ownership first".to_owned(),
            None if story.is_volatile(Mark::Ended) => {
                "keep the owner alive until after the last use, or make the copy with `copy()`, which does".to_owned()
            }
            None => format!("keep {owner} alive until after the last use, or copy the value before it is dropped"),
        };
        Wording { rule: Rule::UseAfterFinalise, message, help }
    }
}

fn is_freed_by_hand(places: Places<'_>, fault: &Fault) -> bool {
    places.sites.chain(fault.marks[Mark::Ended]).all(|point| places.drop_of(&point).is_none())
}

/// Words the use of an owner's value that no finaliser has freed, but a call of `freer`.
fn freed_by_hand(story: &mut Story<'_>, freer: &str) -> Wording {
    let user = story.function(Mark::Used).unwrap_or_else(|| "this".to_owned());
    story.made();
    story.owned(Mark::Owned);
    story.step(Mark::Ended, StepKind::Freed, format!("{freer} frees the value here"));
    story.turn();
    story.step(Mark::Used, StepKind::Used, format!("{user} uses it here"));
    Wording {
        rule: Rule::UseAfterFinalise,
        message: format!("{user} uses a value after {freer} has freed it"),
        help: format!("do not use the value once {freer} has had it: read what you need before that call"),
    }
}
