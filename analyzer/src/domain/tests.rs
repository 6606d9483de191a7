//! The laws of the join, on generated states.
//!
//! The join is partial: two states that disagree on who owns what stay apart. Each law speaks of
//! the joins that succeed.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;
use crate::index::testing::program;
use crate::index::{Program, TyId};
use crate::ir::{AggKind, Operator};

const REGISTERS: usize = 3;

/// A value, before it is put in a state.
#[derive(Clone, Debug)]
enum Sketch {
    Unknown,
    Int(i64),
    Number(Range),
    Pointer { origin: Origin, is_owned: bool, harm: Damage },
    Pair(Box<Sketch>, Box<Sketch>),
}

#[derive(Clone, Copy, Debug)]
enum Damage {
    None,
    Freed,
    Displaced,
}

fn sketch() -> impl Strategy<Value = Sketch> {
    let ranges = [Range::ANY, Range::NONZERO, Range::BOOL, Range::at_least(2)];
    let origins = [Origin::Fresh, Origin::FromCaller, Origin::Untracked];
    let harm = prop_oneof![4 => Just(Damage::None), 1 => Just(Damage::Freed), 1 => Just(Damage::Displaced)];
    let leaf = prop_oneof![
        Just(Sketch::Unknown),
        (0..3_i64).prop_map(Sketch::Int),
        prop::sample::select(ranges.to_vec()).prop_map(Sketch::Number),
        (prop::sample::select(origins.to_vec()), any::<bool>(), harm)
            .prop_map(|(origin, is_owned, harm)| Sketch::Pointer { origin, is_owned, harm }),
    ];
    leaf.prop_recursive(2, 4, 2, |part| (part.clone(), part).prop_map(|(a, b)| Sketch::Pair(a.into(), b.into())))
}

/// Three states. Unrelated ones seldom join, so the others differ from the first only in some registers.
fn sketches() -> impl Strategy<Value = [Vec<Sketch>; 3]> {
    let changes = || prop::collection::vec(prop::option::weighted(0.4, sketch()), REGISTERS);
    (prop::collection::vec(sketch(), REGISTERS), changes(), changes()).prop_map(|(first, second, third)| {
        let changed = |changes: Vec<Option<Sketch>>| {
            changes.into_iter().zip(&first).map(|(new, old)| new.unwrap_or_else(|| old.clone())).collect()
        };
        [first.clone(), changed(second), changed(third)]
    })
}

fn build(state: &mut State, sketch: &Sketch) -> Val {
    match *sketch {
        Sketch::Unknown => Lazy::of(TyId::UNKNOWN, false),
        Sketch::Int(number) => Val::Int(number),
        Sketch::Number(range) => state.number(range),
        Sketch::Pair(ref a, ref b) => Val::positional(AggKind::Tuple, [build(state, a), build(state, b)]),
        Sketch::Pointer { origin, is_owned, harm } => {
            let obj = state.add(origin, Val::UNKNOWN);
            if is_owned {
                state[obj].adopt(Owner::at(At::NOWHERE));
            }
            match harm {
                Damage::None => {}
                Damage::Freed => state[obj].end(End::FreedByHand, At::NOWHERE, None),
                Damage::Displaced => {
                    state[obj].suspect(Suspicion::Displaced { by_c: true, with_null: false, field: None })
                }
            }
            Ptr::place(obj).with(RAW)
        }
    }
}

fn state_of(registers: &[Sketch]) -> State {
    let mut state = State::default();
    let values: Vec<_> = registers.iter().map(|sketch| build(&mut state, sketch)).collect();
    state.set_regs(values);
    state.collect(|_, _, _| {});
    state
}

struct Joiner<'a> {
    layout: Layout<'a>,
    force: Force,
}

impl Joiner<'_> {
    /// The joined state, and whether the join says that it differs from `a`.
    fn join(&self, a: &State, b: &State) -> Option<(State, bool)> {
        let mut joined = a.clone();
        let is_changed = joined.join(b, self.layout, self.force, &Object::is_harmed).changed?;
        Some((joined, is_changed))
    }

    fn covers(&self, wide: &State, narrow: &State) -> bool {
        self.join(wide, narrow).is_some_and(|(_, is_changed)| !is_changed)
    }
}

