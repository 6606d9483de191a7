//! Runs the `finalint` binary and reads its JSON.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(clap::Args)]
pub(crate) struct LinterArgs {
    /// The binary to run, instead of a fresh release build
    #[arg(long, value_name = "PATH")]
    finalint: Option<PathBuf>,
}

pub(crate) struct Linter {
    pub(crate) binary: PathBuf,
}

#[derive(Deserialize)]
pub(crate) struct Report {
    pub(crate) findings: Vec<Finding>,
    pub(crate) skipped: Vec<Skip>,
}

#[derive(Deserialize)]
pub(crate) struct Finding {
    pub(crate) rule: String,
    pub(crate) confidence: Confidence,
    pub(crate) message: String,
    /// The function or type around it.
    pub(crate) item: String,
    #[serde(flatten)]
    pub(crate) place: Place,
    pub(crate) trace: Vec<Place>,
}

/// Weakest first.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Confidence {
    Possible,
    Certain,
}

#[derive(Deserialize)]
pub(crate) struct Skip {
    #[serde(flatten)]
    pub(crate) place: Place,
    pub(crate) reason: String,
}

/// A line, in a file whose path starts from the crate's folder.
#[derive(Deserialize, PartialEq)]
pub(crate) struct Place {
    pub(crate) path: String,
    pub(crate) line: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.path, self.line)
    }
}

impl fmt::Display for Confidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Confidence::Possible => "possible",
            Confidence::Certain => "certain",
        })
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} ({}): {}", self.place, self.rule, self.confidence, self.message)
    }
}

impl Finding {
    /// Whether its location or a step of its trace is in those lines of that file.
    pub(crate) fn touches(&self, path: &str, lines: &RangeInclusive<usize>) -> bool {
        self.trace.iter().chain([&self.place]).any(|place| place.path == path && lines.contains(&place.line))
    }
}

impl Linter {
    pub(crate) fn new(args: &LinterArgs) -> anyhow::Result<Linter> {
        let binary = match &args.finalint {
            Some(path) => path.canonicalize().with_context(|| format!("cannot find {}", path.display()))?,
            None => build_release("finalint")?,
        };
        Ok(Linter { binary })
    }

    /// Lints the crate in `folder`.
    pub(crate) fn check(&self, folder: &Path) -> anyhow::Result<Report> {
        Ok(serde_json::from_value(self.json(folder, &[])?)?)
    }

    /// The same with `--no-deps`.
    pub(crate) fn check_alone(&self, folder: &Path) -> anyhow::Result<Report> {
        Ok(serde_json::from_value(self.json(folder, &["--no-deps"])?)?)
    }

    /// Like [`Linter::check`], but it is an error if `--exhaustive` changes anything in any finding.
    pub(crate) fn check_both_ways(&self, folder: &Path) -> anyhow::Result<Report> {
        let (default, exhaustive) = (self.json(folder, &[])?, self.json(folder, &["--exhaustive"])?);
        let differences = differences(&default, &exhaustive)?;
        ensure!(differences.is_empty(), "the findings in {} differ\n{}", folder.display(), differences.join("\n"));
        Ok(serde_json::from_value(default)?)
    }

    fn json(&self, folder: &Path, flags: &[&str]) -> anyhow::Result<Value> {
        let output = Command::new(&self.binary)
            .args(["check", "--format", "json"])
            .args(flags)
            .current_dir(folder)
            .output()
            .with_context(|| format!("cannot run {} in {}", self.binary.display(), folder.display()))?;
        ensure!(
            matches!(output.status.code(), Some(0 | 1)),
            "finalint failed in {} ({}): {}",
            folder.display(),
            output.status,
            String::from_utf8_lossy(&output.stderr).trim()
        );
        serde_json::from_slice(&output.stdout)
            .with_context(|| format!("cannot parse the report on {}", folder.display()))
    }
}

/// A line for each finding that one report has, and the other lacks or words, places or traces otherwise.
fn differences(default: &Value, exhaustive: &Value) -> anyhow::Result<Vec<String>> {
    let mut lines = Vec::new();
    for (these, those, side) in [(default, exhaustive, "without"), (exhaustive, default, "with")] {
        let [these, those] = [these, those].map(|report| report["findings"].as_array().context("no `findings`"));
        let (these, those) = (these?, those?);
        for finding in these.iter().filter(|finding| !those.contains(finding)) {
            lines.push(format!("only {side} `--exhaustive`: {}", Finding::deserialize(finding)?));
        }
    }
    Ok(lines)
}

/// Builds a package of the workspace as it is released, and gives the path of the binary of that name.
pub(crate) fn build_release(package: &str) -> anyhow::Result<PathBuf> {
    build(package, &["--profile=dist", "--package", package, "--bin", package])
}

/// Builds finalint as `cargo test --workspace` does. By itself it would get other features of its dependencies, and all
/// would be compiled once more.
pub(crate) fn build_as_tested() -> anyhow::Result<PathBuf> {
    build("finalint", &["--workspace", "--test=cli"])
}

fn build(binary: &str, arguments: &[&str]) -> anyhow::Result<PathBuf> {
    #[derive(Deserialize)]
    struct Message {
        executable: Option<PathBuf>,
    }

    let output = Command::new(env!("CARGO"))
        .args(["build", "--message-format=json-render-diagnostics"])
        .args(arguments)
        .current_dir(super::project())
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run cargo")?;
    ensure!(output.status.success(), "cannot build {binary}");
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Message>();
    let mut built = messages.flatten().filter_map(|message| message.executable);
    built.find(|path| path.file_stem().is_some_and(|name| name == binary)).context("cargo built no binary")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn report(step: &str) -> Value {
        json!({ "findings": [{
            "rule": "double-finalise", "confidence": "certain", "message": "twice", "item": "f",
            "path": "a.rs", "line": 3, "trace": [{ "path": "a.rs", "line": 1, "message": step }],
        }] })
    }

    #[test]
    fn a_lost_finding_or_a_reworded_step_is_a_difference() {
        assert_eq!(differences(&report("made"), &report("made")).unwrap(), [""; 0]);
        assert_eq!(differences(&report("made"), &report("freed")).unwrap().len(), 2);
        assert_eq!(
            differences(&json!({ "findings": [] }), &report("made")).unwrap(),
            ["only with `--exhaustive`: a.rs:3: double-finalise (certain): twice"]
        );
    }
}
