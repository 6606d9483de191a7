//! Reads a contract off a C function's body, by calling it with live pointers.

use super::evidence::CCall;
use super::{Effort, Engine, Purpose};
use crate::base::symbol::Sym;
use crate::domain::{Lazy, Origin, Ptr, State, Val};
use crate::index::{Ty, TyId};
use crate::ir::BodyId;

/// What one outcome did with a parameter, or with the cell that it points at.
fn effect(after: &State, pointer: Ptr, old: Ptr) -> Option<&'static str> {
    let (block, is_freed) = (&after[pointer.obj], after[old.obj].ended().is_some());
    let now = block.content().as_ptr().map(|now| now.obj);
    Some(match block.content() {
        _ if block.ended().is_some() => "frees parameter",
        _ if block.origin() == Origin::Untracked => "keeps, or passes to code that is not followed, parameter",
        _ if now == Some(old.obj) && is_freed => "frees, and leaves dangling, what is in the cell at parameter",
        _ if now == Some(old.obj) => return None,
        Val::Int(0) if is_freed => "frees and nulls the cell at parameter",
        _ if is_freed => "frees and replaces what is in the cell at parameter",
        _ if now.is_some_and(|now| after.block(now) == old.obj) => "advances the pointer in the cell at parameter",
        _ => "overwrites the cell at parameter",
    })
}

impl Engine<'_> {
    /// `None` if the body turns out to be too much to follow. It then no longer counts as evidence.
    pub(crate) fn describe(&mut self, body: BodyId, symbol: Sym) -> Option<Vec<String>> {
        self.begin(Purpose::Ordinary, Effort::Precise);
        let pointer_to = |to| self.program.intern_ty(Ty::Pointer { mutable: true, to });
        let ty = pointer_to(pointer_to(TyId::UNKNOWN));
        let mut state = State::default();
        let mut params = Vec::new();
        for _ in 0..self.memory.bodies.get(body).params {
            let cell = state.temporary(Lazy::of(ty, true));
            let pointer = self.settle(&mut state, cell).as_ptr()?;
            params.push((pointer, self.settle(&mut state, pointer).as_ptr()?));
        }
        let args = params.iter().map(|param| Val::Ptr(param.0)).collect();
        let outcomes = self.call_c_body(state, &CCall::new(symbol, args), body);
        matches!(self.knowledge(symbol), super::Knowledge::Body(..)).then_some(())?;

        let mut sentences = Vec::new();
        let mut say = |count: usize, what: String| {
            let sentence = format!("It {}{what}.", if count < outcomes.len() { "sometimes " } else { "" });
            sentences.extend((count > 0 && !sentences.contains(&sentence)).then_some(sentence));
        };
        for (index, &(pointer, old)) in params.iter().enumerate() {
            let effects: Vec<_> = outcomes.iter().filter_map(|outcome| effect(&outcome.0, pointer, old)).collect();
            for what in &effects {
                say(effects.iter().filter(|other| *other == what).count(), format!("{what} {}", index + 1));
            }
        }
        let returns_new = |(state, result): &&(State, Val)| {
            result.as_object().is_some_and(|new| state[new].origin() == Origin::Fresh)
        };
        say(outcomes.iter().filter(returns_new).count(), "returns a new allocation".to_owned());
        sentences.extend(sentences.is_empty().then(|| "It only reads its parameters.".to_owned()));
        Some(sentences)
    }
}
