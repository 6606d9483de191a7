//! A session that follows edits reports what a fresh one does.

mod support;

use support::case::{self, Case};
use support::session::{Texts, session};

/// Takes out each marked line and some others, and puts each back, in a package that is large or small.
fn differences(case: &Case) -> Vec<String> {
    let padding = if case.name.len().is_multiple_of(2) { " ".repeat(70_000) } else { String::new() };
    let original = case.files[&case.root].clone() + &padding;
    let lines = original.lines().enumerate().filter(|(_, line)| line.starts_with("    "));
    let removed = lines.filter(|(number, line)| line.contains("//~") || number % 11 == 0).map(|(number, _)| number);
    let without = |removed| original.split_inclusive('\n').enumerate().filter(move |line| line.0 != removed);
    let each: Vec<String> = removed.map(|removed| without(removed).map(|line| line.1).collect()).collect();
    // In the second round, one edit puts a line back and takes another out.
    let texts = each.iter().flat_map(|text| [text.clone(), original.clone()]).chain(each.iter().cloned());

    let (mut edited, mut running, mut differences) = (case.clone(), session(case), Vec::new());
    for text in [original.clone()].into_iter().chain(texts) {
        edited.files.insert(case.root.clone(), text);
        let (warm, cold) = (running.check(&Texts(&edited)), session(case).check(&Texts(&edited)));
        differences.extend((warm != cold).then(|| format!("after an edit\n{warm:?}\nbut afresh\n{cold:?}")));
    }
    differences
}

#[test]
fn edits_give_the_findings_of_a_fresh_check() {
    support::check_all(case::all().into_iter().step_by(3).collect(), differences);
}
