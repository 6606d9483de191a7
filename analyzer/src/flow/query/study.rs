//! Runs every `Drop`, to learn which fields it frees and which unknown C functions it frees them with.

use crate::base::limits::QUERY_STEPS;
use crate::domain::{Lazy, Object, Origin, Ptr, Reason, State, UNIQUE, Val};
use crate::flow::environment::{Environment, OwnerFacts};
use crate::flow::interpreter::Interpreter;
use crate::flow::strategy::{Purpose, Strategy};
use crate::flow::summaries::Summaries;
use crate::flow::transfer::store::Writer;
use crate::flow::transfer::{cells, ownership, store};
use crate::index::{AdtId, FnId, Program, Ty, TyId};
use crate::ir::PointerKind;

pub(crate) fn study_owners(env: &Environment<'_>) -> OwnerFacts {
    let (program, mut facts) = (env.program, OwnerFacts::default());
    for (adt, data) in program.adts.iter().filter(|&(adt, _)| !program.is_model(adt)) {
        let Some(drop) = data.drop else { continue };
        // What one `Drop` shows must not depend on what another has shown.
        let env = Environment { owners: &OwnerFacts::default(), summaries: &Summaries::default(), ..*env };
        // An internal error here comes again, and is reported, when the `Drop` is an entry point.
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| study(&env, adt, drop, &mut facts)));
    }
    facts
}

/// Runs the type's `Drop` on a value whose every pointer is live.
fn study(env: &Environment<'_>, adt: AdtId, drop: FnId, facts: &mut OwnerFacts) {
    let mut interp = Interpreter::new(env, Strategy::joining(QUERY_STEPS), Purpose::Learning(adt));
    let mut state = State::default();
    let owner = state.temporary(Lazy::of(env.program.intern_ty(Ty::Adt(adt, Default::default())), true));
    let mut fields = Vec::new();
    if let Val::Agg(agg) = cells::materialise(&mut interp.cx, &mut state, owner) {
        for &(name, _) in &agg.fields {
            let mut held = Vec::new();
            store::held(&mut interp.cx, &mut state, env.layout.child(owner, name), Writer::Rust, &mut held);
            fields.push((name, held));
        }
    }
    let outcomes = interp.call_function(state, drop, vec![owner.with(UNIQUE)], None);
    for (name, held) in fields {
        let is_left_alone = |state: &State| held.iter().all(|held| is_left_alone(state, held.1));
        if !held.is_empty() && !outcomes.is_empty() && outcomes.iter().all(|outcome| is_left_alone(&outcome.0)) {
            facts.unfinalised.insert((adt, name));
        }
        for &(_, value) in held.iter().filter(|held| held.1.kind != PointerKind::Opaque) {
            let fates = || outcomes.iter().map(|outcome| &outcome.0[value.obj]);
            if fates().any(Object::is_harmed) && fates().any(|fate| fate.is_live() && !fate.is_harmed()) {
                facts.with_flag.insert(adt);
            }
        }
        let is_passed_on = |state: &State| held.iter().any(|held| is_passed_on(&state[held.1.obj]));
        if outcomes.iter().any(|outcome| is_passed_on(&outcome.0))
            && may_hold_function(env.program, adt)
            && !facts.with_stored_destructor.contains(&adt)
        {
            facts.with_stored_destructor.push(adt);
        }
    }
    for (mut state, _) in outcomes {
        ownership::collect(&mut interp.cx, &mut state);
    }
    facts.destructors.extend(interp.cx.learned);
}

fn is_passed_on(value: &Object) -> bool {
    value.loss().is_some_and(|loss| loss.reason == Reason::UnseenCode)
}

/// The type of a function or a closure is unknown. It may be inside an `Option` or a `Box`.
fn may_hold_function(program: &Program, adt: AdtId) -> bool {
    let mut fields = program.variants(adt).iter().flat_map(|variant| &variant.fields);
    fields.any(|field| match program.ty(program.field_ty(adt, field, &[])) {
        Ty::Adt(wrapper, arguments) => program.is_model(wrapper) && *arguments == [TyId::UNKNOWN],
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
