//! Lays a program's items out as a file, in several ways that mean the same.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::Writer;
use crate::generate::library;
use crate::generate::template::{FAULT_MARK, Family, Origin};

/// Marks a statement that may get a `repeated-finaliser` finding.
pub(crate) const REPEAT_MARK: &str = "<?>";

const MAIN: &str = "fn main() { unsafe { while next_run() { run0(coin(), coin(), coin()); } } }";

/// The size of a middling crate, in bytes, where a generated program has some 2,000.
const PADDING: usize = 100_000;

/// Safe code, with `$` for a number that makes its names unique.
const HARMLESS: &str =
    "/// Counts the words of a text, and keeps the longest. It owns no C memory, and calls no C function.
/// Nothing in the program uses it, so it can have no bearing on what is found there.
pub struct Tally$ { count: usize, longest: Option<String> }
impl Tally$ {
    /// Takes in one more word, and gives the count so far. Of two words of one length, the first is kept.
    pub fn add(&mut self, word: &str) -> usize {
        if self.longest.as_ref().is_none_or(|longest| longest.len() < word.len()) {
            self.longest = Some(word.to_owned());
        }
        self.count += 1;
        self.count
    }
}
";

/// What a program declares if its text has the word.
const PRELUDE: &[(&str, &str)] = &[
    ("Vol", "use cvol::Vol;"),
    ("Cell", "use std::cell::Cell;"),
    ("c_int", "use std::ffi::c_int;"),
    ("c_void", "use std::ffi::c_void;"),
    ("CString", "use std::ffi::CString;"),
    ("mem", "use std::mem;"),
    ("ptr", "use std::ptr;"),
    ("NonNull", "use std::ptr::NonNull;"),
    ("LazyCell", "use std::cell::LazyCell;"),
    ("OnceCell", "use std::cell::OnceCell;"),
    ("RefCell", "use std::cell::RefCell;"),
    ("BTreeMap", "use std::collections::BTreeMap;"),
    ("HashMap", "use std::collections::HashMap;"),
    ("LinkedList", "use std::collections::LinkedList;"),
    ("VecDeque", "use std::collections::VecDeque;"),
    ("panic", "use std::panic;"),
    ("Rc", "use std::rc::Rc;"),
    ("Arc", "use std::sync::Arc;"),
    ("LazyLock", "use std::sync::LazyLock;"),
    ("Mutex", "use std::sync::Mutex;"),
    ("OnceLock", "use std::sync::OnceLock;"),
    ("RwLock", "use std::sync::RwLock;"),
    ("mpsc", "use std::sync::mpsc;"),
    ("thread", "use std::thread;"),
    ("Buffer", "#[repr(C)] struct Buffer { data: *mut c_char, size: usize }"),
    ("Record", "#[repr(C)] struct Record { tag: i32, name: *mut c_char }"),
];

/// A generated program.
pub(crate) struct Program {
    /// Imports and C declarations.
    prelude: Vec<String>,
    /// Types and helpers.
    support: Vec<String>,
    /// The function that `main` calls, or a library's public items.
    top: String,
    /// The `main` of a library, which only the judge sees.
    caller: Option<String>,
    /// What it is made of.
    pub(crate) templates: BTreeSet<Origin>,
}

/// An arrangement of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Plain,
    /// Every variable, function, type and field that the generator numbered has another name.
    Renamed,
    /// The items are shuffled.
    Reordered,
    /// The types and helpers are in a module.
    InModule,
    /// A comment of [`PADDING`] bytes comes first.
    Commented,
    /// That much safe code comes first, which nothing calls.
    Padded,
    /// Every function is public, so that each is an entry point.
    Public,
    /// The same, with the items and so the entry points shuffled.
    PublicReordered,
}

impl Program {
    pub(super) fn new(top: String, caller: Option<String>, writer: Writer<'_>) -> Program {
        let Writer { items, symbols, templates, .. } = writer;
        let declarations =
            symbols.iter().filter_map(|symbol| Some(format!("fn {symbol}{}; ", library::signature(symbol)?)));
        let foreign = format!("unsafe extern \"C\" {{ {}}}", declarations.collect::<String>());
        let texts = items.values().chain([&top, &foreign]);
        let words: BTreeSet<_> = texts.flat_map(|text| text.split(|c| !is_word(c))).collect();
        let needed = PRELUDE.iter().filter(|(word, _)| words.contains(word));
        let mut prelude: Vec<_> = needed.map(|(_, item)| (*item).to_owned()).collect();
        prelude.insert(0, "use std::ffi::c_char;".to_owned());
        prelude.push(foreign);
        Program { prelude, support: items.into_values().collect(), top, caller, templates }
    }

