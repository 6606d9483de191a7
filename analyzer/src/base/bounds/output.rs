//! How much a message or a picture shows.

/// Characters of code that a message quotes. Longer code is described instead.
pub(crate) const QUOTED_CHARS: usize = 40;

/// Calls that a trace shows on the way to one event: half from the start, and half from the end.
pub(crate) const CALLS_SHOWN: usize = 8;

/// Scenes that a picture adds to those of the trace.
pub(crate) const EXTRA_SCENES: usize = 5;

/// Lines that are looked at for those scenes.
pub(crate) const EXTRA_LINES: usize = 2_000;

/// Pointers in a row that a picture follows from a variable.
pub(crate) const DRAWN_DEPTH: usize = 24;

/// Pointers in all that it follows from one variable.
pub(crate) const DRAWN_POINTERS: usize = 400;

/// Variables in one scene. Those of the innermost calls are kept.
pub(crate) const DRAWN_VARIABLES: usize = 8;

/// Paths that `finalint debug` prints. It says how many more there are.
pub(crate) const DUMPED_PATHS: usize = 16;
