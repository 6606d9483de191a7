//! Conversions whose target type is written out, which lets a value be followed through them.

use super::Lowerer;
use crate::index::{Namespace, Path, Res, Ty};
use crate::ir::{Conversion, Op, Reg};
use crate::syntax::symbol::sym;
use crate::syntax::tree::{Kind, Node, Role};

impl Lowerer<'_> {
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
