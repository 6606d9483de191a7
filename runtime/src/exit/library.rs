//! The shared library that this copy of the crate is linked into, if any.

use std::ffi::{CStr, c_void};
use std::sync::OnceLock;

/// A new handle on the library, which stays loaded until that is given to `dlclose`.
pub(super) fn open() -> Option<*mut c_void> {
    // SAFETY: the library is loaded already, so no initialiser runs.
    let handle = unsafe { libc::dlopen(name()?.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
    (!handle.is_null()).then_some(handle)
}

/// `None` in an executable. Only the first call takes the loader's lock.
pub(super) fn name() -> Option<&'static CStr> {
    static NAME: OnceLock<Option<&CStr>> = OnceLock::new();
    // Not `get_or_init`: a thread that waited there might hold the lock that `find` needs.
    NAME.get().copied().unwrap_or_else(|| {
        let name = find();
        _ = NAME.set(name);
        name
    })
}

#[cfg(target_os = "linux")]
fn find() -> Option<&'static CStr> {
    let object_at = |address: *const c_void| {
        let mut object = std::mem::MaybeUninit::uninit();
        // SAFETY: `dladdr` accepts any address, and fills the struct when it succeeds.
        unsafe { (libc::dladdr(address, object.as_mut_ptr()) != 0).then(|| object.assume_init()) }
    };
    let own = object_at(find as *const c_void)?;
    // SAFETY: `getauxval` only reads what the kernel gave the process.
    let executable = object_at(unsafe { libc::getauxval(libc::AT_PHDR) } as *const c_void)?;
    // SAFETY: the loader keeps the name for as long as this code is loaded.
    (own.dli_fbase != executable.dli_fbase && !own.dli_fname.is_null())
        .then(|| unsafe { CStr::from_ptr(own.dli_fname) })
}

#[cfg(not(target_os = "linux"))]
fn find() -> Option<&'static CStr> {
    None
}
