//! A contract in plain sentences.

use std::fmt;

use super::{Clause, Constant, Contract, Effect, Keeper, Param, Slot, Success, Test, Value, When};

impl Contract {
    /// What the function does, one sentence for each fact. The source is left to the caller.
    ///
    /// ```
    /// let contract = finalint_rules::contract::built_in("curl_url").unwrap();
    /// assert_eq!(
    ///     contract.describe(),
    ///     [
    ///         "It only borrows its arguments.",
    ///         "It returns a new value that the caller must release.",
    ///         "What it makes or releases is of the family `curl-url`."
    ///     ]
    /// );
    /// ```
    pub fn describe(&self) -> Vec<String> {
        let mut sentences: Vec<String> = self.params.iter().map(describe_clause).collect();
        sentences.push(String::from(match (self.partial, self.params.is_empty()) {
            (false, true) => "It only borrows its arguments.",
            (false, false) => "It only borrows any other argument.",
            (true, true) => "The pattern that it matches says nothing of its arguments.",
            (true, false) => "The pattern that it matches says nothing of any other argument.",
        }));
        for (when, value) in &self.returns_when {
            sentences.push(format!("{} returns {}.", subject(when), describe_value(*value)));
        }
        if let Some(value) = self.returns {
            let subject = if self.returns_when.is_empty() { "It" } else { "Otherwise it" };
            let or_null = if self.nullable { ", or null" } else { "" };
            sentences.push(format!("{subject} returns {}{or_null}.", describe_value(value)));
        }
        if let Some(size) = self.size {
            sentences.push(format!("The size of the result is {}.", describe_param(size)));
        }
        if let Some(family) = &self.family {
            sentences.push(format!("What it makes or releases is of the family `{family}`."));
        }
        if self.is_release_optional {
            sentences.push("To lose what it makes is no leak.".to_owned());
        }
        if let Some(success) = self.success {
            let results = match success {
                Success::Zero => "0",
                Success::Nonzero => "anything but 0, false or null",
                Success::Nonnegative => "0 or more",
                Success::Positive => "1 or more",
            };
            sentences.push(format!("A result of {results} means success."));
        }
        sentences
    }
}

/// The start of a sentence, up to its verb.
fn subject(when: &When) -> String {
    match when {
        When::Always => "It".to_owned(),
        When::Sometimes => "Sometimes it".to_owned(),
        When::Success => "On success it".to_owned(),
        When::Failure => "On failure it".to_owned(),
        _ => format!("When {}, it", describe_condition(when)),
    }
}

fn describe_condition(when: &When) -> String {
    let tested = |param: &Param, test: &Test| {
        let (verb, constant) = match test {
            Test::Has(bits) => ("has", bits),
            Test::Lacks(bits) => ("lacks", bits),
            Test::Equals(value) => ("is", value),
            Test::Differs(value) => ("is not", value),
        };
        format!("{} {verb} `{constant}`", describe_param(*param))
    };
    match when {
        When::Always => "it is called".to_owned(),
        When::Sometimes => "it chooses to".to_owned(),
        When::Success => "it succeeds".to_owned(),
        When::Failure => "it fails".to_owned(),
        When::Empty => "the cell holds null".to_owned(),
        When::Filled => "the cell holds a value".to_owned(),
        When::Argument { param, test } => tested(param, test),
        When::Assumed { param, test, otherwise: true } => format!("{} or is not known", tested(param, test)),
        When::Assumed { param, test, otherwise: false } => format!("it is known that {}", tested(param, test)),
        When::Result(code) => format!("the result is `{code}`"),
        When::ResultNot(code) => format!("the result is not `{code}`"),
        When::All(parts) => parts.iter().map(describe_condition).collect::<Vec<_>>().join(" and "),
    }
}

