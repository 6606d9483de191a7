//! Runs a function whose caller cannot be seen.

use rustc_hash::FxHashSet;

use super::{handover, outliving};
use crate::base::files::Span;
use crate::base::limits::{QUERY_STEPS, Refusal};
use crate::base::symbol::sym;
use crate::domain::{At, Lazy, Point, Ptr, Reach, Recording, Sites, State, Suspicion, UNIQUE, Val};
use crate::flow::context::{Context, Frame};
use crate::flow::environment::Environment;
use crate::flow::event::{Event, Fault};
use crate::flow::graph::Callees;
use crate::flow::interpreter::Interpreter;
use crate::flow::language::statics;
use crate::flow::recorder::Record;
use crate::flow::strategy::{Drops, Purpose, Strategy};
use crate::flow::summaries::Summaries;
use crate::flow::transfer::store::Writer;
use crate::flow::transfer::{cells, loans, ownership, store};
use crate::flow::{Outcomes, one};
use crate::index::{Borrows, Field, FnId, Parameter, Program, Ty, TyId};
use crate::ir::AggKind;
use crate::syntax::rust::cfg::CfgId;

/// A state in which a function can be called, and its arguments. After those may come references to the owners
/// that lend them.
pub(crate) type Start = (State, Vec<Val>);

/// What came of one run.
#[derive(Default)]
pub(crate) struct Run {
    pub(crate) faults: Vec<Fault>,
    pub(crate) gaps: Vec<(Span, Refusal)>,
    pub(crate) calls: Callees,
    /// Whether it met a limit, and was given up.
    pub(crate) is_stopped: bool,
    /// Whether some paths were left out.
    pub(crate) is_pruned: bool,
    /// Every snapshot that was taken, in order.
    pub(crate) snapshots: Vec<Recording>,
    /// For `Record::Reached`.
    pub(crate) reached: FxHashSet<Point>,
}

impl Run {
    /// Whether some path got to the site, and to each call on the way there.
    pub(crate) fn reaches(&self, sites: &Sites, at: At) -> bool {
        sites.chain(at).all(|point| self.reached.contains(&Point { c: None, ..point }))
    }
}

pub(crate) fn run_entry(
    env: &Environment<'_>,
    function: FnId,
    starts: &[Start],
    strategy: Strategy,
    record: Record,
) -> Run {
    let (program, is_drop) = (env.program, env.program.is_drop(function));
    // A cached summary does not say which operations were reached in it.
    let uncached = (record == Record::Reached).then(Summaries::default);
    let env = &Environment { summaries: uncached.as_ref().unwrap_or(env.summaries), ..*env };
    let mut interp = Interpreter::new(env, strategy, if is_drop { Purpose::Finalising } else { Purpose::Ordinary });
    interp.recorder.record = record;
    interp.cx.reached = uncached.is_some().then(FxHashSet::default);
    let is_main = program.functions[function].name == sym::MAIN && program.signature(function).params.is_empty();
    for (state, args) in starts {
        let mut state = state.clone();
        state.statics_mut().are_initial = is_main;
        let passed = args.iter().take(program.signature(function).params.len()).cloned().collect();
        for (state, result) in interp.call_definition(state, function, passed, None) {
            let earlier = interp.cx.frame.faults.len();
            outliving::try_caller(&mut interp, &state, function, args, &result);
            finish_caller(&mut interp, state, function, args, result, strategy.drops);
            interp.cx.frame.faults.iter_mut().skip(earlier).for_each(|fault| fault.is_after_return = true);
        }
    }
    if interp.cx.frame.needs_whole_inputs {
        // A list's element was copied along with a slice that it refers to, and no caller has the rest of the copy.
        interp.cx.abandoned.get_or_insert(Refusal::States);
    }
    let (stopped, Frame { faults, mut gaps, calls, is_pruned, .. }) = (interp.cx.stopped(), interp.cx.frame);
    let span = program.functions[function].span;
    gaps.extend(stopped.map(|refusal| (span, refusal)));
    gaps.iter_mut().filter(|gap| program.is_model_file(gap.0.file)).for_each(|gap| gap.0 = span);
    let (snapshots, reached) = (interp.recorder.snapshots, interp.cx.reached.unwrap_or_default());
    let calls = if uncached.is_some() { Callees::default() } else { calls };
    Run { faults, gaps, calls, is_stopped: stopped.is_some(), is_pruned, snapshots, reached }
}

/// The start in which the arguments are in any state: every pointer is live until it is tested.
/// `configuration` chooses among the sides of their types.
pub(crate) fn general_start(env: &Environment<'_>, function: FnId, configuration: Option<CfgId>) -> Start {
    let (program, mut state) = (env.program, State::default());
    if let Some(cfg) = configuration.or(program.functions[function].cfg) {
        program.cfgs.assume(state.cfg_mut(), cfg, true);
    }
    let mut cx = Interpreter::new(env, Strategy::joining(QUERY_STEPS), Purpose::Ordinary).cx;
    let args = program.signature(function).params.iter().enumerate().map(|(index, &(_, ty))| {
        let ty = iterator_of_owners(program, function, index).unwrap_or(ty);
        let ty = configuration.map_or(ty, |cfg| program.ty_under(ty, cfg));
        let cell = state.temporary(Lazy::of(ty, true));
        // Taking it would give its items a form.
        if program.adt_of(ty) == Some(program.library().items) {
            Lazy::of(ty, true)
        } else {
            // A closure that C may keep is followed by the block that it is in.
            if program.adt_of(ty) == Some(program.library().boxed) && Borrows::of(program, function).may_borrow(index) {
                store::held(&mut cx, &mut state, cell, Writer::Raw, &mut Vec::new());
            }
            cells::take(&mut cx, &mut state, cell)
        }
    });
    let mut args: Vec<_> = args.collect();
    let lent: Vec<_> = args.iter_mut().filter_map(|arg| lend_items(&mut cx, &mut state, arg)).flatten().collect();
    args.extend(lent);
    (state, args)
}

