//! Every bound that acts without a notice, with what is lost past it. Those that end in a reported
//! skip are in [`super::limits`].

mod calls;
mod fixes;
mod index;
mod lowering;
mod output;
mod paths;
mod starts;
mod syntax;
mod values;

pub(crate) use calls::*;
pub(crate) use fixes::*;
pub(crate) use index::*;
pub(crate) use lowering::*;
pub(crate) use output::*;
pub(crate) use paths::*;
pub(crate) use starts::*;
pub(crate) use syntax::*;
pub(crate) use values::*;
