//! Which statics the analysis keeps in its states.

use rustc_hash::FxHashMap;

use super::{FnId, FnKind, Program, Ty, TyId};
use crate::base::bounds::{STATIC_POINTERS, STATIC_TYPE_DEPTH};

impl Program {
    /// Whether the static can hold an owner or a function pointer, or be given a pointer, or may guard one that can.
    /// The rest are left unknown, since following them would multiply the states for no finding.
    pub(crate) fn is_followed_static(&self, id: FnId) -> bool {
        let ty = self.signature(id).result;
        self.functions[id].body.is_some()
            && (self.holds_owner(ty) || self.holds(ty, &|ty| ty == TyId::CODE) || self.is_program_state(id))
    }

    /// Whether the static can be given an owner or a pointer, or can change and is declared in one file with such a
    /// static. `static mut IS_OPEN: bool` then often says what the other holds.
    pub(crate) fn is_program_state(&self, id: FnId) -> bool {
        let counts = self.stateful_statics.get_or_init(|| {
            let mut counts = FxHashMap::default();
            for (id, it) in self.functions.iter() {
                if matches!(it.kind, FnKind::Static { .. }) && it.body.is_some() && self.can_be_given_value(id) {
                    *counts.entry(it.span.file).or_default() += 1;
                }
            }
            counts
        });
        let (ty, count) = (self.signature(id).result, counts.get(&self.functions[id].span.file));
        let is_few = count.is_some_and(|&count| count <= STATIC_POINTERS);
        let is_table = !self.can_be_given_value(id) && self.holds(ty, &|ty| ty == TyId::CODE);
        self.can_change(id) && (self.holds_owner(ty) || (is_few && !is_table))
    }

    pub(crate) fn can_change(&self, id: FnId) -> bool {
        let is_cell =
            |ty| self.adt_of(ty).is_some_and(|adt| self.is_model(adt) && self.is_cell(ty, STATIC_TYPE_DEPTH + 1));
        self.functions[id].kind == FnKind::Static { mutable: true } || self.holds(self.signature(id).result, &is_cell)
    }

    /// Whether the program can put an owner or a pointer in the static.
    fn can_be_given_value(&self, id: FnId) -> bool {
        let (ty, library) = (self.signature(id).result, self.library());
        let is_pointer = |ty| match self.ty(ty) {
            Ty::Adt(adt, _) => adt == library.non_null || adt == library.atomic_ptr,
            other => matches!(other, Ty::Pointer { .. }),
        };
        self.can_change(id) && (self.holds_owner(ty) || self.holds(ty, &is_pointer))
    }

    /// Whether a value of the type can hold a volatile, or a type with a `Drop` that is not the standard library's.
    pub(crate) fn holds_owner(&self, ty: TyId) -> bool {
        let is_owner = |adt| adt == self.library().vol || (!self.is_model(adt) && self.adts[adt].drop.is_some());
        self.holds(ty, &|ty| self.adt_of(ty).is_some_and(is_owner))
    }

    /// Whether the type is an `UnsafeCell`, or begins with one as each of the models' cells does.
    fn is_cell(&self, ty: TyId, depth: usize) -> bool {
        let Some(adt) = self.adt_of(ty).filter(|_| depth > 0) else { return false };
        let first = self.variants(adt).first().and_then(|variant| variant.fields.first());
        adt == self.library().unsafe_cell
            || first.is_some_and(|field| self.is_cell(self.field_ty(adt, field, &[]), depth - 1))
    }

    fn holds(&self, ty: TyId, is_wanted: &impl Fn(TyId) -> bool) -> bool {
        self.holds_within(ty, is_wanted, STATIC_TYPE_DEPTH)
    }

    fn holds_within(&self, ty: TyId, is_wanted: &impl Fn(TyId) -> bool, depth: usize) -> bool {
        let holds = |&ty: &TyId| self.holds_within(ty, is_wanted, depth);
        is_wanted(ty)
            || match self.ty(ty) {
                Ty::Reference { to, .. } | Ty::List(to) => holds(&to),
                Ty::Tuple(all) => all.iter().any(holds),
                Ty::Adt(adt, arguments) if self.is_model(adt) => arguments.iter().any(holds),
                Ty::Adt(adt, arguments) if depth > 0 => {
                    let mut fields = self.variants(adt).iter().flat_map(|variant| &variant.fields);
                    fields.any(|field| self.holds_within(self.field_ty(adt, field, &arguments), is_wanted, depth - 1))
                }
                _ => false,
            }
    }
}
