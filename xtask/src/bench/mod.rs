//! `cargo xtask bench`: the lint's time and memory, against its targets.

mod editor;
mod process;
mod scaling;
mod syntax;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::corpus;
use crate::corpus::linter::{Linter, LinterArgs, build_release};
use process::{Pairs, measure, percentile};
use scaling::Dimension;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to measure [default: everything]
    #[arg(value_enum)]
    measures: Vec<Measure>,
    /// How many pairs of runs each median is taken over
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    pairs: u16,
    /// A folder that already holds the vendored corpus
    #[arg(long, value_name = "PATH")]
    vendor: Option<PathBuf>,
    #[command(flatten)]
    linter: LinterArgs,
    /// Be the bare parse of these folders
    #[arg(long, hide = true, num_args = 1..)]
    only_parse: Vec<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Measure {
    /// CPU time on the 20 crates against ast-grep, and peak memory
    Crates,
    /// CPU time on the 20 crates against a bare tree-sitter parse
    Parse,
    /// Wall time on two cores against one
    Cores,
    /// CPU time on the whole vendor folder against ast-grep, and peak memory
    Vendor,
    /// From an edit to its diagnostics, against a cold check
    Editor,
    /// The server's memory over 2,000 edits
    Memory,
    /// Ten times the files
    Files,
    /// Ten times the functions
    Functions,
    /// Ten times one function's length
    Length,
    /// Ten times the call depth
    Depth,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    if !args.only_parse.is_empty() {
        return bare_parse(&args.only_parse);
    }
    let mut bench = Bench { args, linter: Linter::new(&args.linter)?, missed: 0 };
    let chosen = Some(&args.measures[..]).filter(|chosen| !chosen.is_empty());
    println!("| Measure | Result | Target | From |\n|---|---|---|---|");
    for measure in chosen.unwrap_or(Measure::value_variants()) {
        match measure {
            Measure::Crates => bench.against_ast_grep("20 crates", &bench.crates()?, 0.8, 200.0),
            Measure::Parse => bench.against_a_bare_parse(),
            Measure::Cores => bench.cores(),
            Measure::Vendor => bench.against_ast_grep("Vendor folder", &[bench.vendor()?], 0.4, 500.0),
            Measure::Editor => ["openssl", "glib"].iter().try_for_each(|name| bench.editor(name)),
            Measure::Memory => editor::memory(&mut bench),
            Measure::Files => bench.scaling(Dimension::Files),
            Measure::Functions => bench.scaling(Dimension::Functions),
            Measure::Length => bench.scaling(Dimension::Length),
            Measure::Depth => bench.scaling(Dimension::Depth),
        }?;
    }
    ensure!(bench.missed == 0, "targets missed: {}", bench.missed);
    Ok(())
}

fn bare_parse(folders: &[PathBuf]) -> Result<()> {
    let mut rust = syntax::Rust::new()?;
    for folder in folders {
        for file in syntax::rust_files(folder)? {
            rust.parse(&fs::read(file)?)?;
        }
    }
    Ok(())
}

struct Bench<'a> {
    args: &'a Args,
    linter: Linter,
    missed: usize,
}

