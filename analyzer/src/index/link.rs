//! Makes one package's program of its crates' indexes: numbers their items, and joins impls to their types.
//!
//! Ids follow the order of the crates, which the package alone decides. So they may be sorted by.

use std::cell::OnceCell;
use std::sync::Arc;

use super::crates::CrateSet;
use super::krate::{CrateIndex, FnDeclaration, LocalCfg};
use super::macros::Expander;
use super::{
    Adt, AdtId, AdtKind, Alias, AliasId, Choice, Container, CrateRole, FnId, FnKind, Function, Impl, ImplId, Library,
    Namespace, Path, Program, Res, Scope, Trait, TraitId, Ty, TyId,
};
use crate::base::files::{Files, Span};
use crate::base::id::{Id, Table};
use crate::base::symbol::{Symbols, sym};
use crate::syntax::lexer::lex;
use crate::syntax::rust::cfg::CfgId;
use crate::syntax::rust::item::Visibility;
use crate::syntax::token::{Token, Tokens};

/// A crate as part of one package, where its items come after those of the crates before it.
pub(super) struct Linked {
    pub(super) index: Arc<CrateIndex>,
    pub(super) functions: Offset<FnId>,
    pub(super) adts: Offset<AdtId>,
    impls: Offset<ImplId>,
    pub(super) traits: Offset<TraitId>,
    pub(super) aliases: Offset<AliasId>,
    cfgs: Table<CfgId, CfgId>,
}

/// The id that a crate's first item of some kind has in the package.
pub(super) struct Offset<I>(I);

impl<I: Id> Offset<I> {
    fn after<T>(table: &Table<I, T>) -> Offset<I> {
        Offset(I::new(table.len()))
    }

    pub(super) fn linked(&self, local: I) -> I {
        I::new(self.0.index() + local.index())
    }

    pub(super) fn position(&self, linked: I) -> usize {
        linked.index() - self.0.index()
    }
}

impl Linked {
    pub(super) fn cfg(&self, local: LocalCfg) -> Option<CfgId> {
        local.0.map(|id| self.cfgs[id])
    }

    fn container(&self, local: Container) -> Container {
        match local {
            Container::Module => Container::Module,
            Container::Impl(id) => Container::Impl(self.impls.linked(id)),
            Container::Trait(id) => Container::Trait(self.traits.linked(id)),
        }
    }

    fn function_list(&self, local: &[FnId]) -> Vec<FnId> {
        local.iter().map(|&id| self.functions.linked(id)).collect()
    }
}

pub(super) fn link(
    symbols: Symbols,
    files: Files,
    models: &CrateSet,
    crates: Vec<(Arc<CrateIndex>, CrateRole)>,
) -> Program {
    let mut program = Program {
        symbols,
        files,
        cfgs: Default::default(),
        crates: models.clone(),
        linked: Default::default(),
        functions: Table::default(),
        adts: Table::default(),
        impls: Table::default(),
        traits: Table::default(),
        aliases: Table::default(),
        library: None,
        members: Default::default(),
        includes: Default::default(),
        bundles: Vec::new(),
        expander: Expander::for_bodies(),
        resolver: Default::default(),
        types: Default::default(),
        configured: Default::default(),
        stateful_statics: OnceCell::new(),
        exports: OnceCell::new(),
    };
    let indexes = models.iter().chain(crates.iter().map(|krate| &krate.0));
    let count: usize = indexes.map(|index| index.items.functions.len() + index.items.adts.len()).sum();
    // Each type may get a derived `clone`.
    program.functions = Table::with_capacity(count);
    for model in models.iter() {
        add_crate(&mut program, model, CrateRole::Model);
    }
    program.library = Some(Library::find(&program));
    for (index, role) in crates {
        add_crate(&mut program, &index, role);
        program.crates.push(index);
    }
    for id in program.impls.ids() {
        join_impl(&mut program, id);
    }
    let provided = program.traits.iter().flat_map(|(_, of_trait)| &of_trait.functions);
    let hinted: Vec<_> =
        provided.filter(|&&id| program.needs_hints(id)).map(|&id| program.functions[id].name).collect();
    program.members.hinted.extend(hinted);
    for id in program.adts.ids() {
        let adt = &program.adts[id];
        if let (Some(derive), Some(drop), AdtKind::Struct) = (adt.derive_clone, adt.drop, adt.kind) {
            derive_clone(&mut program, id, derive, drop);
        }
    }
    program
}

