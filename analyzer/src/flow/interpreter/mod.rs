//! Runs bodies and calls. One [`Interpreter`] answers one query, and is then thrown away.

mod call;
mod dispatch;
mod drop;
mod fixpoint;
mod place;
mod step;
mod summary;

use super::Outcomes;
use super::context::{Context, Frame};
use super::environment::Environment;
use super::meter::Meter;
use super::recorder::Recorder;
use super::stack::Stack;
use super::strategy::{Generics, Mode, Purpose, Strategy, Within};
use crate::base::id::Id;
use crate::base::limits::{Refusal, STATES};
use crate::domain::{Layout, State, Val};
use crate::foreign::{CUse, Destructors};
use crate::index::{CrateRole, Program};
use crate::ir::BodyId;

pub(crate) struct Interpreter<'a> {
    pub(crate) env: &'a Environment<'a>,
    pub(crate) program: &'a Program,
    pub(crate) layout: Layout<'a>,
    pub(crate) cx: Context<'a>,
    stack: Stack,
    /// How many calls deep the running body is, through attempts too.
    depth: usize,
    pub(crate) recorder: Recorder,
}

/// A call that may be given up.
pub(crate) struct Attempted {
    pub(crate) body: BodyId,
    pub(crate) args: Vec<Val>,
    pub(crate) generics: Generics,
    pub(crate) c: Option<CUse>,
    pub(crate) within: Within,
}

impl<'a> Interpreter<'a> {
    pub(crate) fn new(env: &'a Environment<'a>, strategy: Strategy, purpose: Purpose) -> Interpreter<'a> {
        let (program, layout) = (env.program, env.layout);
        let Strategy { merge, opening, .. } = strategy;
        let mode = Mode { purpose, merge, opening, within: Within::Query, generics: Generics::of(None) };
        let frame = Frame::new(None, mode);
        let cx = Context {
            env,
            program,
            layout,
            frame,
            meter: Meter::new(strategy.steps),
            abandoned: None,
            learned: Destructors::default(),
            escaped: None,
            reached: None,
        };
        Interpreter { env, program, layout, cx, stack: Stack::default(), depth: 0, recorder: Recorder::default() }
    }

    /// Runs `work` for `purpose`, unless the present purpose already implies it. A probe is one even inside a finaliser.
    /// Otherwise its own writes would be probed in turn, without end. Test: `drop_shapes/guards_write_one_cell`.
    pub(crate) fn for_purpose<T>(&mut self, purpose: Purpose, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.cx.frame.mode.purpose;
        self.cx.frame.mode.purpose = match outer {
            Purpose::Ordinary | Purpose::Deferred | Purpose::Finalising => purpose,
            Purpose::Probing | Purpose::Learning(_) => outer,
        };
        let result = work(self);
        self.cx.frame.mode.purpose = outer;
        result
    }

    /// Runs a closure's body. One that was written outside a `Drop` is ordinary code to its author, even if a `Drop`
    /// calls it.
    pub(crate) fn in_closure<T>(&mut self, body: BodyId, work: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, program) = (self.cx.frame.mode.purpose, self.program);
        let is_users = |id| program.functions[id].role != CrateRole::Model && !program.is_drop(id);
        if outer == Purpose::Finalising && self.env.bodies.source(body).function().is_some_and(is_users) {
            self.cx.frame.mode.purpose = Purpose::Deferred;
        }
        let result = work(self);
        self.cx.frame.mode.purpose = outer;
        result
    }

    /// How often the body is on the stack. Asking makes that a part of the running summary's key.
    pub(crate) fn times_running(&mut self, body: BodyId) -> u32 {
        self.cx.frame.consulted.insert(body.index() as u32);
        let count = self.stack.count(body);
        if count > 0 {
            self.cx.frame.met_running.push(body);
        }
        count
    }

    /// Continues each outcome.
    pub(crate) fn then(
        &mut self,
        outcomes: Outcomes,
        mut next: impl FnMut(&mut Self, State, Val) -> Outcomes,
    ) -> Outcomes {
        let mut all = Outcomes::new();
        for (state, value) in outcomes {
            if all.len() > STATES {
                self.cx.refuse(Refusal::States);
                break;
            }
            all.extend(next(self, state, value));
        }
        all
    }
}
