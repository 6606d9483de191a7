//! What the package's own calls of an unknown C function show about it.

use std::hash::Hash;
use std::rc::Rc;

use finalint_rules::contract::{self as written, Param, Success, When};
use rustc_hash::FxHashMap;

use super::contract::{CUse, Contract, Guess, Provenance};
use crate::base::files::Span;
use crate::base::symbol::Sym;
use crate::index::Program;

/// Some caller passes an owned value here, and never frees it afterwards.
#[derive(Clone, Copy)]
pub(crate) struct Taking {
    pub(crate) param: usize,
    /// That call.
    pub(crate) at: Span,
}

#[derive(Clone)]
pub(crate) struct Taker {
    pub(crate) takings: Vec<Taking>,
    /// A partial contract that says so.
    pub(crate) contract: Rc<Contract>,
}

impl Taker {
    /// With `success`, the arguments are taken only when the result means that.
    pub(crate) fn new(program: &Program, takings: Vec<Taking>, success: Option<Success>) -> Taker {
        let mut contract = written::Contract::default();
        (contract.success, contract.partial) = (success, true);
        for taking in &takings {
            let mut clause = written::Clause::new(Param::Index(taking.param), written::Effect::Takes);
            clause.when = if success.is_some() { When::Success } else { When::Always };
            contract.params.push(clause);
        }
        Taker { takings, contract: Rc::new(Contract::new(program, contract, Provenance::Guess)) }
    }
}

impl PartialEq for Taker {
    fn eq(&self, other: &Taker) -> bool {
        self.contract.written == other.contract.written
    }
}

#[derive(Clone, Default)]
pub(crate) struct Inferred {
    pub(crate) takers: FxHashMap<Sym, Taker>,
    /// The functions that return something new and leave their arguments alone, each with a call after which both
    /// are freed.
    pub(crate) copiers: FxHashMap<Sym, Span>,
    /// The results, and the parameters that are stored through, whose value some caller releases. Each has that call.
    pub(crate) makers: FxHashMap<(Sym, Option<usize>), Span>,
    /// The parameters at which some caller passes a value that it goes on to release. Each has that call.
    pub(crate) borrowers: FxHashMap<(Sym, usize), Span>,
    /// Set while the calls are being watched. A name such as `set0` must not stop a value being tracked then.
    pub(crate) is_under_way: bool,
}

/// The calls that show a fact only explain it, so an edit that moves one changes nothing that was run.
impl PartialEq for Inferred {
    fn eq(&self, other: &Inferred) -> bool {
        fn same_keys<K: Eq + Hash>(a: &FxHashMap<K, Span>, b: &FxHashMap<K, Span>) -> bool {
            a.len() == b.len() && a.keys().all(|key| b.contains_key(key))
        }
        let Inferred { takers, copiers, makers, borrowers, is_under_way } = self;
        (takers, is_under_way) == (&other.takers, &other.is_under_way)
            && same_keys(copiers, &other.copiers)
            && same_keys(makers, &other.makers)
            && same_keys(borrowers, &other.borrowers)
    }
}

impl Inferred {
    /// The call from which the guess was inferred, and what it shows.
    pub(crate) fn ground(&self, CUse { symbol, param, guess }: CUse) -> Option<(Span, Ground)> {
        if guess == Some(Guess::Makes) {
            return self.makers.get(&(symbol, param)).map(|&at| (at, Ground::Released));
        }
        let param = param?;
        let taken = self.takers.get(&symbol).and_then(|taker| taker.takings.iter().find(|it| it.param == param));
        let copied = || self.copiers.get(&symbol).map(|&at| (at, Ground::BothFreed));
        taken.map(|taking| (taking.at, Ground::GivenUp)).or_else(copied)
    }

    pub(crate) fn has(&self, symbol: Sym) -> bool {
        self.takers.contains_key(&symbol) || self.copiers.contains_key(&symbol)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Ground {
    GivenUp,
    BothFreed,
    Released,
}
