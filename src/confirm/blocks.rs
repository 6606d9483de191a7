//! Puts together the faults on one block. To print a freed string is one mistake, and a dozen invalid reads.

use std::collections::HashMap;

use super::matching::Sighting;
use super::{FaultKind, Frame, HeapId};

/// A block, known by where it was allocated and freed. A loop's blocks thus count as one, as they do for a leak.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Block<'a> {
    heap: HeapId,
    /// To lose a block is another mistake than to write past its end.
    is_lost: bool,
    allocated: &'a [Frame],
    freed: &'a [Frame],
}

impl<'a> Block<'a> {
    /// `None` if the address is in no block.
    pub(super) fn of(Sighting { process, fault }: Sighting<'a>) -> Option<Block<'a>> {
        let (allocated, freed) = (&fault.allocated[..], &fault.freed[..]);
        let block = Block { heap: process.heap, is_lost: fault.kind == FaultKind::Leak, allocated, freed };
        (!allocated.is_empty() || !freed.is_empty()).then_some(block)
    }
}

/// The faults on one block, which are shown as one.
pub(super) struct Group<'a> {
    pub(super) first: Sighting<'a>,
    pub(super) others: Vec<Sighting<'a>>,
}

/// The groups, in the order of their first faults.
pub(super) fn group<'a>(sightings: impl IntoIterator<Item = Sighting<'a>>) -> Vec<Group<'a>> {
    let (mut groups, mut positions) = (Vec::<Group<'a>>::new(), HashMap::new());
    for sighting in sightings {
        let new = groups.len();
        match Block::of(sighting).map_or(new, |block| *positions.entry(block).or_insert(new)) {
            position if position == new => groups.push(Group { first: sighting, others: Vec::new() }),
            position => groups[position].others.push(sighting),
        }
    }
    groups
}
