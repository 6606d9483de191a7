//! One row of the table, and the two resources that it may own: storage and a finaliser.

use std::alloc::{self, Layout};
use std::collections::BTreeMap;
use std::mem::{self, MaybeUninit};

/// An entry's place in its thread's table.
#[derive(Clone, Copy)]
pub(crate) struct Id(pub(crate) usize);

/// A cell's first word. It is known to be initialised only when the cell's type is a pointer.
pub(crate) type Word = MaybeUninit<*mut u8>;

#[derive(Default)]
pub(crate) struct Entry {
    /// The order of creation, which ids do not give because they are reused.
    pub(crate) serial: u64,
    /// Handles, plus mentions in any entry's `held` and `links`.
    pub(crate) references: u64,
    /// `None` for a view.
    pub(crate) storage: Option<Storage>,
    /// The owner of a view's storage, a copy's original, or the bytes of a string.
    pub(crate) held: Option<Id>,
    /// What a copy held when it was made.
    pub(crate) copied: Option<Word>,
    /// For each address stored in this entry's storage: where it is, and whose storage it points at.
    pub(crate) links: BTreeMap<usize, Id>,
    pub(crate) finaliser: Option<Finaliser>,
}

impl Entry {
    /// The entries that this one keeps alive, once for each reference.
    pub(crate) fn reaches(&self) -> impl Iterator<Item = Id> {
        self.held.into_iter().chain(self.links.values().copied())
    }
}

/// A zeroed block of memory.
pub(crate) struct Storage {
    start: *mut u8,
    layout: Layout,
}

impl Storage {
    /// Room for `count` values and never for fewer than one, so that the cell can always be read.
    #[track_caller]
    pub(crate) fn new<T>(count: usize) -> Self {
        let size = size_of::<T>().saturating_mul(count.max(1));
        if let Ok(layout) = Layout::from_size_align(size.max(1), align_of::<T>()) {
            // SAFETY: the size is not zero.
            let start = unsafe { alloc::alloc_zeroed(layout) };
            if !start.is_null() {
                return Self { start, layout };
            }
        }
        let name = std::any::type_name::<T>();
        panic!("cvol: cannot allocate {count} values of type `{name}`");
    }

    pub(crate) fn start<T>(&self) -> *mut T {
        self.start.cast()
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        // SAFETY: `new` allocated `start` with this layout.
        unsafe { alloc::dealloc(self.start, self.layout) }
    }
}

/// A C function with its type erased, and the cell to call it on.
pub(crate) struct Finaliser {
    function: *const (),
    cell: *const (),
    trampoline: unsafe fn(function: *const (), cell: *const ()),
}

impl Finaliser {
    /// # Safety
    ///
    /// When [`run`](Self::run) is called, `cell` must be readable and `function` must accept its value.
    pub(crate) unsafe fn new<P, R>(function: unsafe extern "C" fn(*mut P) -> R, cell: *const *mut P) -> Self {
        Self { function: function as *const (), cell: cell.cast(), trampoline: call::<P, R> }
    }

    /// Never unwinds, because an `extern "C"` function cannot.
    pub(crate) fn run(self) {
        // SAFETY: `new` paired the function with its own trampoline, and its caller vouched for the call.
        unsafe { (self.trampoline)(self.function, self.cell) }
    }
}

/// Calls `function` through its own signature: one that returns a large struct takes a hidden argument.
unsafe fn call<P, R>(function: *const (), cell: *const ()) {
    // SAFETY: this restores the types that `Finaliser::new` erased.
    let result = unsafe {
        let function = mem::transmute::<*const (), unsafe extern "C" fn(*mut P) -> R>(function);
        function(cell.cast::<*mut P>().read_unaligned())
    };
    // A destructor could unwind, or outlive what `R` borrows.
    mem::forget(result);
}
