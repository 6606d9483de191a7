//! The engine's own operations, the prelude, `mem` and `ptr`.

pub mod engine {
    unsafe extern "C" {
        /// Ends the path.
        pub fn abort();
        /// A value that nothing is known about.
        pub fn any();
        /// Hands the arguments to code that cannot be seen. `unseen_each` calls closures repeatedly.
        pub fn unseen();
        pub fn unseen_each();
        /// Calls the closure, which gets thread-locals of its own.
        pub fn run_thread(body: *mut F);

        /// A new block of Rust's heap, or of a volatile's storage, that holds the value.
        pub fn allocate(value: T);
        pub fn storage(value: T);
        pub fn deallocate(block: *mut T);
        /// A new file descriptor, and its end.
        pub fn descriptor();
        pub fn close(descriptor: i32);
        /// Notes that the owners in the cell are never dropped, and that a block is meant never to be freed.
        pub fn forget_owners(cell: *const T);
        pub fn spare(block: *const T);
        /// Whether the cell holds a raw pointer or a function, and whether it holds a `Box`.
        pub fn is_address(cell: *const T);
        pub fn is_box(cell: *const T);
        /// Drops what is in the block, and deallocates it.
        pub fn drop_block(block: *mut T);
        /// A block that lives for as long as anything reaches it.
        pub fn shared(value: T);
        /// Copies the value, even one that should move.
        pub fn read(cell: *mut T);
        /// The same, where the user asks for it, and may be making a second owner.
        pub fn duplicate(cell: *mut T);
        /// Stores without dropping. `exchange` is for when the old value has been taken.
        pub fn write(cell: *mut T, value: T);
        pub fn exchange(cell: *mut T, value: T);
        pub fn drop_in_place(cell: *mut T);
        /// Uses the memory, and does nothing to it.
        pub fn touch(block: *const T);
        /// Uses the memory, and forgets what is in it: its bytes are copied or overwritten.
        pub fn copy_bytes(block: *const T);
        /// What `Default` gives for the type of the value in the cell.
        pub fn empty_like(cell: *const T);
        pub fn offset(cell: *mut T, count: isize);
        /// Adds to a reference count, and says whether it has reached 0.
        pub fn count(count: *mut usize, change: isize);

        /// Whether a clone of the value in the cell is a plain copy.
        pub fn clones_by_copy(cell: *const T);
        /// Whether the cell holds a `T`, given `T::default`. It is -1 if that is not known.
        pub fn has_type(cell: *const U, function: F);
        /// Whether the cell holds a reference to something that has nothing to drop.
        pub fn is_plain_reference(cell: *const T);
        /// Whether the cell holds a volatile, a type of the package's that has something to drop, or a list of those.
        pub fn is_own_type(cell: *const T);
        /// The second reference, dereferenced until it has the type of the first.
        pub fn coerce_like(second: &T, first: &T);
        /// The number if it is known, and otherwise -1.
        pub fn exactly(number: usize);

        /// The index after this one, in a range with this end.
        pub fn step(index: usize, end: usize);
        pub fn is_full_range(range: R);
        /// Whether the list's elements are followed one by one.
        pub fn is_known(list: *const [T]);
        /// `[value; count]`, for a value that can be copied.
        pub fn repeat(value: T, count: usize);
        pub fn length(list: *const [T]);
        pub fn first(list: *const [T]);
        /// A list has a slot for each element that is followed, and one element may stand for many.
        pub fn slots(list: *const [T]);
        pub fn slot(list: *const [T], slot: usize);
        pub fn is_many(list: *const [T], slot: usize);
        /// The address of a new element like this one.
        pub fn another(sample: *const T);
        /// The slot of an element. If it cannot be told, the list stops being followed.
        pub fn locate(list: *const [T], index: usize);
        pub fn locate_last(list: *const [T]);
        pub fn insert(list: *mut [T], slot: usize, value: T);
        pub fn remove(list: *mut [T], slot: usize);
        /// The start and the end of a range of the list. If they cannot be told, it stops being followed.
        pub fn part(list: *const [T], range: R);
        /// Gives the list, and leaves it empty.
        pub fn take_elements(list: *mut [T]);
        /// Notes that one element is taken where it could have been another, if these have an owner. False if not.
        pub fn guess_element(elements: *const T);
        /// Notes that a buffer has no room to spare, and says whether that still holds.
        pub fn fill(list: *const [T]);
        pub fn is_full(list: *const [T]);

        /// A plain value that is equal for equal keys.
        pub fn key_of(key: *const K);
        /// Notes that a string's block has the same text as another string.
        pub fn copy_text(block: *mut T, from: *const U);
        /// The slot of the entry with that key, or -1. Where it is not known, `exact_key` gives -2, and
        /// `find_key` tries each entry. It too gives -2 in place of those whose values hold their keys.
        pub fn find_key(list: *const [T], key: I);
        pub fn exact_key(list: *const [T], key: I);
        /// The slot that keeps the keys in order.
        pub fn place_key(list: *const [T], key: I);

        /// Notes that the address of a volatile's cell is taken.
        pub fn addressed(cell: *mut T);
        /// Where the volatile is stored that an address in this cell keeps alive.
        pub fn kept(cell: *mut T);
        pub fn drop_kept(block: *mut T);
        /// Notes what the cell of a copy holds, and later says whether it holds something else.
        pub fn copied(cell: *mut T);
        pub fn has_changed(cell: *mut T);
        /// Whether the option is known to hold something.
        pub fn is_set(option: &Option<T>);
        /// Notes that an entry is given a finaliser, and that its finaliser is about to run.
        pub fn register(cell: *mut T, old: &Option<F>, new: &F);
        pub fn finalising(cell: *mut T);
        /// Notes that the cell's finaliser gets its address, so it may hold a struct.
        pub fn in_place(cell: *mut T);
        /// Calls a finaliser on the value of a cell or, `in_place`, on its address.
        pub fn finalise(finaliser: F, argument: T, in_place: bool);
        /// The C function that a string literal names.
        pub fn symbol(name: &str);
    }
}

