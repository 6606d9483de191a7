//! The abstract interpreter: a worklist fixpoint over sets of states, made anew for each query.
//!
//! | Part | Works on | Can |
//! |---|---|---|
//! | `transfer` | A [`Context`] | Change one state, or split it. It cannot run code. |
//! | `interpreter` | An [`Interpreter`] | Run a body, and call another through its summary |
//! | `language`, `c`, `intrinsic`, `opening`, `overwrite` | Either | Give one construct its meaning |
//! | `query` | An [`Environment`] | Make an interpreter, ask it one thing, and return the answer |
//!
//! What happens to a value is an [`Event`]. The [`Observer`] says which events are faults.

mod c;
mod context;
mod environment;
mod event;
mod graph;
mod interpreter;
mod intrinsic;
mod language;
mod meter;
mod notes;
mod opening;
mod overwrite;
mod query;
mod reads;
mod recorder;
mod skip;
mod stack;
mod strategy;
mod summaries;
mod summary;
mod transfer;

use smallvec::SmallVec;

use crate::domain::{State, Val};

pub(crate) use environment::{Environment, OwnerFacts, Reachable};
pub(crate) use event::{
    Dependence, Displacement, Escape, Event, Fault, Interest, Mismatch, Observer, Survivor, Unowned, Usage, WatcherId,
};
pub(crate) use graph::CallGraph;
pub(crate) use notes::{Basis, LostValue, MadeCall, Notes};
pub(crate) use query::c_function::{CTrial, try_c_function};
pub(crate) use query::entry::{Run, Start, general_start, run_entry};
pub(crate) use query::holders::{releases_field, uses_field};
pub(crate) use query::instances::{Left, default_instance, escaped_instances, instances_after, vet_instance};
pub(crate) use query::loans::{loan_of_field, loans_by};
pub(crate) use query::study::study_owners;
pub(crate) use reads::{Memo, Read, Reads, ReadsId, Stale};
pub(crate) use recorder::Record;
pub(crate) use strategy::{Drops, Merge, Opening, Strategy};
pub(crate) use summaries::Summaries;

/// The states in which an operation can end, each with its result.
type Outcomes = SmallVec<[(State, Val); 2]>;

fn one(state: State, value: Val) -> Outcomes {
    let mut outcomes = Outcomes::new();
    outcomes.push((state, value));
    outcomes
}
