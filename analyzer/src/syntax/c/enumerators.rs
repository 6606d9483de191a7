//! The values of an enum's names, which C and Rust count in the same way.

use crate::base::symbol::{Sym, Symbols};
use crate::syntax::lexer::{Language, literal_value};
use crate::syntax::token::{Token, TokenKind};

/// Reads an enum's items in order.
pub(crate) struct Enumerators<'a> {
    language: Language,
    symbols: &'a Symbols,
    pub(crate) values: Vec<(Sym, Option<i64>)>,
}

impl<'a> Enumerators<'a> {
    pub(crate) fn new(language: Language, symbols: &'a Symbols) -> Enumerators<'a> {
        Enumerators { language, symbols, values: Vec::new() }
    }

    /// Adds `name`, which `rest` follows, and returns its value if that is plain enough to tell.
    pub(crate) fn add(&mut self, name: Sym, rest: &[Token]) -> Option<i64> {
        let value = match rest {
            [] => self.values.last().map_or(Some(0), |before| before.1?.checked_add(1)),
            [equals, expression @ ..] if equals.is_punct(b'=') => self.evaluate(expression),
            _ => None,
        };
        self.values.push((name, value));
        value
    }

    fn evaluate(&self, expression: &[Token]) -> Option<i64> {
        let atom = |token: &Token| match token.kind {
            TokenKind::Number | TokenKind::Char => literal_value(token, self.language, self.symbols),
            _ => self.values.iter().rfind(|earlier| token.is(earlier.0))?.1,
        };
        match expression {
            [only] => atom(only),
            [minus, operand] if minus.is_punct(b'-') => atom(operand)?.checked_neg(),
            [left, shift, also, right] if shift.is_punct(b'<') && also.is_punct(b'<') => {
                atom(left)?.checked_shl(atom(right)?.try_into().ok()?)
            }
            _ => None,
        }
    }
}
