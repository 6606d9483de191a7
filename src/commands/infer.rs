//! `finalint infer`.

use super::Status;
use crate::cli::{InferArgs, ListFormat};
use crate::lint::infer::{self, Drafts};
use crate::lint::{Mode, Request};
use crate::output::{self, count, escape};

pub(super) fn run(arguments: InferArgs) -> anyhow::Result<Status> {
    let mode = if arguments.no_packs { Mode::WithoutPacks } else { Mode::Ordinary };
    let drafts = infer::drafts(&Request { mode, ..arguments.analysed.request() });
    output::print(&match arguments.format {
        ListFormat::Text => output::infer::toml(&drafts),
        ListFormat::Json => escape::json(&output::infer::Document::of(&drafts))?,
    })?;
    drafts.notices.iter().for_each(|notice| output::note(&format!("note: {notice}")));
    drafts.errors.iter().for_each(output::error);
    if !drafts.errors.is_empty() {
        return Ok(Status::Error);
    }
    output::note(&summary(&drafts));
    Ok(Status::Clean)
}

fn summary(drafts: &Drafts) -> String {
    let inferred = drafts.contracts.len();
    let guessed = count(inferred + drafts.without_evidence.len(), "guessed C function");
    match (inferred, drafts.without_evidence.len()) {
        (0, 0) => "no C function is guessed".to_owned(),
        (0, _) => format!("inferred no contract for {guessed}"),
        _ => format!(
            "inferred {} for {guessed}; check each against the manual, since it makes findings certain",
            count(inferred, "contract")
        ),
    }
}
