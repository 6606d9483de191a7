//! `double-finalise`.

use finalint_rules::Rule;

use super::Wording;
use super::story::Story;
use crate::StepKind;
use crate::domain::{End, Mark};

pub(super) fn tell(story: &mut Story<'_>, first: End) -> Wording {
    let disarm = match story.is_volatile(Mark::Owned) {
        true => "call `clear_final`",
        false => "null the field or `mem::forget` the owner",
    };
    story.made();
    story.owned(Mark::OwnedBefore);
    story.owned(Mark::Owned);

    let (message, help) = if first != End::Finalised {
        let function = story.function(Mark::Ended).unwrap_or_else(|| "this".to_owned());
        let (act, more) = if first == End::Given {
            ("takes ownership of", ", or give it a reference of its own")
        } else {
            ("frees", "")
        };
        story.step(Mark::Ended, StepKind::Freed, format!("{function} {act} the value here"));
        story.finaliser(Mark::Finaliser, "frees it too");
        (
            format!("{function} {act} a value that {} finalises too", story.finalised(Mark::Finaliser)),
            format!("{disarm} when {function} {act} the value{more}"),
        )
    } else if let Some(keeper) = story.function(Mark::Held) {
        story.step(Mark::Held, StepKind::Finalised, format!("{keeper} keeps the value here"));
        story.finaliser(Mark::Ended, "frees the value");
        story.finaliser(Mark::Finaliser, "frees it again");
        story.step(Mark::Used, StepKind::Freed, "it is freed again here".to_owned());
        (
            format!("{keeper} takes over a value that its owner still finalises"),
            format!("{disarm} when {keeper} keeps the value, or give it one of its own"),
        )
    } else if story.fault.marks[Mark::Used].is_set() {
        let function = story.function(Mark::Used).unwrap_or_else(|| "this".to_owned());
        story.step(Mark::Held, StepKind::Finalised, "another pointer to the value is kept here".to_owned());
        story.finaliser(Mark::Ended, "frees the value");
        story.step(Mark::Used, StepKind::Freed, format!("{function} releases it again here"));
        (
            format!("{function} releases a value that {} has already finalised", story.finalised(Mark::Ended)),
            format!("leave the value to its finaliser, or {disarm} first"),
        )
    } else {
        let (one, other) = (story.finalised(Mark::Ended), story.finalised(Mark::Finaliser));
        story.step(Mark::Held, StepKind::Finalised, "the value gets another owner here".to_owned());
        story.finaliser(Mark::Ended, "frees the value");
        story.finaliser(Mark::Finaliser, "frees it again");
        match story.derived_on() {
            Some(owner) => (
                format!("the derived `Clone` of {owner} copies a pointer that its `Drop` frees"),
                "write `Clone` by hand, and duplicate the value or take another reference".to_owned(),
            ),
            None => (
                if one == other {
                    format!("the value is finalised twice, each time by {one}")
                } else {
                    format!("{one} and {other} both finalise the same value")
                },
                format!("give each owner a value or a reference of its own, or {disarm} for one of them"),
            ),
        }
    };
    Wording { rule: Rule::DoubleFinalise, message, help }
}
