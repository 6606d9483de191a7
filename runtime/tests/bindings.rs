//! What a binding needs beyond `set_final`: other kinds of finaliser, parents, and ending a value early.

mod support;

use cvol::Vol;
use std::ffi::{c_char, c_int};
use std::panic::catch_unwind;
use std::ptr;
use std::rc::Rc;
use support::{finalised, record, recorded, tag};

extern "C" fn close(descriptor: c_int) -> c_int {
    record(tag(descriptor as usize));
    -descriptor
}

#[test]
fn adopt_finalises_all_but_null() {
    // SAFETY: `record` accepts any value.
    let (null, one) = unsafe { (Vol::adopt(tag(0), record), Vol::adopt(tag(1), record)) };
    assert!(null.is_none());
    assert_eq!(finalised(), []);
    drop(one);
    assert_eq!(finalised(), [1]);
}

#[test]
fn a_closure_reads_its_cell_late() {
    let (v, step) = (Vol::new(1), 10);
    v.set_final_with(move |value| record(tag(value + step)));
    // SAFETY: the closure accepts any value.
    unsafe { v.set(2) };
    drop(v);
    assert_eq!(finalised(), [12]);
}

#[test]
fn a_closure_releases_what_it_captured_however_it_ends() {
    let capturing = |number| {
        let (v, captured) = (Vol::new(tag(9)), recorded(number));
        v.set_final_with(move |value| {
            drop(captured);
            record(value);
        });
        v
    };
    capturing(1).clear_final();
    capturing(2).set_final_with(|_| ());
    assert_eq!(capturing(3).into_raw(), tag(9));
    assert_eq!(finalised(), [1, 2, 3]);
    drop(capturing(4));
    capturing(5).finalise::<()>().unwrap();
    assert_eq!(finalised(), [9, 4, 9, 5]);
}

#[test]
fn the_unwanted_result_of_a_closure_is_dropped() {
    let shared = Rc::new(());
    let result = shared.clone();
    Vol::new(0).set_final_with(|_| result);
    assert_eq!(Rc::strong_count(&shared), 1);
}

#[test]
fn a_changed_copy_of_a_descriptor_releases_its_original() {
    let mut v = Vol::new(3);
    // SAFETY: the finalisers accept any value.
    unsafe {
        v.set_final_by_value(close);
        v = v.copy();
        v.set_final_with(|_| ());
        assert_eq!(finalised(), []);
        v.set(4);
        v.set_final_with(|descriptor| close(descriptor));
        assert_eq!(finalised(), [3]);
        v = v.copy();
        v.set(5);
        v.set_final_by_value(close);
    }
    assert_eq!(finalised(), [4]);
    drop(v);
    assert_eq!(finalised(), [5]);
}

#[test]
fn a_struct_is_finalised_where_it_is() {
    #[derive(Clone, Copy)]
    #[repr(C, align(64))]
    struct Foreign([usize; 20]);
    unsafe extern "C" fn destroy(it: *mut Foreign) {
        record(it.cast());
        // SAFETY: the storage outlives its finaliser.
        record(tag(unsafe { (*it).0[19] }));
    }
    // SAFETY: zero is a valid `Foreign`, and there are two.
    let address = unsafe {
        let v = Vol::<Foreign>::zeroed(2);
        assert_eq!(v.offset(1).get().0, [0; 20]);
        v.set_final_in_place(destroy);
        v.set(Foreign([7; 20]));
        v.address().get().addr()
    };
    assert_eq!(finalised(), [address, 7]);
    assert_eq!(address % 64, 0);
}

#[test]
fn into_raw_disarms_every_handle() {
    let v = recorded(1);
    assert_eq!(v.clone().into_raw(), tag(1));
    drop(v);
    assert_eq!(finalised(), []);
}

#[test]
fn finalise_gives_the_result_and_then_releases_the_parent() {
    let v = Vol::new(3);
    // SAFETY: `close` accepts any value.
    unsafe { v.set_final_by_value(close) };
    v.keep_alive(&recorded(1));
    assert_eq!(v.finalise::<c_int>().ok(), Some(-3));
    assert_eq!(finalised(), [3, 1]);

    let v = Vol::new(2);
    v.set_final_with(|number| "ab".repeat(number));
    assert_eq!(v.finalise::<String>().unwrap(), "abab");
}

#[test]
fn finalise_refuses_an_entry_that_is_in_use_or_has_no_finaliser() {
    assert!(Vol::new(0).finalise::<()>().is_err());
    let (v, child) = (recorded(1), recorded(2));
    child.keep_alive(&v);
    let v = v.finalise::<()>().unwrap_err();
    assert_eq!(finalised(), []);
    drop(child);
    v.finalise::<()>().unwrap();
    assert_eq!(finalised(), [2, 1]);
}

#[test]
fn finalise_panics_on_the_wrong_type_and_still_finalises() {
    assert!(catch_unwind(|| recorded(1).finalise::<u64>().is_ok()).is_err());
    assert_eq!(finalised(), [1]);
}

#[test]
fn children_go_first_and_keep_every_parent() {
    let [first, second, child, sibling, grandchild] = [1, 2, 3, 4, 5].map(recorded);
    sibling.keep_alive(&first);
    for parent in [&first, &second, &first] {
        child.keep_alive(parent);
    }
    grandchild.keep_alive(&sibling);
    grandchild.keep_alive(&child);
    drop((first, second, child, sibling));
    assert_eq!(finalised(), []);
    drop(grandchild);
    assert_eq!(finalised(), [5, 3, 4, 1, 2]);
}

#[test]
fn a_child_goes_before_all_that_its_parent_keeps_alive() {
    let (original, child) = (recorded(1), recorded(2));
    child.keep_alive(&original.copy().address());
    drop((original, child));
    assert_eq!(finalised(), [2, 1]);
}

#[test]
fn a_cycle_of_parents_waits_for_collect() {
    let [outside, a, b] = [1, 2, 3].map(recorded);
    a.keep_alive(&b);
    b.keep_alive(&a);
    a.keep_alive(&outside);
    drop((outside, a, b));
    assert_eq!(finalised(), []);
    cvol::collect();
    assert!(matches!(finalised()[..], [2, 3, 1] | [3, 2, 1]));
}

#[test]
fn a_long_chain_of_parents_needs_no_stack() {
    let mut last = recorded(0);
    for number in 1..50_000 {
        let child = recorded(number);
        child.keep_alive(&last);
        last = child;
    }
    drop(last);
    assert!(finalised().into_iter().eq((0..50_000).rev()));
}

#[test]
fn a_cast_is_a_handle_on_the_same_entry() {
    let constant = recorded(1).cast_const();
    // SAFETY: `record` accepts any value.
    unsafe { constant.set(tag(2)) };
    let mutable = constant.cast_mut();
    drop(constant);
    assert_eq!(finalised(), []);
    drop(mutable);
    assert_eq!(finalised(), [2]);
}

/// A second `to_c_string`, for `*const c_char`, would make each of these ambiguous.
#[test]
fn string_methods_still_decide_the_type() {
    // SAFETY: null needs no string.
    unsafe {
        assert_eq!(Vol::alloc(1).to_c_string(), None);
        assert_eq!(Vol::to_c_string(&Vol::new(ptr::null_mut())), None);
    }
    let _: *const c_char = Vol::from_c_str(c"").get();
}
