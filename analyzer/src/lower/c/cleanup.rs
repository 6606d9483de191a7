//! Finds the variables that have a cleanup: a call that runs whenever their scope is left.
//!
//! ```c
//! __attribute__((cleanup(freep))) char *text = p;   // freep(&text)
//! g_autofree char *text = p;                        // g_free(text)
//! g_autoptr(GFile) file = p;                        // something, by a macro that was not expanded
//! ```
//!
//! The grammar knows attributes in only some of the places where compilers allow them, so they are
//! taken out of the tokens before parsing, and matched to declarators by position afterwards.

use std::ops::RangeInclusive;

use crate::base::symbol::{Sym, Symbols};
use crate::syntax::c::split;
use crate::syntax::token::{Cursor, TokenKind, Tokens};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cleanup {
    /// This function gets the variable's address.
    OnAddress(Sym),
    /// This function gets the variable's value.
    OnValue(Sym),
    /// There may be a cleanup, which may do anything with the variable.
    Unknown,
}

/// The cleanups that no declarator has claimed yet, each with the position of the token that followed it.
pub(super) struct Unclaimed(Vec<(usize, Cleanup)>);

impl Unclaimed {
    /// Takes those that were written at these positions.
    pub(super) fn claim(&mut self, positions: RangeInclusive<usize>) -> Vec<Cleanup> {
        self.0.extract_if(.., |(at, _)| positions.contains(at)).map(|(_, cleanup)| cleanup).collect()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// The statements without their attributes, and the cleanups among those.
pub(super) fn strip_attributes(
    statements: &Tokens,
    is_understood: &dyn Fn(Sym) -> bool,
    symbols: &Symbols,
) -> (Tokens, Unclaimed) {
    let (mut kept, mut found) = (Vec::new(), Vec::new());
    let mut cursor = statements.cursor();
    while let Some(&token) = cursor.peek() {
        if let Some(list) = attribute_list(&mut cursor, symbols) {
            let cleanups =
                split(&list).into_iter().filter_map(|attribute| cleanup_in(&attribute, is_understood, symbols));
            found.extend(cleanups.map(|cleanup| (kept.len(), cleanup)));
            continue;
        }
        // GLib's headers are seldom among a project's files, so its macro is known by name.
        if token.kind == TokenKind::Ident && &*symbols.text(token.sym) == "g_autofree" {
            found.push((kept.len(), Cleanup::OnValue(symbols.intern("g_free"))));
        } else {
            kept.push(token);
        }
        cursor.at += 1;
    }
    (Tokens::new(kept), Unclaimed(found))
}

/// Passes `__attribute__((list))` or `[[list]]`, and returns the list.
fn attribute_list(cursor: &mut Cursor<'_>, symbols: &Symbols) -> Option<Tokens> {
    let mut ahead = cursor.clone();
    let first = ahead.peek()?;
    let is_gnu = first.kind == TokenKind::Ident && matches!(&*symbols.text(first.sym), "__attribute__" | "__attribute");
    let bracket = if is_gnu { b'(' } else { b'[' };
    ahead.at += usize::from(is_gnu);
    let list = ahead.group(bracket)?.cursor().group(bracket)?;
    *cursor = ahead;
    Some(list)
}

/// Reads `cleanup(f)`, `__cleanup__(f)` or `gnu::cleanup(f)`.
fn cleanup_in(attribute: &Tokens, is_understood: &dyn Fn(Sym) -> bool, symbols: &Symbols) -> Option<Cleanup> {
    let open = attribute.iter().position(|token| token.opens(b'('))?;
    if symbols.text(attribute[..open].last()?.sym).trim_matches('_') != "cleanup" {
        return None;
    }
    Some(match &attribute[open..] {
        [_, function, _] if function.kind == TokenKind::Ident && is_understood(function.sym) => {
            Cleanup::OnAddress(function.sym)
        }
        _ => Cleanup::Unknown,
    })
}
