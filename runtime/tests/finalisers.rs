//! Finalisers that are awkward to call, or that call back.

mod support;

use cvol::Vol;
use support::{finalised, record, recorded, tag};

type Task = Box<dyn FnOnce()>;

/// A volatile whose finaliser runs `task`.
fn on_death(task: impl FnOnce() + 'static) -> Vol<*mut Task> {
    unsafe extern "C" fn run(task: *mut Task) {
        // SAFETY: the pointer came from `Box::into_raw`, and a finaliser runs once.
        unsafe { Box::from_raw(task)() }
    }
    let v = Vol::new(Box::into_raw(Box::new(Box::new(task) as Task)));
    // SAFETY: the cell is never overwritten.
    unsafe { v.set_final(run) };
    v
}

#[test]
fn a_finaliser_may_return_a_large_struct() {
    #[repr(C)]
    struct Large([u64; 64]);
    extern "C" fn large(value: *mut u8) -> Large {
        record(value);
        Large([u64::MAX; 64])
    }
    // SAFETY: `large` accepts any value.
    unsafe { Vol::new(tag(7)).set_final(large) };
    assert_eq!(finalised(), [7]);
}

#[test]
fn what_a_finaliser_releases_waits_for_it() {
    let held = recorded(2);
    drop(on_death(|| {
        drop(recorded(3));
        drop(held);
        record(tag(1));
    }));
    assert_eq!(finalised(), [1, 2, 3]);
}

#[test]
fn a_finaliser_may_collect() {
    let cycle = Vol::alloc(2);
    // SAFETY: the block has two words, and `record` accepts any value.
    unsafe {
        cycle.set(tag(2));
        cycle.set_final(record);
        cycle.offset(1).field(0).assign(&cycle.address());
    }
    drop(on_death(|| {
        drop(cycle);
        cvol::collect();
        record(tag(1));
    }));
    assert_eq!(finalised(), [1, 2]);
}

#[test]
fn a_long_chain_through_finalisers_does_not_grow_the_stack() {
    let end = recorded(1);
    let mut head = on_death(|| drop(end));
    for _ in 0..100_000 {
        head = on_death(|| drop(head));
    }
    drop(head);
    assert_eq!(finalised(), [1]);
}

#[test]
fn storage_outlasts_the_finalisers_that_die_with_it() {
    unsafe extern "C" fn read(cell: *mut *mut u8) {
        // SAFETY: this is what the test checks.
        record(unsafe { *cell });
    }
    let address = recorded(1).address();
    // SAFETY: the address keeps its target's storage.
    unsafe { address.set_final(read) };
    drop(address);
    assert_eq!(finalised(), [1, 1]);
}

#[test]
fn unwinding_finalises() {
    let result = std::panic::catch_unwind(|| {
        let _first = recorded(1);
        let _second = recorded(2);
        Vol::<u64>::alloc(usize::MAX)
    });
    assert!(result.is_err());
    drop(recorded(3));
    assert_eq!(finalised(), [2, 1, 3]);
}
