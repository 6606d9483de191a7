//! Shows what the analysis did: a picture of a finding, what is believed about a C function, what was
//! understood of a package, and the IR and the states of one function.

pub(crate) mod belief;
pub(crate) mod coverage;
pub(crate) mod dump;
pub(crate) mod infer;
pub(crate) mod picture;
