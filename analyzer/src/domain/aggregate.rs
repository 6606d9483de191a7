//! A value that has fields.

use std::cell::OnceCell;
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use super::value::Val;
use crate::base::symbol::Sym;
use crate::index::AdtId;
use crate::ir::AggKind;

/// A struct, a variant, a tuple, a list or a closure. States share one until it changes, which it may do only through
/// [`Agg::edit`].
#[derive(Clone, Debug)]
pub(crate) struct Agg {
    pub(crate) shape: AggKind,
    pub(crate) fields: Vec<(Sym, Val)>,
    /// What a field that is not listed holds.
    pub(crate) missing: Val,
    /// Whether a caller has left out some of its fields, or of theirs. See `domain/slice.rs`.
    pub(crate) is_sliced: bool,
    /// A large struct is mostly plain data, which these two save every walk from entering again.
    has_objects: OnceCell<bool>,
    digest: OnceCell<u64>,
}

impl Agg {
    pub(crate) fn new(shape: AggKind, fields: Vec<(Sym, Val)>, missing: Val) -> Agg {
        Agg { shape, fields, missing, is_sliced: false, has_objects: OnceCell::new(), digest: OnceCell::new() }
    }

    pub(crate) fn edit(shared: &mut Rc<Agg>) -> &mut Agg {
        let own = Rc::make_mut(shared);
        (own.has_objects, own.digest) = Default::default();
        own
    }

    pub(crate) fn adt(&self) -> Option<AdtId> {
        if let AggKind::Adt(adt, _) = self.shape { Some(adt) } else { None }
    }

    pub(crate) fn field(&self, name: Sym) -> Option<&Val> {
        self.fields.iter().find(|field| field.0 == name).map(|field| &field.1)
    }

    pub(crate) fn is_subslice(&self) -> bool {
        self.shape == AggKind::List && self.fields.first().is_some_and(|first| first.1.as_alias().is_some())
    }

    /// Whether any field names an object, however deep.
    pub(super) fn has_objects(&self) -> bool {
        *self.has_objects.get_or_init(|| self.fields.iter().any(|field| field.1.has_objects()))
    }

    fn identity(&self) -> impl Hash + PartialEq {
        (self.shape, self.is_sliced, &self.missing, &self.fields)
    }
}

impl PartialEq for Agg {
    fn eq(&self, other: &Agg) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Agg {}

impl Hash for Agg {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.digest.get_or_init(|| FxBuildHasher.hash_one(self.identity())).hash(hasher);
    }
}

impl From<Agg> for Val {
    fn from(agg: Agg) -> Val {
        Val::Agg(Rc::new(agg))
    }
}
