//! Giving an entry a finaliser, taking it away, and deciding when it runs.

use super::Vol;
use crate::finaliser::Finaliser;
use crate::{reclaim, table};
use std::any::type_name;

impl<U: 'static> Vol<*mut U> {
    /// Makes a cell that holds `pointer` and has `finaliser`, or gives `None` for null.
    ///
    /// ```
    /// use cvol::Vol;
    ///
    /// // SAFETY: `fopen` returns null, or a stream that is ours to close.
    /// let open = |path: &std::ffi::CStr| unsafe { Vol::adopt(libc::fopen(path.as_ptr(), c"r".as_ptr()), libc::fclose) };
    /// assert!(open(c"/dev/null").is_some());
    /// assert!(open(c"/no/such/file").is_none());
    /// ```
    ///
    /// # Safety
    ///
    /// Unless `pointer` is null, as for [`set_final`](Self::set_final).
    pub unsafe fn adopt<P, R>(pointer: *mut U, finaliser: unsafe extern "C" fn(*mut P) -> R) -> Option<Self> {
        if pointer.is_null() {
            return None;
        }
        let adopted = Self::new(pointer);
        // SAFETY: the caller vouches for the finaliser.
        unsafe { adopted.set_final(finaliser) };
        Some(adopted)
    }

    /// Gives this entry a finaliser, in place of any that it had.
    ///
    /// The finaliser runs once, and gets what the cell holds **at that time**, null included.
    /// Only [`finalise`](Self::finalise) gives its result. `P` need not be `U`, so `libc::free` fits any pointer.
    ///
    /// # Safety
    ///
    /// Whenever the entry dies, or at the end of the thread, it must be sound to call `finaliser` on
    /// what the cell then holds, and nothing may go on to use what it released.
    pub unsafe fn set_final<P, R>(&self, finaliser: unsafe extern "C" fn(*mut P) -> R) {
        // SAFETY: the caller vouches for the call, and storage is freed only after finalisers have run.
        self.install(unsafe { Finaliser::on_value(finaliser, self.cell.cast()) }, self.is_changed_copy());
    }
}

impl<T: Copy + PartialEq + 'static> Vol<T> {
    /// Like [`set_final`](Vol::set_final), for a handle that is no `*mut` pointer, such as a descriptor.
    ///
    /// ```
    /// // SAFETY: the descriptor is ours to close.
    /// unsafe {
    ///     let file = cvol::Vol::new(libc::open(c"/dev/null".as_ptr(), libc::O_RDONLY));
    ///     assert!(file.get() >= 0);
    ///     file.set_final_by_value(libc::close);
    /// }
    /// ```
    ///
    /// # Safety
    ///
    /// As for `set_final`.
    pub unsafe fn set_final_by_value<R>(&self, finaliser: unsafe extern "C" fn(T) -> R) {
        // SAFETY: the caller vouches for the call, and storage is freed only after finalisers have run.
        self.install(unsafe { Finaliser::on_value(finaliser, self.cell) }, self.is_changed_copy());
    }

    /// Like [`set_final`](Vol::set_final), with a Rust function or closure as the finaliser.
    ///
    /// ```
    /// let length = 4096;
    /// let flags = libc::MAP_PRIVATE | libc::MAP_ANON;
    /// // SAFETY: the mapping is new, and is unmapped once.
    /// unsafe {
    ///     let page = cvol::Vol::new(libc::mmap(std::ptr::null_mut(), length, libc::PROT_READ, flags, -1, 0));
    ///     assert_ne!(page.get(), libc::MAP_FAILED);
    ///     page.set_final_with(move |start| libc::munmap(start, length));
    /// }
    /// ```
    ///
    /// A panic in it aborts the process. If it is replaced or cleared, it is dropped without being called.
    ///
    /// A handle that it captures is like any other: [`collect`](crate::collect) sees no cycle through it, and at
    /// the end of the thread it may be finalised first. Use [`keep_alive`](Self::keep_alive) where that matters.
    ///
    /// For a closure that needs the address of a struct, call this on its [`address`](Self::address).
    pub fn set_final_with<R: 'static>(&self, finaliser: impl FnOnce(T) -> R + 'static) {
        let cell = self.cell;
        // SAFETY: see `cell`. Storage is freed only after finalisers have run.
        let finaliser = Finaliser::closure(move || finaliser(unsafe { cell.read_unaligned() }));
        self.install(finaliser, self.is_changed_copy());
    }

    /// Whether this is a copy that holds another value than it was made with.
    fn is_changed_copy(&self) -> bool {
        let copied = table::with(|table| table[self.entry].copied);
        // SAFETY: `copy` saved a `T` there. Handles on one entry differ at most in `*const` and `*mut`.
        copied.is_some_and(|old| unsafe { old.as_ptr().cast::<T>().read_unaligned() } != self.get())
    }
}

