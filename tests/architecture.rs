//! The invariants of `docs/architecture.md` that can be read off the analyzer's source.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use walkdir::WalkDir;

/// Each folder may use only those before it.
const LAYERS: [&str; 12] =
    ["base", "syntax", "index", "ir", "lower", "foreign", "domain", "flow", "check", "session", "explain", "fix"];

/// All that the folders after `lower` may use of `syntax`, none of which holds a token. `syntax::c` is the
/// index of C files, which they pass on to `lower` unopened.
const WITHOUT_TOKENS: [&str; 3] = ["syntax::rust::cfg", "syntax::rust::item::Visibility", "syntax::c"];

/// It lexes an edited body, and hands the tokens to the index.
const LEXES_EDITS: &str = "session/edit.rs";

/// What a folder must not name, although it is defined in an earlier one.
const MUST_NOT_KNOW: [(&str, &[&str]); 4] = [
    ("domain", &["Rule", "Lowered"]),
    ("flow", &["Rule", "Finding"]),
    ("check", &["Interpreter", "Strategy", "Summaries", "run_entry"]),
    ("session", &["Rule", "Check"]),
];

const FILES_FOR_A_TYPE: usize = 8;

/// A source file of the analyzer, without its comments and its tests.
struct File {
    path: PathBuf,
    folder: String,
    tokens: Vec<TokenTree>,
}

impl File {
    fn new(path: &Path, text: &str) -> File {
        let folder = path.iter().next().unwrap().to_string_lossy().into_owned();
        let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        File { path: path.to_owned(), folder, tokens: without_attributes(text.parse().unwrap()) }
    }

    fn words(&self) -> Vec<String> {
        leaves(&self.tokens).iter().map(ToString::to_string).collect()
    }

    /// Every path that leaves the file's folder, from the crate's root.
    fn outside_paths(&self) -> Vec<String> {
        let depth = self.path.iter().count() - usize::from(self.path.ends_with("mod.rs"));
        let roots = ["crate::".to_owned(), "super::".repeat(depth)];
        let mut all = Vec::new();
        paths(&self.tokens, "", &mut all);
        all.iter().filter_map(|path| roots.iter().find_map(|root| path.strip_prefix(root))).map(String::from).collect()
    }

    fn forbidden_uses(&self) -> Vec<String> {
        let level = |folder: &str| LAYERS.iter().position(|&layer| layer == folder);
        let reads_source = self.folder == "fix" || self.path == Path::new(LEXES_EDITS);
        let is_past_tokens = self.folder == "ir" || (level(&self.folder) > level("lower") && !reads_source);
        let mut found = self.outside_paths();
        found.retain(|path| match path.split("::").next().unwrap() {
            "syntax" if is_past_tokens => !WITHOUT_TOKENS.iter().any(|allowed| path.starts_with(allowed)),
            "Session" => level("session") > level(&self.folder),
            folder => level(folder) > level(&self.folder),
        });
        let names = MUST_NOT_KNOW.iter().find(|entry| entry.0 == self.folder).map_or(&[][..], |entry| entry.1);
        found.extend(self.words().into_iter().filter(|word| names.contains(&word.as_str())));
        found
    }

    /// The types that the file has an inherent `impl` for.
    fn extended_types(&self) -> BTreeSet<String> {
        let is_end = |token: &TokenTree| matches!(token, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace);
        let mut types = BTreeSet::new();
        for item in self.tokens.split(|token| is_end(token) || token.to_string() == ";") {
            let words: Vec<_> = item.iter().map(ToString::to_string).collect();
            if words.first().is_none_or(|word| word != "impl") || words.iter().any(|word| word == "for") {
                continue;
            }
            let mut depth = 0;
            let name = words[1..].iter().find(|word| {
                depth += i32::from(*word == "<") - i32::from(*word == ">");
                depth == 0 && word.starts_with(char::is_uppercase)
            });
            types.extend(name.cloned());
        }
        types
    }
}

/// Doc comments are attributes too.
fn without_attributes(stream: TokenStream) -> Vec<TokenTree> {
    let (mut kept, mut tokens) = (Vec::new(), stream.into_iter());
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Punct(punct) if punct.as_char() == '#' => {
                tokens.find(|next| matches!(next, TokenTree::Group(_)));
            }
            TokenTree::Group(group) => {
                let inside = without_attributes(group.stream()).into_iter().collect();
                kept.push(proc_macro2::Group::new(group.delimiter(), inside).into());
            }
            token => kept.push(token),
        }
    }
    kept
}

fn inside(group: &proc_macro2::Group) -> Vec<TokenTree> {
    group.stream().into_iter().collect()
}

fn leaves(tokens: &[TokenTree]) -> Vec<TokenTree> {
    let of = |token: &TokenTree| match token {
        TokenTree::Group(group) => leaves(&inside(group)),
        leaf => vec![leaf.clone()],
    };
    tokens.iter().flat_map(of).collect()
}

