//! Code actions: a finding's fix, the contracts that would settle it, and its suppression.

use std::collections::HashMap;

use gen_lsp_types::{
    ApplyWorkspaceEditParams, CodeAction, CodeActionKind, CodeActionResponse, Command, CreateFile, CreateFileOptions,
    DocumentChange, ExecuteCommandParams, OptionalVersionedTextDocumentIdentifier, TextDocumentEdit,
    TextDocumentIdentifier, TextEdit, WorkspaceEdit,
};
use serde::{Deserialize, Serialize};

use super::capabilities::ActionForm;
use super::protocol::Actions;
use super::snapshot::{ContractFile, FindingId};
use super::view::View;
use crate::config::{Code, Config, Table};
use crate::files::{Source, Span};
use crate::lint::Finding;

/// What an action is, for a client that takes only commands.
pub(super) const APPLY_COMMAND: &str = "finalint.apply";

/// The argument of that command.
#[derive(Serialize, Deserialize)]
pub(super) struct Offer {
    /// The server's revision when it made the offer. In any other, the edit may not fit the text.
    pub(super) revision: u64,
    pub(super) change: ApplyWorkspaceEditParams,
}

impl Offer {
    pub(super) fn of(command: ExecuteCommandParams) -> Option<Offer> {
        let argument = command.arguments.filter(|_| command.command == APPLY_COMMAND)?.pop()?;
        serde_json::from_value(argument).ok()
    }
}

struct Action {
    title: String,
    edit: WorkspaceEdit,
    is_fix: bool,
}

impl Action {
    fn into_command(self, revision: u64) -> Option<Command> {
        let change = ApplyWorkspaceEditParams { label: Some(self.title.clone()), edit: self.edit, metadata: None };
        let arguments = Some(vec![serde_json::to_value(Offer { revision, change }).ok()?]);
        Some(Command { title: self.title, tooltip: None, command: APPLY_COMMAND.to_owned(), arguments })
    }
}

