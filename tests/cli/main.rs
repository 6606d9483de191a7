//! The `finalint` binary, run as a user would.

mod adoption;
mod fixes;
mod formats;
mod inputs;
mod limits;
mod sandbox;
mod selection;
mod usage;
