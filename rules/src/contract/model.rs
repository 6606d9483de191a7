//! What a contract can say.

use std::fmt;

use arrayvec::ArrayString;
use schemars::JsonSchema;
use serde::Deserialize;

/// What one C function does. A parameter that has no clause is only read.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Contract {
    /// The effects on parameters. A parameter may have several, under different conditions.
    pub params: Vec<Clause>,
    /// What the result is, when it is a pointer or a handle, and none of `returns_when` applies.
    pub returns: Option<Value>,
    /// What the result is under some condition. The first that holds decides.
    pub returns_when: Vec<(When, Value)>,
    /// Whether the result may be null in place of an argument that it would otherwise be.
    pub nullable: bool,
    /// The argument that gives the size of the new block which is returned.
    pub size: Option<Param>,
    /// The family of allocator that makes the function's new values, and that made those which it releases.
    pub family: Option<String>,
    /// Whether something else releases the function's new values in the end, so that to lose one is no leak.
    pub is_release_optional: bool,
    /// Which results mean success. Required when a clause depends on success or failure.
    pub success: Option<Success>,
    /// The manual page or header that this was checked against.
    pub source: Option<String>,
    /// Whether this came from a pattern. A pattern speaks only of the parameters and result that
    /// it names: the rest stay unknown.
    pub partial: bool,
}

/// One effect on one parameter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clause {
    /// The parameter.
    pub param: Param,
    /// What happens to it.
    pub effect: Effect,
    /// When that happens.
    pub when: When,
    /// What `overwrites` stores. The default is [`Value::New`].
    pub with: Value,
    /// For an effect that releases a struct, the pointer fields that are freed with it.
    pub fields: Vec<String>,
    /// Limits the clause to a parameter whose type, under its pointers, has this name.
    pub type_name: Option<String>,
    /// For an effect that releases a struct: whether all that C has put in the struct is freed with it.
    pub contents: bool,
    /// For `frees`: the argument that says how much of the block is freed.
    pub size: Option<Param>,
    /// The argument with a function that C calls later: on the value that it `keeps`, or on what is left in the slots
    /// of the new value that it `overwrites` with.
    pub destructor: Option<Param>,
    /// For `keeps`: the C object that goes on pointing at this one, until it is freed.
    pub by: Option<Keeper>,
    /// Where `stores` puts the argument.
    pub slot: Option<Slot>,
    /// The family of allocator, where it is not the contract's.
    pub family: Option<String>,
}

impl Clause {
    /// An effect that happens on every call.
    pub fn new(param: Param, effect: Effect) -> Clause {
        Clause {
            param,
            effect,
            when: When::Always,
            with: Value::New,
            fields: Vec::new(),
            type_name: None,
            contents: false,
            size: None,
            destructor: None,
            by: None,
            slot: None,
            family: None,
        }
    }
}

impl Contract {
    /// Every parameter that the contract mentions, once each.
    pub fn mentioned(&self) -> Vec<Param> {
        let mut all = Vec::from_iter(self.size);
        let mut conditions: Vec<_> = self.returns_when.iter().map(|case| &case.0).collect();
        let mut values: Vec<_> = self.returns_when.iter().map(|case| case.1).chain(self.returns).collect();
        for clause in &self.params {
            let keeper = if let Some(Keeper::Argument(param)) = clause.by { Some(param) } else { None };
            all.extend([Some(clause.param), clause.size, clause.destructor, keeper].into_iter().flatten());
            values.extend(clause.slot.map(Value::InSlot).into_iter().chain([clause.with]));
            conditions.push(&clause.when);
        }
        for value in values {
            match value {
                Value::New | Value::Lent | Value::Null | Value::Unknown | Value::Parent => {}
                Value::InSlot(slot) => all.extend(slot.key.into_iter().chain([slot.of])),
                Value::Argument(param)
                | Value::Into(param)
                | Value::Stored(param)
                | Value::LentBy(param)
                | Value::LentUntilChanged(param) => all.push(param),
            }
        }
        for part in conditions.into_iter().flat_map(When::parts) {
            if let When::Argument { param, .. } | When::Assumed { param, .. } = part {
                all.push(*param);
            }
        }
        all.sort();
        all.dedup();
        all
    }
}

/// The name of a parameter or a slot: an identifier of at most 47 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(ArrayString<47>);

impl Name {
    pub(super) fn new(text: &str) -> Option<Name> {
        let is_identifier = text.starts_with(|first: char| !first.is_numeric())
            && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        ArrayString::from(text).ok().filter(|_| is_identifier).map(Name)
    }

    /// The name as it is written.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// A place in which a C object keeps one pointer for its user, to give it back on request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slot {
    /// The argument that has the slot.
    pub of: Param,
    /// What the setter and the getter both call it.
    pub name: Name,
    /// The argument that chooses among several slots of this name.
    pub key: Option<Param>,
}

