//! The share of some findings that are real.

use std::fmt;

#[derive(Clone, Copy)]
pub(super) struct Share {
    pub(super) real: usize,
    pub(super) all: usize,
}

impl Share {
    /// No findings at all are below no target.
    pub(super) fn is_below(self, target: Share) -> bool {
        self.real * target.all < target.real * self.all
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}/{}", self.real, self.all))
    }
}
