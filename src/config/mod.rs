//! The settings in a `finalint.toml` or a `Cargo.toml`, as a pure function of its text. It uses nothing else of this
//! crate, so that a fuzz target can include it.

mod code;
mod excludes;
mod levels;
mod table;

use std::collections::BTreeMap;
use std::ops::Range;

use finalint_rules::contract::Contracts;
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

pub(crate) use code::Code;
pub(crate) use excludes::Excludes;
pub(crate) use levels::{Level, Levels, MinConfidence, RuleChoice};
pub(crate) use table::Table;

pub(crate) const FILE_NAME: &str = "finalint.toml";

/// The settings of finalint for one project.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "finalint.toml")]
pub(crate) struct Config {
    /// Another finalint.toml or Cargo.toml whose settings these add to, from this file's folder.
    #[serde(default)]
    #[schemars(with = "String", skip_serializing_if = "Option::is_none")]
    pub(crate) extend: Option<Spanned<String>>,
    /// The level of each rule. The default is `deny`, but `warn` for `never-finalised`, `wrong-finaliser` and
    /// `outlives-owner`.
    #[serde(default)]
    rules: BTreeMap<Code, Level>,
    /// The lowest confidence that is reported. The default is `possible`.
    #[serde(default)]
    #[schemars(with = "MinConfidence", skip_serializing_if = "Option::is_none")]
    min_confidence: Option<MinConfidence>,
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
    pub(crate) excludes: Excludes,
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
    pub(crate) fn parse(text: &str, table: Table) -> Result<Config, Mistake> {
        let mut config: Config = table.parse(text).map_err(|mistake| mistake.with_odd_space(text))?;
        config.excludes = Excludes::compile(config.exclude.iter().map(|pattern| pattern.get_ref().as_str()))
            .map_err(|(index, error)| Mistake { range: config.exclude[index].span(), message: error.to_string() })?;
        Ok(config)
    }
}

/// Where the key of each contract is written, in a text that parses.
pub(crate) fn contract_places(text: &str, table: Table) -> BTreeMap<String, Range<usize>> {
    let settings = table.find(text).ok().flatten();
    let contracts = settings.as_ref().and_then(|settings| settings.get_ref().get("contracts")?.get_ref().as_table());
    contracts.into_iter().flatten().map(|(key, _)| (key.get_ref().to_string(), key.span())).collect()
}

/// The `[contracts]` of a dependency's settings. The other keys are for whoever checks the dependency itself.
pub(crate) fn shipped_contracts(text: &str, table: Table) -> Result<Contracts, Mistake> {
    #[derive(Deserialize)]
    struct Shipped {
        #[serde(default)]
        contracts: Contracts,
    }
    Ok(table.parse::<Shipped>(text)?.contracts)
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

    use finalint_analyzer::Confidence;

    use super::*;

    #[track_caller]
    fn check_mistake(text: &str, at: &str, message: &str) {
        let mistake = Config::parse(text, Table::Whole).err().expect("a mistake");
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
        let levels = Levels::default().with_config(&Config::parse(text, Table::Whole).unwrap());
        let level = |code, confidence| levels.of(code, confidence);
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
