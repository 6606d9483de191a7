//! The operations, and what they take besides registers.

use smallvec::SmallVec;

use super::{BodyId, Depth, Operator, Reg};
use crate::base::symbol::Sym;
use crate::index::{AdtId, FnId, TyId};

pub(crate) enum Op {
    Const(Const),
    Copy(Reg),
    /// Makes a cell that holds the value, and gives its address.
    Declare {
        value: Reg,
        is_temporary: bool,
    },
    /// From the address of a place to that of a part of it, or of what it points at.
    Project(Reg, Projection),
    /// `&place` or `&raw mut place`: turns the address of a place into a value.
    Borrow(Reg, PointerKind),
    Load(Reg, Access),
    /// Drops what the cell holds, and puts the value there.
    Store {
        cell: Reg,
        value: Reg,
    },
    Cast {
        value: Reg,
        to: TyId,
        is_explicit: bool,
    },
    Convert {
        value: Reg,
        to: TyId,
        how: Conversion,
    },
    Binary(Operator, Reg, Reg),
    /// Whether the list at this address has `count` elements, or with `or_more` at least so many.
    HasLength {
        list: Reg,
        count: usize,
        or_more: bool,
    },
    /// For a closure, the fields are the addresses of the variables that it mentions.
    Build {
        shape: AggKind,
        fields: Vec<(Sym, Reg)>,
        rest: Option<Reg>,
    },
    Call {
        callee: Callee,
        args: SmallVec<[Reg; 4]>,
    },
    /// C is about to raise, or may be, the reference count in `count`, which is a field of `value`.
    Retain {
        value: Reg,
        count: Reg,
    },
    /// C is about to lower such a count. If its value is not known, it is taken to be the number of
    /// references in sight.
    Release {
        value: Reg,
        count: Reg,
    },
    /// `+=` and its like, which a type may define for itself.
    Update {
        operator: Operator,
        cell: Reg,
        value: Reg,
    },
    /// Drops what the cell holds, and ends the cell. It does nothing on a path that never declared the
    /// cell, such as that of `#[cfg(unix)] let file = …;` on Windows.
    Drop(Reg),
    /// Drops every cell of the scopes that are at least this deep, innermost and last first.
    DropFrom(Depth),
}

