//! Where in a file the settings stand.

use std::ops::Range;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::Mistake;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Table {
    /// All of a `finalint.toml`.
    Whole,
    /// `[package.metadata.finalint]` of a `Cargo.toml`.
    Package,
    /// `[workspace.metadata.finalint]` of a `Cargo.toml`.
    Workspace,
}

impl Table {
    fn keys(self) -> &'static [&'static str] {
        match self {
            Table::Whole => &[],
            Table::Package => &["package", "metadata", "finalint"],
            Table::Workspace => &["workspace", "metadata", "finalint"],
        }
    }

    /// The dotted key of `key` in this table, as it stands in a header.
    pub(crate) fn path_to(self, key: &str) -> String {
        [self.keys(), &[key]].concat().join(".")
    }

    /// The table in `text`, if it is there.
    pub(super) fn find(self, text: &str) -> Result<Option<Spanned<DeValue<'_>>>, toml::de::Error> {
        let document = DeTable::parse(text)?;
        let whole = Spanned::new(document.span(), DeValue::Table(document.into_inner()));
        Ok(self.keys().iter().try_fold(whole, |value, key| value.get_ref().get(key).cloned()))
    }

    /// Where a manifest has this table. A manifest that does not parse has it if it seems to, so that the settings are
    /// not dropped in silence.
    pub(crate) fn place_in(self, manifest: &str) -> Option<Range<usize>> {
        if !manifest.contains("finalint") {
            return None;
        }
        match self.find(manifest) {
            Ok(table) => Some(table?.span()),
            Err(_) => manifest.find(&self.keys().join(".")).map(|start| start..start),
        }
    }

    pub(super) fn parse<T: DeserializeOwned>(self, text: &str) -> Result<T, Mistake> {
        let missing = || Mistake { range: 0..0, message: format!("there is no [{}]", self.keys().join(".")) };
        Ok(T::deserialize(ValueDeserializer::from(self.find(text)?.ok_or_else(missing)?))?)
    }
}
