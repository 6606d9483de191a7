fn outlived() {
    let name = Name(unsafe { libc::strdup(c"text".as_ptr()) });
    let view = name.view();
    drop(name);
    std::hint::black_box(unsafe { libc::strlen(view.as_ptr()) });
}

fn forgotten() {
    std::mem::forget(Text::new());
}
