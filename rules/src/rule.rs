//! The rules and their names.

use std::fmt;

/// A kind of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// C writes a finalised cell, and the old value is never freed.
    OverwrittenByCall,
    /// Rust writes a finalised cell, and the old value is never freed.
    OverwrittenByAssignment,
    /// C frees or replaces a copy of a value, and the finaliser still runs on the old one.
    StaleAfterCall,
    /// A finaliser runs on a value that something else frees too.
    DoubleFinalise,
    /// A finaliser runs on a value that is not its to free.
    FinalisesUnowned,
    /// A value is used after its owner is finalised.
    UseAfterFinalise,
    /// `set_final` is called on an entry that has a finaliser.
    RepeatedFinaliser,
}

impl Rule {
    /// Every rule, in the order of the manual.
    pub const ALL: &[Rule] = &[
        Rule::OverwrittenByCall,
        Rule::OverwrittenByAssignment,
        Rule::StaleAfterCall,
        Rule::DoubleFinalise,
        Rule::FinalisesUnowned,
        Rule::UseAfterFinalise,
        Rule::RepeatedFinaliser,
    ];

    /// The name that users write.
    pub fn name(self) -> &'static str {
        match self {
            Rule::OverwrittenByCall => "overwritten-by-call",
            Rule::OverwrittenByAssignment => "overwritten-by-assignment",
            Rule::StaleAfterCall => "stale-after-call",
            Rule::DoubleFinalise => "double-finalise",
            Rule::FinalisesUnowned => "finalises-unowned",
            Rule::UseAfterFinalise => "use-after-finalise",
            Rule::RepeatedFinaliser => "repeated-finaliser",
        }
    }

    /// The rule with this name.
    pub fn from_name(name: &str) -> Option<Rule> {
        Rule::ALL.iter().copied().find(|rule| rule.name() == name)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
