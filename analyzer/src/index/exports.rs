//! Which items another crate can name. `pub` is not enough: one in a private module needs a `pub use` too.

use rustc_hash::FxHashSet;

use super::{Container, CrateRole, FnId, ModuleId, Namespace, Path, Program, Res, Scope};
use crate::syntax::rust::item::Visibility;

impl Program {
    /// Whether code outside the function's crate can call it.
    pub(crate) fn is_exported(&self, id: FnId) -> bool {
        let exports = self.exports.get_or_init(|| self.find_exports());
        let is_named = match self.functions[id].container {
            Container::Module => exports
                .iter()
                .any(|&res| matches!(res, Res::Function(first) if self.twins(first).any(|twin| twin == id))),
            Container::Trait(of) => exports.contains(&Res::Trait(of)),
            Container::Impl(block) => {
                let adt = self.adt_of(self.referent(self.impls[block].self_ty)).filter(|&adt| !self.is_model(adt));
                adt.is_none_or(|adt| exports.contains(&Res::Adt(adt)))
                    && self.impls[block].of_trait.is_none_or(|of| exports.contains(&Res::Trait(of)))
            }
        };
        self.is_public(id) && is_named
    }

    fn find_exports(&self) -> FxHashSet<Res> {
        let checked = self.functions.iter().filter(|(_, function)| function.role == CrateRole::Checked);
        let mut pending: Vec<_> = checked.map(|(_, function)| Res::Module(function.module.krate.root())).collect();
        let mut found = FxHashSet::default();
        while let Some(res) = pending.pop() {
            match res {
                _ if !found.insert(res) => {}
                Res::Module(module) => pending.extend(self.public_items(module)),
                Res::Alias(alias) => pending.extend(self.adt_of(self.alias_ty(alias, &[])).map(Res::Adt)),
                _ => {}
            }
        }
        found
    }

    fn public_items(&self, id: ModuleId) -> Vec<Res> {
        let module = self.module(id);
        let named = module.public_names().flat_map(|name| {
            [Namespace::Type, Namespace::Value]
                .map(|namespace| self.sides(&Scope::of(id), &Path::of(&[name]), namespace))
        });
        let globs = module.globs.iter().filter(|glob| glob.1.visibility == Visibility::Public);
        let globbed = globs.map(|glob| self.import(id, &glob.0, None, Namespace::Type));
        let is_inside = |res: &Res| !matches!(res, Res::Module(other) if other.krate != id.krate);
        named.chain(globbed).flatten().map(|side| side.res).filter(is_inside).collect()
    }
}
