//! Finds finalisers that will be handed the wrong value. Source text and settings go in, findings
//! come out, and nothing here does I/O.

mod api;
mod base;
mod check;
mod coverage;
mod domain;
mod explain;
mod fix;
mod flow;
mod foreign;
mod index;
mod input;
mod ir;
mod lower;
mod picture;
mod report;
mod session;
mod suppress;
mod syntax;
#[doc(hidden)]
pub mod trial;

pub use base::cancel::{Cancellation, Cancelled};
pub use coverage::{
    Account, CalledFunction, Coverage, Demand, Destructor, DropType, Evidence, Loss, Parameters, Reason, Symbol,
    UnreadCode,
};
pub use index::IndexCache;
pub use input::{Crate, Dependency, Edition, Fetched, Package, Settings, Sources, Unreadable};
pub use picture::{Node, NodeKind, Picture, Scene};
pub use report::{
    Alias, Assumption, Belief, Confidence, Edit, Finding, Fix, Inference, Location, Report, Skip, Step, StepKind,
};
pub use session::Session;
pub use suppress::{Suppression, suppressions};
