//! The intermediate form: a control-flow graph over a dozen operations, for Rust and C alike.
//!
//! Registers hold values. A variable is a cell, and its register holds the cell's address.

mod intrinsic;
mod lookup;
pub(crate) mod print;
mod semantics;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::files::Span;
use crate::base::id::{Table, ids};
use crate::base::limits::Refusal;
use crate::base::symbol::Sym;
use crate::index::{AdtId, FnId, TyId};
use crate::syntax::rust::cfg::CfgId;

pub(crate) use crate::base::bounds::LONGEST_LIST;
pub(crate) use intrinsic::{Intrinsic, ListIntrinsic};
pub(crate) use lookup::Holder;
pub(crate) use semantics::Semantics;

ids!(BodyId, BlockId, Reg);

/// The nesting of a drop scope. A function's parameters are at 0, and each scope inside is one deeper.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Depth(pub(crate) u32);

/// What a body is the code of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Function(FnId),
    /// A closure in this function. Its first parameter is the address of its captures.
    Closure(FnId),
    C(Sym),
}

impl Source {
    /// The Rust function that the code is written in.
    pub(crate) fn function(self) -> Option<FnId> {
        match self {
            Source::Function(id) | Source::Closure(id) => Some(id),
            Source::C(_) => None,
        }
    }
}

pub(crate) struct Body {
    pub(crate) source: Source,
    /// The first registers hold the arguments.
    pub(crate) params: usize,
    /// In source order, so that only a loop jumps backwards. The first is the entry.
    pub(crate) blocks: Table<BlockId, Block>,
    pub(crate) regs: Table<Reg, RegInfo>,
    /// The parts of the source that are missing from this body.
    pub(crate) refusals: Vec<(Span, Refusal)>,
    pub(crate) captures: Captures,
    /// Whether it has a call such as `unsafe { close(fd) }`, where `close` is a variable and may be any C function.
    pub(crate) has_unsafe_value_call: bool,
    /// By the register that gets the result of the call, or the function as a value.
    pub(crate) hints: FxHashMap<Reg, Hints>,
    /// Whether its hints, or those of a closure in it, mention a type parameter.
    pub(crate) is_generic: bool,
}

/// What the text around a call says of its types, in terms of the caller's type parameters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Hints {
    /// The name of what is called.
    pub(crate) callee: Sym,
    /// The type in front of `::name`, or that of the receiver.
    pub(crate) owner: TyId,
    /// What `::<A, B>` gives, as a tuple.
    pub(crate) arguments: TyId,
    pub(crate) result: TyId,
}

impl Hints {
    pub(crate) fn types(self) -> [TyId; 3] {
        [self.owner, self.arguments, self.result]
    }
}

/// How a closure gets at the variables around it.
#[derive(Default)]
pub(crate) struct Captures {
    pub(crate) is_move: bool,
    pub(crate) is_async: bool,
    /// From edition 2021, a closure captures only the fields that it uses.
    pub(crate) is_by_field: bool,
    /// By the name that `Projection::Capture` has for the variable.
    pub(crate) uses: FxHashMap<Sym, Vec<Use>>,
}

