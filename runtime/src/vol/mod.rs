//! The handle, and every access to a cell.

mod finalising;

use crate::entry::{Entry, Id, Storage, Word};
use crate::table::{self, Place};
use crate::{Zeroable, exit, reclaim};
use std::ffi::{CStr, CString, c_char};
use std::{fmt, mem, ptr, slice};

/// A handle on an entry, which points at a cell that holds a `T` and may carry a finaliser.
///
/// [`clone`](Clone::clone) gives another handle on the same entry. [`deref`](Self::deref),
/// [`offset`](Self::offset) and [`field`](Self::field) make a *view*: a new entry over existing
/// storage. No reference into a cell is ever handed out, so C may write one at any time between calls.
///
/// A volatile belongs to the thread that made it:
///
/// ```compile_fail,E0277
/// fn send(_: impl Send) {}
/// send(cvol::Vol::new(0));
/// ```
/// ```compile_fail,E0277
/// fn share(_: impl Sync) {}
/// share(cvol::Vol::new(0));
/// ```
///
/// It is invariant in `T`, because handles share their cell:
///
/// ```compile_fail,E0308
/// fn narrow(v: cvol::Vol<fn(&u8)>) -> cvol::Vol<fn(&'static u8)> { v }
/// ```
pub struct Vol<T: Copy + 'static> {
    entry: Id,
    /// Holds a valid `T` whenever it is read: the entry keeps our own storage alive, and the maker of
    /// a view vouches for any other. Being `*mut` gives `Vol` its variance and denies `Send` and `Sync`.
    cell: *mut T,
}

