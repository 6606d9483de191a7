//! Chooses a finding's primary location among the calls that lead to its cause.
//!
//! A helper that is wrong for every caller is blamed itself. Where it is right for some, the call
//! that makes it wrong is blamed.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::case::{Case, Places};
use super::rule::Method;
use super::rules;
use crate::base::files::Span;
use crate::base::id::{Interner, ids};
use crate::domain::Point;
use crate::index::{CrateRole, FnId, Program, Ty, TyId};
use crate::ir::{BodyId, Source, Written};
use crate::lower::Lowered;

ids! {
    /// The way from some function down to a cause.
    Descent
}

/// A call that was run: caller, place and callee.
pub(super) type Call = (BodyId, Span, BodyId);

/// How a descent was entered when it went wrong.
#[derive(Default)]
struct Entered {
    by_calls: FxHashSet<(BodyId, Span)>,
    by_unseen_caller: bool,
}

pub(super) struct Blame<'a> {
    program: &'a Program,
    bodies: &'a Lowered,
    descents: std::cell::RefCell<Interner<Descent, (Span, Option<Descent>)>>,
    entered: FxHashMap<Descent, Entered>,
    /// The calls of each function that a fault passes through.
    callers: FxHashMap<BodyId, Vec<(BodyId, Span)>>,
}

impl<'a> Blame<'a> {
    pub(super) fn new(
        places: Places<'a>,
        calls: &LazyCell<Vec<Call>, impl FnOnce() -> Vec<Call>>,
        cases: &[&Case<'_>],
    ) -> Blame<'a> {
        let Places { program, bodies, .. } = places;
        let mut callers: FxHashMap<BodyId, Vec<(BodyId, Span)>> = cases
            .iter()
            .flat_map(|case| case.frames.iter().skip(1))
            .filter_map(|frame| Some((frame.body?, Vec::new())))
            .collect();
        if !callers.is_empty() {
            for &(caller, span, callee) in calls.iter() {
                callers.entry(callee).and_modify(|calls| {
                    let is_rust = !program.is_model_file(span.file) && !matches!(bodies.source(caller), Source::C(_));
                    if is_rust && caller != callee {
                        calls.push((caller, span));
                    }
                });
            }
        }
        let mut blame = Blame { program, bodies, callers, descents: Default::default(), entered: FxHashMap::default() };
        for case in cases {
            for (level, descent) in blame.descents(case) {
                let entered = blame.entered.entry(descent).or_default();
                match level.checked_sub(1).map(|outer| case.frames[outer]) {
                    Some(call) => entered.by_calls.extend(call.body.map(|body| (body, call.written.span))),
                    None => entered.by_unseen_caller = true,
                }
            }
        }
        blame
    }

    /// Each frame's level and the way down from it, innermost first.
    fn descents(&self, case: &Case<'_>) -> Vec<(usize, Descent)> {
        let mut inner = None;
        let levels = case.frames.iter().enumerate().rev().map(|(level, frame)| {
            let descent = self.descents.borrow_mut().intern((frame.written.span, inner));
            inner = Some(descent);
            (level, descent)
        });
        levels.collect()
    }

    fn function(&self, frame: Point) -> Option<FnId> {
        self.bodies.source(frame.body?).function()
    }

    /// `None` if all of the fault lies in code that is only read.
    pub(super) fn primary(&self, case: &Case<'_>) -> Option<Point> {
        let is_checked = |frame: Point| {
            self.function(frame).is_none_or(|id| self.program.functions[id].role == CrateRole::Checked)
                && self.in_users_code(frame).is_some()
        };
        let mut primary = case.frames.iter().rposition(|&frame| is_checked(frame))?;
        let innermost = primary;
        for (level, descent) in
            self.descents(case).into_iter().filter(|&(level, _)| level > case.floor && level <= innermost)
        {
            let (frame, entered) = (case.frames[level], &self.entered[&descent]);
            let (Some(body), Some(function)) = (frame.body, self.function(frame)) else { break };
            let is_closure = matches!(self.bodies.source(body), Source::Closure(_));
            if !is_closure && (entered.by_unseen_caller || self.is_owners_own_fault(case, function)) {
                break;
            }
            let mut calls = self.callers[&body].iter();
            let is_right_for_some = (!is_closure && self.may_have_other_callers(function))
                || calls.any(|call| !entered.by_calls.contains(call));
            if is_right_for_some && case.frames[level - 1].body != Some(body) && is_checked(case.frames[level - 1]) {
                primary = level - 1;
            }
        }
        self.in_users_code(case.frames[primary])
    }

    /// A function that a fetched crate's macro makes is written in that crate, so the invocation stands for it.
    fn in_users_code(&self, frame: Point) -> Option<Point> {
        let is_users = |span: &Span| !self.program.is_fetched_file(span.file);
        if is_users(&frame.written.span) {
            return Some(frame);
        }
        let invocation = frame.written.aside.filter(is_users)?;
        Some(Point { written: Written { span: invocation, aside: Some(frame.written.span), ..frame.written }, ..frame })
    }

    /// Whether unseen callers may use the function rightly. Those of a method that takes no raw
    /// pointer and no volatile have only what the type itself gives them.
    fn may_have_other_callers(&self, function: FnId) -> bool {
        let (program, signature) = (self.program, self.program.signature(function));
        let is_raw = |&(_, ty): &(_, TyId)| {
            matches!(program.ty(ty), Ty::Pointer { .. })
                || program.base_name(ty) == Some(program.adts[program.library().vol].name)
        };
        program.is_public(function)
            && (signature.receiver.is_none() || program.is_drop(function) || signature.params.iter().any(is_raw))
    }

    /// Whether a method of a `Drop` type mishandles what the type owns.
    fn is_owners_own_fault(&self, case: &Case<'_>, function: FnId) -> bool {
        let is_method = self.program.signature(function).receiver.is_some();
        let owner = self.program.self_adt(function).filter(|&adt| is_method && self.program.adts[adt].drop.is_some());
        owner.is_some_and(|of| {
            let is_derived_clone = self.program.adts[of].derive_clone == Some(self.program.functions[function].span);
            rules::check_of(case.fault)
                .blames_method(case.fault, Method { of, is_drop: self.program.is_drop(function), is_derived_clone })
        })
    }
}
