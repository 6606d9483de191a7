//! `overwritten-by-call` and `overwritten-by-assignment`, which differ only in who writes.

use finalint_rules::Rule;

use super::Wording;
use super::story::Story;
use crate::StepKind;
use crate::base::symbol::{Sym, sym};
use crate::domain::{At, Mark};
use crate::index::AdtId;

/// `ran` is where a volatile's finaliser ran, if that was seen.
pub(super) fn tell(
    story: &mut Story<'_>,
    by_c: bool,
    advanced: bool,
    field: Option<(AdtId, Sym)>,
    ran: Option<At>,
) -> Wording {
    let program = story.program;
    let owner = field.map(|(adt, _)| program.symbols.text(program.adts[adt].name));
    let cell = match (field, &owner) {
        (Some((adt, name)), Some(owner))
            if program.variants(adt).iter().flat_map(|variant| &variant.fields).any(|own| own.name == name)
                && !program.is_model(adt) =>
        {
            format!("`{owner}.{}`", program.symbols.text(name))
        }
        (Some((adt, name)), Some(owner))
            if name != sym::EMPTY && name.as_position().is_none() && !program.is_model(adt) =>
        {
            format!("`{}` in the C struct of `{owner}`", program.symbols.text(name))
        }
        (Some(_), Some(owner)) => format!("a cell of `{owner}`"),
        _ => story.subject(Mark::Owned).unwrap_or_else(|| "the volatile".to_owned()),
    };
    let cell = story.subject(Mark::Written).filter(|_| !by_c).unwrap_or(cell);
    let writer = story.function(Mark::Written).unwrap_or_else(|| if by_c { "C" } else { "this assignment" }.to_owned());
    let destructor = story.function(Mark::Finaliser).unwrap_or_else(|| "its destructor".to_owned());

    story.made();
    story.owned(Mark::Owned);
    story.step(Mark::Addressed, StepKind::Addressed, "the address of its cell is taken here".to_owned());
    let (act, outcome) = match advanced {
        true => ("advances", "frees an address inside the block"),
        false => ("overwrites", "gets only what the cell holds by then"),
    };
    story.step(Mark::Written, StepKind::Overwritten, format!("{writer} {act} the cell here"));
    match ran.filter(|_| !advanced) {
        Some(at) => story.step_at(at, StepKind::FinaliserRuns, format!("the finaliser runs here and {outcome}")),
        None => story.finaliser(Mark::Finaliser, outcome),
    }
    story.rely_on(story.fault.marks[Mark::Finaliser]);
    if !advanced {
        story.rely_on(story.fault.marks[Mark::Seen]);
    }

    let message = match advanced {
        true => format!("{writer} advances {cell}, so its finaliser frees the wrong address"),
        false => format!("{writer} overwrites {cell} while it is finalised, so the old value is never freed"),
    };
    let help = match (advanced, by_c, field.is_some()) {
        (true, ..) => "advance a separate cursor, and leave the finalised cell at the start of the block".to_owned(),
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
