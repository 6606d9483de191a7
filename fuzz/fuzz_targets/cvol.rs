//! `cvol`'s safe API in any order and over awkward layouts, with the unsafe calls that link entries
//! made only as their contracts allow. The sanitizer judges memory; the assertions judge values.

#![no_main]

use arbitrary::Arbitrary;
use cvol::{Vol, Zeroable};
use std::ffi::{CString, c_char};
use std::fmt::Debug;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static LIVE_PAYLOADS: AtomicUsize = AtomicUsize::new(0);

#[derive(Arbitrary, Debug)]
enum Step {
    Byte(Safe<u8>),
    Unit(Safe<()>),
    /// The size of a pointer, without its alignment.
    Bytes(Safe<[u8; 8]>),
    Wide(Safe<[u128; 3]>),
    Text(CString, bool),
    Data(Vec<u8>),
    Graph(Edit),
    Collect,
}

/// Each `u8` but a count picks one of the existing volatiles.
#[derive(Arbitrary, Debug)]
enum Safe<T> {
    New(T),
    Alloc(u8),
    Clone(u8),
    Copy(u8),
    ClearFinal(u8),
    Drop(u8),
    Address(u8),
    CopyAddress(u8),
    DropAddress(u8),
}

/// Volatiles of one type, each with the value that it must show.
#[derive(Default)]
struct Pool<T: Copy + 'static> {
    cells: Vec<(Vol<T>, T)>,
    addresses: Vec<(Vol<*mut T>, T)>,
}

impl<T: Copy + Zeroable + PartialEq + Debug> Pool<T> {
    fn apply(&mut self, step: Safe<T>) -> Option<()> {
        let Self { cells, addresses } = self;
        match step {
            Safe::New(value) => cells.push((Vol::new(value), value)),
            Safe::Alloc(count) => cells.push((Vol::alloc(count.into()), T::zeroed())),
            Safe::Clone(i) => cells.push(pick(cells, i)?.clone()),
            Safe::Copy(i) => cells.push(pick(cells, i).map(|(v, value)| (v.copy(), *value))?),
            Safe::ClearFinal(i) => pick(cells, i)?.0.clear_final(),
            Safe::Drop(i) => drop(remove(cells, i)),
            Safe::Address(i) => addresses.push(pick(cells, i).map(|(v, value)| (v.address(), *value))?),
            Safe::CopyAddress(i) => addresses.push(pick(addresses, i).map(|(v, value)| (v.copy(), *value))?),
            Safe::DropAddress(i) => drop(remove(addresses, i)),
        }
        for (cell, value) in cells {
            assert_eq!(cell.get(), *value);
        }
        for (address, value) in addresses {
            // SAFETY: an address keeps its target alive.
            assert_eq!(unsafe { *address.get() }, *value);
        }
        Some(())
    }
}

/// Three words: a finalised box, then two links that are null or the address of a node.
type Node = Vol<*mut Payload>;

/// Owned by a node's finaliser, so that freeing it calls back into the runtime.
struct Payload {
    _inner: Option<Node>,
    collects: bool,
}

#[derive(Arbitrary, Debug)]
enum Edit {
    New {
        collects: bool,
    },
    /// A node whose payload holds another.
    Nest,
    Link(u8, bool, u8),
    CopyLink(u8, bool, u8),
    Unlink(u8, bool),
    Follow(u8, bool),
    /// A child and its parent.
    KeepAlive(u8, u8),
    /// A node whose finaliser is a closure that has captured a newer one.
    Capture,
    Finalise(u8),
    Drop(u8),
}

extern "C" fn free_payload(payload: *mut Payload) {
    LIVE_PAYLOADS.fetch_sub(1, Relaxed);
    // SAFETY: `node` made the box, and its finaliser runs once.
    if unsafe { Box::from_raw(payload) }.collects {
        cvol::collect();
    }
}

