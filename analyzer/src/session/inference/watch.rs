//! Runs one function, and notes what becomes of the values that it passes to unknown C functions or gets from them.

use finalint_rules::contract::Success;
use finalint_rules::conventions::{Role, Suggestion, role, suggestion};

use crate::base::bounds;
use crate::base::cancel::catch_panic;
use crate::base::files::Span;
use crate::base::id::Id;
use crate::base::symbol::Sym;
use crate::domain::{Mark, Object, Origin, OwnerKind};
use crate::flow::{
    Environment, Event, Fault, Interest, Memo, Observer, Opening, OwnerFacts, Record, Strategy, Summaries, WatcherId,
    run_entry,
};
use crate::foreign::CUse;
use crate::index::FnId;
use crate::session::instances::Instances;
use crate::session::starts;

/// What happened, on some path, to the value at one parameter of one call, or to its result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Seen {
    /// C made it, and it was released.
    MadeAndReleased,
    /// C made it, and it was given to a function that is named to add a reference.
    MadeAndRetained,
    /// C made it, and it went out of sight with no owner.
    MadeAndLeft,
    /// It was passed while something else had to release it.
    Passed,
    /// C made it, and it was passed with no owner.
    PassedBare,
    /// It was passed, and released later.
    PassedAndReleased,
    /// It had an owner, was passed, and was never released.
    PassedAndGivenUp,
    /// The call released it.
    Released,
    /// The call released it, and so did something else.
    ReleasedTwice,
}

#[derive(Clone, Copy)]
pub(crate) struct Observation {
    pub(crate) seen: Seen,
    pub(crate) call: CUse,
    pub(crate) at: Span,
    /// The call that made the value, if C did.
    pub(super) made_at: Option<Span>,
    /// For a value that is given up: whether the parameter is declared as a `*const T`.
    pub(super) is_const: bool,
    /// For a value that is released: the C function that does that. There is none for a `Box` that is rebuilt from it.
    pub(super) releaser: Option<CUse>,
}

#[derive(Clone, Default)]
pub(crate) struct Watched {
    pub(crate) observations: Vec<Observation>,
    /// How many owned values were never released, for whatever reason.
    pub(super) lost: usize,
}

/// A C function that is supposed to take these parameters, on such a result.
pub(super) type Supposition = (Sym, Vec<usize>, Option<Success>);

/// The runs that have been made, by the function and by what was supposed in them.
pub(crate) type Watches = Memo<(FnId, Option<Supposition>), Watched>;

/// The position of each is its `WatcherId`, and `LOST` comes after them.
const WATCHERS: [(Seen, Mark); 8] = [
    (Seen::MadeAndReleased, Mark::Made),
    (Seen::MadeAndRetained, Mark::Seen),
    (Seen::MadeAndLeft, Mark::Made),
    (Seen::Passed, Mark::Seen),
    (Seen::PassedAndReleased, Mark::Seen),
    (Seen::PassedAndGivenUp, Mark::Seen),
    (Seen::Released, Mark::Finaliser),
    (Seen::ReleasedTwice, Mark::Ended),
];
const LOST: usize = WATCHERS.len();

struct Watcher;

