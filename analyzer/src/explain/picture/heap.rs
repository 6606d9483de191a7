//! The whole heap at a moment of the recording.
//!
//! A snapshot holds only what its own frame can reach and still needs. The callers' objects, and the
//! variables that are in scope but will not be read again, are carried over from earlier snapshots.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::timeline::Timeline;
use crate::base::files::Span;
use crate::base::symbol::Sym;
use crate::domain::{Object, Origin, Serial, Snapshot, State, Val};
use crate::flow::Environment;
use crate::ir::{BodyId, Callee, Op, Reg};

#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub(super) name: Span,
    pub(super) cell: Serial,
}

#[derive(Default)]
struct Scope {
    body: Option<BodyId>,
    variables: BTreeMap<Reg, Variable>,
}

/// An object as it was last seen, with the state that its pointers refer to.
pub(super) struct LastSeen<'f> {
    pub(super) object: &'f Object,
    pub(super) state: &'f State,
    /// Where it came from, as the snapshot that first had it says.
    pub(super) origin: String,
    /// The path to a part of it that has been moved into a call since.
    pub(super) moved: Option<Rc<[Sym]>>,
}

pub(super) struct WholeHeap<'f> {
    pub(super) env: &'f Environment<'f>,
    pub(super) timeline: &'f Timeline<'f>,
    next: usize,
    pub(super) objects: FxHashMap<Serial, LastSeen<'f>>,
    /// By depth.
    scopes: Vec<Scope>,
}

impl<'f> WholeHeap<'f> {
    pub(super) fn new(env: &'f Environment<'f>, timeline: &'f Timeline<'f>) -> WholeHeap<'f> {
        WholeHeap { env, timeline, next: 0, objects: FxHashMap::default(), scopes: Vec::new() }
    }

    pub(super) fn advance_to(&mut self, last: usize) {
        while self.next <= last {
            let snapshot = self.timeline.snapshots[self.next];
            self.see_move(snapshot);
            self.see_objects(&snapshot.state);
            self.see_variables(snapshot);
            self.next += 1;
        }
    }

    /// The variables of the frames down to `depth`, outermost first.
    pub(super) fn variables(&self, depth: usize) -> impl Iterator<Item = Variable> {
        self.scopes.iter().take(depth.saturating_add(1)).flat_map(|scope| scope.variables.values().copied())
    }

    /// A method that takes `self` empties its receiver as it is called, which no snapshot of the caller's shows.
    fn see_move(&mut self, snapshot: &Snapshot) -> Option<()> {
        let env = self.env;
        let caller = self.timeline.snapshots[self.next.checked_sub(1)?];
        let takes_owner =
            matches!(snapshot.state.regs().first(), Some((_, first @ Val::Agg(_))) if env.layout.has_glue(first));
        let call = self
            .timeline
            .operation(self.next, caller.depth)
            .filter(|_| takes_owner && caller.depth < snapshot.depth)?;
        let body = env.bodies.get(caller.body?);
        let mut instrs = body.blocks.iter().flat_map(|(_, block)| &block.instrs);
        let receiver = instrs.find_map(|instr| match &instr.op {
            Op::Call { callee: Callee::Method(..), args } if instr.written.span == call => {
                caller.state.reg(args[0]).as_ptr()
            }
            _ => None,
        })?;
        let seen = self.objects.get_mut(&caller.state[receiver.obj].serial())?;
        seen.moved = Some(env.layout.paths.fields(receiver.path));
        Some(())
    }

    fn see_objects(&mut self, state: &'f State) {
        for (_, object) in state.objects() {
            let origin = self.objects.remove(&object.serial()).map_or_else(|| self.origin(object), |seen| seen.origin);
            self.objects.insert(object.serial(), LastSeen { object, state, origin, moved: None });
        }
    }

    fn origin(&self, object: &Object) -> String {
        let call = self.env.sites.chain(object.history().made).filter_map(|point| point.c).last();
        let maker = call.map(|call| self.env.program.symbols.text(call.symbol));
        match (object.origin(), maker) {
            (Origin::Lent, Some(maker)) => format!("lent by {maker}"),
            (_, Some(maker)) => format!("from {maker}"),
            (Origin::Lent, None) => "borrowed".to_owned(),
            (Origin::Literal, _) => "a literal".to_owned(),
            (Origin::Runtime, _) => "runtime storage".to_owned(),
            (Origin::Variable | Origin::Temporary, _) => "on the stack".to_owned(),
            (Origin::FromCaller, _) => "from the caller".to_owned(),
            (Origin::Fresh | Origin::Foreign, _) => "allocated".to_owned(),
            (Origin::Global | Origin::Untracked, _) => "some value".to_owned(),
        }
    }

    fn see_variables(&mut self, snapshot: &Snapshot) {
        self.scopes.resize_with(snapshot.depth + 1, Scope::default);
        let scope = &mut self.scopes[snapshot.depth];
        if scope.body != snapshot.body {
            *scope = Scope { body: snapshot.body, ..Scope::default() };
        }
        let Some(body) = snapshot.body.map(|body| self.env.bodies.get(body)) else { return };
        let regs = snapshot.state.regs();
        // The end of a variable's scope takes its register, and has its name for a subject.
        let is_held = |reg: &Reg| regs.binary_search_by_key(reg, |entry| entry.0).is_ok();
        scope.variables.retain(|reg, variable| variable.name != snapshot.written.subject || is_held(reg));
        for (reg, value) in regs {
            let name = body.regs[*reg].cell.filter(|name| !self.env.program.is_model_file(name.file));
            let Some((name, obj)) = name.zip(value.as_object()) else { continue };
            let cell = snapshot.state[obj].serial();
            if scope.variables.insert(*reg, Variable { name, cell }).is_some_and(|old| old.cell != cell) {
                // A loop has come round, or the function was called again: later variables are gone.
                scope.variables.retain(|other, _| other <= reg);
            }
        }
    }
}
