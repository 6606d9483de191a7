//! The committed record of one list's findings and skips, each with its verdict or reason.

use std::collections::BTreeSet;
use std::fmt;

use finalint_rules::Rule;
use serde::{Deserialize, Serialize};

use super::linter::{Confidence, Finding, Report};
use super::share::Share;

/// The rules that warn by default. Some of their findings may be false, even `certain` ones.
const LIFECYCLE_RULES: [Rule; 3] = [Rule::NeverFinalised, Rule::WrongFinaliser, Rule::OutlivesOwner];

/// The least share of those rules' findings, taken together, that must be real on each list.
const TARGETS: [(Confidence, Share); 2] =
    [(Confidence::Certain, Share { real: 19, all: 20 }), (Confidence::Possible, Share { real: 3, all: 4 })];

const HEADER: &str = "\
# Every finding and skip on one list of the corpus, written by `cargo xtask corpus --bless`. Edit only
# `verdict` (\"real\" or \"false-alarm\") and `reason`. The verdicts are model-labelled, from each crate's
# source and its C library's documentation or source. `only` marks a finding that needs the dependencies
# to be read, or needs them not to be.
";

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Record {
    #[serde(default, rename = "finding", skip_serializing_if = "Vec::is_empty")]
    findings: Vec<JudgedFinding>,
    #[serde(default, rename = "skip", skip_serializing_if = "Vec::is_empty")]
    skips: Vec<ExpectedSkip>,
}

#[derive(Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct JudgedFinding {
    at: String,
    rule: String,
    confidence: Confidence,
    #[serde(skip_serializing_if = "Option::is_none")]
    only: Option<Mode>,
    message: String,
    verdict: Verdict,
    reason: String,
}

#[derive(Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
struct ExpectedSkip {
    at: String,
    /// What the lint says.
    message: String,
    /// Why that is to be expected.
    reason: String,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Mode {
    WithDeps,
    NoDeps,
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Mode::WithDeps => "with dependencies",
            Mode::NoDeps => "with --no-deps",
        })
    }
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Verdict {
    Real,
    FalseAlarm,
    Unlabelled,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Verdict::Real => "real",
            Verdict::FalseAlarm => "false",
            Verdict::Unlabelled => "unlabelled",
        })
    }
}

impl JudgedFinding {
    fn is_of_a_lifecycle_rule(&self) -> bool {
        LIFECYCLE_RULES.iter().any(|rule| rule.name() == self.rule)
    }
}

impl fmt::Display for JudgedFinding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} ({}, {}): {}", self.at, self.rule, self.confidence, self.verdict, self.message)?;
        self.only.map_or(Ok(()), |mode| write!(f, " (only {mode})"))
    }
}

impl fmt::Display for ExpectedSkip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: skipped: {}", self.at, self.message)
    }
}

impl Record {
    pub(super) fn parse(text: &str) -> anyhow::Result<Record> {
        Ok(toml::from_str(text)?)
    }

    pub(super) fn render(&self) -> anyhow::Result<String> {
        Ok(format!("{HEADER}\n{}", toml::to_string(self)?))
    }

    /// Adds the report on one crate and its findings with `--no-deps`, with the verdicts and reasons that `earlier`
    /// gives on the same lines.
    pub(super) fn add(&mut self, krate: &str, report: Report, mut alone: Vec<Finding>, earlier: &Record) {
        for finding in report.findings {
            let is_same = |other: &Finding| {
                (&other.place, &other.rule, other.confidence) == (&finding.place, &finding.rule, finding.confidence)
            };
            let twin = alone.iter().position(is_same).map(|position| alone.remove(position));
            self.add_finding(krate, finding, twin.is_none().then_some(Mode::WithDeps), earlier);
        }
        for finding in alone {
            self.add_finding(krate, finding, Some(Mode::NoDeps), earlier);
        }
        for skip in report.skipped {
            let at = format!("{krate}/{}", skip.place);
            let known = earlier.skips.iter().find(|known| known.at == at);
            let reason = known.map(|known| known.reason.clone()).unwrap_or_default();
            self.skips.push(ExpectedSkip { at, message: skip.reason, reason });
        }
    }

    fn add_finding(&mut self, krate: &str, finding: Finding, only: Option<Mode>, earlier: &Record) {
        let Finding { rule, confidence, message, place, .. } = finding;
        let at = format!("{krate}/{place}");
        let same = |entry: &&JudgedFinding| entry.at == at && entry.rule == rule;
        // A line can have several findings of one rule, and they keep their order.
        let rank = self.findings.iter().filter(same).count();
        let (verdict, reason) = match earlier.findings.iter().filter(same).nth(rank) {
            Some(entry) => (entry.verdict, entry.reason.clone()),
            None => (Verdict::Unlabelled, String::new()),
        };
        self.findings.push(JudgedFinding { at, rule, confidence, only, message, verdict, reason });
    }

