//! Abstract values.

use std::rc::Rc;

use super::aggregate::Agg;
use super::fields::FieldPath;
use crate::base::id::ids;
use crate::base::symbol::Sym;
use crate::index::{AdtId, TyId};
use crate::ir::{AggKind, Operator, PointerKind, Target};

ids!(ObjId);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Val {
    /// `()`, or what is left when a value has moved.
    Nothing,
    Lazy(Lazy),
    /// A number, a `bool`, or as 0 a null pointer or zeroed memory.
    Int(i64),
    /// A constant whose value is not known, or a C function.
    Named(Sym),
    /// An address, or with no path the object itself as a symbolic value.
    Ptr(Ptr),
    /// Whether the object, as a number, compares so with a constant.
    Test(ObjId, Operator, i64),
    Agg(Rc<Agg>),
    Function(Target),
}

/// A value that nothing has looked at yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Lazy {
    pub(crate) ty: TyId,
    /// Whether the pointers in it are taken to be live. Those from unseen Rust code are not tracked.
    pub(crate) live: bool,
    /// Whether it came out of code that is not followed, as in `let text: Text = unread::get()`. It is then a whole
    /// value of its type, which memory that was only cast to the type, or has escaped, need not be.
    pub(crate) is_received: bool,
    /// The variants that it has been found not to be, one bit each.
    pub(crate) excluded: u64,
}

impl Lazy {
    pub(crate) const fn of(ty: TyId, live: bool) -> Val {
        Val::Lazy(Lazy { ty, live, is_received: false, excluded: 0 })
    }

