//! Finds out which fields of C structs count references, and marks the operations that change them.
//!
//! ```c
//! void font_ref(font *f) { f->users++; }                     // Op::Retain
//! void font_unref(font *f) { if (--f->users == 0) free(f); } // Op::Release
//! ```
//!
//! `users` is a count because a function lowers it, and a test of it there decides whether the struct
//! is freed. The field's name proves nothing, and counts only where no code that lowers it is recognised.
//! Tests: `tests/cases/c_counts`.

use std::rc::Rc;

use finalint_rules::conventions::{lowers_count, names_count};
use rustc_hash::{FxHashMap, FxHashSet};

use super::survey::{Call, Change, Direction, Field, FieldUse, Survey, TermId};
use super::surveys::{Fate, Surveys};
use super::{CCode, Types};
use crate::base::bounds::{COUNT_HELPERS, COUNT_TESTS};
use crate::base::files::FileId;
use crate::base::symbol::Sym;
use crate::index::TyId;
use crate::ir::{Body, Const, Depth, Instr, Op, Reg, RegInfo};
use crate::syntax::c::{Definition, split};
use crate::syntax::token::{Token, TokenKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Count,
    /// The code that would tell is not in sight, or not understood. Raising the field allows one more
    /// owner, and nothing is assumed of its value.
    PerhapsCount,
    Number,
}

/// What all the sources do with the fields of one name.
#[derive(Default)]
pub(super) struct Evidence {
    /// The structs in which the field guards a free.
    counts_in: FxHashSet<Option<Sym>>,
    /// The structs in which it is lowered at all.
    lowered_in: FxHashSet<Sym>,
    /// A function that is not understood lowers it, and passes the struct to one that may free it.
    is_lowered_unread: bool,
    /// Something is done with it other than raising it.
    is_read: bool,
    /// A function gets its address.
    is_passed: bool,
}

/// Adds `Op::Retain` and `Op::Release`, each right after the count's address is worked out.
pub(super) fn mark(surveys: &Surveys<'_>, body: &mut Body, types: &Types, file: FileId) {
    #[derive(Clone, Copy)]
    enum Mark {
        Changed(Direction),
        /// `g_atomic_int_inc(&x->refs)`. What the callee does is not followed, so it may have added a reference.
        /// The same goes for a raise of a field whose lowering is not followed.
        Passed,
    }
    let survey = Survey::of(body, types, file);
    let changed = survey
        .changes
        .iter()
        .filter(|change| change.direction != Direction::DownByParam)
        .filter_map(|change| Some((change.read?, Mark::Changed(change.direction))));
    let passed = survey.calls.iter().flat_map(|call| &call.args).filter_map(|arg| Some((arg.field?, Mark::Passed)));
    let mut marks = FxHashMap::default();
    for (used, mark) in changed.chain(passed) {
        match (role(surveys, used.field), mark) {
            (Role::Count, _) => {
                marks.entry(used.address).or_insert((used.pointer, mark));
            }
            (Role::PerhapsCount, Mark::Changed(Direction::Up) | Mark::Passed) => {
                marks.entry(used.address).or_insert((used.pointer, Mark::Passed));
            }
            _ => {}
        }
    }
    for id in body.blocks.ids() {
        let mut instrs = Vec::new();
        for instr in std::mem::take(&mut body.blocks[id].instrs) {
            let (count, written) = (instr.dest, instr.written);
            instrs.push(instr);
            let Some(&(value, mark)) = marks.get(&count) else { continue };
            let mut emit = |op| {
                let dest = body.regs.push(RegInfo {
                    first_set: id,
                    last_use: id,
                    cell: None,
                    depth: Depth::default(),
                    is_promoted: false,
                });
                instrs.push(Instr { dest, op, written });
                dest
            };
            let op = match mark {
                Mark::Changed(Direction::Up) => Op::Retain { value, count },
                Mark::Changed(_) => Op::Release { value, count },
                // `Retain` does nothing if its count is a known number. The callee's change is not followed, so the
                // real count would look unchanged: an unknown place is given instead.
                Mark::Passed => Op::Retain { value, count: emit(Op::Const(Const::Global(TyId::UNKNOWN))) },
            };
            emit(op);
            body.regs[value].last_use = body.regs[value].last_use.max(id);
        }
        body.blocks[id].instrs = instrs;
    }
}

