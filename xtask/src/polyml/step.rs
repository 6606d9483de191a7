//! The operations that both runtimes have. Every cell is one pointer wide.

/// How many variables a sequence has. They are its only roots.
pub(super) const ROOTS: usize = 6;

/// One of the variables.
#[derive(Clone, Copy)]
pub(super) struct Root(pub(super) usize);

pub(super) struct Step {
    pub(super) action: Action,
    /// Whether the roots reach a cycle of stored addresses when the step begins.
    pub(super) has_cycle: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    Bind(Root, Expression),
    Release(Root),
    /// Copies one word into the root's cell.
    Assign(Root, Expression),
    /// Copies a struct of two words.
    AssignPair {
        to: Root,
        from: Root,
    },
    /// Overwrites the cell with a new value from C.
    Set(Root),
    SetFinal(Root, Function),
    PassValue(Root, Function),
    PassAddress(Root, Function),
}

#[derive(Clone, Copy)]
pub(super) enum Expression {
    /// A cell that holds a new value from C.
    New,
    /// A cell that points at four words of C's own memory.
    Cells,
    /// So many null words.
    Alloc(usize),
    Text,
    Same(Root),
    Address(Root),
    Deref(Root),
    Offset(Root, isize),
}

/// A function of the probe that takes one pointer.
#[derive(Clone, Copy)]
pub(super) enum Function {
    Free,
    OtherFree,
    Use,
    Peek,
    Out,
    Dup,
    Renew,
    Clear,
    Advance,
}

impl Function {
    pub(super) fn symbol(self) -> &'static str {
        match self {
            Self::Free => "probe_free",
            Self::OtherFree => "probe_other_free",
            Self::Use => "probe_use",
            Self::Peek => "probe_peek",
            Self::Out => "probe_out",
            Self::Dup => "probe_dup",
            Self::Renew => "probe_renew",
            Self::Clear => "probe_clear",
            Self::Advance => "probe_advance",
        }
    }
}
