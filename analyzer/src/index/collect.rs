//! Enters items in the index.

use std::path::Path as FilePath;
use std::rc::Rc;

use super::*;
use crate::base::limits::{MACRO_DEPTH, NESTING, with_stack};
use crate::base::symbol::sym;
use crate::syntax::rust::item::{self, Attributes, Item, ItemKind};
use crate::syntax::token::{Token, TokenKind};

/// The syntax errors that are named among the items of one module or block. A file that is not Rust
/// would have thousands.
const ERRORS_IN_A_LIST: usize = 16;

/// Where items are being declared.
#[derive(Clone)]
pub(super) struct Context {
    pub(super) module: ModuleId,
    pub(super) container: Container,
    pub(super) is_foreign: bool,
    pub(super) cfg: Option<CfgId>,
    pub(super) file: Rc<FilePath>,
    /// The folder in which `mod name;` looks.
    pub(super) children: Rc<FilePath>,
    /// Whether this is inside `mod name { … }`, where `#[path]` starts from `children`.
    pub(super) is_inline: bool,
    /// Whether the items are as a user wrote them. What a macro makes is not blamed for its syntax.
    pub(super) is_source: bool,
    pub(super) depth: usize,
    pub(super) macro_depth: usize,
}

impl Context {
    fn is_in_trait(&self) -> bool {
        matches!(self.container, Container::Trait(_))
    }

    pub(super) fn root(module: ModuleId, file: &FilePath) -> Context {
        Context {
            module,
            container: Container::Module,
            is_foreign: false,
            cfg: None,
            file: file.into(),
            children: file.into(),
            is_inline: false,
            is_source: false,
            depth: 0,
            macro_depth: 0,
        }
    }
}

impl Program {
    pub(super) fn add_module(&mut self, krate: CrateId, parent: Option<ModuleId>, is_block: bool) -> ModuleId {
        let (names, globs, glob_targets) = Default::default();
        self.modules.push(Module { krate, parent, is_block, is_open: false, cfg: None, names, globs, glob_targets })
    }

    pub(super) fn bind(&mut self, module: ModuleId, name: Sym, binding: Binding, gate: Gate) {
        self.modules[module].names.entry(name).or_default().push((binding, gate));
    }

    /// `outer`, and each of the predicates too.
    pub(super) fn configured(&self, outer: Option<CfgId>, predicates: &[Tokens]) -> Option<CfgId> {
        predicates.iter().fold(outer, |cfg, tokens| self.cfgs.and(cfg, Some(self.cfgs.parse(tokens))))
    }

    fn items_named(&self, module: ModuleId, name: Sym) -> impl Iterator<Item = Res> {
        self.modules[module].names.get(&name).into_iter().flatten().filter_map(|(binding, _)| match binding {
            Binding::Item(res) => Some(*res),
            Binding::Import(_) => None,
        })
    }
}

/// The macros whose arguments are code as it is written, so that an item in them is really declared.
#[rustfmt::skip]
const TAKE_CODE: &[&str] = &[
    "cfg_if", "cfg_select", "paste", "vec", "dbg", "matches", "pin", "panic", "format", "format_args",
    "print", "println", "eprint", "eprintln", "write", "writeln",
    "assert", "assert_eq", "assert_ne", "debug_assert", "debug_assert_eq", "debug_assert_ne",
];

/// The items that are declared among a body's statements, at any depth, each with its tokens.
fn local_items(body: &Tokens, symbols: &Symbols) -> Vec<(Item, Tokens)> {
    let mut found = Vec::new();
    let mut cursor = body.cursor();
    while let Some(token) = cursor.peek() {
        cursor.at += 1;
        // What looks like an item in a macro's arguments may be a template for one.
        if token.kind == TokenKind::Ident
            && cursor.at_punct(b'!')
            && cursor.ahead(1).is_some_and(|next| matches!(next.kind, TokenKind::Open(_)))
            && !TAKE_CODE.contains(&&*symbols.text(token.sym))
        {
            cursor.at += 1;
            cursor.bump();
            cursor.at -= 1;
            continue;
        }
        while item::ends_statement(token)
            && let (start, Some(item)) = (cursor.at, item::local_item(&mut cursor))
        {
            found.push((item, cursor.since(start)));
        }
    }
    found
}

/// The part of a body that the index depends on.
pub(crate) fn local_item_tokens(body: &Tokens, symbols: &Symbols) -> Vec<Token> {
    local_items(body, symbols).iter().flat_map(|(_, tokens)| tokens.iter().copied()).collect()
}

