//! What a [`Session`] can be asked.

use crate::{Belief, Finding, Picture, Report, Session, Sources, explain, fix};

impl Session {
    /// Checks the package. A later call asks `sources` again for each file that it used, and redoes
    /// only the work that depends on a changed text. Returning the same `Arc` makes that cheapest.
    pub fn check(&mut self, sources: &dyn Sources) -> Report {
        self.guarded(|session| {
            let mut report = session.analyse(sources);
            fix::attach(&mut report.findings, sources, session);
            report
        })
    }

    /// What the analysis believes about the C function `symbol`, by its strongest evidence.
    pub fn belief(&mut self, sources: &dyn Sources, symbol: &str) -> Belief {
        self.inspect(sources, |inspector| explain::belief::of(inspector.env, symbol))
    }

    /// Runs the path behind a finding of the last [`check`](Session::check) again, and records its
    /// states. `None` if there was no such finding, or if the path is too long to record.
    pub fn picture(&mut self, sources: &dyn Sources, finding: &Finding) -> Option<Picture> {
        self.replay(sources, finding, |inspector, entry, fault| {
            explain::picture::of(inspector.env, &inspector.record(entry), fault, &finding.trace)
        })?
    }

    /// The intermediate form and the states of each function called `name` or `Type::name`, and why any
    /// value in it stopped being tracked. `None` if there is no such function.
    ///
    /// The text is for people to read, and may change in any release.
    pub fn debug(&mut self, sources: &dyn Sources, name: &str) -> Option<String> {
        self.analyse(sources);
        self.inspect(sources, |inspector| explain::dump::of(inspector, name))
    }
}
