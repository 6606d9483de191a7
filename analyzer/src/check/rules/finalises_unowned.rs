//! `finalises-unowned`: a finaliser runs on a value that is not its to free.

use finalint_rules::Rule;

use super::double_finalise;
use crate::check::case::{Case, Cases, Root};
use crate::check::rule::{Check, Ending, Method, Plot, Wording};
use crate::check::story::Story;
use crate::domain::{End, Mark, Object};
use crate::flow::{Event, Fault, Interest, Unowned};

pub(super) struct FinalisesUnowned;

impl Check for FinalisesUnowned {
    fn detect(&self, event: Event, value: &Object) -> Option<Interest> {
        why(event).map(|_| Interest::Fault(if value.is_owned() { Mark::Owned } else { Mark::Finaliser }))
    }

    fn root(&self, case: &Case<'_>, all: &Cases<'_>) -> Option<Root> {
        let frames = is_stolen(case.fault).then(|| all.places.frames(case.fault.marks[Mark::Ended]))?;
        Some(Root { rule_at_cause: Some(Rule::FinalisesUnowned), ..Root::among(frames) })
    }

    fn blames_method(&self, fault: &Fault, _: Method) -> bool {
        is_stolen(fault)
    }

    fn ending(&self, fault: &Fault) -> Ending {
        match why(fault.event) {
            Some(Unowned::Interior) => WRONG_ADDRESS,
            _ => Ending { plot: Plot::Released, label: "wrongly freed", outcome: "A is not the finaliser's to free" },
        }
    }

    fn tell(&self, story: &mut Story<'_>, _: &Case<'_>, _: &Cases<'_>) -> Wording {
        if is_stolen(story.fault) {
            return double_finalise::released_by_hand(story, End::Given);
        }
        let why = why(story.fault.event).expect("nothing else is detected");
        let lender = story.function(Mark::Made);
        let (what, help) = match why {
            Unowned::Runtime => {
                ("storage that the runtime owns".to_owned(), "remove the finaliser: the runtime frees its own storage")
            }
            Unowned::Literal => {
                ("a literal or a static buffer".to_owned(), "finalise a heap copy, such as `strdup` makes")
            }
            Unowned::Variable => (
                "the address of a variable".to_owned(),
                "finalise a heap copy, or keep the address in something that does not free it",
            ),
            Unowned::Interior => (
                "an address inside another block".to_owned(),
                "finalise the start of the block, and keep this address in a plain pointer",
            ),
            Unowned::Lent => (
                lender.map_or("a pointer that is only borrowed".to_owned(), |lender| {
                    format!("a pointer that {lender} only lends")
                }),
                "take a reference or a copy of your own first, or keep the pointer in something that does not free it",
            ),
        };
        story.made();
        story.owned(Mark::Owned);
        story.finaliser(Mark::Finaliser, "frees what is not its own");
        Wording {
            rule: Rule::FinalisesUnowned,
            message: format!("{} finalises {what}", story.finalised(Mark::Finaliser)),
            help: help.to_owned(),
        }
    }
}

pub(super) const WRONG_ADDRESS: Ending = Ending {
    plot: Plot::Released,
    label: "freed at the wrong address",
    outcome: "the finaliser gets an address inside A, not its start",
};

/// Whether the owner had a reference of its own to a lent value, until something else used that up.
fn is_stolen(fault: &Fault) -> bool {
    fault.event == Event::FinalisedUnowned(Unowned::Lent) && fault.marks[Mark::Ended].is_set()
}

fn why(event: Event) -> Option<Unowned> {
    match event {
        Event::FinalisedUnowned(why) => Some(why),
        // `Doc(shelf_top(shelf))` owns a pointer that `shelf_free` frees too. The mistake is to own what C only
        // lent, so this is not reported as `double-finalise`. Test: `drop_shapes/lent_by_c_body`.
        Event::ReleasedAgain { is_lent: true, .. } => Some(Unowned::Lent),
        _ => None,
    }
}
