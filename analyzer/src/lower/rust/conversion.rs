//! Recognises the conversions whose target is written out, so that a value can be followed through them.

use super::context::Context;
use crate::base::symbol::sym;
use crate::index::{CrateRole, Namespace, Path, Res, Ty, TyId};
use crate::ir::Conversion;
use crate::syntax::tree::{Kind, Node, Role};

/// A call that converts its one argument.
pub(super) struct Explicit<'t> {
    pub(super) argument: Node<'t>,
    pub(super) to: TyId,
    pub(super) how: Conversion,
}

/// For `pointer.cast::<ManuallyDrop<T>>()`, the type `*mut ManuallyDrop<T>`, and the same for `MaybeUninit`.
///
/// These two change what is dropped through the pointer. Any other `cast` stays a plain call, because
/// its receiver may be a `*const`, which must not turn into a `*mut`.
pub(super) fn inert_cast(cx: &Context<'_>, call: Node<'_>) -> Option<TyId> {
    let generic = call.child(Role::Function).filter(|function| function.kind() == Kind::Generic)?;
    let name = generic.child(Role::Function)?.child(Role::Field)?.first_token();
    if &*cx.program.symbols.text(name.sym) != "cast" {
        return None;
    }
    let to = cx.ty(&generic.children().last()?.tokens().cursor().angles()?);
    let (adt, library) = (cx.program.adt_of(to)?, cx.program.library());
    if adt != library.manually_drop && adt != library.maybe_uninit {
        return None;
    }
    Some(cx.program.intern_ty(Ty::Pointer { mutable: true, to }))
}

/// `transmute::<A, B>(x)`, `Into::<B>::into(x)` or `<B as From<A>>::from(x)`.
pub(super) fn explicit<'t>(cx: &Context<'_>, call: Node<'t>) -> Option<Explicit<'t>> {
    let function = call.child(Role::Function).filter(|path| matches!(path.kind(), Kind::Path | Kind::Generic))?;
    let mut arguments = call.child(Role::Arguments)?.children();
    let argument = arguments.next().filter(|_| arguments.next().is_none())?;
    if !function.token_list().iter().any(|token| token.is_punct(b'<')) {
        return None;
    }
    let path = Path::parse(&function.tokens());
    let last_argument = || path.arguments.as_ref()?.split_types().pop();
    let is_transmute = |res| {
        matches!(res, Res::Function(id) if cx.program.functions[id].role == CrateRole::Model
            && &*cx.program.symbols.text(cx.program.functions[id].name) == "transmute")
    };
    let (how, target) = match (function.tokens().cursor().angles(), path.last()) {
        (Some(qualified), sym::FROM) => (Conversion::From, qualified),
        (Some(_), _) => return None,
        (_, sym::INTO) if matches!(cx.resolve(function, Namespace::Value), Some(Res::Dynamic(_))) => {
            (Conversion::Into, last_argument()?)
        }
        _ if cx.resolve(function, Namespace::Value).is_some_and(is_transmute) => {
            (Conversion::Transmute, last_argument()?)
        }
        _ => return None,
    };
    let to = cx.ty(&target);
    if !matches!(cx.program.ty(to), Ty::Adt(..) | Ty::Tuple(_) | Ty::List(_)) {
        return None;
    }
    Some(Explicit { argument, to, how })
}
