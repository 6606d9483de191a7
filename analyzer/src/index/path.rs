//! Paths and `use` trees, read from tokens.

use smallvec::SmallVec;

use super::krate::CrateId;
use crate::base::limits::NESTING;
use crate::base::symbol::{Sym, sym};
use crate::syntax::token::{Cursor, TokenKind, Tokens};

#[derive(Clone, Default)]
pub(crate) enum Root {
    #[default]
    Relative,
    /// `::name`
    Global,
    /// `$crate::name`
    Crate(CrateId),
    /// `<Type as Trait>::name`
    Type(Tokens),
}

#[derive(Clone, Default)]
pub(crate) struct Path {
    pub(crate) root: Root,
    pub(crate) segments: SmallVec<[Sym; 4]>,
    /// The last list of generic arguments.
    pub(crate) arguments: Option<Tokens>,
}

impl Path {
    pub(crate) fn of(segments: &[Sym]) -> Path {
        Path { segments: segments.into(), ..Path::default() }
    }

    pub(crate) fn parse(tokens: &Tokens) -> Path {
        let mut path = Path::default();
        path.extend(&mut tokens.cursor());
        path
    }

    /// Reads segments for as long as there are any.
    fn extend(&mut self, cursor: &mut Cursor<'_>) {
        if let Some(qualified) = cursor.angles() {
            self.root = Root::Type(qualified.cursor().capture(|c| c.skip_type(|c| c.at_word(sym::AS))));
        } else if let Some(token) = cursor.eat_kind(TokenKind::MacroCrate) {
            self.root = Root::Crate(CrateId(token.extent));
        } else if cursor.at_operator(b"::") && self.segments.is_empty() {
            self.root = Root::Global;
        }
        cursor.eat_operator(b"::");
        while let Some(segment) = cursor.peek().filter(|token| token.is_word() && !token.is(sym::AS)) {
            cursor.bump();
            self.segments.push(segment.sym);
            let mut more = cursor.eat_operator(b"::");
            if let Some(arguments) = cursor.angles() {
                self.arguments = Some(arguments);
                more = cursor.eat_operator(b"::");
            }
            if !more {
                break;
            }
        }
    }

    pub(crate) fn last(&self) -> Sym {
        self.segments.last().copied().unwrap_or(sym::EMPTY)
    }

    /// Calls `each` with every path that a `use` tree imports, and its name. A glob has no name.
    pub(super) fn imports(mut self, tree: &Tokens, each: &mut impl FnMut(Path, Option<Sym>)) {
        let mut cursor = tree.cursor();
        let before = self.segments.len();
        self.extend(&mut cursor);
        if cursor.at_punct(b'*') {
            each(self, None);
        } else if let Some(list) = cursor.group(b'{') {
            if self.segments.len() == before && before > 0 || self.segments.len() > NESTING {
                return;
            }
            for branch in list.split_expressions() {
                crate::base::limits::with_stack(|| self.clone().imports(&branch, each));
            }
        } else {
            if self.segments.len() > 1 && self.last() == sym::SELF {
                self.segments.pop();
            }
            let alias = cursor.eat(sym::AS).then(|| cursor.peek()).flatten();
            let name = alias.map_or(self.last(), |token| token.sym);
            each(self, Some(name));
        }
    }
}
