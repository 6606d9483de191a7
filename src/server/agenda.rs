//! Which job the worker does next, and the requests that wait for it.
//!
//! A request for code actions is answered only straight after a check that began later than the request, than the last
//! edit and than the last trial of a fix. So its edits are for the text in the editor and on the disk. When nothing has
//! changed, such a check only looks at the times of files.
//!
//! A hover waits only for brief jobs, since an editor may hold back rust-analyzer's answer until it has ours.

use finalint_analyzer::Cancellation;
use lsp_server::RequestId;

use super::documents::Documents;
use super::hover::{Point, Question};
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
    /// The request that it is for. A check is wanted whatever becomes of the requests.
    serves: Option<RequestId>,
    /// Whether it analyses: it is a trial, or the check of an edit.
    is_long: bool,
}

#[derive(Default)]
pub(super) struct Agenda {
    running: Option<Running>,
    /// Whether a document has changed since the last check began.
    is_outdated: bool,
    /// Whether the disk may have.
    is_check_due: bool,
    waiting: Vec<Waiting>,
    hovers: Vec<(RequestId, Question)>,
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

    /// Whether a hover would have to wait for an analysis.
    pub(super) fn is_busy(&self) -> bool {
        self.is_outdated || self.running.as_ref().is_some_and(|running| running.is_long)
    }

    pub(super) fn add_hover(&mut self, id: RequestId, question: Question) {
        self.hovers.push((id, question));
    }

    pub(super) fn take_hovers(&mut self) -> Vec<(RequestId, Question)> {
        std::mem::take(&mut self.hovers)
    }

    /// The job for the oldest hover. The agenda must be up to date.
    pub(super) fn start_hover(&mut self, point: impl Fn(&Question) -> Option<Point>) -> Option<Job> {
        let (id, point) = self.hovers.iter().find_map(|(id, question)| Some((id.clone(), point(question)?)))?;
        self.waiting.iter_mut().for_each(|it| it.is_checked = false);
        Some(self.start(Task::Describe(point), Some(id)))
    }

    /// Takes out the requests that `is_meant` picks by id and document, and stops a trial that is for one of them.
    pub(super) fn withdraw(&mut self, is_meant: impl Fn(&RequestId, &str) -> bool) -> Vec<RequestId> {
        let actions = self.waiting.extract_if(.., |it| is_meant(&it.id, it.request.uri())).map(|it| it.id);
        let hovers = self.hovers.extract_if(.., |(id, question)| is_meant(id, &question.uri)).map(|(id, _)| id);
        let ids: Vec<_> = actions.chain(hovers).collect();
        if let Some(Running { cancellation, serves: Some(id), .. }) = &self.running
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
        let job = self.start(Task::Check(documents.overlay()), None);
        (self.is_outdated, self.is_check_due) = (false, false);
        self.waiting.iter_mut().for_each(|it| it.is_checked = true);
        Some(job)
    }

    /// Gives the hover that the job was for, if it still waits.
    pub(super) fn finish(&mut self) -> Option<(RequestId, Question)> {
        let served = self.running.take()?.serves?;
        self.hovers.extract_if(.., |(id, _)| *id == served).next()
    }

    fn start(&mut self, task: Task, serves: Option<RequestId>) -> Job {
        let cancellation = Cancellation::default();
        let is_long = self.is_outdated || matches!(task, Task::Try(_));
        self.running = Some(Running { cancellation: cancellation.clone(), serves, is_long });
        Job { task, cancellation }
    }
}
