//! Starts in which an argument is a borrowed view of an owner.
//!
//! `struct FolderView(*mut DIR)` has no `Drop`, so freeing its pointer looks harmless. But if a `Folder` lends one,
//! `pub fn dismiss(view: &FolderView)` may be called on it, and the `Folder` is dropped afterwards.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::instances::{Instances, is_exposed, owner_type};
use super::starts;
use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::domain::{Instance, Val};
use crate::flow::{Environment, Memo, Stale, Start, general_start, loan_of_field, loans_by};
use crate::index::{AdtId, AdtKind, CrateRole, FnId, FnKind, Outline, Program, Receiver, Ty, TyId};
use crate::ir::PointerKind;
use crate::syntax::rust::item::Visibility;

/// What the owner that lends a view starts from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Lender {
    InAnyState,
    Reachable,
}

type Found = Rc<[Instance]>;

/// The loans of each type of view, found when they are first asked for.
#[derive(Default)]
pub(super) struct Loans {
    found: Memo<(AdtId, Lender), Found>,
    sources: Memo<(), Rc<FxHashMap<AdtId, Sources>>>,
}

impl Loans {
    pub(super) fn forget(&mut self, stale: &Stale) {
        self.sources.forget(stale);
        self.found.forget(stale);
    }
}

/// Where a view of one type can come from.
#[derive(Default)]
struct Sources {
    /// The safe methods of owners that return one.
    lenders: Vec<FnId>,
    /// The fields of owners that hold one.
    fields: Vec<(AdtId, Sym, Visibility)>,
    /// Whether some other function returns one.
    has_maker: bool,
}

/// Further starts, in each of which one argument of `start` is lent by an owner.
/// An `unsafe fn` may require that a view has no owner.
pub(super) fn lent(
    env: &Environment<'_>,
    known: &Instances,
    function: FnId,
    start: &Start,
    lender: Lender,
) -> Vec<Start> {
    let (program, mut all) = (env.program, Vec::new());
    if program.functions[function].is_unsafe || !program.is_public(function) {
        return all;
    }
    for (index, &(_, ty)) in program.signature(function).params.iter().enumerate() {
        let Some(view) = view_type(program, ty) else { continue };
        let of_all = known.loans.sources.get(env.reads, (), || Rc::new(sources(env)));
        let Some(sources) = of_all.get(&view) else { continue };
        if sources.lenders.is_empty() && sources.fields.is_empty() {
            continue;
        }
        let find = || {
            // They rest on what the sources do.
            known.loans.sources.get(env.reads, (), || of_all.clone());
            find_loans(env, known, view, sources, lender)
        };
        let loans = known.loans.found.get(env.reads, (view, lender), find);
        let starts = loans.iter().filter_map(|loan| with_loan(env, loan, start, index, program.ty(ty)));
        all.extend(starts);
    }
    all
}

/// The package's own struct that the type is, or refers to, if it has nothing to drop.
fn view_type(program: &Program, ty: TyId) -> Option<AdtId> {
    let ty = if let Ty::Reference { to, .. } = program.ty(ty) { to } else { ty };
    let is_plain_struct = |&adt: &AdtId| program.adts[adt].kind == AdtKind::Struct && !program.adt_has_glue(adt);
    program.adt_of(ty).filter(|&adt| !program.is_model(adt)).filter(is_plain_struct)
}

fn sources(env: &Environment<'_>) -> FxHashMap<AdtId, Sources> {
    let (program, mut all) = (env.program, FxHashMap::<AdtId, Sources>::default());
    for (id, function) in program.functions.iter() {
        if function.role != CrateRole::Checked || function.kind != FnKind::Rust || !is_exposed(program, id) {
            continue;
        }
        let signature = program.signature(id);
        let is_lender = matches!(signature.receiver, Some(Receiver::Reference { .. }))
            && owner_type(env, signature.params[0].1).is_some()
            && Outline::of(program, id).has_body()
            && !function.is_unsafe;
        let views = match program.ty(signature.result) {
            Ty::Adt(adt, arguments) if env.layout.is_option_or_result(adt) => {
                arguments.first().and_then(|&ty| view_type(program, ty)).into_iter().collect()
            }
            // `&Self::Target` does not name the type.
            Ty::Reference { to: TyId::UNKNOWN, .. } if is_lender && program.trait_name(id).is_some() => {
                loans_by(env, id, general_start(env, id, None)).into_iter().map(|loan| loan.0).take(1).collect()
            }
            _ => Vec::from_iter(view_type(program, signature.result)),
        };
        for view in views {
            let sources = all.entry(view).or_default();
            if is_lender {
                sources.lenders.push(id);
            } else {
                sources.has_maker |= function.name != sym::CLONE;
            }
        }
    }
    for (owner, _) in program.adts.iter().filter(|(adt, data)| data.drop.is_some() && !program.is_model(*adt)) {
        let [only] = program.variants(owner) else { continue };
        for field in only.fields.iter().filter(|field| !env.owners.unfinalised.contains(&(owner, field.name))) {
            let ty = program.field_ty(owner, field, &[]);
            if let Some(view) = view_type(program, ty).filter(|&view| program.adt_of(ty) == Some(view)) {
                all.entry(view).or_default().fields.push((owner, field.name, field.visibility));
            }
        }
    }
    for sources in all.values_mut() {
        // Only the first few are tried, and which must not depend on the order of the source.
        sources.lenders.sort_by_cached_key(|&id| program.function_name(id));
        sources.fields.sort_by_cached_key(|field| program.symbols.text(program.adts[field.0].name).to_string());
        // A private field counts only if there is no other way to get a view.
        let is_only_way = sources.lenders.is_empty() && !sources.has_maker;
        sources.fields.retain(|field| is_only_way || field.2 == Visibility::Public);
    }
    all
}

fn find_loans(env: &Environment<'_>, known: &Instances, view: AdtId, sources: &Sources, lender: Lender) -> Found {
    let by_method = |&method: &FnId| {
        let general = general_start(env, method, None);
        let starts = match lender {
            Lender::InAnyState => vec![general],
            Lender::Reachable => starts::reachable(env, known, method, general),
        };
        let loans = starts.into_iter().flat_map(move |start| loans_by(env, method, start));
        loans.filter(|loan| loan.0 == view).map(|loan| loan.1).take(bounds::LENDERS)
    };
    let lent = sources.lenders.iter().take(bounds::LENDERS).flat_map(by_method);
    let fields = sources.fields.iter().take(bounds::LENDERS).map(|&(owner, name, _)| loan_of_field(env, owner, name));
    lent.chain(fields).collect()
}

/// The start, with the loan's view as one argument and its owner after the last. `None` if the parameter cannot take it.
fn with_loan(env: &Environment<'_>, loan: &Instance, start: &Start, index: usize, param: Ty) -> Option<Start> {
    let (mut state, mut args) = start.clone();
    let Val::Agg(pair) = loan.add_to(&mut state) else { return None };
    let [(_, Val::Ptr(view)), (_, owner)] = &pair.fields[..] else { return None };
    args[index] = match param {
        Ty::Reference { mutable: true, .. } if view.is_read_only() => return None,
        Ty::Reference { mutable, .. } => view.with(PointerKind::Reference { mutable }),
        // A view is passed by value only if it was returned so. It is then in a cell of its own.
        _ if view.is_whole() && state[view.obj].origin().is_cell() => env.layout.read(&state, *view),
        _ => return None,
    };
    args.push(owner.clone());
    env.program.cfgs.assume_all(state.cfg_mut(), loan.0.cfg()).then_some((state, args))
}
