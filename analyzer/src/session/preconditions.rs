//! Finds the faults of an `unsafe fn` that a caller can avoid by passing an empty cell.
//!
//! `unsafe fn open(&mut self) { lib_open(&mut self.raw) }` is right for an owner that holds nothing, and may well
//! require one. After `if self.raw.is_null() { return }` it is not: an empty owner has no fault only because it never
//! gets to the write. Tests: `libraries/unsafe_fill`, `libraries/unsafe_fill_after_early_return`.

use crate::check::may_need_empty_cell;
use crate::flow::{Environment, Fault, Record, Run, Start, Strategy, run_entry};
use crate::index::FnId;

/// Those of the `faults` whose cause is harmless from one of the `starts`.
pub(super) fn avoidable<'f>(
    env: &Environment<'_>,
    function: FnId,
    starts: impl FnOnce() -> Vec<Start>,
    strategy: Strategy,
    faults: &'f mut [Fault],
) -> Vec<&'f mut Fault> {
    let mut open: Vec<_> =
        faults.iter_mut().filter(|fault| may_need_empty_cell(env.program, function, fault)).collect();
    let mut found: Vec<_> = open.extract_if(.., |fault| fault.may_be_null).collect();
    let mut starts = if open.is_empty() { Vec::new() } else { starts() }.into_iter();
    while let Some(start) = starts.next().filter(|_| !open.is_empty()) {
        let run = run_entry(env, function, &[start], strategy, Record::Reached);
        found.extend(open.extract_if(.., |fault| may_be_harmless(env, &run, fault)));
    }
    found
}

fn may_be_harmless(env: &Environment<'_>, run: &Run, fault: &Fault) -> bool {
    match run.faults.iter().find(|met| met.is_same(fault)) {
        Some(met) => met.may_be_null,
        None => run.is_stopped || run.reaches(env.sites, fault.cause()),
    }
}
