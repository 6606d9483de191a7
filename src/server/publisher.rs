//! Tells the client what has changed in the diagnostics, and of troubles that it has not heard of.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use gen_lsp_types::{
    Diagnostic, MessageType, PublishDiagnosticsNotification, PublishDiagnosticsParams, ShowMessageNotification,
    ShowMessageParams,
};

use super::transport::Outbox;
use super::view::View;

#[derive(Default)]
pub(super) struct Publisher {
    /// The URIs whose diagnostics are owed even if they have not changed.
    edited: BTreeSet<String>,
    has_new_findings: bool,
    published: BTreeMap<String, Vec<Diagnostic>>,
    /// The messages about bad and skipped files that the user has been given.
    told: BTreeSet<String>,
}

impl Publisher {
    pub(super) fn note_edit(&mut self, uri: String) {
        self.edited.insert(uri);
    }

    pub(super) fn note_findings(&mut self) {
        self.has_new_findings = true;
    }

    /// The view's findings must be those of its documents, since they go out under those versions.
    pub(super) fn publish(&mut self, view: &View<'_>, outbox: &mut Outbox) {
        if mem::take(&mut self.has_new_findings) || !self.edited.is_empty() {
            self.send_diagnostics(view, outbox);
            self.tell_troubles(view, outbox);
        }
    }

    fn send_diagnostics(&mut self, view: &View<'_>, outbox: &mut Outbox) {
        let (now, edited) = (view.diagnostics(), mem::take(&mut self.edited));
        let others: BTreeSet<_> = now.keys().chain(self.published.keys()).collect();
        let differs = |uri: &&String| !edited.contains(*uri) && now.get(*uri) != self.published.get(*uri);
        for uri in edited.iter().chain(others.into_iter().filter(differs)) {
            outbox.notify::<PublishDiagnosticsNotification>(PublishDiagnosticsParams {
                uri: uri.as_str().into(),
                version: view.documents.version(uri),
                diagnostics: now.get(uri).cloned().unwrap_or_default(),
            });
        }
        self.published = now;
    }

    /// A skip goes to the log only, since half-typed code causes one at every other key.
    fn tell_troubles(&mut self, view: &View<'_>, outbox: &mut Outbox) {
        let earlier = mem::take(&mut self.told);
        let mut is_new = |message: &String| self.told.insert(message.clone()) && !earlier.contains(message);
        for bad in &view.snapshot.bad_files {
            let message = format!("finalint: {bad}");
            if is_new(&message) && !view.documents.is_open(bad.span.path()) {
                outbox.notify::<ShowMessageNotification>(ShowMessageParams { kind: MessageType::Error, message });
            }
        }
        view.snapshot.notices.iter().filter(|it| is_new(it)).for_each(|message| outbox.log(message.clone()));
    }
}
