//! Handlers are looked up by name in a lazily built map, and one of them overwrites the finalised prompt.
use cvol::Vol;
use std::collections::HashMap;
use std::ffi::{CStr, c_char};
use std::sync::LazyLock;

struct Shell {
    prompt: Vol<*mut c_char>,
}

type Handler = fn(&Shell);

fn show(shell: &Shell) {
    unsafe { libc::puts(shell.prompt.get()) };
}

fn become_root(shell: &Shell) {
    unsafe { shell.prompt.set(libc::strdup(c"# ".as_ptr())) }; //~ overwritten-by-assignment possible
}

static COMMANDS: LazyLock<HashMap<&str, Handler>> =
    LazyLock::new(|| HashMap::from([("show", show as Handler), ("su", become_root)]));

fn owned(text: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let copy = Vol::new(libc::strdup(text.as_ptr()));
        copy.set_final(libc::free);
        copy
    }
}

fn main() {
    let shell = Shell { prompt: owned(c"$ ") };
    for word in "show su show".split_whitespace() {
        match COMMANDS.get(word) {
            Some(handler) => handler(&shell),
            None => eprintln!("{word}: not found"),
        }
    }
}
