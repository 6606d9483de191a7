//! `finalint server`, driven by a small client.

mod actions;
mod client;
mod diagnostics;
mod protocol;
#[path = "../cli/sandbox.rs"]
mod sandbox;
