//! `finalint debug`.

use std::collections::BTreeSet;

use anyhow::bail;
use finalint_analyzer::IndexCache;

use crate::cli::DebugArgs;
use crate::files::Files;
use crate::lint::{self, Mode};
use crate::output::escape;

pub(super) fn run(DebugArgs { function, paths, dependencies }: DebugArgs) -> anyhow::Result<String> {
    let mut errors = BTreeSet::new();
    let (units, _) = lint::find_units(&dependencies.request(paths), &mut errors);
    if let Some(error) = errors.first() {
        bail!("{error}");
    }
    let (indexes, mut dumps) = (IndexCache::default(), Vec::new());
    for unit in &units {
        let files = Files::new(&Default::default());
        dumps.extend(lint::catch_panic(|| unit.session(Mode::Ordinary, &indexes).debug(&files, &function))?);
    }
    if dumps.is_empty() {
        bail!("no function with a body is called `{}`", escape::line(&function));
    }
    Ok(escape::commands(&dumps.join("\n")))
}
