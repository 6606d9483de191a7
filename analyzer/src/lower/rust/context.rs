//! What the text of one function means: its paths, types, `cfg`s and places in the source.
//!
//! Nothing here emits an operation, or knows which variables are in scope.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::Edition;
use crate::base::files::Span;
use crate::base::symbol::sym;
use crate::index::{Choice, Choices, FnId, FnKind, Namespace, Path, Program, Res, Scope, TyId};
use crate::ir::Written;
use crate::syntax::rust::cfg::CfgId;
use crate::syntax::rust::item::Attributes;
use crate::syntax::token::{Hygiene, Token, TokenKind, Tokens};
use crate::syntax::tree::{Node, span_of};

pub(super) struct Context<'a> {
    pub(super) program: &'a Program,
    pub(super) function: FnId,
    scope: Scope<'a>,
    edition: Edition,
    /// Where each macro that was expanded in this function was invoked.
    pub(super) invocations: FxHashMap<Hygiene, Span>,
    /// A path is often asked about twice running: whether it is a static, and then what value it is.
    last_resolved: RefCell<Option<Resolved>>,
}

type Resolved = (Tokens, Namespace, Choices<Option<Res>>);

impl<'a> Context<'a> {
    pub(super) fn new(program: &'a Program, function: FnId) -> Context<'a> {
        let edition = program.edition(program.functions[function].module);
        let (invocations, last_resolved) = Default::default();
        Context { program, function, scope: program.scope(function), edition, invocations, last_resolved }
    }

    pub(super) fn ty(&self, tokens: &Tokens) -> TyId {
        self.program.parse_ty(&self.scope, tokens)
    }

    /// The declared result of the function, also while a closure in it is being lowered.
    pub(super) fn result(&self) -> TyId {
        self.program.signature(self.function).result
    }

    /// Whether the user wrote the function, and no macro made it.
    pub(super) fn is_written_out(&self) -> bool {
        let body = self.program.functions[self.function].body.as_ref();
        body.and_then(|body| body.first()).is_some_and(|open| open.hygiene == Hygiene::default())
    }

    /// Where a user would say that the tokens are. For a macro in the body that is its invocation.
    pub(super) fn locate(&self, tokens: &[Token]) -> Written {
        let span = span_of(tokens);
        let hygiene = tokens.first().map(|token| token.hygiene).unwrap_or_default();
        if hygiene == Hygiene::default() {
            return Written::at(span);
        }
        match self.invocations.get(&hygiene) {
            Some(&invocation) => Written { aside: Some(span), ..Written::at(invocation) },
            None => Written { aside: self.program.invocation(hygiene), ..Written::at(span) },
        }
    }

    pub(super) fn span(&self, node: Node<'_>) -> Span {
        self.locate(node.token_list()).span
    }

    /// The edition whose rules apply to the node. For code from a macro, it is that of the macro's crate.
    pub(super) fn edition_at(&self, node: Node<'_>) -> Edition {
        self.program.edition_of(node.first_token().hygiene).unwrap_or(self.edition)
    }

    /// The conjunction of the `#[cfg]` attributes in front of the node.
    pub(super) fn cfg(&self, node: Node<'_>) -> Option<CfgId> {
        let cfgs = &self.program.cfgs;
        let attributes = node.attributes()?;
        Attributes::parse(&mut attributes.cursor())
            .cfgs
            .iter()
            .fold(None, |all, tokens| cfgs.and(all, Some(cfgs.parse(tokens))))
    }

    /// What the path means in the first of its configurations.
    pub(super) fn resolve(&self, node: Node<'_>, namespace: Namespace) -> Option<Res> {
        self.resolve_all(node, namespace)[0].meaning
    }

    /// What the path means in each configuration. There is always one.
    pub(super) fn resolve_all(&self, node: Node<'_>, namespace: Namespace) -> Choices<Option<Res>> {
        let tokens = node.token_list();
        if let Some((path, known, choices)) = &*self.last_resolved.borrow()
            && std::ptr::eq(&path[..], tokens)
            && *known == namespace
        {
            return choices.clone();
        }
        let path = node.tokens();
        let choices = self.meanings(&Path::parse(&path), namespace);
        self.last_resolved.replace(Some((path, namespace, choices.clone())));
        choices
    }

    fn meanings(&self, path: &Path, namespace: Namespace) -> Choices<Option<Res>> {
        let program = self.program;
        let mut choices = Choices::new();
        for Choice { cfg, meaning } in program.resolve_all(&self.scope, path, namespace) {
            match meaning {
                Res::Alias(alias) => choices.extend(program.aliased(alias).into_iter().map(|inner| Choice {
                    cfg: program.cfgs.and(cfg, inner.cfg),
                    meaning: inner.meaning.map(Res::Adt),
                })),
                Res::Member(adt, name)
                    if let [only] = program.candidates(adt, name)[..]
                        && program.self_adt(only).is_some() =>
                {
                    choices.push(Choice { cfg, meaning: Some(Res::Function(only)) })
                }
                res => choices.push(Choice { cfg, meaning: Some(res) }),
            }
        }
        if choices.is_empty() {
            choices.push(Choice { cfg: None, meaning: None });
        }
        choices
    }

    /// The name, if the pattern is nothing but a new variable.
    pub(super) fn binding_name(&self, pattern: Node<'_>) -> Option<Token> {
        let name = match pattern.token_list() {
            [name] => *name,
            [mutable, name] if mutable.is(sym::MUT) => return Some(*name),
            _ => return None,
        };
        let is_constant =
            || self.program.symbols.is_capitalised(name.sym) && self.resolve(pattern, Namespace::Value).is_some();
        (name.kind == TokenKind::Ident && !is_constant()).then_some(name)
    }

    /// Whether the name is that of a constant or a variant. bindgen spells those as C does, often in lower case.
    pub(super) fn names_constant(&self, name: Node<'_>) -> bool {
        match self.resolve(name, Namespace::Value) {
            Some(Res::Function(id)) => self.program.functions[id].kind == FnKind::Const,
            res => matches!(res, Some(Res::Variant(..))),
        }
    }

    pub(super) fn is_await(&self, field: Node<'_>) -> bool {
        field.token_list().last().is_some_and(|name| name.is(sym::AWAIT)) && self.edition_at(field) > Edition::E2015
    }
}
