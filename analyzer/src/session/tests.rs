use std::path::Path;
use std::sync::Arc;

use super::*;
use crate::{Crate, Dependency, Edition, Unreadable};

pub(super) struct Library(pub(super) Arc<str>);

impl Sources for Library {
    fn read(&self, path: &Path) -> Result<Arc<str>, Unreadable> {
        if path == Path::new("lib.rs") { Ok(self.0.clone()) } else { Err(Unreadable::Missing) }
    }
}

pub(super) fn package() -> Package {
    let mut root = Crate::new("lib.rs".into(), Edition::E2024);
    root.dependencies =
        ["cvol", "libc", "sys", "pin_project_lite"].map(|name| (name.into(), Dependency::Unread(name.into()))).into();
    let mut package = Package::default();
    package.crates.push(root);
    package
}

#[test]
fn evicted_summaries_are_computed_again() {
    let text = "pub struct Text(*mut u8);
        impl Drop for Text { fn drop(&mut self) { unsafe { libc::free(self.0.cast()) } } }
        fn put<T>(cell: &mut T, value: T) { *cell = value }
        pub fn clear(text: &mut Text) { put(&mut text.0, std::ptr::null_mut()) }
        pub fn other() { put(&mut 1, 2) }";
    let (sources, mut session) = (Library(text.into()), Session::new(package(), Settings::default()));
    let before = session.analyse(&sources).findings;
    assert_eq!(before.len(), 1);

    session.inspect(&sources, |inspector| inspector.env.summaries.evict_above(0));
    assert_eq!(session.analyse(&sources).findings, before, "from the verdicts that were kept");
    session.analysis.as_mut().unwrap().verdicts.clear();
    assert_eq!(session.analyse(&sources).findings, before, "from new summaries");
}

/// A chain of calls, each of which renews a text. The innermost starts with `statement`.
fn chain(statement: &str) -> Library {
    let mut text = "pub struct Text(*mut u8);
        impl Drop for Text { fn drop(&mut self) { unsafe { libc::free(self.0.cast()) } } }
        pub fn run(text: &mut Text) { step0(text) }"
        .to_owned();
    let renew = "unsafe { let old = text.0; text.0 = libc::strdup(old); libc::free(old.cast()) }";
    for n in 0..100 {
        text += &format!("fn step{n}(text: &mut Text) {{ {renew} step{}(text) }}\n", n + 1);
    }
    Library(format!("{text}fn step100(text: &mut Text) {{ {statement} {renew} }}").into())
}

#[test]
fn an_edit_frees_the_old_body_and_the_summaries_that_rest_on_it() {
    let mut session = Session::new(package(), Settings::default());
    session.analyse(&chain(""));
    let analysis = session.analysis.as_ref().unwrap();
    let (program, bodies) = (&analysis.program, &analysis.cache.bodies);
    let is_edited = |&id: &_| &*program.symbols.text(program.functions[id].name) == "step100";
    let old = bodies.of(program, program.functions.ids().find(is_edited).unwrap());
    let first = analysis.cache.summaries.held();
    for n in 0..3 {
        session.analyse(&chain(&format!("let _ = {n};")));
    }
    let analysis = session.analysis.as_ref().unwrap();
    assert_eq!((analysis.edits, analysis.cache.bodies.get(old).blocks.len()), (3, 0));
    assert!(first > 0 && analysis.cache.summaries.held() == first);
}

#[test]
fn inference_follows_an_edit_to_a_drop() {
    let library = |drop: &str| {
        let text = format!(
            "pub struct Item(*mut u8);
            impl Drop for Item {{ fn drop(&mut self) {{ unsafe {{ {drop} }} }} }}
            pub fn give(list: *mut u8, item: Item) {{ unsafe {{ sys::enlist(list, item.0) }}; std::mem::forget(item) }}
            pub fn keep(list: *mut u8, item: Item) {{ unsafe {{ sys::enlist(list, item.0) }}; }}"
        );
        Library(text.into())
    };
    let mut session = Session::new(package(), Settings::default());
    for (drop, count) in [("", 0), ("sys::item_free(self.0);", 1), ("let _ = 1; sys::item_free(self.0);", 1), ("", 0)] {
        let afresh = Session::new(package(), Settings::default()).analyse(&library(drop)).findings;
        assert_eq!(afresh.len(), count, "{drop}");
        assert_eq!(session.analyse(&library(drop)).findings, afresh, "{drop}");
    }
}

