//! What packages with one cache do only once, and that they cannot tell.

use std::sync::Barrier;

use super::{CLOSES, Disk, IndexCache, OWNER, has_function, package, session};
use crate::index::models::MODELS;
use crate::{Crate, Edition};

/// How many crates have been indexed besides the models.
fn built(cache: &IndexCache) -> usize {
    cache.store().serials.peek() as usize - MODELS.len()
}

/// How many files have been lexed besides the models'.
fn lexed(cache: &IndexCache) -> usize {
    cache.store().file_ids.peek() as usize - MODELS.iter().map(|(_, texts)| texts.len()).sum::<usize>()
}

/// `one` and `two` use `owner`, which uses `sys`.
fn workspace() -> Disk {
    Disk::of(&[
        ("one/lib.rs", CLOSES),
        ("two/lib.rs", CLOSES),
        ("owner/lib.rs", "mod buffer; pub use buffer::*; sys::make!();"),
        ("owner/buffer.rs", OWNER),
        ("sys/lib.rs", "#[macro_export] macro_rules! make { () => { fn first() {} } }"),
    ])
}

const ONE: &[&str] = &["one: owner", "owner: sys", "sys"];
const TWO: &[&str] = &["two: owner", "sys", "owner: sys"];

#[test]
fn the_models_and_a_dependency_are_indexed_once() {
    let (disk, cache) = (workspace(), IndexCache::default());
    disk.load(&package(ONE), &cache);
    assert_eq!((built(&cache), lexed(&cache)), (3, 4));
    disk.load(&package(TWO), &cache);
    assert_eq!((built(&cache), lexed(&cache)), (4, 5));
    // Checking the library itself takes the same index.
    disk.load(&package(&["owner: sys", "sys"]), &cache);
    assert_eq!((built(&cache), lexed(&cache)), (4, 5));
}

#[test]
fn threads_that_want_one_dependency_at_once_index_it_once() {
    const THREADS: usize = 8;
    let (cache, barrier) = (IndexCache::default(), Barrier::new(THREADS));
    std::thread::scope(|scope| {
        for crates in [ONE, TWO].into_iter().cycle().take(THREADS) {
            let (cache, barrier) = (&cache, &barrier);
            scope.spawn(move || {
                barrier.wait();
                let report = session(&package(crates), cache).check(&workspace());
                assert_eq!(report.findings.len(), 1);
                assert_eq!(report, workspace().check_alone(&package(crates)));
            });
        }
    });
    assert_eq!(built(&cache), THREADS + 2);
}

#[test]
fn a_checked_crate_is_not_kept() {
    let (disk, cache) = (workspace(), IndexCache::default());
    let program = disk.load(&package(ONE), &cache);
    let indexes: Vec<_> = program.crates.iter().skip(MODELS.len()).map(std::sync::Arc::downgrade).collect();
    drop(program);
    assert_eq!(indexes.iter().map(|index| index.strong_count()).collect::<Vec<_>>(), [1, 1, 0]);
}

#[test]
fn a_cached_crate_asks_for_the_same_files() {
    let (disk, cache) = (workspace(), IndexCache::default());
    disk.load(&package(ONE), &cache);
    let first = disk.asked();
    disk.load(&package(ONE), &cache);
    assert_eq!(disk.asked(), first);
}

#[test]
fn a_stale_index_asks_for_no_extra_file() {
    let cache = IndexCache::default();
    workspace().load(&package(ONE), &cache);
    let disk = workspace().with("owner/lib.rs", "");
    disk.load(&package(ONE), &cache);
    assert_eq!(disk.asked(), "one/lib.rs owner/lib.rs");
}

#[test]
fn a_changed_macro_reaches_the_crates_that_expanded_it() {
    let cache = IndexCache::default();
    assert!(has_function(&workspace().load(&package(ONE), &cache), "first"));
    let disk = workspace().with("sys/lib.rs", "#[macro_export] macro_rules! make { () => { fn second() {} } }");
    let program = disk.load(&package(TWO), &cache);
    assert!(has_function(&program, "second") && !has_function(&program, "first"));
    // The files of `owner` are the same, so only `sys` and `two` were lexed.
    assert_eq!((built(&cache), lexed(&cache)), (6, 6));
}

#[test]
fn a_module_file_that_appears_is_read() {
    let (disk, cache) = (workspace().with("sys/lib.rs", "mod late;"), IndexCache::default());
    assert!(!has_function(&disk.load(&package(ONE), &cache), "late"));
    assert!(has_function(&disk.with("sys/late/mod.rs", "fn late() {}").load(&package(ONE), &cache), "late"));
}

#[test]
fn a_crate_with_other_dependencies_has_another_index() {
    let (disk, cache) = (workspace(), IndexCache::default());
    for _ in 0..2 {
        assert!(has_function(&disk.load(&package(ONE), &cache), "first"));
        assert!(!has_function(&disk.load(&package(&["two: owner", "owner"]), &cache), "first"));
    }
    // `sys`, two of `owner`, and the four checked crates.
    assert_eq!(built(&cache), 7);
}

#[test]
fn crates_that_declare_one_file_share_it() {
    let disk = Disk::of(&[("app/lib.rs", "mod common;"), ("app/main.rs", "mod common;"), ("app/common.rs", "")]);
    let (mut package, cache) = (package(&["app"]), IndexCache::default());
    package.crates.push(Crate::new("app/main.rs".into(), Edition::E2024));
    disk.load(&package, &cache);
    assert_eq!((built(&cache), lexed(&cache)), (2, 3));
}

#[test]
fn an_impl_in_one_package_is_not_seen_in_another() {
    let disk = workspace()
        .with("one/lib.rs", "trait Shut { fn shut(&self); } impl Shut for owner::Buffer { fn shut(&self) {} }");
    let cache = IndexCache::default();
    let methods = [ONE, TWO].map(|crates| {
        let program = disk.load(&package(crates), &cache);
        let (buffer, _) = program.adts.iter().find(|(_, adt)| adt.name == program.symbols.intern("Buffer")).unwrap();
        program.candidates(buffer, program.symbols.intern("shut")).len()
    });
    assert_eq!(methods, [1, 0]);
}

#[test]
fn an_edit_to_a_shared_crate_is_seen_only_by_sessions_whose_sources_have_it() {
    let cache = IndexCache::default();
    let (mut one, mut two) = (session(&package(ONE), &cache), session(&package(TWO), &cache));
    let faulty = workspace();
    let in_body = workspace().with("owner/buffer.rs", &OWNER.replace("free(self.0);", ""));
    let in_items = workspace().with("owner/buffer.rs", &OWNER.replace("impl Drop for", "impl"));
    let moved = workspace().with("owner/buffer.rs", &OWNER.replace("malloc(8)", "malloc(\n8\n)"));
    let versions = [(&faulty, 1), (&in_body, 0), (&moved, 1), (&in_items, 0)];
    for (own, count) in versions {
        for (other, _) in versions {
            let report = one.check(own);
            assert_eq!(report.findings.len(), count);
            assert_eq!(report, own.check_alone(&package(ONE)));
            assert_eq!(two.check(other), other.check_alone(&package(TWO)));
        }
    }
}

#[test]
fn an_edit_to_a_body_in_a_shared_crate_indexes_nothing_again() {
    let cache = IndexCache::default();
    let mut one = session(&package(ONE), &cache);
    assert_eq!(one.check(&workspace()).findings.len(), 1);
    let mended = workspace().with("owner/buffer.rs", &OWNER.replace("free(self.0);", ""));
    assert_eq!((one.check(&mended).findings.len(), built(&cache)), (0, 3));
}
