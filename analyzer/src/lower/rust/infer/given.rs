//! The type that an expression has by the declarations of its parts.

use super::variables::{self, Declaration};
use super::{Inference, method_call};
use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::index::{FnId, Namespace, Res, Ty, TyId};
use crate::syntax::token::Tokens;
use crate::syntax::tree::{Kind, Node, Role};

impl Inference<'_> {
    pub(super) fn given_by(&self, node: Node<'_>) -> Option<TyId> {
        self.step()?;
        let program = self.program;
        let inner = || self.given_by(node.children().next()?);
        let given = match node.kind() {
            Kind::Parens => inner(),
            Kind::Path => match variables::declaration(node) {
                Some(Declaration::Let(statement)) => match statement.child(Role::Type) {
                    Some(ty) => Some(self.ty(&ty.tokens())),
                    None => self.given_by(statement.child(Role::Value)?),
                },
                Some(Declaration::Outside(name)) if let Some(index) = self.parameter(name) => {
                    Some(program.generic_signature(self.cx.function).signature.params[index].1)
                }
                Some(Declaration::Pattern) => None,
                _ if let Res::Static(id) = self.cx.resolve(node, Namespace::Value)? => {
                    Some(program.signature(id).result)
                }
                _ => None,
            },
            Kind::Reference => {
                Some(program.intern_ty(Ty::Reference { mutable: true, to: self.given_by(node.child(Role::Value)?)? }))
            }
            Kind::Unary if node.first_token().is_punct(b'*') => self.behind(inner()?),
            Kind::Try if let Ty::Adt(_, arguments) = program.ty(inner()?) => arguments.first().copied(),
            Kind::Struct => Some(self.ty(&node.child(Role::Name)?.tokens())),
            Kind::Field => {
                let name = node.child(Role::Field)?.first_token().sym;
                self.through_derefs(inner()?).find_map(|ty| self.field_of(ty, name))
            }
            Kind::Call if let Some(Res::Adt(_)) = self.named_callee(node) => {
                Some(self.ty(&node.child(Role::Function)?.tokens()))
            }
            Kind::Call => {
                let (callee, owner, arguments) = self.callee(node)?;
                let declared = program.generic_signature(callee).signature.result;
                Some(program.instantiate(declared, &self.bind(callee, owner, arguments, None)))
            }
            _ => None,
        };
        given.filter(|&ty| ty != TyId::UNKNOWN)
    }

    /// The `T` of an expression that is written to be a `*mut T`, or is declared so.
    pub(in crate::lower::rust) fn written_pointee(&self, node: Node<'_>) -> Option<Tokens> {
        self.step()?;
        let pointer = match node.kind() {
            Kind::Parens => return self.written_pointee(node.children().next()?),
            Kind::Cast => node.child(Role::Type)?.tokens(),
            Kind::Call if method_call(node)?.1 == sym::CAST => {
                return node.child(Role::Function)?.children().last()?.tokens().cursor().angles();
            }
            Kind::Path => match variables::declaration(node)? {
                Declaration::Let(statement) => match statement.child(Role::Type) {
                    Some(ty) => ty.tokens(),
                    None => return self.written_pointee(statement.child(Role::Value)?),
                },
                Declaration::Outside(name) => {
                    let param = self.program.functions[self.cx.function]
                        .params
                        .split_types()
                        .into_iter()
                        .nth(self.parameter(name)?)?;
                    param.slice(param.iter().position(|token| token.is_punct(b':'))? + 1..param.len())
                }
                Declaration::Pattern => return None,
            },
            _ => return None,
        };
        (pointer.len() > 2 && pointer[0].is_punct(b'*')).then(|| pointer.slice(2..pointer.len()))
    }

    /// Whether the expression is a pointer to `c_void` by the declaration of a field or a function.
    pub(in crate::lower::rust) fn points_at_void(&self, node: Node<'_>) -> bool {
        let is_void = |ty| self.program.ty(ty) == Ty::External(sym::C_VOID);
        self.given_by(node).is_some_and(|ty| matches!(self.program.ty(ty), Ty::Pointer { to, .. } if is_void(to)))
    }

    /// The position of the function's parameter of this name.
    pub(super) fn parameter(&self, name: Sym) -> Option<usize> {
        let params = &self.program.signature(self.cx.function).params;
        params.iter().position(|(pattern, _)| pattern.last().is_some_and(|last| last.sym == name))
    }

    /// What the call names, unless that is a method or a variable.
    pub(super) fn named_callee(&self, call: Node<'_>) -> Option<Res> {
        let path = call.child(Role::Function).filter(|path| matches!(path.kind(), Kind::Path | Kind::Generic))?;
        let is_variable = match variables::declaration(path) {
            Some(Declaration::Outside(name)) => self.parameter(name).is_some(),
            declared => declared.is_some(),
        };
        if is_variable || method_call(call).is_some() { None } else { self.cx.resolve(path, Namespace::Value) }
    }

    /// The function that is called, the type that it is called on, and its explicit type arguments.
    pub(super) fn callee(&self, call: Node<'_>) -> Option<(FnId, TyId, TyId)> {
        let Some((receiver, name)) = method_call(call) else {
            let Res::Function(id) = self.named_callee(call)? else { return None };
            let (owner, arguments) = self.written_in(call.child(Role::Function)?);
            return Some((id, owner, arguments));
        };
        let methods = |ty| self.program.adt_of(ty).map(|adt| self.program.candidates(adt, name)).unwrap_or_default();
        let owner = self.through_derefs(self.given_by(receiver)?).find(|&ty| !methods(ty).is_empty())?;
        let [only] = methods(owner)[..] else { return None };
        Some((only, owner, self.method_arguments(call)))
    }

    fn through_derefs(&self, ty: TyId) -> impl Iterator<Item = TyId> {
        std::iter::successors(Some(ty), |&ty| self.behind(ty)).take(bounds::INDIRECTIONS)
    }

    /// The type of `*value`.
    fn behind(&self, ty: TyId) -> Option<TyId> {
        let pointer = match self.program.adt_of(ty) {
            Some(adt) => {
                let deref = *self.program.candidates(adt, sym::DEREF).first()?;
                let declared = self.program.generic_signature(deref).signature.result;
                self.program.instantiate(declared, &self.bind(deref, ty, TyId::UNKNOWN, None))
            }
            None => ty,
        };
        if let Ty::Reference { to, .. } | Ty::Pointer { to, .. } = self.program.ty(pointer) { Some(to) } else { None }
    }

    fn field_of(&self, ty: TyId, name: Sym) -> Option<TyId> {
        match self.program.ty(ty) {
            Ty::Tuple(all) => all.get(name.as_position()?).copied(),
            Ty::Adt(adt, arguments) => {
                let field = self.program.variants(adt).first()?.fields.iter().find(|field| field.name == name)?;
                Some(self.program.field_ty(adt, field, &arguments))
            }
            _ => None,
        }
    }
}
