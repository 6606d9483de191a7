//! `finalint confirm`.

use std::ffi::OsString;

use anyhow::bail;

use super::{Status, check};
use crate::cli::AnalysedArgs;
use crate::confirm::{Comparison, Triage, report, valgrind};
use crate::lint;
use crate::output::{self, count};
use crate::paths;

#[derive(clap::Args)]
pub(crate) struct ConfirmArgs {
    #[command(flatten)]
    pub(crate) analysed: AnalysedArgs,
    /// How to print the report
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// What to run, such as `cargo test`; its output goes to standard error
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Each finding with its evidence
    Text,
    /// One JSON document
    Json,
}

pub(super) fn run(arguments: ConfirmArgs) -> anyhow::Result<Status> {
    valgrind::require()?;
    let outcome = lint::lint(&arguments.analysed.request());
    check::print_troubles(&outcome);
    if !outcome.errors.is_empty() {
        return Ok(Status::Error);
    }

    let words: Vec<_> = arguments.command.iter().map(|word| word.to_string_lossy()).collect();
    let command = words.join(" ");
    let run = valgrind::run(&arguments.command)?;
    let exit = run.exit;
    match exit.filter(|_| run.processes.is_empty()) {
        Some(exit) if exit.success() => {
            bail!("`{command}` ran no program under valgrind; has cargo a runner of its own configured?")
        }
        Some(exit) => bail!("`{command}` failed ({exit}) before any program ran under valgrind"),
        None => {}
    }
    let findings = &outcome.report.findings;
    let triage = Triage::of(run, &outcome.report.checked);
    let comparison = Comparison::of(findings, &triage.tested);
    output::print(&match arguments.format {
        Format::Text => report::text(&outcome.report, &comparison, &triage.gaps)?,
        Format::Json => report::json(&outcome.report, &comparison, &triage.gaps)?,
    })?;

    print_caveats(&triage);
    if comparison.may_hide_faults(findings) {
        output::note(
            "note: valgrind keeps only the first of several faults with the same innermost calls, \
             so a finding may show when its code is run alone",
        );
    }
    if let Some(exit) = exit.filter(|exit| !exit.success()) {
        output::error(&format!("`{command}` failed ({exit}), so the run may be incomplete"));
    }
    let (observed, unmatched) = (comparison.observed(), comparison.unmatched());
    output::note(&format!(
        "observed {observed} of {}, and {}",
        count(findings.len(), "finding"),
        count(unmatched, "other fault"),
    ));
    Ok(if !exit.is_some_and(|exit| exit.success()) || !triage.without_lines.is_empty() {
        Status::Error
    } else if observed + unmatched > 0 {
        Status::Findings
    } else if triage.gaps.is_empty() {
        Status::Clean
    } else {
        Status::Error
    })
}

fn print_caveats(triage: &Triage) {
    for program in &triage.tools {
        output::note(&format!(
            "note: left out the faults of {}, an installed program whose stacks show no linted file",
            program.display()
        ));
    }
    for program in &triage.without_lines {
        output::error(&format!(
            "{} has no debug information, so its faults cannot be matched to findings; \
             build it with `debug = true` and without `strip`",
            paths::shown(program)
        ));
    }
    triage.gaps.iter().for_each(output::error);
}
