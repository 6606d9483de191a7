//! The intermediate form: a control-flow graph over a dozen operations, for Rust and C alike.
//!
//! Registers hold values. A variable is a cell, and its register holds the cell's address.

mod intrinsic;
mod lookup;
mod op;
mod operator;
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
pub(crate) use op::{Access, AggKind, Callee, Const, Conversion, Op, PointerKind, Projection, Target};
pub(crate) use operator::Operator;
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
    /// Whether the cell may be a constant in static memory, so that its address stays valid after that scope.
    pub(crate) is_promoted: bool,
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

impl Block {
    /// Whether the result of the instruction at the position is dropped at once, as that of `close(fd);` is.
    pub(crate) fn discards(&self, position: usize) -> bool {
        matches!(&self.instrs[position..], [made, held, dropped, ..]
            if matches!(held.op, Op::Declare { value, is_temporary: true } if value == made.dest)
                && matches!(dropped.op, Op::Drop(cell) if cell == held.dest))
    }
}
