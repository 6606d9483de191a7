//! What is known at the end of one path: a [`State`].
//!
//! A state is a heap of [`Object`]s. Each keeps five things apart: its content and its range as a
//! number, its `ownership`, its `duty`, its `relations` to other objects, and its `history`. Only this folder
//! sees their fields. Nothing here runs code.

mod aggregate;
mod duty;
mod fields;
mod footprint;
mod history;
mod instance;
mod join;
mod layout;
mod list;
mod loss;
mod novelty;
mod object;
mod ownership;
mod print;
mod range;
mod reach;
mod recording;
mod relations;
mod sameness;
mod shared;
mod slice;
mod state;
mod statics;
#[cfg(test)]
mod tests;
mod value;

pub(crate) use aggregate::Agg;
pub(crate) use duty::{Debt, Family, Registration};
pub(crate) use fields::{FieldPath, FieldPaths};
pub(crate) use footprint::Footprint;
pub(crate) use history::{At, History, Mark, Marks, Point, Site, Sites, Turn};
pub(crate) use instance::Instance;
pub(crate) use join::Force;
pub(crate) use layout::Layout;
pub(crate) use list::{List, Slot, shared_objects};
pub(crate) use loss::{Loss, Reason};
pub(crate) use novelty::Novelty;
pub(crate) use object::{Object, Origin, Serial, Status};
pub(crate) use ownership::{End, Excuse, Owner, OwnerKind, Suspicion};
pub(crate) use print::Printer;
pub(crate) use range::Range;
pub(crate) use reach::Reach;
pub(crate) use recording::{Recording, Snapshot};
pub(crate) use relations::{Masked, Need, Question, Relations, SlotName, Until};
pub(crate) use sameness::Detail;
pub(crate) use slice::Extent;
pub(crate) use state::{Latent, State, result_reg};
pub(crate) use value::{Lazy, ObjId, Ptr, RAW, SHARED, UNIQUE, Val};
