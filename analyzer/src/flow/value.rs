//! Abstract values.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::base::id::{Table, ids};
use crate::base::symbol::Sym;
use crate::index::{AdtId, TyId};
use crate::ir::{AggKind, Operator, PointerKind, Target};

ids!(ObjId, PathId);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Val {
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
pub(super) struct Lazy {
    pub(super) ty: TyId,
    /// Whether the pointers in it are taken to be live. Those from unseen Rust code are not tracked.
    pub(super) live: bool,
    /// The variants that it has been found not to be, one bit each.
    pub(super) excluded: u64,
}

impl Lazy {
    pub(super) const fn of(ty: TyId, live: bool) -> Val {
        Val::Lazy(Lazy { ty, live, excluded: 0 })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Ptr {
    pub(super) obj: ObjId,
    pub(super) path: PathId,
    pub(super) kind: PointerKind,
}

impl Ptr {
    pub(super) fn to(obj: ObjId, kind: PointerKind) -> Ptr {
        Ptr { obj, path: PathId::WHOLE, kind }
    }

    pub(super) fn place(obj: ObjId) -> Ptr {
        Ptr::to(obj, PointerKind::Place)
    }

    pub(super) fn with(self, kind: PointerKind) -> Val {
        Val::Ptr(Ptr { kind, ..self })
    }

    pub(super) fn is_whole(self) -> bool {
        self.path == PathId::WHOLE
    }

    pub(super) fn is_reference(self) -> bool {
        matches!(self.kind, PointerKind::Reference { .. })
    }

    /// Whether it stands for a number or a struct, and is not known to be an address.
    pub(super) fn is_symbolic(self) -> bool {
        matches!(self.kind, PointerKind::Number | PointerKind::Opaque)
    }

    pub(super) fn is_read_only(self) -> bool {
        matches!(self.kind, PointerKind::Reference { mutable: false } | PointerKind::Raw { mutable: false })
    }
}

pub(super) const RAW: PointerKind = PointerKind::Raw { mutable: true };
pub(super) const SHARED: PointerKind = PointerKind::Reference { mutable: false };
pub(super) const UNIQUE: PointerKind = PointerKind::Reference { mutable: true };

/// A struct, a variant, a tuple, a list or a closure.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Agg {
    pub(super) shape: AggKind,
    pub(super) fields: Vec<(Sym, Val)>,
    /// What a field that is not listed holds.
    pub(super) missing: Val,
}

impl Agg {
    pub(super) fn adt(&self) -> Option<AdtId> {
        if let AggKind::Adt(adt, _) = self.shape { Some(adt) } else { None }
    }

    pub(super) fn field(&self, name: Sym) -> Option<&Val> {
        self.fields.iter().find(|field| field.0 == name).map(|field| &field.1)
    }

    pub(super) fn is_subslice(&self) -> bool {
        self.shape == AggKind::List && self.fields.first().is_some_and(|first| first.1.as_alias().is_some())
    }
}

impl Val {
    pub(super) const UNKNOWN: Val = Lazy::of(TyId::UNKNOWN, false);

    pub(super) fn agg(shape: AggKind, fields: Vec<(Sym, Val)>) -> Val {
        Val::Agg(Rc::new(Agg { shape, fields, missing: Val::UNKNOWN }))
    }

    pub(super) fn positional(shape: AggKind, values: impl IntoIterator<Item = Val>) -> Val {
        Val::agg(
            shape,
            values.into_iter().enumerate().map(|(position, value)| (Sym::position(position), value)).collect(),
        )
    }

    pub(super) fn alias(cell: Ptr) -> Val {
        Val::positional(AggKind::Alias, [cell.with(UNIQUE)])
    }

    /// The place that the value stands for, if it is an alias.
    pub(super) fn as_alias(&self) -> Option<Ptr> {
        match self {
            Val::Agg(agg) if agg.shape == AggKind::Alias => agg.fields.first()?.1.as_ptr(),
            _ => None,
        }
    }

    pub(super) fn as_ptr(&self) -> Option<Ptr> {
        if let Val::Ptr(ptr) = self { Some(*ptr) } else { None }
    }

    /// The object, if the value is that object itself and not an address inside it.
    pub(super) fn as_object(&self) -> Option<ObjId> {
        self.as_ptr().filter(|ptr| ptr.is_whole()).map(|ptr| ptr.obj)
    }

    pub(super) fn objects(&self, each: &mut impl FnMut(ObjId)) {
        match self {
            Val::Ptr(Ptr { obj, .. }) | Val::Test(obj, ..) => each(*obj),
            Val::Agg(agg) => agg.fields.iter().for_each(|field| field.1.objects(each)),
            _ => {}
        }
    }

    pub(super) fn any_object(&self, test: &impl Fn(ObjId) -> bool) -> bool {
        match self {
            Val::Ptr(Ptr { obj, .. }) | Val::Test(obj, ..) => test(*obj),
            Val::Agg(agg) => agg.fields.iter().any(|field| field.1.any_object(test)),
            _ => false,
        }
    }

    pub(super) fn rename(&mut self, new: &impl Fn(ObjId) -> ObjId) {
        match self {
            Val::Ptr(Ptr { obj, .. }) | Val::Test(obj, ..) => *obj = new(*obj),
            // An aggregate is shared between states until it changes.
            Val::Agg(agg) if agg.fields.iter().any(|field| field.1.any_object(&|obj| new(obj) != obj)) => {
                Rc::make_mut(agg).fields.iter_mut().for_each(|field| field.1.rename(new));
            }
            _ => {}
        }
    }
}

impl PathId {
    pub(super) const WHOLE: PathId = PathId(0);
}

/// Interned lists of field names.
pub(super) struct Paths {
    paths: Table<PathId, (PathId, Box<[Sym]>)>,
    children: FxHashMap<(PathId, Sym), PathId>,
}

impl Default for Paths {
    fn default() -> Paths {
        let mut paths = Table::default();
        paths.push((PathId::WHOLE, Box::default()));
        Paths { paths, children: FxHashMap::default() }
    }
}

impl Paths {
    pub(super) fn fields(&self, path: PathId) -> &[Sym] {
        &self.paths[path].1
    }

    pub(super) fn child(&mut self, of: Ptr, name: Sym) -> Ptr {
        let path = *self.children.entry((of.path, name)).or_insert_with(|| {
            let fields = self.paths[of.path].1.iter().copied().chain([name]).collect();
            self.paths.push((of.path, fields))
        });
        Ptr { path, ..of }
    }

    /// The address of the aggregate that `of` is a field of, and the field's name.
    pub(super) fn parent(&self, of: Ptr) -> Option<(Ptr, Sym)> {
        let (path, fields) = &self.paths[of.path];
        Some((Ptr { path: *path, ..of }, *fields.last()?))
    }
}
