//! Runs every `Drop`, to learn which fields it frees, on what condition, and with which unknown C functions.

use finalint_rules::conventions::Peculiarity;

use crate::base::bounds;
use crate::base::cancel::catch_panic;
use crate::base::limits::QUERY_STEPS;
use crate::base::symbol::{Sym, sym};
use crate::domain::{Lazy, Object, Origin, Ptr, Reason, State, Suspicion, UNIQUE, Val};
use crate::flow::environment::{Environment, OwnerFacts};
use crate::flow::interpreter::Interpreter;
use crate::flow::strategy::{Merge, Purpose, Strategy};
use crate::flow::summaries::Summaries;
use crate::flow::transfer::counts::Count;
use crate::flow::transfer::store::Writer;
use crate::flow::transfer::{cells, ownership, store};
use crate::foreign::{CFunction, CUse, Destructors};
use crate::index::{AdtId, FnId, Program, Ty, TyId};
use crate::ir::PointerKind;

pub(crate) fn study_owners(env: &Environment<'_>) -> OwnerFacts {
    let (program, mut facts) = (env.program, OwnerFacts::default());
    let mut last_calls = Vec::new();
    for (adt, data) in program.adts.iter().filter(|&(adt, _)| !program.is_model(adt)) {
        let Some(drop) = data.drop else { continue };
        // An internal error here comes again, and is reported, when the `Drop` is an entry point.
        let studied = catch_panic(|| study(env, adt, drop, &mut facts));
        last_calls.extend(studied.unwrap_or_default());
    }
    facts.destructors.rank(&last_calls);
    facts
}

/// One run of a `Drop`, on a value whose every pointer is live.
struct Trial {
    /// The pointers and handles that the value held, each with the field that it was in.
    held: Vec<(Sym, Ptr)>,
    /// The type that each of those points at.
    pointees: Vec<TyId>,
    outcomes: Vec<State>,
    destructors: Destructors,
}

impl Trial {
    /// `counts` are taken for reference counts. The value at position `shared` of `held` has a second reference.
    fn run(env: &Environment<'_>, adt: AdtId, drop: FnId, counts: &[Count], shared: Option<usize>) -> Trial {
        Trial::run_by(env, adt, drop, counts, shared, Strategy::joining(QUERY_STEPS))
    }

    fn run_by(
        env: &Environment<'_>,
        adt: AdtId,
        drop: FnId,
        counts: &[Count],
        shared: Option<usize>,
        strategy: Strategy,
    ) -> Trial {
        // What one `Drop` shows must not depend on what another has shown.
        let owners = OwnerFacts { counts: counts.to_vec(), ..OwnerFacts::default() };
        let env = Environment { owners: &owners, summaries: &Summaries::default(), ..*env };
        let mut interp = Interpreter::new(&env, strategy, Purpose::Learning(adt));
        let mut state = State::default();
        let owner = state.temporary(Lazy::of(env.program.intern_ty(Ty::Adt(adt, Default::default())), true));
        let mut held = Vec::new();
        if let Val::Agg(agg) = cells::materialise(&mut interp.cx, &mut state, owner) {
            for &(name, _) in &agg.fields {
                let mut found = Vec::new();
                store::held(&mut interp.cx, &mut state, env.layout.child(owner, name), Writer::Rust, &mut found);
                held.extend(found.into_iter().map(|(_, value)| (name, value)));
            }
        }
        if let Some((_, value)) = shared.and_then(|at| held.get(at)) {
            state[value.obj].set_extra_refs(1);
        }
        let pointee = |held: &(Sym, Ptr)| match *state[held.1.obj].content() {
            Val::Lazy(lazy) => lazy.ty,
            _ => TyId::UNKNOWN,
        };
        let pointees = held.iter().map(pointee).collect();
        let outcomes = interp.call_function(state, drop, vec![owner.with(UNIQUE)], None);
        let outcomes: Vec<_> = outcomes.into_iter().map(|outcome| outcome.0).collect();
        for state in &outcomes {
            ownership::collect(&mut interp.cx, &mut state.clone());
        }
        Trial { held, pointees, outcomes, destructors: interp.cx.learned }
    }

    /// The value at this position of `held`, as each outcome leaves it.
    fn fates(&self, at: usize) -> impl Iterator<Item = &Object> {
        self.outcomes.iter().filter_map(move |state| Some(&state[self.held.get(at)?.1.obj]))
    }
}