impl Loader<'_> {
    /// Records that some of the module's items were not read. After
    /// `include!(concat!(env!("OUT_DIR"), "/bindings.rs"))`, any name in it may be a C function.
    pub(super) fn leave_open(&mut self, module: ModuleId) {
        self.program.modules[module].is_open = true;
    }

    pub(super) fn refuse(&mut self, span: Span, refusal: Refusal) {
        self.gaps.push(Gap::Refused(span, refusal));
    }

    pub(super) fn items(&mut self, tokens: &Tokens, context: &Context) {
        if context.depth > NESTING + MACRO_DEPTH {
            self.leave_open(context.module);
            return self.gaps.extend(tokens.first().map(|token| Gap::Refused(token.span, Refusal::Nesting)));
        }
        let mut cursor = tokens.cursor();
        let cfg = self.program.configured(context.cfg, &Attributes::inner_cfgs(&mut cursor));
        // An inner `#![cfg]` is the module's own.
        let module = &mut self.program.modules[context.module];
        if module.cfg == context.cfg && context.container == Container::Module && !context.is_foreign {
            module.cfg = cfg;
        }
        let context = &Context { depth: context.depth + 1, cfg, ..context.clone() };
        let (mut complaints, mut is_astray) = (0, false);
        while let Some(first) = cursor.peek() {
            if cursor.eat_operator(b";") {
                continue;
            }
            let start = cursor.at;
            let (item, flaw) = match context.is_source {
                true => item::checked_item(&mut cursor, context.is_in_trait(), &self.program.symbols),
                false => (item::item(&mut cursor), None),
            };
            if cursor.at == start {
                cursor.bump();
            }
            // A run of tokens that are no item is one error.
            if let Some(span) = flaw
                && !(is_astray && item.is_none())
                && complaints < ERRORS_IN_A_LIST
            {
                complaints += 1;
                self.refuse(span, Refusal::Syntax);
            }
            is_astray = item.is_none();
            if (is_astray || flaw.is_some()) && !self.program.is_model_file(first.span.file) {
                self.leave_open(context.module);
            }
            if let Some(item) = item {
                with_stack(|| self.item(item, context));
            }
        }
    }

    fn item(&mut self, item: Item, outer: &Context) {
        let Item { attributes, visibility, is_unsafe, is_async, kind, .. } = item;
        let cfgs = &self.program.cfgs;
        let cfg = self.program.configured(outer.cfg, &attributes.cfgs);
        let declares_c = matches!(kind, ItemKind::Module { .. } | ItemKind::ExternBlock(_));
        let cfg = cfgs.and(cfg, (attributes.is_mocked && declares_c).then(|| cfgs.not(cfgs.option(sym::TEST))));
        let context = &Context { cfg, ..outer.clone() };
        let (module, gate) = (context.module, Gate { visibility, cfg });
        let krate = self.program.modules[module].krate;
        let role = self.program.crates[krate].role;
        let function = |name: Token, kind, generics, params, result, body| Function {
            name: name.sym,
            span: name.span,
            kind,
            role,
            module,
            container: context.container,
            visibility,
            is_unsafe,
            is_async,
            cfg,
            twin: None,
            generics,
            params,
            result,
            bounds: Tokens::default(),
            body,
            signature: OnceCell::new(),
        };
        let (name, res) = match kind {
            ItemKind::Function { name, generics, params, result, bounds, body } => {
                let symbol = attributes.link_name.unwrap_or(name.sym);
                let kind = if context.is_foreign { FnKind::Foreign(symbol) } else { FnKind::Rust };
                return self
                    .function(Function { bounds, ..function(name, kind, generics, params, result, body) }, context);
            }
            ItemKind::Const { name, ty, value } => {
                let none = ty.slice(0..0);
                return self.function(function(name, FnKind::Const, none.clone(), none, ty, value), context);
            }
            ItemKind::Static { name } => (name.sym, Res::Static),
            ItemKind::Adt { keyword, name, generics, fields, is_tuple } => {
                let twin = self.program.items_named(module, name.sym).find_map(Res::as_adt);
                if let Some(twin) = twin {
                    self.program.adts[twin].cfg = self.program.modules[module].cfg;
                    self.program.adts[twin].definitions.push(fields);
                    return self.program.bind(module, name.sym, Binding::Item(Res::Adt(twin)), gate);
                }
                let Attributes { repr_c, derive_clone, derive_copy, derive_default, .. } = attributes;
                let kind = match keyword {
                    sym::STRUCT => AdtKind::Struct,
                    sym::ENUM => AdtKind::Enum,
                    _ => AdtKind::Union,
                };
                let (variants, drop, impls, has_glue) = Default::default();
                let adt = Adt {
                    name: name.sym,
                    span: name.span,
                    kind,
                    role,
                    module,
                    cfg,
                    generics,
                    repr_c,
                    derive_clone,
                    derive_default,
                    is_copy: derive_copy,
                    is_tuple,
                    definitions: vec![fields],
                    variants,
                    drop,
                    impls,
                    has_glue,
                };
                (name.sym, Res::Adt(self.program.adts.push(adt)))
            }
            ItemKind::Alias { .. } if context.container != Container::Module => return,
            ItemKind::Alias { name, generics, ty } => {
                (name.sym, Res::Alias(self.program.aliases.push(Alias { module, cfg, generics, tokens: ty })))
            }
            ItemKind::Trait { name, items } => {
                let id = self.program.traits.push(Trait { name: name.sym, visibility, functions: Vec::new() });
                self.items(&items, &Context { container: Container::Trait(id), ..context.clone() });
                (name.sym, Res::Trait(id))
            }
            ItemKind::Impl { generics, of_trait, ty, bounds, items } => {
                let id = self.program.impls.push(Impl {
                    module,
                    cfg,
                    generics,
                    trait_tokens: of_trait,
                    self_tokens: ty,
                    bounds,
                    self_ty: TyId::UNKNOWN,
                    trait_name: None,
                    of_trait: None,
                    functions: Vec::new(),
                });
                return self.items(&items, &Context { container: Container::Impl(id), ..context.clone() });
            }
            ItemKind::Module { name, items } => {
                if attributes.is_mocked {
                    self.mock_module(name.sym, visibility, module);
                }
                return self.modules(name.sym, visibility, &attributes, items.as_ref(), context);
            }
            ItemKind::Use(tree) => {
                return Path::default().imports(&tree, &mut |path, name| match name {
                    Some(name) => self.program.bind(module, name, Binding::Import(Rc::new(path)), gate),
                    None => self.program.modules[module].globs.push((path, gate)),
                });
            }
            ItemKind::ExternCrate { name, alias } => {
                let externs = &mut self.program.crates[krate].externs;
                let target = match name {
                    sym::SELF => Extern::Read(krate),
                    _ => externs.get(&name).copied().unwrap_or(Extern::Named(name)),
                };
                externs.entry(alias).or_insert(target);
                let root = self.program.extern_root(target);
                if attributes.macro_use {
                    self.program.import_macros(krate, root);
                }
                (alias, root)
            }
            ItemKind::ExternBlock(items) => {
                return self.items(&items, &Context { is_foreign: true, ..context.clone() });
            }
            ItemKind::MacroRules { name, rules } => return self.program.define_macro(name, rules, context),
            ItemKind::Invocation { path, arguments } => {
                let is_choice = path.last().is_some_and(|name| matches!(name.sym, sym::CFG_IF | sym::CFG_SELECT));
                return self.invoke(
                    path,
                    arguments,
                    &Context { is_source: context.is_source && is_choice, ..context.clone() },
                );
            }
        };
        self.program.bind(module, name, Binding::Item(res), gate);
    }

    fn function(&mut self, mut function: Function, context: &Context) {
        let body = function.body.clone().unwrap_or_default();
        // A function that a model's macro names, as `foreign_type!` does `drop`, is part of the model.
        if self.program.is_model_file(function.span.file) {
            function.role = CrateRole::Model;
        }
        let nested = local_items(&body, &self.program.symbols);
        if !nested.is_empty() {
            let krate = self.program.modules[context.module].krate;
            function.module = self.program.add_module(krate, Some(context.module), true);
            self.program.modules[function.module].cfg = context.cfg;
        }
        let (name, visibility, module) = (function.name, function.visibility, function.module);
        let id = self.program.functions.push(function);
        match context.container {
            Container::Impl(owner) => self.program.impls[owner].functions.push(id),
            Container::Trait(owner) => self.program.traits[owner].functions.push(id),
            Container::Module => {
                let first = self.program.items_named(context.module, name).find_map(Res::as_function);
                if let Some(first) = first {
                    self.program.add_twin(first, id);
                }
                let binding = Binding::Item(Res::Function(first.unwrap_or(id)));
                self.program.bind(context.module, name, binding, Gate { visibility, cfg: context.cfg });
            }
        }
        if context.depth > NESTING + context.macro_depth {
            return self.refuse(self.program.functions[id].span, Refusal::Nesting);
        }
        // Inside `paste!`, an item is not Rust until its names are joined.
        let is_source = context.is_source && !body.mentions(sym::PASTE);
        for (item, _) in nested {
            if is_source && let Some(span) = item.flaw(false, &self.program.symbols) {
                self.refuse(span, Refusal::Syntax);
            }
            let inner = Context {
                module,
                container: Container::Module,
                is_source,
                depth: context.depth + 1,
                ..context.clone()
            };
            with_stack(|| self.item(item, &inner));
        }
        self.body_includes(&body, context);
    }
}
