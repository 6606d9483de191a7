//! What the package's functions do with the pointers in its types' fields, found when it is first asked for.

use crate::base::bounds;
use crate::base::symbol::Sym;
use crate::flow::{Environment, Memo, Stale, releases_field, uses_field};
use crate::index::{AdtId, FnId, FnKind, Outline, Program};

type Field = (AdtId, Sym);

#[derive(Default)]
pub(super) struct Holders {
    released: Memo<Field, bool>,
    users: Memo<Field, Option<FnId>>,
}

impl Holders {
    /// Whether something other than the type's own `Drop` may release the pointer: a `close` method, the `Drop` of a
    /// type that has it as a part, or one that a macro which was not read gives it.
    pub(super) fn is_released_by_hand(&self, env: &Environment<'_>, field: Field) -> bool {
        self.released.get(env.reads, field, || has_releaser(env, field))
    }

    /// A safe public method that uses the pointer, or else the `Drop` if that does.
    pub(super) fn user_of(&self, env: &Environment<'_>, field: Field) -> Option<FnId> {
        self.users.get(env.reads, field, || find_user(env, field))
    }

    pub(super) fn forget(&mut self, stale: &Stale) {
        self.released.forget(stale);
        self.users.forget(stale);
    }
}

fn has_releaser(env: &Environment<'_>, field: Field) -> bool {
    let (program, adt) = (env.program, field.0);
    let is_whole = |(other, data): (AdtId, &crate::index::Adt)| {
        data.drop.is_some() && !program.is_model(other) && env.layout.has_part(other, adt, bounds::PART_DEPTH)
    };
    let has_other_drop =
        program.adts[adt].drop.is_none() && (program.may_have_unread_impls(adt) || program.adts.iter().any(is_whole));
    let mut functions = taking(program, adt).into_iter().filter(|&id| !program.is_drop(id));
    has_other_drop || functions.any(|id| releases_field(env, id, field))
}

fn find_user(env: &Environment<'_>, field: Field) -> Option<FnId> {
    let program = env.program;
    let mut methods = taking(program, field.0);
    methods.retain(|&id| {
        let is_method = program.signature(id).receiver.is_some() && program.self_adt(id) == Some(field.0);
        is_method && program.is_public(id) && !program.functions[id].is_unsafe
    });
    // The first is shown to the user, so it should be easy to call.
    methods
        .sort_by_key(|&id| (program.is_drop(id), program.signature(id).params.len(), program.trait_name(id).is_some()));
    methods.into_iter().take(bounds::TRIED_USERS).find(|&id| uses_field(env, id, field))
}

/// The functions that take the type or a reference to it, by name.
fn taking(program: &Program, adt: AdtId) -> Vec<FnId> {
    let role = program.adts[adt].role;
    let takes_it = |&id: &FnId| {
        let function = &program.functions[id];
        function.kind == FnKind::Rust
            && function.role == role
            && Outline::of(program, id).has_body()
            && program.signature(id).params.iter().any(|param| program.adt_of(program.referent(param.1)) == Some(adt))
    };
    let mut functions: Vec<_> = program.functions.ids().filter(takes_it).collect();
    functions.sort_by_cached_key(|&id| program.function_name(id));
    functions
}
