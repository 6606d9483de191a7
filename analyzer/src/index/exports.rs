//! Which items another crate can name. `pub` is not enough: one in a private module needs a `pub use` too.

use rustc_hash::FxHashSet;

use super::{Container, CrateRole, FnId, ModuleId, Namespace, Path, Program, Res, Scope};
use crate::syntax::rust::item::Visibility;

pub(super) fn is_exported(program: &Program, id: FnId) -> bool {
    let exports = program.exports.get_or_init(|| find_exports(program));
    let is_named = match program.functions[id].container {
        Container::Module => exports.contains(&Res::Function(id)),
        Container::Trait(of) => exports.contains(&Res::Trait(of)),
        Container::Impl(block) => {
            let adt =
                program.adt_of(program.referent(program.impls[block].self_ty)).filter(|&adt| !program.is_model(adt));
            adt.is_none_or(|adt| exports.contains(&Res::Adt(adt)))
                && program.impls[block].of_trait.is_none_or(|of| exports.contains(&Res::Trait(of)))
        }
    };
    program.is_public(id) && is_named
}

fn find_exports(program: &Program) -> FxHashSet<Res> {
    let checked = program.functions.iter().filter(|(_, function)| function.role == CrateRole::Checked);
    let mut pending: Vec<_> = checked.map(|(_, function)| Res::Module(function.module.krate.root())).collect();
    let mut found = FxHashSet::default();
    while let Some(res) = pending.pop() {
        match res {
            _ if !found.insert(res) => {}
            Res::Module(module) => pending.extend(public_items(program, module)),
            Res::Function(id) => pending.extend(program.functions[id].twin.map(Res::Function)),
            Res::Alias(alias) => pending.extend(program.adt_of(program.alias_ty(alias, &[])).map(Res::Adt)),
            _ => {}
        }
    }
    found
}

fn public_items(program: &Program, id: ModuleId) -> Vec<Res> {
    let module = program.module(id);
    let named = module.public_names().flat_map(|name| {
        [Namespace::Type, Namespace::Value]
            .map(|namespace| program.sides(&Scope::of(id), &Path::of(&[name]), namespace))
    });
    let globs = module.globs.iter().filter(|glob| glob.1.visibility == Visibility::Public);
    let globbed = globs.map(|glob| program.import(id, &glob.0, None, Namespace::Type));
    let is_inside = |res: &Res| !matches!(res, Res::Module(other) if other.krate != id.krate);
    named.chain(globbed).flatten().map(|side| side.res).filter(is_inside).collect()
}
