//! Commands that measure finalint.

fn main() {}
