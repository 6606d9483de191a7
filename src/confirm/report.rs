//! The report of `check`, with what the run showed added to it.

use std::slice;

use serde_json::{Value, json};

use super::matching::{Observation, Sighting, symptoms};
use super::{Comparison, Fault, Frame};
use crate::lint::{Finding, Report};
use crate::output::{escape, json, text};
use crate::paths;

/// The text shows this many frames of a stack, and the JSON all.
const FRAMES_SHOWN: usize = 6;

pub(crate) fn text(report: &Report, comparison: &Comparison<'_>) -> anyhow::Result<String> {
    let mut whole = String::new();
    for (finding, observation) in report.findings.iter().zip(&comparison.observations) {
        whole += text::render(slice::from_ref(finding))?.trim_end_matches('\n');
        whole += &format!("\n{}\n", observed(finding, observation));
    }
    for &sighting in &comparison.unmatched {
        whole += &format!("{}\n", described("fault that matches no finding", sighting));
    }
    Ok(whole)
}

fn observed(finding: &Finding, observation: &Observation<'_>) -> String {
    let why = match observation.evidence[..] {
        [only] => return described("observed", only),
        [first, ref others @ ..] => {
            return described("observed", first) + &format!("  and {} more\n", others.len());
        }
        [] if symptoms(finding).is_empty() => ": this rule predicts no memory fault",
        [] if observation.ambiguous => ": a fault below fits this finding and another equally well",
        [] => " in this run",
    };
    format!("not observed{why}\n")
}

fn stacks(fault: &Fault) -> impl Iterator<Item = (&'static str, &[Frame])> {
    let stacks = [("at", &fault.at), ("freed", &fault.freed), ("allocated", &fault.allocated)];
    stacks.into_iter().filter(|(_, stack)| !stack.is_empty()).map(|(role, stack)| (role, &stack[..]))
}

fn described(heading: &str, Sighting { process, fault }: Sighting<'_>) -> String {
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

pub(crate) fn json(report: &Report, comparison: &Comparison<'_>) -> anyhow::Result<String> {
    let mut document = serde_json::to_value(json::Document::of(report))?;
    let findings = document["findings"].as_array_mut().into_iter().flatten();
    for (finding, observation) in findings.zip(&comparison.observations) {
        finding["observed"] = json!(!observation.evidence.is_empty());
        finding["ambiguous"] = json!(observation.evidence.is_empty() && observation.ambiguous);
        finding["evidence"] = observation.evidence.iter().map(fault_json).collect();
    }
    document["unmatched"] = comparison.unmatched.iter().map(fault_json).collect();
    Ok(escape::json(&document)?)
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
