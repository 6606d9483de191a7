//! Findings for people, drawn with their code.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use codespan_reporting::diagnostic::{Diagnostic, Label, Severity};
use codespan_reporting::files::{self, Files};
use codespan_reporting::term::termcolor::Buffer;
use codespan_reporting::term::{self, Config, Styles, StylesWriter};

use super::escape;
use crate::config::Level;
use crate::files::{Source, Span};
use crate::lint::Finding;
use crate::paths;

pub(crate) fn render(findings: &[Finding], is_coloured: bool) -> anyhow::Result<String> {
    let mut buffer = if is_coloured { Buffer::ansi() } else { Buffer::no_color() };
    let (config, styles) = (Config::default(), Styles::default());
    let mut listings = Listings::default();
    for finding in findings {
        let diagnostic = diagnostic(finding, &mut listings);
        let mut writer = StylesWriter::new(&mut buffer, &styles);
        term::emit_to_write_style(&mut writer, &config, &listings, &diagnostic)?;
    }
    Ok(escape::commands(&String::from_utf8_lossy(buffer.as_slice())))
}

fn diagnostic<'a>(finding: &'a Finding, listings: &mut Listings<'a>) -> Diagnostic<usize> {
    // The steps at one place share a label. The primary place comes first, and so does its file.
    let mut places: Vec<(&Span, Vec<String>)> = vec![(&finding.span, Vec::new())];
    for (index, step) in finding.trace.iter().enumerate() {
        let text = format!("{}. {}", index + 1, escape::line(&step.message));
        let same = |span: &Span| span.path() == step.span.path() && span.range == step.span.range;
        match places.iter_mut().find(|(span, _)| same(span)) {
            Some((_, texts)) => texts.push(text),
            None => places.push((&step.span, vec![text])),
        }
    }
    let labels = places.into_iter().enumerate().map(|(index, (span, texts))| {
        let file = listings.add(&span.source);
        let label = match index {
            0 => Label::primary(file, span.range.clone()),
            _ => Label::secondary(file, span.range.clone()),
        };
        label.with_message(texts.join("; "))
    });
    let mut notes = finding.advice();
    if let Some(fix) = &finding.fix {
        notes.push(format!("fix: `--fix` will {}", lower_first(&fix.title)));
    }
    let severity = match finding.level {
        Level::Deny => Severity::Error,
        Level::Warn | Level::Allow => Severity::Warning,
    };
    Diagnostic::new(severity)
        .with_code(finding.code)
        .with_message(escape::line(&finding.headline()))
        .with_labels(labels.collect())
        .with_notes(notes.iter().map(|note| indented(note)).collect())
}

/// The later lines of a note are code.
fn indented(note: &str) -> String {
    let note = escape::in_place(note);
    note.lines().collect::<Vec<_>>().join("\n  ")
}

fn lower_first(title: &str) -> String {
    let (first, rest) = title.split_at_checked(1).unwrap_or(("", title));
    first.to_lowercase() + rest
}

/// The files of the findings, made safe to print.
#[derive(Default)]
struct Listings<'a> {
    ids: HashMap<&'a Path, usize>,
    files: Vec<(&'a Source, String)>,
}

impl<'a> Listings<'a> {
    fn add(&mut self, source: &'a Source) -> usize {
        *self.ids.entry(&source.path).or_insert_with(|| {
            self.files.push((source, escape::in_place(&source.text)));
            self.files.len() - 1
        })
    }
}

impl<'a> Files<'a> for Listings<'_> {
    type FileId = usize;
    type Name = String;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<String, files::Error> {
        Ok(escape::line(&paths::shown(&self.files[id].0.path)))
    }

    fn source(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(&self.files[id].1)
    }

    fn line_index(&'a self, id: usize, offset: usize) -> Result<usize, files::Error> {
        Ok(self.files[id].0.row(offset))
    }

    fn line_range(&'a self, id: usize, row: usize) -> Result<Range<usize>, files::Error> {
        Ok(self.files[id].0.row_range(row))
    }
}
