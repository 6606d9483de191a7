//! How many paths through a function are told apart.

/// The highest exact sum where states are joined. Past it a counter is only known to be higher, which is what ends
/// a loop.
pub(crate) const JOINED_COUNT: i64 = 1;

/// The same where paths are kept apart.
pub(crate) const SEPARATE_COUNT: i64 = 8;

/// States at one point of a run that joins them. Later ones are joined by force, or must show something new.
pub(crate) const JOINED_STATES: usize = 8;

/// The same in a body where a forced join would part an owner from a copy of its pointer. Past it, a use of the copy
/// after the drop can be missed. Test: `shortcuts/copies_of_many_owners`.
pub(crate) const UNSEVERED_STATES: usize = 64;

/// States at one point of a run that keeps them apart. Later ones must show something new.
pub(crate) const SEPARATE_STATES: usize = 128;

/// Times that such a run comes back to a point, before a state must show something new.
pub(crate) const SEPARATE_VISITS: usize = 24;

/// States at one point that differ only in where a value was freed. Further places are not reported.
pub(crate) const ALIKE_STATES: usize = 4;

/// States at one point of the last resort, which is reported as a skip.
pub(crate) const NARROW_STATES: usize = 2;

/// Pointers followed to see whether a join may forget a value. Past it the states stay apart.
pub(crate) const JOIN_DEPTH: usize = 4;

/// How far from a variable a place can be and still make a state new. This ends a walk along a linked list.
pub(crate) const NOVELTY_DISTANCE: u32 = 12;

/// What a step through C's memory counts for in that distance. Any other counts for one.
pub(crate) const NOVELTY_FOREIGN_STEP: u32 = 4;

/// Rounds of a loop in which a freed or displaced value makes a state new. It is above `SEPARATE_COUNT`, so that a
/// fault from the first round of `for _ in 0..8` gets out of the loop.
pub(crate) const NOVELTY_ROUNDS: usize = 10;
