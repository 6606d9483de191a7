//! The `finalint` binary, run as a user would.

mod adoption;
mod advice;
mod cargo;
mod contracts;
mod coverage;
mod debug;
mod dependencies;
mod explain;
mod fixes;
mod formats;
mod git;
mod infer;
mod inputs;
mod lifecycle;
mod limits;
mod macros;
mod modules;
mod order;
mod sandbox;
mod selection;
mod sides;
mod syntax;
mod usage;
