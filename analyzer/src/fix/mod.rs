//! Rewrites that cure a finding and keep the program's meaning.
//!
//! A rewrite is proposed from the syntax of one function. It is kept only if a second analysis, of the rewritten text,
//! agrees. That is what turns down a C function that advances the pointer, or an owner that still dies too soon. That
//! analysis checks no types and no borrows, so each rewrite must make sure by itself that its result compiles.
//!
//! | Rewrite | Cures |
//! |---|---|
//! | `copy`, `repeat` | A volatile that C overwrites, or that is finalised again |
//! | `option` | `name.map_or(null(), \|it\| it.as_ptr())` |
//! | `temporary` | `let raw = CString::new(name)?.as_ptr();` |
//! | `into_raw` | `puts(name.into_raw())` |
//! | `disarm` | `fn close(self) { fclose(self.raw) }` |

mod access;
mod argument;
mod binding;
mod code;
mod copy;
mod disarm;
mod finaliser;
mod function;
mod hoist;
mod infer;
mod into_raw;
mod local;
mod option;
mod repeat;
mod temporary;
mod trial;
mod types;

use std::cell::LazyCell;
use std::ops::Range;
use std::path::Path;
use std::slice;
use std::sync::Arc;

use finalint_rules::Rule;

use crate::base::cancel::catch_panic;
use crate::flow::Environment;
use crate::syntax::parse_file;
use crate::{Confidence, Finding, Fix, Package, Report, Session, Sources, StepKind};
use code::{Code, holds};
use function::Function;
use trial::Trial;

/// A fix that has yet to pass its trial.
struct Proposal {
    /// The indices of its findings. Each use of a dangling pointer may be one.
    findings: Vec<usize>,
    /// The text that it edits.
    text: Arc<str>,
    fix: Fix,
}

/// Gives a fix to each finding that has a safe one.
pub(crate) fn attach(report: &mut Report, sources: &dyn Sources, session: &mut Session) {
    let proposals = propose(report, 0..report.findings.len(), sources, session);
    for proposal in (Trial { report, sources }).passed(&proposals, session) {
        for &index in &proposal.findings {
            report.findings[index].fix = Some(proposal.fix.clone());
        }
    }
}

/// The fix of this one finding, if the sources still have it.
pub(crate) fn of(finding: &Finding, sources: &dyn Sources, session: &mut Session) -> Option<Fix> {
    if !may_have_fix(finding) {
        return None;
    }
    let report = &session.analyse(sources);
    let index = report.findings.iter().position(|it| (it.rule, &it.location) == (finding.rule, &finding.location))?;
    let proposal = propose(report, index..index + 1, sources, session).pop()?;
    let has_passed = !(Trial { report, sources }).passed(slice::from_ref(&proposal), session).is_empty();
    has_passed.then_some(proposal.fix)
}

/// What can be told without reading the finding's file.
fn may_have_fix(finding: &Finding) -> bool {
    let is_certain = finding.confidence == Confidence::Certain;
    match finding.rule {
        Rule::OverwrittenByCall | Rule::RepeatedFinaliser => {
            is_certain && code::step(finding, StepKind::Finalised).is_some()
        }
        Rule::UseAfterFinalise | Rule::DoubleFinalise => is_certain,
        // A leak at a `return` is only `possible`, as no run may take that exit. To lend the pointer is right on every
        // path.
        Rule::NeverFinalised => {
            finding.assumption.as_ref().is_none_or(|guess| guess.symbol.is_empty())
                && finding.trace.iter().any(|step| step.kind == StepKind::GivenUp)
        }
        _ => false,
    }
}

/// The rewrites for those of the findings that are `wanted`.
fn propose(report: &Report, wanted: Range<usize>, sources: &dyn Sources, session: &mut Session) -> Vec<Proposal> {
    let path = |index: &usize| report.findings[*index].location.path.as_path();
    let wanted: Vec<_> = wanted.filter(|&index| may_have_fix(&report.findings[index])).collect();
    if wanted.is_empty() {
        return Vec::new();
    }
    session.inspect_check(sources, |inspector, package| {
        let proposer = Proposer { report, sources, env: inspector.env, has_std: has_std(package, sources) };
        let files = wanted.chunk_by(|a, b| path(a) == path(b));
        files.filter_map(|in_file| proposer.in_file(path(&in_file[0]), in_file)).flatten().collect()
    })
}

/// Whether `std` can be named in all of the package's own crates.
fn has_std(package: &Package, sources: &dyn Sources) -> bool {
    let mut roots = package.crates.iter().filter(|krate| krate.checked).map(|krate| sources.read(&krate.root));
    roots.all(|text| text.is_ok_and(|text| !text.contains("no_std")))
}

struct Proposer<'a> {
    report: &'a Report,
    sources: &'a dyn Sources,
    env: &'a Environment<'a>,
    has_std: bool,
}

impl Proposer<'_> {
    fn in_file(&self, path: &Path, findings: &[usize]) -> Option<Vec<Proposal>> {
        let skips: Vec<_> = self.report.skipped.iter().filter(|skip| skip.location.path == path).collect();
        if skips.iter().any(|skip| skip.is_broken || skip.location.range.is_empty()) {
            return None;
        }
        let text = self.sources.read(path).ok()?;
        let tree = parse_file(&text)?;
        let code = Code::new(&text, &tree);
        let mut proposals = Vec::<Proposal>::new();
        for &index in findings {
            let finding = &self.report.findings[index];
            // A trial says nothing about a function that is not analysed in full.
            let function = code.around(&finding.location.range).into_iter().rfind(|it| it.kind() == "function_item");
            if function.is_some_and(|it| skips.iter().any(|skip| holds(&it.byte_range(), &skip.location.range))) {
                continue;
            }
            // An internal error here must not cost the findings.
            let Ok(Some(fix)) = catch_panic(|| self.rewrite(&code, finding)) else { continue };
            match proposals.iter_mut().find(|known| known.fix == fix) {
                Some(known) => known.findings.push(index),
                None => proposals.push(Proposal { findings: vec![index], text: text.clone(), fix }),
            }
        }
        proposals.sort_by_key(|proposal| proposal.fix.edits[0].range.start);
        Some(proposals)
    }

    fn rewrite<'a>(&'a self, code: &'a Code<'a>, finding: &Finding) -> Option<Fix> {
        let function = LazyCell::new(|| Function::around(code, &finding.location, self.env.program, self.has_std));
        match finding.rule {
            Rule::OverwrittenByCall => copy::propose(code, finding),
            Rule::RepeatedFinaliser => repeat::propose(code, finding, &self.report.findings),
            Rule::NeverFinalised => into_raw::propose(function.as_ref()?, finding, self.env),
            Rule::DoubleFinalise => disarm::propose(function.as_ref()?, finding, self.env),
            _ => {
                let function = function.as_ref()?;
                option::propose(function, finding)
                    .or_else(|| temporary::propose(function, finding))
                    .or_else(|| disarm::propose(function, finding, self.env))
            }
        }
    }
}