/// Gives `a::b` and `a::c` for `a::{b, c}`.
fn paths(tokens: &[TokenTree], prefix: &str, all: &mut Vec<String>) {
    let mut path = prefix.to_owned();
    for token in tokens {
        match token {
            TokenTree::Ident(name) if path.ends_with("::") => path += &name.to_string(),
            TokenTree::Ident(name) => all.push(std::mem::replace(&mut path, name.to_string())),
            TokenTree::Punct(punct) if punct.as_char() == ':' => path.push(':'),
            TokenTree::Group(group) if path.ends_with("::") => {
                paths(&inside(group), &std::mem::replace(&mut path, prefix.to_owned()), all)
            }
            other => {
                all.push(std::mem::replace(&mut path, prefix.to_owned()));
                if let TokenTree::Group(group) = other {
                    paths(&inside(group), "", all);
                }
            }
        }
    }
    all.push(path);
}

/// The files in the analyzer's folders. Those beside `lib.rs` are its public face, and may use any.
fn files() -> Vec<File> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("analyzer/src");
    let is_test = |entry: &walkdir::DirEntry| entry.path().file_stem().is_some_and(|name| name == "tests");
    let entries = WalkDir::new(&root).min_depth(1).into_iter().filter_entry(|entry| !is_test(entry));
    let paths = entries.map(Result::unwrap).filter(|entry| entry.depth() > 1 && entry.file_type().is_file());
    paths
        .map(|entry| File::new(entry.path().strip_prefix(&root).unwrap(), &fs::read_to_string(entry.path()).unwrap()))
        .collect()
}

#[test]
fn every_folder_is_a_layer() {
    let folders: BTreeSet<_> = files().into_iter().map(|file| file.folder).collect();
    assert_eq!(folders, LAYERS.map(String::from).into());
}

#[test]
fn no_folder_uses_what_it_must_not_know() {
    let mut wrong = Vec::new();
    for file in files() {
        wrong.extend(file.forbidden_uses().iter().map(|used| format!("{} uses `{used}`", file.path.display())));
    }
    assert!(wrong.is_empty(), "see the code map in docs/architecture.md:\n{}", wrong.join("\n"));
}

#[test]
fn a_forbidden_use_is_seen_however_it_is_written() {
    let uses = |path, text| File::new(Path::new(path), text).forbidden_uses();
    assert_eq!(uses("domain/a.rs", "use crate::flow::Event;"), ["flow::Event"]);
    assert_eq!(uses("domain/a.rs", "use crate::{base::Id, flow::{self as f}};"), ["flow::self"]);
    assert_eq!(uses("domain/mod.rs", "fn f() { g(super::check::run()) }"), ["check::run"]);
    assert_eq!(uses("flow/c/a.rs", "use super::super::super::syntax::token::Token;"), ["syntax::token::Token"]);
    assert_eq!(uses("flow/a.rs", "fn f(rule: finalint_rules::Rule) {}"), ["Rule"]);
    assert_eq!(uses("index/a.rs", "use crate::Session;"), ["Session"]);
    assert_eq!(uses("flow/a.rs", "/// See [`crate::check`].\nuse crate::domain::State;"), [""; 0]);
}

/// A string there would be a message, or the name of a C or `std` function.
#[test]
fn flow_has_no_strings() {
    for file in files().iter().filter(|file| file.folder == "flow") {
        assert_eq!(file.words().iter().find(|word| word.ends_with('"')), None, "in {}", file.path.display());
    }
}

/// What differs between the languages is named in `ir::Semantics`.
#[test]
fn flow_does_not_ask_whether_a_body_is_c() {
    for file in files().iter().filter(|file| file.folder == "flow") {
        assert!(!file.words().concat().contains("Source::C("), "in {}", file.path.display());
    }
}

/// Any other would take a cancellation for an internal error, and might cache what it made of that.
#[test]
fn panics_are_caught_only_with_catch_panic() {
    let catching = files().into_iter().filter(|file| file.words().iter().any(|word| word == "catch_unwind"));
    assert_eq!(catching.map(|file| file.path).collect::<Vec<_>>(), [Path::new("base/cancel.rs")]);
}

#[test]
fn no_type_is_extended_in_many_files() {
    let mut extended = BTreeMap::<String, BTreeMap<String, usize>>::new();
    for file in files() {
        for name in file.extended_types() {
            *extended.entry(name).or_default().entry(file.folder.clone()).or_default() += 1;
        }
    }
    assert!(extended["Interpreter"]["flow"] > 1, "the count finds nothing");
    extended.retain(|_, folders| folders.values().sum::<usize>() > FILES_FOR_A_TYPE);
    assert!(extended.is_empty(), "give these a part with a job of its own: {extended:?}");
}
