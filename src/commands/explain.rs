//! `finalint explain` and `finalint rules`.

use std::path::Path;

use anyhow::bail;

use super::symbol;
use crate::cli::ExplainArgs;
use crate::config::{self, Code};
use crate::output::page;
use crate::{paths, picture};

/// The pages of the manual that are built in, by the names that ask for them.
const TOPICS: [(&str, &str); 2] =
    [("contracts", include_str!("../../docs/contracts.md")), ("config", include_str!("../../docs/configuration.md"))];

/// What there is to explain. No rule's name is a C identifier and neither has a colon, so they cannot be
/// confused.
enum Subject<'a> {
    Rule(Code),
    Topic(&'static str),
    Symbol(&'a str),
    Line(&'a Path, usize),
}

impl Subject<'_> {
    fn parse(text: &str) -> anyhow::Result<Subject<'_>> {
        let in_symbol = |it: char| it.is_alphanumeric() || matches!(it, '_' | '$');
        // `config()` asks for the C function, where `config` is the topic.
        let symbol = text.strip_suffix("()").unwrap_or(text);
        if let Some(code) = Code::from_name(&text.replace('_', "-")) {
            Ok(Subject::Rule(code))
        } else if let Some((_, page)) = TOPICS.iter().find(|(name, _)| *name == text) {
            Ok(Subject::Topic(page))
        } else if !symbol.is_empty() && symbol.chars().all(in_symbol) {
            Ok(Subject::Symbol(symbol))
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
    let mut request = arguments.dependencies.request(arguments.paths);
    request.overrides.config = arguments.config.as_deref().map(paths::resolve);
    match Subject::parse(&arguments.subject)? {
        Subject::Rule(code) => Ok(page::render(&code.page())),
        Subject::Topic(text) => Ok(page::render(text)),
        Subject::Symbol(symbol) => symbol::explain(symbol, &request),
        Subject::Line(..) if !request.paths.is_empty() => bail!("FILE:LINE takes no further path"),
        Subject::Line(file, line) => picture::of_line(file, line, request.overrides),
    }
}
