//! The parts of a function's signature as text, for help that quotes it or shows how to call it.

use super::{Container, FnId, Function, Impl, Parameter, Program};
use crate::base::symbol::sym;
use crate::syntax::token::{Token, TokenKind, Tokens};

pub(crate) struct Spelling<'p> {
    program: &'p Program,
    id: FnId,
    function: &'p Function,
    block: Option<&'p Impl>,
}

/// A parameter's type, taken apart at its outermost `&`.
pub(crate) struct SpeltParameter {
    /// For a reference: whether it is mutable.
    pub(crate) reference: Option<bool>,
    /// With the impl's type in place of `Self`.
    pub(crate) ty: String,
}

impl<'p> Spelling<'p> {
    pub(crate) fn of(program: &'p Program, id: FnId) -> Spelling<'p> {
        let function = &program.functions[id];
        let block = if let Container::Impl(block) = function.container { Some(&program.impls[block]) } else { None };
        Spelling { program, id, function, block }
    }

    /// The function's own generic parameters, each with its bounds.
    pub(crate) fn generics(&self) -> Vec<String> {
        self.list([&self.function.generics])
    }

    /// Those of its impl and its own, lifetimes first.
    pub(crate) fn all_generics(&self) -> Vec<String> {
        let mut all = self.list(self.block.map(|block| &block.generics).into_iter().chain([&self.function.generics]));
        all.sort_by_key(|parameter| !parameter.starts_with('\''));
        all
    }

    /// The parts of its own `where`.
    pub(crate) fn bounds(&self) -> Vec<String> {
        self.list([&self.function.bounds])
    }

    pub(crate) fn all_bounds(&self) -> Vec<String> {
        self.list(self.block.map(|block| &block.bounds).into_iter().chain([&self.function.bounds]))
    }

    /// Each parameter as it is written.
    pub(crate) fn declared_parameters(&self) -> Vec<String> {
        self.list([&self.function.params])
    }

    pub(crate) fn parameter(&self, index: usize) -> SpeltParameter {
        let tokens = self.function.params.split_types().into_iter().nth(index).unwrap_or_default();
        let mut cursor = tokens.cursor();
        cursor.skip_type(|c| c.at_punct(b':') && !c.at_operator(b"::"));
        let ty = if cursor.eat_operator(b":") { cursor.rest() } else { tokens.clone() };
        let mut cursor = ty.cursor();
        let is_reference = cursor.eat_operator(b"&");
        cursor.eat_kind(TokenKind::Lifetime);
        let is_mutable = cursor.eat(sym::MUT);
        let own_type = self.block.map(|block| self.text(&block.self_tokens, |_| None));
        let is_self = |token: &Token| token.is(sym::SELF) || token.is(sym::SELF_TYPE);
        let ty = self.text(&cursor.rest(), |token| own_type.clone().filter(|_| is_self(token)));
        SpeltParameter { reference: is_reference.then_some(is_mutable), ty }
    }

    /// The result's type, with `lifetime` in place of each that it names. `None` if it names none.
    pub(crate) fn result_with(&self, lifetime: &str) -> Option<String> {
        let is_lifetime = |token: &Token| token.kind == TokenKind::Lifetime;
        let result = &self.function.result;
        result.iter().any(is_lifetime).then(|| self.text(result, |it| is_lifetime(it).then(|| lifetime.to_owned())))
    }

    pub(crate) fn result(&self) -> String {
        self.text(&self.function.result, |_| None)
    }

    /// If the parameter is declared to be a closure: how many arguments that takes, and whether it has a result.
    pub(crate) fn closure_shape(&self, index: usize) -> Option<(usize, bool)> {
        let parameter = Parameter::of(self.program, self.id, index);
        let bound = [sym::FN_TRAIT, sym::FN_MUT, sym::FN_ONCE].into_iter().find_map(|it| parameter.bounds(it).pop())?;
        let mut cursor = bound.cursor();
        Some((cursor.group(b'(')?.split_types().len(), cursor.eat_operator(b"->")))
    }

    fn list<'t>(&self, lists: impl IntoIterator<Item = &'t Tokens>) -> Vec<String> {
        lists.into_iter().flat_map(Tokens::split_types).map(|part| self.text(&part, |_| None)).collect()
    }

    /// On one line, with a space wherever the source has any.
    fn text(&self, tokens: &[Token], replace: impl Fn(&Token) -> Option<String>) -> String {
        let mut text = String::new();
        for (at, token) in tokens.iter().enumerate() {
            if at > 0 && tokens[at - 1].span.end != token.span.start {
                text.push(' ');
            }
            text += &replace(token).unwrap_or_else(|| self.program.files.snippet(token.span).to_string());
        }
        text
    }
}
