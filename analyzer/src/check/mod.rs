//! From events to findings. Each module in `rules` holds one rule: which events are its faults, which
//! line to blame, and what to say. The rest of this folder is what they share.

mod blame;
mod case;
mod dangling;
mod misuse;
mod report;
mod rule;
mod rules;
mod story;

pub(crate) use case::Places;
pub(crate) use report::{ending, findings, is_precondition, may_need_empty_cell};
pub(crate) use rule::{Ending, Plot};
pub(crate) use rules::Rules;
