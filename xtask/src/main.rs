//! Commands that measure finalint.

mod generate;
mod polyml;

use clap::Parser;

#[derive(Parser)]
enum Command {
    /// Compare the lint with the execution of generated programs
    Generated(generate::Args),
    /// Compare cvol with Poly/ML on generated sequences of operations
    Polyml(polyml::Args),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Generated(args) => generate::run(&args),
        Command::Polyml(args) => polyml::run(&args),
    }
}
