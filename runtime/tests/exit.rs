//! What is left when a thread or the process ends. Each test runs in a process of its own.

#![cfg(unix)]

use cvol::Vol;
use std::cell::RefCell;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output, exit};
use std::{mem, ptr, thread};

/// Runs `program` in a child process.
fn run(program: fn()) -> Output {
    const CHILD: &str = "CVOL_TEST_CHILD";
    if std::env::var_os(CHILD).is_some() {
        program();
        exit(0);
    }
    Command::new(std::env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap(), "--nocapture"])
        .env(CHILD, "1")
        .output()
        .unwrap()
}

/// Checks what `program` writes to standard error.
fn check(expected: &str, program: fn()) {
    let output = run(program);
    assert_eq!(String::from_utf8_lossy(&output.stderr).trim_end(), expected);
    assert!(output.status.success());
}

extern "C" fn say(value: *mut u8) {
    eprint!("{} ", value.addr());
}

fn finalised_by(finaliser: extern "C" fn(*mut u8), number: usize) -> Vol<*mut u8> {
    let v = Vol::alloc(2);
    // SAFETY: a safe function accepts any value.
    unsafe {
        v.set(ptr::without_provenance_mut(number));
        v.set_final(finaliser);
    }
    v
}

fn leave_a_cycle(number: usize) {
    let v = finalised_by(say, number);
    // SAFETY: the block has two words.
    unsafe { v.offset(1).field(0).assign(&v.address()) };
}

#[test]
fn exit_finalises_live_forgotten_and_cyclic_entries_in_creation_order() {
    check("0 1 2 3", || {
        let early = finalised_by(say, 0);
        let _live = finalised_by(say, 1);
        leave_a_cycle(2);
        drop(early);
        mem::forget(finalised_by(say, 3));
        exit(0);
    });
}

#[test]
fn a_thread_finalises_only_its_own_entries() {
    check("1 2 joined 3", || {
        let _ours = finalised_by(say, 3);
        let thread = thread::spawn(|| {
            mem::forget(finalised_by(say, 1));
            leave_a_cycle(2);
        });
        thread.join().unwrap();
        eprint!("joined ");
    });
}

struct User(Vol<*mut u8>);

impl Drop for User {
    fn drop(&mut self) {
        eprint!("used-{} ", self.0.get().addr());
        mem::forget(finalised_by(say, 2));
    }
}

/// Registers a destructor before the runtime's own, so that it runs after it.
fn fill_a_thread_local() {
    thread_local! {
        static USER: RefCell<Option<User>> = const { RefCell::new(None) };
    }
    USER.with_borrow_mut(|user| *user = Some(User(finalised_by(say, 1))));
}

#[test]
fn thread_locals_are_dropped_first_when_a_thread_ends() {
    check("used-1 1 2", || thread::spawn(fill_a_thread_local).join().unwrap());
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn thread_locals_are_dropped_first_at_exit() {
    check("used-1 1 2", fill_a_thread_local);
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn finalisers_run_before_a_library_shuts_down() {
    extern "C" fn shut_down() {
        eprint!("shut-down");
    }
    check("1 shut-down", || {
        mem::forget(finalised_by(say, 1));
        // SAFETY: the handler only prints.
        unsafe { libc::atexit(shut_down) };
    });
}

#[test]
fn a_handle_stays_readable_after_its_entry_is_finalised_at_exit() {
    thread_local! {
        static KEPT: RefCell<mem::ManuallyDrop<Option<Vol<*mut u8>>>> = const { RefCell::new(mem::ManuallyDrop::new(None)) };
    }
    extern "C" fn late() {
        let v = KEPT.with_borrow_mut(|kept| kept.take()).unwrap();
        eprint!("read-{} ", v.copy().get().addr());
        mem::forget(finalised_by(say, 2));
    }
    check("1 read-1 2", || {
        // SAFETY: the handler runs on this thread, which is the one that exits.
        unsafe { libc::atexit(late) };
        KEPT.with_borrow_mut(|kept| **kept = Some(finalised_by(say, 1)));
    });
}

#[test]
fn a_finaliser_may_call_exit() {
    extern "C" fn leave(value: *mut u8) {
        say(value);
        exit(0);
    }
    check("1 0 2", || {
        let _live = finalised_by(say, 0);
        let copy = finalised_by(leave, 1).copy();
        // SAFETY: `say` accepts any value.
        unsafe {
            copy.set_final(say);
            copy.set(ptr::without_provenance_mut(2));
        }
    });
}

#[test]
fn entries_made_by_a_finaliser_at_exit_are_finalised() {
    extern "C" fn make_another(value: *mut u8) {
        mem::forget(finalised_by(say, 2));
        say(value);
    }
    check("1 2", || mem::forget(finalised_by(make_another, 1)));
}

#[test]
fn children_go_first_at_exit() {
    check("3 1 2", || {
        let [parent, _other, child] = [1, 2, 3].map(|number| finalised_by(say, number));
        let between = Vol::new(0);
        between.keep_alive(&parent);
        child.keep_alive(&between);
        exit(0);
    });
}

#[test]
fn a_closure_that_holds_its_own_entry_runs_when_the_thread_ends() {
    fn leave() {
        let v = Vol::new(1);
        let own = v.clone();
        v.set_final_with(move |value| eprint!("{value} {}", own.get()));
    }
    check("1 1", || thread::spawn(leave).join().unwrap());
}

#[test]
fn a_panic_in_a_closure_aborts() {
    let output = run(|| Vol::new(0).set_final_with(|_| -> () { panic!() }));
    assert_eq!(output.status.signal(), Some(libc::SIGABRT));
}
