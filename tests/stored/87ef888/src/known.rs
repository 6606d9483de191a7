use crate::*;

pub unsafe fn load() {
    let mut doc = Doc(doc_new());
    doc_show(&mut doc.0);
    doc_load(&mut doc.0, 0x20);
    doc_load(&mut doc.0, 0);
}

pub unsafe fn assign() {
    let mut doc = Doc(doc_new());
    doc.0 = doc_new();
}

pub unsafe fn grow() -> *mut u8 {
    let doc = Doc(doc_new());
    doc_grow(doc.0)
}

pub unsafe fn adopt() {
    let doc = Doc(doc_new());
    doc_adopt(0, doc.0);
}

pub unsafe fn dangle() {
    let raw = Doc(doc_new()).0;
    libc::puts(raw.cast());
}

pub unsafe fn repeat() {
    let text = cvol::Vol::new(libc::malloc(1));
    text.set_final(libc::free);
    text.set_final(libc::free);
}

pub unsafe fn hidden_by_the_settings() {
    drop(Doc(doc_default()));
    let mut doc = Doc(doc_new());
    unknown(&mut doc.0);
}