impl<T: Copy + 'static> Vol<T> {
    /// Makes a cell that holds `value`.
    ///
    /// ```
    /// assert_eq!(cvol::Vol::new(7).get(), 7);
    /// ```
    pub fn new(value: T) -> Self {
        Self::filled(&[value], None)
    }

    /// Makes `count` zeroed values in a row. The cell is the first, and [`offset`](Self::offset)
    /// reaches the others. `alloc(0)` is the same as `alloc(1)`, so there is always a cell to read.
    ///
    /// ```
    /// assert!(cvol::Vol::<*mut u8>::alloc(4).get().is_null());
    /// ```
    ///
    /// Zero must be a valid `T`. For a C struct that is not [`Zeroable`], use [`zeroed`](Self::zeroed).
    ///
    /// ```compile_fail,E0277
    /// cvol::Vol::<&'static u8>::alloc(1);
    /// ```
    ///
    /// # Panics
    ///
    /// When the size overflows or the allocator refuses it.
    #[track_caller]
    pub fn alloc(count: usize) -> Self
    where
        T: Zeroable,
    {
        Self::block(Storage::new::<T>(count), None)
    }

    /// Like [`alloc`](Self::alloc), for a type that is not [`Zeroable`], such as another crate's C struct.
    ///
    /// ```
    /// // SAFETY: zero is a valid `tm`.
    /// assert_eq!(unsafe { cvol::Vol::<libc::tm>::zeroed(1) }.get().tm_year, 0);
    /// ```
    ///
    /// # Panics
    ///
    /// When the size overflows or the allocator refuses it.
    ///
    /// # Safety
    ///
    /// Zero in every byte must be a valid `T`.
    #[track_caller]
    pub unsafe fn zeroed(count: usize) -> Self {
        Self::block(Storage::new::<T>(count), None)
    }

    /// Reads the cell. A pointer read this way keeps nothing alive.
    pub fn get(&self) -> T {
        // SAFETY: see `cell`. A view of a packed struct's field may be unaligned.
        unsafe { self.cell.read_unaligned() }
    }

    /// Overwrites the cell. The finaliser does not run, and will get the new value.
    ///
    /// # Safety
    ///
    /// The cell must be writable. Every finaliser on it must accept the new value, and every view
    /// that overlaps it must still hold a valid value of its own type.
    pub unsafe fn set(&self, value: T) {
        // SAFETY: the caller vouches for the write.
        unsafe { self.cell.write_unaligned(value) };
        reclaim::update(|table| table.overwrite(self.place(), size_of::<T>(), &[]));
    }

    /// Overwrites the cell with the value of `source`.
    ///
    /// This does not keep `source` alive. But if the value is or contains an
    /// [`address`](Self::address), the storage that it points at is kept alive until `set` or `assign`
    /// overwrites it. An address stored into C's own memory keeps nothing alive.
    ///
    /// ```
    /// use cvol::Vol;
    ///
    /// let argv = Vol::alloc(3);
    /// // SAFETY: both slots are within the block, which has no finaliser.
    /// unsafe {
    ///     argv.assign(&Vol::from_c_str(c"ls"));
    ///     argv.offset(1).assign(&Vol::from_c_str(c"-l"));
    ///     assert_eq!(argv.to_c_string().as_deref(), Some(c"ls"));
    /// }
    /// ```
    ///
    /// # Safety
    ///
    /// As for [`set`](Self::set).
    pub unsafe fn assign(&self, source: &Self) {
        // SAFETY: the caller vouches for the write.
        unsafe { self.cell.write_unaligned(source.get()) };
        self.take_links_of(source);
    }

    /// Makes a new cell with the same value and no finaliser, for C to overwrite.
    ///
    /// The copy keeps this entry alive until the copy dies, or until [`set_final`](Self::set_final)
    /// finds it holding another value, of at most a pointer's size.
    /// It has none of this entry's [parents](Self::keep_alive). See [the crate's example](crate#the-finaliser-reads-its-cell-late).
    #[must_use]
    pub fn copy(&self) -> Self {
        let copy = Self::filled(&[self.get()], Some(self.entry));
        if size_of::<T>() <= size_of::<Word>() {
            let mut value = Word::uninit();
            // SAFETY: a `T` fits.
            unsafe { value.as_mut_ptr().cast::<T>().write_unaligned(copy.get()) };
            table::with(|table| table[copy.entry].copied = Some(value));
        }
        copy.take_links_of(self);
        copy
    }

    /// Makes a new cell that holds the address of this one, like C's `&`.
    ///
    /// It keeps alive the entry that allocated the storage. It does not keep a view alive.
    ///
    /// ```
    /// let now = cvol::Vol::<libc::time_t>::alloc(1);
    /// // SAFETY: `time` writes one `time_t`.
    /// unsafe { libc::time(now.address().get()) };
    /// assert!(now.get() > 0);
    /// ```
    #[must_use]
    pub fn address(&self) -> Vol<*mut T> {
        self.pointer(None)
    }

    /// Makes a view of the value `count` places further on, with no finaliser.
    ///
    /// It keeps alive the entry that allocated the storage.
    ///
    /// # Safety
    ///
    /// That place must hold a valid `T` whenever the view is read, copied or finalised.
    #[must_use]
    pub unsafe fn offset(&self, count: isize) -> Self {
        let owner = table::with(|table| table.owner(self.entry));
        Self::view(self.cell.wrapping_offset(count), owner)
    }

    /// Makes a view of the `F` that starts `bytes` into this cell, with no finaliser.
    ///
    /// It keeps alive the entry that allocated the storage. `field(0)` is a cast.
    ///
    /// ```
    /// #[derive(Clone, Copy)]
    /// #[repr(C)]
    /// struct Point { x: i32, y: i32 }
    ///
    /// let point = cvol::Vol::new(Point { x: 1, y: 2 });
    /// // SAFETY: `y` is an `i32`.
    /// unsafe { point.field::<i32>(std::mem::offset_of!(Point, y)).set(5) };
    /// assert_eq!(point.get().y, 5);
    /// ```
    ///
    /// # Safety
    ///
    /// That place must hold a valid `F` whenever the view is read, copied or finalised.
    #[must_use]
    pub unsafe fn field<F: Copy + 'static>(&self, bytes: usize) -> Vol<F> {
        let owner = table::with(|table| table.owner(self.entry));
        Vol::view(self.cell.wrapping_byte_add(bytes).cast(), owner)
    }

    fn register(cell: *mut T, storage: Option<Storage>, held: Option<Id>) -> Self {
        let entry = Entry { storage, held, ..Entry::default() };
        let (entry, watched) = table::with(|table| (table.insert(entry), mem::replace(&mut table.watched, true)));
        if !watched {
            exit::watch();
        }
        Self { entry, cell }
    }

    /// Another handle on the entry. `cell` is this one's, and `S` has the same values as `T`.
    fn share<S: Copy + 'static>(&self, cell: *mut S) -> Vol<S> {
        table::with(|table| table.retain(self.entry));
        Vol { entry: self.entry, cell }
    }

    fn view(cell: *mut T, owner: Option<Id>) -> Self {
        Self::register(cell, None, owner)
    }

    fn block(storage: Storage, held: Option<Id>) -> Self {
        Self::register(storage.start(), Some(storage), held)
    }

    /// `values` may be empty only if zero is a valid `T`.
    fn filled(values: &[T], held: Option<Id>) -> Self {
        let storage = Storage::new::<T>(values.len());
        // SAFETY: the storage is new, and has the size and alignment of `values`.
        unsafe { ptr::copy_nonoverlapping(values.as_ptr(), storage.start(), values.len()) };
        Self::block(storage, held)
    }

    fn pointer(&self, held: Option<Id>) -> Vol<*mut T> {
        let pointer = Vol::filled(&[self.cell], held);
        table::with(|table| {
            if let Some(owner) = table.owner(self.entry) {
                table.overwrite(pointer.place(), size_of::<Word>(), &[(0, owner)]);
            }
        });
        pointer
    }

    /// A pointer to a copy of `values`, which it keeps alive even after it is overwritten.
    fn pointer_to(values: &[T]) -> Vol<*mut T>
    where
        T: Zeroable,
    {
        let block = Self::filled(values, None);
        block.pointer(Some(block.entry))
    }

    fn take_links_of(&self, source: &Self) {
        reclaim::update(|table| {
            let links = table.links(source.place(), size_of::<T>());
            table.overwrite(self.place(), size_of::<T>(), &links);
        });
    }

    fn place(&self) -> Place {
        Place { entry: self.entry, address: self.cell.addr() }
    }
}

