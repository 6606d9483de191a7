//! Runs bodies and calls. One [`Interpreter`] answers one query, and is then thrown away.

mod call;
mod dispatch;
mod drop;
mod fixpoint;
mod place;
mod step;
mod summary;

use rustc_hash::FxHashMap;

use super::Outcomes;
use super::context::{Context, Frame};
use super::environment::Environment;
use super::recorder::Recorder;
use super::strategy::{Mode, Purpose, Strategy};
use crate::base::limits::{Refusal, STATES};
use crate::domain::{Layout, State, Val};
use crate::foreign::Destructors;
use crate::index::Program;
use crate::ir::BodyId;

pub(crate) struct Interpreter<'a> {
    pub(crate) env: &'a Environment<'a>,
    pub(crate) program: &'a Program,
    pub(crate) layout: Layout<'a>,
    pub(crate) cx: Context<'a>,
    /// How often each body is on the stack.
    pub(crate) active: FxHashMap<BodyId, u32>,
    depth: usize,
    pub(crate) recorder: Recorder,
}

impl<'a> Interpreter<'a> {
    pub(crate) fn new(env: &'a Environment<'a>, strategy: Strategy, purpose: Purpose) -> Interpreter<'a> {
        let (program, layout) = (env.program, env.layout);
        let frame = Frame::new(None, Mode { purpose, merge: strategy.merge, calls: strategy.calls, this: None });
        let cx = Context {
            env,
            program,
            layout,
            frame,
            steps_left: strategy.steps,
            stopped: None,
            learned: Destructors::default(),
        };
        Interpreter { env, program, layout, cx, active: FxHashMap::default(), depth: 0, recorder: Recorder::default() }
    }

    /// Runs `work` for `purpose`, unless the present purpose already implies it.
    pub(crate) fn for_purpose<T>(&mut self, purpose: Purpose, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.cx.frame.mode.purpose;
        self.cx.frame.mode.purpose = if outer == Purpose::Ordinary { purpose } else { outer };
        let result = work(self);
        self.cx.frame.mode.purpose = outer;
        result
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
