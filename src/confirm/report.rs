//! The report of `check`, with what the run showed added to it.

use std::collections::BTreeSet;
use std::{fmt, slice};

use serde_json::{Value, json};

use super::blocks::Group;
use super::matching::{Observation, Sighting, symptoms};
use super::{Cause, Comparison, Fault, Frame, Gap};
use crate::lint::{Finding, Report};
use crate::output::{count, escape, json, text};
use crate::paths;

/// The text shows this many frames of a stack, and the JSON all.
const FRAMES_SHOWN: usize = 6;

pub(crate) fn text(report: &Report, comparison: &Comparison<'_>, gaps: &BTreeSet<Gap>) -> anyhow::Result<String> {
    let mut whole = String::new();
    for (finding, observation) in report.findings.iter().zip(&comparison.observations) {
        whole += text::render(slice::from_ref(finding), crate::output::wants_colour())?.trim_end_matches('\n');
        whole += &format!("\n{}\n", observed(finding, observation, gaps));
    }
    for group in &comparison.unmatched {
        whole += &format!("{}\n", described("fault that matches no finding", group));
    }
    Ok(whole)
}

fn observed(finding: &Finding, observation: &Observation<'_>, gaps: &BTreeSet<Gap>) -> String {
    let why = match &observation.evidence[..] {
        [only] => return described("observed", only),
        [first, others @ ..] => {
            return described("observed", first) + &format!("  and {} more\n", others.len());
        }
        [] if symptoms(finding).is_empty() => ": this rule predicts no memory fault",
        [] if !gaps.is_empty() => return "not known: a part of the run was not watched\n".to_owned(),
        [] if observation.ambiguous => ": a fault below fits this finding and another equally well",
        [] => " in this run",
    };
    format!("not observed{why}\n")
}

fn stacks(fault: &Fault) -> impl Iterator<Item = (&'static str, &[Frame])> {
    let stacks = [("at", &fault.at), ("freed", &fault.freed), ("allocated", &fault.allocated)];
    stacks.into_iter().filter(|(_, stack)| !stack.is_empty()).map(|(role, stack)| (role, &stack[..]))
}

fn described(heading: &str, group: &Group<'_>) -> String {
    let Sighting { process, fault } = group.first;
    let (kind, program) = (fault.kind.name().replace('-', " "), paths::shown(&process.program));
    let mut lines = vec![format!("{heading}: {kind} in {program}"), format!("  {}", fault.message)];
    for (role, stack) in stacks(fault) {
        let frames = telling_frames(stack).into_iter().enumerate();
        lines.extend(frames.map(|(depth, frame)| {
            let place = match &frame.source {
                Some((file, line)) => format!("{}:{line}", paths::shown(file)),
                None => frame.object.file_name().unwrap_or_default().display().to_string(),
            };
            let (role, function) = (if depth == 0 { role } else { "by" }, frame.function.as_deref());
            format!("  {role:>9} {} ({place})", function.unwrap_or("?"))
        }));
    }
    if !group.others.is_empty() {
        lines.push(format!("  and {} on the same block", count(group.others.len(), "more fault")));
    }
    escape::commands(&lines.iter().map(|line| escape::line(line) + "\n").collect::<String>())
}

/// The innermost frame, and then the user's own. Failing those, whatever is nearest.
fn telling_frames(stack: &[Frame]) -> Vec<&Frame> {
    let is_own = |frame: &&Frame| frame.source.as_ref().is_some_and(|(file, _)| file.starts_with(&*paths::CURRENT));
    let mut frames: Vec<_> = stack.iter().take(1).chain(stack.iter().skip(1).filter(is_own)).collect();
    if frames.len() == 1 {
        frames = stack.iter().collect();
    }
    frames.truncate(FRAMES_SHOWN);
    frames
}

pub(crate) fn json(report: &Report, comparison: &Comparison<'_>, gaps: &BTreeSet<Gap>) -> anyhow::Result<String> {
    let mut document = serde_json::to_value(json::Document::of(report))?;
    let findings = document["findings"].as_array_mut().into_iter().flatten();
    for (finding, observation) in findings.zip(&comparison.observations) {
        finding["observed"] = json!(!observation.evidence.is_empty());
        finding["ambiguous"] = json!(observation.evidence.is_empty() && observation.ambiguous);
        finding["evidence"] = observation.evidence.iter().map(group_json).collect();
    }
    document["unmatched"] = comparison.unmatched.iter().map(group_json).collect();
    let gap = |gap: &Gap| json!({"cause": gap.cause, "program": gap.program.as_deref().map(paths::shown)});
    document["unwatched"] = gaps.iter().map(gap).collect();
    Ok(escape::json(&document)?)
}

fn group_json(group: &Group<'_>) -> Value {
    let mut first = fault_json(&group.first);
    first["same_block"] = group.others.iter().map(fault_json).collect();
    first
}

fn fault_json(Sighting { process, fault }: &Sighting<'_>) -> Value {
    let frame = |frame: &Frame| {
        json!({
            "function": frame.function,
            "object": paths::shown(&frame.object),
            "path": frame.source.as_ref().map(|(file, _)| paths::shown(file)),
            "line": frame.source.as_ref().map(|(_, line)| line),
        })
    };
    let stacks = stacks(fault).map(|(role, stack)| (role, Value::from_iter(stack.iter().map(frame))));
    json!({
        "kind": fault.kind.name(),
        "message": fault.message,
        "count": fault.count,
        "program": paths::shown(&process.program),
        "stacks": Value::from_iter(stacks),
    })
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let program = self.program.as_deref().map_or("a program".to_owned(), paths::shown);
        match self.cause {
            Cause::Interrupted => write!(f, "interrupted, so the command was stopped"),
            Cause::Killed => write!(f, "{program} was killed before valgrind could look for its leaks"),
            Cause::Outlived => write!(f, "{program} was still running after the command, and was stopped"),
            Cause::Replaced => {
                write!(f, "{program} called `exec`, or valgrind failed, so its leaks were not looked for")
            }
        }
    }
}
