//! Rewrites that cure a finding and keep the program's meaning.
//!
//! A rewrite is proposed from the syntax of one function, where that shows who else can reach the
//! entry. It is kept only if a second analysis, of the rewritten text, agrees. That is what turns
//! down a C function that advances the pointer, lends the new value, or writes only sometimes.

mod code;
mod copy;
mod local;
mod repeat;
mod trial;

use std::ops::Range;
use std::path::PathBuf;
use std::slice;
use std::sync::Arc;

use finalint_rules::Rule;

use crate::syntax::parse_file;
use crate::{Confidence, Finding, Fix, Session, Sources, StepKind};
use code::Code;

/// A fix that has yet to pass its trial.
struct Proposal {
    /// The index of its finding.
    finding: usize,
    /// The text that it edits.
    text: Arc<str>,
    fix: Fix,
}

/// Gives a fix to each finding that has a safe one.
pub(crate) fn attach(findings: &mut [Finding], sources: &dyn Sources, session: &Session) {
    let proposals = propose(findings, 0..findings.len(), sources);
    if proposals.is_empty() {
        return;
    }
    for proposal in (trial::Trial { findings, sources, session }).passed(&proposals) {
        findings[proposal.finding].fix = Some(proposal.fix.clone());
    }
}

/// The fix of this one finding, if the sources still have it.
pub(crate) fn of(finding: &Finding, sources: &dyn Sources, session: &mut Session) -> Option<Fix> {
    text_if_fixable(finding, sources)?;
    let findings = &session.analyse(sources).findings;
    let index = findings.iter().position(|it| (it.rule, &it.location) == (finding.rule, &finding.location))?;
    let proposal = propose(findings, index..index + 1, sources).pop()?;
    let has_passed = !(trial::Trial { findings, sources, session }).passed(slice::from_ref(&proposal)).is_empty();
    has_passed.then_some(proposal.fix)
}

/// The rewrites for those of the findings that are `wanted`.
fn propose(findings: &[Finding], wanted: Range<usize>, sources: &dyn Sources) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    let mut parsed: Option<(&PathBuf, _)> = None;
    for index in wanted {
        let finding = &findings[index];
        let Some(text) = text_if_fixable(finding, sources) else { continue };
        parsed.take_if(|(path, _)| **path != finding.location.path);
        let (_, tree) = parsed.get_or_insert_with(|| (&finding.location.path, parse_file(&text)));
        let Some(tree) = tree else { continue };
        let code = Code::new(&text, tree);
        let fix = match finding.rule {
            Rule::OverwrittenByCall => copy::propose(&code, finding),
            _ => repeat::propose(&code, finding, findings),
        };
        proposals.extend(fix.map(|fix| Proposal { finding: index, text, fix }));
    }
    proposals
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
