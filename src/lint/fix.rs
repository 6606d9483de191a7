//! Applies fixes in memory until none is left, and then to the disk.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::bail;
use finalint_analyzer::Fix;

use super::{Outcome, Request, lint};
use crate::{files, paths};

/// Fixes that overlap take a round each. Those left after this many are reported as findings.
const MAX_ROUNDS: usize = 32;

/// One file before and after all its fixes.
pub(crate) struct Change {
    pub(crate) before: Arc<str>,
    pub(crate) after: Arc<str>,
    pub(crate) fixes: usize,
}

/// Fixes the selected files in the request's overlay, starting from its `outcome`. Returns what is
/// found in the end, and the changes.
pub(crate) fn settle(request: &mut Request, mut outcome: Outcome) -> (Outcome, BTreeMap<PathBuf, Change>) {
    let mut changes = BTreeMap::<PathBuf, Change>::new();
    for _ in 0..MAX_ROUNDS {
        let mut changed = false;
        let findings = &outcome.report.findings;
        for findings in findings.chunk_by(|a, b| a.span.path() == b.span.path()) {
            let source = &findings[0].span.source;
            let fixes = findings.iter().filter_map(|finding| finding.fix.as_ref());
            let (text, count) = apply(&source.saved, fixes.map(edits).collect());
            if text == *source.saved || !outcome.is_about(&source.path) {
                continue;
            }
            let change = changes.entry(source.path.clone()).or_insert(Change {
                before: source.saved.clone(),
                after: source.saved.clone(),
                fixes: 0,
            });
            change.after = text.into();
            change.fixes += count;
            request.overlay.insert(source.path.clone(), change.after.clone());
            changed = true;
        }
        if !changed {
            break;
        }
        outcome = lint(request);
    }
    (outcome, changes)
}

/// The edits of one fix: bytes, and their replacement.
type Edits = Vec<(Range<usize>, String)>;

fn edits(fix: &Fix) -> Edits {
    let edits = fix.edits.iter();
    edits.map(|edit| (edit.range.clone(), edit.text.clone())).collect()
}

/// Applies each fix that keeps clear of those before it, and counts them. Two fixes must not even
/// interleave: each may declare a variable that its later edits use.
fn apply(text: &str, mut fixes: Vec<Edits>) -> (String, usize) {
    fixes.retain(|edits| fits(text, edits));
    fixes.sort_by_key(|edits| edits[0].0.start);
    let (mut fixed, mut done, mut count) = (String::new(), 0, 0);
    for edits in fixes {
        if count > 0 && edits[0].0.start <= done {
            continue;
        }
        for (range, replacement) in edits {
            fixed += &text[done..range.start];
            fixed += &replacement;
            done = range.end;
        }
        count += 1;
    }
    (fixed + &text[done..], count)
}

fn fits(text: &str, edits: &Edits) -> bool {
    !edits.is_empty()
        && edits.iter().all(|(range, _)| text.get(range.clone()).is_some())
        && edits.is_sorted_by(|(a, _), (b, _)| a.end <= b.start)
}

impl Change {
    pub(crate) fn write(&self, path: &Path) -> anyhow::Result<()> {
        files::update(path, |now| match now {
            // It may have been fixed by another run, or under another of its names.
            Ok(now) if now == self.before || now == self.after => Ok(self.after.to_string()),
            _ => bail!("{} changed during the check, and was not fixed", paths::shown(path)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_runs_that_fix_one_file_at_once_only_the_one_whose_text_stays_succeeds() {
        let folder = tempfile::tempdir().unwrap();
        let (path, start) = (folder.path().join("lib.rs"), std::sync::Barrier::new(8));
        std::fs::write(&path, "old").unwrap();
        let run = |number: usize| {
            let change = Change { before: "old".into(), after: number.to_string().into(), fixes: 1 };
            start.wait();
            change.write(&path).ok().map(|()| number.to_string())
        };
        let written: Vec<_> = std::thread::scope(|scope| {
            let runs: Vec<_> = (0..8).map(|number| scope.spawn(move || run(number))).collect();
            runs.into_iter().filter_map(|run| run.join().unwrap()).collect()
        });
        assert_eq!(written, [std::fs::read_to_string(&path).unwrap()]);
    }

    #[test]
    fn fixes_that_touch_interleave_or_do_not_fit_are_held_back() {
        let check = |fixes: &[&[(usize, usize, &str)]]| {
            let edit = |&(start, end, text): &(usize, usize, &str)| (start..end, text.to_owned());
            let fixes = fixes.iter().map(|edits| edits.iter().map(edit).collect());
            apply("abcdé", fixes.collect())
        };
        let once = |text: &str| (text.to_owned(), 1);
        assert_eq!(check(&[&[(2, 3, "C")], &[(0, 1, "A")]]), ("AbCdé".to_owned(), 2));
        assert_eq!(check(&[&[(0, 0, "<"), (4, 4, ">")], &[(1, 2, "B")]]), once("<abcd>é"));
        assert_eq!(check(&[&[(1, 1, "x")], &[(1, 1, "y")]]), once("axbcdé"));
        assert_eq!(check(&[&[(4, 5, "")], &[(2, 3, ""), (0, 1, "")], &[]]), ("abcdé".to_owned(), 0));
    }
}