fn role(surveys: &Surveys<'_>, field: Field) -> Role {
    *surveys.cache.roles.borrow_mut().entry(field).or_insert_with(|| {
        let gather = || Rc::new(evidence(surveys, field.name));
        let evidence = surveys.cache.evidence.borrow_mut().entry(field.name).or_insert_with(gather).clone();
        let is_same_struct = |other: &Option<Sym>| match (field.of, *other) {
            (Some(own), Some(other)) => own == other || surveys.aliases(own).contains(&other),
            _ => true,
        };
        if evidence.counts_in.iter().any(is_same_struct) {
            return Role::Count;
        }
        // Structs may share their first fields, so that `string->refs++` is undone by `object->refs--`.
        let may_be_shared = || {
            !evidence.counts_in.is_empty()
                && field.of.is_some_and(|own| surveys.aliases(own).is_disjoint(&evidence.lowered_in))
                && !is_freed_in_sight(surveys, field.of)
        };
        // A header has `static inline void font_ref(font *f) { f->users++; }`, and the library has the rest.
        let may_be_for_unseen_code =
            || !evidence.is_read && !is_freed_in_sight(surveys, field.of) && !is_made_in_sight(surveys, field.of);
        // `down(&x->refs, &left)` lowers it in a way that is not recognised, and so does code that goes by its offset.
        let may_be_as_named = || {
            evidence.lowered_in.is_empty()
                && names_count(&surveys.code.symbols.text(field.name))
                && (evidence.is_passed || !is_freed_in_sight(surveys, field.of))
        };
        if evidence.is_lowered_unread || may_be_shared() || may_be_for_unseen_code() || may_be_as_named() {
            Role::PerhapsCount
        } else {
            Role::Number
        }
    })
}

fn evidence(surveys: &Surveys<'_>, name: Sym) -> Evidence {
    let mut evidence = Evidence::default();
    // The functions that lower the field of a parameter, and leave the free to their callers.
    let mut helpers = Vec::new();
    for (symbol, definition) in surveys.mentioning(name) {
        let Some(survey) = surveys.of(symbol, definition) else {
            evidence.is_lowered_unread |= looks_like_release(surveys, definition, name);
            continue;
        };
        evidence.is_read |= is_read(&survey, name);
        let mut passed = survey.calls.iter().flat_map(|call| &call.args).filter_map(|arg| arg.field);
        evidence.is_passed |= passed.any(|used| used.field.name == name);
        let mut seen = FxHashSet::default();
        for (used, by) in lowerings(surveys, &survey, name).into_iter().take(COUNT_TESTS) {
            evidence.lowered_in.extend(used.field.of);
            let is_guard = match by {
                Some((call, index)) => {
                    guards_free(surveys, &survey, used.owner, name, Some(call.result))
                        || callee_frees(surveys, &survey, call, index)
                }
                None => seen.insert(used.owner) && guards_free(surveys, &survey, used.owner, name, None),
            };
            if is_guard {
                evidence.counts_in.insert(used.field.of);
            } else if let Some(param) = used.param
                && survey.tells_of(vec![by.map_or(used.address, |(call, _)| call.result)])
            {
                helpers.push((symbol, param, used.field.of));
            }
        }
    }
    let mut seen = FxHashSet::default();
    for _ in 0..COUNT_HELPERS {
        for (helper, param, of) in std::mem::take(&mut helpers).into_iter().filter(|&helper| seen.insert(helper)) {
            for (symbol, definition) in surveys.mentioning(helper) {
                let Some(survey) = surveys.of(symbol, definition) else { continue };
                for call in survey.calls.iter().filter(|call| call.callee == Some(helper)).take(COUNT_TESTS) {
                    let Some(arg) = call.args.get(param) else { continue };
                    if guards_free(surveys, &survey, arg.term, name, Some(call.result)) {
                        evidence.counts_in.insert(of);
                    } else if let Some(param) = arg.param
                        && survey.tells_of(vec![call.result])
                    {
                        helpers.push((symbol, param, of));
                    }
                }
            }
        }
    }
    evidence
}