/// The C object that [keeps](Effect::Keeps) a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keeper {
    /// An argument, or the new value that the function stores through it.
    Argument(Param),
    /// The function's result.
    Result,
}

/// A parameter's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Param {
    /// Counted from 0 here, and from 1 in TOML.
    Index(usize),
    /// The last argument of the call.
    Last,
    /// The parameter that has this name in the function's Rust declaration.
    Named(Name),
}

/// What a C function does with a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Effect {
    /// Uses the argument and what it points at, and changes no ownership.
    Reads,
    /// Stores into the cell or initialises the struct at this address, ignoring what it held.
    Overwrites,
    /// Moves the pointer in the cell at this address along its block.
    Advances,
    /// Frees or reallocates what the cell or struct at this address holds, and stores a new value.
    Replaces,
    /// Frees what the cell or struct at this address holds and leaves it empty, so that a second
    /// call is harmless.
    Clears,
    /// Frees what the cell or struct at this address holds and leaves it dangling.
    Destroys,
    /// Frees the argument, or drops one reference to it.
    Frees,
    /// Consumes the argument, and the result takes its place, as with `realloc`.
    Reallocates,
    /// Adds a reference to the argument, which allows one more owner.
    Retains,
    /// Takes ownership of the argument: it stays valid for now, and C frees it later.
    Takes,
    /// Goes on using the argument after the call, and frees it later only if it is given a `destructor`.
    Keeps,
    /// Puts the argument in a `slot`, in place of what was there.
    Stores,
    /// Changes the argument, so that what it has lent until a change is no longer valid.
    Changes,
    /// Takes a part out of the argument, or it out of its holder, so that it or what it has lent may now be the caller's.
    Detaches,
    /// More than a contract can say, so the argument is guessed at like one of a function that has no contract.
    Unknown,
}

/// When an effect happens.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum When {
    /// On every call.
    Always,
    /// On some calls, and the result does not tell which.
    Sometimes,
    /// When the result means success.
    Success,
    /// When the result means failure.
    Failure,
    /// When another argument passes a test.
    Argument {
        /// The argument to test.
        param: Param,
        /// The test.
        test: Test,
    },
    /// The same, for a case that is too rare to be supposed of an argument whose value is not known.
    Assumed {
        /// The argument to test.
        param: Param,
        /// The test.
        test: Test,
        /// Whether an argument that is not known is taken to pass.
        otherwise: bool,
    },
    /// When the cell at this address holds null before the call.
    Empty,
    /// When the cell at this address holds a value before the call.
    Filled,
    /// When the result is this status code.
    Result(Constant),
    /// When the result is any other.
    ResultNot(Constant),
    /// When all of these hold. None of them is itself a list.
    All(Vec<When>),
}

impl When {
    /// The conditions that must all hold.
    pub fn parts(&self) -> &[When] {
        match self {
            Self::All(parts) => parts,
            single => std::slice::from_ref(single),
        }
    }

    /// Whether this means nothing without the contract's [`Success`].
    pub(super) fn needs_success(&self) -> bool {
        self.parts().iter().any(|part| matches!(part, Self::Success | Self::Failure))
    }
}

/// A test on a constant argument. A null pointer equals 0.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Test {
    /// It has one of these bits.
    Has(Constant),
    /// It has none of these bits.
    Lacks(Constant),
    /// It is this value.
    Equals(Constant),
    /// It is any other value.
    Differs(Constant),
}

/// An integer in a test.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Constant {
    /// A number.
    Number(i64),
    /// A C constant, by name.
    Name(String),
}

/// A value that C returns or stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// The caller's to release: a new allocation, handle or reference.
    New,
    /// Not the caller's to release.
    Lent,
    /// Null.
    Null,
    /// The same pointer as an argument.
    Argument(Param),
    /// A pointer into the block that an argument points at.
    Into(Param),
    /// Something whose ownership depends on more than a contract can say.
    Unknown,
    /// What the cell at an argument holds after the call. It is new if that argument is null.
    Stored(Param),
    /// Not the caller's to release, and valid until an argument is freed.
    LentBy(Param),
    /// The same, but only until a call [changes](Effect::Changes) that argument.
    LentUntilChanged(Param),
    /// The object that an argument was made from. It is lent, except to a finaliser, which may be its owner's.
    Parent,
    /// What was last [stored](Effect::Stores) in a slot.
    InSlot(Slot),
}

/// The results that mean success.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Success {
    /// 0. Anything else is failure.
    Zero,
    /// Anything but 0, false or null.
    Nonzero,
    /// 0 or more.
    Nonnegative,
    /// 1 or more.
    Positive,
}