    /// A line for each finding and skip that `current` has lost or gained.
    pub(super) fn differences(&self, current: &Record) -> Vec<String> {
        [lost_and_gained(&self.findings, &current.findings), lost_and_gained(&self.skips, &current.skips)].concat()
    }

    pub(super) fn is_labelled(&self) -> bool {
        let is_given = |reason: &str| !reason.trim().is_empty();
        self.findings.iter().all(|finding| finding.verdict != Verdict::Unlabelled && is_given(&finding.reason))
            && self.skips.iter().all(|skip| is_given(&skip.reason))
    }

    /// The findings that are called `certain` and judged false, of the rules that may have none.
    pub(super) fn false_certainties(&self) -> impl Iterator<Item = &JudgedFinding> {
        self.with(Confidence::Certain, Verdict::FalseAlarm).filter(|finding| !finding.is_of_a_lifecycle_rule())
    }

    /// A line for each confidence at which too few findings of the lifecycle rules are real.
    pub(super) fn missed_targets(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (confidence, target) in TARGETS {
            let share = self.share(confidence, JudgedFinding::is_of_a_lifecycle_rule);
            if share.is_below(target) {
                lines.push(format!("{share} `{confidence}` findings of the lifecycle rules are real, under {target}"));
            }
        }
        lines
    }

    /// A table of how many findings are real, by confidence, for each rule and for groups of them.
    pub(super) fn shares(&self) -> String {
        let row = |name: &str, test: &dyn Fn(&JudgedFinding) -> bool| {
            let [certain, possible] = [Confidence::Certain, Confidence::Possible].map(|it| self.share(it, test));
            format!("{name:26} {certain:>8} {possible:>8}")
        };
        let mut lines = vec![format!("{:26} {:>8} {:>8}", "real/total", "certain", "possible")];
        for rule in self.findings.iter().map(|finding| &finding.rule).collect::<BTreeSet<_>>() {
            lines.push(row(rule, &|finding| finding.rule == *rule));
        }
        lines.push(row("the lifecycle rules", &JudgedFinding::is_of_a_lifecycle_rule));
        lines.push(row("all rules", &|_| true));
        lines.join("\n")
    }

    /// A finding counts once, whether one mode has it or both. An unlabelled one is not real.
    fn share(&self, confidence: Confidence, test: impl Fn(&JudgedFinding) -> bool) -> Share {
        let all = self.findings.iter().filter(|finding| finding.confidence == confidence && test(finding)).count();
        Share { real: self.with(confidence, Verdict::Real).filter(|finding| test(finding)).count(), all }
    }

    /// The real findings of `--no-deps` that are gone, or less sure, once the dependencies are read.
    pub(super) fn lost(&self) -> impl Iterator<Item = &JudgedFinding> {
        let is_kept = |old: &JudgedFinding| {
            let mut new = self.findings.iter().filter(|new| new.only == Some(Mode::WithDeps));
            new.any(|new| (&new.at, &new.rule) == (&old.at, &old.rule) && new.confidence > old.confidence)
        };
        self.findings
            .iter()
            .filter(move |it| it.only == Some(Mode::NoDeps) && it.verdict == Verdict::Real && !is_kept(it))
    }

    pub(super) fn tally(&self) -> String {
        let mut lines = Vec::new();
        for mode in [Mode::WithDeps, Mode::NoDeps] {
            for confidence in [Confidence::Certain, Confidence::Possible] {
                let count =
                    |verdict| self.with(confidence, verdict).filter(|it| it.only.unwrap_or(mode) == mode).count();
                let counts = [Verdict::Real, Verdict::FalseAlarm, Verdict::Unlabelled]
                    .map(|verdict| format!("{} {verdict}", count(verdict)));
                lines.push(format!("{confidence} {mode}: {}", counts.join(", ")));
            }
        }
        format!("{}\nskips: {}", lines.join("\n"), self.skips.len())
    }

    fn with(&self, confidence: Confidence, verdict: Verdict) -> impl Iterator<Item = &JudgedFinding> {
        self.findings.iter().filter(move |finding| finding.confidence == confidence && finding.verdict == verdict)
    }
}

fn lost_and_gained<T: PartialEq + fmt::Display>(before: &[T], after: &[T]) -> Vec<String> {
    let lost = before.iter().filter(|entry| !after.contains(entry));
    let gained = after.iter().filter(|entry| !before.contains(entry));
    lost.map(|entry| format!("- {entry}")).chain(gained.map(|entry| format!("+ {entry}"))).collect()
}

#[cfg(test)]
mod tests {
    use super::super::linter::{Place, Skip};
    use super::*;

    const COMMITTED: &str = r#"
        [[finding]]
        at = "zip/src/lib.rs:7"
        rule = "double-finalise"
        confidence = "certain"
        message = "freed twice"
        verdict = "real"
        reason = "zip_close frees it"

