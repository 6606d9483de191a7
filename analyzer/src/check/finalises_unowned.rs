//! `finalises-unowned`.

use finalint_rules::Rule;

use super::Wording;
use super::story::Story;
use crate::domain::Mark;
use crate::flow::Unowned;

pub(super) fn tell(story: &mut Story<'_>, why: Unowned) -> Wording {
    let lender = story.function(Mark::Made);
    let (what, help) = match why {
        Unowned::Runtime => {
            ("storage that the runtime owns".to_owned(), "remove the finaliser: the runtime frees its own storage")
        }
        Unowned::Literal => ("a literal or a static buffer".to_owned(), "finalise a heap copy, such as `strdup` makes"),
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
