//! The macros that rules cannot describe. A model declares one as `macro_rules! name { kind }`.

use super::Macros;
use crate::base::files::Span;
use crate::base::limits::Refusal;
use crate::base::symbol::sym;
use crate::syntax::rust::macros::arguments::{Shown, shown};
use crate::syntax::rust::macros::{Expanded, Expansion, paste, select};
use crate::syntax::token::{Token, TokenKind, Tokens};

/// How many values are evaluated before the first of them is read. Each nests one level deeper.
const BORROWED_AT_ONCE: usize = 16;

#[derive(Clone, Copy)]
pub(super) enum Builtin {
    Assembly,
    Cfg,
    CfgIf,
    CfgSelect,
    Include,
    Paste,
    /// Borrows and reads the arguments of `format_args!` or of a logging macro.
    Show,
}

impl Builtin {
    pub(super) fn named(name: &str) -> Option<Builtin> {
        Some(match name {
            "assembly" => Builtin::Assembly,
            "cfg" => Builtin::Cfg,
            "cfg_if" => Builtin::CfgIf,
            "cfg_select" => Builtin::CfgSelect,
            "include" => Builtin::Include,
            "paste" => Builtin::Paste,
            "show" => Builtin::Show,
            _ => return None,
        })
    }

    /// The tokens that it writes get the span `at`.
    pub(super) fn expand(
        self,
        macros: Macros<'_>,
        arguments: &Tokens,
        at: Span,
        how: Expansion<'_>,
    ) -> Result<Expanded, Refusal> {
        *how.budget = how.budget.checked_sub(arguments.len()).ok_or(Refusal::Macro)?;
        let cfgs = macros.cfgs;
        Ok(match self {
            Builtin::Assembly => Expanded::Assembly,
            Builtin::Cfg => Expanded::Predicate(cfgs.parse(arguments)),
            Builtin::CfgIf => Expanded::Branches(select::cfg_if(arguments, cfgs)),
            Builtin::CfgSelect => select::cfg_select(arguments, cfgs).map_or(Expanded::Unread, Expanded::Branches),
            Builtin::Include => Expanded::File,
            Builtin::Paste => Expanded::Code(paste::paste(arguments, how.symbols, how.budget)?, how.hygiene),
            Builtin::Show => Expanded::Code(reads(&shown(arguments, macros.files, how.symbols), at, &how), how.hygiene),
        })
    }
}

/// For `a` and `b`, writes `($crate::touch(&(a), $crate::touch(&(b),)),)`. Nesting makes `a` be read
/// only after `b` has been evaluated, which may have freed it.
fn reads(values: &[Shown], at: Span, how: &Expansion<'_>) -> Tokens {
    let own = |kind| Token { hygiene: how.hygiene, ..Token::new(kind, sym::EMPTY, at) };
    let [open, close] = [TokenKind::Open(b'('), TokenKind::Close(b'(')].map(own);
    let [colon, comma, borrow] = [b':', b',', b'&'].map(|punct| own(TokenKind::Punct(punct)));
    let home = Token { extent: how.home, ..own(TokenKind::MacroCrate) };
    let touch = Token { sym: how.symbols.intern("touch"), ..own(TokenKind::Ident) };
    let mut output = vec![open];
    for group in values.chunks(BORROWED_AT_ONCE) {
        for shown in group {
            if shown.is_read {
                output.extend([home, Token { joint: true, ..colon }, colon, touch]);
            }
            output.extend([open, borrow, open]);
            output.extend_from_slice(&shown.value);
            output.extend([close, comma]);
        }
        output.extend(group.iter().map(|_| close));
        output.push(comma);
    }
    output.push(close);
    Tokens::new(output)
}