fn check(law: impl Fn(&Joiner<'_>, [State; 3]) -> Result<bool, TestCaseError>) {
    check_with(&[Force::Gentle, Force::Firm, Force::Severing], law)
}

/// The law returns whether the states were joined, which must happen often.
fn check_with(forces: &[Force], law: impl Fn(&Joiner<'_>, [State; 3]) -> Result<bool, TestCaseError>) {
    const CASES: u32 = 2_000;
    let (program, paths): (Program, _) = (program(""), FieldPaths::default());
    for &force in forces {
        let (joiner, joined) = (Joiner { layout: Layout { program: &program, paths: &paths }, force }, Cell::new(0));
        let config =
            Config { cases: CASES, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
        let result = TestRunner::new(config).run(&sketches(), |sketches| {
            let is_joined = law(&joiner, sketches.map(|registers| state_of(&registers)))?;
            joined.update(|count| count + u32::from(is_joined));
            Ok(())
        });
        result.unwrap_or_else(|error| panic!("{error}"));
        assert!(joined.get() > CASES / 10, "only {} cases put the law to the test", joined.get());
    }
}

#[test]
fn a_state_joined_with_itself_is_unchanged() {
    check(|joiner, [a, ..]| {
        let (joined, is_changed) = joiner.join(&a, &a).expect("a state agrees with itself");
        prop_assert!(!is_changed && joined.is_same(&a, Detail::Story));
        Ok(true)
    });
}

#[test]
fn the_order_of_the_sides_does_not_matter() {
    check(|joiner, [a, b, _]| match (joiner.join(&a, &b), joiner.join(&b, &a)) {
        (Some((one, _)), Some((other, _))) => {
            prop_assert!(joiner.covers(&one, &other) && joiner.covers(&other, &one));
            Ok(true)
        }
        (one, other) => {
            prop_assert!(one.is_none() && other.is_none());
            Ok(false)
        }
    });
}

/// This is what ends a loop.
#[test]
fn the_result_covers_both_sides() {
    check(|joiner, [a, b, _]| {
        let Some((joined, _)) = joiner.join(&a, &b) else { return Ok(false) };
        prop_assert!(joiner.covers(&joined, &a) && joiner.covers(&joined, &b));
        Ok(true)
    });
}

/// A firm join is a widening, and lacks this law: it makes an unknown value and a fresh pointer into a live
/// value, but an unknown and a live value into an unknown one.
#[test]
fn the_grouping_of_gentle_joins_does_not_matter() {
    check_with(&[Force::Gentle], |joiner, [a, b, c]| {
        let left = joiner.join(&a, &b).and_then(|(both, _)| joiner.join(&both, &c));
        let right = joiner.join(&b, &c).and_then(|(both, _)| joiner.join(&a, &both));
        let (Some((left, _)), Some((right, _))) = (left, right) else { return Ok(false) };
        prop_assert!(joiner.covers(&left, &right) && joiner.covers(&right, &left));
        Ok(true)
    });
}

/// The fixpoint goes round again only if the join reports a change.
#[test]
fn a_change_is_always_reported() {
    check(|joiner, [a, b, _]| {
        let Some((joined, is_changed)) = joiner.join(&a, &b) else { return Ok(false) };
        prop_assert!(is_changed || joined.is_same(&a, Detail::Story));
        Ok(true)
    });
}

#[test]
fn no_freed_or_displaced_value_is_forgotten() {
    let count = |state: &State| {
        let with = |test: fn(&Object) -> bool| state.objects().filter(|(_, object)| test(object)).count();
        (with(|object| object.ended().is_some()), with(|object| object.suspicion().is_some()))
    };
    check(|joiner, [a, b, _]| {
        let Some((joined, _)) = joiner.join(&a, &b) else { return Ok(false) };
        prop_assert_eq!([count(&a), count(&b)], [count(&joined); 2]);
        Ok(count(&a) != (0, 0))
    });
}

#[test]
fn every_number_of_either_side_is_still_possible() {
    let allows = |state: &State, value: &Val, number: i64| match value {
        Val::Int(only) => *only == number,
        Val::Ptr(ptr) => state[ptr.obj].range().refine(Operator::Eq, number).is_some(),
        _ => true,
    };
    check(|joiner, [a, b, _]| {
        let Some((joined, _)) = joiner.join(&a, &b) else { return Ok(false) };
        for side in [&a, &b] {
            for ((reg, value), number) in side.regs().iter().flat_map(|entry| (-1..4).map(move |n| (entry, n))) {
                prop_assert!(!allows(side, value, number) || allows(&joined, &joined.reg(*reg), number));
            }
        }
        Ok(true)
    });
}
