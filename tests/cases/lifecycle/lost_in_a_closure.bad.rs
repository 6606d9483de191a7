//! The value is made and lost in a closure that the standard library calls.

fn main() {
    let length = Some(c"report").map(|name| unsafe {
        let copy = libc::strdup(name.as_ptr()); //~ never-finalised
        libc::strlen(copy)
    });
    println!("{length:?}");
}
