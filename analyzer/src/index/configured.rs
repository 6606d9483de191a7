//! Types that differ from one configuration to another.
//!
//! `fn clear(text: &mut imp::Text)` takes one type on Unix and another on Windows. Values carry their
//! types through the analysis, so this matters only where one is made up from its declaration: an
//! entry point gets a start for each configuration, with the types that it has there.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::types::Stored;
use super::{AdtId, AliasId, Choice, Choices, FnId, Program, Ty, TyId};
use crate::base::bounds::CONFIGURED_FIELD_DEPTH;
use crate::base::limits::TYPE_SIDES;
use crate::syntax::rust::cfg::{CfgFacts, CfgId};

#[derive(Default)]
pub(super) struct Cache(RefCell<FxHashMap<(AdtId, usize), FieldSides>>);

/// The sides of a type's fields, down to some depth.
type FieldSides = Rc<[CfgId]>;

impl Program {
    pub(super) fn either(&self, choices: &[Choice<TyId>]) -> TyId {
        match choices {
            [] => TyId::UNKNOWN,
            [first, rest @ ..] if rest.iter().all(|other| other.meaning == first.meaning) => first.meaning,
            _ => self.store(Stored::Either(choices.into())),
        }
    }

    pub(crate) fn ty_choices(&self, ty: TyId) -> Choices<TyId> {
        let Stored::Either(choices) = self.stored(ty) else { return [Choice { cfg: None, meaning: ty }].into() };
        let inner = |outer: &Choice<TyId>| {
            let cfg = outer.cfg;
            self.ty_choices(outer.meaning).into_iter().map(move |it| Choice { cfg: self.cfgs.and(cfg, it.cfg), ..it })
        };
        choices.iter().flat_map(inner).collect()
    }

    /// The struct, enum or union that an alias stands for in each configuration.
    pub(crate) fn aliased(&self, alias: AliasId) -> Choices<Option<AdtId>> {
        let choices = self.ty_choices(self.alias_ty(alias, &[]));
        choices.into_iter().map(|Choice { cfg, meaning }| Choice { cfg, meaning: self.adt_of(meaning) }).collect()
    }

    /// What the type is taken for where no configuration has been chosen: its first side. But if `type Handle` is
    /// `Fd` on Unix and `Socket` on Windows it is unknown, or a `Socket` would be converted to an `Fd`.
    pub(super) fn stand_in(&self, choices: &[Choice<TyId>]) -> Ty {
        let mut all = choices.iter().map(|choice| self.ty(choice.meaning));
        let first = all.next().unwrap_or(Ty::Unknown);
        let name = |ty: &Ty| if let Ty::Adt(adt, _) = ty { Some(self.adts[*adt].name) } else { None };
        let is_rival = |other: Ty| name(&first).zip(name(&other)).is_some_and(|(own, other)| own != other);
        if all.any(is_rival) { Ty::Unknown } else { first }
    }

    /// The sides of the parameters' types. Gathering them stops at one more than [`TYPE_SIDES`].
    pub(crate) fn parameter_sides(&self, function: FnId) -> Vec<CfgId> {
        let mut sides = Vec::new();
        for &(_, ty) in &self.signature(function).params {
            self.add_sides(ty, CONFIGURED_FIELD_DEPTH, &mut sides);
        }
        sides
    }

    /// Configurations that between them have every side of every parameter's type. There are none if
    /// the types are the same everywhere.
    pub(crate) fn configurations(&self, function: FnId) -> Vec<CfgId> {
        let sides = self.parameter_sides(function);
        let own = self.functions[function].cfg;
        let (mut configurations, mut uncovered) = (Vec::new(), sides.clone());
        while let Some(&first) = uncovered.first() {
            let (mut assumed, mut taken) = (CfgFacts::default(), Vec::new());
            // Each configuration takes all the sides that it can. So `unix` or not, and `test` or not, need two
            // configurations and not four.
            for &side in own.iter().chain(&uncovered).chain(&sides) {
                let mut with = assumed.clone();
                if !taken.contains(&side) && self.cfgs.assume(&mut with, side, true) {
                    assumed = with;
                    taken.push(side);
                }
            }
            if taken.contains(&first) {
                configurations.extend(taken.iter().fold(None, |all, &side| self.cfgs.and(all, Some(side))));
            }
            uncovered.retain(|side| *side != first && !taken.contains(side));
        }
        configurations
    }

