use crate::*;

pub unsafe fn load() {
    let mut doc = Doc(doc_new());
    doc_show(&mut doc.0);
    doc_load(&mut doc.0, 0x20);
    doc_load(&mut doc.0, 0);
}
