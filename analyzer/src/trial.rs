//! What C bodies do on each of their paths, for the check of the built-in contracts.
//!
//! This is no part of the library's interface, and may change in any release.

use std::ops::RangeInclusive;

use crate::domain::{ObjId, Origin, Ptr, Range, Reach, State, Val};
use crate::flow::try_c_function;
use crate::foreign::Knowledge;
use crate::ir::Operator;
use crate::{Session, Sources};

/// One way through a function that is called with a live pointer to a live pointer for each parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// By position.
    pub params: Vec<Param>,
    /// The result, as a pointer.
    pub result: Pointer,
    /// The result, as a number.
    pub status: Numbers,
}

/// What one path does with one parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Param {
    /// The pointer that is passed.
    pub argument: Passed,
    /// The pointer that is in the cell behind it.
    pub old: Passed,
    /// What takes the place of `old`.
    pub stored: Option<Pointer>,
}

/// A pointer from the caller.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Passed {
    /// What the path's branches have found it to be.
    pub numbers: Numbers,
    /// What becomes of it.
    pub fate: Fate,
}

/// What becomes of a pointer from the caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// Nothing that outlasts the call.
    Borrowed,
    /// It is freed, or loses a reference.
    Freed,
    /// It gains a reference.
    Retained,
    /// Another argument, or the result, is left pointing at it.
    Kept,
    /// It goes where the analysis does not follow.
    Unknown,
}

/// A pointer that a path returns or stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointer {
    /// Null.
    Null,
    /// A block that nothing else points at, or a new reference.
    New,
    /// The argument at this position.
    Argument(usize),
    /// A literal, or a part of what an argument holds.
    Lent,
    /// Anything else.
    Unknown,
}

/// The numbers that a value may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Numbers(Range);

impl Numbers {
    /// Whether it may be one of these.
    pub fn meets(self, these: RangeInclusive<i64>) -> bool {
        self.0.refine(Operator::Ge, *these.start()).and_then(|rest| rest.refine(Operator::Le, *these.end())).is_some()
    }
}

/// The paths of each function. `None` for one whose body is missing, is not understood or costs too much.
pub fn paths(session: &mut Session, sources: &dyn Sources, symbols: &[String]) -> Vec<Option<Vec<Path>>> {
    session.inspect(sources, |inspector| {
        let env = inspector.env;
        let of = |symbol: &String| {
            let function = env.evidence.about(env.program.symbols.intern(symbol), None);
            let Knowledge::Body(body, _) = function.knowledge else { return None };
            let trial = try_c_function(env, function, body)?;
            let end = |(state, result): &(State, Val)| End { params: &trial.params, state, result }.path();
            Some(trial.outcomes.iter().map(end).collect())
        };
        symbols.iter().map(of).collect()
    })
}

/// The state in which a path ends.
struct End<'a> {
    params: &'a [(Ptr, Ptr)],
    state: &'a State,
    result: &'a Val,
}

impl End<'_> {
    fn path(&self) -> Path {
        let param = |(index, &(argument, old)): (usize, &(Ptr, Ptr))| {
            let content = self.state[argument.obj].content();
            Param {
                argument: self.passed(argument.obj, index),
                old: self.passed(old.obj, index),
                stored: (content.as_object() != Some(old.obj)).then(|| self.pointer(content, Some(index))),
            }
        };
        let status = match *self.result {
            Val::Int(number) => Range::ANY.refine(Operator::Eq, number),
            Val::Ptr(ptr) if ptr.is_whole() => Some(self.state[ptr.obj].range()),
            _ => None,
        };
        Path {
            params: self.params.iter().enumerate().map(param).collect(),
            result: self.pointer(self.result, None),
            status: Numbers(status.unwrap_or(Range::ANY)),
        }
    }

    fn passed(&self, obj: ObjId, index: usize) -> Passed {
        let object = &self.state[obj];
        let is_in_result = self.result.as_object().is_some_and(|result| {
            self.state.block(result) != obj && Reach::from(self.state, [self.result]).contains(obj)
        });
        let fate = if object.ended().is_some() {
            Fate::Freed
        } else if object.origin() == Origin::Untracked || object.is_excused() {
            Fate::Unknown
        } else if is_in_result || self.is_held(obj, Some(index)) {
            Fate::Kept
        } else if object.extra_refs() > 0 {
            Fate::Retained
        } else {
            Fate::Borrowed
        };
        Passed { numbers: Numbers(object.range()), fate }
    }

    /// `cell` is the parameter through which the value is stored.
    fn pointer(&self, value: &Val, cell: Option<usize>) -> Pointer {
        let ptr = match *value {
            Val::Int(0) => return Pointer::Null,
            Val::Ptr(ptr) => ptr,
            _ => return Pointer::Unknown,
        };
        let block = self.state.block(ptr.obj);
        let object = &self.state[block];
        if self.state[ptr.obj].range().only_value() == Some(0) {
            return Pointer::Null;
        }
        if object.extra_refs() > 0 {
            return Pointer::New;
        }
        if let Some(index) = self.params.iter().position(|param| param.0.obj == ptr.obj && ptr.is_whole()) {
            return Pointer::Argument(index);
        }
        match (object.origin(), self.is_held(block, cell)) {
            _ if object.ended().is_some() || object.is_excused() => Pointer::Unknown,
            (Origin::Literal | Origin::Lent, _) | (Origin::FromCaller, true) => Pointer::Lent,
            // A new block that an argument holds may be a cache, or a child in its parent's list.
            (Origin::Fresh, false) => Pointer::New,
            _ => Pointer::Unknown,
        }
    }

    /// Whether an argument that is still there leads to the object.
    fn is_held(&self, obj: ObjId, except: Option<usize>) -> bool {
        let others = self.params.iter().enumerate().filter(|&(index, _)| Some(index) != except);
        let roots = others.map(|(_, param)| param.0).filter(|root| self.state[root.obj].ended().is_none());
        Reach::from(self.state, &roots.map(Val::Ptr).collect::<Vec<_>>()).contains(obj)
    }
}
