//! What a function's signature says about who may borrow from whom. Types carry no lifetimes, so this reads its tokens.
//!
//! Every answer errs towards "it is tied" and "it cannot borrow", since those keep a rule silent.

use super::generics::parameter_names;
use super::{Container, FnId, Function, Impl, Namespace, Path, Program, Res};
use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::syntax::token::{Token, TokenKind, Tokens};

pub(crate) struct Borrows<'p> {
    program: &'p Program,
    id: FnId,
    function: &'p Function,
    block: Option<&'p Impl>,
}

impl<'p> Borrows<'p> {
    pub(crate) fn of(program: &'p Program, id: FnId) -> Borrows<'p> {
        let function = &program.functions[id];
        let block = if let Container::Impl(block) = function.container { Some(&program.impls[block]) } else { None };
        Borrows { program, id, function, block }
    }

    /// Whether the result cannot be used after the reference that is this parameter has expired.
    pub(crate) fn result_borrows(&self, index: usize) -> bool {
        let result = self.expanded(&self.function.result);
        let receiver = self.program.signature(self.id).receiver.is_some_and(|_| self.outer_lifetime(0).is_some());
        let is_elided_to_it = (index == 0 || !receiver) && self.elides_lifetime(&self.function.result);
        is_elided_to_it || self.is_open(&result) || self.is_tied(&result, index)
    }

    /// The same for another parameter, `keeper`, in place of the result.
    pub(crate) fn parameter_borrows(&self, keeper: usize, index: usize) -> bool {
        self.is_tied(&self.parameter(keeper), index)
    }

    /// Whether the result has a lifetime that is written out, other than `'static`, and is no object that the receiver has
    /// borrowed itself, as the texture is in `impl<'t> Sprite<'t> { fn texture(&self) -> &'t Texture }`.
    pub(crate) fn result_may_be_part(&self, is_known_loan: bool) -> bool {
        let result = self.expanded(&self.function.result);
        let is_data =
            result.iter().any(|token| ["str", "CStr", "OsStr", "Path", "u8"].iter().any(|it| self.is_spelt(token, it)));
        let is_own = |lifetime: &Token| self.function.generics.iter().any(|token| token.sym == lifetime.sym);
        result.iter().any(|token| self.is_named_lifetime(token) && (is_known_loan || is_data || is_own(token)))
    }

    /// Whether a caller may pass something that borrows, as it may for `F: Fn()` and may not for `F: Fn() + 'static`.
    pub(crate) fn may_borrow(&self, index: usize) -> bool {
        let ty = self.parameter(index);
        let is_static = |name: Sym| self.clauses().any(|it| it.cursor().at_word(name) && self.implies_static(&it, 0));
        let own = self.type_parameters();
        let outer = without_signatures(&ty);
        if outer.iter().any(|token| token.is(sym::IMPL)) {
            return !self.implies_static(&Tokens::new(ty), 0);
        }
        // A `Box<dyn Trait<T>>` is `'static`, whatever `T` is.
        let is_object = outer.iter().any(|token| self.is_spelt(token, "dyn"));
        let is_open = |token: &Token| !is_object && own.contains(&token.sym) && !is_static(token.sym);
        outer.iter().any(|token| self.is_named_lifetime(token) || is_open(token))
    }

    /// Whether the type of the result or of another parameter says how long this one must live.
    pub(crate) fn is_recorded(&self, index: usize) -> bool {
        let others = (0..self.program.signature(self.id).params.len()).filter(|&other| other != index);
        self.is_recorded_in_result(index)
            || others.into_iter().any(|other| self.shares_name(&self.parameter(other), index))
    }

    /// Whether the parameter is a closure, or is bounded by a lifetime.
    pub(crate) fn is_meant_to_borrow(&self, index: usize) -> bool {
        let ty = self.parameter(index);
        let is_sign = |token: &Token| {
            self.is_named_lifetime(token) || [sym::FN_TRAIT, sym::FN_MUT, sym::FN_ONCE].iter().any(|&it| token.is(it))
        };
        let mut own = self
            .clauses()
            .filter(|clause| ty.iter().any(|token| token.is_word() && clause.cursor().at_word(token.sym)));
        ty.iter().any(is_sign) || own.any(|clause| clause.iter().any(is_sign))
    }

    pub(crate) fn is_recorded_in_result(&self, index: usize) -> bool {
        self.shares_name(&self.expanded(&self.function.result), index)
    }

    /// Whether the other parameter, or else the result, has a type parameter that this one has.
    pub(crate) fn shares_type_parameter(&self, other: Option<usize>, index: usize) -> bool {
        let other = other.map_or_else(|| self.expanded(&self.function.result), |other| self.parameter(other));
        let (own, ty) = (self.type_parameters(), self.parameter(index));
        other
            .iter()
            .any(|token| token.is(sym::SELF_TYPE) || (own.contains(&token.sym) && ty.iter().any(|it| it.is(token.sym))))
    }

    fn shares_name(&self, other: &[Token], index: usize) -> bool {
        let names = self.related(&without_signatures(&self.parameter(index)));
        other.iter().any(|token| names.contains(&token.sym))
    }

    fn is_tied(&self, ty: &[Token], index: usize) -> bool {
        match self.outer_lifetime(index) {
            Some(Some(lifetime)) => !self.is_named_lifetime(&lifetime) || self.related(ty).contains(&lifetime.sym),
            Some(None) => false,
            None => true,
        }
    }

    /// For a parameter that is written as a reference, its lifetime unless that is elided.
    fn outer_lifetime(&self, index: usize) -> Option<Option<Token>> {
        let ty = self.parameter(index);
        let is_written = |token: &Token| token.kind == TokenKind::Lifetime && !self.is_spelt(token, "'_");
        ty.first().filter(|first| first.is_punct(b'&')).map(|_| ty.get(1).copied().filter(is_written))
    }

    /// The parameter's type, with `Self` and `self` written out.
    fn parameter(&self, index: usize) -> Vec<Token> {
        let params = self.function.params.split_types();
        let Some(param) = params.get(index) else { return Vec::new() };
        let mut cursor = param.cursor();
        cursor.skip_type(|c| c.at_punct(b':') && !c.at_operator(b"::"));
        match cursor.eat_operator(b":") {
            true => self.expanded(&cursor.rest()),
            false => self.expanded(param).into_iter().skip_while(|token| token.is(sym::MUT)).collect(),
        }
    }

    /// The tokens with the impl's type in place of `Self`, and its associated types after their names.
    fn expanded(&self, tokens: &[Token]) -> Vec<Token> {
        let Some(block) = self.block else { return tokens.to_vec() };
        let expand = |token: &Token| match block.types.iter().find(|it| token.is(it.0)) {
            _ if token.is(sym::SELF_TYPE) || token.is(sym::SELF) => block.self_tokens.to_vec(),
            Some((_, ty)) => ty.to_vec(),
            None => vec![*token],
        };
        tokens.iter().flat_map(expand).collect()
    }

    /// Whether the type may stand for any other, as `impl Trait` and a trait's own `Self::Item` do.
    fn is_open(&self, ty: &[Token]) -> bool {
        ty.iter().any(|token| token.is(sym::IMPL) || token.is(sym::SELF_TYPE))
    }

    /// Whether the type has a `&` with no lifetime, a `'_`, or a type whose lifetime is left out.
    fn elides_lifetime(&self, ty: &Tokens) -> bool {
        let is_lifetime = |at: usize| ty.get(at).is_some_and(|token| token.kind == TokenKind::Lifetime);
        (0..ty.len()).any(|at| match ty[at].kind {
            TokenKind::Punct(b'&') => !is_lifetime(at + 1),
            TokenKind::Lifetime => self.is_spelt(&ty[at], "'_"),
            TokenKind::Ident => !is_lifetime(at + 2) && self.may_take_lifetime(&path_to(ty, at)),
            _ => false,
        })
    }

    /// By its last name, if the path leads nowhere. The models leave out the lifetimes of `Cow` and the guards.
    fn may_take_lifetime(&self, path: &[Sym]) -> bool {
        let (program, name) = (self.program, path[path.len() - 1]);
        let has_one = |generics: &Tokens| generics.iter().any(|token| token.kind == TokenKind::Lifetime);
        let text = program.symbols.text(name);
        match program.resolve(&program.scope(self.id), &Path::of(path), Namespace::Type) {
            // A type that is declared twice under `cfg`s may have its lifetime on the other side.
            Some(Res::Adt(adt)) if !program.is_model(adt) => {
                has_one(&program.adts[adt].generics) || program.adts[adt].definitions.len() > 1
            }
            Some(Res::Alias(alias)) => has_one(&program.aliases[alias].declaration.generics),
            _ if matches!(&*text, "Cow" | "Ref" | "RefMut" | "Iter" | "IterMut") || text.ends_with("Guard") => true,
            _ => program.adts.iter().any(|(_, adt)| adt.name == name && has_one(&adt.generics)),
        }
    }

    /// The lifetimes and type parameters in the type, and those that a bound connects them with.
    fn related(&self, ty: &[Token]) -> Vec<Sym> {
        let own = self.type_parameters();
        let is_name = |token: &&Token| self.is_named_lifetime(token) || own.contains(&token.sym);
        let mut names: Vec<_> = ty.iter().filter(is_name).map(|token| token.sym).collect();
        let mut clauses: Vec<_> = self.clauses().map(|clause| without_signatures(&clause)).collect();
        while let Some(at) = clauses.iter().position(|clause| clause.iter().any(|token| names.contains(&token.sym))) {
            names.extend(clauses.swap_remove(at).iter().filter(is_name).map(|token| token.sym));
        }
        names
    }

    fn type_parameters(&self) -> Vec<Sym> {
        parameter_names(&self.function.generics)
            .chain(self.block.into_iter().flat_map(|it| parameter_names(&it.generics)))
            .collect()
    }

    /// Each parameter with its bounds, and each part of a `where`.
    fn clauses(&self) -> impl Iterator<Item = Tokens> {
        let of_block = self.block.into_iter().flat_map(|block| [&block.generics, &block.bounds]);
        [&self.function.generics, &self.function.bounds].into_iter().chain(of_block).flat_map(Tokens::split_types)
    }

    /// Whether the bounds have `'static`, or a trait that has it or may have. They are `depth` supertraits down.
    fn implies_static(&self, bounds: &Tokens, depth: usize) -> bool {
        let program = self.program;
        let is_static =
            |token: &Token| match program.traits.iter().find(|(_, it)| token.is(it.name) && !it.header.is_empty()) {
                _ if self.is_spelt(token, "'static") || self.is_spelt(token, "Any") => true,
                Some((_, own)) => depth >= bounds::SUPERTRAITS || self.implies_static(&own.header, depth + 1),
                None if token.kind != TokenKind::Ident || !program.symbols.is_capitalised(token.sym) => false,
                None => {
                    let res = program.resolve(&program.scope(self.id), &Path::of(&[token.sym]), Namespace::Type);
                    matches!(res, Some(Res::External(_)))
                        && !is_of_prelude(&program.symbols.text(token.sym))
                        && depth == 0
                }
            };
        let own = self.type_parameters();
        without_signatures(bounds).iter().filter(|token| !own.contains(&token.sym)).any(is_static)
    }

    fn is_named_lifetime(&self, token: &Token) -> bool {
        token.kind == TokenKind::Lifetime && !self.is_spelt(token, "'static") && !self.is_spelt(token, "'_")
    }

    fn is_spelt(&self, token: &Token, text: &str) -> bool {
        matches!(token.kind, TokenKind::Lifetime | TokenKind::Ident) && &*self.program.symbols.text(token.sym) == text
    }
}

/// The names of the path that ends at the position.
fn path_to(tokens: &[Token], end: usize) -> Vec<Sym> {
    let mut start = end;
    while start >= 3 && tokens[start - 2..start].iter().all(|token| token.is_punct(b':')) && tokens[start - 3].is_word()
    {
        start -= 3;
    }
    tokens[start..=end].iter().step_by(3).map(|token| token.sym).collect()
}

fn is_of_prelude(name: &str) -> bool {
    matches!(
        name,
        "Fn" | "FnMut" | "FnOnce" | "Send" | "Sync" | "Sized" | "Clone" | "Copy" | "Unpin" | "Into" | "AsRef"
    )
}

/// Leaves out the `(&'a T) -> R` of each `Fn`, which says nothing of what the closure itself holds.
fn without_signatures(tokens: &[Token]) -> Vec<Token> {
    let tokens = Tokens::new(tokens.to_vec());
    let (mut cursor, mut kept) = (tokens.cursor(), Vec::new());
    while let Some(token) = cursor.peek() {
        kept.push(*token);
        cursor.at += 1;
        if [sym::FN, sym::FN_TRAIT, sym::FN_MUT, sym::FN_ONCE].iter().any(|&name| token.is(name))
            && cursor.group(b'(').is_some()
            && cursor.eat_operator(b"->")
        {
            cursor.skip_type(|c| c.at_punct(b'+') || c.at_punct(b'>'));
        }
    }
    kept
}
