//! Which findings are reported, and which of those fail a check.

use std::collections::BTreeMap;

use finalint_analyzer::Confidence;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Code, Config};

/// What a finding of a rule leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    /// It is not reported.
    Allow,
    /// It is reported, and the check still passes.
    Warn,
    /// It is reported, and the check fails.
    Deny,
}

/// How sure a finding must be.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum MinConfidence {
    /// Report also what rests on an assumption about a C function or about unread code.
    #[default]
    Possible,
    /// Report only what follows from known effects.
    Certain,
}

/// What the command line says about the rules. It outranks every file.
#[derive(Default)]
pub(crate) struct RuleChoice {
    /// If there are any, only these are reported.
    pub(crate) select: Vec<Code>,
    pub(crate) ignore: Vec<Code>,
    pub(crate) min_confidence: Option<MinConfidence>,
}

impl RuleChoice {
    pub(crate) fn may_hide_findings(&self) -> bool {
        !self.select.is_empty() || !self.ignore.is_empty() || self.min_confidence == Some(MinConfidence::Certain)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Levels {
    rules: BTreeMap<Code, Level>,
    min_confidence: MinConfidence,
}

impl Levels {
    /// These levels, with those that `config` sets in their place.
    pub(crate) fn with_config(mut self, config: &Config) -> Levels {
        self.rules.extend(&config.rules);
        self.min_confidence = config.min_confidence.unwrap_or(self.min_confidence);
        self
    }

    /// To select a rule that a file allows is to ask for it, so it goes back to its default.
    pub(crate) fn with_choice(mut self, choice: &RuleChoice) -> Levels {
        self.rules.retain(|code, level| *level != Level::Allow || !choice.select.contains(code));
        let is_selected = |code: &Code| choice.select.is_empty() || choice.select.contains(code);
        let hidden = Code::all().filter(|code| !is_selected(code) || choice.ignore.contains(code));
        self.rules.extend(hidden.map(|code| (code, Level::Allow)));
        self.min_confidence = choice.min_confidence.unwrap_or(self.min_confidence);
        self
    }

    /// The level of a finding of this rule and confidence.
    pub(crate) fn of(&self, code: Code, confidence: Confidence) -> Level {
        match (self.min_confidence, confidence) {
            (MinConfidence::Certain, Confidence::Possible) => Level::Allow,
            _ => self.rules.get(&code).copied().unwrap_or_else(|| code.default_level()),
        }
    }
}
