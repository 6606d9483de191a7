//! A stored list of known findings. It has no line numbers, so that it survives lines moving.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Finding;
use super::finding::Name;
use crate::paths;

const VERSION: u64 = 1;

#[derive(Default)]
pub(crate) struct Baseline {
    /// Its file, from whose folder the stored paths start.
    pub(super) path: PathBuf,
    counts: BTreeMap<Key, usize>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Key {
    path: String,
    item: String,
    rule: String,
    code: String,
}

/// For each entry, the places that it has been used for. Several findings may have one alias.
type Taken = BTreeMap<Key, Vec<Range<usize>>>;

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    key: Key,
    count: usize,
}

#[derive(Serialize, Deserialize)]
struct Document {
    version: u64,
    findings: Vec<Entry>,
}

#[derive(Deserialize)]
struct Header {
    version: u64,
}

impl Baseline {
    /// An empty baseline that will be stored at `path`.
    pub(crate) fn new(path: &Path) -> Baseline {
        Baseline { path: path.to_owned(), counts: BTreeMap::new() }
    }

    pub(crate) fn parse(path: &Path, text: &str) -> Result<Baseline, String> {
        let text = text.trim_start_matches('\u{feff}');
        let malformed = |error| format!("not a baseline: {error}");
        let Header { version } = serde_json::from_str(text).map_err(malformed)?;
        if version != VERSION {
            return Err(format!("the baseline has version {version}, and this finalint reads version {VERSION}"));
        }
        let document: Document = serde_json::from_str(text).map_err(malformed)?;
        let mut baseline = Baseline::new(path);
        let entries = document.findings.into_iter();
        baseline.counts = entries.map(|entry| (entry.key, entry.count)).collect();
        Ok(baseline)
    }

    pub(crate) fn to_json(&self) -> serde_json::Result<String> {
        let counts = self.counts.clone().into_iter();
        let document =
            Document { version: VERSION, findings: counts.map(|(key, count)| Entry { key, count }).collect() };
        Ok(serde_json::to_string_pretty(&document)? + "\n")
    }

    /// Replaces the entries of the files that were `checked`, and keeps the others. A file that was checked
    /// `in_part` only gains entries, since a fuller check may need the old ones.
    pub(crate) fn update(
        &mut self,
        findings: &[Finding],
        checked: impl Fn(&Path) -> bool,
        in_part: impl Fn(&Path) -> bool,
    ) {
        let folder = paths::folder_of(&self.path);
        self.counts.retain(|key, _| {
            let path = paths::normalise(&folder.join(&key.path));
            !checked(&path) || in_part(&path)
        });
        let mut found = BTreeMap::<Key, usize>::new();
        for finding in findings.iter().filter(|found| checked(found.span.path())) {
            *found.entry(self.key(&finding.name())).or_default() += 1;
        }
        for (key, count) in found {
            let listed = self.counts.entry(key).or_default();
            *listed = count.max(*listed);
        }
    }

    /// Removes and returns the findings that are listed. Of several alike, the first are. An entry that no finding
    /// has taken may then stand for one that an earlier release reported there.
    pub(super) fn take_known(&self, findings: &mut Vec<Finding>) -> Vec<Finding> {
        self.take(findings, &mut Taken::new())
    }

    /// The listed findings that are not among `findings`, in the files for which that shows them to be gone. Each is
    /// told as `path: rule in item`.
    pub(super) fn stale(&self, mut findings: Vec<Finding>, is_settled: impl Fn(&Path) -> bool) -> Vec<String> {
        let (mut taken, mut stale) = (Taken::new(), Vec::new());
        self.take(&mut findings, &mut taken);
        for (key @ Key { item, rule, .. }, &listed) in &self.counts {
            let path = paths::normalise(&paths::folder_of(&self.path).join(&key.path));
            if listed > taken.get(key).map_or(0, Vec::len) && is_settled(&path) {
                stale.push(format!("{}: {rule} in `{item}`", paths::shown(&path)));
            }
        }
        stale
    }

    fn take(&self, findings: &mut Vec<Finding>, taken: &mut Taken) -> Vec<Finding> {
        let mut take = |name: &Name| {
            let key = self.key(name);
            let listed = self.counts.get(&key).copied().unwrap_or_default();
            let places = taken.entry(key).or_default();
            if places.len() < listed && !places.contains(&name.span.range) {
                places.push(name.span.range.clone());
            }
            places.contains(&name.span.range)
        };
        let mut known: Vec<_> = findings.extract_if(.., |finding| take(&finding.name())).collect();
        // Every alias is taken, so that none is left over for a new finding.
        known.extend(findings.extract_if(.., |finding| finding.aliases.iter().filter(|alias| take(alias)).count() > 0));
        known
    }

    fn key(&self, finding: &Name) -> Key {
        Key {
            path: paths::relative(paths::folder_of(&self.path), finding.span.path()),
            item: finding.item.clone(),
            rule: finding.code.name().to_owned(),
            code: finding.span.bare_text(),
        }
    }
}