use engine::*;

pub mod prelude {
    pub use crate::boxed::Box;
    pub use crate::ffi::CStr as str;
    pub use crate::iter::Iterator;
    pub use crate::mem::drop;
    pub use crate::option::Option::{self, None, Some};
    pub use crate::result::Result::{self, Err, Ok};
    pub use crate::string::String;
    pub use crate::vec::Vec;
}

pub mod process {
    pub fn abort() { crate::abort() }
    pub fn exit(code: i32) { crate::abort() }
}

pub mod panic {
    pub struct AssertUnwindSafe<T>(pub T);

    impl<T> AssertUnwindSafe<T> {
        fn deref(&self) -> &T { &mut self.0 }
    }

    /// Unwinding is not followed, so what the closure has done when it panics is unknown.
    pub fn catch_unwind(f: F) -> Result<T, E> { if crate::any() { Ok(f()) } else { Err(crate::unseen(f)) } }
    pub fn resume_unwind(payload: P) { crate::abort() }
}

pub mod hint {
    pub fn black_box<T>(value: T) -> T { value }
    pub fn unreachable_unchecked() { crate::abort() }
}

pub mod convert {
    pub fn identity<T>(value: T) -> T { value }
}

pub mod borrow {
    impl<T> Borrow for T {
        fn borrow(&self) -> &T { self }
        fn borrow_mut(&mut self) -> &mut T { self }
    }
}

pub mod clone {
    /// The methods that every type with a `Clone` has.
    pub struct Any;

    impl<T> Any {
        fn to_owned(self: &T) -> T { self.clone() }
        fn clone_from(self: &mut T, source: &T) { *self = source.clone() }
    }
}

pub mod mem {
    use crate::engine::*;

    pub fn drop<T>(value: T) {}
    pub fn forget<T>(value: T) { ManuallyDrop::new(value); }
    pub fn zeroed<T>() -> T { 0 }
    pub fn uninitialized<T>() -> T { any() }
    pub fn size_of_val<T>(value: &T) -> usize { any() }

    /// The result may be an owner, whose type is not known here.
    pub fn transmute(value: T) -> U {
        if is_address(&value) {
            spare(value);
            value
        } else if is_box(&value) {
            let block = unseen(value._block);
            forget(value);
            block
        } else {
            unseen(value)
        }
    }

    pub fn transmute_copy(value: &T) -> U { if is_box(value) { value._block } else { unseen(value) } }

    pub fn replace<T>(cell: T, value: T) -> T {
        let old = read(cell);
        exchange(cell, value);
        old
    }

    pub fn swap<T>(a: T, b: T) {
        let b = coerce_like(b, a);
        let (first, second) = (read(a), read(b));
        exchange(a, second);
        exchange(b, first);
        // Each value has been displaced, and is now where a finaliser may find it again.
        exchange(a, read(a));
    }

    pub fn take<T>(cell: T) -> T { replace(cell, empty_like(cell)) }

    #[derive(Clone)]
    pub struct ManuallyDrop<T> { _value: T }

