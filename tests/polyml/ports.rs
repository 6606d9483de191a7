//! The scenarios, statement for statement, under the names of their `.sml` files.

use crate::prelude::{Text, cells, collect_and_mark, free, new, other_free, release, sym};
use cvol::Vol;
use std::ptr::null_mut;

pub(crate) fn run(name: &str) {
    // SAFETY: every view stays within its block. The probe only reports what it is given, and neither
    // frees nor reads it, so the faults that these programs show do no harm.
    unsafe {
        match name {
            "01-leak" => {
                let a = new();
                a.set_final(free());
                let b = a.address();
                sym("dup")(b.get());
                a.set_final(free());
                release!(a, b);
            }
            "02-copy-first" => {
                let a = new();
                a.set_final(free());
                let c = Vol::alloc(1);
                c.assign(&a);
                let b = c.address();
                sym("dup")(b.get());
                c.set_final(free());
                release!(a, b, c);
            }
            "03-copy-does-not-keep-owner" => {
                let a = new();
                a.set_final(free());
                let c = Vol::alloc(1);
                c.assign(&a);
                release!(a);
                let b = c.address();
                sym("dup")(b.get());
                c.set_final(free());
                release!(b, c);
            }
            "04-assign" => {
                let a = new();
                a.set_final(free());
                a.assign(&new());
                release!(a);
            }
            "05-last-finaliser-wins" => {
                let a = new();
                a.set_final(free());
                a.set_final(other_free());
                release!(a);
            }
            "06-address-keeps-alive" => {
                let a = new();
                a.set_final(free());
                let b = a.address();
                release!(a);
                sym("peek")(b.get());
                release!(b);
            }
            "07-two-owners" => {
                let a = new();
                a.set_final(free());
                let b = Vol::alloc(1);
                b.assign(&a);
                b.set_final(free());
                release!(a, b);
            }
            "08-view-has-own-finaliser" => {
                let a = new();
                a.set_final(free());
                let b = a.address().deref();
                b.set_final(other_free());
                release!(b);
                release!(a);
            }
            "09-write-through-view" => {
                let a = new();
                a.set_final(free());
                let b = a.address().deref();
                b.assign(&new());
                release!(a);
                release!(b);
            }
            "10-advance" => {
                let a = new();
                a.set_final(free());
                sym("advance")(a.address().get());
                release!(a);
            }
            "11-callee-frees-old" => {
                let a = new();
                a.set_final(free());
                sym("renew")(a.address().get());
                release!(a);
            }
            "12-null-then-out" => {
                let a = Vol::<Text>::alloc(1);
                a.assign(&Vol::new(null_mut()));
                a.set_final(free());
                sym("out")(a.address().get());
                release!(a);
            }
            "13-null-is-finalised" => {
                let a = new();
                a.set_final(free());
                sym("clear")(a.address().get());
                release!(a);
            }
            "14-creation-order" => {
                let (a, b, c) = (new(), new(), new());
                c.set_final(free());
                b.set_final(free());
                a.set_final(free());
                release!(c, b, a);
            }
            "15-stored-address-keeps-alive" => {
                let a = new();
                a.set_final(free());
                let b = Vol::alloc(1);
                b.assign(&a.address());
                release!(a);
                b.assign(&Vol::alloc(1));
                release!();
                release!(b);
            }
            "16-cycle" => {
                let a = Vol::alloc(2);
                a.assign(&new());
                a.set_final(free());
                let b = Vol::alloc(2);
                b.assign(&new());
                b.set_final(free());
                a.offset(1).field(0).assign(&b.address());
                b.offset(1).field(0).assign(&a.address());
                release!(a);
                release!(b);
            }
            "17-offset" => {
                let a = Vol::alloc(2);
                a.assign(&new());
                a.set_final(free());
                sym("out")(a.offset(1).address().get());
                sym("out")(a.offset(0).address().get());
                release!(a);
            }
            "18-at-exit" => {
                let a = new();
                a.set_final(free());
                release!();
                std::process::exit(0);
            }
            "19-runtime-storage" => {
                let a = Vol::from_c_str(c"text");
                a.set_final(free());
                release!(a);
            }
            "20-freed-by-hand" => {
                let a = new();
                a.set_final(free());
                free()(a.get());
                release!(a);
            }
            "21-view-of-c-memory" => {
                let a = new();
                a.set_final(free());
                let b = a.deref();
                release!(a);
                release!(b);
            }
            "22-address-of-view" => {
                let a = new();
                let b = a.offset(0);
                b.set_final(free());
                let c = b.address();
                release!(a, b);
                sym("peek")(c.get());
                release!(c);
            }
            "23-stored-address-copied" => {
                let a = new();
                a.set_final(free());
                let b = Vol::alloc(1);
                b.assign(&a.address());
                let c = Vol::alloc(1);
                c.assign(&b);
                release!(a, b);
                release!(c);
            }
            "cycle-order" => {
                let a = Vol::alloc(2);
                a.assign(&new());
                a.set_final(free());
                a.offset(1).field(0).assign(&a.address());
                let b = Vol::alloc(2);
                b.assign(&new());
                b.set_final(free());
                b.offset(1).field(0).assign(&a.address());
                release!(a);
                release!(b);
            }
            "overwritten-from-c-memory" => {
                let a = new();
                a.set_final(free());
                let b = a.address();
                b.assign(&cells().deref().field(0));
                release!(a);
                release!(b);
            }
            "overwritten-from-long-block" => {
                let a = new();
                a.set_final(free());
                let b = a.address();
                b.assign(&Vol::alloc(21).offset(20));
                release!(a);
                release!(b);
            }
            _ => panic!("`{name}` has no port"),
        }
    }
}