/// Something that a closure does with a place inside a captured variable.
#[derive(PartialEq, Eq)]
pub(crate) struct Use {
    pub(crate) path: SmallVec<[Step; 2]>,
    pub(crate) usage: Usage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Step {
    Field(Sym),
    FromEnd(usize),
    Subslice,
    Index,
    Deref,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Usage {
    /// Reads it, or borrows it to read.
    Looks,
    Borrows,
    /// Moves or copies it.
    Takes,
    /// Calls this method, which may take `self` by value.
    Method(Sym),
    /// Calls it, which uses up an `FnOnce`.
    Calls,
}

pub(crate) struct RegInfo {
    /// The first block that sets the register.
    pub(crate) first_set: BlockId,
    /// The last block that can read it.
    pub(crate) last_use: BlockId,
    /// For a cell that is dropped when its scope ends: its name, or the expression that filled it.
    pub(crate) cell: Option<Span>,
    /// The depth of that scope.
    pub(crate) depth: Depth,
}

pub(crate) struct Block {
    pub(crate) instrs: Vec<Instr>,
    pub(crate) exit: Exit,
    /// The condition or pattern that the exit tests, or the `?`, `return`, `break` or `continue` that it is.
    pub(crate) turn: Option<Span>,
    /// Whether this block or a later one jumps to it.
    pub(crate) is_loop_head: bool,
}

/// Where an operation was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Written {
    pub(crate) span: Span,
    /// What the operation acts on: a receiver, an assigned place or a variable.
    pub(crate) subject: Span,
    /// Code from a macro has two places, and this is the one that `span` is not. For `m!()` in a body,
    /// `span` is the invocation. For a whole function that a macro made, `span` is in the definition.
    pub(crate) aside: Option<Span>,
}

impl Written {
    pub(crate) fn at(span: Span) -> Written {
        Written { span, subject: span, aside: None }
    }
}

pub(crate) struct Instr {
    pub(crate) dest: Reg,
    pub(crate) op: Op,
    pub(crate) written: Written,
}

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

#[derive(Clone, Copy)]
pub(crate) enum Conversion {
    From,
    Into,
    /// `From` on the error inside a `Result` that has failed, as `?` does it.
    Error,
    Transmute,
    /// From a boxed closure to a `Box<dyn FnOnce()>`.
    ToFnOnce,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    /// `!` and `-`, of the left operand. The right one is 0.
    Not,
    Neg,
}

impl Operator {
    /// The method of `std::ops` that the operator stands for.
    pub(crate) fn method(self) -> &'static str {
        match self {
            Operator::Eq => "eq",
            Operator::Ne => "ne",
            Operator::Lt => "lt",
            Operator::Le => "le",
            Operator::Gt => "gt",
            Operator::Ge => "ge",
            Operator::Add => "add",
            Operator::Sub => "sub",
            Operator::Mul => "mul",
            Operator::Div => "div",
            Operator::Rem => "rem",
            Operator::And => "bitand",
            Operator::Or => "bitor",
            Operator::Xor => "bitxor",
            Operator::Shl => "shl",
            Operator::Shr => "shr",
            Operator::Not => "not",
            Operator::Neg => "neg",
        }
    }

    /// The same for `+=` and its like.
    pub(crate) fn assigning_method(self) -> String {
        format!("{}_assign", self.method())
    }

    pub(crate) fn from_text(text: &[u8]) -> Option<Operator> {
        Some(match text {
            b"==" => Operator::Eq,
            b"!=" => Operator::Ne,
            b"<" => Operator::Lt,
            b"<=" => Operator::Le,
            b">" => Operator::Gt,
            b">=" => Operator::Ge,
            b"+" | b"+=" | b"++" => Operator::Add,
            b"-" | b"-=" | b"--" => Operator::Sub,
            b"*" | b"*=" => Operator::Mul,
            b"/" | b"/=" => Operator::Div,
            b"%" | b"%=" => Operator::Rem,
            b"&" | b"&=" => Operator::And,
            b"|" | b"|=" => Operator::Or,
            b"^" | b"^=" => Operator::Xor,
            b"<<" | b"<<=" => Operator::Shl,
            b">>" | b">>=" => Operator::Shr,
            _ => return None,
        })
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

#[derive(Clone, Copy)]
pub(crate) enum Exit {
    Goto(BlockId),
    Branch {
        test: Test,
        then: BlockId,
        otherwise: BlockId,
    },
    Return(Reg),
    /// A panic, or the end of the process.
    Abort,
}

#[derive(Clone, Copy)]
pub(crate) enum Test {
    NonZero(Reg),
    /// Whether the cell at this address holds the variant.
    Variant(Reg, AdtId, u16),
    Cfg(CfgId),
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

impl Exit {
    pub(crate) fn reads(self) -> Option<Reg> {
        match self {
            Exit::Branch { test: Test::NonZero(reg) | Test::Variant(reg, ..), .. } | Exit::Return(reg) => Some(reg),
            _ => None,
        }
    }

    pub(crate) fn targets(mut self) -> SmallVec<[BlockId; 2]> {
        self.targets_mut().into_iter().map(|target| *target).collect()
    }

    pub(crate) fn targets_mut(&mut self) -> SmallVec<[&mut BlockId; 2]> {
        match self {
            Exit::Goto(target) => [target].into_iter().collect(),
            Exit::Branch { then, otherwise, .. } => [then, otherwise].into(),
            Exit::Return(_) | Exit::Abort => SmallVec::new(),
        }
    }
}
