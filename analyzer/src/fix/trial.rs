//! Tries fixes out, by analysing the rewritten package.
//!
//! Each fix concerns one local variable, so they are tried together, and a group that fails is halved. A fix changes
//! only a function's body, so the session takes it in as it does an edit in an editor, and then takes it back.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Proposal;
use crate::base::bounds::{TRIAL_BYTES, TRIALS};
use crate::{Edit, Finding, Location, Report, Session, Skip, Sources, Unreadable};

pub(super) struct Trial<'a> {
    /// That of the sources as they are.
    pub(super) report: &'a Report,
    pub(super) sources: &'a dyn Sources,
}

impl Trial<'_> {
    /// The proposals that pass before the budget runs out. The session ends as it began, with a check of the sources.
    pub(super) fn passed<'p>(&self, proposals: &'p [Proposal], session: &mut Session) -> Vec<&'p Proposal> {
        if proposals.is_empty() {
            return Vec::new();
        }
        let (mut trials, mut fresh_starts) = (TRIALS, TRIAL_BYTES / session.size().max(1));
        let (mut passed, mut groups) = (Vec::new(), vec![proposals]);
        while let Some(group) = groups.pop().filter(|_| trials > 0) {
            let rewritten = self.rewrite(group);
            if let Some(rewritten) = &rewritten {
                trials -= 1;
                if !session.take_in(rewritten, proposals.len()) {
                    let Some(left) = fresh_starts.checked_sub(1) else { break };
                    fresh_starts = left;
                }
            }
            if rewritten.is_some_and(|rewritten| self.is_cured(group, &rewritten, &session.analyse(&rewritten))) {
                passed.extend(group);
            } else if group.len() > 1 {
                let (first, second) = group.split_at(group.len() / 2);
                groups.extend([second, first]);
            }
        }
        session.take_in(self.sources, proposals.len());
        session.analyse(self.sources);
        passed
    }

    /// `None` if the edits of one fix reach into those of another.
    fn rewrite<'a>(&'a self, group: &'a [Proposal]) -> Option<Rewritten<'a>> {
        let path = |proposal: &Proposal| self.report.findings[proposal.findings[0]].location.path.as_path();
        let mut files = FxHashMap::default();
        for in_file in group.chunk_by(|a, b| path(a) == path(b)) {
            let edits: Vec<_> = in_file.iter().flat_map(|proposal| &proposal.fix.edits).collect();
            let (old, mut text, mut done) = (&in_file[0].text, String::new(), 0);
            for edit in &edits {
                text.extend([old.get(done..edit.range.start)?, &edit.text]);
                done = edit.range.end;
            }
            files.insert(path(&in_file[0]), ((text + &old[done..]).into(), edits));
        }
        Some(Rewritten { sources: self.sources, files })
    }

    /// Whether the package has gained no finding and no skip, and has none left about the fixed code.
    fn is_cured(&self, group: &[Proposal], rewritten: &Rewritten<'_>, report: &Report) -> bool {
        let fixed: FxHashSet<_> = group.iter().flat_map(|proposal| &proposal.findings).collect();
        let (mut gone, mut kept) = (FxHashSet::default(), FxHashSet::default());
        for (index, Finding { rule, location, .. }) in self.report.findings.iter().enumerate() {
            let place = (&location.path, rewritten.start(location));
            match fixed.contains(&index) {
                true => gone.insert(place),
                false => kept.insert((*rule, place)),
            };
        }
        let is_old_and_elsewhere = |Finding { rule, location, trace, .. }: &Finding| {
            kept.contains(&(*rule, (&location.path, location.range.start)))
                && !trace.iter().any(|step| gone.contains(&(&step.location.path, step.location.range.start)))
        };
        let skipped: FxHashSet<_> = self
            .report
            .skipped
            .iter()
            .map(|it| (&it.location.path, rewritten.start(&it.location), &it.reason))
            .collect();
        let is_old =
            |Skip { location, reason, .. }: &Skip| skipped.contains(&(&location.path, location.range.start, reason));
        report.skipped.iter().all(is_old) && report.findings.iter().all(is_old_and_elsewhere)
    }
}

/// The sources, with some files edited.
struct Rewritten<'a> {
    sources: &'a dyn Sources,
    /// Each new text, and the edits that made it.
    files: FxHashMap<&'a Path, (Arc<str>, Vec<&'a Edit>)>,
}

impl Rewritten<'_> {
    /// Where a location of the old text starts now.
    fn start(&self, location: &Location) -> usize {
        let start = location.range.start;
        let edits = self.files.get(location.path.as_path()).into_iter().flat_map(|(_, edits)| edits);
        let before = edits.take_while(|edit| edit.range.end <= start);
        before.fold(start, |start, edit| start + edit.text.len() - edit.range.len())
    }
}

impl Sources for Rewritten<'_> {
    fn read(&self, path: &Path) -> Result<Arc<str>, Unreadable> {
        self.files.get(path).map_or_else(|| self.sources.read(path), |(text, _)| Ok(text.clone()))
    }

    fn c_files(&self, folder: &Path) -> Vec<PathBuf> {
        self.sources.c_files(folder)
    }
}
