//! What a check suggests doing next.

use crate::cli::CheckArgs;
use crate::config::Code;
use crate::lint::{Finding, Outcome};
use crate::{output, paths};

pub(super) fn print_stale_entries(outcome: &Outcome) {
    for (path, entries) in outcome.stale_entries() {
        let path = paths::shown(path);
        let (gone, them) = match entries.len() {
            1 => ("1 stale entry, whose finding is gone".to_owned(), "it"),
            number => (format!("{number} stale entries, whose findings are gone"), "them"),
        };
        let flag = command(&["--write-baseline", &path]);
        output::note(&format!("note: {path} has {gone}; the same check with `{flag}` drops {them}"));
        entries.iter().for_each(|entry| output::detail(&format!("  stale: {entry}")));
    }
}

/// The commands are for the first finding that has a picture.
pub(super) fn print_how_to_explain(findings: &[Finding], arguments: &CheckArgs) {
    // `explain` reads the disk, which need not have the text of standard input.
    let drawn = findings.iter().find(|it| matches!(it.code, Code::Fault(_)) && arguments.stdin_filename.is_none());
    let Some(finding) = drawn.or(findings.first()) else { return };
    let mut hint = format!("help: `finalint explain {}` describes that rule", finding.code);
    if drawn.is_some() {
        let place = format!("{}:{}", paths::shown(finding.span.path()), finding.span.start().line);
        let flags = arguments.analysed.flags_for_explain();
        let words: Vec<_> = [&place].into_iter().chain(&flags).map(String::as_str).collect();
        hint += &format!(", and `finalint explain {}` draws that finding", command(&words));
    }
    output::note(&hint);
}

/// The words, as they are typed into a shell.
fn command(words: &[&str]) -> String {
    shlex::try_join(words.iter().copied()).unwrap_or_default()
}
