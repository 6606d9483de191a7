//! The type that the text around an expression asks of it.
//!
//! Nothing is inferred. In `Holder { buffer: text.into() }` the field's declaration says what `into`
//! makes, and in `list.push(text.into())` nothing in sight does.

use super::Lowerer;
use crate::base::limits::with_stack;
use crate::base::symbol::{Sym, sym};
use crate::index::{Namespace, Res, Ty, TyId};
use crate::ir::Source;
use crate::syntax::tree::{Kind, Node, Role};

impl Lowerer<'_> {
    /// What `receiver.into()` makes: `B` for a parameter that is `impl Into<B>`, or else what is asked of the call.
    pub(super) fn target_of_into(&self, call: Node<'_>, receiver: Node<'_>) -> TyId {
        self.bound_of_into(receiver).or_else(|| self.asked_of(call)).unwrap_or(TyId::UNKNOWN)
    }

    fn bound_of_into(&self, receiver: Node<'_>) -> Option<TyId> {
        let name = self.frame.names.token(self.local(receiver)?);
        let params = &self.program.signature(self.function).params;
        let index = params.iter().position(|(pattern, _)| pattern.last().is_some_and(|last| last.span == name.span))?;
        let [bound] = &self.program.bounds_of(self.function, index, sym::INTO_TRAIT)[..] else { return None };
        Some(self.program.parse_ty(&self.scope, &bound.cursor().angles()?))
    }

    fn asked_of(&self, node: Node<'_>) -> Option<TyId> {
        let Some(parent) = node.parent() else {
            // A macro's expansion is a tree of its own, which is not the function's body.
            return self.returned().filter(|_| self.macro_depth == 0);
        };
        let outer = || with_stack(|| self.asked_of(parent));
        let position = || parent.children().position(|child| child == node);
        match (parent.kind(), node.role()) {
            (Kind::Let, Role::Value) => Some(self.program.parse_ty(&self.scope, &parent.child(Role::Type)?.tokens())),
            (Kind::Return, _) if parent.first_token().is(sym::RETURN) => self.returned(),
            (Kind::Parens | Kind::Block | Kind::Unsafe | Kind::Statement | Kind::Else | Kind::Arms | Kind::Arm, _)
            | (Kind::If, Role::Consequence | Role::Alternative)
            | (Kind::Match, Role::Body) => outer(),
            (Kind::Tuple, _) if let Ty::Tuple(all) = self.program.ty(outer()?) => all.get(position()?).copied(),
            (Kind::Array, Role::Other) if let Ty::List(element) = self.program.ty(outer()?) => Some(element),
            (Kind::FieldInit, Role::Value) => {
                let literal = parent.parent()?.parent()?;
                let built = self.resolve(literal.child(Role::Name)?, Namespace::Type)?;
                self.asked_of_field(literal, built, parent.child(Role::Field)?.first_token().sym)
            }
            _ if parent.role() == Role::Arguments => self.asked_of_argument(parent.parent()?, position()?),
            _ => None,
        }
    }

    fn returned(&self) -> Option<TyId> {
        matches!(self.b.source(), Source::Function(_)).then(|| self.program.signature(self.function).result)
    }

    fn asked_of_argument(&self, call: Node<'_>, position: usize) -> Option<TyId> {
        let is_item =
            |path: &Node<'_>| matches!(path.kind(), Kind::Path | Kind::Generic) && self.local(*path).is_none();
        match self.resolve(call.child(Role::Function).filter(is_item)?, Namespace::Value)? {
            Res::Function(id) => self.program.signature(id).params.get(position).map(|param| param.1),
            built => self.asked_of_field(call, built, Sym::position(position)),
        }
    }

    /// The field of `Ok(…)` is a `T`, so what is asked of the whole `literal` counts too.
    fn asked_of_field(&self, literal: Node<'_>, built: Res, name: Sym) -> Option<TyId> {
        let (adt, variant) = match built {
            Res::Adt(adt) => (adt, 0),
            Res::Variant(adt, variant) => (adt, variant),
            _ => return None,
        };
        let arguments = match with_stack(|| self.asked_of(literal)).map(|ty| self.program.ty(ty)) {
            Some(Ty::Adt(asked, arguments)) if asked == adt => arguments,
            _ => Default::default(),
        };
        let fields = &self.program.variants(adt).get(usize::from(variant))?.fields;
        Some(self.program.field_ty(adt, fields.iter().find(|field| field.name == name)?, &arguments))
    }
}