impl View<'_> {
    /// A finding whose fix must be looked for before the request can be answered.
    pub(super) fn untried(&self, request: &Actions) -> Option<FindingId> {
        self.asked_about(request).map(|(id, _)| id).find(|id| !self.snapshot.tried.contains(id))
    }

    pub(super) fn actions(&self, request: &Actions, revision: u64) -> Vec<CodeActionResponse> {
        let mut all = Vec::new();
        for (_, finding) in self.asked_about(request) {
            let actions = self.actions_for(finding, request.uri()).into_iter();
            if self.client.actions == ActionForm::Command {
                all.extend(actions.filter_map(|action| action.into_command(revision)).map(CodeActionResponse::Command));
                continue;
            }
            all.extend(actions.map(|Action { title, edit, is_fix }| {
                CodeActionResponse::CodeAction(CodeAction {
                    title,
                    kind: Some(CodeActionKind::QuickFix),
                    diagnostics: self.diagnostic(finding, request.uri()).map(|diagnostic| vec![diagnostic]),
                    is_preferred: self.client.marks_preferred_action.then_some(is_fix),
                    edit: Some(edit),
                    ..Default::default()
                })
            }));
        }
        all
    }

    /// The findings on the lines of the request's range. A document whose text is not the one that was analysed has
    /// none, since no edit was made for it.
    fn asked_about(&self, request: &Actions) -> impl Iterator<Item = (FindingId, &Finding)> {
        let (open, asked) = (self.documents.source(request.uri()), request.range);
        self.findings_in(request.uri()).filter(move |(_, Finding { span, .. })| {
            let range = self.client.encoding.range(span);
            range.end.line >= asked.start.line
                && range.start.line <= asked.end.line
                && open.is_none_or(|open| open.saved == span.source.saved)
        })
    }

    fn actions_for(&self, finding: &Finding, asked: &str) -> Vec<Action> {
        let is_open = self.documents.source(asked).is_some();
        let uri = if is_open { asked.to_owned() } else { self.documents.uri(finding.span.path()) };
        let mut actions = Vec::new();
        if let Some(fix) = &finding.fix {
            actions.push(Action {
                title: capitalised(&fix.title),
                edit: self.edit(&uri, finding.edits()),
                is_fix: true,
            });
        }
        if let Some(assumption) = finding.assumed_contract() {
            // No contract makes a finding certain while a macro on its path is unread.
            let confirms = if finding.unread.is_some() { "supports" } else { "confirms" };
            for (outcome, contract) in [(confirms, &assumption.confirming), ("clears", &assumption.clearing)] {
                let title = format!("Add the contract for `{}` that {outcome} this finding", assumption.symbol);
                actions.extend(self.add_contract(finding, contract).map(|edit| Action { title, edit, is_fix: false }));
            }
        }
        if let Code::Fault(rule) = finding.code {
            actions.push(Action {
                title: format!("Allow {rule} here"),
                edit: self.suppress(finding, &uri),
                is_fix: false,
            });
        }
        actions
    }

    fn suppress(&self, finding: &Finding, uri: &str) -> WorkspaceEdit {
        let source = &finding.span.source;
        let row = source.row_range(source.row(finding.span.range.start));
        let line = &source.text[row.clone()];
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let (rule, end) = (finding.code, source.line_end());
        let comment = format!("{indent}// finalint: allow({rule}) TODO: say why{end}");
        self.edit(uri, [(Span::new(source.clone(), row.start..row.start), &*comment)])
    }

    /// Appends to the project's settings, or starts a `finalint.toml`. None if the result would not be valid, or if the client
    /// cannot make the file.
    fn add_contract(&self, finding: &Finding, contract: &str) -> Option<WorkspaceEdit> {
        let (file, table, is_new) = match self.snapshot.contract_files.get(finding.span.path())? {
            ContractFile::Existing(layer) => (layer.file.clone(), layer.table, false),
            ContractFile::New(path) if self.client.creates_files => (Source::new(path, "".into()), Table::Whole, true),
            ContractFile::New(_) => return None,
        };
        let gap = match &*file.text {
            "" => "",
            text if text.ends_with('\n') => "\n",
            _ => "\n\n",
        };
        let contract = contract.replace("[contracts.", &format!("[{}.", table.path_to("contracts")));
        let added = format!("{gap}{}\n", contract.trim_end()).replace('\n', file.line_end());
        // After a mistake, the file that was loaded is not the one that the editor would change.
        if !self.snapshot.bad_files.is_empty() || Config::parse(&format!("{}{added}", file.text), table).is_err() {
            return None;
        }
        let uri = self.documents.uri(&file.path);
        let edits = [(Span::new(file.clone(), file.text.len()..file.text.len()), &*added)];
        if !is_new {
            return Some(self.edit(&uri, edits));
        }
        let options = Some(CreateFileOptions { overwrite: None, ignore_if_exists: Some(true) });
        let create = DocumentChange::CreateFile(CreateFile { uri: uri.as_str().into(), options, annotation_id: None });
        Some(WorkspaceEdit { document_changes: Some(vec![create, self.change(&uri, edits)]), ..Default::default() })
    }

    fn edit<'a>(&self, uri: &str, edits: impl IntoIterator<Item = (Span, &'a str)>) -> WorkspaceEdit {
        if self.client.versioned_edits {
            return WorkspaceEdit { document_changes: Some(vec![self.change(uri, edits)]), ..Default::default() };
        }
        let edits = edits.into_iter().map(|edit| self.text_edit(edit)).collect();
        WorkspaceEdit { changes: Some(HashMap::from([(uri.into(), edits)])), ..Default::default() }
    }

    /// An edit that the client refuses if the document has changed since.
    fn change<'a>(&self, uri: &str, edits: impl IntoIterator<Item = (Span, &'a str)>) -> DocumentChange {
        DocumentChange::TextDocumentEdit(TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier {
                version: self.documents.version(uri),
                text_document_identifier: TextDocumentIdentifier { uri: uri.into() },
            },
            edits: edits.into_iter().map(|edit| self.text_edit(edit).into()).collect(),
        })
    }

    fn text_edit(&self, (span, text): (Span, &str)) -> TextEdit {
        TextEdit { range: self.client.encoding.range(&span), new_text: text.to_owned() }
    }
}

fn capitalised(title: &str) -> String {
    let (first, rest) = title.split_at_checked(1).unwrap_or(("", title));
    first.to_uppercase() + rest
}
