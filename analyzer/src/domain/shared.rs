//! An object as a state holds it.

use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;

use super::object::Object;
use super::value::ObjId;

/// Every branch copies a state and changes little of it, so the copies share each object until one of them changes it.
#[derive(Clone, Debug)]
pub(super) struct Shared(Rc<Digested>);

#[derive(Clone, Debug)]
struct Digested {
    object: Object,
    digest: OnceCell<u64>,
    condition: OnceCell<u64>,
}

impl Shared {
    pub(super) fn new(object: Object) -> Shared {
        Shared(Rc::new(Digested { object, digest: OnceCell::new(), condition: OnceCell::new() }))
    }

    pub(super) fn make_mut(&mut self) -> &mut Object {
        let own = Rc::make_mut(&mut self.0);
        (own.digest, own.condition) = Default::default();
        &mut own.object
    }

    /// Whether both are copies of one object, and neither has changed since.
    pub(super) fn is(&self, other: &Shared) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// [`Object::digest`], computed once for all the copies.
    pub(super) fn digest(&self) -> u64 {
        *self.0.digest.get_or_init(|| self.0.object.digest())
    }

    /// The same for [`Object::condition`].
    pub(super) fn condition(&self) -> u64 {
        *self.0.condition.get_or_init(|| self.0.object.condition())
    }

    pub(super) fn rename(&mut self, new: &impl Fn(ObjId) -> ObjId) {
        if self.names_any(&|obj| new(obj) != obj) {
            self.make_mut().rename(new);
        }
    }
}

impl Deref for Shared {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.0.object
    }
}
