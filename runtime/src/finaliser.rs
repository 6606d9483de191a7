//! A finaliser with its types erased.

use std::any::TypeId;
use std::{mem, ptr};

pub(crate) struct Finaliser {
    call: Call,
    result: fn() -> TypeId,
}

/// Where a finaliser's result is written, or null if nobody wants it.
type Out = *mut ();

enum Call {
    /// Kept apart from closures, so that it needs no allocation.
    C {
        function: *const (),
        cell: *mut (),
        trampoline: unsafe fn(*const (), *mut (), Out),
    },
    Rust(Box<dyn FnOnce(Out)>),
}

impl Finaliser {
    /// Calls `function` on what `cell` holds.
    ///
    /// # Safety
    ///
    /// When it is run, `cell` must be readable and `function` must accept its value.
    pub(crate) unsafe fn on_value<A, R>(function: unsafe extern "C" fn(A) -> R, cell: *mut A) -> Self {
        unsafe fn trampoline<A, R>(function: *const (), cell: *mut (), out: Out) {
            // SAFETY: this restores the types that `on_value` erased.
            unsafe { call::<A, R>(function, cell.cast::<A>().read_unaligned(), out) }
        }
        let call = Call::C { function: function as *const (), cell: cell.cast(), trampoline: trampoline::<A, R> };
        Self { call, result: typeid::of::<R> }
    }

    /// Calls `function` on `cell` itself.
    ///
    /// # Safety
    ///
    /// When it is run, `function` must accept that address.
    pub(crate) unsafe fn on_address<T, R>(function: unsafe extern "C" fn(*mut T) -> R, cell: *mut T) -> Self {
        unsafe fn trampoline<T, R>(function: *const (), cell: *mut (), out: Out) {
            // SAFETY: this restores the types that `on_address` erased.
            unsafe { call::<*mut T, R>(function, cell.cast(), out) }
        }
        let call = Call::C { function: function as *const (), cell: cell.cast(), trampoline: trampoline::<T, R> };
        Self { call, result: typeid::of::<R> }
    }

    pub(crate) fn closure<R: 'static>(closure: impl FnOnce() -> R + 'static) -> Self {
        let call = Call::Rust(Box::new(|out| {
            let result = closure();
            if !out.is_null() {
                // SAFETY: only `run_for` passes a place, and its caller has checked the type.
                unsafe { out.cast::<R>().write(result) }
            }
        }));
        Self { call, result: TypeId::of::<R> }
    }

    pub(crate) fn returns<R: 'static>(&self) -> bool {
        (self.result)() == TypeId::of::<R>()
    }

    pub(crate) fn run(self) {
        // SAFETY: null asks for no result.
        unsafe { self.run_into(ptr::null_mut()) }
    }

    /// # Safety
    ///
    /// [`returns::<R>`](Self::returns) must hold.
    pub(crate) unsafe fn run_for<R>(self) -> R {
        let mut result = mem::MaybeUninit::<R>::uninit();
        // SAFETY: the place has the type of the result, which every kind of call writes.
        unsafe {
            self.run_into(result.as_mut_ptr().cast());
            result.assume_init()
        }
    }

    /// Being `extern "C"` turns a closure's panic into an abort, so that no batch is left half finalised.
    #[expect(improper_ctypes_definitions)]
    unsafe extern "C" fn run_into(self, out: Out) {
        match self.call {
            // SAFETY: the constructor paired the function with its own trampoline, and its caller vouched for the call.
            Call::C { function, cell, trampoline } => unsafe { trampoline(function, cell, out) },
            Call::Rust(closure) => closure(out),
        }
    }
}

/// Calls `function` through its own signature: one that returns a large struct takes a hidden argument.
unsafe fn call<A, R>(function: *const (), argument: A, out: Out) {
    // SAFETY: the caller gives the function's own types.
    let result = unsafe { mem::transmute::<*const (), unsafe extern "C" fn(A) -> R>(function)(argument) };
    if out.is_null() {
        // A destructor could outlive what `R` borrows.
        mem::forget(result);
    } else {
        // SAFETY: `out` has room for an `R`.
        unsafe { out.cast::<R>().write(result) }
    }
}
