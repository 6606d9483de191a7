//! Which packages and functions can matter, going by their tokens. Nothing else is parsed.
//!
//! A fault needs code that handles a raw pointer or writes a finalised field. A safe function that
//! only uses the safe interfaces of others can add none to those that they have by themselves.

use std::sync::Arc;

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Package;
use crate::base::symbol::{Sym, sym};
use crate::index::{CrateRole, FnId, FnKind, Function, Program, Ty};
use crate::syntax::rust::suspicion::is_suspicious;
use crate::syntax::token::{Token, TokenKind};

/// A package up to this many bytes costs next to nothing, so all of it is parsed, and every syntax
/// error in it is reported.
pub(super) fn is_small(texts: &[Arc<str>]) -> bool {
    texts.iter().map(|text| text.len()).sum::<usize>() <= 64 << 10
}

/// The start of a name, and a test of the text that follows it.
type Word = (&'static str, fn(&str) -> bool);

/// Whether a package with these Rust files can have a finaliser at all.
pub(super) fn may_matter(package: &Package, texts: &[Arc<str>]) -> bool {
    let is_called = |rest: &str| rest.trim_start().starts_with(['(', ':', ')', ',']);
    let words: [Word; 11] = [
        ("Drop", |rest| {
            rest.starts_with(char::is_whitespace)
                && ["for", "as", "/"].iter().any(|next| rest.trim_start().starts_with(next))
        }),
        ("PinnedDrop", |_| true),
        ("cvol", |_| true),
        ("foreign_type", |_| true),
        ("scopeguard", |_| true),
        ("as_ptr", is_called),
        ("as_mut_ptr", is_called),
        ("as_raw_fd", is_called),
        ("from_raw", |_| true),
        ("into_raw", |_| true),
        ("Box::", |_| true),
    ];
    let has = |(word, fits): &Word| {
        let finder = memmem::Finder::new(word);
        let is_match = |text: &str, at: usize| {
            !text[..at].ends_with(|before: char| before.is_alphanumeric() || before == '_')
                && fits(&text[at + word.len()..])
        };
        texts.iter().any(|text| finder.find_iter(text.as_bytes()).any(|at| is_match(text, at)))
    };
    package.crates.iter().any(|krate| !krate.checked) || words.iter().any(has)
}

/// The names that make a function worth reading.
#[derive(Default)]
struct Signs {
    /// Wherever they appear: safe functions that take a pointer, and macros whose
    /// definitions have any sign.
    names: FxHashSet<Sym>,
    /// Such functions that have no receiver, after the name of their type.
    members: FxHashSet<(Sym, Sym)>,
    /// The fields of types that have a `Drop`, when they are written or borrowed mutably.
    fields: FxHashSet<Sym>,
    /// Those types, when they are built. So too a view with a raw pointer that its methods use, since
    /// `View(owner.raw)` can outlive the owner with no `unsafe` in sight.
    owners: FxHashSet<Sym>,
}

fn is_pointer_type(pair: &[Token]) -> bool {
    pair[0].is_punct(b'*') && (pair[1].is(sym::MUT) || pair[1].is(sym::CONST))
}

impl Signs {
    fn of(program: &Program) -> Signs {
        let mut signs = Signs::default();
        for (id, adt) in program.adts.iter().filter(|(id, adt)| adt.drop.is_some() && !program.is_model(*id)) {
            signs.owners.insert(adt.name);
            signs
                .fields
                .extend(program.variants(id).iter().flat_map(|variant| &variant.fields).map(|field| field.name));
        }
        for (id, adt) in program.adts.iter().filter(|(id, adt)| !adt.impls.is_empty() && !program.is_model(*id)) {
            let mut methods = adt.impls.iter().flat_map(|&block| &program.impls[block].functions);
            let is_unsafe =
                |&id: &FnId| program.functions[id].body.as_ref().is_some_and(|body| body.mentions(sym::UNSAFE));
            let mut fields = program.variants(id).iter().flat_map(|variant| &variant.fields);
            if fields.any(|field| matches!(program.ty(program.field_ty(id, field, &[])), Ty::Pointer { .. }))
                && methods.any(is_unsafe)
            {
                signs.owners.insert(adt.name);
            }
        }
        let takes_pointer = |function: &Function| {
            !function.is_unsafe && function.kind == FnKind::Rust && function.params.windows(2).any(is_pointer_type)
        };
        for (id, function) in program
            .functions
            .iter()
            .filter(|(_, function)| function.role != CrateRole::Model && takes_pointer(function))
        {
            match program
                .self_adt(id)
                .filter(|_| !function.params.mentions(sym::SELF) && program.trait_name(id).is_none())
            {
                Some(adt) => {
                    signs.members.extend([program.adts[adt].name, sym::SELF_TYPE].map(|ty| (ty, function.name)))
                }
                None => drop(signs.names.insert(function.name)),
            }
        }
        signs.names.extend([sym::AS_PTR, sym::AS_MUT_PTR]);
        let mut macros: Vec<_> = program.macro_definitions().collect();
        while let Some(found) = macros.iter().position(|(_, rules)| signs.are_in(rules, false)) {
            signs.names.insert(macros.swap_remove(found).0);
        }
        signs
    }

    /// `Self` counts as an owner if `in_owner`.
    fn are_in(&self, tokens: &[Token], in_owner: bool) -> bool {
        let mut resume = 0;
        tokens.iter().enumerate().any(|(at, token)| {
            if at < resume {
                return false;
            } else if is_template(tokens, at) {
                resume = at + token.width();
            }
            let next = |count: usize| tokens.get(at + count);
            let is_owner = || self.owners.contains(&token.sym) || (in_owner && token.sym == sym::SELF_TYPE);
            match token.kind {
                TokenKind::Keyword => {
                    token.sym == sym::UNSAFE && next(1).is_some_and(|block| block.opens(b'{') || block.is_punct(b'$'))
                }
                TokenKind::Ident if self.names.contains(&token.sym) => true,
                TokenKind::Ident
                    if next(1).is_some_and(|next| matches!(next.kind, TokenKind::Open(b'(' | b'{'))) && is_owner() =>
                {
                    true
                }
                TokenKind::Ident if next(1).is_some_and(|colon| colon.is_punct(b':')) => {
                    next(3).is_some_and(|member| self.members.contains(&(token.sym, member.sym)))
                }
                TokenKind::Punct(b'.')
                    if next(1)
                        .is_some_and(|field| self.fields.contains(&field.sym) && field.kind != TokenKind::Text) =>
                {
                    let is_called = next(2).is_some_and(|next| next.opens(b'('));
                    !is_called && is_written(tokens, at + 1)
                }
                _ => false,
            }
        })
    }
}

/// Whether the group at `at` is the argument of a macro and interpolates with `#`, as `quote!` does.
/// That is no Rust, and is never run.
fn is_template(tokens: &[Token], at: usize) -> bool {
    let interpolates =
        |pair: &[Token]| pair[0].is_punct(b'#') && (pair[1].kind == TokenKind::Ident || pair[1].opens(b'('));
    let is_invoked = matches!(&tokens[..at], [.., name, bang] if name.kind == TokenKind::Ident && bang.is_punct(b'!'));
    is_invoked && tokens.get(at..at + tokens[at].width()).is_some_and(|group| group.windows(2).any(interpolates))
}

/// Whether the field at `at` is assigned, borrowed mutably, or the receiver of a method that writes.
fn is_written(tokens: &[Token], at: usize) -> bool {
    let place = tokens[..at].iter().rev().take(16).find(|token| {
        !(token.is_punct(b'.') || matches!(token.kind, TokenKind::Ident | TokenKind::Number) || token.is(sym::SELF))
    });
    place.is_some_and(|before| before.is(sym::MUT))
        || match &tokens[at + 1..] {
            [equals, next, ..] if equals.is_punct(b'=') => {
                !(equals.joint && (next.is_punct(b'=') || next.is_punct(b'>')))
            }
            [dot, method, ..] => {
                dot.is_punct(b'.') && matches!(method.sym, sym::SET | sym::REPLACE | sym::TAKE | sym::SWAP | sym::PUSH)
            }
            _ => false,
        }
}

/// What has been worked out about the functions, which an edit to one of them leaves true of the rest.
#[derive(Default)]
pub(super) struct Facts {
    signs: Option<Signs>,
    has_signs: FxHashMap<FnId, bool>,
    is_suspicious: FxHashMap<FnId, bool>,
    has_volatiles: bool,
    without_volatiles: FxHashSet<FnId>,
}

/// The functions in which faults are looked for.
pub(super) fn checked(program: &Program) -> impl Iterator<Item = (FnId, &Function)> {
    program.functions.iter().filter(|(_, function)| {
        function.role == CrateRole::Checked && function.kind == FnKind::Rust && function.body.is_some()
    })
}

impl Facts {
    pub(super) fn forget(&mut self, id: FnId) {
        self.has_signs.remove(&id);
        self.is_suspicious.remove(&id);
        self.without_volatiles.remove(&id);
    }

    /// Any code that holds a volatile can bring a finaliser and a write together, so none is left out.
    pub(super) fn has_volatiles(&mut self, program: &Program) -> bool {
        let bodies = program.functions.iter().filter(|(_, function)| function.role != CrateRole::Model);
        let mut unread = bodies
            .filter(|(id, _)| self.without_volatiles.insert(*id))
            .filter_map(|(_, function)| function.body.as_ref())
            .chain(program.macro_definitions().map(|found| found.1));
        self.has_volatiles = self.has_volatiles || unread.any(|tokens| tokens.mentions(sym::SET_FINAL));
        self.has_volatiles
    }

    /// A body that looks half-typed is parsed, so that its error is named in a package of any size.
    pub(super) fn is_suspicious(&mut self, program: &Program, id: FnId) -> bool {
        let body = program.functions[id].body.as_deref().unwrap_or_default();
        *self.is_suspicious.entry(id).or_insert_with(|| is_suspicious(body))
    }

    pub(super) fn has_signs(&mut self, program: &Program, id: FnId) -> bool {
        let signs = self.signs.get_or_insert_with(|| Signs::of(program));
        *self.has_signs.entry(id).or_insert_with(|| {
            let function = &program.functions[id];
            let in_owner = program.self_adt(id).is_some_and(|adt| program.adts[adt].drop.is_some());
            let consumes_owner = in_owner
                && function.params.iter().take(2).any(|token| token.is(sym::SELF))
                && !function.params[0].is_punct(b'&');
            function.is_unsafe
                || consumes_owner
                || function.result.windows(2).any(is_pointer_type)
                || signs.are_in(function.body.as_deref().unwrap_or_default(), in_owner)
        })
    }
}

/// Where each name of a function or a macro is mentioned.
#[derive(Default)]
pub(super) struct Mentions(FxHashMap<Sym, Vec<Mention>>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mention {
    Function(FnId),
    Macro(Sym),
}

impl Mentions {
    pub(super) fn of(program: &Program) -> Mentions {
        let names =
            checked(program).map(|(_, function)| function.name).chain(program.macro_definitions().map(|found| found.0));
        let mut mentions: FxHashMap<_, Vec<_>> = names.map(|name| (name, Vec::new())).collect();
        let bodies =
            checked(program).filter_map(|(id, function)| Some((Mention::Function(id), function.body.as_ref()?)));
        for (by, tokens) in bodies.chain(program.macro_definitions().map(|(name, rules)| (Mention::Macro(name), rules)))
        {
            for token in tokens.iter().filter(|token| token.kind == TokenKind::Ident) {
                mentions.entry(token.sym).and_modify(|all| all.extend((all.last() != Some(&by)).then_some(by)));
            }
        }
        Mentions(mentions)
    }

    /// The functions that mention the name, or a macro that does. Each mention is given only once.
    pub(super) fn take(&mut self, name: Sym) -> Vec<FnId> {
        let (mut names, mut functions) = (vec![name], Vec::new());
        while let Some(name) = names.pop() {
            for mention in self.0.remove(&name).unwrap_or_default() {
                match mention {
                    Mention::Function(id) => functions.push(id),
                    Mention::Macro(name) => names.push(name),
                }
            }
        }
        functions
    }
}
