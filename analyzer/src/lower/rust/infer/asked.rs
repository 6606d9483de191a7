//! The type that the text around an expression asks of it.

use super::variables::{self, Declaration};
use super::{Inference, method_call};
use crate::base::symbol::{Sym, sym};
use crate::index::{Namespace, Parameter, Res, Ty, TyId};
use crate::syntax::tree::{Kind, Node, Role};

impl Inference<'_> {
    /// `B`, if the receiver is a parameter that is `impl Into<B>`.
    pub(super) fn bound_of_into(&self, receiver: Node<'_>) -> Option<TyId> {
        let Declaration::Outside(name) = variables::declaration(receiver)? else { return None };
        let [bound] = &Parameter::of(self.program, self.cx.function, self.parameter(name)?).bounds(sym::INTO_TRAIT)[..]
        else {
            return None;
        };
        Some(self.ty(&bound.cursor().angles()?))
    }

    pub(super) fn asked_of(&self, node: Node<'_>) -> Option<TyId> {
        self.step()?;
        let program = self.program;
        let returned = || self.is_function.then(|| program.generic_signature(self.cx.function).signature.result);
        let Some(parent) = node.parent() else { return self.expansion.or_else(returned) };
        let outer = || self.asked_of(parent);
        let position = || parent.children().position(|child| child == node);
        let fallible = |ty| program.intern_ty(Ty::Adt(program.library().result, [ty].into()));
        let asked = match (parent.kind(), node.role()) {
            (Kind::Let, Role::Value) => match parent.child(Role::Type) {
                Some(ty) => Some(self.ty(&ty.tokens())),
                None => variables::uses(parent).into_iter().find_map(|later| self.asked_of(later)),
            },
            (Kind::Return, _) if parent.first_token().is(sym::RETURN) => returned(),
            (Kind::Block | Kind::Statement, _) if &node.operator_after()[..] == b";" => None,
            (Kind::Parens | Kind::Block | Kind::Unsafe | Kind::Statement | Kind::Else | Kind::Arms | Kind::Arm, _)
            | (Kind::If, Role::Consequence | Role::Alternative)
            | (Kind::Match, Role::Body) => outer(),
            (Kind::Tuple, _) if let Ty::Tuple(all) = program.ty(outer()?) => all.get(position()?).copied(),
            (Kind::Array, Role::Other) if let Ty::List(element) = program.ty(outer()?) => Some(element),
            (Kind::Reference, _) if let Ty::Reference { to, .. } = program.ty(outer()?) => Some(to),
            (Kind::Assign, Role::Right) => self.given_by(parent.child(Role::Left)?),
            (Kind::Try, _) => outer().map(fallible),
            (Kind::Field, Role::Value) if matches!(field_name(parent)?, sym::UNWRAP | sym::EXPECT) => {
                self.asked_of(parent.parent()?).map(fallible)
            }
            // An iterator of `T` is asked for as if it were the `Vec<T>` that it is collected into.
            (Kind::Field, Role::Value) if field_name(parent)? == sym::COLLECT => {
                let call =
                    std::iter::successors(parent.parent(), |it| it.parent()).find(|it| it.kind() == Kind::Call)?;
                let explicit = if let Ty::Tuple(all) = program.ty(self.method_arguments(call)) {
                    all.first().copied()
                } else {
                    None
                };
                let is_sequence = |&ty: &TyId| matches!(program.ty(ty), Ty::Adt(adt, all) if all.len() == 1 && adt != program.library().option);
                explicit.or_else(|| self.asked_of(call)).filter(is_sequence)
            }
            (Kind::BaseInit, _) => self.given_by(parent.parent()?.parent()?),
            (Kind::Closure, Role::Body) => self.asked_of_result(parent),
            (Kind::FieldInit, Role::Value) => self.asked_in_literal(parent, parent.child(Role::Field)?),
            // `Holder { name }`
            _ if parent.token_list().len() == 1 && parent.parent()?.role() == Role::Body => {
                self.asked_in_literal(parent, node)
            }
            _ if parent.role() == Role::Arguments => self.asked_of_argument(parent.parent()?, position()?),
            _ => None,
        };
        asked.filter(|&ty| ty != TyId::UNKNOWN)
    }

    /// What is asked of the result of a closure, or of a function that is passed as a value.
    pub(super) fn asked_of_result(&self, callable: Node<'_>) -> Option<TyId> {
        let arguments = callable.parent().filter(|parent| parent.role() == Role::Arguments)?;
        let (call, position) = (arguments.parent()?, arguments.children().position(|child| child == callable)?);
        let method = method_call(call).map(|found| found.1);
        if method == Some(sym::MAP) {
            let Ty::Adt(_, mapped) = self.program.ty(self.asked_of(call)?) else { return None };
            return mapped.first().copied();
        }
        let (callee, owner, explicit) = self.callee(call)?;
        let declared = self.program.result_of_callable(callee, position + usize::from(method.is_some()))?;
        Some(self.program.instantiate(declared, &self.bind(callee, owner, explicit, self.asked_of(call))))
    }

    fn asked_in_literal(&self, part: Node<'_>, name: Node<'_>) -> Option<TyId> {
        let literal = part.parent()?.parent().filter(|literal| literal.kind() == Kind::Struct)?;
        let built = self.cx.resolve(literal.child(Role::Name)?, Namespace::Type)?;
        self.asked_of_field(literal, built, name.first_token().sym)
    }

    fn asked_of_argument(&self, call: Node<'_>, position: usize) -> Option<TyId> {
        if let Some(built @ (Res::Adt(_) | Res::Variant(..))) = self.named_callee(call) {
            return self.asked_of_field(call, built, Sym::position(position));
        }
        let (callee, owner, arguments) = self.callee(call)?;
        let params = &self.program.generic_signature(callee).signature.params;
        let declared = params.get(position + usize::from(method_call(call).is_some()))?.1;
        // The models do not declare all of their type parameters, so `T` there may look like an unread type.
        if !self.program.is_generic(declared) {
            return Some(declared).filter(|&ty| !matches!(self.program.ty(ty), Ty::External(_)));
        }
        Some(self.program.instantiate(declared, &self.bind(callee, owner, arguments, self.asked_of(call))))
    }

    /// The field of `Ok(text.into())` is declared as `T`. What that is follows from what is asked of the
    /// whole `literal`, such as `Result<Buffer, E>`.
    fn asked_of_field(&self, literal: Node<'_>, built: Res, name: Sym) -> Option<TyId> {
        let (adt, variant) = match built {
            Res::Adt(adt) => (adt, 0),
            Res::Variant(adt, variant) => (adt, variant),
            _ => return None,
        };
        let arguments = match self.asked_of(literal).map(|ty| self.program.ty(ty)) {
            Some(Ty::Adt(asked, arguments)) if asked == adt => arguments,
            _ => Default::default(),
        };
        let fields = &self.program.variants(adt).get(usize::from(variant))?.fields;
        Some(self.program.field_ty(adt, fields.iter().find(|field| field.name == name)?, &arguments))
    }
}

fn field_name(field: Node<'_>) -> Option<Sym> {
    Some(field.child(Role::Field)?.first_token().sym)
}