impl Observer for Watcher {
    fn observe(&self, event: Event, value: &Object, keep: &mut dyn FnMut(WatcherId, Interest)) {
        let is_from_c = value.origin() == Origin::Foreign;
        // `lib_set_name(CString::into_raw(name))` is far more often a leak than a gift.
        let is_lost = event == Event::Unreachable(None)
            && value.is_live()
            && !value.is_shared()
            && value.owner().is_some_and(|owner| owner.kind != OwnerKind::Std);
        let is_released = matches!(event, Event::Released { .. });
        for (number, &(seen, mark)) in WATCHERS.iter().enumerate() {
            let applies = match seen {
                Seen::MadeAndReleased => is_released && is_from_c,
                Seen::MadeAndRetained => event == Event::PassedToUnknown && is_from_c && !value.is_owned(),
                Seen::MadeAndLeft => {
                    event == Event::Unreachable(None) && is_from_c && value.is_live() && !value.is_owned()
                }
                Seen::Passed => event == Event::PassedToUnknown && (value.is_owned() || value.origin() == Origin::Lent),
                Seen::PassedAndReleased => is_released && value.is_excused(),
                Seen::PassedAndGivenUp => is_lost && value.is_excused(),
                Seen::PassedBare => false,
                Seen::Released => is_released,
                Seen::ReleasedTwice => matches!(event, Event::ReleasedAgain { .. }),
            };
            if applies {
                keep(WatcherId::new(number), Interest::Note(mark));
            }
        }
        if is_lost {
            keep(WatcherId::new(LOST), Interest::Note(Mark::Owned));
        }
    }

    fn watches(&self, value: &Object) -> bool {
        value.ended().is_some()
    }
}

/// Runs each of the functions once, from any state, believing what `owners` says. That is what the `Drop`s have shown,
/// and what is `supposed`.
pub(super) fn all(
    env: &Environment<'_>,
    owners: &OwnerFacts,
    functions: &[FnId],
    supposed: Option<&Supposition>,
    known: &Watches,
) -> Vec<Watched> {
    let (summaries, instances) = (Summaries::default(), Instances::default());
    let env = &Environment { observer: &Watcher, owners, summaries: &summaries, instances: &instances, ..*env };
    // An internal error here comes again, and is reported, when the function is checked.
    functions
        .iter()
        .map(|&id| known.get(env.reads, (id, supposed.cloned()), || catch_panic(|| one(env, id)).unwrap_or_default()))
        .collect()
}

fn one(env: &Environment<'_>, function: FnId) -> Watched {
    env.summaries.evict_above(bounds::CACHED_STATE_SIZE);
    let strategy = Strategy { opening: Opening::Rough { depth: 0 }, ..Strategy::joining(bounds::INSTANCE_STEPS) };
    let run = run_entry(env, function, &starts::general(env, function), strategy, Record::Nothing);
    let (lost, others): (Vec<_>, Vec<_>) = run.faults.iter().partition(|fault| fault.watcher.index() == LOST);
    Watched { observations: others.into_iter().filter_map(|fault| observation(env, fault)).collect(), lost: lost.len() }
}

fn observation(env: &Environment<'_>, fault: &Fault) -> Option<Observation> {
    let call_at = |mark| env.sites.chain(fault.marks[mark]).find_map(|point| Some((point.c?, point.written.span)));
    let (seen, mark) = WATCHERS[fault.watcher.index()];
    let (call, at) = call_at(mark)?;
    let made_at = call_at(Mark::Made).map(|made| made.1);
    let is_const = seen == Seen::PassedAndGivenUp
        && call.param.is_some_and(|param| env.program.declares_const(call.symbol, param));
    if seen != Seen::MadeAndRetained {
        let releaser = call_at(Mark::Finaliser).or_else(|| call_at(Mark::Ended)).map(|it| it.0);
        return Some(Observation { seen, call, at, made_at, is_const, releaser });
    }
    // The value was passed on with no owner, and only the name of that function says what for.
    let (passed_at, (made, at)) = (at, call_at(Mark::Made)?);
    let name = env.program.symbols.text(call.symbol);
    let seen = match role(&name) {
        Some(Role::Retains) => Seen::MadeAndRetained,
        _ if suggestion(&name) == Some(Suggestion::Release) && call.param == Some(0) => Seen::MadeAndReleased,
        _ => {
            return Some(Observation {
                seen: Seen::PassedBare,
                call,
                at: passed_at,
                made_at,
                is_const,
                releaser: None,
            });
        }
    };
    Some(Observation { seen, call: made, at, made_at, is_const: false, releaser: Some(call) })
}
