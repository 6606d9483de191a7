//! What the client can do, and what the server offers it in return.

use gen_lsp_types::{
    CodeActionKind, CodeActionOptions, ExecuteCommandOptions, InitializeResult, MarkupKind, ResourceOperationKind,
    ServerCapabilities, ServerInfo, TextDocumentSyncKind, TextDocumentSyncOptions,
};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::actions::APPLY_COMMAND;
use super::protocol::Encoding;

/// How a code action can be given to the client.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ActionForm {
    /// With its edit.
    Literal,
    /// As a command, on which the server asks the client to apply the edit.
    Command,
    None,
}

#[derive(Clone, Copy)]
pub(super) struct Client {
    pub(super) encoding: Encoding,
    pub(super) prefers_markdown: bool,
    pub(super) takes_related_information: bool,
    pub(super) actions: ActionForm,
    pub(super) marks_preferred_action: bool,
    pub(super) versioned_edits: bool,
    pub(super) creates_files: bool,
}

impl Client {
    /// Each capability is read by itself, so that one in a wrong shape does not cost the others.
    pub(super) fn new(capabilities: &Value) -> Client {
        let (document, workspace) = (&capabilities["textDocument"], &capabilities["workspace"]);
        let (action, edits) = (&document["codeAction"], &workspace["workspaceEdit"]);
        let mut encodings = listed(&capabilities["general"]["positionEncodings"]).filter_map(Encoding::of);
        let is_known = |kind: &MarkupKind| matches!(kind, MarkupKind::Markdown | MarkupKind::PlainText);
        let actions = if action["codeActionLiteralSupport"].is_object() {
            ActionForm::Literal
        } else if workspace["applyEdit"] == true {
            ActionForm::Command
        } else {
            ActionForm::None
        };
        Client {
            encoding: encodings.next().unwrap_or(Encoding::Utf16),
            prefers_markdown: listed(&document["hover"]["contentFormat"]).find(is_known) == Some(MarkupKind::Markdown),
            takes_related_information: document["publishDiagnostics"]["relatedInformation"] != false,
            actions,
            marks_preferred_action: action["isPreferredSupport"] == true,
            versioned_edits: edits["documentChanges"] == true,
            creates_files: listed(&edits["resourceOperations"])
                .any(|operation: ResourceOperationKind| operation == ResourceOperationKind::Create),
        }
    }

    /// The answer to `initialize`.
    pub(super) fn greeting(self) -> InitializeResult {
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::Full),
            save: Some(true.into()),
            ..Default::default()
        };
        let mut capabilities = ServerCapabilities {
            position_encoding: Some(self.encoding.kind()),
            text_document_sync: Some(sync.into()),
            hover_provider: Some(true.into()),
            ..Default::default()
        };
        match self.actions {
            ActionForm::Literal => {
                let code_action_kinds = Some(vec![CodeActionKind::QuickFix]);
                capabilities.code_action_provider =
                    Some(CodeActionOptions { code_action_kinds, ..Default::default() }.into());
            }
            ActionForm::Command => {
                let commands = vec![APPLY_COMMAND.to_owned()];
                capabilities.code_action_provider = Some(true.into());
                capabilities.execute_command_provider = Some(ExecuteCommandOptions { commands, ..Default::default() });
            }
            ActionForm::None => {}
        }
        let server = ServerInfo { name: "finalint".to_owned(), version: Some(env!("CARGO_PKG_VERSION").to_owned()) };
        InitializeResult { capabilities, server_info: Some(server) }
    }
}

fn listed<T: DeserializeOwned>(list: &Value) -> impl Iterator<Item = T> {
    list.as_array().into_iter().flatten().filter_map(|item| T::deserialize(item).ok())
}
