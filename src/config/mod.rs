//! `finalint.toml`, as a pure function of its text. It uses nothing else of this crate, so that a
//! fuzz target can include it.

mod code;

use std::collections::BTreeMap;
use std::ops::Range;

use finalint_analyzer::Confidence;
use finalint_rules::contract::Contracts;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

pub(crate) use code::Code;

pub(crate) const FILE_NAME: &str = "finalint.toml";

/// The settings of finalint for one project.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "finalint.toml")]
pub(crate) struct Config {
    /// The level of each rule. The default is `deny`, but `warn` for `never-finalised`, `wrong-finaliser` and
    /// `outlives-owner`.
    #[serde(default)]
    rules: BTreeMap<Code, Level>,
    /// The lowest confidence that is reported. The default is `possible`.
    #[serde(default)]
    min_confidence: MinConfidence,
    /// Files not to report on, as lines of a .gitignore in this file's folder.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    exclude: Vec<Spanned<String>>,
    /// A file of known findings to leave out, from this file's folder.
    #[serde(default)]
    #[schemars(with = "String", skip_serializing_if = "Option::is_none")]
    pub(crate) baseline: Option<String>,
    /// What C functions do, by symbol.
    #[serde(default)]
    pub(crate) contracts: Contracts,
    /// `exclude`, compiled. It matches relative paths.
    #[serde(skip)]
    pub(crate) excludes: Option<Gitignore>,
}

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
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum MinConfidence {
    /// Report also what rests on an assumption about a C function or about unread code.
    #[default]
    Possible,
    /// Report only what follows from known effects.
    Certain,
}

/// What is wrong with the text, and where.
#[derive(Debug)]
pub(crate) struct Mistake {
    pub(crate) range: Range<usize>,
    pub(crate) message: String,
}

impl From<toml::de::Error> for Mistake {
    fn from(error: toml::de::Error) -> Mistake {
        let message = &*shortened(error.message().trim_end());
        Mistake {
            range: error.span().unwrap_or_default(),
            message: with_nearest_name(message).unwrap_or_else(|| message.to_owned()),
        }
    }
}

/// A message quotes the value that is wrong, which may be all of the file.
fn shortened(message: &str) -> String {
    const KEPT: usize = 400;
    if message.len() <= 2 * KEPT {
        return message.to_owned();
    }
    let (head, tail) = (message.floor_char_boundary(KEPT), message.floor_char_boundary(message.len() - KEPT));
    format!("{}...{}", &message[..head], &message[tail..])
}

impl Mistake {
    /// Text pasted from a web page often has spaces that look ordinary and are not.
    fn with_odd_space(mut self, text: &str) -> Mistake {
        let (before, after) = text.split_at(text.floor_char_boundary(self.range.start));
        let line = before.rsplit('\n').take(1).chain(after.lines().take(1));
        let is_odd = |it: &char| !it.is_ascii() && (it.is_whitespace() || *it == '\u{200b}');
        if let Some(space) = line.flat_map(str::chars).find(is_odd) {
            let code = u32::from(space);
            self.message += &format!("; the line has a space that is not ASCII, U+{code:04X}");
        }
        self
    }
}

impl Config {
    pub(crate) fn parse(text: &str) -> Result<Config, Mistake> {
        let mut config: Config = toml::from_str(text).map_err(|error| Mistake::from(error).with_odd_space(text))?;
        config.excludes = compile(&config.exclude)?;
        Ok(config)
    }

    /// The level of a finding of this rule and confidence.
    pub(crate) fn level(&self, code: Code, confidence: Confidence) -> Level {
        match (self.min_confidence, confidence) {
            (MinConfidence::Certain, Confidence::Possible) => Level::Allow,
            _ => self.rules.get(&code).copied().unwrap_or_else(|| default_level(code)),
        }
    }
}

fn default_level(code: Code) -> Level {
    match code {
        Code::Fault(rule) if rule.warns_by_default() => Level::Warn,
        _ => Level::Deny,
    }
}

/// Where the key of each contract is written, in a text that parses.
pub(crate) fn contract_places(text: &str) -> BTreeMap<String, Range<usize>> {
    let document = toml::de::DeTable::parse(text).ok();
    let contracts = document.as_ref().and_then(|document| document.get_ref().get("contracts")?.get_ref().as_table());
    contracts.into_iter().flatten().map(|(key, _)| (key.get_ref().to_string(), key.span())).collect()
}