/// Where the function lowers the field: by itself, or as this argument of a call.
fn lowerings<'s>(surveys: &Surveys<'_>, survey: &'s Survey, name: Sym) -> Vec<(FieldUse, Option<(&'s Call, usize)>)> {
    let down = survey.changes.iter().filter(|change| change.direction == Direction::Down);
    let mut found: Vec<_> =
        down.filter_map(|change| change.read).filter(|used| used.field.name == name).map(|used| (used, None)).collect();
    for call in &survey.calls {
        for (index, arg) in call.args.iter().enumerate() {
            if let Some(used) = arg.field.filter(|used| used.field.name == name)
                && call.callee.is_some_and(|callee| lowers_argument(surveys, callee, index, survey.file))
            {
                found.push((used, Some((call, index))));
            }
        }
    }
    found
}

/// Whether `callee(&x->field)` lowers the field, and, if that is a struct, tells how much is left.
///
/// Of a function that is not in sight only the name can tell: `if (g_atomic_int_dec_and_test(&x->refs))`
/// has the same shape as `if (pthread_mutex_trylock(&x->lock))`.
fn lowers_argument(surveys: &Surveys<'_>, callee: Sym, index: usize, file: FileId) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![(callee, index, file)]);
    while let Some(next @ (callee, index, file)) = pending.pop() {
        if !seen.insert(next) {
            continue;
        }
        let Some(survey) = surveys.of_callee(callee, file) else {
            if lowers_count(&surveys.code.symbols.text(callee)) {
                return true;
            }
            continue;
        };
        let lowers = |change: &Change| {
            change.direction != Direction::Up
                && change.param == Some(index)
                && (change.read.is_none() || survey.tells_of(vec![change.old]))
        };
        if survey.changes.iter().any(lowers) {
            return true;
        }
        for call in &survey.calls {
            if let Some((inner, first)) = call.callee.zip(call.args.first())
                && first.field.map_or(first.param, |used| used.param) == Some(index)
                && !seen.contains(&(inner, 0, survey.file))
                && survey.tells_of(vec![call.result])
            {
                pending.push((inner, 0, survey.file));
            }
        }
    }
    false
}

/// Whether the callee of `kref_put(&x->count, release)` has the test and the free too.
fn callee_frees(surveys: &Surveys<'_>, caller: &Survey, call: &Call, index: usize) -> bool {
    let Some(survey) = call.callee.and_then(|callee| surveys.of_callee(callee, caller.file)) else { return false };
    let lowered =
        survey.changes.iter().filter(|change| change.direction == Direction::Down && change.param == Some(index));
    lowered
        .filter_map(|change| change.read)
        .take(COUNT_TESTS)
        .any(|used| guards_free(surveys, &survey, used.owner, used.field.name, None))
}

/// Whether the field of `owner`, or the `result` of a call that lowers it, decides if `owner` is freed.
/// A function pointer or an unknown function is taken to free if its name says so, or if it gets nothing else.
fn guards_free(surveys: &Surveys<'_>, survey: &Survey, owner: TermId, name: Sym, result: Option<Reg>) -> bool {
    let reads = survey.fields.iter().filter(|used| used.owner == owner && used.field.name == name);
    survey.decided_by(reads.map(|used| used.address).chain(result).collect()).into_iter().any(|call| {
        let mut given = call.args.iter().enumerate().filter(|(_, arg)| arg.term == owner);
        given.any(|(index, _)| match surveys.fate_in(call, index, survey.file) {
            Fate::Survives => false,
            Fate::Unknown => {
                call.args.len() == 1
                    && call.callee.is_none_or(|callee| surveys.of_callee(callee, survey.file).is_none())
            }
            Fate::ProbablyFreed | Fate::Freed => true,
        })
    })
}

