//! What keeps an entry alive, where Poly/ML has no counterpart to compare with.

mod support;

use cvol::Vol;
use std::mem::offset_of;
use support::{finalised, record, recorded, tag};

const MILLION: usize = 1_000_000;

#[test]
fn a_clone_shares_the_finaliser() {
    let first = recorded(1);
    let second = first.clone();
    drop(first);
    assert_eq!(finalised(), []);
    drop(second);
    assert_eq!(finalised(), [1]);

    recorded(2).clone().clear_final();
    assert_eq!(finalised(), []);
}

#[test]
fn a_copy_keeps_its_original_until_it_is_finalised_with_another_value() {
    let copy = recorded(1).copy();
    // SAFETY: `record` accepts any value.
    unsafe {
        copy.set_final(record);
        copy.set(tag(2));
        assert_eq!(finalised(), []);
        copy.set_final(record);
    }
    assert_eq!(finalised(), [1]);
    drop(copy);
    assert_eq!(finalised(), [2]);
}

#[test]
fn copying_in_a_loop_piles_nothing_up() {
    let mut v = recorded(0);
    for round in 0..100 {
        v = v.copy();
        // SAFETY: `record` accepts any value.
        unsafe {
            v.set(tag(round + 1));
            v.set_final(record);
        }
        assert_eq!(finalised(), [round]);
    }
    v.clear_final();
}

#[test]
fn a_copy_of_a_view_keeps_the_view() {
    // SAFETY: the view is of the whole cell, and `record` accepts any value.
    let copy = unsafe {
        let view = Vol::new(tag(1)).offset(0);
        view.set_final(record);
        view.copy()
    };
    assert_eq!(finalised(), []);
    drop(copy);
    assert_eq!(finalised(), [1]);
}

#[test]
fn a_copy_of_an_address_keeps_the_target_by_itself() {
    let address = recorded(1).address();
    let copy = address.copy();
    // SAFETY: `address` has no finaliser and no view.
    unsafe { address.set(std::ptr::null_mut()) };
    assert_eq!(finalised(), []);
    drop(copy);
    assert_eq!(finalised(), [1]);
}

#[test]
fn assigning_an_address_to_itself_keeps_the_target() {
    let address = recorded(1).address();
    // SAFETY: the value does not change.
    unsafe { address.assign(&address) };
    assert_eq!(finalised(), []);
    drop(address);
    assert_eq!(finalised(), [1]);
}

#[test]
fn a_struct_carries_the_addresses_in_its_fields() {
    #[derive(Clone, Copy)]
    #[repr(C, packed)]
    struct Packed {
        flag: u8,
        target: *mut *mut u8,
    }
    let empty = Packed { flag: 0, target: std::ptr::null_mut() };
    let (first, second) = (Vol::new(empty), Vol::new(empty));
    // SAFETY: each view is within the struct, where any bytes are valid.
    unsafe {
        first.field(offset_of!(Packed, target)).assign(&recorded(1).address());
        second.assign(&first);
        drop(first);
        second.field::<u8>(offset_of!(Packed, flag)).set(1);
        assert_eq!(finalised(), []);
        second.field::<u8>(size_of::<Packed>() - 1).set(1);
    }
    assert_eq!(finalised(), [1]);
}

#[test]
fn a_long_chain_dies_in_creation_order() {
    let mut head = recorded(0);
    for number in 1..MILLION {
        head = head.copy();
        // SAFETY: `record` accepts any value. Finalising before the change keeps the original held.
        unsafe {
            head.set_final(record);
            head.set(tag(number));
        }
    }
    assert_eq!(finalised(), []);
    drop(head);
    assert!(finalised().into_iter().eq(0..MILLION));
}

#[test]
fn a_long_ring_is_collected() {
    let node = |number| {
        let node = Vol::alloc(2);
        // SAFETY: `record` accepts any value.
        unsafe {
            node.set(tag(number));
            node.set_final(record);
        }
        node
    };
    // SAFETY: a node has two words.
    let link = |from: &Vol<*mut u8>, to: &Vol<*mut u8>| unsafe {
        from.offset(1).field(0).assign(&to.address());
    };
    let first = node(0);
    let mut last = first.clone();
    for number in 1..MILLION / 10 {
        let next = node(number);
        link(&last, &next);
        last = next;
    }
    link(&last, &first);
    drop(first);
    cvol::collect();
    drop(last);
    assert_eq!(finalised(), []);
    cvol::collect();
    assert!(finalised().into_iter().eq(0..MILLION / 10));
}
