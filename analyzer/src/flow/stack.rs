//! The bodies that are running. Recursion is cut off by how often a body is among them.

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use crate::base::id::Id;
use crate::ir::BodyId;

#[derive(Default)]
pub(crate) struct Stack {
    counts: FxHashMap<BodyId, u32>,
    running: RoaringBitmap,
    depth: usize,
}

impl Stack {
    pub(crate) fn push(&mut self, body: BodyId) {
        *self.counts.entry(body).or_default() += 1;
        self.running.insert(body.index() as u32);
        self.depth += 1;
    }

    pub(crate) fn pop(&mut self, body: BodyId) {
        let count = self.counts.entry(body).or_default();
        *count -= 1;
        if *count == 0 {
            self.running.remove(body.index() as u32);
        }
        self.depth -= 1;
    }

    pub(crate) fn depth(&self) -> usize {
        self.depth
    }

    pub(crate) fn count(&self, body: BodyId) -> u32 {
        self.counts.get(&body).copied().unwrap_or(0)
    }

    /// How often each of `bodies` is running, without those that are not. A summary whose code asked about only
    /// these bodies is valid on any stack that gives the same answer.
    pub(crate) fn counts_of(&self, bodies: &RoaringBitmap) -> Vec<(BodyId, u32)> {
        if self.running.is_disjoint(bodies) {
            return Vec::new();
        }
        (&self.running & bodies)
            .iter()
            .map(|index| BodyId::new(index as usize))
            .map(|body| (body, self.count(body)))
            .collect()
    }
}