impl<U: 'static> Vol<*mut U> {
    /// Gives another handle on the same entry, which sees the pointer as `*const`.
    ///
    /// ```
    /// let name: cvol::Vol<*const libc::c_char> = cvol::Vol::from_c_str(c"hello").cast_const();
    /// // SAFETY: the runtime's copy is a C string.
    /// assert_eq!(unsafe { libc::strlen(name.get()) }, 5);
    /// ```
    #[must_use]
    pub fn cast_const(&self) -> Vol<*const U> {
        self.share(self.cell.cast())
    }

    /// Makes a view of what this pointer points at, like C's `*`, with no finaliser.
    ///
    /// If the pointer came from [`address`](Self::address), the view keeps alive the entry that
    /// allocated the storage. A view of C's own memory keeps nothing alive, **not even this pointer
    /// and its finaliser**.
    ///
    /// ```
    /// let number = cvol::Vol::new(1);
    /// // SAFETY: the view keeps `number` alive.
    /// unsafe { number.address().deref().set(2) };
    /// assert_eq!(number.get(), 2);
    /// ```
    ///
    /// # Panics
    ///
    /// When the pointer is null.
    ///
    /// # Safety
    ///
    /// The place pointed at must hold a valid `U` whenever the view is read, copied or finalised.
    #[must_use]
    #[track_caller]
    pub unsafe fn deref(&self) -> Vol<U>
    where
        U: Copy,
    {
        let cell = self.get();
        assert!(!cell.is_null(), "cvol: `deref` of a null pointer");
        Vol::view(cell, table::with(|table| table.target(self.place())))
    }
}

impl<U: 'static> Vol<*const U> {
    /// Gives another handle on the same entry, which sees the pointer as `*mut`. That has the methods for
    /// pointers, such as [`to_c_string`](Vol::to_c_string), [`deref`](Vol::deref) and [`set_final`](Vol::set_final).
    ///
    /// ```
    /// let name = cvol::Vol::new(c"hello".as_ptr());
    /// // SAFETY: a literal is a C string.
    /// assert_eq!(unsafe { name.cast_mut().to_c_string() }.as_deref(), Some(c"hello"));
    /// ```
    #[must_use]
    pub fn cast_mut(&self) -> Vol<*mut U> {
        self.share(self.cell.cast())
    }
}

impl Vol<*mut c_char> {
    /// Makes a cell that points at a copy of `text`.
    ///
    /// The runtime owns the copy, so no finaliser may free it. It lives as long as this entry, and
    /// as long as any cell that is [`assign`](Self::assign)ed its address.
    pub fn from_c_str(text: &CStr) -> Self {
        Vol::pointer_to(bytemuck::cast_slice(text.to_bytes_with_nul()))
    }

    /// Copies out the string that the cell points at, or gives `None` for null.
    ///
    /// # Safety
    ///
    /// The cell must hold null or point at a live, NUL-terminated string.
    pub unsafe fn to_c_string(&self) -> Option<CString> {
        let text = self.get();
        // SAFETY: the caller vouches for the string.
        (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_owned())
    }
}

impl Vol<*mut u8> {
    /// Makes a cell that points at a copy of `bytes`, owned as in [`from_c_str`](Vol::from_c_str).
    ///
    /// ```
    /// let data = cvol::Vol::from_bytes(b"a\0b");
    /// // SAFETY: there are three bytes.
    /// assert_eq!(unsafe { data.to_bytes(3) }, b"a\0b");
    /// ```
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Vol::pointer_to(bytes)
    }

    /// Copies out the `length` bytes that the cell points at.
    ///
    /// # Safety
    ///
    /// Unless `length` is zero, the cell must point at that many live, initialised bytes.
    pub unsafe fn to_bytes(&self, length: usize) -> Vec<u8> {
        if length == 0 {
            return Vec::new();
        }
        // SAFETY: the caller vouches for the bytes.
        unsafe { slice::from_raw_parts(self.get(), length) }.to_vec()
    }
}

impl<T: Copy + 'static> Clone for Vol<T> {
    /// Gives another handle on the same entry: the same cell and the same finaliser.
    fn clone(&self) -> Self {
        self.share(self.cell)
    }
}

impl<T: Copy + 'static> Drop for Vol<T> {
    fn drop(&mut self) {
        reclaim::update(|table| table.release(self.entry));
    }
}

/// Shows the cell's address and does not read it, since a view may have outlived C's memory.
impl<T: Copy + 'static> fmt::Debug for Vol<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vol").field("cell", &self.cell).finish()
    }
}
