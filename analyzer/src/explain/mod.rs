//! Shows what the analysis did: a picture of a finding, what is believed about a C function, and the
//! IR and the states of one function.

mod belief;
mod picture;

use crate::{Belief, Finding, Picture, Session, Sources};

impl Session {
    /// What the analysis believes about the C function `symbol`, by its strongest evidence.
    pub fn belief(&mut self, sources: &dyn Sources, symbol: &str) -> Belief {
        self.inspect(sources, |inspector| belief::of(inspector.env, symbol))
    }

    /// Runs the path behind a finding of the last [`check`](Session::check) again, and records its
    /// states. `None` if there was no such finding, or if the path is too long to record.
    pub fn picture(&mut self, sources: &dyn Sources, finding: &Finding) -> Option<Picture> {
        self.replay(sources, finding, |inspector, entry, fault| {
            picture::of(inspector.env, &inspector.record(entry), fault, &finding.trace)
        })?
    }
}
