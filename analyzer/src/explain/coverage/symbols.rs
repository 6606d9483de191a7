//! The names that contracts may be meant for, so that one which is meant for none can be told.
//!
//! In doubt a name is taken to be called: a warning about a contract that is needed would have it deleted.

use std::collections::BTreeMap;
use std::path::PathBuf;

use finalint_rules::contract::Contracts;
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::functions::Usage;
use super::survey::Survey;
use crate::base::symbol::Sym;
use crate::flow::Environment;
use crate::foreign::{Evidence, EvidenceCache};
use crate::index::{CrateRole, FnId, FnKind, Gap, Outline};
use crate::session::Inspector;
use crate::{Demand, Parameters, Sources, Symbol};

pub(crate) fn of(
    inspector: &Inspector<'_>,
    contracts: &Contracts,
    sources: &dyn Sources,
    c_files: &[PathBuf],
) -> Vec<Symbol> {
    let program = inspector.env.program;
    // Which Rust functions stand in for C's depends on the contracts, and these need not be the check's.
    let evidence = Evidence { contracts, cache: &EvidenceCache::default(), ..inspector.env.evidence };
    let survey = Survey::of(&Environment { evidence, ..*inspector.env });
    let usage = Usage::of(inspector, &survey);

    let mut demands = FxHashMap::default();
    let mut declarations = FxHashMap::<Sym, Vec<FnId>>::default();
    for (id, function) in program.functions.iter().filter(|(_, function)| function.role != CrateRole::Model) {
        let symbol = match function.kind {
            FnKind::Foreign(symbol) => symbol,
            FnKind::Rust if evidence.overrides(id) => function.name,
            _ => continue,
        };
        declarations.entry(symbol).or_default().push(id);
        if function.role == CrateRole::Checked {
            let demand = demands.entry(symbol).or_insert(Demand::None);
            *demand = (*demand).max(if program.is_public(id) { Demand::Possible } else { Demand::None });
        }
    }
    demands.extend(survey.sites.keys().chain(usage.made.keys()).map(|&symbol| (symbol, Demand::Called)));

    let wanted = demands.iter().filter(|(_, demand)| **demand > Demand::None);
    let wanted: Vec<_> = wanted.map(|(&symbol, _)| program.symbols.text(symbol)).collect();
    let keys = contracts.iter().map(|(key, _)| key);
    let idle: Vec<_> = keys.filter(|key| !wanted.iter().any(|name| Contracts::key_matches(key, name))).collect();
    if !idle.is_empty() {
        let mut consider = |word: &str| {
            if idle.iter().any(|key| Contracts::key_matches(key, word)) {
                demands.insert(program.symbols.intern(word), Demand::Possible);
            }
        };
        words_not_followed(inspector, &survey, &mut consider);
        // A dependency's C counts once the check has had to open it. It can be huge, and most of it has no such word.
        let paths: FxHashSet<_> = inspector.c_files().into_iter().chain(c_files.iter().cloned()).collect();
        let may_match = |text: &str, key: &&str| {
            key.split('*').all(|part| memmem::find(text.as_bytes(), part.as_bytes()).is_some())
        };
        let texts = paths.iter().filter_map(|path| sources.read(path).ok());
        for text in texts.filter(|text| idle.iter().any(|key| may_match(text, key))) {
            words_in_c_bodies(&text).for_each(&mut consider);
        }
    }

    let mut symbols = BTreeMap::new();
    for (symbol, demand) in demands {
        let (name, declared) =
            (program.symbols.text(symbol).to_string(), declarations.remove(&symbol).unwrap_or_default());
        let aliases = declared.iter().map(|&id| program.functions[id].name).filter(|&alias| alias != symbol);
        let aliases = aliases.map(|alias| program.symbols.text(alias).to_string()).collect();
        let is_matched = contracts.iter().any(|(key, _)| Contracts::key_matches(key, &name));
        let parameters =
            if is_matched { parameters(inspector.env, &survey, &usage, symbol, &declared) } else { Vec::new() };
        symbols.insert(name.clone(), Symbol { name, aliases, demand, parameters });
    }
    symbols.into_values().collect()
}

fn parameters(
    env: &Environment<'_>,
    survey: &Survey,
    usage: &Usage<'_>,
    symbol: Sym,
    declared: &[FnId],
) -> Vec<Parameters> {
    let of = |&id: &FnId| {
        let outline = Outline::of(env.program, id);
        let names = outline
            .parameter_names()
            .map(|name| name.map_or("_".into(), |name| env.program.symbols.text(name).to_string()));
        Parameters::Declared(names.collect(), outline.is_variadic())
    };
    if !declared.is_empty() {
        return declared.iter().map(of).collect();
    }
    let sites = survey.sites.get(&symbol).map_or(&[][..], |sites| sites);
    let mut made = usage.made.get(&symbol).into_iter().flatten();
    let are_all_seen =
        !survey.names.contains_key(&symbol) && made.all(|call| sites.iter().any(|it| it.written == call.written));
    let most = sites.iter().filter_map(|site| site.arguments).max().filter(|_| are_all_seen);
    vec![most.map_or(Parameters::Unknown, Parameters::Passed)]
}

/// The words of all the Rust that may call C unseen by the survey: dependencies, constants, and what was not read.
fn words_not_followed(inspector: &Inspector<'_>, survey: &Survey, each: &mut dyn FnMut(&str)) {
    let program = inspector.env.program;
    let mut words: FxHashSet<_> = survey.names.keys().copied().collect();
    for (id, function) in program.functions.iter().filter(|(_, function)| function.role != CrateRole::Model) {
        if function.role == CrateRole::Dependency || function.kind != FnKind::Rust || survey.incomplete.contains(&id) {
            words.extend(Outline::of(program, id).body_words());
        }
    }
    let renamed = program.functions.iter().filter_map(|(_, function)| match function.kind {
        FnKind::Foreign(symbol) if words.contains(&function.name) => Some(symbol),
        _ => None,
    });
    words.iter().copied().chain(renamed).for_each(|word| each(&program.symbols.text(word)));

    let with_gaps = inspector.gaps.iter().filter_map(|gap| match gap {
        Gap::Refused(span, _) | Gap::Macro(span, _) => Some(span.file),
        _ => None,
    });
    for file in with_gaps.collect::<FxHashSet<_>>() {
        words_of(&program.files.text(file)).for_each(&mut *each);
    }
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The words inside braces or in a `#define`, which leaves out a function's own prototype and definition.
fn words_in_c_bodies(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let parts = text.split_inclusive(['{', '}', '\n']).filter(move |part| {
        let is_inside = depth > 0 || part.starts_with([' ', '\t', '#']);
        depth = match part.as_bytes().last() {
            Some(b'{') => depth + 1,
            Some(b'}') => depth.saturating_sub(1),
            _ => depth,
        };
        is_inside
    });
    parts.flat_map(words_of)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_c_function_is_not_called_by_its_own_definition() {
        let text = "void proto(void);\nvoid outer(void) { inner(); }\n#define M() \\\n\tin_macro()\nvoid last() {}";
        assert_eq!(words_in_c_bodies(text).collect::<Vec<_>>(), ["inner", "define", "M", "in_macro"]);
    }
}
