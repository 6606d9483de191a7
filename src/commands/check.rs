//! `finalint check`.

use std::io;
use std::path::Path;
use std::sync::Arc;

use anyhow::{anyhow, bail};
use finalint_analyzer::{Confidence, Unreadable};

use super::{Status, hints};
use crate::cli::CheckArgs;
use crate::config::Level;
use crate::files::{self, disk};
use crate::lint::{self, Baseline, Finding, Outcome, Request, fix};
use crate::output::{self, Format, Sink, count};
use crate::paths;

/// How many ignored paths are named. The rest are counted.
const IGNORED_SHOWN: usize = 5;

pub(super) fn run(arguments: &CheckArgs) -> anyhow::Result<Status> {
    let mut request = request(arguments)?;
    let mut outcome = lint::lint(&request);
    if let Some(path) = &arguments.write_baseline {
        return write_baseline(&paths::resolve(path), &outcome, arguments.strict);
    }
    let status_before = status(&outcome, arguments.strict);
    let sink = arguments.output.as_deref().map_or(Sink::Stdout, Sink::File);
    let (mut fixes, mut patch) = (0, String::new());
    if arguments.fix || arguments.diff {
        let changes;
        (outcome, changes) = fix::settle(&mut request, outcome);
        let mut errors = Vec::new();
        for (path, change) in &changes {
            if arguments.diff {
                patch += &output::diff(path, change, sink);
            } else if let Err(error) = change.write(path) {
                request.overlay.remove(path);
                errors.push(error.to_string());
                continue;
            }
            fixes += change.fixes;
        }
        // The report must be about the files as they are.
        if !errors.is_empty() {
            outcome = lint::lint(&request);
            outcome.errors.extend(errors);
        }
    }
    sink.write(&if arguments.diff { patch } else { arguments.format.render(&outcome, sink)? })?;
    print_troubles(&outcome);
    hints::print_stale_entries(&outcome);
    if !arguments.diff && matches!(arguments.format, Format::Text | Format::Concise) {
        hints::print_how_to_explain(&outcome.report.findings, arguments);
    }
    if !outcome.report.checked.is_empty() {
        output::note(&summary(&outcome, fixes, arguments));
    }
    Ok(match if arguments.diff { status_before } else { status(&outcome, arguments.strict) } {
        Status::Findings if arguments.exit_zero => Status::Clean,
        status => status,
    })
}

fn request(arguments: &CheckArgs) -> anyhow::Result<Request> {
    let mut request = arguments.request()?;
    if let Some(path) = &arguments.baseline {
        let path = paths::resolve(path);
        let text = disk::read(&path).map_err(|why| disk::read_error(&path, &why))?;
        request.overrides.baseline = Some(Arc::new(parse_baseline(&path, &text)?));
    } else if arguments.write_baseline.is_some() {
        request.overrides.baseline = Some(Arc::default());
    }
    // Editors that call a linter often add `-` for standard input.
    let is_stdin = |path: &Path| path.as_os_str() == "-";
    if let Some(name) = &arguments.stdin_filename {
        let text = disk::read_stream(io::stdin().lock(), name).map_err(|why| disk::read_error(name, &why))?;
        request.overlay.insert(paths::resolve(name), text);
        request.paths.retain(|path| !is_stdin(path));
        request.paths.push(name.clone());
    } else if request.paths.iter().any(|path| is_stdin(path)) {
        bail!("to check standard input, give it a name with --stdin-filename");
    }
    Ok(request)
}

fn parse_baseline(path: &Path, text: &str) -> anyhow::Result<Baseline> {
    Baseline::parse(path, text).map_err(|cause| anyhow!("{}: {cause}", paths::shown(path)))
}

fn write_baseline(path: &Path, outcome: &Outcome, strict: bool) -> anyhow::Result<Status> {
    print_troubles(outcome);
    if status(outcome, strict) == Status::Error {
        bail!("{} was not written, as the check was not complete", paths::shown(path));
    }
    let findings = &outcome.report.findings;
    files::update(path, |old| {
        // A file that is something else is not ours to replace.
        let mut baseline = match old {
            Ok(text) if !text.trim().is_empty() => parse_baseline(path, &text)?,
            Ok(_) | Err(Unreadable::Missing) => Baseline::new(path),
            Err(why) => return Err(disk::read_error(path, &why)),
        };
        baseline.update(findings, |file| outcome.is_about(file), |file| outcome.is_partial(file));
        Ok(baseline.to_json()?)
    })?;
    let recorded = count(findings.len(), "finding");
    output::note(&format!("recorded {recorded} in {}", paths::shown(path)));
    Ok(Status::Clean)
}

/// Names on standard error what was skipped, and then all that `print_asides` does.
pub(super) fn print_troubles(outcome: &Outcome) {
    for skipped in &outcome.report.skipped {
        output::alert(&format!("skipped: {skipped}"));
    }
    print_asides(outcome);
}

/// Names on standard error what was ignored or not found, the contracts that do nothing, and the errors.
pub(super) fn print_asides(outcome: &Outcome) {
    if !outcome.ignored.is_empty() {
        let mut names: Vec<_> = outcome.ignored.iter().take(IGNORED_SHOWN).map(|path| paths::shown(path)).collect();
        if outcome.ignored.len() > IGNORED_SHOWN {
            names.push(format!("and {} more", outcome.ignored.len() - IGNORED_SHOWN));
        }
        output::note(&format!("ignored by git, and declared by no crate: {}", names.join(", ")));
    }
    for notice in &outcome.notices {
        output::note(&format!("note: {notice}"));
    }
    for warning in &outcome.warnings {
        output::alert(&format!("warning: {warning}"));
    }
    outcome.errors.iter().for_each(output::error);
}

pub(super) fn status(outcome: &Outcome, strict: bool) -> Status {
    let report = &outcome.report;
    if !outcome.errors.is_empty() || (strict && !report.skipped.is_empty()) {
        Status::Error
    } else if report.findings.iter().any(|it| it.level == Level::Deny) {
        Status::Findings
    } else {
        Status::Clean
    }
}

fn summary(outcome: &Outcome, fixes: usize, arguments: &CheckArgs) -> String {
    let report = &outcome.report;
    let those = |test: fn(&&Finding) -> bool| report.findings.iter().filter(test).count();
    let (fixed, left) = match (arguments.diff, fixes) {
        (true, _) => ("would be fixed", " would be left"),
        (false, 0) => ("fixed", ""),
        (false, _) => ("fixed", " left"),
    };
    let skipped = match arguments.strict {
        true => "skipped, which --strict forbids",
        false => "skipped",
    };
    let mut parts = vec![match report.findings.len() {
        0 => format!("no findings{left}"),
        number => count(number, "finding") + left,
    }];
    for (number, what) in [
        (those(|it| it.confidence == Confidence::Possible), "possible"),
        (those(|it| it.fix.is_some()), "fixable with --fix"),
        (fixes, fixed),
        (report.known.len(), "in the baseline"),
        (report.skipped.len(), skipped),
    ] {
        if number > 0 {
            parts.push(format!("{number} {what}"));
        }
    }
    let gist = output::coverage::gist(outcome.coverage.gist());
    format!("checked {}: {}; saw {gist}", count(report.checked.len(), "file"), parts.join(", "))
}
