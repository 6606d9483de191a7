//! Which statics the analysis keeps in its states.

use super::{FnId, Program, Ty, TyId};
use crate::base::bounds::STATIC_TYPE_DEPTH;

impl Program {
    /// Whether the static can hold a volatile, an owner or a function pointer. Flags, counters and tables of data
    /// are left unknown, since following them would multiply the states for no finding.
    pub(crate) fn is_followed_static(&self, id: FnId) -> bool {
        self.functions[id].body.is_some() && self.holds_owner_or_code(self.signature(id).result, STATIC_TYPE_DEPTH)
    }

    pub(crate) fn holds_owner_or_code(&self, ty: TyId, depth: usize) -> bool {
        let holds = |&ty: &TyId| self.holds_owner_or_code(ty, depth);
        match self.ty(ty) {
            Ty::Reference { to, .. } | Ty::List(to) => holds(&to),
            Ty::Tuple(all) => all.iter().any(holds),
            Ty::Adt(adt, arguments) if self.is_model(adt) => adt == self.library().vol || arguments.iter().any(holds),
            Ty::Adt(adt, _) if self.adts[adt].drop.is_some() => true,
            Ty::Adt(adt, arguments) => {
                let mut fields = self.variants(adt).iter().flat_map(|variant| &variant.fields);
                depth > 0
                    && fields.any(|field| self.holds_owner_or_code(self.field_ty(adt, field, &arguments), depth - 1))
            }
            _ => ty == TyId::CODE,
        }
    }
}