fn node(inner: Option<Node>, collects: bool) -> Node {
    LIVE_PAYLOADS.fetch_add(1, Relaxed);
    let node = Vol::alloc(3);
    // SAFETY: the first word is not written again.
    unsafe {
        node.set(Box::into_raw(Box::new(Payload { _inner: inner, collects })));
        node.set_final(free_payload);
    }
    node
}

fn edit(nodes: &mut Vec<Node>, edit: Edit) -> Option<()> {
    // SAFETY: every node has two links after its first word. A link keeps its target alive.
    unsafe {
        let link = |i, second: bool| -> Option<Vol<*mut *mut Payload>> {
            Some(pick(nodes, i)?.offset(1 + isize::from(second)).field(0))
        };
        match edit {
            Edit::New { collects } => nodes.push(node(None, collects)),
            Edit::Nest => nodes.push(node(Some(node(None, true)), false)),
            Edit::Link(from, second, to) => link(from, second)?.assign(&pick(nodes, to)?.address()),
            Edit::CopyLink(from, second, to) => link(to, second)?.assign(&link(from, second)?.copy()),
            Edit::Unlink(from, second) => link(from, second)?.set(std::ptr::null_mut()),
            Edit::Follow(from, second) => nodes.push(link(from, second).filter(|link| !link.get().is_null())?.deref()),
            Edit::KeepAlive(child, parent) => pick(nodes, child)?.keep_alive(pick(nodes, parent)?),
            Edit::Capture => {
                let (outer, captured) = (node(None, false), node(None, true));
                outer.set_final_with(move |payload| {
                    free_payload(payload);
                    drop(captured);
                });
                nodes.push(outer);
            }
            Edit::Finalise(i) => {
                let refused = remove(nodes, i)?.finalise::<()>().err();
                nodes.extend(refused);
            }
            Edit::Drop(i) => drop(remove(nodes, i)),
        }
        // A payload that was finalised too early shows as a use after free.
        for node in nodes {
            std::hint::black_box((*node.get()).collects);
        }
    }
    Some(())
}

fn pick<T>(items: &[T], index: u8) -> Option<&T> {
    items.get(usize::from(index).checked_rem(items.len())?)
}

fn remove<T>(items: &mut Vec<T>, index: u8) -> Option<T> {
    Some(items.swap_remove(usize::from(index).checked_rem(items.len())?))
}

fn run(steps: Vec<Step>) {
    let (mut byte, mut unit, mut bytes, mut wide) =
        (Pool::default(), Pool::default(), Pool::default(), Pool::default());
    let mut texts: Vec<(Vol<*mut c_char>, CString)> = Vec::new();
    let mut data = Vec::new();
    let mut nodes = Vec::new();
    for step in steps {
        match step {
            Step::Byte(step) => _ = byte.apply(step),
            Step::Unit(step) => _ = unit.apply(step),
            Step::Bytes(step) => _ = bytes.apply(step),
            Step::Wide(step) => _ = wide.apply(step),
            Step::Text(text, false) => texts.push((Vol::from_c_str(&text), text)),
            Step::Text(text, true) => texts.push((Vol::from_c_str(&text).copy(), text)),
            Step::Data(content) => data.push((Vol::from_bytes(&content), content)),
            Step::Graph(step) => _ = edit(&mut nodes, step),
            Step::Collect => cvol::collect(),
        }
    }
    // SAFETY: each volatile keeps the runtime's copy alive.
    unsafe {
        assert!(texts.into_iter().all(|(v, text)| v.to_c_string() == Some(text)));
        assert!(data.into_iter().all(|(v, content)| v.to_bytes(content.len()) == content));
    }
}

libfuzzer_sys::fuzz_target!(|steps: Vec<Step>| {
    run(steps);
    cvol::collect();
    // The table keeps a lost entry reachable, which hides it from the leak checker.
    assert_eq!(LIVE_PAYLOADS.load(Relaxed), 0);
});
