//! Tries fixes out, by analysing the rewritten package.
//!
//! Each fix concerns one local variable, so they are tried together, and a group that fails is halved.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Proposal;
use crate::{Edit, Finding, Location, Session, Sources, Unreadable};

/// The analyses that one check may spend on trials. `docs/cli.md` states both limits.
const TRIALS: usize = 16;
/// The bytes of Rust that they may read between them.
const TRIAL_BYTES: usize = 8 << 20;

pub(super) struct Trial<'a> {
    pub(super) findings: &'a [Finding],
    pub(super) sources: &'a dyn Sources,
    pub(super) session: &'a Session,
}

impl Trial<'_> {
    /// The proposals that pass before the budget runs out.
    pub(super) fn passed<'p>(&self, proposals: &'p [Proposal]) -> Vec<&'p Proposal> {
        let mut budget = TRIALS.min(TRIAL_BYTES / self.session.size().max(1));
        let (mut passed, mut groups) = (Vec::new(), vec![proposals]);
        while let Some(group) = groups.pop().filter(|_| budget > 0) {
            let rewritten = self.rewrite(group);
            budget -= usize::from(rewritten.is_some());
            if rewritten.is_some_and(|rewritten| self.is_cured(group, &rewritten)) {
                passed.extend(group);
            } else if group.len() > 1 {
                let (first, second) = group.split_at(group.len() / 2);
                groups.extend([second, first]);
            }
        }
        passed
    }

    /// `None` if the edits of one fix reach into those of another.
    fn rewrite<'a>(&'a self, group: &'a [Proposal]) -> Option<Rewritten<'a>> {
        let path = |proposal: &Proposal| self.findings[proposal.finding].location.path.as_path();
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

    /// Whether the package has gained no finding, and has none left about the fixed code.
    fn is_cured(&self, group: &[Proposal], rewritten: &Rewritten<'_>) -> bool {
        let report = self.session.anew().analyse(rewritten);
        let fixed: FxHashSet<_> = group.iter().map(|proposal| proposal.finding).collect();
        let (mut gone, mut kept) = (FxHashSet::default(), FxHashSet::default());
        for (index, Finding { rule, location, .. }) in self.findings.iter().enumerate() {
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
        report.skipped.iter().all(|skip| !rewritten.files.contains_key(skip.location.path.as_path()))
            && report.findings.iter().all(is_old_and_elsewhere)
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
