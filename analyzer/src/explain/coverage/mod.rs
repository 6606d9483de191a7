//! What the last check understood: the owners, the C functions, the code that was not read, and the values that it
//! lost.

mod functions;
pub(crate) mod losses;
mod owners;
mod survey;
pub(crate) mod symbols;
mod unread;

use crate::Coverage;
use crate::session::Inspector;

pub(super) use functions::Usage;
pub(super) use survey::Survey;

pub(crate) fn of(inspector: &Inspector<'_>) -> Coverage {
    let survey = Survey::of(inspector.env);
    let usage = Usage::of(inspector, &survey);
    Coverage {
        types: owners::of(inspector, &usage),
        volatiles: survey.volatiles.iter().filter_map(|&span| inspector.env.program.files.locate(span)).collect(),
        functions: usage.functions(),
        unread: unread::of(inspector, &survey),
    }
}
