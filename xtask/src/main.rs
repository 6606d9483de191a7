//! Commands that measure finalint.

mod bench;
mod corpus;
mod generate;
mod polyml;
mod seeds;

use clap::Parser;

#[derive(Parser)]
enum Command {
    /// Measure the lint's time and memory against its targets
    Bench(bench::Args),
    /// Lint the pinned crates and compare the findings with the committed list
    Corpus(corpus::Args),
    /// Compare the lint with the execution of generated programs
    Generated(generate::Args),
    /// Compare cvol with Poly/ML on generated sequences of operations
    Polyml(polyml::Args),
    /// Plant faults in the pinned crates and report the share that the lint finds
    Seeds(seeds::Args),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Bench(args) => bench::run(&args),
        Command::Corpus(args) => corpus::run(&args),
        Command::Generated(args) => generate::run(&args),
        Command::Polyml(args) => polyml::run(&args),
        Command::Seeds(args) => seeds::run(&args),
    }
}
