//! What each type's `Drop` says: which fields it frees, and which unknown C functions it frees with.

use rustc_hash::{FxHashMap, FxHashSet};

use super::overwrite::Writer;
use super::{Effort, Engine, Purpose};
use crate::base::symbol::Sym;
use crate::domain::{Lazy, Origin, State, UNIQUE, Val};
use crate::foreign::CUse;
use crate::index::{AdtId, FnId, Ty};
use crate::ir::PointerKind;

#[derive(Default, PartialEq)]
pub(super) struct Owners {
    destructors: FxHashMap<Sym, CUse>,
    /// The destructors that a `Drop` passes more than one of its pointers to.
    with_rivals: FxHashSet<Sym>,
    /// The fields whose pointers a `Drop` leaves alone.
    spared: FxHashSet<(AdtId, Sym)>,
}

impl Owners {
    pub(super) fn learn(&mut self, call: CUse) {
        self.destructors.entry(call.symbol).or_insert(call);
    }

    pub(super) fn destructor(&self, symbol: Sym) -> Option<CUse> {
        self.destructors.get(&symbol).copied()
    }

    pub(super) fn note_rivals(&mut self, symbol: Sym, candidates: usize) {
        self.with_rivals.extend((candidates > 1).then_some(symbol));
    }

    pub(super) fn has_rivals(&self, symbol: Sym) -> bool {
        self.with_rivals.contains(&symbol)
    }
}

impl Engine<'_> {
    pub(super) fn may_finalise(&self, adt: AdtId, field: Sym) -> bool {
        self.is_learning() || !self.memory.owners.spared.contains(&(adt, field))
    }

    /// How a `Drop` uses the function, if that is what makes it an assumed destructor.
    pub(crate) fn assumed_destructor(&self, symbol: Sym) -> Option<CUse> {
        self.memory.owners.destructor(symbol)
    }

    /// Studies every `Drop`, which comes before any verdict. Says whether that changed anything, in
    /// which case the earlier summaries are forgotten.
    pub(crate) fn study_owners(&mut self) -> bool {
        let before = std::mem::take(&mut self.memory.owners);
        self.memory.known.retain(|key, _| !matches!(key.1.purpose, Purpose::Learning(_)));
        for (adt, data) in self.program.adts.iter().filter(|&(adt, _)| !self.program.is_model(adt)) {
            // An internal error here comes again, and is reported, when the `Drop` is an entry point.
            let _ =
                data.drop.map(|drop| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.study(adt, drop))));
        }
        let has_changed = before != self.memory.owners;
        if has_changed {
            self.memory.known.clear();
            self.memory.shapes.clear();
        }
        has_changed
    }

    /// Runs the type's `Drop` on a value whose every pointer is live.
    fn study(&mut self, adt: AdtId, drop: FnId) {
        self.begin(Purpose::Learning(adt), Effort::Quick);
        let mut state = State::default();
        let owner = state.temporary(Lazy::of(self.program.intern_ty(Ty::Adt(adt, Default::default())), true));
        let mut fields = Vec::new();
        if let Val::Agg(agg) = self.settle(&mut state, owner) {
            for &(name, _) in &agg.fields {
                let (cell, mut held) = (self.layout.child(owner, name), Vec::new());
                self.held(&mut state, cell, Writer::Rust, &mut held);
                fields.push((name, held));
            }
        }
        let outcomes = self.call_function(state, drop, vec![owner.with(UNIQUE)], None);
        for (name, held) in fields {
            let is_spared = |state: &State| {
                let mut objects = held.iter().map(|held| (held.1.kind, &state[held.1.obj]));
                objects.all(|(kind, object)| {
                    // A number that is computed with is a count or a flag.
                    (object.origin() == Origin::FromCaller || kind == PointerKind::Number)
                        && object.ended().is_none()
                        && object.suspicion().is_none()
                        && !object.is_shared()
                        && !(object.is_inline_value()
                            && object.content().any_object(&|part| state[part].ended().is_some()))
                })
            };
            if !held.is_empty() && !outcomes.is_empty() && outcomes.iter().all(|outcome| is_spared(&outcome.0)) {
                self.memory.owners.spared.insert((adt, name));
            }
        }
        for (mut state, _) in outcomes {
            self.collect(&mut state);
        }
    }
}
