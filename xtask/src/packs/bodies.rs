//! Has the analyzer follow the bodies of a library's functions.
//!
//! It gives up on a function whose callees cost too much, and most of a library's functions lead to most of the
//! library. So a costly callee is hidden from its callers, unless they hand it the very thing that a contract speaks
//! of. They then go by its contract, or take it for an unknown function.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use finalint_analyzer::{Package, Session, Settings, Sources, Unreadable, trial};
use finalint_rules::contract::{Contract, Param};

use super::library::{Language, Library};
use super::outline::{Lexer, Outline, is_word, items};
use super::types::declared_name;

/// Branches in a function and its callees, past which it is hidden.
const BRANCHES: usize = 12;

/// The paths of each function, if its body is understood.
pub(super) fn follow(
    outline: &Outline<'_>,
    contracts: &[(&str, &Contract)],
    library: &Library,
) -> Vec<Option<Vec<trial::Path>>> {
    let mut graph = Graph { outline, needed: BTreeSet::new(), costs: BTreeMap::new(), hidden: BTreeSet::new() };
    for &(symbol, contract) in contracts {
        for clause in &contract.params {
            if let Param::Index(index) = clause.param {
                graph.need(symbol, Subject::Param(index));
            }
        }
        if contract.returns.is_some() {
            graph.need(symbol, Subject::Result);
        }
    }
    // Its contract answers for a costly function that has one.
    let checked: BTreeSet<_> = contracts.iter().map(|contract| contract.0).collect();
    graph.needed.retain(|(symbol, _)| !checked.contains(symbol));
    for &(symbol, _) in contracts {
        graph.cost(symbol);
    }

    let mut files = BTreeMap::from([("types", outline.types.join("\n"))]);
    let mut define = |symbol: &str, name: &str| {
        for function in &outline.functions[symbol] {
            let (result, file) = (function.result.join(" "), files.entry(function.file).or_default());
            let body = match library.language {
                Language::C => function.body,
                Language::Cpp => &as_c(function.body),
            };
            writeln!(file, "{result} {name}{} {body}", function.params).expect("a string takes any text");
        }
    };
    // A function that nothing calls may still show that a field is a reference count.
    for &symbol in outline.functions.keys() {
        match graph.hidden.contains(symbol) {
            true => define(symbol, &format!("hidden_{symbol}")),
            false => define(symbol, symbol),
        }
    }
    // A copy under another name is tried, since the function itself may be hidden or assumed.
    let copies: Vec<_> = contracts.iter().map(|(symbol, _)| format!("tried_{symbol}")).collect();
    for (&(symbol, _), copy) in contracts.iter().zip(&copies) {
        define(symbol, copy);
    }

    let texts = files.into_values().enumerate().map(|(index, text)| (PathBuf::from(format!("{index}.c")), text.into()));
    let texts = Texts(texts.collect());
    let (mut package, mut settings) = (Package::default(), Settings::default());
    package.c_files = texts.0.keys().cloned().collect();
    settings.contracts = library.assume.clone();
    trial::paths(&mut Session::new(package, settings), &texts, &copies)
}

/// Rewrites `delete p;` and `new T;`. Any other C++ stays, and keeps the body from being understood.
fn as_c(body: &str) -> String {
    let mut statements = Vec::new();
    for statement in body.split(';') {
        statements.push(match Vec::from_iter(Lexer::new(statement))[..] {
            [.., "new", name] if is_word(name) => statement.replacen(&format!("new {name}"), "malloc(1)", 1),
            ref tokens if tokens.contains(&"delete") => statement.replacen("delete ", "free(", 1) + ")",
            _ => statement.to_owned(),
        });
    }
    statements.join(";")
}

struct Texts(BTreeMap<PathBuf, Arc<str>>);

impl Sources for Texts {
    fn read(&self, path: &Path) -> Result<Arc<str>, Unreadable> {
        self.0.get(path).cloned().ok_or(Unreadable::Missing)
    }
}

/// What a contract speaks of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Param(usize),
    Result,
}

struct Graph<'a> {
    outline: &'a Outline<'a>,
    needed: BTreeSet<(&'a str, Subject)>,
    costs: BTreeMap<&'a str, usize>,
    hidden: BTreeSet<&'a str>,
}

impl<'a> Graph<'a> {
    /// Notes the functions to which this one passes the parameter on, or whose result it returns.
    fn need(&mut self, symbol: &'a str, subject: Subject) {
        let Some(functions) = self.outline.functions.get(symbol) else { return };
        if !self.needed.insert((symbol, subject)) {
            return;
        }
        for function in functions {
            for call in calls(function.body) {
                match subject {
                    Subject::Result if call.is_returned => self.need(call.callee, subject),
                    Subject::Result => {}
                    Subject::Param(index) => {
                        let name = items(&function.params).get(index).and_then(|param| declared_name(param));
                        let is_passed = |argument: &Vec<&str>| match argument[..] {
                            [word] => Some(word) == name,
                            [cast, word] => cast.starts_with('(') && Some(word) == name,
                            _ => false,
                        };
                        if let Some(at) = items(call.arguments).iter().position(is_passed) {
                            self.need(call.callee, Subject::Param(at));
                        }
                    }
                }
            }
        }
    }

    /// The branches that a call of the function leads to. Hides it if they are too many.
    fn cost(&mut self, symbol: &'a str) -> usize {
        let Some(functions) = self.outline.functions.get(symbol) else { return 0 };
        if let Some(&cost) = self.costs.get(symbol) {
            return cost;
        }
        // For a call from inside itself.
        self.costs.insert(symbol, BRANCHES);
        let mut cost = 0;
        for function in functions {
            let own = Lexer::new(function.body).filter(|&token| matches!(token, "if" | "for" | "case" | "?")).count();
            let callees = calls(function.body).into_iter().map(|call| self.cost(call.callee));
            cost = cost.max(callees.fold(own, usize::saturating_add));
        }
        let is_needed = self.needed.range((symbol, Subject::Param(0))..=(symbol, Subject::Result)).next().is_some();
        if cost > BRANCHES && !is_needed {
            self.hidden.insert(symbol);
            cost = 0;
        }
        self.costs.insert(symbol, cost);
        cost
    }
}

struct Call<'a> {
    callee: &'a str,
    /// With their parentheses.
    arguments: &'a str,
    is_returned: bool,
}

fn calls(body: &str) -> Vec<Call<'_>> {
    let (mut lexer, mut found) = (Lexer::new(body), Vec::new());
    let mut before = ["", ""];
    while let Some(token) = lexer.next() {
        if token == "(" && is_word(before[1]) && !matches!(before[1], "if" | "for" | "while" | "switch" | "return") {
            let mut arguments = Lexer::new(&body[lexer.at - 1..]);
            arguments.next();
            found.push(Call { callee: before[1], arguments: arguments.group(), is_returned: before[0] == "return" });
        }
        before = [before[1], token];
    }
    found
}