    /// A field of this value, or what it points at.
    pub(crate) const fn part(self, ty: TyId) -> Val {
        Val::Lazy(Lazy { ty, excluded: 0, ..self })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ptr {
    pub(crate) obj: ObjId,
    pub(crate) path: FieldPath,
    pub(crate) kind: PointerKind,
}

impl Ptr {
    pub(crate) fn to(obj: ObjId, kind: PointerKind) -> Ptr {
        Ptr { obj, path: FieldPath::WHOLE, kind }
    }

    pub(crate) fn place(obj: ObjId) -> Ptr {
        Ptr::to(obj, PointerKind::Place)
    }

    pub(crate) fn with(self, kind: PointerKind) -> Val {
        Val::Ptr(Ptr { kind, ..self })
    }

    pub(crate) fn is_whole(self) -> bool {
        self.path == FieldPath::WHOLE
    }

    pub(crate) fn is_reference(self) -> bool {
        matches!(self.kind, PointerKind::Reference { .. })
    }

    /// Whether it stands for a number or a struct, and is not known to be an address.
    pub(crate) fn is_symbolic(self) -> bool {
        matches!(self.kind, PointerKind::Number | PointerKind::Opaque)
    }

    pub(crate) fn is_read_only(self) -> bool {
        matches!(self.kind, PointerKind::Reference { mutable: false } | PointerKind::Raw { mutable: false })
    }
}

pub(crate) const RAW: PointerKind = PointerKind::Raw { mutable: true };
pub(crate) const SHARED: PointerKind = PointerKind::Reference { mutable: false };
pub(crate) const UNIQUE: PointerKind = PointerKind::Reference { mutable: true };

impl Val {
    pub(crate) const UNKNOWN: Val = Lazy::of(TyId::UNKNOWN, false);

    pub(crate) fn agg(shape: AggKind, fields: Vec<(Sym, Val)>) -> Val {
        Agg::new(shape, fields, Val::UNKNOWN).into()
    }

    pub(crate) fn positional(shape: AggKind, values: impl IntoIterator<Item = Val>) -> Val {
        Val::agg(
            shape,
            values.into_iter().enumerate().map(|(position, value)| (Sym::position(position), value)).collect(),
        )
    }

    pub(crate) fn alias(cell: Ptr) -> Val {
        Val::positional(AggKind::Alias, [cell.with(UNIQUE)])
    }

    /// The place that the value stands for, if it is an alias.
    pub(crate) fn as_alias(&self) -> Option<Ptr> {
        match self {
            Val::Agg(agg) if agg.shape == AggKind::Alias => agg.fields.first()?.1.as_ptr(),
            _ => None,
        }
    }

    pub(crate) fn as_ptr(&self) -> Option<Ptr> {
        if let Val::Ptr(ptr) = self { Some(*ptr) } else { None }
    }

    /// The object, if the value is that object itself and not an address inside it.
    pub(crate) fn as_object(&self) -> Option<ObjId> {
        self.as_ptr().filter(|ptr| ptr.is_whole()).map(|ptr| ptr.obj)
    }

    pub(crate) fn objects(&self, each: &mut impl FnMut(ObjId)) {
        match self {
            Val::Ptr(Ptr { obj, .. }) | Val::Test(obj, ..) => each(*obj),
            Val::Agg(agg) if agg.has_objects() => agg.fields.iter().for_each(|field| field.1.objects(each)),
            _ => {}
        }
    }

    /// The same, each with the place in it that is pointed at.
    pub(super) fn pointers(&self, each: &mut impl FnMut(Ptr)) {
        match self {
            Val::Ptr(ptr) => each(*ptr),
            Val::Test(obj, ..) => each(Ptr::place(*obj)),
            Val::Agg(agg) if agg.has_objects() => agg.fields.iter().for_each(|field| field.1.pointers(each)),
            _ => {}
        }
    }

    pub(super) fn has_objects(&self) -> bool {
        match self {
            Val::Agg(agg) => agg.has_objects(),
            _ => matches!(self, Val::Ptr(_) | Val::Test(..)),
        }
    }

    pub(crate) fn is_sliced(&self) -> bool {
        matches!(self, Val::Agg(agg) if agg.is_sliced)
    }

    /// The field at the end of the path.
    pub(super) fn part(&self, path: &[Sym]) -> Option<&Val> {
        path.iter().try_fold(self, |value, &name| if let Val::Agg(agg) = value { agg.field(name) } else { None })
    }

    /// The same, which is made if it is not there.
    pub(super) fn part_mut(&mut self, path: &[Sym]) -> &mut Val {
        let [name, rest @ ..] = path else { return self };
        if !matches!(self, Val::Agg(_)) {
            *self = Val::agg(AggKind::Tuple, Vec::new());
        }
        let Val::Agg(agg) = self else { unreachable!("it has just been made one") };
        let fields = &mut Agg::edit(agg).fields;
        let at = fields.iter().position(|field| field.0 == *name).unwrap_or_else(|| {
            fields.push((*name, Val::Nothing));
            fields.len() - 1
        });
        fields[at].1.part_mut(rest)
    }

    /// The values of the type that this is, or has in it.
    pub(crate) fn parts_of_type(&self, adt: AdtId) -> Vec<Val> {
        match self {
            Val::Agg(agg) if agg.adt() == Some(adt) => vec![self.clone()],
            Val::Agg(agg) => agg.fields.iter().flat_map(|field| field.1.parts_of_type(adt)).collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn any_object(&self, test: &impl Fn(ObjId) -> bool) -> bool {
        match self {
            Val::Ptr(Ptr { obj, .. }) | Val::Test(obj, ..) => test(*obj),
            Val::Agg(agg) => agg.has_objects() && agg.fields.iter().any(|field| field.1.any_object(test)),
            _ => false,
        }
    }

    pub(super) fn rename(&mut self, new: &impl Fn(ObjId) -> ObjId) {
        match self {
            Val::Ptr(Ptr { obj, .. }) | Val::Test(obj, ..) => *obj = new(*obj),
            // An aggregate is shared between states until it changes.
            Val::Agg(agg)
                if agg.has_objects() && agg.fields.iter().any(|it| it.1.any_object(&|obj| new(obj) != obj)) =>
            {
                Agg::edit(agg).fields.iter_mut().for_each(|field| field.1.rename(new));
            }
            _ => {}
        }
    }
}