fn add_crate(program: &mut Program, index: &Arc<CrateIndex>, role: CrateRole) {
    let linked = Linked {
        index: index.clone(),
        functions: Offset::after(&program.functions),
        adts: Offset::after(&program.adts),
        impls: Offset::after(&program.impls),
        traits: Offset::after(&program.traits),
        aliases: Offset::after(&program.aliases),
        cfgs: program.cfgs.import_all(&index.cfgs),
    };
    for (_, local) in index.items.functions.iter() {
        program.functions.push(Function {
            declaration: local.declaration.clone(),
            role: if local.is_of_model { CrateRole::Model } else { role },
            container: linked.container(local.container),
            cfg: linked.cfg(local.cfg),
            twin: local.twin.map(|id| linked.functions.linked(id)),
            body: local.body.clone(),
            signature: OnceCell::new(),
            generic_signature: OnceCell::new(),
        });
    }
    for (_, local) in index.items.adts.iter() {
        let (declaration, cfg) = (local.declaration.clone(), linked.cfg(local.cfg));
        let (variants, drop, impls, has_glue) = Default::default();
        program.adts.push(Adt {
            is_copy: declaration.derive_copy,
            declaration,
            role,
            cfg,
            variants,
            drop,
            impls,
            has_glue,
        });
    }
    for (_, local) in index.items.impls.iter() {
        program.impls.push(Impl {
            declaration: local.declaration.clone(),
            cfg: linked.cfg(local.cfg),
            self_ty: TyId::UNKNOWN,
            trait_name: None,
            of_trait: None,
            functions: linked.function_list(&local.functions),
        });
    }
    for (_, local) in index.items.traits.iter() {
        program.traits.push(Trait {
            functions: linked.function_list(&local.functions),
            header: local.header.clone(),
            ..*local
        });
    }
    for (_, (declaration, cfg)) in index.items.aliases.iter() {
        program.aliases.push(Alias { declaration: declaration.clone(), cfg: linked.cfg(*cfg) });
    }
    program.includes.extend(index.includes.iter().cloned());
    program.expander.learn(&index.expansions);
    program.linked.insert(index.id, linked);
}

/// Resolves the impl's type and trait. That is done for each package, since an impl in one crate adds
/// methods to a type of another.
fn join_impl(program: &mut Program, id: ImplId) {
    let block = &program.impls[id];
    let scope = Scope::of_impl(block.module, &block.generics).under(block.cfg);
    let self_ty = program.parse_ty(&scope, &block.self_tokens);
    let path = block.trait_tokens.as_ref().map(Path::parse);
    let of_trait = match path.as_ref().and_then(|path| program.resolve(&scope, path, Namespace::Type)) {
        Some(Res::Trait(id)) => Some(id),
        _ => None,
    };
    let block = &mut program.impls[id];
    (block.self_ty, block.trait_name, block.of_trait) = (self_ty, path.map(|path| path.last()), of_trait);
    // `impl Drop for imp::Text` is that of each platform's type.
    let mut types: Vec<_> = Vec::new();
    for Choice { meaning, .. } in program.ty_choices(self_ty) {
        if types.iter().all(|&known| program.adt_of(known) != program.adt_of(meaning)) {
            join_to_type(program, id, meaning, types.is_empty());
            types.push(meaning);
        }
    }
}

