//! The way from an object to a field inside it, such as `.inner.raw`.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::value::Ptr;
use crate::base::id::{Table, ids};
use crate::base::symbol::Sym;

ids!(FieldPath);

impl FieldPath {
    pub(crate) const WHOLE: FieldPath = FieldPath(0);
}

/// The path that a path extends, and all of its own names.
type Steps = (FieldPath, Rc<[Sym]>);

/// Interned lists of field names.
pub(crate) struct FieldPaths {
    paths: RefCell<Table<FieldPath, Steps>>,
    children: RefCell<FxHashMap<(FieldPath, Sym), FieldPath>>,
}

impl Default for FieldPaths {
    fn default() -> FieldPaths {
        let mut paths = Table::default();
        paths.push((FieldPath::WHOLE, Rc::default()));
        FieldPaths { paths: RefCell::new(paths), children: RefCell::default() }
    }
}

impl FieldPaths {
    pub(crate) fn fields(&self, path: FieldPath) -> Rc<[Sym]> {
        self.paths.borrow()[path].1.clone()
    }

    pub(crate) fn child(&self, of: Ptr, name: Sym) -> Ptr {
        let path = *self.children.borrow_mut().entry((of.path, name)).or_insert_with(|| {
            let fields = self.fields(of.path).iter().copied().chain([name]).collect();
            self.paths.borrow_mut().push((of.path, fields))
        });
        Ptr { path, ..of }
    }

    /// Whether `inner` is `outer`, or leads on from it.
    pub(super) fn is_within(&self, inner: FieldPath, outer: FieldPath) -> bool {
        let paths = self.paths.borrow();
        inner == outer || outer == FieldPath::WHOLE || paths[inner].1.starts_with(&paths[outer].1)
    }

    /// The address of the aggregate that `of` is a field of, and the field's name.
    pub(crate) fn parent(&self, of: Ptr) -> Option<(Ptr, Sym)> {
        let (path, fields) = &self.paths.borrow()[of.path];
        Some((Ptr { path: *path, ..of }, *fields.last()?))
    }
}
