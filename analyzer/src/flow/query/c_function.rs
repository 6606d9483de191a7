//! Calls a C function's body with live pointers, to see what it does to them.

use crate::base::limits::QUERY_STEPS;
use crate::domain::{Lazy, Ptr, State, Val};
use crate::flow::c::body;
use crate::flow::c::call::CCall;
use crate::flow::environment::Environment;
use crate::flow::interpreter::Interpreter;
use crate::flow::strategy::{Merge, Purpose, Strategy};
use crate::flow::transfer::cells;
use crate::foreign::CFunction;
use crate::index::{Ty, TyId};
use crate::ir::BodyId;

pub(crate) struct CTrial {
    /// For each parameter: the pointer that was passed, and the one that was in the cell behind it.
    pub(crate) params: Vec<(Ptr, Ptr)>,
    pub(crate) outcomes: Vec<(State, Val)>,
}

/// `None` if the body is too much to follow.
pub(crate) fn try_c_function(env: &Environment<'_>, function: CFunction, body: BodyId) -> Option<CTrial> {
    let mut interp =
        Interpreter::new(env, Strategy { merge: Merge::Separate, ..Strategy::joining(QUERY_STEPS) }, Purpose::Ordinary);
    let pointer_to = |to| env.program.intern_ty(Ty::Pointer { mutable: true, to });
    let (mut state, mut params) = (State::default(), Vec::new());
    for _ in 0..env.bodies.get(body).params {
        let cell = state.temporary(Lazy::of(pointer_to(pointer_to(TyId::UNKNOWN)), true));
        let pointer = cells::materialise(&mut interp.cx, &mut state, cell).as_ptr()?;
        params.push((pointer, cells::materialise(&mut interp.cx, &mut state, pointer).as_ptr()?));
    }
    let call = CCall { function, declaration: None, args: params.iter().map(|param| Val::Ptr(param.0)).collect() };
    let outcomes = body::try_c_body(&mut interp, state, &call, body).ok()?.into_vec();
    Some(CTrial { params, outcomes })
}
