//! `finalint server`, driven by a small client.

mod actions;
mod capabilities;
mod client;
mod diagnostics;
mod protocol;
#[path = "../cli/sandbox.rs"]
mod sandbox;
