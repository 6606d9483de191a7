//! Code actions: a finding's fix, the contracts that would settle it, and its suppression.

use serde_json::{Value, json};

use super::protocol::Actions;
use super::view::View;
use crate::config::{self, Code, Config};
use crate::files::{Source, Span};
use crate::lint::Finding;

const KIND: &str = "quickfix";

impl View<'_> {
    /// The actions of the findings on the lines of the request's range.
    pub(super) fn actions(&self, uri: &str, request: &Actions) -> Value {
        let only = request.context.only.as_deref().unwrap_or_default();
        if !only.is_empty() && !only.iter().any(|kind| kind == KIND || kind.is_empty()) {
            return json!([]);
        }
        let mut actions = Vec::new();
        for finding in self.findings_in(uri) {
            let range = self.client.encoding.range(&finding.span);
            if range.end.line < request.range.start.line || request.range.end.line < range.start.line {
                continue;
            }
            let action = |title: String, edit: Value, preferred: bool| {
                json!({
                    "title": title,
                    "kind": KIND,
                    "diagnostics": [self.diagnostic(finding)],
                    "isPreferred": preferred,
                    "edit": edit,
                })
            };
            if let Some(fix) = &finding.fix {
                let edit = self.edit(&finding.span.source, finding.edits());
                actions.push(action(capitalised(&fix.title), edit, true));
            }
            if let Some(assumption) = finding.assumed_contract() {
                // No contract makes a finding certain while a macro on its path is unread.
                let confirms = if finding.unread.is_some() { "supports" } else { "confirms" };
                for (outcome, contract) in [(confirms, &assumption.confirming), ("clears", &assumption.clearing)] {
                    let title = format!("Add the contract for `{}` that {outcome} this finding", assumption.symbol);
                    let edit = self.add_contract(finding, contract);
                    actions.extend(edit.map(|edit| action(title, edit, false)));
                }
            }
            if let Code::Fault(rule) = finding.code {
                actions.push(action(format!("Allow {rule} here"), self.suppress(finding), false));
            }
        }
        actions.into()
    }

    fn suppress(&self, finding: &Finding) -> Value {
        let source = &finding.span.source;
        let row = source.row_range(source.row(finding.span.range.start));
        let line = &source.text[row.clone()];
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let (rule, end) = (finding.code, source.line_end());
        let comment = format!("{indent}// finalint: allow({rule}) TODO: say why{end}");
        self.edit(source, [(Span::new(source.clone(), row.start..row.start), &*comment)])
    }

    /// Appends to the project's `finalint.toml`, or starts one. None if the result would not be valid.
    fn add_contract(&self, finding: &Finding, contract: &str) -> Option<Value> {
        let unit = self.workspace.unit_of(finding.span.path())?;
        let new = || Source::new(&unit.home.folder().join(config::FILE_NAME), "".into());
        let file = unit.project.file.clone().unwrap_or_else(new);
        let gap = match &*file.text {
            "" => "",
            text if text.ends_with('\n') => "\n",
            _ => "\n\n",
        };
        let table = format!("{gap}{}\n", contract.trim_end()).replace('\n', file.line_end());
        // After a mistake, the file that was loaded is not the one that the editor would change.
        if !self.workspace.bad_files.is_empty() || Config::parse(&format!("{}{table}", file.text)).is_err() {
            return None;
        }
        let end = Span::new(file.clone(), file.text.len()..file.text.len());
        let mut edit = self.edit(&file, [(end, &*table)]);
        if unit.project.file.is_none()
            && self.client.creates_files
            && let Some(Value::Array(changes)) = edit.get_mut("documentChanges")
        {
            let uri = self.documents.uri(&file.path);
            changes.insert(0, json!({"kind": "create", "uri": uri, "options": {"ignoreIfExists": true}}));
        }
        Some(edit)
    }

    fn edit<'a>(&self, file: &Source, edits: impl IntoIterator<Item = (Span, &'a str)>) -> Value {
        let edit = |(span, text)| json!({"range": self.client.encoding.range(&span), "newText": text});
        let edits: Vec<_> = edits.into_iter().map(edit).collect();
        let uri = self.documents.uri(&file.path);
        if self.client.versioned_edits {
            let document = json!({"uri": uri, "version": self.documents.version(&uri)});
            json!({"documentChanges": [{"textDocument": document, "edits": edits}]})
        } else {
            json!({"changes": {uri: edits}})
        }
    }
}

fn capitalised(title: &str) -> String {
    let (first, rest) = title.split_at_checked(1).unwrap_or(("", title));
    first.to_uppercase() + rest
}