    impl<T> ManuallyDrop<T> {
        pub fn new(value: T) -> Self { forget_owners(&value); ManuallyDrop { _value: value } }
        pub fn into_inner(this: Self) -> T { read(&this._value) }
        pub fn take(this: &mut Self) -> T { read(&this._value) }
        pub fn drop(this: &mut Self) { drop_in_place(&mut this._value) }
        fn deref(&self) -> &T { &self._value }
    }

    pub struct MaybeUninit<T> { _value: T }

    impl<T> MaybeUninit<T> {
        pub fn new(value: T) -> Self { MaybeUninit { _value: value } }
        pub fn uninit() -> Self { MaybeUninit { _value: any() } }
        pub fn zeroed() -> Self { MaybeUninit { _value: 0 } }
        pub fn as_ptr(&self) -> *const T { &self._value }
        pub fn as_mut_ptr(&mut self) -> *mut T { &mut self._value }
        pub fn write(&mut self, value: T) -> &mut T { write(&mut self._value, value); &mut self._value }
        pub fn assume_init(self) -> T { read(&self._value) }
        pub fn assume_init_read(&self) -> T { read(&self._value) }
        pub fn assume_init_ref(&self) -> &T { &self._value }
        pub fn assume_init_mut(&mut self) -> &mut T { &mut self._value }
        pub fn assume_init_drop(&mut self) { drop_in_place(&mut self._value) }
    }
}

pub mod ptr {
    pub use crate::engine::{drop_in_place, duplicate as read, duplicate as read_unaligned, duplicate as read_volatile};
    pub use crate::engine::{write, write as write_unaligned, write as write_volatile};
    pub use crate::mem::{replace, swap};
    use crate::engine::*;

    pub const fn null() -> *const T { 0 }
    pub const fn null_mut() -> *mut T { 0 }
    pub fn from_ref<T>(value: &T) -> *const T { value }
    pub fn from_mut<T>(value: &mut T) -> *mut T { value }
    pub fn eq<T>(a: *const T, b: *const T) -> bool { a == b }
    pub fn copy<T>(from: *const T, to: *mut T, count: usize) { copy_bytes(from); copy_bytes(to) }
    pub fn copy_nonoverlapping<T>(from: *const T, to: *mut T, count: usize) { copy(from, to, count) }
    pub fn write_bytes<T>(to: *mut T, byte: u8, count: usize) { copy_bytes(to) }

    /// The methods of raw pointers.
    pub struct Raw;

    impl Raw {
        fn cast_mut(self: T) -> *mut T { self }
        fn cast_const(self: T) -> *const T { self }
        fn add(self: T, count: usize) -> T { offset(self, count) }
        fn offset(self: T, count: isize) -> T { offset(self, count) }
        fn byte_add(self: T, count: usize) -> T { offset(self, if count == 0 { 0 } else { 1000 }) }
        fn wrapping_add(self: T, count: usize) -> T { offset(self, count) }
        fn sub(self: T, count: usize) -> T { offset(self, -1000) }
        fn offset_from(self: T, other: T) -> isize { any() }
        fn addr(self: T) -> usize { self }
        fn read(self: T) -> T { read(self) }
        fn read_unaligned(self: T) -> T { read(self) }
        fn write(self: T, value: T) { write(self, value) }
        fn write_unaligned(self: T, value: T) { write(self, value) }
        fn replace(self: T, value: T) -> T { replace(self, value) }
        fn swap(self: T, other: T) { swap(self, other) }
        fn drop_in_place(self: T) { drop_in_place(self) }
        fn as_ref(self: T) -> Option<&T> { if self.is_null() { None } else { Some(&*self) } }
        fn as_mut(self: T) -> Option<&mut T> { if self.is_null() { None } else { Some(&mut *self) } }
    }

    pub struct NonNull<T>(*mut T);

    impl<T> NonNull<T> {
        pub fn new(pointer: *mut T) -> Option<Self> { if pointer.is_null() { None } else { Some(NonNull(pointer)) } }
        pub fn new_unchecked(pointer: *mut T) -> Self { NonNull(pointer) }
        pub fn from(value: &T) -> Self { NonNull(value) }
        pub fn dangling() -> Self { NonNull(1) }
        pub fn as_ptr(self) -> *mut T { self.0 }
        pub fn cast(self) -> Self { self }
        pub fn add(self, count: usize) -> Self { NonNull(offset(self.0, count)) }
        pub fn as_ref(&self) -> &T { &*self.0 }
        pub fn as_mut(&mut self) -> &mut T { &mut *self.0 }
        pub fn read(self) -> T { read(self.0) }
        pub fn write(self, value: T) { write(self.0, value) }
    }
}
