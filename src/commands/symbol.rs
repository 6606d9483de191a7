//! `finalint explain SYMBOL`.

use std::collections::BTreeSet;

use anyhow::bail;

use crate::lint::belief::{Told, tell};
use crate::lint::{self, Request};
use crate::output::{count, escape};

/// How many calls are named for one belief. The rest are counted.
const CALLS_SHOWN: usize = 3;

/// Each package that calls the function is heard. If none does, those with the strongest evidence are.
pub(super) fn explain(symbol: &str, request: &Request) -> anyhow::Result<String> {
    let mut errors = BTreeSet::new();
    let (units, _) = lint::find_units(request, &mut errors);
    if let Some(error) = errors.first() {
        bail!("{error}");
    }
    let (mut beliefs, mut remarks) = (Vec::<Told>::new(), Vec::new());
    let accounts = lint::each_unit(&Vec::from_iter(&units), request, |unit, session, files| {
        Ok(tell(unit, symbol, lint::catch_panic(|| session.account(files, symbol))?, files))
    });
    for account in accounts {
        let (told, more) = account?;
        for belief in told {
            match beliefs.iter_mut().find(|known| known.lines == belief.lines) {
                Some(known) => known
                    .calls
                    .extend(belief.calls.into_iter().filter(|it| !known.calls.contains(it)).collect::<Vec<_>>()),
                None => beliefs.push(belief),
            }
        }
        remarks.extend(more.into_iter().filter(|remark| !remarks.contains(remark)).collect::<Vec<_>>());
    }
    beliefs.sort_by_key(|belief| belief.strength);
    let is_called = beliefs.iter().any(|belief| !belief.calls.is_empty());
    let strongest = beliefs.first().map(|belief| belief.strength);
    beliefs.retain(|belief| if is_called { !belief.calls.is_empty() } else { Some(belief.strength) == strongest });

    let indented =
        |lines: Vec<String>| lines.iter().map(|line| format!("  {}\n", escape::line(line))).collect::<String>();
    let mut blocks: Vec<_> =
        beliefs.into_iter().map(|it| indented(it.lines) + &indented(vec![used_for(it.calls)])).collect();
    if !remarks.is_empty() {
        blocks.push(indented(remarks));
    }
    Ok(escape::commands(&format!("{symbol}\n{}", blocks.join("\n"))))
}

fn used_for(mut calls: Vec<String>) -> String {
    let number = count(calls.len(), "call");
    match calls.split_off(calls.len().min(CALLS_SHOWN)).len() {
        _ if calls.is_empty() => "Used for no call: the check meets none.".to_owned(),
        0 => format!("Used for {number}: {}", calls.join(", ")),
        more => format!("Used for {number}: {} and {more} more", calls.join(", ")),
    }
}