fn describe_clause(clause: &Clause) -> String {
    let argument = describe_param(clause.param);
    let action = match clause.effect {
        Effect::Reads => format!("only reads {argument}"),
        Effect::Overwrites => format!(
            "overwrites what {argument} points at, without freeing the old value, with {}",
            describe_value(clause.with)
        ),
        Effect::Advances => format!("advances the pointer that {argument} points at"),
        Effect::Replaces => {
            format!("frees or reallocates the value that {argument} points at, and stores a new one")
        }
        Effect::Clears => format!("frees the value that {argument} points at, and leaves it empty"),
        Effect::Destroys => {
            format!("frees the value that {argument} points at, and leaves it dangling")
        }
        Effect::Frees => format!("frees {argument}, or drops one reference to it"),
        Effect::Reallocates => format!("consumes {argument}, and the result takes its place"),
        Effect::Retains => format!("adds a reference to {argument}"),
        Effect::Takes => format!("takes ownership of {argument}"),
        Effect::Keeps => match clause.by {
            Some(Keeper::Argument(holder)) => format!("keeps {argument} for {} to use later", describe_param(holder)),
            Some(Keeper::Result) => format!("keeps {argument} for the result to use later"),
            None => format!("keeps {argument} to use later"),
        },
        Effect::Stores => format!("stores {argument} in {}", clause.slot.map_or("a slot".to_owned(), describe_slot)),
        Effect::Changes => format!("changes {argument}, which ends the loans that last until a change"),
        Effect::Unknown => format!("does something with {argument} that can only be guessed"),
        Effect::Detaches => format!("may give the caller {argument}, or something that it has lent"),
    };
    let limit = match &clause.type_name {
        Some(name) => format!(", if that argument's type is a pointer to `{name}`"),
        None => String::new(),
    };
    let mut sentences = vec![format!("{} {action}{limit}.", subject(&clause.when))];
    match clause.fields.as_slice() {
        [] => {}
        [field] => sentences.push(format!("The field `{field}` is freed with it.")),
        fields => sentences.push(format!("The fields `{}` are freed with it.", fields.join("`, `"))),
    }
    if clause.contents {
        sentences.push("All that C has put in the struct is freed with it.".to_owned());
    }
    if let Some(size) = clause.size {
        sentences.push(format!("It frees only as much as {} says.", describe_param(size)));
    }
    if let Some(destructor) = clause.destructor {
        let freed = if clause.effect == Effect::Keeps { "it" } else { "what is left in that value's slots" };
        sentences.push(format!("If {} is a function, that frees {freed} later.", describe_param(destructor)));
    }
    if let Some(family) = &clause.family {
        sentences.push(format!("That value is of the family `{family}`."));
    }
    sentences.join(" ")
}

fn describe_slot(slot: Slot) -> String {
    let keyed = slot.key.map_or(String::new(), |key| format!(" that {} chooses", describe_param(key)));
    format!("the slot `{}` of {}{keyed}", slot.name, describe_param(slot.of))
}

fn describe_param(param: Param) -> String {
    match param {
        Param::Index(index) => format!("argument {}", index + 1),
        Param::Last => "the last argument".to_owned(),
        Param::Named(name) => format!("the argument `{name}`"),
    }
}

fn describe_value(value: Value) -> String {
    match value {
        Value::New => "a new value that the caller must release".to_owned(),
        Value::Lent => "a lent value that the caller must not release".to_owned(),
        Value::Null => "an empty value".to_owned(),
        Value::Argument(param) => describe_param(param),
        Value::Into(param) => format!("a pointer into {}", describe_param(param)),
        Value::Unknown => "a value of unknown ownership".to_owned(),
        Value::Stored(param) => format!("what the cell at {} then holds", describe_param(param)),
        Value::LentBy(param) => format!("a value that {} lends until it is freed", describe_param(param)),
        Value::LentUntilChanged(param) => {
            format!("a value that {} lends until it is freed or changed", describe_param(param))
        }
        Value::Parent => "the object that its argument was made from, with no reference of its own".to_owned(),
        Value::InSlot(slot) => format!("what is in {}", describe_slot(slot)),
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Name(name) => name.fmt(formatter),
        }
    }
}
