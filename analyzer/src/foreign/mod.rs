//! What is known about C functions.

use finalint_rules::contract::Effect;

use crate::base::symbol::Sym;

/// A call of a C function, as it concerns one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CUse {
    pub(crate) symbol: Sym,
    pub(crate) param: usize,
    /// What it is taken to do there, if nothing says.
    pub(crate) assumed: Option<Effect>,
}