    fn add_sides(&self, ty: TyId, depth: usize, sides: &mut Vec<CfgId>) {
        let add = |sides: &mut Vec<CfgId>, side: CfgId| {
            if sides.len() <= TYPE_SIDES && !sides.contains(&side) {
                sides.push(side);
            }
        };
        match self.stored(ty) {
            Stored::Either(choices) => {
                for choice in choices.iter() {
                    choice.cfg.into_iter().for_each(|side| add(sides, side));
                    self.add_sides(choice.meaning, depth, sides);
                }
            }
            // Behind a raw pointer is a C struct. Its fields have no `Drop`, so their sides make no difference.
            Stored::Plain(Ty::Pointer { to, .. }) => self.add_sides(to, 0, sides),
            Stored::Plain(Ty::Reference { to: inner, .. } | Ty::List(inner)) => self.add_sides(inner, depth, sides),
            Stored::Plain(Ty::Tuple(all)) => all.iter().for_each(|&part| self.add_sides(part, depth, sides)),
            Stored::Plain(Ty::Adt(adt, arguments)) => {
                arguments.iter().for_each(|&argument| self.add_sides(argument, depth, sides));
                self.sides_of_fields(adt, depth).iter().for_each(|&side| add(sides, side));
            }
            _ => {}
        }
    }

    fn sides_of_fields(&self, adt: AdtId, depth: usize) -> FieldSides {
        if let Some(known) = self.configured.0.borrow().get(&(adt, depth)) {
            return known.clone();
        }
        let mut sides = Vec::new();
        if depth > 0 && !self.is_model(adt) {
            for field in self.variants(adt).iter().flat_map(|variant| &variant.fields) {
                self.add_sides(self.field_ty(adt, field, &[]), depth - 1, &mut sides);
            }
        }
        self.configured.0.borrow_mut().entry((adt, depth)).or_insert(sides.into()).clone()
    }

    /// The type as it is in one of [`Program::configurations`].
    pub(crate) fn ty_under(&self, ty: TyId, cfg: CfgId) -> TyId {
        self.narrow(ty, cfg, CONFIGURED_FIELD_DEPTH)
    }

    /// The first side of the type, or of what it refers to, that agrees with what a path has assumed.
    pub(crate) fn ty_assuming(&self, ty: TyId, assumed: &CfgFacts) -> TyId {
        if let Stored::Plain(Ty::Reference { mutable, to }) = self.stored(ty) {
            return self.intern_ty(Ty::Reference { mutable, to: self.ty_assuming(to, assumed) });
        }
        let agrees =
            |choice: &Choice<TyId>| choice.cfg.is_none_or(|id| self.cfgs.assume(&mut assumed.clone(), id, true));
        self.ty_choices(ty).into_iter().find(agrees).map_or(ty, |choice| choice.meaning)
    }

    fn narrow(&self, ty: TyId, cfg: CfgId, depth: usize) -> TyId {
        let narrow = |&part: &TyId| self.narrow(part, cfg, depth);
        self.intern_ty(match self.stored(ty) {
            Stored::Either(choices) => {
                let chosen = choices.iter().find(|choice| self.cfgs.compatible(Some(cfg), choice.cfg));
                return chosen.map_or(ty, |choice| narrow(&choice.meaning));
            }
            Stored::Plain(Ty::Pointer { mutable, to }) => Ty::Pointer { mutable, to: self.narrow(to, cfg, 0) },
            Stored::Plain(Ty::Reference { mutable, to }) => Ty::Reference { mutable, to: narrow(&to) },
            Stored::Plain(Ty::List(of)) => Ty::List(narrow(&of)),
            Stored::Plain(Ty::Tuple(all)) => Ty::Tuple(all.iter().map(narrow).collect()),
            Stored::Plain(Ty::Adt(adt, arguments)) => {
                let under = self.store(Stored::Under(cfg));
                let mut arguments: Vec<_> = arguments.iter().filter(|&&it| it != under).map(narrow).collect();
                if !self.sides_of_fields(adt, depth).is_empty() {
                    arguments.push(under);
                }
                Ty::Adt(adt, arguments.into())
            }
            _ => return ty,
        })
    }
}
