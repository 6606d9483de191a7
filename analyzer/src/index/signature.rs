//! What a function takes and returns, and the bounds on its parameters.

use super::{FnId, Program, Scope, Ty, TyId};
use crate::base::symbol::{Sym, sym};
use crate::syntax::rust::item::Attributes;
use crate::syntax::token::Tokens;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Receiver {
    Value,
    Reference {
        mutable: bool,
    },
    /// `self: Box<Self>` and the like.
    Wrapped,
}

pub(crate) struct Signature {
    pub(crate) receiver: Option<Receiver>,
    /// Each parameter's pattern and type, the receiver's included.
    pub(crate) params: Vec<(Tokens, TyId)>,
    pub(crate) result: TyId,
}

impl Signature {
    /// Which parameter has this name.
    pub(crate) fn position(&self, name: Sym) -> Option<usize> {
        self.params.iter().position(|(pattern, _)| pattern.last().is_some_and(|last| last.sym == name))
    }

    /// The name of a parameter, unless it is `_`.
    pub(crate) fn name_at(&self, index: usize) -> Option<Sym> {
        self.params.get(index)?.0.last().map(|last| last.sym).filter(|&name| name != sym::UNDERSCORE)
    }

    pub(super) fn read(program: &Program, id: FnId, scope: &Scope<'_>) -> Signature {
        let function = &program.functions[id];
        let self_ty = scope.self_ty.unwrap_or(TyId::UNKNOWN);
        let mut signature =
            Signature { receiver: None, params: Vec::new(), result: program.parse_ty(scope, &function.result) };
        for param in function.params.split_types() {
            let mut cursor = param.cursor();
            Attributes::parse(&mut cursor);
            let pattern = cursor.capture(|cursor| cursor.skip_type(|c| c.at_punct(b':') && !c.at_operator(b"::")));
            let is_self = pattern.last().is_some_and(|last| last.is(sym::SELF));
            let ty = match cursor.eat_operator(b":") {
                true => program.parse_ty(scope, &cursor.rest()),
                false if !is_self => continue,
                false if !pattern[0].is_punct(b'&') => self_ty,
                false => program.intern_ty(Ty::Reference { mutable: pattern.mentions(sym::MUT), to: self_ty }),
            };
            if is_self {
                signature.receiver = Some(match program.ty(ty) {
                    _ if ty == self_ty => Receiver::Value,
                    Ty::Reference { mutable, .. } => Receiver::Reference { mutable },
                    _ => Receiver::Wrapped,
                });
            }
            signature
                .params
                .push((if is_self { pattern.slice(pattern.len() - 1..pattern.len()) } else { pattern }, ty));
        }
        signature
    }
}

/// One parameter of a function, as it is declared.
pub(crate) struct Parameter<'p> {
    program: &'p Program,
    function: FnId,
    index: usize,
}

impl Parameter<'_> {
    /// The `index` counts the receiver.
    pub(crate) fn of(program: &Program, function: FnId, index: usize) -> Parameter<'_> {
        Parameter { program, function, index }
    }

    /// What follows `bound` wherever the parameter is declared with it.
    /// For `Into`, that is `<B>` in both `value: impl Into<B>` and `value: T … where T: Into<B>`.
    pub(crate) fn bounds(&self, bound: Sym) -> Vec<Tokens> {
        let function = &self.program.functions[self.function];
        let after_colon = |part: &Tokens| {
            let mut cursor = part.cursor();
            cursor.skip_type(|c| c.at_punct(b':') && !c.at_operator(b"::"));
            cursor.eat_operator(b":").then(|| cursor.rest())
        };
        let Some(ty) = function.params.split_types().get(self.index).and_then(after_colon) else { return Vec::new() };
        let lists = match ty[..] {
            [name] => {
                let clauses = function.generics.split_types().into_iter().chain(function.bounds.split_types());
                clauses.filter(|clause| clause.cursor().at_word(name.sym)).filter_map(|it| after_colon(&it)).collect()
            }
            _ if ty.cursor().at_word(sym::IMPL) => vec![ty],
            _ => Vec::new(),
        };
        let mut found = Vec::new();
        for list in &lists {
            let mut cursor = list.cursor();
            // In `impl Iterator<Item = Box<dyn FnOnce()>>` the bound is another type's.
            cursor.skip_type(|c| c.at_word(bound));
            while cursor.eat(bound) {
                found.push(cursor.rest());
                cursor.skip_type(|c| c.at_word(bound));
            }
        }
        found
    }

    /// The `Tile` of a parameter that is declared as `impl Iterator<Item = Tile>`, or with a bound like that.
    pub(crate) fn item_ty(&self) -> Option<TyId> {
        let traits = ["Iterator", "IntoIterator", "DoubleEndedIterator", "ExactSizeIterator"];
        let mut bounds = traits.into_iter().flat_map(|name| self.bounds(self.program.symbols.intern(name)));
        bounds.find_map(|arguments| {
            let inside = arguments.cursor().angles()?;
            let mut cursor = inside.cursor();
            let is_item = cursor.eat(self.program.symbols.intern("Item")) && cursor.eat_operator(b"=");
            is_item.then(|| self.program.parse_ty(&self.program.scope(self.function), &cursor.rest()))
        })
    }

    /// Whether a closure that is written for this parameter can be called only once.
    pub(crate) fn is_fn_once(&self) -> bool {
        !self.bounds(sym::FN_ONCE).is_empty()
    }
}
