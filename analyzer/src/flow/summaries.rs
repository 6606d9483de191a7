//! The summaries that are kept from one query to the next.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::reads::Stale;
use super::stack::Stack;
use super::summary::{Key, Summary};
use crate::base::id::{Table, ids};
use crate::domain::Detail;

ids!(SummaryId);

/// A hash of a body and its entry state.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Slot(u64);

impl Slot {
    pub(super) fn of(key: &Key) -> Slot {
        Slot(FxBuildHasher.hash_one((key.body, key.entry.fingerprint(Detail::Causes))))
    }
}

struct Stored {
    summary: Rc<Summary>,
    /// How often it has been used again since the last eviction.
    hits: Cell<u32>,
    /// Itself, or once it is evicted the first that has the same husk.
    like: SummaryId,
}

type Ids = SmallVec<[SummaryId; 2]>;

#[derive(Default)]
pub(crate) struct Summaries {
    all: RefCell<Table<SummaryId, Stored>>,
    /// Those that can answer a call. All that one of them rests on is here too, so a query is charged for each once.
    current: RefCell<FxHashMap<Slot, Ids>>,
    /// Their size.
    size: Cell<usize>,
    /// The evicted ones that others are `like`, by a hash of their calls.
    husks: RefCell<FxHashMap<u64, Ids>>,
}

impl Summaries {
    pub(super) fn get(&self, id: SummaryId) -> Rc<Summary> {
        self.all.borrow()[id].summary.clone()
    }

    pub(super) fn find(&self, slot: Slot, key: &Key, stack: &Stack) -> Option<SummaryId> {
        let all = self.all.borrow();
        let id = self.current.borrow().get(&slot)?.iter().copied().find(|&id| all[id].summary.answers(key, stack))?;
        all[id].hits.update(|hits| hits.saturating_add(1));
        Some(id)
    }

    pub(super) fn add(&self, slot: Slot, summary: Summary) -> SummaryId {
        self.size.update(|size| size + summary.size());
        let mut all = self.all.borrow_mut();
        let like = all.next_id();
        let id = all.push(Stored { summary: Rc::new(summary), hits: Cell::new(0), like });
        self.current.borrow_mut().entry(slot).or_default().push(id);
        id
    }

    /// The size of all the summaries that can answer a call.
    #[cfg(test)]
    pub(crate) fn held(&self) -> usize {
        self.size.get()
    }

    /// If the summaries have grown too large, frees all but those that have saved most. No query may be running.
    pub(crate) fn evict_above(&self, size: usize) {
        if self.size.get() <= size {
            return;
        }
        let kept = self.most_useful(size / 2);
        for id in self.retire(|id, _| !kept.contains(&id)) {
            self.reduce_to_husk(id);
        }
    }

    /// Forgets all that followed from an edited body.
    pub(crate) fn forget(&self, stale: &Stale) {
        // Whatever uses a stale summary is forgotten with it, so one empty husk can stand in for them all.
        let mut empty = None;
        for id in self.retire(|_, summary| stale.contains(summary.reads)) {
            let summary = &mut self.all.borrow_mut()[id].summary;
            *summary = empty.get_or_insert_with(|| Rc::new(summary.husk(Default::default()))).clone();
        }
    }

    /// Stops those summaries from answering calls, and gives them in the order in which they were finished.
    fn retire(&self, is_retired: impl Fn(SummaryId, &Summary) -> bool) -> Vec<SummaryId> {
        let (all, mut retired) = (self.all.borrow(), Vec::new());
        self.current.borrow_mut().retain(|_, ids| {
            retired.extend(ids.iter().filter(|&&id| is_retired(id, &all[id].summary)));
            ids.retain(|&mut id| !is_retired(id, &all[id].summary));
            !ids.is_empty()
        });
        self.size.update(|size| size - retired.iter().map(|&id| all[id].summary.size()).sum::<usize>());
        retired.sort_unstable();
        retired
    }

    /// The summaries whose reuse has saved most steps, with all that they rest on, as far as they fit in `room`.
    fn most_useful(&self, mut room: usize) -> FxHashSet<SummaryId> {
        let (all, current) = (self.all.borrow(), self.current.borrow());
        let saved = |id: SummaryId| u64::from(all[id].hits.take()).saturating_mul(all[id].summary.worth());
        let mut useful: Vec<_> = current.values().flatten().map(|&id| (Reverse(saved(id)), id)).collect();
        useful.sort_unstable();
        let mut kept = FxHashSet::default();
        for (_, id) in useful.into_iter().take_while(|found| found.0 != Reverse(0)) {
            let (mut pending, mut added) = (vec![id], Vec::new());
            while let Some(id) = pending.pop() {
                if kept.insert(id) {
                    added.push(id);
                    pending.extend(all[id].summary.calls.followed.iter().map(|call| call.1));
                }
            }
            let Some(left) = room.checked_sub(added.iter().map(|&id| all[id].summary.size()).sum()) else {
                added.iter().for_each(|id| _ = kept.remove(id));
                break;
            };
            room = left;
        }
        kept
    }

    /// Verdicts still refer to who called whom, and to the notes. Most summaries of a body agree in those, so they
    /// share one husk.
    fn reduce_to_husk(&self, id: SummaryId) {
        let mut all = self.all.borrow_mut();
        let old = all[id].summary.clone();
        let calls = old.calls.made_with(|callee| all[callee].like);
        let mut husks = self.husks.borrow_mut();
        let hash = FxBuildHasher.hash_one((old.key.body, old.reads, &calls.followed, calls.notes.len()));
        let alike = husks.entry(hash).or_default();
        let is_same =
            |other: &Summary| (other.key.body, other.reads, &other.calls) == (old.key.body, old.reads, &calls);
        (all[id].summary, all[id].like) = match alike.iter().find(|&&other| is_same(&all[other].summary)) {
            Some(&first) => (all[first].summary.clone(), first),
            None => {
                alike.push(id);
                (Rc::new(old.husk(calls)), id)
            }
        };
    }
}
