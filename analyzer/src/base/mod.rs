//! What every other folder builds on: typed ids, names, places in files, and the bounds of the analysis.

pub(crate) mod bounds;
pub(crate) mod cancel;
pub(crate) mod files;
pub(crate) mod id;
pub(crate) mod limits;
pub(crate) mod location;
pub(crate) mod symbol;
pub(crate) mod sync;
