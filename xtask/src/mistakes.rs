//! `cargo xtask mistakes`: plants mistakes in a copy of the example binding. Valgrind confirms each by running the
//! binding's tests, and the lint has to find it without them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, bail, ensure};
use serde::Deserialize;

use crate::corpus::linter::{Finding, Linter, LinterArgs};
use crate::corpus::{copy_tree, project, read, write};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Plant only the mistake of this name
    name: Option<String>,
    /// Only lint, and do not run the tests under valgrind
    #[arg(long)]
    no_valgrind: bool,
    #[command(flatten)]
    linter: LinterArgs,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Mistakes {
    mistake: Vec<Mistake>,
}

/// `binding/mistakes.toml` explains the fields.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Mistake {
    name: String,
    reason: String,
    path: String,
    find: String,
    replace: String,
    at: Option<String>,
    valgrind: String,
    missed: Option<String>,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let mut mistakes = load()?;
    mistakes.retain(|mistake| args.name.as_ref().is_none_or(|name| *name == mistake.name));
    ensure!(!mistakes.is_empty(), "there is no mistake of that name");
    let linter = Linter::new(&args.linter)?;
    let linted = tempfile::tempdir()?;
    let (linted, tested) = (linted.path(), project().join("target/mistakes"));
    copy_binding(linted, &["src"])?;
    copy_binding(&tested, &["src", "tests"])?;

    let clean = linter.check_both_ways(linted)?;
    if let Some(finding) = clean.findings.first() {
        bail!("the binding has a finding before any mistake is planted\n{finding}");
    } else if let Some(skip) = clean.skipped.first() {
        bail!("the binding is not analysed in full\n{}: {}", skip.place, skip.reason);
    }
    let (mut found, mut surprises) = (0, Vec::new());
    for mistake in &mistakes {
        if !args.no_valgrind {
            let (_, log) = mistake.planted_in(&tested, || valgrind(&tested))?;
            ensure!(
                log.contains(&mistake.valgrind),
                "{}: valgrind says no `{}`\n{log}",
                mistake.name,
                mistake.valgrind
            );
        }
        let (text, report) = mistake.planted_in(linted, || linter.check_both_ways(linted))?;
        let Some(at) = &mistake.at else {
            println!("no rule  {}", mistake.name);
            continue;
        };
        let is_found = is_only_finding(&report.findings, &mistake.path, line_of(&text, at)?);
        if is_found {
            found += 1;
            println!("found    {}: {} ({})", mistake.name, report.findings[0].rule, report.findings[0].confidence);
        } else {
            println!("missed   {}: {}", mistake.name, mistake.missed.as_ref().unwrap_or(&mistake.reason));
            report.findings.iter().for_each(|finding| println!("         {finding}"));
        }
        if is_found == mistake.missed.is_some() {
            surprises.push(mistake.name.as_str());
        }
    }
    let ruled = mistakes.iter().filter(|mistake| mistake.at.is_some()).count();
    println!(
        "\nof {} mistakes, {ruled} fall under a rule, and {found} are reported on their line, once",
        mistakes.len()
    );
    ensure!(surprises.is_empty(), "not as binding/mistakes.toml expects: {}", surprises.join(", "));
    Ok(())
}

fn load() -> anyhow::Result<Vec<Mistake>> {
    let path = project().join("binding/mistakes.toml");
    Ok(toml::from_str::<Mistakes>(&read(&path)?).with_context(|| path.display().to_string())?.mistake)
}

impl Mistake {
    fn plant(&self, text: &str) -> anyhow::Result<String> {
        line_of(text, &self.find).with_context(|| format!("cannot plant {}", self.name))?;
        Ok(text.replace(&self.find, &self.replace))
    }

    /// Does `action` while the mistake is in the package at `folder`. Also gives the edited text.
    fn planted_in<R>(&self, folder: &Path, action: impl FnOnce() -> anyhow::Result<R>) -> anyhow::Result<(String, R)> {
        let file = folder.join(&self.path);
        let original = read(&file)?;
        let edited = self.plant(&original)?;
        write(&file, &edited)?;
        let result = action().with_context(|| self.name.clone())?;
        write(&file, &original)?;
        Ok((edited, result))
    }
}

fn is_only_finding(findings: &[Finding], path: &str, line: usize) -> bool {
    matches!(findings, [only] if only.place.path == path && only.place.line == line)
}

/// The line on which the only occurrence of `part` starts.
fn line_of(text: &str, part: &str) -> anyhow::Result<usize> {
    match text.match_indices(part).collect::<Vec<_>>()[..] {
        [(start, _)] => Ok(text[..start].matches('\n').count() + 1),
        ref all => bail!("`{part}` occurs {} times", all.len()),
    }
}

/// Copies some of the binding's folders, as a package that is its own workspace.
fn copy_binding(to: &Path, folders: &[&str]) -> anyhow::Result<()> {
    let binding = project().join("binding");
    for folder in folders {
        copy_tree(&binding.join(folder), &to.join(folder))?;
    }
    let mut workspace = read(&project().join("Cargo.toml"))?.parse::<toml::Table>()?["workspace"].clone();
    workspace["members"] = toml::Value::Array(Vec::new());
    workspace["dependencies"]["cvol"]["path"] = project().join("runtime").display().to_string().into();
    let mut manifest: toml::Table = read(&binding.join("Cargo.toml"))?.parse()?;
    manifest.insert("workspace".to_owned(), workspace);
    write(&to.join("Cargo.toml"), &manifest.to_string())?;
    fs::copy(project().join("Cargo.lock"), to.join("Cargo.lock"))?;
    Ok(())
}

/// What valgrind says of the tests of the package at `folder`.
fn valgrind(folder: &Path) -> anyhow::Result<String> {
    #[derive(Deserialize)]
    struct Message {
        executable: Option<PathBuf>,
    }

    let built = Command::new(env!("CARGO"))
        .args(["build", "--test=binding", "--target-dir=target", "--message-format=json-render-diagnostics"])
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .current_dir(folder)
        .output()
        .context("cannot run cargo")?;
    ensure!(built.status.success(), "cannot build the tests\n{}", String::from_utf8_lossy(&built.stderr));
    let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Message>();
    let tests = messages.flatten().find_map(|message| message.executable).context("cargo built no tests")?;
    let output = Command::new("valgrind")
        .args(["--quiet", "--read-inline-info=no", "--leak-check=full", "--show-leak-kinds=definite"])
        .arg(tests)
        .arg("--test-threads=1")
        .env("RUST_BACKTRACE", "0")
        .current_dir(folder)
        .output()
        .context("cannot run valgrind")?;
    Ok(String::from_utf8_lossy(&output.stderr).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mistake_fits_the_binding() {
        for mistake in load().unwrap() {
            let edited = mistake.plant(&read(&project().join("binding").join(&mistake.path)).unwrap()).unwrap();
            if let Some(at) = &mistake.at {
                line_of(&edited, at).unwrap();
            }
        }
    }

    #[test]
    fn a_place_must_be_unique() {
        assert_eq!(line_of("a\nb\nb\nc", "c").unwrap(), 4);
        assert_eq!(line_of("a\nb\nb\nc", "b").unwrap_err().to_string(), "`b` occurs 2 times");
    }
}
