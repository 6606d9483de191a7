//! The rules, their names and their pages.

use std::fmt;

/// Declares each rule by its variant and its name, which is also that of its page.
macro_rules! rules {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// A kind of fault.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $($(#[$doc])* $variant,)*
        }

        impl Rule {
            /// Every rule, in the order of the manual.
            pub const ALL: &[Rule] = &[$(Rule::$variant),*];

            /// The name that users write.
            pub fn name(self) -> &'static str {
                match self {
                    $(Rule::$variant => $name,)*
                }
            }

            /// The rule's page in Markdown, with flagged and corrected programs.
            pub fn page(self) -> &'static str {
                match self {
                    $(Rule::$variant => include_str!(concat!("../pages/", $name, ".md")),)*
                }
            }
        }
    };
}

rules! {
    /// C overwrites a pointer that was due to be freed, so the old value leaks.
    OverwrittenByCall = "overwritten-by-call",
    /// Rust overwrites a pointer that was due to be freed, so the old value leaks.
    OverwrittenByAssignment = "overwritten-by-assignment",
    /// C frees or reallocates a copy of a pointer, and its owner then frees the original.
    StaleAfterCall = "stale-after-call",
    /// A value is freed twice.
    DoubleFinalise = "double-finalise",
    /// An owner frees a pointer that is not its to free.
    FinalisesUnowned = "finalises-unowned",
    /// A pointer is used after its value has been freed.
    UseAfterFinalise = "use-after-finalise",
    /// `set_final` is called on a volatile that already has a finaliser.
    RepeatedFinaliser = "repeated-finaliser",
    /// A value that must be released is lost, and nothing frees it.
    NeverFinalised = "never-finalised",
    /// A value is freed by a function that does not match its allocator.
    WrongFinaliser = "wrong-finaliser",
    /// A safe public function lets a pointer outlive its owner.
    OutlivesOwner = "outlives-owner",
}

impl Rule {
    /// What the rule finds, in one sentence.
    pub fn summary(self) -> &'static str {
        // A page opens with its title, a blank line and this sentence.
        self.page().lines().nth(2).unwrap_or_default()
    }

    /// Whether a finding only warns, unless the configuration says otherwise. A rule that is newer than a project's
    /// configuration must not make its check fail.
    pub fn warns_by_default(self) -> bool {
        matches!(self, Rule::NeverFinalised | Rule::WrongFinaliser | Rule::OutlivesOwner)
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
