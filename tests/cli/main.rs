//! The `finalint` binary, run as a user would.

mod sandbox;
mod usage;
