//! A stored list of known findings. It has no line numbers, so that it survives lines moving.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Finding;
use crate::paths;

const VERSION: u64 = 1;

#[derive(Default)]
pub(crate) struct Baseline {
    /// The folder that the stored paths start from.
    folder: PathBuf,
    counts: BTreeMap<Key, usize>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Key {
    path: String,
    item: String,
    rule: String,
    code: String,
}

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
        Baseline { folder: paths::folder_of(path).to_owned(), counts: BTreeMap::new() }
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

    /// Replaces the entries of the files that were `checked`, and keeps the others.
    pub(crate) fn update(&mut self, findings: &[Finding], checked: impl Fn(&Path) -> bool) {
        let folder = &self.folder;
        self.counts.retain(|key, _| !checked(&paths::normalise(&folder.join(&key.path))));
        for finding in findings.iter().filter(|found| checked(found.span.path())) {
            *self.counts.entry(self.key(finding)).or_default() += 1;
        }
    }

    /// Removes and returns the findings that are listed. Of several alike, the first are.
    pub(super) fn take_known(&self, findings: &mut Vec<Finding>) -> Vec<Finding> {
        let mut seen = BTreeMap::<Key, usize>::new();
        let is_known = |finding: &mut Finding| {
            let key = self.key(finding);
            let listed = self.counts.get(&key).copied().unwrap_or_default();
            let seen = seen.entry(key).or_default();
            *seen += 1;
            *seen <= listed
        };
        findings.extract_if(.., is_known).collect()
    }

    fn key(&self, finding: &Finding) -> Key {
        // What rustfmt may add or remove is left out.
        let code: String = finding.span.text().split_whitespace().collect();
        Key {
            path: paths::relative(&self.folder, finding.span.path()),
            item: finding.item.clone(),
            rule: finding.code.name().to_owned(),
            code: code.replace(",)", ")").replace(",}", "}").replace(",]", "]"),
        }
    }
}
