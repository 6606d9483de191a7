//! Looks up C functions at run time.

use std::ffi::{OsStr, c_void};
use std::{fmt, mem};

/// Why [`get_sym`] failed. Its message names the symbol, the library and the cause.
#[derive(Clone, Debug)]
pub struct SymbolError {
    library: String,
    symbol: String,
    cause: String,
}

impl fmt::Display for SymbolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { library, symbol, cause } = self;
        write!(f, "cannot load {symbol:?} from {library:?}: {cause}")
    }
}

impl std::error::Error for SymbolError {}

/// Loads `library` as `dlopen` does, and returns its `symbol` as the pointer type `F`.
///
/// The library is never unloaded, so the result can be a finaliser that runs at exit.
///
/// ```
/// use std::ffi::c_int;
/// type Abs = unsafe extern "C" fn(c_int) -> c_int;
///
/// # #[cfg(all(target_os = "linux", target_env = "gnu"))]
/// // SAFETY: this is the signature of `abs`.
/// unsafe {
///     let abs = cvol::get_sym::<Abs>("libc.so.6", "abs")?;
///     assert_eq!(abs(-3), 3);
///     assert!(cvol::get_sym::<Abs>("libc.so.6", "no_such_function").is_err());
/// }
/// # Ok::<(), cvol::SymbolError>(())
/// ```
///
/// An `F` that is not the size of a pointer does not compile:
///
/// ```compile_fail,E0080
/// let _ = unsafe { cvol::get_sym::<u8>("libc.so.6", "abs") };
/// ```
///
/// # Errors
///
/// When the library cannot be loaded, the symbol is missing or null, or a name contains a NUL byte.
///
/// # Safety
///
/// `F` must be the symbol's real type. Loading a library runs its initialisers, which must be sound.
pub unsafe fn get_sym<F: Copy>(library: impl AsRef<OsStr>, symbol: &str) -> Result<F, SymbolError> {
    const { assert!(size_of::<F>() == size_of::<*mut c_void>(), "`F` must be a pointer") };
    let library = library.as_ref();
    // SAFETY: the caller vouches for the library, and for `F`, which has the size of the address.
    unsafe { look_up(library, symbol).map(|address| mem::transmute_copy(&address)) }.map_err(|cause| SymbolError {
        library: library.to_string_lossy().into_owned(),
        symbol: symbol.to_owned(),
        cause,
    })
}

#[cfg(windows)]
unsafe fn look_up(library: &OsStr, symbol: &str) -> Result<*mut c_void, String> {
    let cause = |error: libloading::Error| std::error::Error::source(&error).unwrap_or(&error).to_string();
    // SAFETY: the caller vouches for the library's initialisers. It is never unloaded, so the address stays valid.
    unsafe {
        let library = mem::ManuallyDrop::new(libloading::Library::new(library).map_err(cause)?);
        library.get::<*mut c_void>(symbol).map(|address| *address).map_err(cause)
    }
}

#[cfg(unix)]
unsafe fn look_up(library: &OsStr, symbol: &str) -> Result<*mut c_void, String> {
    use std::ffi::{CStr, CString};
    use std::os::unix::ffi::OsStrExt;
    let (Ok(library), Ok(symbol)) = (CString::new(library.as_bytes()), CString::new(symbol)) else {
        return Err("a name contains a NUL byte".to_owned());
    };
    // SAFETY: both names are C strings, and `dlsym` gets only a handle that `dlopen` returned.
    // `dlerror` returns null or a C string, which is copied before the next call.
    unsafe {
        libc::dlerror();
        let handle = libc::dlopen(library.as_ptr(), libc::RTLD_NOW | libc::RTLD_LOCAL);
        if !handle.is_null() {
            let address = libc::dlsym(handle, symbol.as_ptr());
            if !address.is_null() {
                return Ok(address);
            }
        }
        let cause = libc::dlerror();
        Err(if cause.is_null() {
            "its address is null".to_owned()
        } else {
            CStr::from_ptr(cause).to_string_lossy().into_owned()
        })
    }
}
