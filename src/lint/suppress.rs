//! Applies suppression comments, and reports those that do nothing.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use finalint_rules::Rule;

use super::Finding;
use super::finding::Name;
use crate::config::{self, Code};
use crate::files::{Source, Span};

/// The rule names in comments that have silenced something, by file and offset.
pub(super) type Used = HashSet<(PathBuf, usize)>;

/// Removes the findings that a comment covers, where they are or where an earlier release had them.
pub(super) fn apply(findings: &mut Vec<Finding>) -> Used {
    let mut used = Used::new();
    findings.retain(|finding| {
        let mut kept = true;
        for Name { code, span: Span { source, range }, .. } in [&finding.name()].into_iter().chain(&finding.aliases) {
            let covering = source.suppressions().iter().filter(|comment| comment.scope.contains(&range.start));
            for name in covering.flat_map(|comment| &comment.names) {
                if source.text[name.clone()] == *code.name() {
                    used.insert((source.path.clone(), name.start));
                    kept = false;
                }
            }
        }
        kept
    });
    used
}

/// What is wrong with the comments of one file. Unless the file was analysed in full, a comment
/// that silences nothing may still be needed.
pub(super) fn audit(source: &Arc<Source>, used: &Used, complete: bool) -> Vec<Finding> {
    let mut findings = Vec::new();
    for comment in source.suppressions() {
        if comment.names.is_empty() {
            findings.push(Finding::new(
                Code::InvalidSuppression,
                Span::new(source.clone(), comment.comment.clone()),
                "this comment is not a suppression that finalint can read".to_owned(),
                "write `// finalint: allow(RULE) reason`, or `allow-file(RULE)` for the whole file".to_owned(),
            ));
        }
        for range in &comment.names {
            let name = &source.text[range.clone()];
            let (code, message, help) = if Rule::from_name(name).is_none() {
                let nearest = config::nearest(name, Rule::ALL.iter().map(|rule| rule.name()));
                (
                    Code::InvalidSuppression,
                    format!("`{name}` is not a rule that a comment can allow"),
                    format!("did you mean `{}`?", nearest.unwrap_or_default()),
                )
            } else if complete && !used.contains(&(source.path.clone(), range.start)) {
                (
                    Code::UnusedSuppression,
                    format!("there is no `{name}` finding here to allow"),
                    "remove it, or move it to the line that the finding points at".to_owned(),
                )
            } else {
                continue;
            };
            let span = Span::new(source.clone(), range.clone());
            findings.push(Finding::new(code, span, message, help));
        }
    }
    findings
}
