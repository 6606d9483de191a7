//! Follows `mod` and `include!` into their files.

use std::path::{Path, PathBuf};

use super::collect::Context;
use super::{Binding, Builder, Gate, LocalCfg, LocalItem, ModuleId};
use crate::base::bounds::{CONCAT_DEPTH, DECLARATIONS_OF_A_FILE};
use crate::base::files::normalise;
use crate::base::symbol::{Sym, sym};
use crate::index::Gap;
use crate::syntax::rust::item::{Attributes, PathAttribute, Visibility};
use crate::syntax::token::{Token, TokenKind, Tokens};

impl Context {
    fn beside(&self, relative: &str) -> PathBuf {
        normalise(&self.file.with_file_name(relative))
    }
}

impl Builder<'_> {
    pub(super) fn file(&mut self, path: &Path, children: &Path, context: &Context) {
        let count = self.declarations.entry(path.to_owned()).or_default();
        *count += 1;
        if *count > DECLARATIONS_OF_A_FILE || self.open_files.iter().any(|open| open == path) {
            return self.leave_open(context.module);
        }
        let Some(file) = self.lexed(path) else { return self.lack(path, context) };
        if file.error.is_some() {
            self.leave_open(context.module);
        }
        let context = Context {
            file: path.into(),
            children: children.into(),
            is_inline: false,
            is_source: true,
            macro_depth: 0,
            ..context.clone()
        };
        let budget = self.macro_budget;
        self.open_files.push(path.to_owned());
        self.items(&file.tokens, &context);
        self.open_files.pop();
        self.macro_budget = budget;
    }

    fn lack(&mut self, path: &Path, context: &Context) {
        self.index.gaps.push(Gap::Missing(context.file.to_path_buf(), path.to_owned()));
        self.leave_open(context.module);
    }

    /// Declares `mod name`. With `#[cfg_attr(unix, path = "unix.rs")]` that is one module for Unix,
    /// and another in the usual file for the rest.
    pub(super) fn modules(
        &mut self,
        name: Sym,
        visibility: Visibility,
        attributes: &Attributes,
        items: Option<&Tokens>,
        outer: &Context,
    ) {
        let declare = |this: &mut Self, path: Option<Sym>, context: &Context| {
            let module = if this.is_never_built(attributes) {
                this.unread_module(context)
            } else {
                this.module(name, path, items, context)
            };
            if attributes.macro_use {
                this.index.macros.spilling.insert(module);
            }
            let gate = Gate { visibility, cfg: this.index.module(module).cfg };
            this.bind(outer.module, name, Binding::Item(LocalItem::Module(module)), gate);
        };
        let (paths, mut remaining) = (&attributes.paths, outer.cfg);
        for PathAttribute { predicates, path } in paths {
            let (cfgs, predicate) = (&self.cfgs, self.configured(None, predicates));
            let context = Context { cfg: cfgs.and(remaining, predicate), ..outer.clone() };
            remaining = cfgs.and(remaining, predicate.map(|id| cfgs.not(id)));
            declare(self, Some(*path), &context);
            if predicate.is_none() {
                return;
            }
        }
        // Where the attributes name a file for each platform, the usual one need not exist.
        let is_possible = self.cfgs.compatible(remaining, None);
        if paths.is_empty() || (is_possible && (items.is_some() || self.usual_file(name, outer).is_some())) {
            declare(self, None, &Context { cfg: remaining, ..outer.clone() });
        }
    }

    /// Whether a fetched crate's module is for its own tests, or for a feature that nothing turns on. A crate such
    /// as `windows-sys` has megabytes of those.
    fn is_never_built(&self, attributes: &Attributes) -> bool {
        let Some(features) = &self.recipe.features else { return false };
        attributes.cfgs.iter().any(|predicate| match &predicate[..] {
            [only] => only.is(sym::TEST),
            [key, _, name] => &*self.symbols.text(key.sym) == "feature" && !features.contains(&name.sym),
            _ => false,
        })
    }

    /// It is left open, since a crate that we do not read may turn the feature on after all.
    fn unread_module(&mut self, outer: &Context) -> ModuleId {
        let module = self.add_module(Some(outer.module), false, outer.cfg);
        self.leave_open(module);
        module
    }

    /// `#[automock] mod ffi` makes a `mock_ffi` for tests. If that were not declared, it would pass for
    /// an unread crate, and its functions for C's. Test: `a_mock_is_not_a_c_function`.
    pub(super) fn mock_module(&mut self, mocked: Sym, visibility: Visibility, parent: ModuleId) {
        let name = self.symbols.intern(&format!("mock_{}", self.symbols.text(mocked)));
        let module = self.add_module(Some(parent), false, None);
        self.bind(parent, name, Binding::Item(LocalItem::Module(module)), Gate { visibility, cfg: LocalCfg(None) });
    }

    /// `name.rs` or `name/mod.rs`, whichever can be read.
    fn usual_file(&mut self, name: Sym, outer: &Context) -> Option<PathBuf> {
        let folder = outer.children.join(&*self.symbols.text(name));
        [folder.with_extension("rs"), folder.join("mod.rs")].into_iter().find(|file| self.text(file).is_some())
    }

    fn module(&mut self, name: Sym, path: Option<Sym>, items: Option<&Tokens>, outer: &Context) -> ModuleId {
        let module = self.add_module(Some(outer.module), false, outer.cfg);
        let context = Context { module, ..outer.clone() };
        let folder = outer.children.join(&*self.symbols.text(name));
        let explicit = path.map(|path| self.symbols.text(path)).map(|path| match outer.is_inline {
            true => normalise(&outer.children.join(&*path)),
            false => outer.beside(&path),
        });
        match (items, explicit) {
            (Some(items), explicit) => {
                self.items(items, &Context { children: explicit.unwrap_or(folder).into(), is_inline: true, ..context });
            }
            (None, Some(file)) => self.file(&file, file.parent().unwrap_or(&folder), &context),
            (None, None) => match self.usual_file(name, outer) {
                Some(file) => self.file(&file, &folder, &context),
                None => self.lack(&folder.with_extension("rs"), &context),
            },
        }
        module
    }

    /// Reads the files that a function's body includes, for the lowering to find.
    pub(super) fn body_includes(&mut self, body: &Tokens, context: &Context) {
        for (at, _) in body.iter().enumerate().filter(|(_, token)| token.is(sym::INCLUDE)) {
            let mut cursor = body.cursor();
            cursor.at = at + 1;
            if cursor.eat_operator(b"!")
                && let Some(arguments) = cursor.any_group()
                && let Some(path) = self.included(&arguments, context)
                && let Some(file) = self.lexed(&path)
            {
                self.index.includes.push((arguments[0].span, file.tokens.clone()));
                self.declarations.insert(path, 1);
            }
        }
    }

    /// The file that `include!` names with these arguments, if that can be told without a build.
    pub(super) fn included(&self, arguments: &[Token], context: &Context) -> Option<PathBuf> {
        let name = self.string(&Tokens::new(arguments.to_vec()), CONCAT_DEPTH)?;
        // `include!("a.rs")` is relative to the including file, and a name with `CARGO_MANIFEST_DIR` to that folder.
        let folder = self.recipe.manifest_dir.as_ref().filter(|_| arguments.iter().any(|token| token.is(sym::ENV)));
        match folder {
            Some(folder) => Some(normalise(&folder.join(name))),
            None => Some(context.beside(&name)).filter(|_| !name.is_empty()),
        }
    }

    /// The value of a literal, or of `concat!` over such values. `env!("CARGO_MANIFEST_DIR")` is `.`.
    fn string(&self, tokens: &Tokens, depth: usize) -> Option<String> {
        let mut cursor = tokens.cursor();
        let text = |token: &Token| self.symbols.text(token.sym);
        if let Some(literal) = cursor.eat_kind(TokenKind::Text).or_else(|| cursor.eat_kind(TokenKind::Number)) {
            return Some(text(literal).to_string());
        }
        let name = crate::index::Path::parse(tokens).last();
        cursor.skip_until(|cursor| cursor.at_punct(b'!'));
        cursor.bump();
        let (arguments, depth) = (cursor.any_group()?, depth.checked_sub(1)?);
        match name {
            sym::CONCAT => arguments.split_expressions().iter().map(|part| self.string(part, depth)).collect(),
            sym::ENV if &*text(arguments.first()?) == "CARGO_MANIFEST_DIR" => {
                self.recipe.manifest_dir.as_ref().map(|_| ".".to_owned())
            }
            _ => None,
        }
    }
}
