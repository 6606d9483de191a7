//! `finalint server`, driven by a small client.

mod client;
mod protocol;
#[path = "../cli/sandbox.rs"]
mod sandbox;
