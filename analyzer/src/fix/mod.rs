//! Rewrites that cure a finding and keep the program's meaning.
//!
//! A rewrite is proposed from the syntax of one function, where that shows who else can reach the
//! entry. It is kept only if a second analysis, of the rewritten text, agrees. That is what turns
//! down a C function that advances the pointer, lends the new value, or writes only sometimes.

mod code;
mod copy;
mod local;
mod repeat;

use std::path::Path;
use std::sync::Arc;

use finalint_rules::Rule;

use crate::{Confidence, Edit, Finding, Fix, Package, Session, Settings, Sources, StepKind, Unreadable, suppress};
use code::Code;

/// The bytes of Rust that the trials of one check may analyse between them.
const TRIAL_BYTES: usize = 8 << 20;

/// Gives a fix to each finding that has a safe one.
pub(crate) fn attach(findings: &mut [Finding], sources: &dyn Sources, package: &Package, settings: &Settings) {
    if settings.is_trial {
        return;
    }
    let mut trials_left = None;
    let mut parsed = None;
    for index in 0..findings.len() {
        let finding = &findings[index];
        let Some(text) = text_if_fixable(finding, sources) else { continue };
        let trials_left = trials_left.get_or_insert_with(|| trials(package, sources));
        if *trials_left == 0 {
            return;
        }
        parsed.take_if(|(path, _)| *path != finding.location.path);
        let (_, tree) = parsed.get_or_insert_with(|| (finding.location.path.clone(), suppress::parse(&text)));
        let Some(tree) = tree else { continue };
        let code = Code::new(&text, tree);
        let proposal = match finding.rule {
            Rule::OverwrittenByCall => copy::propose(&code, finding),
            _ => repeat::propose(&code, finding, findings),
        };
        let Some(fix) = proposal else { continue };
        *trials_left -= 1;
        let overlay = Overlay { sources, path: &finding.location.path, text: apply(&text, &fix.edits).into() };
        if cures(&fix, finding, findings, &overlay, package, settings) {
            findings[index].fix = Some(fix);
        }
    }
}

/// The text of the finding's file, if the fault is certain and the file itself calls `set_final`.
fn text_if_fixable(finding: &Finding, sources: &dyn Sources) -> Option<Arc<str>> {
    if finding.confidence != Confidence::Certain
        || !matches!(finding.rule, Rule::OverwrittenByCall | Rule::RepeatedFinaliser)
    {
        return None;
    }
    let registration = code::step(finding, StepKind::Finalised)?;
    let text = sources.read(&finding.location.path).ok()?;
    text.get(registration)?.contains("set_final").then_some(text)
}

/// How many times the package may be analysed again.
fn trials(package: &Package, sources: &dyn Sources) -> usize {
    let texts = package.rust_files.iter().filter_map(|path| sources.read(path).ok());
    TRIAL_BYTES / texts.map(|text| text.len()).sum::<usize>().max(1)
}

/// Whether the rewritten package has gained no finding, and has none left about the fixed code.
fn cures(
    fix: &Fix,
    finding: &Finding,
    all: &[Finding],
    overlay: &Overlay<'_>,
    package: &Package,
    settings: &Settings,
) -> bool {
    let report = Session::new(package.clone(), Settings { is_trial: true, ..settings.clone() }).check(overlay);
    let was_there = |new: &Finding| {
        all.iter().filter(|&old| old != finding).any(|old| {
            let start = old.location.range.start;
            let start = if old.location.path == overlay.path { moved(start, &fix.edits) } else { start };
            (old.rule, &old.location.path, start) == (new.rule, &new.location.path, new.location.range.start)
        })
    };
    let fixed_at = moved(finding.location.range.start, &fix.edits);
    let is_about_the_same_code = |new: &Finding| {
        new.trace.iter().any(|step| step.location.path == overlay.path && step.location.range.start == fixed_at)
    };
    report.skipped.iter().all(|skip| skip.location.path != overlay.path)
        && report.findings.iter().all(|new| was_there(new) && !is_about_the_same_code(new))
}

fn apply(text: &str, edits: &[Edit]) -> String {
    let mut text = text.to_owned();
    for edit in edits.iter().rev() {
        text.replace_range(edit.range.clone(), &edit.text);
    }
    text
}

/// Where the byte at `offset` is after the edits.
fn moved(offset: usize, edits: &[Edit]) -> usize {
    let before = edits.iter().filter(|edit| edit.range.end <= offset);
    before.fold(offset, |offset, edit| offset + edit.text.len() - edit.range.len())
}

/// The sources, with one file rewritten.
struct Overlay<'a> {
    sources: &'a dyn Sources,
    path: &'a Path,
    text: Arc<str>,
}

impl Sources for Overlay<'_> {
    fn read(&self, path: &Path) -> Result<Arc<str>, Unreadable> {
        if path == self.path { Ok(self.text.clone()) } else { self.sources.read(path) }
    }
}
