//! What `finalint infer` prints: TOML to paste, or JSON.

use serde::Serialize;

use super::escape;
use super::json::Place;
use crate::lint::infer::{Draft, Drafts};

const VERSION: u32 = 1;

/// A table can be in a file only once, so where packages disagree, all but the first are commented out.
pub(crate) fn toml(drafts: &Drafts) -> String {
    let mut tables = Vec::new();
    for (symbol, drafts) in &drafts.contracts {
        for (rank, draft) in drafts.iter().enumerate() {
            let (mut text, table) = (evidence(draft), draft.contract.to_toml(symbol));
            if rank == 0 {
                text += &table;
            } else {
                text.insert_str(0, &comment("Another package's use of it suggests this instead."));
                text.extend(table.lines().map(comment));
            }
            tables.push(text);
        }
    }
    escape::commands(&tables.join("\n"))
}

fn evidence(draft: &Draft) -> String {
    let lines = draft.evidence.iter().map(|(span, sentence)| match span {
        Some(span) => comment(&format!("{}: {sentence}", span.shown())),
        None => comment(sentence),
    });
    lines.collect()
}

fn comment(line: &str) -> String {
    format!("# {}\n", escape::line(line))
}

/// Keys may be added, and none is removed or changed within a version.
#[derive(Serialize)]
pub(crate) struct Document<'a> {
    version: u32,
    contracts: Vec<Contract<'a>>,
    without_evidence: Vec<&'a str>,
}

#[derive(Serialize)]
struct Contract<'a> {
    symbol: &'a str,
    toml: String,
    evidence: Vec<Evidence<'a>>,
}

#[derive(Serialize)]
struct Evidence<'a> {
    #[serde(flatten)]
    place: Option<Place>,
    message: &'a str,
}

impl Document<'_> {
    pub(crate) fn of(drafts: &Drafts) -> Document<'_> {
        let mut contracts = Vec::new();
        for (symbol, drafts) in &drafts.contracts {
            for draft in drafts {
                let evidence = draft
                    .evidence
                    .iter()
                    .map(|(span, message)| Evidence { place: span.as_ref().map(Place::of), message });
                contracts.push(Contract { symbol, toml: draft.contract.to_toml(symbol), evidence: evidence.collect() });
            }
        }
        Document {
            version: VERSION,
            contracts,
            without_evidence: drafts.without_evidence.iter().map(String::as_str).collect(),
        }
    }
}
