//! An item that is cut short, as while it is being typed, is named as a skip and costs only itself.
//!
//! `CUTS=5000 SEED=7 cargo test --test half_typed -- --nocapture` makes more cuts, and counts the outcomes.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use finalint_analyzer::{Crate, Edition, Package, Report, Session, Settings, Sources, Unreadable};
use rayon::prelude::*;

/// A library with one double free. Each item stands between `«` and `»`, and one that the fault needs
/// starts with `«!`.
const PROGRAM: &str = include_str!("half_typed.txt");
const FAULT: &str = "sys::free(block.data.cast()) };";

struct Item {
    range: Range<usize>,
    is_needed: bool,
}

/// The program without its marks, and its items.
fn program() -> (String, Vec<Item>) {
    let (mut text, mut items, mut open) = (String::new(), Vec::new(), Vec::new());
    let mut characters = PROGRAM.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '«' => open.push((text.len(), characters.next_if_eq(&'!').is_some())),
            '»' => {
                let (start, is_needed) = open.pop().unwrap();
                items.push(Item { range: start..text.len(), is_needed });
            }
            _ => text.push(character),
        }
    }
    (text, items)
}

struct Library(Arc<str>);

impl Sources for Library {
    fn read(&self, path: &Path) -> Result<Arc<str>, Unreadable> {
        if path == Path::new("lib.rs") { Ok(self.0.clone()) } else { Err(Unreadable::Missing) }
    }
}

fn check(text: &str, is_large: bool) -> Report {
    let padding = if is_large { format!("// {}\n", "padding ".repeat(9_000)) } else { String::new() };
    let mut package = Package::default();
    package.crates.push(Crate::new("lib.rs".into(), Edition::E2024));
    Session::new(package, Settings::default()).check(&Library(format!("{text}{padding}").into()))
}

fn has_fault(text: &str, report: &Report) -> bool {
    let Some(start) = text.find(FAULT) else { return false };
    report.findings.iter().any(|finding| (start..start + FAULT.len()).contains(&finding.location.range.start))
}

/// SplitMix64.
fn random(state: &mut u64, below: usize) -> usize {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (*state ^ (*state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((mixed ^ (mixed >> 31)) % below as u64) as usize
}

/// Whether what is left of an item is valid Rust, which goes with the item after it: comments,
/// whole attributes, and modifiers.
fn is_only_prefix(kept: &str) -> bool {
    let is_modifier = |word| ["pub", "pub(crate)", "unsafe", "const", "async", "extern", "\"C\""].contains(&word);
    kept.lines().map(str::trim).all(|line| {
        line.starts_with("//")
            || (line.starts_with("#[") && line.ends_with(']'))
            || line.split_whitespace().all(is_modifier)
    })
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

#[test]
fn a_cut_item_is_named_and_costs_only_itself() {
    let (text, items) = program();
    for is_large in [false, true] {
        let report = check(&text, is_large);
        assert!(has_fault(&text, &report) && report.findings.len() == 1 && report.skipped.is_empty(), "{report:#?}");
    }
    let mut state = setting("SEED", 1);
    let in_word =
        |at: usize| text.as_bytes()[at - 1..=at].iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let cuts: Vec<_> = (0..setting("CUTS", 300))
        .map(|number| {
            let item = &items[random(&mut state, items.len())];
            let is_between_tokens = number % 2 == 0;
            let places = (item.range.start + 1..item.range.end).filter(|&at| !(is_between_tokens && in_word(at)));
            let places: Vec<_> = places.collect();
            (item, places[random(&mut state, places.len())], number % 4 >= 2)
        })
        .collect();
    let outcomes: Vec<_> = cuts
        .par_iter()
        .map(|&(item, at, is_large)| {
            let (kept, edited) = (&text[item.range.start..at], [&text[..at], &text[item.range.end..]].concat());
            let report = check(&edited, is_large);
            let (is_found, is_named) = (has_fault(&edited, &report), !report.skipped.is_empty());
            let outcome = match (is_found, is_named) {
                _ if report.skipped.iter().any(|skip| !skip.reason.starts_with("syntax error")) => Err("another skip"),
                (false, _) if !item.is_needed => Err("an unrelated fault is lost"),
                (_, false) if !is_only_prefix(kept) => Err("no skip"),
                (true, true) => Ok("reported, with a skip"),
                (true, false) => Ok("reported, and the cut left valid Rust"),
                (false, true) => Ok("a needed item was cut, and is a skip"),
                (false, false) => Ok("a needed item is gone, and the cut left valid Rust"),
            };
            outcome.map_err(|mistake| format!("{mistake} (large: {is_large}) after:\n{kept}▮\n\n"))
        })
        .collect();
    let mut counts = BTreeMap::<_, usize>::new();
    for outcome in &outcomes {
        *counts.entry(*outcome.as_ref().unwrap_or(&"wrong")).or_default() += 1;
    }
    println!("{counts:#?}");
    let mistakes: String = outcomes.into_iter().filter_map(Result::err).take(20).collect();
    assert!(mistakes.is_empty(), "{mistakes}");
}

/// Errors that no cut makes, since something follows them in the same item.
#[test]
fn a_slip_inside_an_item_is_named() {
    let (text, _) = program();
    for slip in [
        "struct Slip { len: usize data: *mut u8 }",
        "struct Slip { len: , data: *mut u8 }",
        "struct Slip {\n    len:\n    data: *mut u8,\n}",
        "struct Slip(usize *mut u8);",
        "enum Slip { A B }",
        "enum Slip { A = 1 B = 2 }",
        "fn slip(a: u8 b: u8) {}",
        "fn slip(a, b: u8) {}",
        "fn slip() u8 { 0 }",
        "fn slip<T(a: T) {}",
        "fn slip() { let a = ; }",
        "fn slip() { first() second(); }",
        "fn slip() { if ready }",
        "fn slip() { struct Inner { a: u8 b: u8 } }",
        "fn slip() { first(1; }",
        "fn slip() { first()); }",
        "use std::{ptr mem};",
        "use std::ptr::;",
        "unsafe struct Slip;",
        "impl for Block {}",
        "static SLIP: u8 = 1 +;",
        "static SLIP:\nother::make!(big);",
        "cfg_if::cfg_if! { if #[cfg(unix)] { use std::ptr fn next() {} } }",
    ] {
        for is_large in [false, true] {
            let edited = format!("{slip}\n{text}");
            let report = check(&edited, is_large);
            assert!(has_fault(&edited, &report) && !report.skipped.is_empty(), "{slip}\n{report:#?}");
        }
        // Nothing in this package can have a finaliser.
        assert!(!check(&format!("{slip}\n"), true).skipped.is_empty(), "{slip}");
    }
}
