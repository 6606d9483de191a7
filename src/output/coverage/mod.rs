//! What `finalint coverage` prints.

pub(crate) mod json;
mod table;
pub(crate) mod text;

use finalint_analyzer::Evidence;

use super::count;
use crate::lint::coverage::Gist;

/// "2 owners and 5 C functions, 3 of them guessed".
pub(crate) fn gist(Gist { owners, functions, guessed }: Gist) -> String {
    let some = |number, noun| if number == 0 { format!("no {noun}s") } else { count(number, noun) };
    let guessed = match (functions, guessed) {
        (0, _) => String::new(),
        (1, 0) => ", which is known".to_owned(),
        (1, _) => ", which is guessed".to_owned(),
        (_, 0) => ", all known".to_owned(),
        _ if guessed == functions => ", all guessed".to_owned(),
        _ => format!(", {guessed} of them guessed"),
    };
    format!("{} and {}{guessed}", some(owners, "owner"), some(functions, "C function"))
}

/// Its name in JSON, and how a list of functions with it is headed.
fn words(evidence: Evidence) -> (&'static str, &'static str) {
    match evidence {
        Evidence::Configured => ("configured", "With a contract in the configuration"),
        Evidence::Shipped => ("shipped", "With a contract that a dependency ships"),
        Evidence::Body => ("body", "Known from the body"),
        Evidence::BuiltIn => ("built-in", "With a built-in contract"),
        Evidence::Inferred => ("inferred", "Guessed from the package's use"),
        _ => ("guessed", "Guessed from the declaration and the name"),
    }
}