fn is_read(survey: &Survey, name: Sym) -> bool {
    let raises = survey.changes.iter().filter(|change| change.direction == Direction::Up);
    let raised: FxHashSet<_> =
        raises.filter_map(|change| Some([change.read?.address, change.written])).flatten().collect();
    survey.fields.iter().any(|used| used.field.name == name && !raised.contains(&used.address))
}

/// The functions that mention the type by any of its names.
fn users_of<'a>(surveys: &Surveys<'a>, names: &FxHashSet<Sym>) -> Vec<(Sym, &'a Definition)> {
    names.iter().flat_map(|&name| surveys.mentioning(name)).collect()
}

fn is_freed_in_sight(surveys: &Surveys<'_>, ty: Option<Sym>) -> bool {
    let names = ty.map(|ty| surveys.aliases(ty)).unwrap_or_default();
    let frees = |survey: Rc<Survey>| {
        survey.calls.iter().any(|call| {
            let mut given =
                call.args.iter().enumerate().filter(|(_, arg)| arg.ty.is_some_and(|ty| names.contains(&ty)));
            given.any(|(index, _)| surveys.fate_in(call, index, survey.file) >= Fate::ProbablyFreed)
        })
    };
    users_of(surveys, &names).into_iter().filter_map(|(symbol, definition)| surveys.of(symbol, definition)).any(frees)
}

/// Whether a function that mentions the type also has a `sizeof`, as one that allocates it must.
fn is_made_in_sight(surveys: &Surveys<'_>, ty: Option<Sym>) -> bool {
    let names = ty.map(|ty| surveys.aliases(ty)).unwrap_or_default();
    let sizing = surveys.mentioning(surveys.code.symbols.intern("sizeof"));
    let sizing: FxHashSet<_> = sizing.into_iter().map(|(_, definition)| definition.name).collect();
    users_of(surveys, &names).iter().any(|(_, definition)| sizing.contains(&definition.name))
}

/// For a function that is not understood: whether its tokens have `--x->field`, `x->field--`,
/// `x->field -= …` or `lower(&x->field`, and a call that may free `x`.
fn looks_like_release(surveys: &Surveys<'_>, definition: &Definition, name: Sym) -> bool {
    let CCode { sources, files, symbols } = surveys.code;
    let Some((_, tokens)) = sources.function(definition, files, symbols) else { return false };
    let is_minus = |token: &Token| token.is_punct(b'-');
    let mut owners = FxHashSet::default();
    for at in 0..tokens.len() {
        let (before, rest) = tokens.split_at(at);
        let [owner, minus, arrow, field, after @ ..] = rest else { break };
        let is_lowered = || match (before, after) {
            ([.., a, b], _) if is_minus(a) && is_minus(b) => true,
            (_, [a, b, ..]) if is_minus(a) && (is_minus(b) || b.is_punct(b'=')) => true,
            ([.., callee, open, and], _) => {
                open.opens(b'(') && and.is_punct(b'&') && lowers_count(&symbols.text(callee.sym))
            }
            _ => false,
        };
        if is_minus(minus) && arrow.is_punct(b'>') && field.sym == name && is_lowered() {
            owners.insert(owner.sym);
        }
    }
    let is_callee = |token: &Token| {
        token.kind == TokenKind::Ident
            && !matches!(&*symbols.text(token.sym), "if" | "while" | "switch" | "sizeof" | "return")
    };
    !owners.is_empty()
        && (1..tokens.len()).filter(|&at| tokens[at].opens(b'(') && is_callee(&tokens[at - 1])).any(|at| {
            let args = split(&tokens.slice(at + 1..at + tokens[at].width() - 1));
            let mut given =
                args.iter().enumerate().filter(|(_, arg)| matches!(&arg[..], [only] if owners.contains(&only.sym)));
            given.any(|(index, _)| surveys.fate(tokens[at - 1].sym, index, definition.name.file) >= Fate::ProbablyFreed)
        })
}
