//! The ways in which a contract and a C definition can differ.

use std::fmt;

use finalint_analyzer::trial::Pointer;

/// A parameter is counted from 0. The words of each are also its name in `corpus/settled.toml`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Disagreement {
    NotDefined,
    NoSuchParam(usize),
    WrongType(usize),
    WrongResultType,
    /// The body does this on a path where the contract does not allow it.
    Does(usize, Deed),
    /// The contract promises this on a path where the body does not do it.
    Omits(usize, Deed),
    NullsOnEveryFailure(usize),
    Returns(Pointer),
}

/// Something that a body does with a parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Deed {
    Free,
    Retain,
    Keep,
    FreeContent,
    Store(Pointer),
}

impl fmt::Display for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NotDefined => write!(f, "is not defined"),
            Self::NoSuchParam(index) => write!(f, "has no parameter {}", index + 1),
            Self::WrongType(index) => write!(f, "has another type for parameter {}", index + 1),
            Self::WrongResultType => write!(f, "has another type of result"),
            Self::Does(index, deed) => write!(f, "may {deed} parameter {}", index + 1),
            Self::Omits(index, deed) => write!(f, "may not {deed} parameter {}", index + 1),
            Self::NullsOnEveryFailure(index) => write!(f, "stores null through parameter {} on failure", index + 1),
            Self::Returns(pointer) => write!(f, "may return {}", noun(pointer)),
        }
    }
}

impl fmt::Display for Deed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Free => write!(f, "free"),
            Self::Retain => write!(f, "retain"),
            Self::Keep => write!(f, "keep"),
            Self::FreeContent => write!(f, "free what is at"),
            Self::Store(pointer) => write!(f, "store {} through", noun(pointer)),
        }
    }
}

fn noun(pointer: Pointer) -> String {
    match pointer {
        Pointer::Null => "null".to_owned(),
        Pointer::New => "a new value".to_owned(),
        Pointer::Argument(index) => format!("argument {}", index + 1),
        Pointer::Lent => "a lent value".to_owned(),
        Pointer::Unknown => "a value".to_owned(),
    }
}
