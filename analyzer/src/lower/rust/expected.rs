//! The type that the text around an expression asks of it.
//!
//! Nothing is inferred. In `Holder { buffer: text.into() }` the field's declaration says what `into`
//! makes, and in `list.push(text.into())` nothing in sight does.

use super::context::Context;
use super::frame::Frame;
use super::names::Names;
use crate::base::limits::with_stack;
use crate::base::symbol::{Sym, sym};
use crate::index::{AdtId, Namespace, Program, Res, Ty, TyId};
use crate::ir::Source;
use crate::syntax::tree::{Kind, Node, Role};

pub(super) struct Expectations<'a> {
    cx: &'a Context<'a>,
    names: &'a Names,
    /// What `return` gives back. A closure's result is not known.
    returned: Option<TyId>,
    /// Whether the nodes are a macro's expansion, whose root is not the function's body.
    is_expansion: bool,
}

impl<'a> Expectations<'a> {
    pub(super) fn new(cx: &'a Context<'a>, frame: &'a Frame<'_>, is_expansion: bool) -> Expectations<'a> {
        let returned = matches!(frame.b.source(), Source::Function(_)).then(|| cx.result());
        Expectations { cx, names: &frame.names, returned, is_expansion }
    }

    /// What `?` converts an error to: the `E` of the `Result<T, E>` that the function returns, if
    /// the package has a `From` for it.
    pub(super) fn of_error(&self) -> Option<TyId> {
        let Ty::Adt(result, arguments) = self.cx.program.ty(self.returned?) else { return None };
        let error = *arguments.get(1).filter(|_| result == self.cx.program.library().result)?;
        let has_from = |adt| !self.cx.program.is_model(adt) && !self.cx.program.candidates(adt, sym::FROM).is_empty();
        self.cx.program.adt_of(error).is_some_and(has_from).then_some(error)
    }

    /// What `receiver.into()` makes: `B` for a parameter that is `impl Into<B>`, or else what is asked of the call.
    pub(super) fn of_into(&self, call: Node<'_>, receiver: Node<'_>) -> TyId {
        self.bound_of_into(receiver).or_else(|| self.asked_of(call)).unwrap_or(TyId::UNKNOWN)
    }

    fn bound_of_into(&self, receiver: Node<'_>) -> Option<TyId> {
        let name = self.names.token(self.names.named_by(receiver, self.cx.program)?);
        let params = &self.cx.program.signature(self.cx.function).params;
        let index = params.iter().position(|(pattern, _)| pattern.last().is_some_and(|last| last.span == name.span))?;
        let [bound] = &self.cx.program.bounds_of(self.cx.function, index, sym::INTO_TRAIT)[..] else { return None };
        Some(self.cx.ty(&bound.cursor().angles()?))
    }

    fn asked_of(&self, node: Node<'_>) -> Option<TyId> {
        let Some(parent) = node.parent() else {
            return self.returned.filter(|_| !self.is_expansion);
        };
        let outer = || with_stack(|| self.asked_of(parent));
        let position = || parent.children().position(|child| child == node);
        match (parent.kind(), node.role()) {
            (Kind::Let, Role::Value) => Some(self.cx.ty(&parent.child(Role::Type)?.tokens())),
            (Kind::Return, _) if parent.first_token().is(sym::RETURN) => self.returned,
            (Kind::Parens | Kind::Block | Kind::Unsafe | Kind::Statement | Kind::Else | Kind::Arms | Kind::Arm, _)
            | (Kind::If, Role::Consequence | Role::Alternative)
            | (Kind::Match, Role::Body) => outer(),
            (Kind::Tuple, _) if let Ty::Tuple(all) = self.cx.program.ty(outer()?) => all.get(position()?).copied(),
            (Kind::Array, Role::Other) if let Ty::List(element) = self.cx.program.ty(outer()?) => Some(element),
            (Kind::FieldInit, Role::Value) => {
                let literal = parent.parent()?.parent()?;
                let built = self.cx.resolve(literal.child(Role::Name)?, Namespace::Type)?;
                self.asked_of_field(literal, built, parent.child(Role::Field)?.first_token().sym)
            }
            _ if parent.role() == Role::Arguments => self.asked_of_argument(parent.parent()?, position()?),
            _ => None,
        }
    }

    fn asked_of_argument(&self, call: Node<'_>, position: usize) -> Option<TyId> {
        let is_item = |path: &Node<'_>| {
            matches!(path.kind(), Kind::Path | Kind::Generic) && self.names.named_by(*path, self.cx.program).is_none()
        };
        match self.cx.resolve(call.child(Role::Function).filter(is_item)?, Namespace::Value)? {
            Res::Function(id) => self.cx.program.signature(id).params.get(position).map(|param| param.1),
            built => self.asked_of_field(call, built, Sym::position(position)),
        }
    }

    /// The field of `Ok(text.into())` is declared as `T`. What that is follows from what is asked of the
    /// whole `literal`, such as `Result<Buffer, E>`.
    fn asked_of_field(&self, literal: Node<'_>, built: Res, name: Sym) -> Option<TyId> {
        let (adt, variant) = match built {
            Res::Adt(adt) => (adt, 0),
            Res::Variant(adt, variant) => (adt, variant),
            _ => return None,
        };
        let arguments = match with_stack(|| self.asked_of(literal)).map(|ty| self.cx.program.ty(ty)) {
            Some(Ty::Adt(asked, arguments)) if asked == adt => arguments,
            _ => Default::default(),
        };
        let fields = &self.cx.program.variants(adt).get(usize::from(variant))?.fields;
        Some(self.cx.program.field_ty(adt, fields.iter().find(|field| field.name == name)?, &arguments))
    }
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
