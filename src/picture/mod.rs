//! `finalint explain FILE:LINE`: the findings on a line, drawn scene by scene.

mod canvas;
mod diagram;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, bail};
use finalint_analyzer::{Confidence, Finding, Location, Picture, Scene};

use crate::discover::Overrides;
use crate::files::{Files, Span};
use crate::lint::{self, Mode, Request};
use crate::output::{self, escape};
use crate::paths;
use canvas::Ink;

/// The widest line of code that is shown whole.
const CODE_WIDTH: usize = 100;
/// The calls that a scene shows: the first, and the last few.
const CALLS: usize = 5;

/// Draws the findings that are on the line, or else those whose traces pass through it.
pub(crate) fn of_line(file: &Path, line: usize, overrides: Overrides) -> anyhow::Result<String> {
    if file.is_dir() {
        bail!("cannot draw {}: it is a folder", file.display());
    }
    let mut errors = BTreeSet::new();
    let request = Request { paths: vec![file.to_owned()], overrides, ..Request::default() };
    let (units, _) = lint::find_units(&request, &mut errors);
    if let Some(error) = errors.first() {
        bail!("{error}");
    }
    let path = paths::resolve(file);
    let mut elsewhere = BTreeSet::new();
    let mut skipped = None;
    for unit in &units {
        let files = Files::new(&Default::default());
        let mut session = unit.session(Mode::Ordinary, &Default::default());
        let report = session.check(&files);
        let lines = |location: &Location| {
            let span = (location.path == path).then(|| files.span(location))?;
            Some(span.start().line..=span.end().line)
        };
        let is_here = |location: &Location| lines(location).is_some_and(|lines| lines.contains(&line));
        let mut chosen: Vec<_> = report.findings.iter().filter(|finding| is_here(&finding.location)).collect();
        if chosen.is_empty() {
            chosen.extend(report.findings.iter().filter(|it| it.trace.iter().any(|step| is_here(&step.location))));
        }
        if !chosen.is_empty() {
            let page = Page { files: &files, is_coloured: output::wants_colour() };
            let draw = |finding: &Finding| {
                let picture = session.picture(&files, finding).with_context(|| {
                    let place = files.span(&finding.location).shown();
                    format!("cannot draw the finding at {place}: the path to it is too long to record")
                })?;
                Ok(page.draw(finding, &picture))
            };
            let pictures: anyhow::Result<Vec<_>> = chosen.into_iter().map(draw).collect();
            return Ok(escape::commands(&pictures?.join("\n")));
        }
        elsewhere.extend(report.findings.iter().filter_map(|finding| Some(*lines(&finding.location)?.start())));
        skipped = skipped.or(report.skipped.into_iter().find(|skip| skip.location.path == path));
    }
    let nearest = elsewhere.into_iter().min_by_key(|other| other.abs_diff(line));
    let hint = match (nearest, skipped) {
        (Some(nearest), _) => format!("the nearest is on line {nearest}"),
        (None, Some(skip)) => format!("the file was not analysed in full: {}", skip.reason),
        (None, None) => "the file has none".to_owned(),
    };
    bail!("no finding at {}:{line}; {hint}", file.display())
}

struct Page<'a> {
    files: &'a Files,
    is_coloured: bool,
}

impl Page<'_> {
    fn paint(&self, ink: Ink, text: &str) -> String {
        ink.paint(&escape::line(text), self.is_coloured)
    }

    fn draw(&self, finding: &Finding, picture: &Picture) -> String {
        let doubt = if finding.confidence == Confidence::Possible { " (possible)" } else { "" };
        let mut lines = vec![
            self.paint(Ink::Fault, finding.rule.name())
                + &self.paint(Ink::Strong, &format!(": {}{doubt}", finding.message)),
        ];
        let digits = picture.scenes.len().to_string().len();
        let margin = " ".repeat(digits + 2);
        for (number, scene) in (1..).zip(&picture.scenes) {
            let mut head = self.code(scene);
            head.extend(scene.captions.iter().map(|caption| self.paint(Ink::Strong, caption)));
            lines.push(String::new());
            let number = self.paint(Ink::Strong, &format!("{number:digits$}. "));
            let margins = [&number].into_iter().chain(std::iter::repeat(&margin));
            let body = head.into_iter().chain(diagram::draw(&scene.nodes).lines(self.is_coloured));
            lines.extend(margins.zip(body).map(|(margin, line)| format!("{margin}{line}")));
        }
        lines.extend([
            String::new(),
            self.paint(Ink::Fault, "fault") + &self.paint(Ink::Strong, &format!(": {}", picture.outcome)),
        ]);
        let mut help = finding.help.lines();
        if let Some(first) = help.next() {
            lines.push(self.paint(Ink::Strong, "help") + &self.paint(Ink::Plain, &format!(": {first}")));
            lines.extend(help.map(|line| self.paint(Ink::Plain, &format!("  {line}"))));
        }
        lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
    }

    /// The line that is running, under those of the calls that lead to it.
    fn code(&self, scene: &Scene) -> Vec<String> {
        let mut spans: Vec<_> = scene.code.iter().map(|location| self.files.span(location)).collect();
        spans.dedup_by(|a, b| a.path() == b.path() && a.start().line == b.start().line);
        let left_out = spans.len().saturating_sub(CALLS);
        spans.drain(spans.len().min(1)..spans.len().min(1 + left_out));
        let place = |span: &Span| format!("{}:{}", paths::shown(span.path()), span.start().line);
        let width = spans.iter().map(|span| place(span).chars().count()).max().unwrap_or(0);
        let line = |(level, span): (usize, &Span)| {
            let call = match level {
                0 => String::new(),
                1 if left_out > 0 => "└ … ".to_owned(),
                _ => format!("{}└ ", "  ".repeat(level - 1)),
            };
            self.paint(Ink::Faint, &format!("{:width$}  {call}", place(span))) + &self.paint(Ink::Plain, &excerpt(span))
        };
        spans.iter().enumerate().map(line).collect()
    }
}

/// The line on which the span starts. Of a long line, only the span's own part is shown.
fn excerpt(span: &Span) -> String {
    let source = &span.source;
    let row = source.row_range(source.row(span.range.start));
    let line = source.text[row.clone()].trim();
    let text = match line.chars().nth(CODE_WIDTH) {
        Some(_) => format!("… {}", source.text[span.range.start..row.end].trim()),
        None => line.to_owned(),
    };
    shortened(&text.replace('\t', " "), CODE_WIDTH)
}

fn shortened(text: &str, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
