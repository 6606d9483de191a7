//! For `outlives-owner`: the few lines of safe code that would go wrong, and the signature that rules them out.

use crate::flow::Escape;
use crate::index::{Outline, Program};

pub(super) struct Misuse<'p> {
    program: &'p Program,
    escape: Escape,
}

impl<'p> Misuse<'p> {
    pub(super) fn new(program: &'p Program, escape: Escape) -> Misuse<'p> {
        Misuse { program, escape }
    }

    pub(super) fn parameter_name(&self, index: usize) -> String {
        let name = Outline::of(self.program, self.escape.function).parameter_names().nth(index).flatten();
        name.map_or_else(|| format!("argument{}", index + 1), |name| self.program.symbols.text(name).to_string())
    }

    pub(super) fn help(&self) -> String {
        "tie the two together with a lifetime".to_owned()
    }
}
