//! Enters items in the index.

use std::path::Path as FilePath;
use std::rc::Rc;
use std::sync::Arc;

use super::{
    AdtDeclaration, AliasDeclaration, Binding, Builder, Extern, FnDeclaration, Gate, ImplDeclaration, LocalAdt,
    LocalCfg, LocalFunction, LocalImpl, LocalItem, Module, ModuleId,
};
use crate::base::bounds::ERRORS_IN_A_LIST;
use crate::base::files::Span;
use crate::base::limits::{MACRO_DEPTH, NESTING, Refusal, with_stack};
use crate::base::symbol::{Sym, Symbols, sym};
use crate::index::{AdtKind, Container, FnKind, Gap, Path, Trait};
use crate::syntax::rust::cfg::CfgId;
use crate::syntax::rust::item::{self, Attributes, Item, ItemKind};
use crate::syntax::token::{Token, TokenKind, Tokens};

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
    /// Whether the items are as a user wrote them. Syntax errors are not reported in what a macro expands to.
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
        // `quote! { fn f() {} }` declares nothing, so the arguments of most macros are passed over.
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

impl Builder<'_> {
    pub(super) fn add_module(&mut self, parent: Option<ModuleId>, is_block: bool, cfg: Option<CfgId>) -> ModuleId {
        let local = self.index.modules.push(Module { parent, is_block, cfg: LocalCfg(cfg), ..Module::default() });
        ModuleId { krate: self.index.id, local }
    }

    fn module_mut(&mut self, id: ModuleId) -> &mut Module {
        &mut self.index.modules[id.local]
    }

    pub(super) fn bind(&mut self, module: ModuleId, name: Sym, binding: Binding, gate: Gate) {
        self.index.binders.entry(name).or_default().push(module.local);
        let module = self.module_mut(module);
        if let Binding::Import(path) = &binding {
            module.imports.push((path.clone(), gate));
        }
        module.names.entry(name).or_default().push((binding, gate));
    }

    /// `outer`, and each of the predicates too.
    pub(super) fn configured(&self, outer: Option<CfgId>, predicates: &[Tokens]) -> Option<CfgId> {
        predicates.iter().fold(outer, |cfg, tokens| self.cfgs.and(cfg, Some(self.cfgs.parse(tokens))))
    }

    /// The first item of this name that `pick` accepts.
    fn earlier<T>(&self, module: ModuleId, name: Sym, pick: impl Fn(LocalItem) -> Option<T>) -> Option<T> {
        self.index.module(module).bindings(name).iter().find_map(|(binding, _)| match binding {
            Binding::Item(item) => pick(*item),
            Binding::Import(_) => None,
        })
    }

    fn is_in_model(&self, span: Span) -> bool {
        self.files.is_model(span.file)
    }

    /// Records that some of the module's items were not read. After
    /// `include!(concat!(env!("OUT_DIR"), "/bindings.rs"))`, any name in it may be a C function.
    pub(super) fn leave_open(&mut self, module: ModuleId) {
        self.module_mut(module).is_open = true;
    }

    pub(super) fn refuse(&mut self, span: Span, refusal: Refusal) {
        self.index.gaps.push(Gap::Refused(span, refusal));
    }

    pub(super) fn items(&mut self, tokens: &Tokens, context: &Context) {
        if context.depth > NESTING + MACRO_DEPTH {
            self.leave_open(context.module);
            return self.index.gaps.extend(tokens.first().map(|token| Gap::Refused(token.span, Refusal::Nesting)));
        }
        let mut cursor = tokens.cursor();
        let cfg = self.configured(context.cfg, &Attributes::inner_cfgs(&mut cursor));
        // An inner `#![cfg]` is the module's own.
        let module = self.module_mut(context.module);
        if module.cfg.0 == context.cfg && context.container == Container::Module && !context.is_foreign {
            module.cfg = LocalCfg(cfg);
        }
        let context = &Context { depth: context.depth + 1, cfg, ..context.clone() };
        let (mut complaints, mut is_astray) = (0, false);
        while let Some(first) = cursor.peek() {
            if cursor.eat_operator(b";") {
                continue;
            }
            let start = cursor.at;
            let (item, flaw) = match context.is_source {
                true => item::checked_item(&mut cursor, context.is_in_trait(), self.symbols),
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
            if (is_astray || flaw.is_some()) && !self.is_in_model(first.span) {
                self.leave_open(context.module);
            }
            if let Some(item) = item {
                with_stack(|| self.item(item, context));
            }
        }
    }

    fn item(&mut self, item: Item, outer: &Context) {
        let Item { attributes, visibility, is_unsafe, is_async, kind, .. } = item;
        let cfgs = &self.cfgs;
        let cfg = self.configured(outer.cfg, &attributes.cfgs);
        let declares_c = matches!(kind, ItemKind::Module { .. } | ItemKind::ExternBlock(_));
        let cfg = cfgs.and(cfg, (attributes.is_mocked && declares_c).then(|| cfgs.not(cfgs.option(sym::TEST))));
        let context = &Context { cfg, ..outer.clone() };
        let (module, cfg) = (context.module, LocalCfg(cfg));
        let gate = Gate { visibility, cfg };
        let declaration = |name: Token, kind, generics, params, result, bounds| FnDeclaration {
            name: name.sym,
            span: name.span,
            kind,
            module,
            visibility,
            is_unsafe,
            is_async,
            generics,
            params,
            result,
            bounds,
        };
        let (name, item) = match kind {
            ItemKind::Function { name, generics, params, result, bounds, body } => {
                let symbol = attributes.link_name.unwrap_or(name.sym);
                let kind = if context.is_foreign { FnKind::Foreign(symbol) } else { FnKind::Rust };
                return self.function(declaration(name, kind, generics, params, result, bounds), body, context);
            }
            ItemKind::Const { name, ty, value } => {
                let [generics, params, bounds] = [0; 3].map(|_| ty.slice(0..0));
                return self.function(declaration(name, FnKind::Const, generics, params, ty, bounds), value, context);
            }
            ItemKind::Static { name, mutable, ty, value } => {
                let ([generics, params, bounds], kind) = ([0; 3].map(|_| ty.slice(0..0)), FnKind::Static { mutable });
                return self.function(declaration(name, kind, generics, params, ty, bounds), value, context);
            }
            ItemKind::Adt { keyword, name, generics, fields, is_tuple } => {
                let Attributes { repr_c, derive_clone, derive_copy, derive_default, .. } = attributes;
                let kind = match keyword {
                    sym::STRUCT => AdtKind::Struct,
                    sym::ENUM => AdtKind::Enum,
                    _ => AdtKind::Union,
                };
                let declaration = AdtDeclaration {
                    name: name.sym,
                    span: name.span,
                    kind,
                    module,
                    generics,
                    repr_c,
                    derive_clone,
                    derive_copy,
                    derive_default,
                    is_tuple,
                    definitions: vec![fields],
                };
                (name.sym, self.adt(declaration, cfg))
            }
            ItemKind::Alias { name, ty, .. } if let Container::Impl(block) = context.container => {
                return Arc::make_mut(&mut self.index.items.impls[block].declaration).types.push((name.sym, ty));
            }
            ItemKind::Alias { .. } if context.container != Container::Module => return,
            ItemKind::Alias { name, generics, ty } => {
                let declaration = Arc::new(AliasDeclaration { module, generics, tokens: ty });
                (name.sym, LocalItem::Alias(self.index.items.aliases.push((declaration, cfg))))
            }
            ItemKind::Trait { name, header, items } => {
                let id =
                    self.index.items.traits.push(Trait { name: name.sym, visibility, header, functions: Vec::new() });
                self.items(&items, &Context { container: Container::Trait(id), ..context.clone() });
                (name.sym, LocalItem::Trait(id))
            }
            ItemKind::Impl { generics, of_trait, ty, bounds, items } => {
                let declaration = Arc::new(ImplDeclaration {
                    module,
                    generics,
                    trait_tokens: of_trait,
                    self_tokens: ty,
                    bounds,
                    types: Vec::new(),
                });
                let id = self.index.items.impls.push(LocalImpl { declaration, cfg, functions: Vec::new() });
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
                    Some(name) => self.bind(module, name, Binding::Import(Arc::new(path)), gate),
                    None => self.module_mut(module).globs.push((path, gate)),
                });
            }
            ItemKind::ExternCrate { name, alias } => {
                let own = Extern::Read(self.index.id);
                let target = if name == sym::SELF { own } else { self.index.extern_named(name) };
                self.index.externs.entry(alias).or_insert(target);
                if attributes.macro_use && target != own {
                    self.index.macros.preludes.push(target);
                }
                (alias, LocalItem::Crate(target))
            }
            ItemKind::ExternBlock(items) => {
                return self.items(&items, &Context { is_foreign: true, ..context.clone() });
            }
            ItemKind::MacroRules { name, rules } => {
                return self.index.macros.define(name, rules, module, cfg, self.index.items.functions.len());
            }
            ItemKind::Invocation { path, arguments } => {
                let is_choice = path.last().is_some_and(|name| matches!(name.sym, sym::CFG_IF | sym::CFG_SELECT));
                return self.invoke(
                    path,
                    arguments,
                    &Context { is_source: context.is_source && is_choice, ..context.clone() },
                );
            }
        };
        self.bind(module, name, Binding::Item(item), gate);
    }

    /// A second `struct Handle` in a module, for another configuration, adds its fields to the first.
    fn adt(&mut self, declaration: AdtDeclaration, cfg: LocalCfg) -> LocalItem {
        let as_adt = |item| if let LocalItem::Adt(id) = item { Some(id) } else { None };
        let Some(id) = self.earlier(declaration.module, declaration.name, as_adt) else {
            return LocalItem::Adt(self.index.items.adts.push(LocalAdt { declaration: Arc::new(declaration), cfg }));
        };
        self.index.items.adts[id].cfg = self.index.module(declaration.module).cfg;
        Arc::make_mut(&mut self.index.items.adts[id].declaration).definitions.extend(declaration.definitions);
        LocalItem::Adt(id)
    }

    fn function(&mut self, mut declaration: FnDeclaration, written: Option<Tokens>, context: &Context) {
        let body = written.clone().unwrap_or_default();
        let nested = local_items(&body, self.symbols);
        if !nested.is_empty() {
            declaration.module = self.add_module(Some(context.module), true, context.cfg);
        }
        let FnDeclaration { name, span, visibility, module, .. } = declaration;
        let cfg = LocalCfg(context.cfg);
        let id = self.index.items.functions.push(LocalFunction {
            declaration: Arc::new(declaration),
            body: written,
            is_of_model: self.is_in_model(span),
            container: context.container,
            cfg,
            twin: None,
        });
        match context.container {
            Container::Impl(owner) => self.index.items.impls[owner].functions.push(id),
            Container::Trait(owner) => self.index.items.traits[owner].functions.push(id),
            Container::Module => {
                let as_function = |item| if let LocalItem::Function(id) = item { Some(id) } else { None };
                let first = self.earlier(context.module, name, as_function);
                if let Some(first) = first {
                    let functions = &mut self.index.items.functions;
                    functions[id].twin = functions[first].twin.replace(id);
                }
                let binding = Binding::Item(LocalItem::Function(first.unwrap_or(id)));
                self.bind(context.module, name, binding, Gate { visibility, cfg });
            }
        }
        if context.depth > NESTING + context.macro_depth {
            return self.refuse(span, Refusal::Nesting);
        }
        // Inside `paste!`, an item is not Rust until its names are joined.
        let is_source = context.is_source && !nested.is_empty() && !body.mentions(sym::PASTE);
        for (item, _) in nested {
            if is_source && let Some(span) = item.flaw(false, self.symbols) {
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
