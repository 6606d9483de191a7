//! What is known about a C function: a contract or a body, and where that comes from.
//!
//! Where there is neither, `guess` writes a clause for each argument, in the same form as a contract's.
//! Nothing here sees a heap: the interpreter describes the arguments, and carries the clauses out.

mod bundled;
mod contract;
mod evidence;
mod format;
mod guess;
mod inferred;

pub(crate) use bundled::CReader;
pub(crate) use contract::{CUse, Clause, Contract, Effect, Guess, Parts, Provenance};
pub(crate) use evidence::{CFunction, Evidence, EvidenceCache, Knowledge};
pub(crate) use format::printed_as_address;
pub(crate) use guess::{Argument, Candidate, Destructors};
pub(crate) use inferred::{Ground, Inferred, Taker, Taking};
