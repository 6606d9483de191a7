//! Records the states along a path, so that a fault can be drawn.

use std::rc::Rc;

use super::Engine;
use super::state::State;
use crate::ir::{BodyId, Written};

/// A state just after an operation, and the shots before it on the same path.
pub(super) struct Shot {
    pub(super) body: Option<BodyId>,
    pub(super) written: Written,
    /// How many calls deep the body is.
    pub(super) depth: usize,
    /// It holds only what the body's arguments reach. Serial numbers tell its objects from others'.
    pub(super) state: State,
}

/// The last shot of a path, if the engine is filming.
#[derive(Clone, Default)]
pub(super) struct Film(pub(super) Option<Rc<Shot>>);

impl std::fmt::Debug for Film {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Film")
    }
}

impl Engine<'_> {
    pub(super) fn shoot(&mut self, state: &mut State) {
        let Some(serial) = &mut self.filming else { return };
        for object in state.heap.values_mut().filter(|object| object.serial == 0) {
            *serial += 1;
            object.serial = *serial;
        }
        let shot = Shot { body: self.frame.body, written: self.frame.written, depth: self.depth, state: state.clone() };
        state.film = Film(Some(Rc::new(shot)));
    }
}