#[test]
fn sites_do_not_pile_up_over_many_edits() {
    let (mut session, mut counts) = (Session::new(package(), Settings::default()), Vec::new());
    for n in 0..150 {
        assert_eq!(session.analyse(&chain(&format!("let _ = {n};"))), Report::default());
        counts.push(session.analysis.as_ref().unwrap().cache.sites.len());
    }
    assert!(counts.iter().all(|&count| count <= 2 * counts[0] + edit::SPARE_SITES), "{counts:?}");
    let fresh_starts = counts.windows(2).filter(|pair| pair[1] < pair[0]).count();
    assert!((1..10).contains(&fresh_starts), "{counts:?}");
}

/// The size of the summaries that a check of the library leaves.
fn held(library: &str) -> usize {
    let mut session = Session::new(package(), Settings::default());
    session.analyse(&Library(library.into()));
    session.analysis.unwrap().cache.summaries.held()
}

#[test]
fn a_call_on_one_field_is_summarised_once_whatever_the_others_hold() {
    let library = |second: u8| {
        format!(
            "struct Page {{ title: *mut u8, number: u8 }}
            fn is_empty(title: &*mut u8) -> bool {{ title.is_null() }}
            pub fn run() {{
                let (first, second) = (Page {{ title: 0 as _, number: 1 }}, Page {{ title: 0 as _, number: {second} }});
                is_empty(&first.title);
                is_empty(&second.title);
            }}"
        )
    };
    assert_eq!(held(&library(2)), held(&library(1)));
}

#[test]
fn an_edit_forgets_only_the_verdicts_that_have_read_the_body() {
    let library = |in_new: &str, in_other: &str| {
        let text = format!(
            "pub struct Text(*mut u8);
            impl Drop for Text {{ fn drop(&mut self) {{ unsafe {{ libc::free(self.0.cast()) }} }} }}
            pub fn new() -> Text {{ {in_new} Text(unsafe {{ libc::malloc(1).cast() }}) }}
            pub fn clear(text: &mut Text) {{ text.0 = std::ptr::null_mut() }}
            pub fn other() {{ {in_other} unsafe {{ libc::rand() }}; }}"
        );
        Library(text.into())
    };
    let kept_after = |edited: Library| {
        let mut session = Session::new(package(), Settings::default());
        assert_eq!(session.analyse(&library("", "")).findings.len(), 1);
        let mut analysis = session.analysis.unwrap();
        assert!(analysis.catch_up(&edited, edit::BODIES));
        let names = analysis.verdicts.keys().map(|entry| analysis.program.function_name(entry.function));
        Vec::from_iter(std::collections::BTreeSet::from_iter(names))
    };
    assert_eq!(kept_after(library("", "let _ = 1;")), ["Text::drop", "clear", "new"]);
    // `clear` never calls `new`, but it starts from the states that `new` makes.
    assert_eq!(kept_after(library("let _ = 1;", "")), ["Text::drop", "other"]);
}

/// The functions that count as the models' own and as foreign, and are no intrinsics.
fn unknown_intrinsics(library: &str) -> Vec<String> {
    let mut session = Session::new(package(), Settings::default());
    session.analyse(&Library(library.into()));
    let Analysis { program, cache, .. } = session.analysis.expect("there is no internal error");
    let declared = program.functions.iter().filter(|(_, function)| {
        function.role == crate::index::CrateRole::Model && matches!(function.kind, crate::index::FnKind::Foreign(_))
    });
    declared.filter(|it| cache.bodies.intrinsic(it.0).is_none()).map(|it| program.function_name(it.0)).collect()
}

#[test]
fn only_broken_code_makes_a_model_declare_what_is_no_intrinsic() {
    assert_eq!(unknown_intrinsics(""), [""; 0]);
    let broken = "unsafe extern \"C\" { pin_project_lite::pin_project! { pub struct Task<F> { #[pin] future: F } } }";
    assert!(!unknown_intrinsics(broken).is_empty());
}
