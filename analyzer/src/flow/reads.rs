//! Which functions' bodies each kept result rests on, so that an edit forgets those results and no others.
//!
//! A summary, the states of a type and a verdict are each computed inside [`Reads::trace`]. Whatever runs a body or
//! takes a result from a cache in the meantime is noted. That includes work which is given up, and trials with a cache of
//! their own.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::base::id::{Id, Interner, ids};
use crate::index::{AdtId, FnId, Outline, Program};

ids! {
    /// All that one result has read. Results that have read the same share it.
    ReadsId
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Read {
    /// The body of the function, or of a closure in it.
    Body(FnId),
    /// Which bodies name the type.
    Mentions(AdtId),
    Result(ReadsId),
}

#[derive(Default)]
pub(crate) struct Reads {
    all: RefCell<Interner<ReadsId, Rc<[Read]>>>,
    /// What the results that are under way have read so far, the innermost's last.
    open: RefCell<Vec<Read>>,
}

/// For each [`ReadsId`], whether an edit has changed any of it.
pub(crate) struct Stale(Vec<bool>);

impl Stale {
    pub(crate) fn contains(&self, reads: ReadsId) -> bool {
        self.0[reads.index()]
    }
}

impl Reads {
    pub(crate) fn note(&self, read: Read) {
        self.open.borrow_mut().push(read);
    }

    /// What `work` gives, and what it has read. If it unwinds, that counts for the result around it.
    pub(crate) fn trace<T>(&self, work: impl FnOnce() -> T) -> (T, ReadsId) {
        let start = self.open.borrow().len();
        let result = work();
        let mut own = self.open.borrow_mut().split_off(start);
        own.sort_unstable();
        own.dedup();
        let id = self.all.borrow_mut().intern(own.into());
        self.note(Read::Result(id));
        (result, id)
    }

    /// The function has a new body. No result may be under way.
    pub(crate) fn after_edit(&self, program: &Program, edited: FnId) -> Stale {
        self.open.take();
        let (all, mut stale) = (self.all.borrow(), Stale(Vec::new()));
        // A result is finished after those that it uses, so one pass is enough.
        for id in (0..all.len()).map(ReadsId::new) {
            stale.0.push(all[id].iter().any(|read| match *read {
                Read::Body(function) => function == edited,
                // If the old body named it and was run for that, it has been read.
                Read::Mentions(adt) => Outline::of(program, edited).body_mentions(adt),
                Read::Result(inner) => stale.contains(inner),
            }));
        }
        stale
    }
}

/// Results that are computed when they are first asked for, and kept until what they have read changes.
pub(crate) struct Memo<K, V>(RefCell<FxHashMap<K, (V, ReadsId)>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(RefCell::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    /// `compute` may ask for other keys.
    pub(crate) fn get(&self, reads: &Reads, key: K, compute: impl FnOnce() -> V) -> V {
        if let Some((value, id)) = self.0.borrow().get(&key) {
            reads.note(Read::Result(*id));
            return value.clone();
        }
        let (value, id) = reads.trace(compute);
        self.0.borrow_mut().insert(key, (value.clone(), id));
        value
    }

    pub(crate) fn forget(&mut self, stale: &Stale) {
        self.0.get_mut().retain(|_, known| !stale.contains(known.1));
    }
}