/// If the argument yields references, makes them now, so that the caller can drop what it has lent.
/// Test: `libraries/swap_with_each_lent_item`.
fn lend_items(cx: &mut Context<'_>, state: &mut State, arg: &mut Val) -> Option<Vec<Val>> {
    let (program, library) = (cx.program, cx.program.library());
    let Val::Lazy(lazy) = *arg else { return None };
    let Ty::Adt(adt, item) = program.ty(lazy.ty) else { return None };
    let item =
        *item.first().filter(|&&item| adt == library.items && matches!(program.ty(item), Ty::Reference { .. }))?;
    let items = state.temporary(cx.layout.lazy_variant(adt, 0, lazy));
    let lend = |field: &Field| {
        let cell = state.temporary(Lazy::of(item, true));
        let reference = cells::materialise(cx, state, cell);
        let some = Val::positional(AggKind::Adt(library.option, 0), [reference.clone()]);
        cx.layout.write(state, cx.layout.child(items, field.name), some);
        reference
    };
    let references = program.variants(adt)[0].fields.iter().map(lend).collect();
    *arg = cx.layout.read(state, items);
    Some(references)
}

/// The type that stands for a parameter which yields owners, or references to them.
fn iterator_of_owners(program: &Program, function: FnId, index: usize) -> Option<TyId> {
    if program.ty(program.signature(function).params[index].1) != Ty::Unknown {
        return None;
    }
    let item = Parameter::of(program, function, index).item_ty()?;
    let owner = if let Ty::Reference { to, .. } = program.ty(item) { to } else { item };
    program.has_glue(owner).then(|| program.intern_ty(Ty::Adt(program.library().items, [item].into())))
}

/// What the caller does sooner or later: it drops the result, and then what it lent.
fn finish_caller(
    interp: &mut Interpreter<'_>,
    mut state: State,
    function: FnId,
    args: &[Val],
    result: Val,
    drops: Drops,
) {
    let is_drop = interp.program.is_drop(function);
    let mut returned = interp.layout.bare_values(&result);
    returned.extend(result.as_ptr().filter(|ptr| ptr.is_reference()));
    for ptr in returned.into_iter().filter(|ptr| !ptr.is_symbolic()) {
        let block = state.block(ptr.obj);
        loans::settle(&mut state, block);
        interp.cx.emit(&state, Event::Returned, block);
    }

    let kept = args.iter().filter(|arg| arg.as_ptr().is_some()).chain([&result]);
    handover::hand_over(&mut interp.cx, &mut state, function, &kept.collect::<Vec<_>>());
    if drops == Drops::IfSuspect
        && state.statics().cells().next().is_none()
        && Reach::from(&state, args.iter().chain([&result]))
            .objects()
            .iter()
            .all(|&obj| state[obj].is_in_order() && !interp.cx.is_watched(&state[obj]))
        && state.objects().all(|(_, object)| object.suspicion().is_none() && !object.is_due())
    {
        return;
    }
    let result = state.temporary(result);
    let lent = args.iter().filter_map(Val::as_ptr).filter(|arg| arg.is_reference() && !is_drop);
    let cells: Vec<Ptr> = [result].into_iter().chain(lent.rev()).collect();
    let kept =
        cells.iter().map(|&cell| Val::Ptr(cell)).chain(args.iter().filter(|arg| !interp.layout.has_glue(arg)).cloned());
    state.set_regs(kept);
    let outcomes = cells.iter().fold(one(state, Val::Nothing), |outcomes, &cell| {
        interp.then(outcomes, |this, state, _| this.drop_in_place(state, cell))
    });
    let outcomes = interp.then(outcomes, |this, state, _| statics::end_thread(this, state));
    for (mut state, _) in interp.then(outcomes, |this, state, _| drop_shared(this, state)) {
        handover::settle(&mut interp.cx, &state);
        ownership::collect(&mut interp.cx, &mut state);
        for obj in state.ids().filter(|&obj| state[obj].suspicion() == Some(Suspicion::Used)) {
            ownership::on_unreachable(&mut interp.cx, &state, obj);
        }
    }
}

/// Drops what is behind the caller's reference counts, which the function cannot have used up.
fn drop_shared(interp: &mut Interpreter<'_>, state: State) -> Outcomes {
    let library = interp.program.library();
    let is_shared = |content: &Val| matches!(content, Val::Agg(agg) if agg.adt() == Some(library.counted) && matches!(agg.field(sym::COUNT), Some(Val::Lazy(Lazy { live: true, .. }))));
    let blocks: Vec<_> =
        state.objects().filter(|(_, object)| is_shared(object.content())).map(|(obj, _)| Ptr::place(obj)).collect();
    blocks.into_iter().fold(one(state, Val::Nothing), |outcomes, block| {
        let value = interp.layout.child(block, sym::VALUE);
        interp.then(outcomes, |this, state, _| match this.layout.read(&state, value) {
            // Only the finaliser runs, since the storage may be shared with another entry.
            Val::Agg(entry)
                if entry.adt() == Some(library.entry)
                    && let Some(drop) = this.program.adts[library.entry].drop =>
            {
                this.for_purpose(Purpose::Finalising, |this| {
                    this.call_function(state, drop, vec![value.with(UNIQUE)], None)
                })
            }
            _ => this.drop_in_place(state, value),
        })
    })
}
