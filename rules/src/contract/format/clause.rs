//! One effect on a parameter.

use schemars::JsonSchema;
use serde::Deserialize;

use super::condition::{Condition, all_of};
use super::shapes::{Expected, OneOrMany, WordOrTable};
use super::value::{Position, SlotTable, ValueText};
use crate::contract::{Clause, Effect, Keeper, Param, Slot, Value, When};

/// One effect on a parameter.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Clause")]
struct ClauseTable {
    /// What happens to the parameter.
    effect: Effect,
    /// When that happens: a condition, or an array of them that must all hold. The default is `always`.
    when: Option<OneOrMany<Condition>>,
    /// What `overwrites` stores. The default is `new`.
    with: Option<ValueText>,
    /// For an effect that releases a struct, the pointer fields that are freed with it.
    #[serde(default)]
    fields: Vec<String>,
    /// For an effect that releases a struct: whether all that C has put in the struct is freed with it.
    #[serde(default)]
    contents: bool,
    /// For `frees`: the argument that says how much of the block is freed.
    size: Option<Position>,
    /// The argument with a function that C calls later: on the value that it `keeps`, or on what is left in the slots
    /// of the new value that it `overwrites` with.
    destructor: Option<Position>,
    /// For `keeps`: the argument that goes on pointing at this one, or `return` for the result.
    by: Option<Position>,
    /// Where `stores` puts the argument.
    slot: Option<SlotTable>,
    /// The family of allocator, where it is not the contract's.
    family: Option<String>,
    /// Limits the clause to a parameter whose type, under its pointers, has this name.
    #[serde(rename = "type")]
    type_name: Option<String>,
}

/// A clause that has no key which its effect would ignore. Its parameter is not known yet.
#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "WordOrTable<Effect, ClauseTable>")]
#[schemars(with = "WordOrTable<Effect, ClauseTable>", inline, description = "")]
pub(super) struct CheckedClause(Clause);

impl Expected for CheckedClause {
    const EXPECTED: &str = "an effect, a table with an `effect`, or an array of them";
}

impl CheckedClause {
    pub(super) fn into_clause(self, param: Param) -> Clause {
        Clause { param, ..self.0 }
    }
}

impl TryFrom<WordOrTable<Effect, ClauseTable>> for CheckedClause {
    type Error = &'static str;

    fn try_from(text: WordOrTable<Effect, ClauseTable>) -> Result<Self, Self::Error> {
        use Effect::{Clears, Destroys, Frees, Keeps, Overwrites, Replaces, Stores};

        let table = match text {
            WordOrTable::Table(table) => table,
            WordOrTable::Word(Stores) => return Err("`stores` needs a `slot`"),
            WordOrTable::Word(effect) => return Ok(Self(Clause::new(Param::Last, effect))),
        };
        let releases = [Frees, Clears, Destroys, Replaces];
        let keys: [(bool, &[Effect], _); 7] = [
            (table.with.is_some(), &[Overwrites], "`with` goes only with the effect `overwrites`"),
            (
                !table.fields.is_empty(),
                &releases,
                "`fields` goes only with `frees`, `clears`, `destroys` or `replaces`",
            ),
            (table.contents, &releases, "`contents` goes only with `frees`, `clears`, `destroys` or `replaces`"),
            (table.size.is_some(), &[Frees], "`size` goes only with the effect `frees`"),
            (table.destructor.is_some(), &[Keeps, Overwrites], "`destructor` goes only with `keeps` or `overwrites`"),
            (table.by.is_some(), &[Keeps], "`by` goes only with the effect `keeps`"),
            (table.slot.is_some(), &[Stores], "`slot` goes only with the effect `stores`"),
        ];
        if let Some(&(.., error)) = keys.iter().find(|(is_set, effects, _)| *is_set && !effects.contains(&table.effect))
        {
            return Err(error);
        }
        if table.effect == Stores && table.slot.is_none() {
            return Err("`stores` needs a `slot`");
        }
        Ok(Self(Clause {
            param: Param::Last,
            effect: table.effect,
            when: table.when.map_or(When::Always, all_of),
            with: table.with.map_or(Value::New, Value::from),
            fields: table.fields,
            type_name: table.type_name,
            contents: table.contents,
            size: table.size.map(|size| size.0),
            destructor: table.destructor.map(|destructor| destructor.0),
            by: table.by.map(keeper),
            slot: table.slot.map(Slot::from),
            family: table.family,
        }))
    }
}

/// `return` is a keyword, so no parameter has that name.
fn keeper(by: Position) -> Keeper {
    match by.0 {
        Param::Named(name) if name.as_str() == "return" => Keeper::Result,
        param => Keeper::Argument(param),
    }
}
