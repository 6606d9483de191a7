//! Which job the worker does next, and the requests for code actions that wait for it.
//!
//! A request is answered only straight after a check that began later than the request, than the last edit and than
//! the last trial of a fix. So its edits are for the text in the editor and on the disk. When nothing has changed, such
//! a check only looks at the times of files.

use finalint_analyzer::Cancellation;
use lsp_server::RequestId;

use super::documents::Documents;
use super::protocol::Actions;
use super::snapshot::FindingId;
use super::worker::{Job, Task};

struct Waiting {
    id: RequestId,
    request: Actions,
    /// Whether the worker's latest job is a check that began after the request came.
    is_checked: bool,
}

struct Running {
    cancellation: Cancellation,
    /// The request that a trial is for. A check is wanted whatever becomes of the requests.
    serves: Option<RequestId>,
}

#[derive(Default)]
pub(super) struct Agenda {
    running: Option<Running>,
    /// Whether a document has changed since the last check began.
    is_outdated: bool,
    /// Whether the disk may have.
    is_check_due: bool,
    waiting: Vec<Waiting>,
}

impl Agenda {
    /// Whether the worker is idle, and its findings are those of the documents as they are now.
    pub(super) fn is_up_to_date(&self) -> bool {
        self.running.is_none() && !self.is_outdated
    }

    pub(super) fn ask_for_check(&mut self) {
        self.is_check_due = true;
    }

    /// What the worker is doing is of no more use.
    pub(super) fn outdate(&mut self) {
        self.is_outdated = true;
        if let Some(running) = &self.running {
            running.cancellation.cancel();
        }
    }

    pub(super) fn add(&mut self, id: RequestId, request: Actions) {
        self.waiting.push(Waiting { id, request, is_checked: false });
    }

    /// Takes out some requests, and stops a trial that is for one of them.
    pub(super) fn withdraw(&mut self, is_meant: impl Fn(&RequestId, &Actions) -> bool) -> Vec<RequestId> {
        let ids: Vec<_> = self.waiting.extract_if(.., |it| is_meant(&it.id, &it.request)).map(|it| it.id).collect();
        if let Some(Running { cancellation, serves: Some(id) }) = &self.running
            && ids.contains(id)
        {
            cancellation.cancel();
        }
        ids
    }

    /// Takes out the requests that have had their check, and need nothing else.
    pub(super) fn take_checked(&mut self, is_ready: impl Fn(&Actions) -> bool) -> Vec<(RequestId, Actions)> {
        let ready = self.waiting.extract_if(.., |it| it.is_checked && is_ready(&it.request));
        ready.map(|it| (it.id, it.request)).collect()
    }

    /// The trial that the first such request still needs. The agenda must be up to date.
    pub(super) fn start_trial(&mut self, untried: impl Fn(&Actions) -> Option<FindingId>) -> Option<Job> {
        let mut checked = self.waiting.iter().filter(|it| it.is_checked);
        let (id, finding) = checked.find_map(|it| Some((it.id.clone(), untried(&it.request)?)))?;
        self.waiting.iter_mut().for_each(|it| it.is_checked = false);
        Some(self.start(Task::Try(finding), Some(id)))
    }

    /// A check, if one is needed and the worker is idle.
    pub(super) fn start_check(&mut self, documents: &Documents) -> Option<Job> {
        let is_needed = self.is_outdated || self.is_check_due || !self.waiting.is_empty();
        if self.running.is_some() || !is_needed {
            return None;
        }
        (self.is_outdated, self.is_check_due) = (false, false);
        self.waiting.iter_mut().for_each(|it| it.is_checked = true);
        Some(self.start(Task::Check(documents.overlay()), None))
    }

    pub(super) fn finish(&mut self) {
        self.running = None;
    }

    fn start(&mut self, task: Task, serves: Option<RequestId>) -> Job {
        let cancellation = Cancellation::default();
        self.running = Some(Running { cancellation: cancellation.clone(), serves });
        Job { task, cancellation }
    }
}
