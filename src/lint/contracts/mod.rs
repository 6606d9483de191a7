//! Finds the configured contracts that do nothing: those that match no call, name a parameter that is not there, or
//! are hidden from a member of a workspace.

mod parameters;
mod scope;

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use finalint_analyzer::{Demand, Session, Symbol};
use finalint_rules::contract::{Contract, Contracts};

use crate::config::{self, Table};
use crate::discover::{Layer, Unit};
use crate::files::{Files, Span};
use crate::paths;
pub(super) use scope::Scope;

/// The comparison of names is quadratic, and no C symbol is near this long.
const LONGEST_COMPARED: usize = 256;
/// From this likeness on, a name is offered as what was meant.
const ALIKE: f64 = 0.7;

/// A mistake in a configuration that changes no exit status.
pub(crate) struct Warning {
    pub(crate) span: Span,
    pub(crate) message: String,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.span.shown(), self.message)
    }
}

/// The names in one unit that the contracts of one configuration may be meant for.
pub(super) struct Audience<'a> {
    unit: &'a Unit,
    layer: &'a Layer,
    symbols: Vec<Symbol>,
    /// Whether a dependency or a file was not read, which may have calls of its own.
    has_unread_code: bool,
}

impl<'a> Audience<'a> {
    /// One for each of the unit's configurations, and one for each that those hide.
    pub(super) fn all_in(unit: &'a Unit, session: &mut Session, files: &Files, lacks_files: bool) -> Vec<Audience<'a>> {
        let projects = [&unit.project].into_iter().chain(&unit.surroundings.hidden);
        let layers = projects.flat_map(|project| &project.layers);
        let layers: BTreeMap<_, _> = layers.map(|layer| ((&layer.file.path, layer.table), &**layer)).collect();
        let has_unread_code = lacks_files || !unit.has_all_dependencies();
        let of = |layer: &'a Layer| Audience {
            unit,
            layer,
            symbols: session.symbols(files, &layer.config.contracts),
            has_unread_code,
        };
        layers.into_values().filter(|layer| layer.config.contracts.iter().next().is_some()).map(of).collect()
    }

    fn matching(&self, key: &str) -> impl Iterator<Item = &Symbol> {
        self.symbols.iter().filter(move |symbol| Contracts::key_matches(key, &symbol.name))
    }

    /// Says so if the unit calls a function that `key` is for, and gets no contract for it from its own configuration.
    fn hiding(&self, key: &str) -> Option<String> {
        let own = &self.unit.project;
        let mut called = self.matching(key).filter(|symbol| symbol.demand == Demand::Called);
        let symbol = called.find(|symbol| own.contracts.get(&symbol.name).is_none())?;
        let nearest = own.layers.first()?;
        let (file, base) = (paths::shown(&nearest.file.path), paths::relative(nearest.folder(), &self.layer.file.path));
        Some(format!("is hidden by {file}, whose package calls `{}`; add `extend = \"{base}\"` there", symbol.name))
    }
}

/// In the order of their places.
pub(super) fn warnings(audiences: &[Audience<'_>], scope: &Scope<'_>) -> Vec<Warning> {
    let mut by_place = BTreeMap::<(&Path, Table), Vec<_>>::new();
    for audience in audiences {
        by_place.entry((&audience.layer.file.path, audience.layer.table)).or_default().push(audience);
    }
    let mut warnings = Vec::new();
    for audiences in by_place.into_values() {
        let layer @ Layer { file, table, config } = audiences[0].layer;
        let (audit, mut places) = (Audit { is_whole: scope.is_all_of(layer.folder()), audiences }, None);
        for (key, contract) in config.contracts.iter() {
            for mistake in audit.mistakes(key, contract) {
                let places = places.get_or_insert_with(|| config::contract_places(&file.text, *table));
                let span = Span::new(file.clone(), places.get(key).cloned().unwrap_or_default());
                warnings.push(Warning { span, message: format!("the contract for `{key}` {mistake}") });
            }
        }
    }
    let message = "these settings are not used, as there is a finalint.toml beside this file; keep one of the two";
    let outranked = scope.units.iter().flat_map(|unit| &unit.project.outranked);
    warnings.extend(outranked.map(|span| Warning { span: span.clone(), message: message.to_owned() }));
    warnings.sort_by_cached_key(|Warning { span, .. }| (span.path().to_owned(), span.range.start));
    warnings.dedup_by_key(|warning| warning.to_string());
    warnings
}

/// The audit of one configuration.
struct Audit<'a> {
    audiences: Vec<&'a Audience<'a>>,
    /// Whether every package that the configuration may be for was analysed.
    is_whole: bool,
}

