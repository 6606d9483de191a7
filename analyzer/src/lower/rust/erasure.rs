//! What the text says of a pointer that goes to C and back: whether its temporary is really a constant, and as which
//! type a `Box` is rebuilt.

use smallvec::{SmallVec, smallvec};

use super::Lowerer;
use crate::base::symbol::sym;
use crate::index::{Namespace, Res, Ty, TyId};
use crate::syntax::tree::{Kind, Node, Role};

impl Lowerer<'_> {
    /// Whether rustc may put the expression in static memory when it is borrowed, as it does `&[1, 2]`. When in doubt
    /// it may, since the address of anything else dangles after its scope.
    pub(super) fn may_be_promoted(&self, node: Node<'_>) -> bool {
        let mut pending: SmallVec<[Node<'_>; 8]> = smallvec![node];
        while let Some(node) = pending.pop() {
            match node.kind() {
                Kind::Path if self.local(node).is_some() => return false,
                Kind::Shorthand => return false,
                Kind::Call if !self.is_constant_call(node) => return false,
                Kind::Macro | Kind::Path => {}
                _ if node.first_token().is(sym::CONST) => {}
                _ => pending.extend(node.children().filter(|child| child.role() != Role::Field)),
            }
        }
        true
    }

    /// A constructor, or one of the few functions of the standard library that take nothing, such as `ptr::null`.
    fn is_constant_call(&self, call: Node<'_>) -> bool {
        let Some(path) = call.child(Role::Function).filter(|it| matches!(it.kind(), Kind::Path | Kind::Generic)) else {
            return false;
        };
        let is_promotable =
            |name| matches!(&*self.cx.program.symbols.text(name), "null" | "null_mut" | "size_of" | "align_of");
        matches!(self.cx.resolve(path, Namespace::Value), Some(Res::Adt(_) | Res::Variant(..)))
            || path.token_list().iter().any(|token| token.is_word() && is_promotable(token.sym))
    }

    /// For a call of `Box::from_raw`, the type that its argument points at, if the text tells.
    pub(super) fn rebuilt_type(&self, call: Node<'_>) -> Option<TyId> {
        let (program, path) = (self.cx.program, call.child(Role::Function)?);
        let is_box = || match self.cx.resolve(path, Namespace::Value) {
            Some(Res::Function(id)) => program.self_adt(id) == Some(program.library().boxed),
            _ => false,
        };
        let is_named = matches!(path.kind(), Kind::Path | Kind::Generic) && path.token_list().last()?.is(sym::FROM_RAW);
        if is_named && is_box() { self.pointee_of_argument(call) } else { None }
    }

    /// Whether the call releases an `Rc` or an `Arc` through a pointer to `c_void`.
    pub(super) fn releases_erased_count(&self, call: Node<'_>, callee: Option<Res>) -> bool {
        let program = self.cx.program;
        let Some(Res::Member(adt, name)) = callee else { return false };
        adt == program.library().rc
            && matches!(&*program.symbols.text(name), "from_raw" | "decrement_strong_count")
            && self.pointee_of_argument(call).is_some_and(|ty| program.ty(ty) == Ty::External(sym::C_VOID))
    }

    fn pointee_of_argument(&self, call: Node<'_>) -> Option<TyId> {
        let (inference, argument) = (self.inference(), call.child(Role::Arguments)?.children().next()?);
        let void = || self.cx.program.intern_ty(Ty::External(sym::C_VOID));
        match inference.written_pointee(argument) {
            Some(pointee) if pointee.last()?.is(sym::C_VOID) && !pointee[0].is_punct(b'*') => Some(void()),
            Some(pointee) => Some(self.cx.ty(&pointee)),
            None => inference.points_at_void(argument).then(void),
        }
    }
}