/// The `[contracts]` of a dependency's file. Its other keys are for whoever checks the dependency itself.
pub(crate) fn shipped_contracts(text: &str) -> Result<Contracts, Mistake> {
    #[derive(Deserialize)]
    struct Shipped {
        #[serde(default)]
        contracts: Contracts,
    }
    Ok(toml::from_str::<Shipped>(text)?.contracts)
}

fn compile(patterns: &[Spanned<String>]) -> Result<Option<Gitignore>, Mistake> {
    let Some(first) = patterns.first() else {
        return Ok(None);
    };
    let mistake =
        |pattern: &Spanned<String>, error: ignore::Error| Mistake { range: pattern.span(), message: error.to_string() };
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    for pattern in patterns {
        // In a .gitignore, `./a` matches nothing. Here it can only mean `/a`.
        let line = match pattern.get_ref().strip_prefix("./") {
            Some(rest) => format!("/{rest}"),
            None => pattern.get_ref().clone(),
        };
        let added = builder.add_line(None, &line);
        added.map_err(|error| mistake(pattern, error))?;
    }
    let compiled = builder.build().map_err(|error| mistake(first, error))?;
    Ok(Some(compiled))
}

/// Rewords serde's "unknown field `a`, expected one of `b`, `c`".
fn with_nearest_name(message: &str) -> Option<String> {
    let (kind, rest) = match message.strip_prefix("unknown field `") {
        Some(rest) => ("key", rest),
        None => ("value", message.strip_prefix("unknown variant `")?),
    };
    let (name, expected) = rest.rsplit_once("`, expected ")?;
    let nearest = nearest(name, expected.split('`').skip(1).step_by(2))?;
    Some(format!("unknown {kind} `{name}`; did you mean `{nearest}`? (expected {expected})"))
}

/// The candidate that is most like `name`.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // No candidate is longer, and the comparison is quadratic.
    let name = name[..name.floor_char_boundary(64)].to_lowercase();
    let likeness = |candidate: &str| strsim::normalized_damerau_levenshtein(&name, candidate);
    let candidates = candidates.into_iter();
    candidates.min_by(|a, b| likeness(b).total_cmp(&likeness(a)))
}

#[cfg(test)]
mod tests {
    use std::{env, fs};

    use super::*;

    #[track_caller]
    fn check_mistake(text: &str, at: &str, message: &str) {
        let mistake = Config::parse(text).err().expect("a mistake");
        assert_eq!(&text[mistake.range], at);
        assert!(mistake.message.contains(message), "{}", mistake.message);
    }

    #[test]
    fn a_mistake_is_located_and_gets_the_nearest_name() {
        check_mistake("excludes = []", "excludes", "did you mean `exclude`?");
        check_mistake("min_confidence = 1", "min_confidence", "`min-confidence`?");
        check_mistake("min-confidence = 'Certain'", "'Certain'", "`certain`?");
        check_mistake("rules.double-finalize = 'warn'", "double-finalize", "`double-finalise`?");
        check_mistake("rules.double-finalise = 'warning'", "'warning'", "`warn`?");
        check_mistake("exclude\u{a0}= []", "\u{a0}", "U+00A0");
        check_mistake("exclude = ['a', 'b[']", "'b['", "unclosed");
    }

    #[test]
    fn levels_and_confidence_decide_what_is_reported() {
        let text = "\u{feff}min-confidence = 'certain'\r\n[rules]\r\nunused-suppression = 'warn'";
        let config = Config::parse(text).unwrap();
        let level = |code, confidence| config.level(code, confidence);
        assert_eq!(level(Code::UnusedSuppression, Confidence::Certain), Level::Warn);
        assert_eq!(level(Code::InvalidSuppression, Confidence::Certain), Level::Deny);
        assert_eq!(level(Code::InvalidSuppression, Confidence::Possible), Level::Allow);
    }

    #[test]
    fn the_schema_is_current() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/finalint.schema.json");
        // Editors' TOML support reads draft 7.
        let generator = schemars::generate::SchemaSettings::draft07().into_generator();
        let schema = generator.into_root_schema_for::<Config>();
        let schema = serde_json::to_string_pretty(&schema).unwrap() + "\n";
        if env::var_os("BLESS").is_some() {
            fs::write(path, &schema).unwrap();
        }
        let stored = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        assert!(stored == schema, "stale: run `BLESS=1 cargo test --bin finalint`");
    }
}
