//! Calls that need not be followed.
//!
//! A function that other modules can call is an entry point in its own right. Its callers need to
//! look inside only if it can change what they own, or return something that they will.

use super::state::{Origin, Reach, State};
use super::value::{Lazy, Val};
use super::{Engine, Outcomes, one};
use crate::index::{FnId, Origin as Source, Ty, TyId};
use crate::ir::{PointerKind, Shape};
use crate::syntax::item::Visibility;

/// A body of up to this many tokens is a getter or a test, whose result a caller may branch on.
const SHORT: usize = 48;

impl Engine<'_> {
    pub(super) fn can_pass_over(&self, state: &State, id: FnId, args: &[Val]) -> bool {
        let (function, signature) = (&self.program.functions[id], self.program.signature(id));
        let is_exposed = function.visibility != Visibility::Private || self.program.is_public(id);
        let is_plain = matches!(self.program.ty(signature.result), Ty::Adt(adt, _) if !self.is_carrier(adt));
        let is_short = function.body.as_ref().is_some_and(|body| body.len() <= SHORT) && !is_plain;
        function.origin != Source::Model
            && is_exposed
            && !is_short
            && !self.program.is_drop(id)
            && (function.result.is_empty() || !self.type_matters(signature.result, 4))
            && !args.iter().any(|arg| self.argument_matters(state, arg, !function.is_unsafe, is_plain))
    }

    pub(super) fn pass_over(&mut self, mut state: State, id: FnId, args: &[Val]) -> Outcomes {
        if !self.frame.calls.passed_over.contains(&id) {
            self.frame.calls.passed_over.push(id);
        }
        for arg in args {
            match arg.as_ptr() {
                Some(ptr) if ptr.is_read_only() => self.touch(&mut state, ptr.obj, None),
                Some(ptr) if ptr.is_symbolic() => {}
                _ => self.escape(&mut state, arg),
            }
        }
        if self.program.functions[id].result.first().is_some_and(|ty| ty.is_punct(b'!')) {
            return Outcomes::new();
        }
        one(state, Lazy::of(self.program.signature(id).result, false))
    }

    /// Whether a result of the type can be or hold a pointer that someone frees.
    fn type_matters(&self, ty: TyId, depth: usize) -> bool {
        let inner = |ty| depth > 0 && self.type_matters(ty, depth - 1);
        let library = self.program.library();
        match self.program.ty(ty) {
            Ty::Number => false,
            Ty::Unknown | Ty::Param(_) => depth == 4,
            Ty::Pointer { .. } | Ty::External(_) => depth > 2,
            Ty::Reference { to, .. } | Ty::List(to) => inner(to),
            Ty::Tuple(all) => all.iter().any(|&ty| inner(ty)),
            // Only a `Result`'s success is of interest.
            Ty::Adt(adt, arguments) if self.is_carrier(adt) => arguments.first().is_some_and(|&ty| inner(ty)),
            Ty::Adt(adt, _) if adt == library.vol || adt == library.non_null || adt == library.c_string => depth > 2,
            Ty::Adt(adt, arguments) if !self.program.is_users(adt) => arguments.iter().any(|&ty| inner(ty)),
            Ty::Adt(adt, _)
                if self.program.adts[adt].drop.is_some()
                    || self.program.implements(adt, crate::syntax::symbol::sym::FOREIGN_TYPE_REF) =>
            {
                true
            }
            Ty::Adt(adt, _) => {
                matches!(self.program.variants(adt), [only] if only.fields.iter().any(|field| inner(self.program.field_ty(adt, field, &[]))))
            }
        }
    }

    /// A safe function cannot take or change what it is only shown, except through a `Cell`.
    /// One that returns a plain value, such as an error, does not pass on what a status means.
    fn argument_matters(&self, state: &State, arg: &Val, is_safe: bool, is_plain: bool) -> bool {
        let is_shown = is_safe && arg.as_ptr().is_some_and(|ptr| ptr.kind == PointerKind::Reference { mutable: false });
        if let Some(number) = arg.as_ptr().filter(|ptr| ptr.kind == PointerKind::Number) {
            let object = &state.heap[number.obj];
            return object.marks[super::Mark::Owned].is_set() || (object.status.is_some() && !is_plain);
        }
        let reach = Reach::from(state, [arg], false);
        self.value_matters_to_callee(arg, is_shown)
            || reach.order.iter().map(|&obj| &state.heap[obj]).any(|object| {
                (!is_shown
                    && (object.origin.is_resource()
                        || object.origin == Origin::Lent
                        || object.origin == Origin::Runtime))
                    || self.value_matters_to_callee(&object.content, is_shown)
            })
    }

    fn value_matters_to_callee(&self, value: &Val, is_shown: bool) -> bool {
        let library = self.program.library();
        match value {
            Val::Function(_) => true,
            Val::Lazy(lazy) => lazy.live && !is_shown && lazy.ty != TyId::UNKNOWN && self.type_matters(lazy.ty, 4),
            Val::Agg(agg) => {
                matches!(agg.shape, Shape::Closure(_))
                    || agg.adt().is_some_and(|adt| adt == library.vol || adt == library.unsafe_cell)
                    || (!is_shown && self.is_owner(agg))
                    || agg.fields.iter().any(|field| self.value_matters_to_callee(&field.1, is_shown))
            }
            _ => false,
        }
    }
}
