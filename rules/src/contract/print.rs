//! A contract as the TOML that it can be read back from.

use toml::{Table, Value as Toml};

use super::{Clause, Constant, Contract, Keeper, Param, Slot, Test, Value, When};

impl Contract {
    /// The table that gives `symbol` this contract in `finalint.toml`.
    ///
    /// ```
    /// use finalint_rules::contract::{Clause, Contract, Effect, Param};
    ///
    /// let mut contract = Contract::default();
    /// contract.params.push(Clause::new(Param::Index(0), Effect::Frees));
    /// assert_eq!(contract.to_toml("doc_free"), "[contracts.doc_free]\nparams.1 = \"frees\"\n");
    /// ```
    pub fn to_toml(&self, symbol: &str) -> String {
        let mut text = format!("[contracts.{}]\n", key(symbol));
        let mut params: Vec<_> = self.params.iter().map(|clause| clause.param).collect();
        params.sort();
        params.dedup();
        for param in params {
            let clauses = self.params.iter().filter(|clause| clause.param == param).map(clause);
            let name = match position(param) {
                Toml::String(name) => key(&name),
                number => number.to_string(),
            };
            text += &format!("params.{name} = {}\n", one_or_many(clauses.collect()));
        }
        let keys = [
            ("returns", self.returns.map(|otherwise| returns(&self.returns_when, otherwise))),
            ("nullable", flag(self.nullable)),
            ("size", self.size.map(position)),
            ("family", self.family.clone().map(Toml::from)),
            ("optional_release", flag(self.is_release_optional)),
            ("success", self.success.map(word)),
            ("source", self.source.clone().map(Toml::from)),
        ];
        for (key, value) in keys {
            text.extend(value.map(|value| format!("{key} = {value}\n")));
        }
        text
    }
}

fn key(name: &str) -> String {
    let is_bare = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_bare { name.to_owned() } else { Toml::from(name).to_string() }
}

/// A variant that has no fields is written as its name in lower case.
fn word(variant: impl std::fmt::Debug) -> Toml {
    format!("{variant:?}").to_lowercase().into()
}

fn flag(is_set: bool) -> Option<Toml> {
    is_set.then_some(Toml::Boolean(true))
}

fn table<const N: usize>(entries: [(&str, Option<Toml>); N]) -> Toml {
    entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect::<Table>().into()
}

fn one_or_many(mut items: Vec<Toml>) -> Toml {
    if items.len() == 1 { items.remove(0) } else { items.into() }
}

fn position(param: Param) -> Toml {
    match param {
        Param::Index(index) => Toml::Integer(index as i64 + 1),
        Param::Last => "last".into(),
        Param::Named(name) => name.as_str().into(),
    }
}

fn keeper(by: Keeper) -> Toml {
    match by {
        Keeper::Argument(param) => position(param),
        Keeper::Result => "return".into(),
    }
}

fn clause(clause: &Clause) -> Toml {
    if *clause == Clause::new(clause.param, clause.effect) {
        return word(clause.effect);
    }
    table([
        ("effect", Some(word(clause.effect))),
        ("when", (clause.when != When::Always).then(|| condition(&clause.when))),
        ("with", (clause.with != Value::New).then(|| value(clause.with))),
        ("fields", (!clause.fields.is_empty()).then(|| clause.fields.clone().into())),
        ("contents", flag(clause.contents)),
        ("size", clause.size.map(position)),
        ("destructor", clause.destructor.map(position)),
        ("by", clause.by.map(keeper)),
        ("slot", clause.slot.map(slot)),
        ("family", clause.family.clone().map(Toml::from)),
        ("type", clause.type_name.clone().map(Toml::from)),
    ])
}

fn condition(when: &When) -> Toml {
    let tested = |param: Param, test: &Test, assume: Option<bool>| {
        let (key, operand) = match test {
            Test::Has(bits) => ("has", bits),
            Test::Lacks(bits) => ("lacks", bits),
            Test::Equals(value) => ("equals", value),
            Test::Differs(value) => ("differs", value),
        };
        table([("param", Some(position(param))), (key, Some(constant(operand))), ("assume", assume.map(Toml::from))])
    };
    match when {
        When::Always | When::Sometimes | When::Success | When::Failure | When::Empty | When::Filled => word(when),
        When::Argument { param, test } => tested(*param, test, None),
        When::Assumed { param, test, otherwise } => tested(*param, test, Some(*otherwise)),
        When::Result(code) => table([("result", Some(constant(code)))]),
        When::ResultNot(code) => table([("result_not", Some(constant(code)))]),
        When::All(parts) => Toml::Array(parts.iter().map(condition).collect()),
    }
}

fn constant(constant: &Constant) -> Toml {
    match constant {
        Constant::Number(number) => Toml::Integer(*number),
        Constant::Name(name) => name.as_str().into(),
    }
}

fn returns(cases: &[(When, Value)], otherwise: Value) -> Toml {
    if cases.is_empty() {
        return value(otherwise);
    }
    let case = |result, when: Option<&When>| table([("value", Some(value(result))), ("when", when.map(condition))]);
    Toml::Array(cases.iter().map(|(when, result)| case(*result, Some(when))).chain([case(otherwise, None)]).collect())
}

fn value(value: Value) -> Toml {
    let (key, operand) = match value {
        Value::New | Value::Lent | Value::Null | Value::Unknown | Value::Parent => return word(value),
        Value::Argument(param) => ("argument", position(param)),
        Value::Into(param) => ("into", position(param)),
        Value::Stored(param) => ("stored", position(param)),
        Value::LentBy(param) => ("lent_by", position(param)),
        Value::LentUntilChanged(param) => ("lent_until_changed", position(param)),
        Value::InSlot(place) => ("slot", slot(place)),
    };
    table([(key, Some(operand))])
}

fn slot(slot: Slot) -> Toml {
    table([("of", Some(position(slot.of))), ("name", Some(slot.name.as_str().into())), ("key", slot.key.map(position))])
}
