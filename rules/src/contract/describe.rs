//! A contract in plain sentences.

use std::fmt;

use super::{Clause, Constant, Contract, Effect, Param, Success, Test, Value, When};

impl Contract {
    /// What the function does, one sentence for each fact. The source is left to the caller.
    ///
    /// ```
    /// let contract = finalint_rules::contract::built_in("strdup").unwrap();
    /// assert_eq!(
    ///     contract.describe(),
    ///     [
    ///         "It only borrows its arguments.",
    ///         "It returns a new value that the caller must release."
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
        if let Some(value) = self.returns {
            sentences.push(format!("It returns {}.", describe_value(value)));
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

fn describe_clause(clause: &Clause) -> String {
    let argument = describe_param(clause.param);
    let subject = match &clause.when {
        When::Always => "It".to_owned(),
        When::Sometimes => "Sometimes it".to_owned(),
        When::Success => "On success it".to_owned(),
        When::Failure => "On failure it".to_owned(),
        When::Argument { param, test } => {
            let (verb, constant) = match test {
                Test::Has(bits) => ("has", bits),
                Test::Lacks(bits) => ("lacks", bits),
                Test::Equals(value) => ("is", value),
                Test::Differs(value) => ("is not", value),
            };
            format!("When {} {verb} `{constant}`, it", describe_param(*param))
        }
    };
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
    };
    let limit = match &clause.type_name {
        Some(name) => format!(", if that argument's type is a pointer to `{name}`"),
        None => String::new(),
    };
    let fields = match clause.fields.as_slice() {
        [] => String::new(),
        [field] => format!(" The field `{field}` is freed with it."),
        fields => format!(" The fields `{}` are freed with it.", fields.join("`, `")),
    };
    format!("{subject} {action}{limit}.{fields}")
}

fn describe_param(param: Param) -> String {
    match param {
        Param::Index(index) => format!("argument {}", index + 1),
        Param::Last => "the last argument".to_owned(),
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
