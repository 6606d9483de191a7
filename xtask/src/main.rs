//! Commands that measure finalint.

mod polyml;

use clap::Parser;

#[derive(Parser)]
enum Command {
    /// Compare cvol with Poly/ML on generated sequences of operations
    Polyml(polyml::Args),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Polyml(args) => polyml::run(&args),
    }
}