impl<T: Copy + 'static> Vol<T> {
    /// Like [`set_final`](Vol::set_final), but the finaliser gets the **address** of the cell. This suits a
    /// struct that C initialises in place, and a destructor that takes a pointer to a pointer.
    ///
    /// ```
    /// // SAFETY: zero is a valid `regex_t`, and `regfree` gets one that was compiled.
    /// unsafe {
    ///     let pattern = cvol::Vol::<libc::regex_t>::zeroed(1);
    ///     assert_eq!(libc::regcomp(pattern.address().get(), c"a*".as_ptr(), 0), 0);
    ///     pattern.set_final_in_place(libc::regfree);
    /// }
    /// ```
    ///
    /// A struct cannot be compared, so a [`copy`](Self::copy) goes on keeping its original alive.
    ///
    /// # Safety
    ///
    /// As for `set_final`. The finaliser must not free the cell itself, and must leave a valid `T` in it.
    pub unsafe fn set_final_in_place<R>(&self, finaliser: unsafe extern "C" fn(*mut T) -> R) {
        // SAFETY: the caller vouches for the call, and storage is freed only after finalisers have run.
        self.install(unsafe { Finaliser::on_address(finaliser, self.cell) }, false);
    }

    /// Removes the finaliser, if there is one: for a value that was freed by hand or given to C.
    pub fn clear_final(&self) {
        drop(self.take_finaliser());
    }

    /// Gives the value up: removes the finaliser, for every handle on the entry, and reads the cell.
    ///
    /// ```
    /// // SAFETY: the string is freed once, by hand.
    /// unsafe {
    ///     let text = cvol::Vol::adopt(libc::strdup(c"hello".as_ptr()), libc::free).unwrap();
    ///     libc::free(text.into_raw().cast());
    /// }
    /// ```
    ///
    /// The value keeps nothing alive: neither a parent, nor the runtime's copy of a string.
    #[must_use = "nothing will release the value"]
    pub fn into_raw(self) -> T {
        let value = self.get();
        self.clear_final();
        value
    }

    /// Drops the last handle on an entry, and gives the result of its finaliser.
    ///
    /// ```
    /// // SAFETY: the stream is ours to close.
    /// let file = unsafe { cvol::Vol::adopt(libc::tmpfile(), libc::fclose) }.unwrap();
    /// let other = file.clone();
    /// let file = file.finalise::<libc::c_int>().unwrap_err();
    /// drop(other);
    /// assert_eq!(file.finalise::<libc::c_int>().ok(), Some(0));
    /// ```
    ///
    /// # Errors
    ///
    /// Gives the handle back, with nothing done, if the entry has no finaliser or something else keeps it
    /// alive: a handle, a child, a copy, a view or an address.
    ///
    /// # Panics
    ///
    /// When the finaliser's result is not an `R`.
    #[track_caller]
    pub fn finalise<R: 'static>(self) -> Result<R, Self> {
        let (is_last, fits) = table::with(|table| {
            let entry = &table[self.entry];
            (entry.references == 1, entry.finaliser.as_ref().is_none_or(Finaliser::returns::<R>))
        });
        assert!(fits, "cvol: the finaliser does not return `{}`", type_name::<R>());
        match if is_last { self.take_finaliser() } else { None } {
            // SAFETY: the type was checked above.
            Some(finaliser) => Ok(reclaim::after(|| unsafe { finaliser.run_for() })),
            None => Err(self),
        }
    }

    /// Makes this entry a child of `parent`: it keeps `parent` alive, and is finalised before it.
    ///
    /// ```
    /// // SAFETY: the stream writes to the buffer until it is closed, and the buffer is freed after that.
    /// unsafe {
    ///     let buffer = cvol::Vol::adopt(libc::malloc(64), libc::free).unwrap();
    ///     let stream = cvol::Vol::adopt(libc::fmemopen(buffer.get(), 64, c"w".as_ptr()), libc::fclose).unwrap();
    ///     stream.keep_alive(&buffer);
    ///     drop(buffer);
    ///     libc::fputs(c"hello".as_ptr(), stream.get());
    /// } // `fclose`, and then `free`
    /// ```
    ///
    /// An entry may have any number of parents, and has them until it dies. The order holds at the end of the
    /// thread too, and for all that `parent` keeps alive. It is not promised if `parent` keeps this entry alive
    /// in turn: that is a cycle, and waits for [`collect`](crate::collect).
    pub fn keep_alive<P: Copy + 'static>(&self, parent: &Vol<P>) {
        table::with(|table| {
            if table[self.entry].parents.insert(parent.entry) {
                table.retain(parent.entry);
            }
        });
    }

    /// The caller drops it, when the table is no longer borrowed: a closure may have captured handles.
    fn take_finaliser(&self) -> Option<Finaliser> {
        table::with(|table| table[self.entry].finaliser.take())
    }

    fn install(&self, finaliser: Finaliser, releases_original: bool) {
        let replaced = table::with(|table| table[self.entry].finaliser.replace(finaliser));
        if releases_original {
            reclaim::update(|table| {
                let entry = &mut table[self.entry];
                entry.copied = None;
                if let Some(original) = entry.held.take() {
                    table.release(original);
                }
            });
        }
        drop(replaced);
    }
}
