//! A handle travels in an enum through a channel, and the event loop overwrites its finalised cell.
use cvol::Vol;
use std::ffi::{CStr, c_char, c_int};
use std::sync::mpsc::{self, Receiver};

unsafe extern "C" {
    fn asprintf(out: *mut *mut c_char, format: *const c_char, ...) -> c_int;
}

enum Event {
    Redraw,
    Retitle { title: Vol<*mut c_char>, unsaved: bool },
}

fn pump(events: &Receiver<Event>) {
    for event in events.try_iter() {
        match event {
            Event::Retitle { title, unsaved: true } => unsafe {
                asprintf(title.address().get(), c"*%s".as_ptr(), title.get()); //~ overwritten-by-call
            },
            Event::Retitle { .. } | Event::Redraw => println!("redraw"),
        }
    }
}

fn owned(text: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let copy = Vol::new(libc::strdup(text.as_ptr()));
        copy.set_final(libc::free);
        copy
    }
}

fn main() {
    let title = owned(c"notes.txt");
    let (post, events) = mpsc::channel();
    post.send(Event::Redraw).unwrap();
    post.send(Event::Retitle { title: title.clone(), unsaved: true }).unwrap();
    pump(&events);
    unsafe { libc::puts(title.get()) };
}
