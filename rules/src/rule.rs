//! The rules, their names and their pages.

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

    /// What the rule finds, in one sentence.
    pub fn summary(self) -> &'static str {
        // A page opens with its title, a blank line and this sentence.
        self.page().lines().nth(2).unwrap_or_default()
    }

    /// The rule's page in Markdown, with flagged and corrected programs.
    pub fn page(self) -> &'static str {
        match self {
            Rule::OverwrittenByCall => include_str!("../pages/overwritten-by-call.md"),
            Rule::OverwrittenByAssignment => include_str!("../pages/overwritten-by-assignment.md"),
            Rule::StaleAfterCall => include_str!("../pages/stale-after-call.md"),
            Rule::DoubleFinalise => include_str!("../pages/double-finalise.md"),
            Rule::FinalisesUnowned => include_str!("../pages/finalises-unowned.md"),
            Rule::UseAfterFinalise => include_str!("../pages/use-after-finalise.md"),
            Rule::RepeatedFinaliser => include_str!("../pages/repeated-finaliser.md"),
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

#[cfg(test)]
mod tests {
    use super::Rule;

    #[test]
    fn pages_have_the_fixed_headings() {
        for rule in Rule::ALL {
            let title = format!("# {rule}");
            let headings: Vec<_> =
                rule.page().lines().filter(|line| line.starts_with("# ") || line.starts_with("## ")).collect();
            let fixed = [
                &title,
                "## What it finds",
                "## At run time",
                "## With a volatile",
                "## With `Drop`",
                "## When it is silent",
            ];
            assert_eq!(headings, fixed);
        }
    }

    #[test]
    fn a_summary_is_a_whole_paragraph() {
        for rule in Rule::ALL {
            assert!(rule.summary().ends_with('.'), "{rule}");
            assert_eq!(rule.page().lines().nth(3), Some(""), "{rule}");
        }
    }
}
