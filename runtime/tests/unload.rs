//! A host unloads a plug-in that uses this crate.

#![cfg(all(target_os = "linux", target_env = "gnu"))]

use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_void};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{LazyLock, Mutex};
use std::{mem, thread};

/// The tests take turns, since each expects to hold the only handle on the plug-in.
static PATH: LazyLock<Mutex<CString>> = LazyLock::new(|| {
    let target = concat!(env!("CARGO_TARGET_TMPDIR"), "/plugin");
    let build = ["build", "--offline", "--package=cvol", "--example=plugin", "--target-dir", target];
    let output = Command::new(env!("CARGO")).args(build).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Mutex::new(CString::new(format!("{target}/debug/examples/libplugin.so")).unwrap())
});

static FINALISED: AtomicUsize = AtomicUsize::new(0);

struct Plugin(*mut c_void);

impl Plugin {
    fn open(path: &CString, flags: i32) -> Option<Plugin> {
        // SAFETY: the plug-in has no initialisers of its own.
        let handle = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_NOW | flags) };
        (!handle.is_null()).then(|| Plugin(handle))
    }

    fn leave_a_volatile(&self) {
        extern "C" fn done() {
            FINALISED.fetch_add(1, SeqCst);
        }
        // SAFETY: this is the signature of `leave`.
        let leave: extern "C" fn(extern "C" fn()) = unsafe { mem::transmute(libc::dlsym(self.0, c"leave".as_ptr())) };
        leave(done);
    }
}

impl Drop for Plugin {
    fn drop(&mut self) {
        // SAFETY: the host makes no more calls through this handle.
        assert_eq!(unsafe { libc::dlclose(self.0) }, 0);
    }
}

#[test]
fn it_may_be_closed_while_a_thread_is_ending() {
    thread_local! {
        // Registered before the plug-in's own, so it is dropped after them, and before the last finalisers run.
        static HELD: RefCell<Option<Plugin>> = const { RefCell::new(None) };
    }
    let path = PATH.lock().unwrap();
    let work = || HELD.with_borrow_mut(|held| held.insert(Plugin::open(&path, 0).unwrap()).leave_a_volatile());
    thread::scope(|scope| scope.spawn(work).join().unwrap());
    assert_eq!(FINALISED.swap(0, SeqCst), 1);
    assert!(Plugin::open(&path, libc::RTLD_NOLOAD).is_none(), "it is still loaded");
}

#[test]
fn it_may_be_used_again_by_a_later_destructor() {
    thread_local! {
        static KEY: Cell<libc::pthread_key_t> = const { Cell::new(0) };
    }
    unsafe extern "C" fn use_and_close(handle: *mut c_void) {
        Plugin(handle).leave_a_volatile();
        // SAFETY: the key is this thread's alone.
        unsafe { libc::pthread_key_delete(KEY.get()) };
    }
    let path = PATH.lock().unwrap();
    let plugin = Plugin::open(&path, 0).unwrap();
    let leave = || Plugin::open(&path, 0).unwrap().leave_a_volatile();
    let leave_twice = || {
        leave();
        // SAFETY: the destructor takes over the handle. Its key is newer than the plug-in's, so it runs later.
        unsafe {
            assert_eq!(libc::pthread_key_create(KEY.with(Cell::as_ptr), Some(use_and_close)), 0);
            libc::pthread_setspecific(KEY.get(), mem::ManuallyDrop::new(Plugin::open(&path, 0).unwrap()).0);
        }
    };
    thread::scope(|scope| scope.spawn(leave).join().unwrap());
    thread::scope(|scope| scope.spawn(leave_twice).join().unwrap());
    drop(plugin);
    assert_eq!(FINALISED.swap(0, SeqCst), 3);
    assert!(Plugin::open(&path, libc::RTLD_NOLOAD).is_none(), "it is still loaded");
}

#[test]
fn reloading_it_uses_up_no_keys() {
    // glibc has 1,024.
    const RELOADS: usize = 1200;
    let path = PATH.lock().unwrap();
    for _ in 0..RELOADS {
        let _plugin = Plugin::open(&path, 0).unwrap();
        thread::scope(|scope| scope.spawn(|| Plugin::open(&path, 0).unwrap().leave_a_volatile()).join().unwrap());
    }
    assert_eq!(FINALISED.swap(0, SeqCst), RELOADS);
    assert!(Plugin::open(&path, libc::RTLD_NOLOAD).is_none(), "it is still loaded");
}
