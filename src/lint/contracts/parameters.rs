//! Finds the parameters that a contract names, and that no function it is for has.

use finalint_analyzer::{Demand, Parameters, Symbol};
use finalint_rules::contract::{Contract, Param};

use super::nearest;
use crate::output::count;

pub(super) struct Audit<'a> {
    pub(super) contract: &'a Contract,
    /// The functions that it is for, once for each package that knows them.
    pub(super) symbols: &'a [&'a Symbol],
    /// If not, another package may know more functions that fit a pattern, or other names for the parameters.
    pub(super) is_whole: bool,
    pub(super) has_unread_code: bool,
}

impl Audit<'_> {
    /// Each goes on from "the contract for `key`".
    pub(super) fn mistakes(&self) -> Vec<String> {
        let is_open = !self.is_whole || self.has_unread_code;
        if self.contract.partial && is_open {
            return Vec::new();
        }
        let mistake = |param| match param {
            Param::Index(index) => self.beyond_the_last(index + 1, &format!("parameter {}", index + 1)),
            Param::Last => self.beyond_the_last(1, "the last parameter"),
            Param::Named(name) if self.is_whole => self.misnamed(name.as_str()),
            _ => None,
        };
        self.contract.mentioned().into_iter().filter_map(mistake).collect()
    }

    fn accounts(&self) -> impl Iterator<Item = &Parameters> {
        self.symbols.iter().flat_map(|symbol| &symbol.parameters)
    }

    fn declarations(&self) -> impl Iterator<Item = (&[String], bool)> {
        self.accounts().filter_map(|account| match account {
            Parameters::Declared(names, is_variadic) => Some((&names[..], *is_variadic)),
            _ => None,
        })
    }

    /// One declaration speaks for every call of a function, but not for the other functions of a pattern.
    fn is_declared(&self) -> bool {
        let declared = self.declarations().count();
        declared > 0 && (!self.contract.partial || declared == self.accounts().count())
    }

    fn beyond_the_last(&self, position: usize, what: &str) -> Option<String> {
        if self.is_declared() {
            let (names, _) = self.declarations().max_by_key(|(names, _)| names.len())?;
            if position <= names.len() || self.declarations().any(|(_, is_variadic)| is_variadic) {
                return None;
            }
            let has =
                if self.contract.partial { "no function that it matches has more than" } else { "the function has" };
            let last = names.last().map(|name| format!("; the nearest is {}, `{name}`", names.len()));
            return Some(format!(
                "names {what}, but {has} {}{}",
                count(names.len(), "parameter"),
                last.unwrap_or_default()
            ));
        }
        // The function may be variadic, with clauses for longer calls than these. So the contract is wrong only if it
        // has nothing to say of any call.
        let passed = |account: &Parameters| if let Parameters::Passed(most) = account { Some(*most) } else { None };
        let most = self.accounts().map(passed).collect::<Option<Vec<_>>>()?.into_iter().max()?;
        let is_idle =
            self.contract.params.iter().all(|clause| matches!(clause.param, Param::Index(index) if index >= most));
        (self.is_whole && is_idle && position > most)
            .then(|| format!("names {what}, but no call passes more than {}", count(most, "argument")))
    }

    fn misnamed(&self, name: &str) -> Option<String> {
        let names = || self.declarations().flat_map(|(names, _)| names).map(String::as_str);
        if names().any(|known| known == name) {
            None
        } else if self.is_declared() {
            Some(match nearest(name, names().filter(|&known| known != "_")) {
                Some((known, _)) => {
                    format!("names a parameter `{name}` that is not declared; the nearest is `{known}`")
                }
                None => format!("names a parameter `{name}`, but none is declared with a name"),
            })
        } else {
            let is_needed = self.symbols.iter().any(|symbol| symbol.demand == Demand::Called);
            (is_needed && !self.contract.partial && !self.has_unread_code).then(|| {
                format!("names a parameter `{name}`, but no Rust declaration of the function was read; give a position")
            })
        }
    }
}
