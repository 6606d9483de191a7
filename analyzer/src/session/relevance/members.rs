//! The functions that code can reach with no path that resolves to them.

use rustc_hash::FxHashMap;

use super::uses::is_raw_model;
use crate::base::symbol::Sym;
use crate::index::{AdtId, Container, CrateRole, FnId, Program, Ty};

#[derive(Default)]
pub(super) struct Members {
    by_name: FxHashMap<Sym, Vec<FnId>>,
    by_type: FxHashMap<AdtId, Vec<FnId>>,
}

impl Members {
    pub(super) fn of(program: &Program) -> Members {
        let mut members = Members::default();
        for (id, _) in program.functions.iter().filter(|(_, it)| it.container != Container::Module) {
            members.add_method(program, id);
        }

        members
    }

    /// The functions of this name in every impl and trait.
    pub(super) fn named(&self, name: Sym) -> impl Iterator<Item = FnId> {
        self.by_name.get(&name).into_iter().flatten().copied()
    }

    /// The functions of every trait's impl that takes the type. Whoever has a value is taken to call them all,
    /// since a drop, `a + b`, `?` and a generic callee call functions that the text does not name.
    pub(super) fn implicit(&self, adt: AdtId) -> impl Iterator<Item = FnId> {
        self.by_type.get(&adt).into_iter().flatten().copied()
    }

    fn add_method(&mut self, program: &Program, id: FnId) {
        let is_model = program.functions[id].role == CrateRole::Model;
        // `x.get()` is a volatile's only where there is a volatile, and that is raw already.
        if !(is_model && program.self_adt(id).is_some_and(|adt| is_raw_model(program, adt))) {
            self.by_name.entry(program.functions[id].name).or_default().push(id);
        }
        if is_model || program.trait_name(id).is_none() {
            return;
        }
        let mut types = Vec::from_iter(program.scope(id).self_ty);
        types.extend(program.signature(id).params.iter().map(|param| param.1));
        while let Some(ty) = types.pop() {
            for choice in program.ty_choices(ty) {
                match program.ty(choice.meaning) {
                    Ty::Reference { to, .. } => types.push(to),
                    // `impl From<String> for Name` runs only where there is a `Name`.
                    Ty::Adt(adt, _) if !program.is_model(adt) || program.self_adt(id) == Some(adt) => {
                        self.by_type.entry(adt).or_default().push(id)
                    }
                    _ => {}
                }
            }
        }
    }
}
