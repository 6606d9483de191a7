//! What a function's declaration says, for the stages that see no tokens.

use super::{AdtId, FnId, Program};
use crate::base::files::Span;
use crate::base::symbol::{Sym, sym};

/// The facts about one function's result and body that its `Signature` does not carry.
pub(crate) struct Outline<'p> {
    program: &'p Program,
    id: FnId,
}

impl Outline<'_> {
    pub(crate) fn of(program: &Program, id: FnId) -> Outline<'_> {
        Outline { program, id }
    }

    pub(crate) fn has_body(&self) -> bool {
        self.program.functions[self.id].body.is_some()
    }

    /// Whether a result type is written at all.
    pub(crate) fn has_result(&self) -> bool {
        !self.program.functions[self.id].result.is_empty()
    }

    /// `-> !`.
    pub(crate) fn diverges(&self) -> bool {
        self.program.functions[self.id].result.first().is_some_and(|ty| ty.is_punct(b'!'))
    }

    /// For `-> &Self` and `-> &mut Self`: whether the reference is mutable.
    pub(crate) fn returns_reference_to_self(&self) -> Option<bool> {
        let result = &self.program.functions[self.id].result;
        let is_reference = result.first().is_some_and(|first| first.is_punct(b'&'));
        (is_reference && result.mentions(sym::SELF_TYPE)).then(|| result.mentions(sym::MUT))
    }

    /// Whether the parameters end with `...`.
    pub(crate) fn is_variadic(&self) -> bool {
        self.program.functions[self.id].params.windows(3).any(|run| run.iter().all(|token| token.is_punct(b'.')))
    }

    /// The name of each parameter, if it has one.
    pub(crate) fn parameter_names(&self) -> impl Iterator<Item = Option<Sym>> {
        let patterns = self.program.signature(self.id).params.iter();
        patterns.map(|(pattern, _)| Some(pattern.last().filter(|name| name.is_word())?.sym))
    }

    /// Where the macro that wrote the body was invoked, if one did.
    pub(crate) fn invocation(&self) -> Option<Span> {
        self.program.invocation(self.program.functions[self.id].body.as_ref()?.first()?.hygiene)
    }

    /// Every word of the body, without lowering it.
    pub(crate) fn body_words(&self) -> impl Iterator<Item = Sym> {
        let tokens = self.program.functions[self.id].body.iter().flat_map(|body| body.iter());
        tokens.filter(|token| token.is_word()).map(|token| token.sym)
    }

    /// Whether the body names the type.
    pub(crate) fn body_mentions(&self, adt: AdtId) -> bool {
        let body = self.program.functions[self.id].body.as_ref();
        body.is_some_and(|body| body.mentions(self.program.adts[adt].name))
    }

    /// Whether the result names the type anywhere, as `Result<Vec<Self>>` does.
    pub(crate) fn result_mentions(&self, adt: AdtId) -> bool {
        let result = &self.program.functions[self.id].result;
        result.mentions(self.program.adts[adt].name)
            || (result.mentions(sym::SELF_TYPE) && self.program.self_adt(self.id) == Some(adt))
    }
}
