//! Local type inference, for the calls that values alone cannot resolve.
//!
//! In `let name: Name = build();` only the `let` says what `build` makes. `asked` finds such types in the text around
//! an expression, and `given` those that follow from the expression itself. Both look only at the present function,
//! and their types may mention its type parameters. The interpreter gets them as [`Hints`].

mod asked;
mod given;
mod variables;

use std::cell::Cell;

use super::context::Context;
use super::frame::Frame;
use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::index::{AdtId, FnId, Path, Program, Ty, TyId};
use crate::ir::{Hints, Source, Target};
use crate::syntax::token::Tokens;
use crate::syntax::tree::{Kind, Node, Role};

pub(super) struct Inference<'a> {
    cx: &'a Context<'a>,
    program: &'a Program,
    /// Whether the code is the function's own. A closure's result is not known.
    is_function: bool,
    /// If the nodes are a macro's expansion, and not the function's body, what is asked of that.
    expansion: Option<TyId>,
    steps: Cell<usize>,
}

impl<'a> Inference<'a> {
    pub(super) fn new(cx: &'a Context<'a>, frame: &Frame<'_>, expansion: Option<TyId>) -> Inference<'a> {
        let is_function = matches!(frame.b.source(), Source::Function(_));
        Inference { cx, program: cx.program, is_function, expansion, steps: Cell::new(bounds::INFERENCE_STEPS) }
    }

    /// What `?` converts an error to: the `E` of the `Result<T, E>` that the function returns, if
    /// the package has a `From` for it.
    pub(super) fn of_error(&self) -> Option<TyId> {
        let Ty::Adt(result, arguments) = self.program.ty(self.cx.result()) else { return None };
        let error = *arguments.get(1).filter(|_| self.is_function && result == self.program.library().result)?;
        let has_from = |adt| !self.program.is_model(adt) && !self.program.candidates(adt, sym::FROM).is_empty();
        self.program.adt_of(error).is_some_and(has_from).then_some(error)
    }

    /// The hints for a function that is named by `path`, and called by `call` unless it is used as a value.
    pub(super) fn of_path(&self, path: Node<'_>, target: Target, call: Option<Node<'_>>) -> Option<Hints> {
        let callee = match target {
            Target::Function(id) if self.program.needs_hints(id) => self.program.functions[id].name,
            Target::Member(adt, name) if self.program.member_needs_hints(name) || self.is_overloaded(adt, name) => name,
            Target::Dynamic(name, _) | Target::OwnMember(name) => name,
            _ => return None,
        };
        let (owner, arguments) = self.written_in(path);
        known(Hints {
            callee,
            owner,
            arguments,
            result: call
                .map_or_else(|| self.asked_of_result(path), |call| self.asked_of(call))
                .unwrap_or(TyId::UNKNOWN),
        })
    }

    /// The same for `receiver.name(…)`.
    pub(super) fn of_method(&self, call: Node<'_>, receiver: Node<'_>, name: Sym) -> Option<Hints> {
        let is_conversion = name == sym::INTO || name == sym::TRY_INTO;
        if !is_conversion && !self.program.member_needs_hints(name) {
            return None;
        }
        let bound = if name == sym::INTO { self.bound_of_into(receiver) } else { None };
        let result = bound.or_else(|| self.asked_of(call)).unwrap_or(TyId::UNKNOWN);
        let owner = self.given_by(receiver).filter(|_| !is_conversion).unwrap_or(TyId::UNKNOWN);
        known(Hints { callee: name, owner, arguments: self.method_arguments(call), result })
    }

    /// The hint for `N`, if that is a const parameter.
    pub(super) fn of_const_parameter(&self, path: Node<'_>) -> Option<Hints> {
        let [name] = path.token_list() else { return None };
        self.program.scope(self.cx.function).generic(name.sym)?;
        known(Hints {
            callee: sym::CONST,
            owner: self.ty(&path.tokens()),
            arguments: TyId::UNKNOWN,
            result: TyId::UNKNOWN,
        })
    }

    /// What is asked of a macro, if a call among its arguments may have a use for that, as in `vec![text.into()]`.
    pub(super) fn of_macro(&self, invocation: Node<'_>) -> TyId {
        let is_hinted =
            |name| matches!(name, sym::INTO | sym::TRY_INTO | sym::DEFAULT) || self.program.member_needs_hints(name);
        let matters = invocation.token_list().iter().any(|token| token.is_word() && is_hinted(token.sym));
        if matters { self.asked_of(invocation).unwrap_or(TyId::UNKNOWN) } else { TyId::UNKNOWN }
    }

    fn is_overloaded(&self, adt: AdtId, name: Sym) -> bool {
        self.program.candidates(adt, name).len() > 1
    }

    /// The `Holder<Text>` and the `(A, B)` of `Holder::<Text>::make::<A, B>`.
    fn written_in(&self, path: Node<'_>) -> (TyId, TyId) {
        let (prefix, arguments) = self.without_arguments(&path.tokens());
        let mut owner = Path::parse(&prefix);
        owner.segments.pop();
        (self.program.path_ty(&self.program.generic_scope(self.cx.function), &owner), arguments)
    }

    fn method_arguments(&self, call: Node<'_>) -> TyId {
        call.child(Role::Function).map_or(TyId::UNKNOWN, |method| self.without_arguments(&method.tokens()).1)
    }

    /// Splits off the `<A, B>` that ends the tokens, as a tuple.
    fn without_arguments(&self, tokens: &Tokens) -> (Tokens, TyId) {
        let starts = (0..tokens.len()).rev().filter(|&at| tokens[at].is_punct(b'<'));
        let ends_them = |at: usize| {
            let rest = tokens.slice(at..tokens.len());
            let mut cursor = rest.cursor();
            cursor.angles().filter(|_| cursor.peek().is_none()).map(|list| (at, list))
        };
        let has_list = tokens.last().is_some_and(|last| last.is_punct(b'>'));
        let Some((start, list)) = starts.take_while(|_| has_list).find_map(ends_them) else {
            return (tokens.clone(), TyId::UNKNOWN);
        };
        let all = self.program.parse_tys(&self.program.generic_scope(self.cx.function), &list);
        (tokens.slice(0..start), self.program.intern_ty(Ty::Tuple(all)))
    }

    /// What the callee's type parameters are, as far as the hints tell.
    fn bind(&self, callee: FnId, owner: TyId, arguments: TyId, result: Option<TyId>) -> Vec<TyId> {
        self.program.bind(callee, owner, arguments, result.unwrap_or(TyId::UNKNOWN))
    }

    fn ty(&self, tokens: &Tokens) -> TyId {
        self.program.parse_ty(&self.program.generic_scope(self.cx.function), tokens)
    }

    /// Takes a step, unless there have been too many.
    fn step(&self) -> Option<()> {
        self.steps.set(self.steps.get().checked_sub(1)?);
        Some(())
    }
}

fn known(hints: Hints) -> Option<Hints> {
    (hints.types() != [TyId::UNKNOWN; 3]).then_some(hints)
}

/// For `receiver.name(…)` and `receiver.name::<T>(…)`, the receiver and the name.
fn method_call<'t>(call: Node<'t>) -> Option<(Node<'t>, Sym)> {
    let mut function = call.child(Role::Function).filter(|_| call.kind() == Kind::Call)?;
    if function.kind() == Kind::Generic {
        function = function.child(Role::Function)?;
    }
    let receiver = function.child(Role::Value).filter(|_| function.kind() == Kind::Field)?;
    Some((receiver, function.child(Role::Field)?.first_token().sym))
}

/// Guesses whose `Trait::name(…)` is called, from the `result` of the function around the call.
///
/// In `fn new() -> Option<Handle> { Some(Default::default()) }` it is `Handle`'s, provided that `Handle`
/// has a trait's function of that name. `From::from` is left out: its argument chooses the impl.
pub(super) fn maker(program: &Program, name: Sym, result: TyId) -> Option<AdtId> {
    match program.ty(result) {
        Ty::Adt(adt, _) if !program.is_model(adt) => {
            let is_trait = |&id: &_| program.trait_name(id).is_some();
            (name != sym::FROM && program.candidates(adt, name).iter().any(is_trait)).then_some(adt)
        }
        Ty::Adt(_, arguments) => maker(program, name, *arguments.first()?),
        Ty::Reference { to, .. } => maker(program, name, to),
        _ => None,
    }
}
