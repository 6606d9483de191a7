//! What a [`Session`] can be asked.

use finalint_rules::contract::Contracts;

use crate::base::cancel::catch_panic;
use crate::{
    Account, Belief, Cancellation, Cancelled, Coverage, Finding, Fix, Inference, Loss, Picture, Report, Session,
    Sources, Symbol, explain, fix,
};

impl Session {
    /// Checks the package. A later call asks `sources` again for each file that it used, and redoes
    /// only the work that depends on a changed text. Returning the same `Arc` makes that cheapest.
    pub fn check(&mut self, sources: &dyn Sources) -> Report {
        self.guarded(|session| {
            let mut report = session.analyse(sources);
            fix::attach(&mut report, sources, session);
            report
        })
    }

    /// Like [`check`](Session::check), for an editor: no finding has a fix, and another thread can stop it.
    ///
    /// A cancelled check keeps the work that it had finished for the next one, and changes no later result.
    pub fn check_without_fixes(
        &mut self,
        sources: &dyn Sources,
        cancellation: &Cancellation,
    ) -> Result<Report, Cancelled> {
        cancellation.run(|| self.analyse(sources))
    }

    /// The fix of one finding, which is tried by itself. That can cost as much as a first check. `None` if it has no
    /// safe fix, or if a check of `sources` as they are now does not have that finding in that place.
    pub fn fix(
        &mut self,
        sources: &dyn Sources,
        finding: &Finding,
        cancellation: &Cancellation,
    ) -> Result<Option<Fix>, Cancelled> {
        // After an internal error there is no fix, and a check names the error if it is the analysis's.
        cancellation.run(|| catch_panic(|| fix::of(finding, sources, self)).unwrap_or(None))
    }

    /// What a check of the package understands. Like the next four, it runs the check unless that is up to date, and
    /// then costs little.
    pub fn coverage(&mut self, sources: &dyn Sources) -> Coverage {
        self.inspect_check(sources, |inspector, _| explain::coverage::of(inspector))
    }

    /// Where a check loses track of values, in the order of their locations.
    pub fn losses(&mut self, sources: &dyn Sources) -> Vec<Loss> {
        self.inspect_check(sources, |inspector, _| explain::coverage::losses::of(inspector))
    }

    /// The C functions that the package declares or that a check calls, and any other name which one of `contracts`
    /// may be meant for, in the order of their names. Those need not be the contracts of the settings.
    pub fn symbols(&mut self, sources: &dyn Sources, contracts: &Contracts) -> Vec<Symbol> {
        self.inspect_check(sources, |inspector, package| {
            explain::coverage::symbols::of(inspector, contracts, sources, &package.c_files)
        })
    }

    /// All that a check goes by for the C function `symbol`.
    pub fn account(&mut self, sources: &dyn Sources, symbol: &str) -> Account {
        self.inspect_check(sources, |inspector, _| explain::belief::of(inspector, symbol))
    }

    /// Contracts for the C functions that a check only guesses at, in the order of their names. A function of which
    /// the package shows nothing is left out. This runs every caller of such a function, so it costs about as much as a
    /// check.
    pub fn infer(&mut self, sources: &dyn Sources) -> Vec<Inference> {
        self.inspect_check(sources, |inspector, _| explain::infer::of(inspector))
    }

    /// What the analysis believes about the C function `symbol`, by its strongest evidence.
    pub fn belief(&mut self, sources: &dyn Sources, symbol: &str) -> Belief {
        self.account(sources, symbol).beliefs.swap_remove(0).0
    }

    /// Runs the path behind a finding of the last [`check`](Session::check) again, and records its
    /// states. `None` if there was no such finding, if a check of newer text or the search for a fix has been cancelled
    /// since, or if the path is too long to record.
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
