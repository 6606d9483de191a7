//! `finalint explain` and `finalint rules`.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::bail;
use finalint_analyzer::Belief;
use finalint_rules::contract::Contract;

use crate::cli::ExplainArgs;
use crate::config::{self, Code};
use crate::discover::Unit;
use crate::files::Files;
use crate::lint::{self, Request};
use crate::output::escape;
use crate::{paths, picture};

/// What there is to explain. No rule's name is a C identifier and neither has a colon, so they cannot be
/// confused.
enum Subject<'a> {
    Rule(Code),
    Symbol(&'a str),
    Line(&'a Path, usize),
}

impl Subject<'_> {
    fn parse(text: &str) -> anyhow::Result<Subject<'_>> {
        let in_symbol = |it: char| it.is_alphanumeric() || matches!(it, '_' | '$');
        if let Some(code) = Code::from_name(&text.replace('_', "-")) {
            Ok(Subject::Rule(code))
        } else if !text.is_empty() && text.chars().all(in_symbol) {
            Ok(Subject::Symbol(text))
        } else if let Some((file, line)) = without_number(text) {
            // A place that is copied from a finding has a column too.
            let (file, line) = without_number(file).unwrap_or((file, line));
            Ok(Subject::Line(Path::new(file), line))
        } else if text.contains([':', '.', '/']) {
            bail!("`{text}` names no line; write FILE:LINE to draw a finding")
        } else {
            let nearest = config::nearest(text, Code::all().map(Code::name)).unwrap_or_default();
            bail!("`{text}` is neither a rule nor a C symbol; did you mean `{nearest}`?")
        }
    }
}

/// Splits `text:12`.
fn without_number(text: &str) -> Option<(&str, usize)> {
    let (rest, number) = text.rsplit_once(':').filter(|(rest, _)| !rest.is_empty())?;
    Some((rest, number.parse().ok()?))
}

pub(super) fn rules() -> String {
    let width = Code::all().map(|code| code.name().len()).max().unwrap_or(0);
    let line = |code: Code| format!("{code:width$}  {}\n", code.summary());
    Code::all().map(line).collect()
}

pub(super) fn run(arguments: ExplainArgs) -> anyhow::Result<String> {
    match Subject::parse(&arguments.subject)? {
        Subject::Rule(code) => Ok(code.page().to_owned()),
        Subject::Symbol(symbol) => explain_symbol(symbol, &arguments.dependencies.request(arguments.paths)),
        Subject::Line(..) if !arguments.paths.is_empty() => bail!("FILE:LINE takes no further path"),
        Subject::Line(file, line) => picture::of_line(file, line, arguments.dependencies.overrides()),
    }
}

/// The kinds of evidence, strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Configured,
    Body,
    BuiltIn,
    Declaration,
    Nothing,
}

/// Of several packages, those with the strongest evidence are heard.
fn explain_symbol(symbol: &str, request: &Request) -> anyhow::Result<String> {
    let mut errors = BTreeSet::new();
    let (units, _) = lint::find_units(request, &mut errors);
    if let Some(error) = errors.first() {
        bail!("{error}");
    }
    let accounts: BTreeSet<_> = units.iter().map(|unit| account(unit, symbol)).collect();
    let best = accounts.first().map(|(strength, _)| *strength);
    let heard = accounts.into_iter().filter(|(strength, _)| Some(*strength) == best);
    Ok(heard.map(|(_, text)| text).collect::<Vec<_>>().join("\n"))
}

fn account(unit: &Unit, symbol: &str) -> (Strength, String) {
    let files = Files::new(&Default::default());
    let (strength, evidence, sentences) = match unit.session(false, &Default::default()).belief(&files, symbol) {
        Belief::Configured(contract) => {
            let file = unit.project.file.as_ref().map(|file| paths::shown(&file.path));
            let evidence = format!("the contract in {}", file.unwrap_or_default());
            (Strength::Configured, sourced(evidence, &contract), contract.describe())
        }
        Belief::Body(location, sentences) => {
            let evidence = format!("its body at {}", files.span(&location).shown());
            (Strength::Body, evidence, sentences)
        }
        Belief::BuiltIn(contract) => {
            let evidence = "a built-in contract".to_owned();
            (Strength::BuiltIn, sourced(evidence, &contract), contract.describe())
        }
        Belief::Assumed(Some(location), sentences) => {
            let evidence = format!("assumed from {}", files.span(&location).shown());
            (Strength::Declaration, evidence, sentences)
        }
        Belief::Assumed(None, sentences) => {
            let evidence = "none; it has no contract, body or declaration here".to_owned();
            (Strength::Nothing, evidence, sentences)
        }
        _ => (Strength::Nothing, "of an unknown kind".to_owned(), Vec::new()),
    };
    let lines = sentences.into_iter().chain([format!("Evidence: {evidence}")]);
    let lines: String = lines.map(|line| format!("  {}\n", escape::line(&line))).collect();
    (strength, escape::commands(&format!("{symbol}\n{lines}")))
}

fn sourced(evidence: String, contract: &Contract) -> String {
    match &contract.source {
        Some(source) => format!("{evidence}, checked against {source}"),
        None => evidence,
    }
}
