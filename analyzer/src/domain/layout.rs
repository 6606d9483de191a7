//! Reads and writes cells, and says what a value is by its type.

use std::rc::Rc;

use super::aggregate::Agg;
use super::fields::FieldPaths;
use super::state::State;
use super::value::{Lazy, Ptr, RAW, Val};
use crate::base::symbol::Sym;
use crate::index::{AdtId, AdtKind, Program, Ty, TyId};
use crate::ir::{AggKind, PointerKind};

/// What is needed to find one's way in a state: the program's types, and the interned field paths.
#[derive(Clone, Copy)]
pub(crate) struct Layout<'a> {
    pub(crate) program: &'a Program,
    pub(crate) paths: &'a FieldPaths,
}

impl Layout<'_> {
    /// What the cell holds. It is unknown if what the cell was part of has been replaced.
    pub(crate) fn read(&self, state: &State, cell: Ptr) -> Val {
        if cell.is_whole() {
            return state[cell.obj].content.clone();
        }
        state[cell.obj].content.part(&self.paths.fields(cell.path)).cloned().unwrap_or(Val::UNKNOWN)
    }

    /// Changes the cell, and nothing else.
    pub(crate) fn write(&self, state: &mut State, cell: Ptr, value: Val) {
        *state[cell.obj].content.part_mut(&self.paths.fields(cell.path)) = value;
    }

    pub(crate) fn child(&self, of: Ptr, name: Sym) -> Ptr {
        self.paths.child(of, name)
    }

    /// The address of a field that exists, or of the place that it is an alias of.
    pub(crate) fn element(&self, state: &State, of: Ptr, name: Sym) -> Ptr {
        let field = self.child(of, name);
        self.read(state, field).as_alias().map_or(field, |place| Ptr { kind: of.kind, ..place })
    }

    pub(crate) fn is_owner(&self, agg: &Agg) -> bool {
        agg.adt().is_some_and(|adt| self.program.adts[adt].drop.is_some())
    }

    /// Whether the aggregate keeps its fields from being dropped.
    pub(crate) fn is_inert(&self, agg: &Agg) -> bool {
        let is_union = |adt: AdtId| self.program.adts[adt].kind == AdtKind::Union;
        agg.adt().is_some_and(|adt| self.is_inert_type(adt) || (is_union(adt) && !self.is_owner(agg)))
    }

    pub(crate) fn is_inert_type(&self, adt: AdtId) -> bool {
        adt == self.program.library().manually_drop || adt == self.program.library().maybe_uninit
    }

    pub(crate) fn has_glue(&self, value: &Val) -> bool {
        match value {
            Val::Agg(agg) => {
                !self.is_inert(agg) && (self.is_owner(agg) || agg.fields.iter().any(|field| self.has_glue(&field.1)))
            }
            Val::Lazy(lazy) => lazy.ty != TyId::UNKNOWN && self.program.has_glue(lazy.ty),
            _ => false,
        }
    }

    /// The owners that the cell is inside, innermost first: each one's address, type and field.
    pub(crate) fn enclosing_owners(&self, state: &State, cell: Ptr) -> Vec<(Ptr, AdtId, Sym)> {
        let mut owners = Vec::new();
        let mut inner = cell;
        while let Some((outer, name)) = self.paths.parent(inner) {
            match self.read(state, outer) {
                Val::Agg(agg) if self.is_owner(&agg) => owners.extend(agg.adt().map(|adt| (outer, adt, name))),
                Val::Agg(agg) if self.is_inert(&agg) => drop(owners.pop()),
                _ => {}
            }
            inner = outer;
        }
        owners
    }

    /// The type of a value, if it is a struct or an enum.
    pub(crate) fn adt_of(&self, state: &State, value: &Val) -> Option<AdtId> {
        match value {
            Val::Agg(agg) if agg.shape == AggKind::List => Some(self.program.library().list),
            Val::Agg(agg) => agg.adt(),
            Val::Lazy(lazy) => match self.program.ty(lazy.ty) {
                Ty::Adt(adt, _) => Some(adt),
                Ty::List(_) => Some(self.program.library().list),
                _ => None,
            },
            Val::Ptr(ptr) if ptr.kind == PointerKind::Opaque => match &state[ptr.obj].content {
                Val::Ptr(_) => None,
                inside => self.adt_of(state, inside),
            },
            _ => None,
        }
    }

    pub(crate) fn unknown_of(&self, adt: AdtId) -> Val {
        Lazy::of(self.program.intern_ty(Ty::Adt(adt, Rc::default())), false)
    }

    /// A value of the type that has come out of code that is not followed.
    pub(crate) fn received(&self, ty: TyId) -> Val {
        let is_received = match self.program.ty(ty) {
            Ty::Reference { to, .. } => self.program.has_glue(to),
            _ => self.program.has_glue(ty),
        };
        Val::Lazy(Lazy { ty, live: false, is_received, excluded: 0 })
    }

    /// An untracked value of the same type, as far as that is known.
    pub(crate) fn unknown_like(&self, value: &Val) -> Val {
        match value {
            Val::Lazy(lazy) if !matches!(lazy.ty, TyId::NUMBER | TyId::BOOL) => Lazy::of(lazy.ty, false),
            Val::Agg(agg) if agg.shape == AggKind::List => {
                Lazy::of(self.program.intern_ty(Ty::List(TyId::UNKNOWN)), false)
            }
            Val::Agg(agg) => agg.adt().map_or(Val::UNKNOWN, |adt| self.unknown_of(adt)),
            _ => Val::UNKNOWN,
        }
    }

    /// The fields of a variant, all lazy.
    pub(crate) fn lazy_variant(&self, adt: AdtId, variant: u16, lazy: Lazy) -> Val {
        let arguments = match self.program.ty(lazy.ty) {
            Ty::Adt(_, arguments) => arguments,
            _ => Rc::default(),
        };
        let fields =
            self.program.variants(adt).get(usize::from(variant)).into_iter().flat_map(|variant| &variant.fields);
        let fields = fields.map(|field| (field.name, lazy.part(self.program.field_ty(adt, field, &arguments))));
        Val::agg(AggKind::Adt(adt, variant), fields.collect())
    }

    /// Whether values of the type can be, or directly hold, something that is freed.
    pub(crate) fn holds_pointers(&self, ty: TyId) -> bool {
        match self.program.ty(ty) {
            Ty::Pointer { .. } | Ty::External(_) => true,
            Ty::Adt(adt, _) if !self.program.is_model(adt) => self.program.has_glue(ty),
            Ty::Adt(adt, arguments) => {
                adt == self.program.library().non_null
                    || adt == self.program.library().vol
                    || arguments.iter().any(|&ty| self.holds_pointers(ty))
            }
            Ty::Tuple(all) => all.iter().any(|&ty| self.holds_pointers(ty)),
            _ => false,
        }
    }

    /// The declared type of a cell that is a field.
    pub(crate) fn declared_ty(&self, state: &State, cell: Ptr) -> Option<TyId> {
        let (outer, name) = self.paths.parent(cell)?;
        let Val::Agg(agg) = self.read(state, outer) else { return None };
        let AggKind::Adt(adt, variant) = agg.shape else { return None };
        let field =
            self.program.variants(adt).get(usize::from(variant))?.fields.iter().find(|field| field.name == name)?;
        Some(self.program.field_ty(adt, field, &[]))
    }

    /// An `Option<NonNull<T>>` that is read as the raw pointer whose layout it has.
    pub(crate) fn as_address(&self, value: &Val) -> Option<Val> {
        let (Val::Agg(agg), library) = (value, self.program.library()) else { return None };
        match (agg.adt().filter(|&adt| adt == library.option)?, &agg.fields[..]) {
            (_, []) => Some(Val::Int(0)),
            (_, [(_, Val::Agg(inner))]) if inner.adt() == Some(library.non_null) => {
                inner.fields.first().map(|field| field.1.clone())
            }
            _ => None,
        }
    }

    /// The reverse, for a pointer that is not null.
    pub(crate) fn as_option(&self, pointer: Ptr) -> Val {
        let library = self.program.library();
        Val::positional(
            AggKind::Adt(library.option, 0),
            [Val::positional(AggKind::Adt(library.non_null, 0), [pointer.with(RAW)])],
        )
    }

    /// `Option` and `Result` are treated alike where a value's type is unknown: `unseen()?` may be on either, and
    /// `Some` and `Ok` are both variant 0.
    pub(crate) fn is_option_or_result(&self, adt: AdtId) -> bool {
        adt == self.program.library().option || adt == self.program.library().result
    }

    /// The number that a unit variant or a wrapper stands for.
    pub(crate) fn as_number(&self, value: &Val) -> Option<Val> {
        let Val::Agg(agg) = value else { return None };
        let AggKind::Adt(adt, variant) = agg.shape else { return None };
        match &agg.fields[..] {
            _ if self.program.is_model(adt) => None,
            [] => self.program.variants(adt).get(usize::from(variant))?.discriminant.map(Val::Int),
            [(_, number @ (Val::Int(_) | Val::Ptr(Ptr { kind: PointerKind::Number, .. })))] => {
                Some(number.clone()).filter(|_| self.program.adts[adt].kind == AdtKind::Struct && !self.is_owner(agg))
            }
            _ => None,
        }
    }

    /// Whether the cell is a variable or a volatile that no finaliser reads, like `copy` in
    /// `let mut copy = self.raw`. What C writes to such a cell does not reach the value's owner.
    pub(crate) fn is_copy(&self, state: &State, cell: Ptr) -> bool {
        let object = &state[cell.obj];
        object.origin.is_cell() && !object.is_owned() && self.enclosing_owners(state, cell).is_empty()
    }

    /// Whether what is at the address is data that C can read, and no Rust type that it only carries about.
    pub(crate) fn is_plain_data(&self, state: &State, ptr: Ptr) -> bool {
        match self.read(state, ptr) {
            Val::Agg(agg) => {
                !agg.shape.is_code()
                    && agg.adt().is_none_or(|adt| self.program.adts[adt].repr_c || self.is_inert_type(adt))
            }
            _ => true,
        }
    }

    /// The pointers and handles that are in the value itself, and not in an owner inside it.
    pub(crate) fn bare_values(&self, value: &Val) -> Vec<Ptr> {
        match value {
            Val::Ptr(ptr) if !ptr.is_reference() => vec![*ptr],
            Val::Agg(agg) if !self.is_owner(agg) => {
                agg.fields.iter().flat_map(|field| self.bare_values(&field.1)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub(crate) fn has_part(&self, adt: AdtId, wanted: AdtId, depth: usize) -> bool {
        fn mentions(layout: &Layout<'_>, ty: TyId, wanted: AdtId, depth: usize) -> bool {
            let Ty::Adt(adt, arguments) = layout.program.ty(ty) else { return false };
            adt == wanted
                || arguments.iter().any(|&ty| mentions(layout, ty, wanted, depth))
                || (depth > 0 && layout.has_part(adt, wanted, depth - 1))
        }
        let mut fields = self.program.variants(adt).iter().flat_map(|variant| &variant.fields);
        fields.any(|field| mentions(self, self.program.field_ty(adt, field, &[]), wanted, depth))
    }

    /// The address of the aggregate that `of` is a field of, and the field's name.
    pub(crate) fn parent(&self, of: Ptr) -> Option<(Ptr, Sym)> {
        self.paths.parent(of)
    }
}