/// `is_first` says whether this is the first of the impl's types. A function has one `twin` link, so it joins a
/// list of twins only for that one. Test: `an_impl_is_for_the_type_of_every_side`.
fn join_to_type(program: &mut Program, id: ImplId, self_ty: TyId, is_first: bool) {
    let trait_name = program.impls[id].trait_name;
    let adt = match program.ty(self_ty) {
        Ty::Adt(adt, _) => Some(adt),
        Ty::List(_) => Some(program.library().list),
        _ => None,
    };
    if let Some(adt) = adt {
        program.adts[adt].impls.push(id);
        program.adts[adt].is_copy |= trait_name == Some(sym::COPY_TRAIT);
    } else {
        join_provided(program, id, self_ty);
    }
    for function in program.impls[id].functions.clone() {
        let (name, cfg) = (program.functions[function].name, program.functions[function].cfg);
        if is_first && program.impls[id].of_trait.is_some() && program.functions[function].role != CrateRole::Model {
            program.members.implementations.entry(name).or_default().push(function);
        }
        if program.needs_hints(function) {
            program.members.hinted.insert(name);
        }
        let Some(adt) = adt else {
            program.members.loose.entry(name).or_default().push((function, self_ty));
            continue;
        };
        let is_drop = trait_name == Some(sym::DROP_TRAIT);
        let rivals = if is_drop { program.adts[adt].drop.as_slice() } else { program.members.of(adt, name) };
        let twin = rivals.iter().copied().find(|&other| {
            let other_cfg = program.functions[other].cfg;
            let same_trait = program.trait_name(other) == trait_name;
            same_trait
                && other_cfg != cfg
                && (is_drop || trait_name.is_none() || !program.cfgs.compatible(other_cfg, cfg))
        });
        match twin {
            Some(first) if is_first => {
                program.functions[function].twin = program.functions[first].twin.replace(function);
            }
            Some(_) => {}
            None if is_drop => program.adts[adt].drop = Some(function),
            None => program.members.add(adt, name, function),
        }
    }
}

/// `impl Count for isize {}` gives every number the methods that `Count` provides.
fn join_provided(program: &mut Program, id: ImplId, self_ty: TyId) {
    let (block, functions) = (&program.impls[id], &program.functions);
    for &provided in block.of_trait.iter().flat_map(|&of_trait| &program.traits[of_trait].functions) {
        let name = functions[provided].name;
        if functions[provided].body.is_some()
            && functions[provided].role != CrateRole::Model
            && block.functions.iter().all(|&own| functions[own].name != name)
        {
            program.members.loose.entry(name).or_default().push((provided, self_ty));
        }
    }
}

/// Writes out the `Clone` that a type with a `Drop` derives. On `struct Text(*mut u8)` it copies the pointer, so
/// that two values free it.
fn derive_clone(program: &mut Program, adt: AdtId, span: Span, drop: FnId) {
    let names = program.variants(adt)[0].fields.iter().map(|field| program.symbols.text(field.name));
    let fields: String = names.map(|name| format!("{name}: self.{name}.clone(),")).collect();
    let tokens = |text: &str| {
        let lexed = lex(text, 0..text.len(), span.file, &program.symbols).tokens;
        Tokens::new(lexed.iter().map(|&token| Token { span, ..token }).collect())
    };
    let like = &program.functions[drop];
    let declaration = FnDeclaration {
        name: sym::CLONE,
        span,
        kind: FnKind::Rust,
        visibility: Visibility::Public,
        is_unsafe: false,
        generics: Tokens::default(),
        params: tokens("&self"),
        result: tokens("Self"),
        bounds: Tokens::default(),
        ..*like.declaration
    };
    let function = Function {
        declaration: Arc::new(declaration),
        role: program.adts[adt].role,
        twin: None,
        body: Some(tokens(&format!("{{ Self {{ {fields} }} }}"))),
        signature: OnceCell::new(),
        generic_signature: OnceCell::new(),
        ..*like
    };
    let id = program.functions.push(function);
    program.members.add(adt, sym::CLONE, id);
}
