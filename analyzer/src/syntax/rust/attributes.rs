//! The attributes that the analysis has a use for.

use crate::base::bounds;
use crate::base::files::Span;
use crate::base::symbol::{Sym, sym};
use crate::syntax::token::{Cursor, TokenKind, Tokens};

#[derive(Clone, Default)]
pub(crate) struct Attributes {
    pub(crate) cfgs: Vec<Tokens>,
    pub(crate) paths: Vec<PathAttribute>,
    pub(crate) link_name: Option<Sym>,
    pub(crate) derive_clone: Option<Span>,
    pub(crate) derive_copy: bool,
    pub(crate) derive_default: bool,
    pub(crate) repr_c: bool,
    pub(crate) macro_use: bool,
    /// Whether mockall replaces the item in tests.
    pub(crate) is_mocked: bool,
    /// A `#` that no attribute follows.
    pub(super) flaw: Option<Span>,
}

/// `#[path = "…"]`, with the predicate of each `cfg_attr` around it.
#[derive(Clone)]
pub(crate) struct PathAttribute {
    pub(crate) predicates: Vec<Tokens>,
    pub(crate) path: Sym,
}

impl Attributes {
    pub(crate) fn parse(cursor: &mut Cursor<'_>) -> Attributes {
        let mut attributes = Attributes::default();
        while let Some(hash) = cursor.eat_kind(TokenKind::Punct(b'#')) {
            let is_inner = cursor.eat_operator(b"!");
            match cursor.group(b'[') {
                Some(content) if !is_inner => attributes.add(&content),
                Some(_) => {}
                None => attributes.flaw = attributes.flaw.or(Some(hash.span)),
            }
        }
        attributes
    }

    /// Passes the `#![…]` at the top of a module, and returns the predicate of each `#![cfg]`.
    pub(crate) fn inner_cfgs(cursor: &mut Cursor<'_>) -> Vec<Tokens> {
        let mut attributes = Attributes::default();
        let mut ahead = cursor.clone();
        while ahead.eat_operator(b"#")
            && ahead.eat_operator(b"!")
            && let Some(content) = ahead.group(b'[')
        {
            attributes.add(&content);
            cursor.at = ahead.at;
        }
        attributes.cfgs
    }

    fn add(&mut self, content: &Tokens) {
        let Some(name) = content.first() else { return };
        self.add_paths(content, &[]);
        self.macro_use |= matches!(name.sym, sym::MACRO_USE | sym::CFG_ATTR) && content.mentions(sym::MACRO_USE);
        match name.sym {
            sym::CFG => self.cfgs.push(content.slice(2..content.len() - 1)),
            sym::LINK_NAME => self.link_name = text(content),
            _ if content.mentions(sym::AUTOMOCK) => self.is_mocked = true,
            sym::REPR => self.repr_c |= content.mentions(sym::C),
            sym::DERIVE | sym::CFG_ATTR if content.mentions(sym::DERIVE) => {
                let clone = content.iter().find(|token| token.is(sym::CLONE_TRAIT));
                self.derive_clone = clone.map(|token| token.span).or(self.derive_clone);
                self.derive_copy |= content.mentions(sym::COPY_TRAIT);
                self.derive_default |= content.mentions(sym::DEFAULT_TRAIT);
            }
            _ => {}
        }
    }

    fn add_paths(&mut self, content: &Tokens, predicates: &[Tokens]) {
        let mut cursor = content.cursor();
        if cursor.eat(sym::PATH) {
            self.paths.extend(text(content).map(|path| PathAttribute { predicates: predicates.to_vec(), path }));
        } else if cursor.eat(sym::CFG_ATTR)
            && predicates.len() < bounds::CFG_ATTR_DEPTH
            && content.mentions(sym::PATH)
            && let [predicate, attributes @ ..] = &cursor.group(b'(').unwrap_or_default().split_expressions()[..]
        {
            let predicates = [predicates, std::slice::from_ref(predicate)].concat();
            for attribute in attributes {
                self.add_paths(attribute, &predicates);
            }
        }
    }
}

/// The string of `name = "…"`.
fn text(content: &Tokens) -> Option<Sym> {
    content.get(2).filter(|token| token.kind == TokenKind::Text).map(|text| text.sym)
}
