//! Keeps source text and file names from acting on a terminal or a CI runner.

/// Controls, line separators, and the marks that reorder text.
fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The openings that runners obey anywhere in a line: GitHub's old form, and Azure's.
const OPENINGS: [&str; 2] = ["##[", "##vso["];

fn replace_openings(text: &str, second_hash: &str) -> String {
    OPENINGS
        .iter()
        .fold(text.to_owned(), |text, opening| text.replace(opening, &format!("#{second_hash}{}", &opening[2..])))
}

/// `text` on one line, with active characters spelt out.
pub(crate) fn line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        if is_active(character) {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    line
}

/// `text` with its line ends and tabs, and a stand-in of equal length for each other active
/// character, so that offsets into it stay right.
pub(super) fn in_place(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for (offset, character) in text.char_indices() {
        safe.push(match (character, character.len_utf8()) {
            ('\n' | '\t', _) => character,
            ('\r', _) if text[offset..].starts_with("\r\n") => character,
            _ if !is_active(character) => character,
            (_, 1) => '?',
            (_, 2) => '¿',
            _ => char::REPLACEMENT_CHARACTER,
        });
    }
    safe
}

/// Finished output, in which no line is a workflow command.
pub(crate) fn commands(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for line in replace_openings(text, "\\#").split_inclusive('\n') {
        // The colons come from a relative path, and this names the same file.
        if line.trim_start().starts_with("::") {
            safe.push_str("./");
        }
        safe.push_str(line);
    }
    safe
}

/// The message of a workflow command.
pub(super) fn workflow_data(text: &str) -> String {
    let lines: Vec<_> = text.split('\n').map(line).collect();
    replace_openings(&lines.join("\n"), "\\#").replace('%', "%25").replace('\n', "%0A")
}

/// A property of a workflow command.
pub(super) fn workflow_property(text: &str) -> String {
    workflow_data(text).replace(':', "%3A").replace(',', "%2C")
}

/// A JSON document of the same value, in which nothing is active.
pub(crate) fn json(value: &impl serde::Serialize) -> serde_json::Result<String> {
    let mut safe = String::new();
    for character in serde_json::to_string_pretty(value)?.chars() {
        if character != '\n' && is_active(character) {
            safe += &format!("\\u{:04x}", u32::from(character));
        } else {
            safe.push(character);
        }
    }
    Ok(replace_openings(&safe, "\\u0023") + "\n")
}
