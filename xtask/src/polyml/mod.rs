//! Runs generated sequences of volatile operations on `cvol` and on Poly/ML, and compares the traces.

mod generate;
mod on_cvol;
mod on_polyml;
mod step;

use anyhow::{Context, Result, bail, ensure};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, thread};

/// `poly` sleeps for most of its short life, so it pays to run more of them than there are cores.
const WORKERS: usize = 8;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many sequences to compare
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..))]
    count: u64,
    /// The first sequence's seed; the others count up from it
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Print the sequence of `--seed` as Standard ML, and run nothing
    #[arg(long)]
    show: bool,
    /// Run the sequence of `--seed` on cvol, with the probe in the working directory
    #[arg(long, hide = true)]
    on_cvol: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    if args.show {
        print!("{}", on_polyml::script(&shared("prelude.sml")?, &generate::sequence(args.seed)));
        return Ok(());
    }
    if args.on_cvol {
        on_cvol::run(&generate::sequence(args.seed));
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    fs::write(folder.join("probe.c"), shared("probe.c")?)?;
    output_of(Command::new("cc").args(["-shared", "-fPIC", "probe.c", "-o", "libprobe.so"]), folder)?;

    let seeds: Vec<u64> = (0..args.count).map(|index| args.seed.wrapping_add(index)).collect();
    let shares = thread::scope(|scope| {
        let compare_all = |seeds: &[u64]| -> Result<Vec<Outcome>> {
            seeds.iter().map(|&seed| compare(seed, folder).with_context(|| format!("seed {seed}"))).collect()
        };
        let shares = seeds.chunks(seeds.len().div_ceil(WORKERS));
        let workers: Vec<_> = shares.map(|seeds| scope.spawn(move || compare_all(seeds))).collect();
        workers.into_iter().map(|worker| worker.join().expect("a worker panicked")).collect::<Result<Vec<_>>>()
    })?;
    report(&shares.into_iter().flatten().collect::<Vec<_>>())
}

/// A file of the recorded scenarios, which the sequences run with too.
fn shared(name: &str) -> Result<String> {
    let path = crate::corpus::project().join("tests/polyml").join(name);
    fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
}

struct Outcome {
    steps: usize,
    steps_with_cycle: usize,
    frees: usize,
    difference: Option<String>,
}

fn compare(seed: u64, folder: &Path) -> Result<Outcome> {
    let steps = generate::sequence(seed);
    let script = format!("{seed}.sml");
    fs::write(folder.join(&script), on_polyml::script(&shared("prelude.sml")?, &steps))?;
    let theirs =
        output_of(Command::new("poly").args(["-q", "--error-exit", "--gcthreads", "1", "--use", &script]), folder)?;
    let ours = output_of(
        Command::new(std::env::current_exe()?).args(["polyml", "--on-cvol", "--seed", &seed.to_string()]),
        folder,
    )?;

    // A mark ends each step's part of the trace, and the last part is what happened at exit.
    let [ours, theirs] = [&ours, &theirs].map(|trace| trace.split("--\n").collect::<Vec<_>>());
    ensure!([ours.len(), theirs.len()] == [steps.len() + 1; 2], "a trace is cut short");
    let difference = (0..ours.len()).find(|&at| ours[at] != theirs[at]).map(|at| {
        let step = steps.get(at).map_or("exit".to_owned(), |step| on_polyml::statement(step.action));
        format!("seed {seed}, step {}, `{step}`: cvol printed {:?}, Poly/ML {:?}", at + 1, ours[at], theirs[at])
    });
    Ok(Outcome {
        steps: steps.len(),
        steps_with_cycle: steps.iter().filter(|step| step.has_cycle).count(),
        frees: theirs.iter().map(|part| part.matches("free ").count()).sum(),
        difference,
    })
}

fn report(outcomes: &[Outcome]) -> Result<()> {
    let differences: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.difference.as_ref()).collect();
    for difference in &differences {
        println!("{difference}");
    }
    let total = |part: fn(&Outcome) -> usize| outcomes.iter().map(part).sum::<usize>();
    println!(
        "{} of {} sequences gave the same trace ({} steps, {} of them with a cycle alive; {} frees)",
        outcomes.len() - differences.len(),
        outcomes.len(),
        total(|outcome| outcome.steps),
        total(|outcome| outcome.steps_with_cycle),
        total(|outcome| outcome.frees),
    );
    if !differences.is_empty() {
        bail!("cvol and Poly/ML differ; `--show --seed N` prints a sequence");
    }
    Ok(())
}

fn output_of(command: &mut Command, folder: &Path) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output =
        command.current_dir(folder).stdin(Stdio::null()).output().with_context(|| format!("cannot run `{program}`"))?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    ensure!(output.status.success(), "`{program}` failed ({}):\n{stdout}{stderr}", output.status);
    Ok(stdout.into_owned())
}