impl Op {
    /// The registers that the operation reads. A drop does not count: a cell that has something to drop
    /// is kept until its scope ends, whatever its last use.
    pub(crate) fn reads(&self, mut each: impl FnMut(Reg)) {
        match self {
            Op::Const(_) | Op::Drop(_) | Op::DropFrom(_) => {}
            &(Op::Project(a, Projection::Index(b))
            | Op::Store { cell: a, value: b }
            | Op::Binary(_, a, b)
            | Op::Update { cell: a, value: b, .. }
            | Op::Release { value: a, count: b, .. }
            | Op::Retain { value: a, count: b }) => {
                [a, b].into_iter().for_each(each);
            }
            &(Op::Copy(reg)
            | Op::Declare { value: reg, .. }
            | Op::Project(reg, _)
            | Op::Borrow(reg, _)
            | Op::Load(reg, _)
            | Op::Convert { value: reg, .. }
            | Op::HasLength { list: reg, .. }
            | Op::Cast { value: reg, .. }) => each(reg),
            Op::Build { fields, rest, .. } => fields.iter().map(|field| field.1).chain(*rest).for_each(each),
            Op::Call { callee, args } => {
                if let Callee::Value(reg) = callee {
                    each(*reg);
                }
                args.iter().copied().for_each(each);
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Conversion {
    From,
    Into,
    /// `From` on the error inside a `Result` that has failed, as `?` does it.
    Error,
    Transmute,
    /// From a boxed closure to a `Box<dyn FnOnce()>`.
    ToFnOnce,
    /// None at all: the value is a `Box` that `from_raw` has made of a pointer to this type.
    Rebuilt,
    /// None either: the value is a pointer to `c_void`, of which an `Rc` or an `Arc` is about to be rebuilt.
    Erased,
}

#[derive(Clone, Copy)]
pub(crate) enum Const {
    Int(i64),
    /// A string literal.
    Text(Sym),
    /// A constant that is known only by its name, such as `Ordering::Less`, or `EINVAL` in C.
    Named(Sym),
    /// An item of a crate that is not read. It may be a constant, as `libc::EINVAL` is, or a C function.
    External(Sym),
    Function(Target),
    /// The address of a static that is followed.
    Static(FnId),
    /// That of any other, and its type.
    Global(TyId),
    Unknown,
    Nothing,
}

#[derive(Clone, Copy)]
pub(crate) enum Projection {
    /// Goes through references and `Deref` until there is such a field.
    Field(Sym),
    Index(Reg),
    /// The element of a tuple or a list that has this many after it.
    FromEnd(usize),
    /// The `rest @ ..` of a slice pattern, which has this many elements on each side.
    Subslice {
        before: usize,
        after: usize,
    },
    /// From a closure's own address to that of a variable that it has captured.
    Capture(Sym),
    /// A reference to the place if it holds an array, and otherwise the place. Before edition 2021,
    /// `array.into_iter()` means `(&array).into_iter()`.
    BorrowedIfArray,
    Deref,
    /// Goes through references, as `let (a, b) = &pair` does. The address remembers that it has, so that
    /// `Access::Bind` then borrows `a` and does not move it.
    Peel,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// Moves the value out if it has anything to drop, and copies it otherwise.
    Take,
    /// Looks at the value without moving it.
    Peek,
    /// As `Take` and `Peek`, but gives a reference if the pattern has gone through one.
    Bind,
    BindForGuard,
    /// Empties a cell in which an operand has waited, as `a` does in `f(a, b?)` so that the `?` can drop
    /// it. The program wrote no move here, so none is recorded.
    Resume,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PointerKind {
    /// The address of a place, which only a register holds.
    Place,
    Reference {
        mutable: bool,
    },
    Raw {
        mutable: bool,
    },
    /// An unknown integer. It has an identity, as a pointer has, because it may be a handle such as a
    /// file descriptor.
    Number,
    /// A value whose type does not say what it is. It may be a handle or an inline C struct.
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AggKind {
    Adt(AdtId, u16),
    Tuple,
    List,
    Closure(BodyId),
    /// A closure that is used up by being called.
    Once(BodyId),
    /// A call that has not started: a function or a closure, and a tuple of its arguments.
    Deferred,
    /// Stands for the place that its one field refers to. A closure holds one for a variable that it
    /// borrows, and a subslice one for each element.
    Alias,
    /// In a list, one element that stands for one or more like it.
    Many,
    /// In a list with such elements, one that was taken from among them, and the index that found it.
    Placed,
}

impl AggKind {
    /// Whether a value of this shape can be called.
    pub(crate) fn is_code(self) -> bool {
        matches!(self, AggKind::Closure(_) | AggKind::Once(_) | AggKind::Deferred)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Callee {
    Target(Target),
    Value(Reg),
    /// The first argument is the address of the receiver.
    Method(Sym),
}

/// Something that can be called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Function(FnId),
    /// A C function known only by its name: a call from C, or `sys::close(…)` when `sys` was not read.
    Symbol(Sym),
    Constructor(AdtId, u16),
    /// `Type::name` where several impls have that name, as with `Handle::from`. The arguments choose.
    Member(AdtId, Sym),
    /// `Trait::name(…)`. The first argument's type chooses the impl. Where it cannot, as in
    /// `Default::default()`, the type given here does.
    Dynamic(Sym, Option<AdtId>),
    /// `T::name` as a value, once it is known what `T` is.
    Typed(TyId, Sym),
    /// `Self::name` in a trait, or in an impl for every type.
    OwnMember(Sym),
    /// Rust code that the analysis cannot see.
    Unseen,
}