impl Bench<'_> {
    fn vendor(&self) -> Result<PathBuf> {
        let folder = self.args.vendor.clone().map_or_else(corpus::fetch, Ok)?;
        folder.canonicalize().with_context(|| format!("cannot find {}", folder.display()))
    }

    fn crates(&self) -> Result<Vec<PathBuf>> {
        let vendor = self.vendor()?;
        Ok(corpus::crates()?.iter().map(|name| vendor.join(name)).collect())
    }

    fn check(&self, paths: &[impl AsRef<Path>]) -> Command {
        let mut command = Command::new(&self.linter.binary);
        command.args(["check", "--format=json", "--no-deps"]).args(paths.iter().map(AsRef::as_ref));
        command
    }

    fn row(&mut self, name: &str, (result, target, unit): (f64, f64, &str), from: &str) {
        let verdict = if result <= target { "" } else { ", MISSED" };
        self.missed += usize::from(!verdict.is_empty());
        println!("| {name} | {result:.2}{unit} | at most {target}{unit}{verdict} | {from} |");
    }

    fn against_ast_grep(&mut self, name: &str, paths: &[PathBuf], time: f64, memory: f64) -> Result<()> {
        let mut ast_grep = Command::new("ast-grep");
        ast_grep.args(["scan", "--json=stream", "--no-ignore=parent", "--rule"]);
        ast_grep.arg(corpus::folder().join("ast-grep.yml")).args(paths);
        let pairs = Pairs::run([self.check(paths), ast_grep], self.args.pairs)?;
        let [ours, theirs, ratio] = pairs.compare(|usage| usage.cpu);
        let from = format!("{ours:.2} s and {theirs:.2} s");
        self.row(&format!("{name}: CPU time against ast-grep"), (ratio, time, "×"), &from);
        self.row(&format!("{name}: peak memory"), (pairs.peak_memory(), memory, " MiB"), "the worst run");
        Ok(())
    }

    fn against_a_bare_parse(&mut self) -> Result<()> {
        let crates = self.crates()?;
        let mut parse = Command::new(build_release("xtask")?);
        parse.args(["bench", "--only-parse"]).args(&crates);
        let pairs = Pairs::run([self.check(&crates), parse], self.args.pairs)?;
        let [ours, theirs, ratio] = pairs.compare(|usage| usage.cpu);
        println!("| 20 crates: CPU time against a bare parse | {ratio:.2}× | | {ours:.2} s and {theirs:.2} s |");
        Ok(())
    }

    fn cores(&mut self) -> Result<()> {
        let check = self.check(&self.crates()?);
        let pinned = ["0,1", "0"].map(|cores| {
            let mut taskset = Command::new("taskset");
            taskset.args(["--cpu-list", cores]).arg(check.get_program()).args(check.get_args());
            taskset
        });
        let [two, one, ratio] = Pairs::run(pinned, self.args.pairs)?.compare(|usage| usage.wall);
        let from = format!("{two:.2} s and {one:.2} s");
        self.row("20 crates: wall time on two cores against one", (ratio, 0.6, "×"), &from);
        Ok(())
    }

    fn editor(&mut self, name: &str) -> Result<()> {
        let package = self.vendor()?.join(name);
        let latencies = editor::latencies(&self.linter.binary, &package)?;
        let cold = (0..self.args.pairs).map(|_| Ok(measure(&mut self.check(&[&package]))?.wall));
        let cold = percentile(cold.collect::<Result<_>>()?, 50);
        let (edits, edit) = (latencies.len(), percentile(latencies, 95));
        let from = format!("{:.1} ms over {edits} edits, and {:.0} ms", edit * 1e3, cold * 1e3);
        let name = format!("{name}: 95th percentile of an edit against a cold check");
        self.row(&name, (edit / cold, 0.2, "×"), &from);
        Ok(())
    }

    fn scaling(&mut self, dimension: Dimension) -> Result<()> {
        let (scratch, noun) = (tempfile::tempdir()?, dimension.noun());
        let sizes = [10 * dimension.base(), dimension.base()];
        let folders = sizes.map(|size| scratch.path().join(size.to_string()));
        for (size, folder) in sizes.into_iter().zip(&folders) {
            dimension.write(size, folder)?;
            // An analysis that gives up would scale very well.
            let report = self.linter.check(folder)?;
            let (findings, skipped) = (report.findings.len(), report.skipped.len());
            if (findings, skipped) != (1, 0) {
                self.missed += 1;
                println!("| {size} {noun} | {findings} findings, {skipped} skipped | 1 and 0, MISSED | |");
            }
        }
        let pairs = Pairs::run(folders.each_ref().map(|it| self.check(&[it])), self.args.pairs)?;
        let name = format!("{} {noun} against {}", sizes[0], sizes[1]);
        let [large, small, ratio] = pairs.compare(|usage| usage.cpu);
        let from = format!("{large:.3} s and {small:.3} s");
        self.row(&format!("{name}: CPU time"), (ratio, 12.0, "×"), &from);
        let [large, small, ratio] = pairs.compare(|usage| usage.memory);
        let from = format!("{large:.0} MiB and {small:.0} MiB");
        self.row(&format!("{name}: peak memory"), (ratio, 12.0, "×"), &from);
        Ok(())
    }
}
