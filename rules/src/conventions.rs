//! What can be told of a C function from its name alone. The lists are in `conventions.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

/// What a name suggests. C libraries name things much alike, but this is only ever a guess.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Suggestion {
    /// The function frees something.
    Release,
    /// It adds a reference, or keeps its argument.
    Keeping,
    /// It does something to its argument other than free it.
    Service,
}

/// What a name suggests of a function that frees nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// It takes ownership of an argument.
    Takes,
    /// It adds a reference to its argument.
    Retains,
    /// It returns something new.
    Makes,
    /// It returns something that it goes on holding.
    Gets,
}

/// What a function of the C library does that a contract cannot say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Peculiarity {
    /// It never returns.
    Diverges,
    /// It moves or overwrites the bytes behind its first two arguments.
    MovesBytes,
    /// It frees a block, and nothing that the block points at.
    FreesShallowly,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Conventions {
    words: Words,
    functions: Functions,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Words {
    release_parts: Vec<String>,
    release: Vec<String>,
    keeping: Vec<String>,
    service: Vec<String>,
    service_prefixes: Vec<String>,
    closing: Vec<String>,
    lowering: Vec<String>,
    taking: Vec<String>,
    retaining: Vec<String>,
    making: Vec<String>,
    getting: Vec<String>,
    counting: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Functions {
    diverging: Vec<String>,
    moving_bytes: Vec<String>,
    freeing_shallowly: Vec<String>,
}

static CONVENTIONS: LazyLock<Conventions> =
    LazyLock::new(|| toml::from_str(include_str!("../conventions.toml")).expect("the conventions are valid"));

/// What the words in `symbol` suggest, if anything.
pub fn suggestion(symbol: &str) -> Option<Suggestion> {
    let (lists, words) = (&CONVENTIONS.words, words(symbol));
    let has_part = |part: &String| words.iter().any(|word| word.starts_with(part) || word.ends_with(part));
    let has_prefix = |prefix: &String| words.iter().any(|word| word.starts_with(prefix));
    if has_any(&words, &lists.release) || lists.release_parts.iter().any(has_part) {
        Some(Suggestion::Release)
    } else if has_any(&words, &lists.keeping) {
        Some(Suggestion::Keeping)
    } else if has_any(&words, &lists.service) || lists.service_prefixes.iter().any(has_prefix) {
        Some(Suggestion::Service)
    } else {
        None
    }
}

/// The role that the words in `symbol` suggest, if any.
pub fn role(symbol: &str) -> Option<Role> {
    let (Words { taking, retaining, making, getting, .. }, words) = (&CONVENTIONS.words, words(symbol));
    // In `git_reference_name`, the word is a noun.
    let last = &words[words.len().saturating_sub(1)..];
    let lists = [
        (taking, &words[..], Role::Takes),
        (making, &words, Role::Makes),
        (getting, &words, Role::Gets),
        (retaining, last, Role::Retains),
    ];
    let found = lists.into_iter().find(|(list, words, _)| has_any(words, list))?;
    (suggestion(symbol) != Some(Suggestion::Release)).then_some(found.2)
}

/// Whether the words in `symbol` fit a function that ends the use of something and leaves it to be freed.
pub fn may_only_close(symbol: &str) -> bool {
    words(symbol).iter().any(|word| CONVENTIONS.words.closing.contains(word))
}

/// Whether the words in `symbol` suggest that it subtracts from a number whose address it gets.
pub fn lowers_count(symbol: &str) -> bool {
    words(symbol).iter().any(|word| CONVENTIONS.words.lowering.contains(word))
}

/// Whether the words in the name of a struct's field suggest a reference count.
pub fn names_count(field: &str) -> bool {
    has_any(&words(field), &CONVENTIONS.words.counting)
}

/// Whether all the words of some entry are among `words`.
fn has_any(words: &[String], entries: &[String]) -> bool {
    entries.iter().any(|entry| entry.split(' ').all(|wanted| words.iter().any(|word| word == wanted)))
}

/// What is peculiar to the function `symbol`, if anything.
pub fn peculiarity(symbol: &str) -> Option<Peculiarity> {
    let Functions { diverging, moving_bytes, freeing_shallowly } = &CONVENTIONS.functions;
    let lists = [
        (diverging, Peculiarity::Diverges),
        (moving_bytes, Peculiarity::MovesBytes),
        (freeing_shallowly, Peculiarity::FreesShallowly),
    ];
    lists.into_iter().find(|(list, _)| list.iter().any(|name| name == symbol)).map(|found| found.1)
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_word_by_word() {
        assert_eq!(suggestion("XFreeGC"), Some(Suggestion::Release));
        assert_eq!(suggestion("freeaddrinfo"), Some(Suggestion::Release));
        assert_eq!(suggestion("Z3_dec_ref"), Some(Suggestion::Release));
        assert_eq!(suggestion("CFRetain"), Some(Suggestion::Keeping));
        assert_eq!(suggestion("widget_add_ref"), Some(Suggestion::Keeping));
        assert_eq!(suggestion("SDL_UnlockSurface"), Some(Suggestion::Service));
        assert_eq!(suggestion("lua_settop"), Some(Suggestion::Service));
        assert_eq!(suggestion("asset_refresh"), None);
    }

    #[test]
    fn a_role_is_read_from_the_verb() {
        assert_eq!(role("Z3_inc_ref"), Some(Role::Retains));
        assert_eq!(role("Z3_dec_ref"), None);
        assert_eq!(role("git_reference_name"), None);
        assert_eq!(role("OGR_F_GetGeometryRef"), Some(Role::Gets));
        assert_eq!(role("X509_get1_email"), Some(Role::Makes));
    }

    #[test]
    fn a_peculiarity_needs_the_whole_name() {
        assert_eq!(peculiarity("_Exit"), Some(Peculiarity::Diverges));
        assert_eq!(peculiarity("lib_exit"), None);
    }
}
