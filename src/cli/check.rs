//! The arguments of `finalint check`.

use std::path::{Path, PathBuf};

use anyhow::anyhow;
use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint};

use super::AnalysedArgs;
use crate::config::{Code, Excludes, MinConfidence, RuleChoice};
use crate::discover::{self, PackageChoice, Which};
use crate::lint::{Mode, Request};
use crate::output::Format;
use crate::paths::{self, Language};

const REPORT: &str = "What to report";
const OUTPUT: &str = "Output";

#[derive(Args)]
pub(crate) struct CheckArgs {
    /// Apply the fixes that keep the program's meaning, and report what is left
    #[arg(long, conflicts_with_all = ["diff", "stdin_filename"])]
    pub(crate) fix: bool,
    /// Print what --fix would change, and change nothing
    #[arg(long, conflicts_with = "format")]
    pub(crate) diff: bool,
    /// Fail if a file or function was skipped
    #[arg(long)]
    pub(crate) strict: bool,
    /// Exit with 0 even if there are findings; an error still gives 2
    #[arg(long)]
    pub(crate) exit_zero: bool,
    #[command(flatten)]
    pub(crate) analysed: AnalysedArgs,
    /// Lint standard input as the text of this file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "What to analyse")]
    #[arg(conflicts_with_all = ["package", "workspace", "manifest_path"])]
    pub(crate) stdin_filename: Option<PathBuf>,
    /// Report only these rules, separated by commas
    #[arg(long, value_name = "RULES", value_delimiter = ',', value_parser = rule(), hide_possible_values = true)]
    #[arg(help_heading = REPORT)]
    select: Vec<Code>,
    /// Do not report these rules
    #[arg(long, value_name = "RULES", value_delimiter = ',', value_parser = rule(), hide_possible_values = true)]
    #[arg(help_heading = REPORT)]
    ignore: Vec<Code>,
    /// With `certain`, leave out the findings that rest on an assumption
    #[arg(long, value_name = "LEVEL", value_parser = confidence(), help_heading = REPORT)]
    min_confidence: Option<MinConfidence>,
    /// Do not report on files that match this line of a .gitignore; with --workspace, nor on members of this name
    #[arg(long, value_name = "PATTERN", help_heading = REPORT)]
    exclude: Vec<String>,
    /// Leave out the findings that this baseline lists
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = REPORT)]
    pub(crate) baseline: Option<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text, help_heading = OUTPUT)]
    pub(crate) format: Format,
    /// Write the findings to this file in place of standard output
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = OUTPUT)]
    #[arg(value_parser = PathBufValueParser::new().try_map(not_an_input))]
    pub(crate) output: Option<PathBuf>,
    /// Record the findings in this baseline instead of printing them
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = OUTPUT)]
    #[arg(conflicts_with_all = ["baseline", "diff", "fix", "format", "output"])]
    pub(crate) write_baseline: Option<PathBuf>,
    /// Analyse even the functions that cannot matter
    #[arg(long, hide = true)]
    exhaustive: bool,
}

impl CheckArgs {
    /// All of the request that needs no file to be read.
    pub(crate) fn request(&self) -> anyhow::Result<Request> {
        let mode = if self.exhaustive { Mode::Exhaustive } else { Mode::Ordinary };
        let mut request = Request { mode, ..self.analysed.request() };
        if self.stdin_filename.is_some() {
            request.packages = None;
        }
        if let Some(PackageChoice { which: Which::AllBut(names), .. }) = &mut request.packages {
            names.clone_from(&self.exclude);
        }
        let (select, ignore) = (self.select.clone(), self.ignore.clone());
        request.overrides.rules = RuleChoice { select, ignore, min_confidence: self.min_confidence };
        let patterns: Vec<_> = self.exclude.iter().map(|pattern| from_working_folder(pattern)).collect();
        request.overrides.excludes = Excludes::compile(patterns.iter().map(String::as_str))
            .map_err(|(index, error)| anyhow!("--exclude {}: {error}", self.exclude[index]))?;
        Ok(request)
    }
}

/// A script writes `--exclude "$PWD/vendor"`, which as a line of a `.gitignore` is `/vendor`.
fn from_working_folder(pattern: &str) -> String {
    let path = Path::new(pattern);
    match path.is_absolute().then(|| paths::resolve(path)) {
        Some(path) if path.starts_with(&*paths::CURRENT) => format!("/{}", paths::shown(&path)),
        _ => pattern.to_owned(),
    }
}

fn rule() -> impl TypedValueParser<Value = Code> {
    PossibleValuesParser::new(Code::all().map(Code::name)).try_map(|name| name.parse::<Code>())
}

fn confidence() -> impl TypedValueParser<Value = MinConfidence> {
    let level = |name: String| if name == "certain" { MinConfidence::Certain } else { MinConfidence::Possible };
    PossibleValuesParser::new(["possible", "certain"]).map(level)
}

/// `-o src/*.rs`, with the report's name left out, must not cost a source file.
fn not_an_input(path: PathBuf) -> Result<PathBuf, &'static str> {
    match Language::of(&path).is_some() || discover::is_settings_file(&path) {
        true => Err("a report does not replace source code or settings"),
        false => Ok(path),
    }
}
