//! C gets two boxes, and its callback gets them the other way round.
use std::ffi::c_void;

unsafe extern "C" {
    fn shelf_with_note(note: *mut c_void, cleanup: unsafe extern "C" fn(*mut c_void, *mut c_void), userdata: *mut c_void);
}

struct Note {
    text: String,
    page: usize,
}

struct Reader {
    name: String,
    age: u8,
}

unsafe extern "C" fn cleanup(userdata: *mut c_void, note: *mut c_void) {
    let reader = unsafe { Box::from_raw(userdata.cast::<Reader>()) };
    let note = unsafe { Box::from_raw(note.cast::<Note>()) };
    println!("{} ({}) wrote {} on page {}", reader.name, reader.age, note.text, note.page);
}

fn main() {
    let note = Box::into_raw(Box::new(Note { text: "a query".to_owned(), page: 4 }));
    let reader = Box::into_raw(Box::new(Reader { name: "a reader".to_owned(), age: 30 }));
    unsafe { shelf_with_note(note.cast(), cleanup, reader.cast()) };
}
