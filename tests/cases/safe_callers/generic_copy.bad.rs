//! `copy` is right for a number. Only its safe caller shows that it makes a second owner.

pub fn copy<T>(value: &T) -> T {
    unsafe { std::ptr::read(value) }
}

fn main() {
    let text = Box::new(String::from("one"));
    let _other = copy(&text); //~ double-finalise
}
