//! Conversions that a value can be followed through, since their target is known from the text.

use super::Lowerer;
use crate::Edition;
use crate::base::symbol::sym;
use crate::index::{Namespace, Path, Res, Ty, TyId};
use crate::ir::{Callee, Conversion, Op, Projection, Reg};
use crate::syntax::tree::{Kind, Node, Role};

impl Lowerer<'_> {
    /// Gives a value the type that its `let` declares.
    pub(super) fn ascribe(&mut self, mut value: Reg, ty: Node<'_>) -> Reg {
        let to = self.program.parse_ty(&self.scope, &ty.tokens());
        if ty.tokens().mentions(sym::FN_ONCE) {
            value = self.b.emit(Op::Convert { value, to, how: Conversion::ToFnOnce });
        }
        self.b.emit(Op::Cast { value, to, is_explicit: false })
    }

    /// Before 2021, `array.into_iter()` borrows the array.
    pub(super) fn old_into_iter(&mut self, call: Node<'_>) -> Option<Reg> {
        let method = call.child(Role::Function).filter(|function| function.kind() == Kind::Field)?;
        let (receiver, name) = (method.child(Role::Value)?, method.child(Role::Field)?);
        let has_arguments = call.child(Role::Arguments)?.children().next().is_some();
        if !name.first_token().is(sym::INTO_ITER) || has_arguments || self.edition_at(name) >= Edition::E2021 {
            return None;
        }
        let cell = self.place(receiver);
        self.at(call, Some(receiver));
        let cell = self.b.emit(Op::Project(cell, Projection::BorrowedIfArray));
        Some(self.b.emit(Op::Call {
            callee: Callee::Method(sym::INTO_ITER, TyId::UNKNOWN),
            args: [cell].into_iter().collect(),
        }))
    }

    /// `pointer.cast::<ManuallyDrop<T>>()` is `pointer as *mut ManuallyDrop<T>`. Only a cast that changes
    /// what is dropped is lowered so, since the others may be of a `*const`.
    pub(super) fn cast_result(&mut self, call: Node<'_>, value: Reg) -> Reg {
        let library = self.program.library();
        let pointee =
            call.child(Role::Function).filter(|function| function.kind() == Kind::Generic).and_then(|generic| {
                let name = generic.child(Role::Function)?.child(Role::Field)?.first_token();
                let arguments =
                    generic.children().last().filter(|_| &*self.program.symbols.text(name.sym) == "cast")?;
                Some(self.program.parse_ty(&self.scope, &arguments.tokens().cursor().angles()?))
            });
        let is_inert = |adt| adt == library.manually_drop || adt == library.maybe_uninit;
        let Some(to) = pointee.filter(|&ty| self.program.adt_of(ty).is_some_and(is_inert)) else { return value };
        self.b.emit(Op::Cast {
            value,
            to: self.program.intern_ty(Ty::Pointer { mutable: true, to }),
            is_explicit: true,
        })
    }

    /// `transmute::<A, B>(x)`, `Into::<B>::into(x)` or `<B as From<A>>::from(x)`.
    pub(super) fn conversion(&mut self, call: Node<'_>) -> Option<Reg> {
        let function = call.child(Role::Function).filter(|path| matches!(path.kind(), Kind::Path | Kind::Generic))?;
        let mut arguments = call.child(Role::Arguments)?.children();
        let argument = arguments.next().filter(|_| arguments.next().is_none())?;
        if !function.token_list().iter().any(|token| token.is_punct(b'<')) {
            return None;
        }
        let path = Path::parse(&function.tokens());
        let last_argument = || path.arguments.as_ref()?.split_types().pop();
        let is_transmute =
            |res| matches!(res, Res::Unmodelled(name) if &*self.program.symbols.text(name) == "transmute");
        let (how, target) = match (function.tokens().cursor().angles(), path.last()) {
            (Some(qualified), sym::FROM) => (Conversion::From, qualified),
            (Some(_), _) => return None,
            (_, sym::INTO) if matches!(self.resolve(function, Namespace::Value), Some(Res::Dynamic(_))) => {
                (Conversion::Into, last_argument()?)
            }
            _ if self.resolve(function, Namespace::Value).is_some_and(is_transmute) => {
                (Conversion::Transmute, last_argument()?)
            }
            _ => return None,
        };
        let to = self.program.parse_ty(&self.scope, &target);
        if !matches!(self.program.ty(to), Ty::Adt(..) | Ty::Tuple(_) | Ty::List(_)) {
            return None;
        }
        let value = self.value(argument);
        self.at(call, Some(argument));
        Some(self.b.emit(Op::Convert { value, to, how }))
    }
}
