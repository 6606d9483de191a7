//! Lowers each function once, when it is first asked for.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Bodies, lower_rust};
use crate::base::cancel;
use crate::index::{CrateRole, FnId, FnKind, Program};
use crate::ir::{Body, BodyId, Intrinsic, Source};

/// The code of a program, as far as it has been lowered.
pub(crate) struct Lowered {
    bodies: RefCell<Bodies>,
    of_function: RefCell<FxHashMap<FnId, BodyId>>,
    intrinsics: FxHashMap<FnId, Intrinsic>,
}

impl Lowered {
    pub(crate) fn new(program: &Program) -> Lowered {
        let mut intrinsics = FxHashMap::default();
        for (id, function) in program.functions.iter() {
            if let (CrateRole::Model, FnKind::Foreign(symbol)) = (function.role, function.kind) {
                let name = program.symbols.text(symbol);
                // In broken code, a model's macro can also leave a function in an `extern` block of the user's.
                intrinsics.extend(Intrinsic::ALL.iter().find(|known| *known.1 == *name).map(|known| (id, known.0)));
            }
        }
        Lowered { bodies: RefCell::default(), of_function: RefCell::default(), intrinsics }
    }

    pub(crate) fn of(&self, program: &Program, function: FnId) -> BodyId {
        let mut known = self.of_function.borrow_mut();
        *known.entry(function).or_insert_with(|| {
            cancel::point();
            lower_rust(program, function, &mut self.bodies.borrow_mut())
        })
    }

    pub(crate) fn intrinsic(&self, function: FnId) -> Option<Intrinsic> {
        self.intrinsics.get(&function).copied()
    }

    pub(crate) fn add(&self, body: Body) -> BodyId {
        self.bodies.borrow_mut().push(Rc::new(body))
    }

    pub(crate) fn get(&self, body: BodyId) -> Rc<Body> {
        self.bodies.borrow()[body].clone()
    }

    pub(crate) fn source(&self, body: BodyId) -> Source {
        self.bodies.borrow()[body].source
    }

    /// The function's text has changed. Its old body and closures never run again, so only their ids and sources stay.
    pub(crate) fn forget(&self, function: FnId) {
        self.of_function.borrow_mut().remove(&function);
        let mut bodies = self.bodies.borrow_mut();
        let own = bodies.values_mut().filter(|body| body.source.function() == Some(function));
        for body in own.filter_map(Rc::get_mut) {
            (body.blocks, body.regs, body.hints, body.refusals) = Default::default();
        }
    }
}
