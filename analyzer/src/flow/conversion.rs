//! Conversions of a value to a type that is known.

use super::{Engine, Outcomes, one};
use crate::base::symbol::sym;
use crate::domain::{Ptr, State, Val};
use crate::index::{AdtId, FnId, Ty, TyId};
use crate::ir::{AggKind, Conversion, PointerKind, Target};
use crate::syntax::rust::cfg::{Does, Unread};

impl Engine<'_> {
    pub(super) fn call_conversion(&mut self, mut state: State, mut value: Val, to: TyId, how: Conversion) -> Outcomes {
        let has_into = |own| !self.program.candidates(own, sym::INTO).is_empty();
        match (how, self.program.adt_of(to)) {
            (Conversion::ToFnOnce, _) => {
                self.make_once(&mut state, &mut value);
                one(state, value)
            }
            (Conversion::Error, Some(adt)) => self.convert_error(state, value, adt),
            (Conversion::Error, None) => one(state, value),
            (Conversion::Into, _) if self.layout.adt_of(&state, &value).is_some_and(has_into) => {
                self.call_target(state, Target::Dynamic(sym::INTO, None), vec![value])
            }
            (Conversion::From | Conversion::Into, Some(adt)) => {
                self.call_target(state, Target::Member(adt, sym::FROM), vec![value])
            }
            (Conversion::From | Conversion::Into, None) if self.is_of_type(&value, to) => one(state, value),
            (Conversion::Transmute, _) if let Some(same) = self.unwrapped_to(&value, to) => one(state, same),
            _ => self.call_unseen(state, vec![value]),
        }
    }

    /// `receiver.into()`, where the text says that it makes a `to`. Only an owner needs following.
    pub(super) fn call_into(&mut self, mut state: State, receiver: Ptr, to: TyId, args: Vec<Val>) -> Outcomes {
        let (program, cell) = (self.program, Ptr { kind: PointerKind::Place, ..receiver });
        let value = self.layout.read(&state, cell);
        let is_converted = |&own: &AdtId| !program.is_model(own) && program.candidates(own, sym::INTO).is_empty();
        let Some(own) =
            self.layout.adt_of(&state, &value).filter(is_converted).filter(|_| self.layout.has_glue(&value))
        else {
            return self.call_method(state, receiver, sym::INTO, args);
        };
        let (from, this) = match program.ty(to) {
            Ty::Adt(target, _) => (self.conversion_between(own, target), Some(target)),
            // No blanket impl makes one of these, so the only impl in sight is the one.
            Ty::Pointer { .. } | Ty::Number => (program.conversion_from(own), None),
            _ => return self.call_method(state, receiver, sym::INTO, args),
        };
        let args = vec![self.take(&mut state, cell)];
        match (from, this) {
            (Some(from), _) => self.call_function(state, from, args, this),
            // The standard library's `From<T>`, for `T` itself, `Box<T>` or `Option<T>`.
            (None, Some(target)) if target == own || program.is_model(target) => {
                self.call_target(state, Target::Member(target, sym::FROM), args)
            }
            (None, _) => self.call_unseen(state, args),
        }
    }

    /// `receiver.into()`, where nothing says what it makes. It may call `from`, but it may as well make a
    /// `Box` or an `Option`, so what is found from here on is no more than possible.
    pub(super) fn guess_into(&mut self, mut state: State, cell: Ptr, from: FnId) -> Outcomes {
        let guess = Unread { name: None, span: self.frame.written.span, does: Does::Convert };
        self.program.cfgs.assume(state.cfg_mut(), self.program.cfgs.crossing(guess), true);
        let value = self.take(&mut state, cell);
        self.call_function(state, from, vec![value], None)
    }

    /// Whether the value is known to be an aggregate of the type, whatever its type arguments.
    fn is_of_type(&self, value: &Val, ty: TyId) -> bool {
        let Val::Agg(agg) = value else { return false };
        match (agg.shape, self.program.ty(ty)) {
            (AggKind::Adt(own, _), Ty::Adt(adt, _)) => own == adt,
            (AggKind::Tuple, Ty::Tuple(all)) => {
                all.len() == agg.fields.len() && agg.fields.iter().all(|field| field.0.as_position().is_some())
            }
            (AggKind::List, Ty::List(_)) => true,
            _ => false,
        }
    }

    /// The value as it is, if only a lifetime changes, or else what is inside its newtypes.
    fn unwrapped_to(&self, value: &Val, to: TyId) -> Option<Val> {
        let inside = |outer: &Val| match outer {
            Val::Agg(agg) if agg.adt().is_some_and(|adt| !self.program.is_model(adt)) && !self.layout.is_owner(agg) => {
                if let [(_, only)] = &agg.fields[..] {
                    Some(only.clone())
                } else {
                    None
                }
            }
            _ => None,
        };
        std::iter::successors(Some(value.clone()), inside).find(|inner| self.is_of_type(inner, to))
    }

    /// `?` hands an owner that is an error to the package's `From`. Any other error needs no following.
    fn convert_error(&mut self, state: State, result: Val, to: AdtId) -> Outcomes {
        let Val::Agg(failure) = &result else { return one(state, result) };
        let [(_, error)] = &failure.fields[..] else { return one(state, result) };
        let Some(from) = self.layout.adt_of(&state, error).filter(|&from| from != to && self.layout.has_glue(error))
        else {
            return one(state, result);
        };
        let Some(conversion) = self.conversion_between(from, to) else { return one(state, result) };
        let converted = self.call_function(state, conversion, vec![error.clone()], Some(to));
        converted.into_iter().map(|(state, error)| (state, Val::positional(failure.shape, [error]))).collect()
    }

    /// The `from` of `impl From<A> for B`, if there is just one.
    fn conversion_between(&self, from: AdtId, to: AdtId) -> Option<FnId> {
        let mut all = self.conversions(from, to);
        all.next().filter(|_| all.next().is_none())
    }

    pub(super) fn conversions(&self, from: AdtId, to: AdtId) -> impl Iterator<Item = FnId> {
        let takes_it = move |&id: &FnId| matches!(self.program.signature(id).params[..], [(_, ty)] if self.program.adt_of(ty) == Some(from));
        self.program.candidates(to, sym::FROM).into_iter().filter(takes_it)
    }
}
