//! `finalint coverage`.

use super::Status;
use crate::cli::{CoverageArgs, ListFormat};
use crate::lint::{self, Request};
use crate::output::{self, coverage, escape};

pub(super) fn run(arguments: CoverageArgs) -> anyhow::Result<Status> {
    let outcome = lint::lint(&Request { wants_losses: true, ..arguments.analysed.request() });
    if !outcome.report.checked.is_empty() {
        output::print(&match arguments.format {
            ListFormat::Text => coverage::text::render(&outcome, arguments.all),
            ListFormat::Json => escape::json(&coverage::json::Document::of(&outcome))?,
        })?;
    }
    super::check::print_asides(&outcome);
    Ok(if outcome.errors.is_empty() { Status::Clean } else { Status::Error })
}
