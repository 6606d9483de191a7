//! Why a value stopped being tracked. No fault is reported about it from then on.

use std::fmt;

use super::history::At;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Loss {
    pub(crate) reason: Reason,
    pub(crate) at: At,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Reason {
    UnseenCode,
    SkippedCall,
    StoredInGlobal,
    UnknownFunction,
    AmbiguousDestructor,
    UnknownCondition,
    StatusNotFollowed,
    FreedWithContainer,
    Detached,
    PartlyFreed,
    GivenWithDestructor,
    BytesMoved,
    Arithmetic,
    EqualToAnother,
    UnknownElement,
    Folded,
    TypeNotFollowed,
    TakenApart,
    CountNotFollowed,
    UndecidedFinaliser,
    NotTheOwners,
    TooLarge,
    FreedAsUnowned,
    MayBeTaken,
    AlreadyReported,
}

impl Reason {
    /// What `finalint coverage` calls it, from one release to the next.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Reason::UnseenCode => "unseen-code",
            Reason::SkippedCall => "skipped-call",
            Reason::StoredInGlobal => "stored-in-global",
            Reason::UnknownFunction => "unknown-c-function",
            Reason::AmbiguousDestructor => "ambiguous-destructor",
            Reason::UnknownCondition => "unknown-condition",
            Reason::StatusNotFollowed => "status-not-followed",
            Reason::FreedWithContainer => "freed-with-container",
            Reason::Detached => "detached",
            Reason::PartlyFreed => "partly-freed",
            Reason::GivenWithDestructor => "given-with-destructor",
            Reason::BytesMoved => "bytes-moved",
            Reason::Arithmetic => "arithmetic",
            Reason::EqualToAnother => "equal-to-another",
            Reason::UnknownElement => "unknown-element",
            Reason::Folded => "long-list",
            Reason::TypeNotFollowed => "type-not-followed",
            Reason::TakenApart => "taken-apart",
            Reason::CountNotFollowed => "count-not-followed",
            Reason::UndecidedFinaliser => "undecided-finaliser",
            Reason::NotTheOwners => "not-freed-by-holder",
            Reason::TooLarge => "too-large",
            Reason::FreedAsUnowned => "freed-as-unowned",
            Reason::MayBeTaken => "may-be-taken",
            Reason::AlreadyReported => "already-reported",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Reason::UnseenCode => "it was passed to Rust code that is not followed",
            Reason::SkippedCall => "it was passed to a function that was not entered",
            Reason::StoredInGlobal => "it was stored where other code can reach it",
            Reason::UnknownFunction => "a C function with no contract may keep or free it",
            Reason::AmbiguousDestructor => "it is not known which call or argument frees it",
            Reason::UnknownCondition => "what a contract does to it depends on an unknown argument",
            Reason::StatusNotFollowed => "the result that tells its fate was used in a way that is not followed",
            Reason::FreedWithContainer => "what held it was freed, and may have freed it too",
            Reason::Detached => "what lent it may since have given it away",
            Reason::PartlyFreed => "only a part of it may have been freed",
            Reason::GivenWithDestructor => "C keeps it, with a destructor that is not followed",
            Reason::BytesMoved => "the bytes that held it were copied or overwritten",
            Reason::Arithmetic => "its address was computed with",
            Reason::EqualToAnother => "it was found equal to a sentinel or to another value",
            Reason::UnknownElement => "an unknown element of what holds it was used",
            Reason::Folded => "a loop added it to a long list, where another element stands for it",
            Reason::TypeNotFollowed => "it went through a conversion or a type that is not followed",
            Reason::TakenApart => "it was taken apart field by field",
            Reason::CountNotFollowed => "its reference count is not followed",
            Reason::UndecidedFinaliser => "whether its finaliser frees it depends on something unknown",
            Reason::NotTheOwners => "the `Drop` of its holder does not free it",
            Reason::TooLarge => "what holds it is too large to follow",
            Reason::FreedAsUnowned => "it was freed by hand, though nothing seemed to own it",
            Reason::MayBeTaken => "nothing is seen to free it, but what got it here may have taken it",
            Reason::AlreadyReported => "what went wrong with it has been noted",
        })
    }
}
