//! The `finalint` command.

fn main() {}
