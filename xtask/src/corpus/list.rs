//! The committed list of the corpus's findings, each with its verdict.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::linter::Finding;

const HEADER: &str = "\
# Every finding on the corpus, written by `cargo xtask corpus --bless`. Edit only `verdict` (\"real\" or
# \"false-alarm\") and `reason`. The verdicts are model-labelled, from each C library's documentation.
";

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct List {
    #[serde(default, rename = "finding", skip_serializing_if = "Vec::is_empty")]
    entries: Vec<Entry>,
}

#[derive(Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    at: String,
    rule: String,
    confidence: String,
    message: String,
    verdict: Verdict,
    reason: String,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Verdict {
    Real,
    FalseAlarm,
    Unlabelled,
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} ({}): {}", self.at, self.rule, self.confidence, self.message)
    }
}

impl List {
    pub(super) fn parse(text: &str) -> anyhow::Result<List> {
        Ok(toml::from_str(text)?)
    }

    pub(super) fn render(&self) -> anyhow::Result<String> {
        Ok(format!("{HEADER}\n{}", toml::to_string(self)?))
    }

    /// Adds a finding, with the verdict that `earlier` gives the same rule on the same line.
    pub(super) fn add(&mut self, krate: &str, finding: Finding, earlier: &List) {
        let Finding { rule, confidence, message, place, .. } = finding;
        let at = format!("{krate}/{place}");
        let same = |entry: &&Entry| entry.at == at && entry.rule == rule;
        // A line can have several findings of one rule, and they keep their order.
        let rank = self.entries.iter().filter(same).count();
        let (verdict, reason) = match earlier.entries.iter().filter(same).nth(rank) {
            Some(entry) => (entry.verdict, entry.reason.clone()),
            None => (Verdict::Unlabelled, String::new()),
        };
        self.entries.push(Entry { at, rule, confidence, message, verdict, reason });
    }

    /// A line for each finding that `current` has lost or gained.
    pub(super) fn differences(&self, current: &List) -> Vec<String> {
        let lost = self.entries.iter().filter(|entry| !current.entries.contains(entry));
        let gained = current.entries.iter().filter(|entry| !self.entries.contains(entry));
        lost.map(|entry| format!("- {entry}")).chain(gained.map(|entry| format!("+ {entry}"))).collect()
    }

    pub(super) fn is_labelled(&self) -> bool {
        self.entries.iter().all(|entry| entry.verdict != Verdict::Unlabelled && !entry.reason.trim().is_empty())
    }

    pub(super) fn tally(&self) -> String {
        let line = |confidence: &str| {
            let [real, false_alarms, unlabelled] =
                [Verdict::Real, Verdict::FalseAlarm, Verdict::Unlabelled].map(|verdict| {
                    self.entries
                        .iter()
                        .filter(|entry| entry.confidence == confidence && entry.verdict == verdict)
                        .count()
                });
            format!("{confidence}: {real} real, {false_alarms} false, {unlabelled} unlabelled")
        };
        ["certain", "possible"].map(line).join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::super::linter::Place;
    use super::*;

    const COMMITTED: &str = r#"
        [[finding]]
        at = "zip/src/lib.rs:7"
        rule = "double-finalise"
        confidence = "certain"
        message = "freed twice"
        verdict = "real"
        reason = "zip_close frees it"
    "#;

    fn relint(findings: &[(usize, &str)]) -> (Vec<String>, List) {
        let committed = List::parse(COMMITTED).unwrap();
        let mut current = List::default();
        for &(line, message) in findings {
            let finding = Finding {
                rule: "double-finalise".into(),
                confidence: "certain".into(),
                message: message.into(),
                place: Place { path: "src/lib.rs".into(), line },
                trace: Vec::new(),
            };
            current.add("zip", finding, &committed);
        }
        (committed.differences(&current), List::parse(&current.render().unwrap()).unwrap())
    }

    #[test]
    fn the_same_findings_make_no_difference() {
        let (differences, blessed) = relint(&[(7, "freed twice")]);
        assert!(differences.is_empty() && blessed.is_labelled());
    }

    #[test]
    fn a_reworded_finding_differs_and_keeps_its_verdict() {
        let (differences, blessed) = relint(&[(7, "freed again")]);
        assert_eq!(differences.len(), 2);
        assert_eq!(blessed.entries[0].reason, "zip_close frees it");
    }

    #[test]
    fn a_new_finding_is_unlabelled_even_on_a_labelled_line() {
        for line in [7, 8] {
            let (differences, blessed) = relint(&[(7, "freed twice"), (line, "freed twice")]);
            assert_eq!(differences.len(), 1);
            assert!(!blessed.is_labelled());
        }
    }

    #[test]
    fn a_lost_finding_is_a_difference() {
        let (differences, _) = relint(&[]);
        assert_eq!(differences, ["- zip/src/lib.rs:7: double-finalise (certain): freed twice"]);
    }
}
