//! Contracts as the interpreter carries them out, whether someone wrote them or they are guessed.

use finalint_rules::contract::{self as written, Keeper, Param, Slot, Value, When};

use crate::base::symbol::Sym;
use crate::index::Program;

/// Where a clause comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Provenance {
    /// The project's configuration.
    Configured,
    /// The `finalint.toml` of the dependency that has this name.
    Shipped(Sym),
    /// One of the packs in `rules/contracts`.
    BuiltIn,
    /// The declaration, the name, and how the package uses the function.
    Guess,
}

pub(crate) struct Contract {
    pub(crate) provenance: Provenance,
    pub(crate) clauses: Vec<Clause>,
    /// That of its result.
    pub(crate) family: Option<Sym>,
    /// As it was written. That has its result, and what means success.
    pub(crate) written: written::Contract,
}

pub(crate) struct Clause {
    pub(crate) provenance: Provenance,
    pub(crate) param: Param,
    pub(crate) effect: Effect,
    pub(crate) when: When,
    pub(crate) parts: Parts,
    /// The argument that says how much is freed.
    pub(crate) size: Option<Param>,
    /// The argument with a function that C calls later, on what it keeps or on what is left in a slot.
    pub(crate) destructor: Option<Param>,
    pub(crate) keeper: Option<Keeper>,
    /// That of the value which it makes or releases.
    pub(crate) family: Option<Sym>,
    /// Whether that is the clause's own. `fdopen` makes a `FILE`, and takes something else.
    pub(crate) has_own_family: bool,
    /// It holds only for the address of a pointer to this type.
    pub(crate) type_name: Option<Sym>,
}

/// What is freed along with a struct.
#[derive(Clone, Default)]
pub(crate) struct Parts {
    pub(crate) fields: Vec<Sym>,
    /// What another C function has put in it.
    pub(crate) contents: bool,
}

impl Parts {
    /// An unknown destructor is taken to free all that its struct holds.
    pub(crate) const GUESSED: Parts = Parts { fields: Vec::new(), contents: true };
}

/// What a function does with one argument. `docs/contracts.md` describes those that can be written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Effect {
    Reads,
    Overwrites(Value),
    Advances,
    Replaces,
    Clears,
    Destroys,
    Frees,
    Reallocates,
    Retains,
    Takes,
    Keeps,
    Stores(Slot),
    Changes,
    Detaches,
    /// It is left to be guessed.
    Unknown,

    // The rest are only ever guessed. With `may_keep`, what the argument holds stops being tracked.
    /// It uses the value, or what is in the cell.
    Borrows {
        may_keep: bool,
    },
    /// It puts a new handle in the cell. Given a copy of a finalised cell, it may free the old one.
    Fills {
        may_keep: bool,
    },
    /// It is a method of the struct at this address, and may do anything to its fields.
    ChangesFields {
        may_keep: bool,
    },
    /// It gets the address of one element, and may do anything to the array.
    ChangesArray,
    /// It frees this or another of its arguments.
    MayFree,
    /// It may do anything.
    Escapes,
}

impl Effect {
    /// Whether the call uses the argument as any reader would, besides.
    pub(crate) fn also_reads(self) -> bool {
        matches!(self, Effect::Reads | Effect::Keeps | Effect::Changes | Effect::Detaches)
    }

    pub(crate) fn releases(self) -> bool {
        matches!(self, Effect::Frees | Effect::Reallocates | Effect::Destroys | Effect::Clears | Effect::Replaces)
    }

    /// Whether it acts on what the argument points at, and not on the argument itself.
    pub(crate) fn is_on_cell(self) -> bool {
        matches!(self, Effect::Overwrites(_) | Effect::Advances | Effect::Replaces | Effect::Clears | Effect::Destroys)
    }
}

/// A call of a C function, as it concerns one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CUse {
    pub(crate) symbol: Sym,
    /// `None` for the result.
    pub(crate) param: Option<usize>,
    /// What the function is taken to do there, if nothing says. A finding that rests on it is only possible.
    pub(crate) guess: Option<Guess>,
}

