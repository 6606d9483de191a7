//! The analysis of one package.

use crate::{Belief, Package, Report, Settings, Sources};

/// The analysis of one package, which can be repeated cheaply as its files change. It stays on the
/// thread that made it.
pub struct Session {
    _package: Package,
    _settings: Settings,
}

impl Session {
    /// Prepares to analyse `package`. Nothing is read yet.
    pub fn new(package: Package, settings: Settings) -> Session {
        Session {
            _package: package,
            _settings: settings,
        }
    }

    /// Checks the package. A later call asks `sources` again for each file that it used, and redoes
    /// only the work that depends on a changed text. Returning the same `Arc` makes that cheapest.
    pub fn check(&mut self, _sources: &dyn Sources) -> Report {
        Report::default()
    }

    /// What the analysis believes about the C function `symbol`, by its strongest evidence.
    pub fn belief(&mut self, _sources: &dyn Sources, _symbol: &str) -> Belief {
        Belief::Assumed(None, Vec::new())
    }
}
