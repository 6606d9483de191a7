//! `cargo xtask bench`: the lint's time and memory, against its targets.

mod editor;
mod packages;
mod process;
mod scaling;
mod skips;
mod syntax;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::corpus;
use crate::corpus::linter::{Linter, LinterArgs, Report, build_release};
use packages::Package;
use process::{Pairs, TooSlow, measure, percentile, sample};
use scaling::Dimension;
use skips::Skips;

/// The CPU time under which a package of the corpus gets no row, since starting the process is much of it.
const QUICK_SECONDS: f64 = 0.2;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to measure [default: everything]
    #[arg(value_enum)]
    measures: Vec<Measure>,
    /// How many pairs of runs each median is taken over
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    pairs: u16,
    /// In `packages` and `editor`, measure only the packages of these names, however quick they are
    #[arg(long = "package", short, value_name = "NAME", value_delimiter = ',')]
    packages: Vec<String>,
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
    /// CPU time on the 20 crates against ast-grep, peak memory, and what is skipped
    Crates,
    /// The same, with their dependencies on disk
    Dependencies,
    /// The same for single packages: five large ones, and the slow ones of the first two lists
    Packages,
    /// CPU time on the 20 crates against a bare tree-sitter parse
    Parse,
    /// Wall time on two cores against one
    Cores,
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
    /// Ten times the modules that import each other by glob
    Globs,
    /// Ten times the length of a chain of path dependencies
    Chain,
    /// Ten times the test targets
    Tests,
    /// Refusing a function with too many paths, against a cold check of openssl
    Refusal,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    if !args.only_parse.is_empty() {
        return bare_parse(&args.only_parse);
    }
    let mut bench = Bench { args, linter: Linter::new(&args.linter)?, missed: 0 };
    packages::ensure_known(&args.packages)?;
    let chosen = Some(&args.measures[..]).filter(|chosen| !chosen.is_empty());
    println!("| Measure | Result | Target | From |\n|---|---|---|---|");
    for measure in chosen.unwrap_or(Measure::value_variants()) {
        match measure {
            Measure::Crates => bench.crates_alone(),
            Measure::Dependencies => bench.crates_with_dependencies(),
            Measure::Packages => bench.packages(),
            Measure::Parse => bench.against_a_bare_parse(),
            Measure::Cores => bench.cores(),
            Measure::Editor => bench.edited()?.iter().try_for_each(|package| bench.editor(package)),
            Measure::Memory => editor::memory(&mut bench),
            Measure::Files => bench.scaling(Dimension::Files),
            Measure::Functions => bench.scaling(Dimension::Functions),
            Measure::Length => bench.scaling(Dimension::Length),
            Measure::Depth => bench.scaling(Dimension::Depth),
            Measure::Globs => bench.scaling(Dimension::Globs),
            Measure::Chain => bench.scaling(Dimension::Chain),
            Measure::Tests => bench.scaling(Dimension::Tests),
            Measure::Refusal => bench.refusal(),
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

fn ast_grep(paths: &[PathBuf]) -> Command {
    let mut command = Command::new("ast-grep");
    command.args(["scan", "--json=stream", "--no-ignore=parent", "--rule"]);
    command.arg(corpus::folder().join("ast-grep.yml")).args(paths);
    command
}

/// The most that a check may cost.
struct Target {
    /// CPU time, as a multiple of ast-grep's.
    time: f64,
    /// Peak memory, in MiB.
    memory: f64,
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

    fn is_chosen(&self, package: &Package) -> bool {
        self.args.packages.is_empty() || self.args.packages.iter().any(|name| name == package.name())
    }

    /// The packages in which edits are timed.
    fn edited(&self) -> Result<Vec<Package>> {
        let is_edited = |package: &Package| ["openssl", "glib", "mlua"].contains(&package.name());
        Ok(packages::all()?.into_iter().filter(|it| is_edited(it) && self.is_chosen(it)).collect())
    }

    fn check(&self, paths: &[impl AsRef<Path>]) -> Command {
        let mut command = self.check_with_dependencies(paths);
        command.arg("--no-deps");
        command
    }

    fn check_with_dependencies(&self, paths: &[impl AsRef<Path>]) -> Command {
        let mut command = Command::new(&self.linter.binary);
        command.args(["check", "--format=json"]).args(paths.iter().map(AsRef::as_ref));
        command
    }

    /// Counts a miss, and gives the word for it.
    fn verdict(&mut self, is_met: bool) -> &'static str {
        self.missed += usize::from(!is_met);
        if is_met { "" } else { ", MISSED" }
    }

    fn row(&mut self, name: &str, (result, target, unit): (f64, f64, &str), from: &str) {
        let verdict = self.verdict(result <= target);
        println!("| {name} | {result:.2}{unit} | at most {target}{unit}{verdict} | {from} |");
    }

    fn crates_alone(&mut self) -> Result<()> {
        let crates = self.crates()?;
        let mut check = self.check(&crates);
        let skips = Skips::of(&sample(&mut check)?.1, &crates)?;
        self.against_ast_grep("20 crates", [check, ast_grep(&crates)], &skips, Target { time: 1.0, memory: 200.0 })
    }

    fn crates_with_dependencies(&mut self) -> Result<()> {
        let vendor = self.vendor()?;
        let copy = |name: &String| corpus::copy_with_dependencies(&vendor, name);
        let copies = corpus::crates()?.iter().map(copy).collect::<Result<Vec<_>>>()?;
        let folders = copies.iter().map(|copy| copy.path().canonicalize()).collect::<Result<Vec<_>, _>>()?;
        let mut check = self.check_with_dependencies(&folders);
        let skips = Skips::of(&sample(&mut check)?.1, &folders)?;
        let target = Target { time: 2.0, memory: 400.0 };
        self.against_ast_grep("20 crates with dependencies", [check, ast_grep(&self.crates()?)], &skips, target)
    }

    fn packages(&mut self) -> Result<()> {
        let vendor = self.vendor()?;
        for package in packages::all()? {
            if !self.is_chosen(&package) {
                continue;
            }
            let folder = [package.fetch(&vendor)?];
            let mut check = self.check(&folder);
            let (first, report) = match sample(&mut check) {
                Err(error) if error.is::<TooSlow>() => {
                    println!("| {package} | {error}{} | | |", self.verdict(false));
                    continue;
                }
                sampled => sampled?,
            };
            let skips = Skips::of(&report, &folder)?;
            let is_wanted = package.is_large() || !self.args.packages.is_empty();
            if is_wanted || first.cpu > QUICK_SECONDS {
                let target = Target { time: 3.0, memory: 500.0 };
                self.against_ast_grep(&package.to_string(), [check, ast_grep(&folder)], &skips, target)?;
            }
        }
        Ok(())
    }

    /// Times a check and ast-grep. The run of the check that gave `skips` has filled the file cache.
    fn against_ast_grep(&mut self, name: &str, commands: [Command; 2], skips: &Skips, target: Target) -> Result<()> {
        let pairs = Pairs::run_warm(commands, self.args.pairs)?;
        let ([ours, theirs, ratio], memory) = (pairs.compare(|usage| usage.cpu), pairs.peak_memory());
        let results = [
            format!("{ratio:.2}× ast-grep's CPU time{}", self.verdict(ratio <= target.time)),
            format!("{memory:.0} MiB{}", self.verdict(memory <= target.memory)),
            format!("{} skipped outside tests{}", skips.outside_tests, self.verdict(skips.outside_tests == 0)),
        ];
        let target = format!("at most {}×; {} MiB; 0", target.time, target.memory);
        let from = format!("{ours:.2} s and {theirs:.2} s; {} skipped in tests", skips.in_tests);
        println!("| {name} | {} | {target} | {from} |", results.join("; "));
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

    fn editor(&mut self, package: &Package) -> Result<()> {
        let (name, package) = (package.name(), package.fetch(&self.vendor()?)?);
        let latencies = editor::latencies(&self.linter.binary, &package)?;
        let cold = (0..self.args.pairs).map(|_| Ok(measure(&mut self.check(&[&package]))?.wall));
        let cold = percentile(cold.collect::<Result<_>>()?, 50);
        let (edits, edit) = (latencies.len(), percentile(latencies, 95));
        let from = format!("{:.1} ms over {edits} edits, and {:.0} ms", edit * 1e3, cold * 1e3);
        let name = format!("{name}: 95th percentile of an edit against a cold check");
        self.row(&name, (edit / cold, 0.1, "×"), &from);
        Ok(())
    }

    fn scaling(&mut self, dimension: Dimension) -> Result<()> {
        let (scratch, noun) = (tempfile::tempdir()?, dimension.noun());
        let sizes = [10 * dimension.base(), dimension.base()];
        let folders = sizes.map(|size| scratch.path().join(size.to_string()));
        let mut checks = folders.each_ref().map(|folder| self.check(&[folder]));
        for ((size, folder), check) in sizes.into_iter().zip(&folders).zip(&mut checks) {
            dimension.write(size, folder)?;
            // An analysis that gives up would scale very well.
            let (_, report) = sample(check)?;
            let (findings, skipped) = (report.findings.len(), report.skipped.len());
            if (findings, skipped) != (1, 0) {
                self.missed += 1;
                println!("| {size} {noun} | {findings} findings, {skipped} skipped | 1 and 0, MISSED | |");
            }
        }
        let pairs = Pairs::run_warm(checks, self.args.pairs)?;
        let name = format!("{} {noun} against {}", sizes[0], sizes[1]);
        let [large, small, ratio] = pairs.compare(|usage| usage.cpu);
        let from = format!("{large:.3} s and {small:.3} s");
        self.row(&format!("{name}: CPU time"), (ratio, 12.0, "×"), &from);
        let [large, small, ratio] = pairs.compare(|usage| usage.memory);
        let from = format!("{large:.0} MiB and {small:.0} MiB");
        self.row(&format!("{name}: peak memory"), (ratio, 12.0, "×"), &from);
        Ok(())
    }

    fn refusal(&mut self) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        scaling::write_tangle(scratch.path())?;
        let mut check = self.check(&[scratch.path()]);
        let name = format!("Refusing {} independent branches", scaling::BRANCHES);
        let (_, Report { findings, skipped }) = sample(&mut check)?;
        let (findings, refused) = (findings.len(), skipped.iter().filter(|skip| skips::is_for_limit(skip)).count());
        if (findings, refused) != (1, 1) {
            self.missed += 1;
            println!("| {name} | {findings} findings, {refused} refused | 1 and 1, MISSED | |");
        }
        let pairs = Pairs::run([check, self.check(&[self.vendor()?.join("openssl")])], self.args.pairs)?;
        let [tangle, openssl, ratio] = pairs.compare(|usage| usage.cpu);
        let from = format!("{tangle:.2} s and {openssl:.2} s");
        self.row(&format!("{name}: CPU time against a check of openssl"), (ratio, 1.0, "×"), &from);
        Ok(())
    }
}