        [[skip]]
        at = "zip/src/lib.rs:90"
        message = "too many steps"
        reason = "a generated table"
    "#;

    fn place(line: usize) -> Place {
        Place { path: "src/lib.rs".into(), line }
    }

    fn finding(line: usize, message: &str, confidence: Confidence) -> Finding {
        let (rule, item) = ("double-finalise".into(), "Zip::close".into());
        Finding { rule, confidence, message: message.into(), item, place: place(line), trace: Vec::new() }
    }

    fn relint(findings: &[(usize, &str)], skips: &[usize]) -> (Vec<String>, Record) {
        let findings = || findings.iter().map(|&(line, text)| finding(line, text, Confidence::Certain)).collect();
        let skipped = skips.iter().map(|&line| Skip { place: place(line), reason: "too many steps".into() });
        let committed = Record::parse(COMMITTED).unwrap();
        let mut current = Record::default();
        current.add("zip", Report { findings: findings(), skipped: skipped.collect() }, findings(), &committed);
        (committed.differences(&current), Record::parse(&current.render().unwrap()).unwrap())
    }

    #[test]
    fn reading_dependencies_must_not_lose_or_weaken_a_real_finding() {
        use Confidence::{Certain, Possible};
        let lost = |with: Option<Confidence>, without| {
            let at_7 = |confidence| finding(7, "freed twice", confidence);
            let report = Report { findings: with.map(at_7).into_iter().collect(), skipped: Vec::new() };
            let mut current = Record::default();
            current.add("zip", report, vec![at_7(without)], &Record::default());
            current.findings.iter_mut().for_each(|finding| finding.verdict = Verdict::Real);
            current.lost().count()
        };
        assert_eq!([lost(None, Possible), lost(Some(Possible), Certain)], [1, 1]);
        assert_eq!([lost(Some(Certain), Certain), lost(Some(Certain), Possible)], [0, 0]);
    }

    #[test]
    fn the_same_report_makes_no_difference() {
        let (differences, blessed) = relint(&[(7, "freed twice")], &[90]);
        assert!(differences.is_empty() && blessed.is_labelled());
    }

    #[test]
    fn a_reworded_finding_differs_and_keeps_its_verdict() {
        let (differences, blessed) = relint(&[(7, "freed again")], &[90]);
        assert_eq!(differences.len(), 2);
        assert_eq!(blessed.findings[0].reason, "zip_close frees it");
    }

    #[test]
    fn a_new_finding_is_unlabelled_even_on_a_labelled_line() {
        for line in [7, 8] {
            let (differences, blessed) = relint(&[(7, "freed twice"), (line, "freed twice")], &[90]);
            assert_eq!(differences.len(), 1);
            assert!(!blessed.is_labelled());
        }
    }

    #[test]
    fn a_lost_finding_is_a_difference() {
        let (differences, _) = relint(&[], &[90]);
        assert_eq!(differences, ["- zip/src/lib.rs:7: double-finalise (certain, real): freed twice"]);
    }

    #[test]
    fn a_new_skip_is_a_difference_and_needs_a_reason() {
        let (differences, blessed) = relint(&[(7, "freed twice")], &[90, 95]);
        assert_eq!(differences, ["+ zip/src/lib.rs:95: skipped: too many steps"]);
        assert!(!blessed.is_labelled());
    }

    #[test]
    fn a_lifecycle_rule_may_be_false_up_to_its_target() {
        let one_false_among = |count, confidence| {
            let mut record = Record::default();
            for line in 0..count {
                let leak = Finding { rule: "never-finalised".into(), ..finding(line, "lost", confidence) };
                record.add_finding("zip", leak, None, &Record::default());
                record.findings[line].verdict = if line == 0 { Verdict::FalseAlarm } else { Verdict::Real };
            }
            assert_eq!(record.false_certainties().count(), 0);
            record.missed_targets()
        };
        assert_eq!(one_false_among(0, Confidence::Certain), [""; 0]);
        assert_eq!(one_false_among(20, Confidence::Certain), [""; 0]);
        assert_eq!(one_false_among(4, Confidence::Possible), [""; 0]);
        assert_eq!(one_false_among(3, Confidence::Possible).len(), 1);
        assert_eq!(
            one_false_among(19, Confidence::Certain),
            ["18/19 `certain` findings of the lifecycle rules are real, under 19/20"]
        );
    }

    #[test]
    fn only_a_possible_finding_of_another_rule_may_be_false() {
        let count = |text: &str| Record::parse(text).unwrap().false_certainties().count();
        let false_alarm = COMMITTED.replace("real", "false-alarm");
        assert_eq!(count(COMMITTED), 0);
        assert_eq!(count(&false_alarm), 1);
        assert_eq!(count(&false_alarm.replace("certain", "possible")), 0);
    }
}