/// Gives the C function that gets each pointer last, with the name of the type that it points at.
fn study(env: &Environment<'_>, adt: AdtId, drop: FnId, facts: &mut OwnerFacts) -> Vec<(CFunction, Sym)> {
    let mut trial = Trial::run(env, adt, drop, &[], None);
    let counts = find_counts(env, adt, drop, &trial);
    if !counts.is_empty() {
        trial = Trial::run(env, adt, drop, &counts, None);
    }
    for count in counts {
        if !facts.counts.contains(&count) {
            facts.counts.push(count);
        }
    }
    for field in trial.held.chunk_by(|a, b| a.0 == b.0) {
        let is_left_alone = |state: &State| field.iter().all(|held| is_left_alone(state, held.1));
        if !trial.outcomes.is_empty() && trial.outcomes.iter().all(is_left_alone) {
            facts.unfinalised.insert((adt, field[0].0));
        }
    }
    let values = || 0..trial.held.len();
    let is_sometimes_freed = |at: usize| {
        trial.held[at].1.kind != PointerKind::Opaque
            && trial.fates(at).any(Object::is_harmed)
            && trial.fates(at).any(|fate| fate.is_live() && !fate.is_harmed())
    };
    if values().any(is_sometimes_freed) {
        facts.with_flag.insert(adt);
    }
    if values().any(|at| trial.fates(at).any(is_passed_on)) && may_hold_function(env.program, adt) {
        facts.with_stored_destructor.push(adt);
    }
    for at in values().filter(|&at| trial.fates(at).any(|fate| is_freed_as_block(env, fate))) {
        facts.freed_as_blocks.extend(env.program.adt_of(trial.pointees[at]));
    }
    let mut last_calls = Vec::new();
    for at in values() {
        // Two `void *`s need not be of one kind.
        let Some(ty) = env.program.base_name(trial.pointees[at]).filter(|&name| name != sym::C_VOID) else { continue };
        let symbols = trial.fates(at).filter_map(|fate| last_call(env, fate));
        last_calls.extend(symbols.map(|c| (env.evidence.without_body(c.symbol), ty)));
    }
    facts.destructors.extend(trial.destructors);
    last_calls
}

/// The call that has freed the value, or else the unknown one that had it last.
fn last_call(env: &Environment<'_>, value: &Object) -> Option<CUse> {
    match value.suspicion() {
        Some(Suspicion::LastSeen(call)) => Some(call),
        _ => env.sites.chain(value.ending_site()?).find_map(|point| point.c),
    }
}

/// A number in a block is its reference count if the `Drop` changes it, and frees the block when it was 1 but not
/// when it was 2. Its name plays no part.
fn find_counts(env: &Environment<'_>, adt: AdtId, drop: FnId, first: &Trial) -> Vec<Count> {
    let is_conditional = |at| {
        first.fates(at).any(is_released) && !first.fates(at).filter(|it| it.range().can_be_resource()).all(is_released)
    };
    if !(0..first.held.len()).any(is_conditional) {
        return Vec::new();
    }
    // A join with the path on which the pointer is null would forget that a number has changed.
    let apart = Strategy { merge: Merge::Separate, ..Strategy::joining(bounds::INSTANCE_STEPS) };
    let (first, mut candidates) = (Trial::run_by(env, adt, drop, &[], None, apart), Vec::new());
    for (at, &(_, value)) in first.held.iter().enumerate().filter(|(_, held)| !held.1.is_symbolic()) {
        for count in first.outcomes.iter().flat_map(|state| Count::candidates(env.layout, state, value.obj)) {
            if !candidates.contains(&(at, count.clone())) {
                candidates.push((at, count));
            }
        }
    }
    let is_count = |(at, count): &(usize, Count)| {
        let run = |shared| Trial::run(env, adt, drop, std::slice::from_ref(count), shared);
        let survives = |trial: Trial| !trial.outcomes.is_empty() && !trial.fates(*at).any(is_released);
        run(None).fates(*at).any(is_released) && survives(run(Some(*at)))
    };
    candidates.into_iter().take(bounds::TRIED_COUNTS).filter(is_count).map(|found| found.1).collect()
}

/// Whether the value is freed, or has gone to a function that may be its destructor.
fn is_released(value: &Object) -> bool {
    value.is_harmed() || is_passed_on(value)
}

fn is_freed_as_block(env: &Environment<'_>, value: &Object) -> bool {
    let is_plain = |c: CUse| env.evidence.without_body(c.symbol).peculiarity == Some(Peculiarity::FreesShallowly);
    value.ended().is_some() && last_call(env, value).is_none_or(is_plain)
}

fn is_passed_on(value: &Object) -> bool {
    value.loss().is_some_and(|loss| loss.reason == Reason::UnseenCode)
}

/// The type of a function or a closure is unknown. It may be inside an `Option` or a `Box`. A field whose type is a
/// parameter is the caller's to choose, so no constructor tells of it.
fn may_hold_function(program: &Program, adt: AdtId) -> bool {
    let mut fields = program.variants(adt).iter().flat_map(|variant| &variant.fields);
    let chosen = vec![TyId::NUMBER; program.type_parameters(adt)];
    fields.any(|field| match program.ty(program.field_ty(adt, field, &chosen)) {
        Ty::Adt(wrapper, arguments) => program.is_model(wrapper) && matches!(*arguments, [TyId::UNKNOWN | TyId::CODE]),
        ty => ty == Ty::Unknown,
    })
}

fn is_left_alone(state: &State, value: Ptr) -> bool {
    let object = &state[value.obj];
    let has_freed_part = object.is_inline_value() && object.content().any_object(&|part| state[part].ended().is_some());
    // A number that is no longer tracked was computed with, so it is a count or a flag.
    (object.origin() == Origin::FromCaller || value.kind == PointerKind::Number)
        && !object.is_harmed()
        && !object.is_shared()
        && !has_freed_part
}