/// What an unknown function is assumed to do. Each is named after the contract clause that would confirm it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Guess {
    Frees,
    Clears,
    Replaces,
    Overwrites,
    Takes,
    Reads,
    Keeps,
    /// What it returns or stores is new.
    Makes,
    /// What it returns is lent by its first argument.
    Lends,
}

impl Clause {
    pub(super) fn guessed(index: usize, effect: Effect) -> Clause {
        Clause {
            provenance: Provenance::Guess,
            param: Param::Index(index),
            effect,
            when: When::Always,
            parts: Parts::GUESSED,
            size: None,
            destructor: None,
            keeper: None,
            family: None,
            has_own_family: false,
            type_name: None,
        }
    }

    /// The assumption that a finding must state if it rests on this clause. `None` if someone wrote the clause.
    pub(crate) fn guess(&self) -> Option<Guess> {
        (self.provenance == Provenance::Guess).then_some(match self.effect {
            Effect::Frees => Guess::Frees,
            Effect::Clears => Guess::Clears,
            Effect::Takes => Guess::Takes,
            Effect::Fills { .. } => Guess::Overwrites,
            _ => Guess::Reads,
        })
    }

    /// Whether the result tells if it has happened.
    pub(crate) fn depends_on_result(&self) -> bool {
        let is_on_result =
            |part: &When| matches!(part, When::Success | When::Failure | When::Result(_) | When::ResultNot(_));
        self.when.parts().iter().any(is_on_result)
    }
}

impl Contract {
    pub(super) fn new(program: &Program, written: written::Contract, provenance: Provenance) -> Contract {
        let intern = |name: &Option<String>| name.as_ref().map(|name| program.symbols.intern(name));
        let family = intern(&written.family);
        let clause = |clause: &written::Clause| Clause {
            provenance,
            param: clause.param,
            effect: effect(clause),
            when: clause.when.clone(),
            parts: Parts {
                fields: clause.fields.iter().map(|field| program.symbols.intern(field)).collect(),
                contents: clause.contents,
            },
            size: clause.size,
            destructor: clause.destructor,
            keeper: clause.by,
            family: intern(&clause.family).or(family),
            has_own_family: clause.family.is_some(),
            type_name: intern(&clause.type_name),
        };
        Contract { provenance, clauses: written.params.iter().map(clause).collect(), family, written }
    }

    pub(crate) fn makes_value(&self) -> bool {
        self.written.returns == Some(Value::New)
            || self.clauses.iter().any(|it| it.effect == Effect::Overwrites(Value::New))
    }

    /// Whether it says all there is to say about the parameter that passes the test.
    pub(crate) fn is_whole_about(&self, is_meant: impl Fn(Param) -> bool) -> bool {
        !self.written.partial && self.clauses.iter().all(|it| !is_meant(it.param) || it.effect != Effect::Unknown)
    }
}

fn effect(clause: &written::Clause) -> Effect {
    match clause.effect {
        written::Effect::Overwrites => Effect::Overwrites(clause.with),
        written::Effect::Reads => Effect::Reads,
        written::Effect::Advances => Effect::Advances,
        written::Effect::Replaces => Effect::Replaces,
        written::Effect::Clears => Effect::Clears,
        written::Effect::Destroys => Effect::Destroys,
        written::Effect::Frees => Effect::Frees,
        written::Effect::Reallocates => Effect::Reallocates,
        written::Effect::Retains => Effect::Retains,
        written::Effect::Takes => Effect::Takes,
        written::Effect::Keeps => Effect::Keeps,
        written::Effect::Stores => clause.slot.map_or(Effect::Escapes, Effect::Stores),
        written::Effect::Changes => Effect::Changes,
        written::Effect::Detaches => Effect::Detaches,
        written::Effect::Unknown => Effect::Unknown,
        other => unreachable!("{other:?} is in the contract format, and nothing carries it out"),
    }
}