    pub(crate) fn has(&self, family: Family) -> bool {
        self.templates.iter().any(|origin| origin.family == family)
    }

    /// The hidden caller, if this is a library.
    pub(crate) fn caller(&self) -> Option<String> {
        self.caller.as_deref().map(indent)
    }

    /// What the judge runs. A library is in a module, so rustc checks that its caller uses only what is public.
    pub(crate) fn runnable(&self, layout: Layout) -> String {
        let text = self.text(layout);
        match self.caller() {
            Some(caller) => format!("mod library {{\nuse crate::libc;\n{text}}}\nuse library::*;\n{caller}"),
            None => text,
        }
    }

    /// Whether one of its actions was meant to be faulty.
    pub(crate) fn has_faulty_action(&self) -> bool {
        self.support.iter().chain([&self.top]).any(|item| item.contains(FAULT_MARK))
    }

    /// The source text that the lint reads.
    pub(crate) fn text(&self, layout: Layout) -> String {
        let marked = self.marked_text(layout);
        [FAULT_MARK, REPEAT_MARK].iter().fold(marked, |text, mark| text.replace(&format!("{mark} "), ""))
    }

    /// The source text, with the templates' marks left in.
    pub(crate) fn marked_text(&self, layout: Layout) -> String {
        let visibility = if matches!(layout, Layout::Public | Layout::PublicReordered) { "pub " } else { "" };
        let mut items = self.prelude.clone();
        if layout == Layout::InModule {
            let support = self.support.join(" ").replace("pub? ", "pub(super) ");
            items.push(format!("mod support {{ use super::*; {support} }} use support::*;"));
        } else {
            items.extend(self.support.iter().map(|item| item.replace("pub? ", visibility)));
        }
        items.push(self.top.replace("pub? ", visibility));
        if self.caller.is_none() {
            items.push(MAIN.to_owned());
        }
        if matches!(layout, Layout::Reordered | Layout::PublicReordered) {
            Rng::with_seed(self.top.len() as u64).shuffle(&mut items);
        }
        let text = indent(&items.join(" "));
        match layout {
            Layout::Renamed => rename(&text),
            Layout::Commented => format!("/* {} */\n{text}", "-".repeat(PADDING)),
            Layout::Padded => {
                let copies = (0..PADDING / HARMLESS.len()).map(|number| HARMLESS.replace('$', &number.to_string()));
                copies.chain([text]).collect()
            }
            _ => text,
        }
    }
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Replaces each numbered name with one that suggests something else.
fn rename(text: &str) -> String {
    const STEMS: &[&str] = &["free", "set_final", "as_ptr", "new", "drop", "Vol", "into_raw"];
    let mut names = BTreeMap::new();
    let mut renamed = String::new();
    for piece in text.split_inclusive(|c| !is_word(c)) {
        let word = piece.trim_end_matches(|c| !is_word(c));
        let numbered = word.starts_with(char::is_alphabetic) && word.ends_with(char::is_numeric);
        if numbered && word != "i32" {
            let next = names.len();
            let number = *names.entry(word).or_insert(next);
            renamed += &format!("{}_{number}{}", STEMS[number % STEMS.len()], &piece[word.len()..]);
        } else {
            renamed += piece;
        }
    }
    renamed
}

/// Puts each statement on a line. A brace that opens a block has a space before it.
fn indent(text: &str) -> String {
    let (mut lines, mut line, mut depth) = (String::new(), String::new(), 0);
    let mut is_block = Vec::new();
    let mut end_line = |line: &mut String, depth: usize| {
        if !line.trim().is_empty() {
            lines += &format!("{}{}\n", "    ".repeat(depth), line.trim());
        }
        line.clear();
    };
    for (index, character) in text.char_indices() {
        let closes = character == '}' && is_block.pop() == Some(true);
        if closes {
            end_line(&mut line, depth);
            depth -= 1;
        }
        line.push(character);
        if character == '{' {
            is_block.push(text[..index].ends_with(' '));
        }
        let rest = &text[index + character.len_utf8()..];
        let goes_on = rest.starts_with([')', ';', ',', ']']) || rest.starts_with(" else");
        let is_length = rest.trim_start().starts_with(char::is_numeric);
        if (character == ';' && !is_length) || (closes && !goes_on) {
            end_line(&mut line, depth);
        } else if character == '{' && is_block.last() == Some(&true) {
            end_line(&mut line, depth);
            depth += 1;
        }
    }
    lines
}
