//! How much of one value is followed.

/// References and `Deref`s followed in a row, since memory that is cast can point at itself. What lies further is
/// unknown.
pub(crate) const INDIRECTIONS: usize = 16;

/// Parts of one value that is copied. A larger value stops being tracked.
pub(crate) const COPIED_PARTS: usize = 512;

/// Fields inside fields in which a pointer is looked for when a cell is written. A deeper one is overwritten
/// unnoticed.
pub(crate) const FIELD_DEPTH: usize = 8;

/// Pointers that one write is seen to displace. Later ones are overwritten unnoticed.
pub(crate) const HELD_POINTERS: usize = 32;

/// Pointers between an owner and a cell that its `Drop` frees. A cell further away is not taken to be finalised.
pub(crate) const OWNER_DISTANCE: usize = 3;

/// Writes to the caller's cells that one state remembers. The caller does not hear of later ones.
pub(crate) const LATENT_WRITES: usize = 8;

/// Fields inside fields in which C is expected to write numbers. Deeper numbers keep their values.
pub(crate) const WRITTEN_NUMBER_DEPTH: usize = 3;

/// Elements of a list that are followed one by one. Past it they stop being tracked. A loop does not get there,
/// since it folds its elements into samples.
pub(crate) const SLOTS: usize = 23;

/// The same for a list that is given no owner.
pub(crate) const PLAIN_SLOTS: usize = 4;

/// Elements that a loop adds to a list before they are folded, where states are joined. Where paths are kept apart
/// it is `SEPARATE_COUNT`.
pub(crate) const JOINED_ELEMENTS: usize = 2;

/// Kinds of element among those that one list has folded. Elements of a further kind stop being tracked.
pub(crate) const SAMPLES: usize = 3;

/// Fields inside fields by which the keys of a map are compared. Keys that differ only deeper may be equal.
pub(crate) const KEY_DEPTH: usize = 3;

/// Fields and pointers through which a value shows its type arguments. A deeper one is unknown.
pub(crate) const SHOWN_TYPE_DEPTH: usize = 6;

/// Elements that an unknown index is tried at, one path each. On the path where it is higher, the list's elements
/// stop being tracked.
pub(crate) const TRIED_ELEMENTS: usize = 4;

/// The count of an `Rc` or an `Arc`. A higher count is unknown, and never reaches zero.
pub(crate) const RC_COUNT: i64 = 24;

/// References that C counts on one value, beyond the first. A value with more stops being tracked.
pub(crate) const EXTRA_REFS: u8 = 8;

/// Results remembered about one value, of which a `match` can make hundreds. A later comparison can go both ways
/// each time.
pub(crate) const COMPARISONS: usize = 16;

/// Types inside types that are searched for one that is not `Copy`. Past it, an owner that a closure captures stops
/// being tracked.
pub(crate) const COPY_TYPE_DEPTH: usize = 4;

/// Structs inside structs that are searched for a volatile or a `Cell`. A deeper one is taken not to be there.
pub(crate) const PART_DEPTH: usize = 3;

/// Numbers in a block that a `Drop` changes, and that are tried as its reference count. A later one is an ordinary number.
pub(crate) const TRIED_COUNTS: usize = 4;
