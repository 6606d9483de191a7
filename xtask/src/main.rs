//! Commands that measure finalint.

mod bench;
mod bugs;
mod by_path;
mod corpus;
mod generate;
mod inference;
mod mistakes;
mod moves;
mod packs;
mod polyml;
mod seeds;

use clap::Parser;

#[derive(Parser)]
enum Command {
    /// Measure the lint's time and memory against its targets
    Bench(bench::Args),
    /// Lint published versions that have a known bug, and report which bugs are found
    Bugs(bugs::Args),
    /// Check that a fault planted in rocksdb is found with its -sys crate as a path dependency too
    ByPath(by_path::Args),
    /// Lint the pinned crates and compare the findings with the committed ones
    Corpus(corpus::Args),
    /// Compare the lint with the execution of generated programs
    Generated(generate::Args),
    /// Infer contracts for the pinned crates with the packs off, and compare them with the packs
    Inference(inference::Args),
    /// Plant mistakes in the example binding, confirm each with valgrind, and check that the lint finds it
    Mistakes(mistakes::Args),
    /// Check that the lint moves and drops values when rustc does, on generated programs
    Moves(moves::Args),
    /// Compare the built-in contracts with the source of the libraries that crates bundle
    Packs(packs::Args),
    /// Compare cvol with Poly/ML on generated sequences of operations
    Polyml(polyml::Args),
    /// Plant faults in the pinned crates and report the share that the lint finds
    Seeds(seeds::Args),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Bench(args) => bench::run(&args),
        Command::Bugs(args) => bugs::run(&args),
        Command::ByPath(args) => by_path::run(&args),
        Command::Corpus(args) => corpus::run(&args),
        Command::Generated(args) => generate::run(&args),
        Command::Inference(args) => inference::run(&args),
        Command::Mistakes(args) => mistakes::run(&args),
        Command::Moves(args) => moves::run(&args),
        Command::Packs(args) => packs::run(&args),
        Command::Polyml(args) => polyml::run(&args),
        Command::Seeds(args) => seeds::run(&args),
    }
}