impl Audit<'_> {
    /// Each goes on from "the contract for `key`".
    fn mistakes(&self, key: &str, contract: &Contract) -> Vec<String> {
        let mut mistakes: Vec<_> = self.audiences.iter().filter_map(|audience| audience.hiding(key)).collect();
        mistakes.dedup();
        let matching: Vec<_> = self.audiences.iter().flat_map(|audience| audience.matching(key)).collect();
        if matching.iter().any(|symbol| symbol.demand > Demand::None) {
            let (is_whole, has_unread_code) = (self.is_whole, self.has_unread_code());
            mistakes.extend(parameters::Audit { contract, symbols: &matching, is_whole, has_unread_code }.mistakes());
        } else if self.is_whole {
            mistakes.extend(self.without_call(key, !matching.is_empty()));
        }
        mistakes
    }

    fn has_unread_code(&self) -> bool {
        self.audiences.iter().any(|audience| audience.has_unread_code)
    }

    /// Code that was not read may have the call. Then only a slip of one letter, or Rust's name for C's, is told of.
    fn without_call(&self, key: &str, is_declared: bool) -> Option<String> {
        let symbols = || self.audiences.iter().flat_map(|audience| &audience.symbols);
        if let Some(symbol) = symbols().find(|symbol| symbol.aliases.iter().any(|alias| alias == key)) {
            return Some(format!("matches no call; did you mean `{}`, which is its `link_name`?", symbol.name));
        }
        let wanted = symbols().filter(|symbol| symbol.demand > Demand::None).map(|symbol| symbol.name.as_str());
        let nearest = nearest(key, wanted);
        let is_slip = |name: &str| strsim::damerau_levenshtein(&name.to_lowercase(), &key.to_lowercase()) <= 1;
        if self.has_unread_code() && !nearest.is_some_and(|(name, likeness)| likeness >= ALIKE && is_slip(name)) {
            return None;
        }
        let declared = if is_declared { ", only a declaration" } else { "" };
        Some(match nearest {
            Some((name, likeness)) if likeness >= ALIKE => format!("matches no call{declared}; did you mean `{name}`?"),
            Some((name, _)) => format!("matches no call{declared}; the nearest symbol is `{name}`"),
            None => format!("matches no call{declared}; no C function is called"),
        })
    }
}

/// The candidate that is most like `key`, and how alike they are, from 0 to 1. Of a pattern, only what comes before
/// the first `*` and after the last is compared, with as much of each end of a candidate.
fn nearest<'a>(key: &str, candidates: impl Iterator<Item = &'a str>) -> Option<(&'a str, f64)> {
    let shortened = |text: &str| text[..text.floor_char_boundary(LONGEST_COMPARED)].to_lowercase();
    let key = shortened(key);
    let likeness = |candidate: &str| {
        let (Some((start, _)), Some((_, end))) = (key.split_once('*'), key.rsplit_once('*')) else {
            return strsim::normalized_damerau_levenshtein(&key, candidate);
        };
        let (head, rest) = candidate.split_at(candidate.floor_char_boundary(start.len()));
        let tail = &rest[rest.floor_char_boundary(rest.len().saturating_sub(end.len()))..];
        strsim::normalized_damerau_levenshtein(&[start, end].concat(), &[head, tail].concat())
    };
    let rated = candidates.map(|candidate| (candidate, likeness(&shortened(candidate))));
    rated.min_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_name_ignores_case_and_what_a_star_stands_for() {
        let names = ["CloseHandle", "acme_document_free", "acne", "é"];
        let nearest = |key| nearest(key, names.into_iter()).map(|found| found.0);
        assert_eq!(nearest("closehandle"), Some("CloseHandle"));
        assert_eq!(nearest("acne_*_free"), Some("acme_document_free"));
    }
}
