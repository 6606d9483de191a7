//! What the name of an unknown C function suggests. C libraries name things much alike, and a name
//! is only ever a reason to assume less, or to choose between assumptions.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Suggests {
    /// It frees something.
    Release,
    /// It adds a reference, or keeps its argument.
    Keeping,
    /// It does something to its argument other than free it.
    Service,
    Nothing,
}

const RELEASE_PARTS: &[&str] =
    &["free", "destroy", "close", "release", "unref", "delete", "dispose", "dealloc", "cleanup", "decref"];
const RELEASE_WORDS: &[&str] = &["del", "deinit", "fini", "finalize", "finalise", "uninit", "drop", "unload"];
const KEEPING_WORDS: &[&str] = &[
    "ref",
    "reference",
    "retain",
    "upref",
    "grab",
    "keep",
    "addref",
    "incref",
    "acquire",
    "take",
    "adopt",
    "steal",
    "set0",
    "add0",
    "push0",
];
const SERVICE_WORDS: &[&str] = &[
    "to",
    "as",
    "cast",
    "unlock",
    "lock",
    "flush",
    "sync",
    "stop",
    "reset",
    "rollback",
    "commit",
    "set",
    "get",
    "is",
    "remove",
    "pop",
    "leave",
    "restore",
    "unbind",
    "wait",
    "join",
    "log",
    "print",
    "cancel",
    "disable",
    "detach",
    "unregister",
    "notify",
    "signal",
    "post",
    "pause",
    "write",
    "send",
    "zero",
    "memzero",
    "wipe",
    "cleanse",
];

/// The words of a name in snake or camel case, in lower case.
fn words(name: &str) -> Vec<String> {
    let letters = name.as_bytes();
    let mut spaced = String::new();
    for (at, letter) in name.char_indices() {
        let is_lower = |at: Option<usize>| at.and_then(|at| letters.get(at)).is_some_and(u8::is_ascii_lowercase);
        if letter.is_uppercase() && (is_lower(at.checked_sub(1)) || is_lower(Some(at + 1))) {
            spaced.push('_');
        }
        spaced.push(letter.to_ascii_lowercase());
    }
    spaced.split('_').map(str::to_owned).collect()
}

pub(super) fn suggests(name: &str) -> Suggests {
    let words = words(name);
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    let has_part = |word: &String| RELEASE_PARTS.iter().any(|part| word.starts_with(part) || word.ends_with(part));
    if has(RELEASE_WORDS) || (has(&["dec"]) && has(&["ref"])) || words.iter().any(has_part) {
        Suggests::Release
    } else if has(KEEPING_WORDS) {
        Suggests::Keeping
    } else if has(SERVICE_WORDS) {
        Suggests::Service
    } else {
        Suggests::Nothing
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_word_by_word() {
        assert_eq!(suggests("XFreeGC"), Suggests::Release);
        assert_eq!(suggests("freeaddrinfo"), Suggests::Release);
        assert_eq!(suggests("CFRetain"), Suggests::Keeping);
        assert_eq!(suggests("widget_add_ref"), Suggests::Keeping);
        assert_eq!(suggests("SDL_UnlockSurface"), Suggests::Service);
        assert_eq!(suggests("asset_refresh"), Suggests::Nothing);
    }
}
