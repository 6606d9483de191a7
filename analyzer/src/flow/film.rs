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

impl Film {
    /// The shots, first to last.
    pub(super) fn shots(&self) -> Vec<&Shot> {
        let mut shots: Vec<_> = std::iter::successors(self.0.as_deref(), |shot| shot.state.film.0.as_deref()).collect();
        shots.reverse();
        shots
    }
}

/// Each shot owns the one before it, so a derived drop would recurse as deep as the path is long.
impl Drop for Shot {
    fn drop(&mut self) {
        let mut earlier = self.state.film.0.take();
        while let Some(mut shot) = earlier.and_then(Rc::into_inner) {
            earlier = shot.state.film.0.take();
        }
    }
}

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
