//! SARIF 2.1.0. Suppressed and known findings are left out, as GitHub would open alerts for them.

use std::path::Path;

use serde_json::{Value, json};

use crate::config::{Code, Level};
use crate::files::Span;
use crate::lint::{Finding, Outcome};
use crate::paths;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub(super) fn log(outcome: &Outcome, root: &Path) -> Value {
    let report = &outcome.report;
    let results: Vec<_> = report.findings.iter().map(|it| result(it, root)).collect();
    let skipped = report.skipped.iter().map(|skipped| {
        json!({
            "level": "warning",
            "message": message(&skipped.reason),
            "locations": [{"physicalLocation": {
                "artifactLocation": artifact(&skipped.path, root),
                "region": {"startLine": skipped.line.unwrap_or(1)},
            }}],
        })
    });
    let errors = outcome.errors.iter();
    let errors = errors.map(|error| json!({"level": "error", "message": message(error)}));
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "finalint",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Code::all().map(rule).collect::<Vec<_>>(),
            }},
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": outcome.errors.is_empty(),
                "toolExecutionNotifications": errors.chain(skipped).collect::<Vec<_>>(),
            }],
            "results": results,
        }],
    })
}

fn rule(code: Code) -> Value {
    let warns = code.default_level() == Level::Warn;
    json!({
        "id": code.name(),
        "shortDescription": {"text": code.summary()},
        "fullDescription": {"text": code.summary()},
        "help": {"text": code.page(), "markdown": code.page()},
        "defaultConfiguration": {"level": if warns { "warning" } else { "error" }},
    })
}

fn result(finding: &Finding, root: &Path) -> Value {
    let text = [vec![finding.headline()], finding.advice()].concat().join("\n");
    let mut result = json!({
        "ruleId": finding.code.name(),
        "ruleIndex": Code::all().position(|code| code == finding.code),
        "level": finding.severity(),
        "message": message(&text),
        "locations": [{"physicalLocation": place(&finding.span, root)}],
        "properties": {"confidence": finding.confidence_name()},
    });
    // The schema forbids an empty flow.
    if !finding.trace.is_empty() {
        let steps = finding.trace.iter().map(|step| {
            json!({"location": {
                "physicalLocation": place(&step.span, root),
                "message": message(&step.message),
            }})
        });
        result["codeFlows"] = json!([{"threadFlows": [{"locations": steps.collect::<Vec<_>>()}]}]);
    }
    if let Some(fix) = &finding.fix {
        let replacements = finding
            .edits()
            .map(|(span, text)| json!({"deletedRegion": region(&span), "insertedContent": {"text": text}}));
        result["fixes"] = json!([{
            "description": message(&fix.title),
            "artifactChanges": [{
                "artifactLocation": artifact(finding.span.path(), root),
                "replacements": replacements.collect::<Vec<_>>(),
            }],
        }]);
    }
    result
}

/// In a message, `{0}` is a placeholder unless its braces are doubled, and `[text](target)` is a link unless its
/// brackets are escaped.
fn message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    }
    json!({"text": text})
}

fn place(span: &Span, root: &Path) -> Value {
    json!({"artifactLocation": artifact(span.path(), root), "region": region(span)})
}

fn artifact(path: &Path, root: &Path) -> Value {
    match path.strip_prefix(root) {
        Ok(path) => json!({"uri": paths::uri_path(path), "uriBaseId": "%SRCROOT%"}),
        Err(_) => json!({"uri": paths::to_uri(path)}),
    }
}

fn region(span: &Span) -> Value {
    let (start, end) = (span.start(), span.end());
    json!({
        "startLine": start.line,
        "startColumn": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    })
}
